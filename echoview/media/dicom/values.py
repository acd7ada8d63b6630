"""Reads one tag as scanners really write it. A tag that cannot be parsed is absent."""

import math
import re
from datetime import date, time
from typing import Any

from pydicom import Dataset, Sequence
from pydicom.dataelem import RawDataElement
from pydicom.multival import MultiValue

Key = str | int  # a keyword or a tag


def value(data: Dataset, key: Key) -> Any:
    try:
        return data[key].value
    except Exception:  # pydicom parses on access, and what it raises depends on the damage
        return None


def items(data: Dataset, key: Key) -> list[Dataset]:
    return [item for item in _listed(value(data, key)) if isinstance(item, Dataset)]


def text(data: Dataset, key: Key) -> str:
    found = value(data, key) or ""
    return "\\".join(map(str, _listed(found))).strip("\0 \t\r\n")


def numbers(data: Dataset, key: Key) -> list[float]:
    """A scanner in a European locale may write a decimal comma."""
    found = value(data, key)
    if found is None and key in data:
        raw = data.get_item(key, keep_deferred=True)
        if isinstance(raw, RawDataElement) and raw.value:
            found = raw.value.decode("latin-1")
    parts = found.split("\\") if isinstance(found, str) else _listed(found)
    try:
        parsed = [
            float(part.strip("\0").replace(",", ".") if isinstance(part, str) else part)
            for part in parts
        ]
    except (TypeError, ValueError):
        return []
    return parsed if all(map(math.isfinite, parsed)) else []


def number(data: Dataset, key: Key) -> float:
    """Zero when the tag is absent."""
    return next(iter(numbers(data, key)), 0.0)


def parse_date(written: str) -> date | None:
    """Also with the dots of ACR-NEMA, or with dashes."""
    found = re.fullmatch(r"(\d{4})[./-]?(\d\d)[./-]?(\d\d)", written)
    try:
        return date(*map(int, found.groups())) if found else None
    except ValueError:
        return None


def parse_time(written: str) -> time | None:
    """Also with colons. The end of the day and a leap second become the moment before."""
    found = re.match(r"(\d\d)(?::?(\d\d)(?::?(\d\d)(?:[.,](\d{1,6}))?)?)?", written)
    if not found:
        return None
    hour, minute, second = (int(part or 0) for part in found.groups()[:3])
    if (hour, minute, second) == (24, 0, 0):
        return time(23, 59, 59)
    if hour > 23 or minute > 59 or second > 60:
        return None
    return time(hour, minute, min(second, 59), int((found[4] or "").ljust(6, "0")))


def _listed(found: Any) -> list[Any]:
    return list(found) if isinstance(found, MultiValue | list | Sequence) else [found]
