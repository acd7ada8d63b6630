"""Label files, as a spreadsheet saves them or a person types them."""

import csv
import io
import re
import unicodedata
from dataclasses import dataclass
from pathlib import Path

from echoview.errors import DataError
from echoview.onsd.key_frames import parse_key_frames

_SYNONYMS = {
    "path": ("file", "filename", "file_name", "clip", "video", "name", "names"),
    "view": ("label", "labels", "class"),
    "patient": ("subject", "patient_id", "subject_id", "group", "subject_group"),
    "sweep_type": ("type",),
    "key_frames": ("keyframes", "key_frame"),
}
_COLUMN = {synonym: column for column, synonyms in _SYNONYMS.items() for synonym in synonyms}


@dataclass(frozen=True)
class Row:
    source: Path
    line: int
    cells: dict[str, str]

    def __getitem__(self, column: str) -> str:
        return self.cells.get(column, "")

    def fault(self, cause: str) -> DataError:
        return DataError(f"{self.source.name}, line {self.line}: {cause}.")

    def file(self, column: str = "path") -> Path:
        """Relative to the table. Windows separators work anywhere."""
        path = self.source.parent / self[column].replace("\\", "/")
        if not self[column] or not path.exists():
            raise self.fault(f"the file '{self[column]}' is not there")
        return path

    def number(self, column: str) -> float | None:
        try:
            return float(self[column].replace(",", ".")) if self[column] else None
        except ValueError:
            raise self.fault(f"{column} is '{self[column]}', not a number") from None

    def key_frames(self) -> list[int]:
        try:
            return parse_key_frames(self["key_frames"])
        except ValueError as error:
            raise self.fault(
                f"{error}. If a spreadsheet made it a date, format the column as text"
            ) from None


def keyword(text: str) -> str:
    """'Key frames', 'key-frames' and 'KEY_FRAMES' are one word."""
    return re.sub(r"[\W_]+", "_", unicodedata.normalize("NFKC", text)).strip("_").casefold()


def read_text(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise DataError(f"{path.name} is not UTF-8 text. Save it as 'CSV UTF-8'.") from None
    except OSError as error:
        raise DataError(f"{path} cannot be read: {error.strerror}.") from error


def read_table(path: Path, *required: str) -> list[Row]:
    text = read_text(path)
    delimiter = max(",;\t", key=text.lstrip().partition("\n")[0].count)
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True, strict=True)
    try:
        lines = [(reader.line_num, [cell.strip() for cell in cells]) for cells in reader]
    except csv.Error as error:
        raise DataError(f"{path.name}, line {reader.line_num}: not valid CSV ({error}).") from error
    lines = [(number, cells) for number, cells in lines if any(cells) and cells[0] != "sep="]
    if len(lines) < 2:
        raise DataError(f"{path.name} has no rows under its header.")
    names = [keyword(name) for name in lines[0][1]]
    columns = [name if _COLUMN.get(name) in names else _COLUMN.get(name, name) for name in names]
    for column in required:
        if columns.count(column) != 1:
            raise DataError(
                f"{path.name} needs one column called '{column}' in its first row, which has: "
                f"{', '.join(filter(None, names))}."
            )
    rows = []
    for number, cells in lines[1:]:
        rows.append(Row(path, number, dict(zip(columns, cells, strict=False))))
        if any(cells[len(columns) :]):
            raise rows[-1].fault(
                "it has more cells than the header. Put quotes round a cell that holds "
                f"'{delimiter}'"
            )
    return rows


def read_labels(source: Path, *required: str) -> list[Row]:
    """A table, or a folder that holds a labels.csv."""
    return read_table(source / "labels.csv" if source.is_dir() else source, *required)
