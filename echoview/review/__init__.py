"""Studies, a person's decisions, and where they are kept."""
