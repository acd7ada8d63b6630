"""Sends DICOM files to a node as they are, with a receipt for each."""

import io
from collections.abc import Generator, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from pydicom import Dataset, dcmread, uid
from pydicom.dataelem import RawDataElement
from pynetdicom import build_context
from pynetdicom.association import Association
from pynetdicom.status import STORAGE_SERVICE_CLASS_STATUS, code_to_category

from echoview.errors import MediaError
from echoview.media.dicom.values import text
from echoview.media.faults import reading
from echoview.media.reader import Kind, kind_of
from echoview.network.calling import Route, UnsupportedError, calling, meaning
from echoview.network.classes import MOST_CONTEXTS, PLAIN_SYNTAXES
from echoview.network.nodes import NetworkError
from echoview.network.receipts import Receipt, State

_MOST_BREAKS = 2  # in a row. One may be that object's fault, and must not hold up the rest
_UNDEFINED_LENGTH = 0xFFFFFFFF
Source = Path | bytes  # a file, or its content


@dataclass(frozen=True, eq=False)
class _Object:
    name: str
    source: Source
    kind: uid.UID
    syntax: uid.UID
    labelled: bool  # its file's meta group is there and true, so its bytes can go unparsed

    @property
    def syntaxes(self) -> list[uid.UID]:
        """Its own first. Pixels are never recoded."""
        plain = self.syntax in (*PLAIN_SYNTAXES, uid.DeflatedExplicitVRLittleEndian)
        return list(dict.fromkeys([self.syntax, *(PLAIN_SYNTAXES if plain else [])]))


def send(route: Route, sources: Mapping[str, Source]) -> Generator[tuple[str, Receipt], None, None]:
    """Yields each name once. Nothing is raised but a stop."""
    left: list[_Object] = []
    for name, source in sources.items():
        route.check()
        try:
            left.append(_read(name, source))
        except MediaError as error:
            yield name, _unreadable(name, error)
    breaks = 0
    while left:
        batch = _batch(left)
        try:
            for each, receipt in _send(route, batch):
                left.remove(each)
                breaks = 0 if receipt else breaks + 1
                yield each.name, receipt or Receipt(reason=str(route.broken()))
            if breaks >= _MOST_BREAKS:
                raise route.broken()
        except NetworkError as error:
            yield from ((each.name, Receipt(reason=str(error))) for each in left)
            return


def _read(name: str, source: Source) -> _Object:
    with reading(Path(name)):
        if isinstance(source, Path) and kind_of(source) != Kind.DICOM:
            raise MediaError("it is not DICOM. To send a video's results, export its report")
        data = _parsed(source, defer_size=1024)
        kind, instance = text(data, "SOPClassUID"), text(data, "SOPInstanceUID")
        meta = [
            text(data.file_meta, keyword)
            for keyword in ("MediaStorageSOPClassUID", "MediaStorageSOPInstanceUID")
        ]
        stated = text(data.file_meta, "TransferSyntaxUID")
        syntax = uid.UID(stated or PLAIN_SYNTAXES[bool(data.original_encoding[0])])
        if _is_cut_short(data, source, syntax):
            raise MediaError("the file is cut short. Copy it again")
        if not all(0 < len(each) <= 64 and each.isascii() for each in (kind, instance, syntax)):
            raise MediaError("it has no valid SOP class or instance UID, so no PACS can store it")
        labelled = bool(data.preamble and stated) and meta == [kind, instance]
        return _Object(name, source, uid.UID(kind), syntax, labelled)


def _is_cut_short(data: Dataset, source: Source, syntax: uid.UID) -> bool:
    """pydicom reads what there is without complaint, and a PACS might store that."""
    is_image = "Rows" in data or "Image Storage" in uid.UID(text(data, "SOPClassUID")).name
    if not len(data) or (is_image and max(data.keys()).group < 0x7FE0):
        return True
    size = source.stat().st_size if isinstance(source, Path) else len(source)
    last = data.get_item(max(data.keys()), keep_deferred=True)
    return (
        isinstance(last, RawDataElement)
        and last.length != _UNDEFINED_LENGTH
        and syntax != uid.DeflatedExplicitVRLittleEndian
        and last.value_tell + last.length > size
    )


def _batch(objects: Sequence[_Object]) -> list[_Object]:
    """As many as one association has contexts for."""
    kinds = list(dict.fromkeys((each.kind, each.syntax) for each in objects))[: MOST_CONTEXTS // 3]
    return [each for each in objects if (each.kind, each.syntax) in kinds]


def _send(route: Route, batch: list[_Object]) -> Iterator[tuple[_Object, Receipt | None]]:
    """Ends with None for the object at which the connection broke."""
    kinds = dict.fromkeys((each.kind, syntax) for each in batch for syntax in each.syntaxes)
    try:
        with calling(route, [build_context(*kind) for kind in kinds], "these") as association:
            for each in batch:
                route.check()
                yield each, (receipt := _store(association, each))
                if not receipt:
                    return
    except UnsupportedError:
        yield from ((each, _unsupported(each)) for each in batch)


def _store(association: Association, each: _Object) -> Receipt | None:
    agreed = {
        context.transfer_syntax[0]
        for context in association.accepted_contexts
        if context.abstract_syntax == each.kind
    }
    if agreed.isdisjoint(each.syntaxes):
        return _unsupported(each)
    try:
        with reading(Path(each.name)):
            if isinstance(each.source, Path) and each.labelled and each.syntax in agreed:
                status = association.send_c_store(each.source)
            else:
                data = _parsed(each.source)
                data.file_meta.TransferSyntaxUID = each.syntax
                status = association.send_c_store(data)
    except MediaError as error:
        return _unreadable(each.name, error) if association.is_established else None
    if "Status" not in status:
        return None
    reason = f"{meaning(status, STORAGE_SERVICE_CLASS_STATUS)}." if status.Status else ""
    if code_to_category(status.Status) in ("Success", "Warning"):
        return Receipt(State.ACCEPTED, reason)
    is_full = status.Status >> 8 == 0xA7  # PS3.4 B.2.3
    return Receipt(State.WAITING if is_full else State.REFUSED, reason)


def _parsed(source: Source, defer_size: int | None = None) -> Dataset:
    return dcmread(
        io.BytesIO(source) if isinstance(source, bytes) else source, defer_size, force=True
    )


def _unreadable(name: str, error: MediaError) -> Receipt:
    cause = str(error).removeprefix(f"{Path(name).name}: ")
    return Receipt(State.REFUSED, cause[:1].upper() + cause[1:])


def _unsupported(each: _Object) -> Receipt:
    return Receipt(State.REFUSED, f"It does not take {each.kind.name} as {each.syntax.name}.")
