"""Settings that are remembered. Each is stored apart, so a new one needs no migration."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Preferences:
    engine: str = "auto"
    view_model: str = ""  # a bundle's folder; empty for the shipped one
    onsd_model: str = ""
    sheath_model: str = ""
    reference_mm: float | None = None  # the site's own ONSD reference line
    keep_copies: bool = False  # of each study's files
    geometry: str = ""  # the window's layout, in base 64
    splitter: str = ""
