"""CSV that a spreadsheet opens as data."""

import csv
import io
from collections.abc import Iterable, Sequence

_FORMULA_STARTS = tuple("=+-@\uff1d\uff0b\uff0d\uff20")


def csv_line(cells: Iterable[object]) -> str:
    line = io.StringIO()
    # Quoted text stays one cell even where a spreadsheet splits at semicolons.
    csv.writer(line, quoting=csv.QUOTE_NONNUMERIC).writerow(map(_inert, cells))
    return line.getvalue().removesuffix("\r\n")


def csv_file(columns: Sequence[str], rows: Iterable[Iterable[object]]) -> bytes:
    """The byte order mark makes Excel read it as UTF-8."""
    lines = "".join(csv_line(cells) + "\r\n" for cells in (columns, *rows))
    return lines.encode("utf-8-sig", "backslashreplace")


def _inert(cell: object) -> object:
    risky = isinstance(cell, str) and (
        cell.lstrip().startswith(_FORMULA_STARTS) or cell.startswith(("\t", "\r"))
    )
    return f"'{cell}" if risky else cell
