"""Settings that are remembered."""

import json
from dataclasses import asdict, dataclass

from echoview.review.store import Store

_SCOPE = "settings"


@dataclass(frozen=True)
class Preferences:
    engine: str = "auto"
    view_model: str = ""  # a bundle's folder; empty for the shipped one
    onsd_model: str = ""
    sheath_model: str = ""
    reference_mm: float | None = None  # the site's own ONSD reference line
    geometry: str = ""  # the window's layout, in base 64
    splitter: str = ""

    @classmethod
    def load(cls, store: Store) -> "Preferences":
        saved = store.read(_SCOPE)
        return cls(**{name: json.loads(saved[name]) for name in asdict(cls()) if name in saved})

    def save(self, store: Store, *, before: "Preferences") -> None:
        """Only what changed, so that another window's settings stand."""
        changed = asdict(self).items() - asdict(before).items()
        store.write(
            {_SCOPE: {name: json.dumps(value) for name, value in changed}} if changed else {}
        )
