"""The real scans that a recipe is given: `echo/` and `other/`, each with a manifest.csv."""

from collections import Counter
from pathlib import Path

from echoview.echo.views import OTHER
from echoview.modelling.training.labels import Example
from echoview.modelling.training.tables import Row, read_table

_FAMILY_ONLY = {"PSAX_UNSPECIFIED": "PSAX_LV"}


def rows(corpus: Path, part: str, split: str) -> list[Row]:
    return [row for row in read_table(corpus / part / "manifest.csv") if row["split"] == split]


def view_of(row: Row) -> str:
    return _FAMILY_ONLY.get(row["view"], row["view"]) or OTHER


def real_views(corpus: Path, part: str, split: str, repeat: int = 1) -> list[Example]:
    return [Example(row.file(), view_of(row), repeat=repeat) for row in rows(corpus, part, split)]


def credits(corpus: Path) -> str:
    """The licences of the scans that were trained on."""
    learnt = [row for part in ("echo", "other") for row in rows(corpus, part, "train")]
    counts = Counter(
        f"{row['licence']}, from {(row['credit'] or row['source']).split(';')[0].split('@')[0]}"
        for row in learnt
    )
    return "; ".join(f"{count} under {terms}" for terms, count in counts.items())
