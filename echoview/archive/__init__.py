"""Many clips at once: sorted copies, de-identified copies, and analysis on a cluster."""
