"""Guidance during the scan: frames as they arrive, running answers, and the last seconds kept."""
