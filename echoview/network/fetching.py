"""Brings a study's ultrasound series from a PACS into the catalogue, by C-GET or C-MOVE."""

import re
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass

from pydicom import Dataset
from pynetdicom import build_context
from pynetdicom.association import Association
from pynetdicom.status import QR_GET_SERVICE_CLASS_STATUS, QR_MOVE_SERVICE_CLASS_STATUS

from echoview.media.dicom.calibration import MAYBE_ULTRASOUND
from echoview.media.dicom.values import number, text
from echoview.network.calling import Route, calling, cancel_when_stopped, meaning, service
from echoview.network.classes import fetched_kinds
from echoview.network.finding import PENDING, ask, identifier
from echoview.network.nodes import NetworkError, Retrieval
from echoview.network.receiver import PortError, Receiver
from echoview.network.storing import Store

_MOVE, _GET = "1.2.840.10008.5.1.4.1.2.2.2", "1.2.840.10008.5.1.4.1.2.2.3"
_SERIES_KEYS = (
    *("SeriesInstanceUID", "Modality", "Manufacturer", "SeriesDescription"),
    "NumberOfSeriesRelatedInstances",
)
_SILENCE_S = 600  # a PACS may recall a study from tape, and need not report on a C-MOVE
_UNKNOWN_DESTINATION = 0xA801
Progress = Callable[[int, int | None], object]  # objects done, and of how many


@dataclass(frozen=True)
class Fetched:
    study_ids: tuple[str, ...]  # the catalogue's; several if the files name several patients
    count: int
    passed_over: int  # series that are not ultrasound, or are EchoView's own reports
    problems: tuple[str, ...]

    @property
    def summary(self) -> str:
        others = f" Passed over: {self.passed_over} series of reports or other modalities."
        return (
            f"{self.count} file{'s' * (self.count != 1)} fetched.{others * bool(self.passed_over)}"
        )


def fetch(
    route: Route, study_uid: str, store: Store, progress: Progress, *, listening: bool = False
) -> Fetched:
    """What came before a failure or a stop stays. `listening` says that a receiver runs already."""
    wanted, passed_over = _series(route, study_uid)
    sizes = [int(number(each, "NumberOfSeriesRelatedInstances")) for each in wanted]
    total, count, problems = sum(sizes) if all(sizes) else None, 0, []
    progress(0, total)
    with ExitStack() as stack:
        association = _connect(stack, route, store, listening)
        for series in wanted:
            route.check()
            before, uid = count, text(series, "SeriesInstanceUID")
            for status in _retrieve(route, association, study_uid, uid):
                count = max(count, before + _done(status))
                left = int(number(status, "NumberOfRemainingSuboperations"))
                progress(count, max(total or 0, count + left) or None)
                if status.Status not in (0, *PENDING) and not route.stopped():
                    problems.append(_problem(route, status))
    route.check()
    query = "SELECT study_id FROM clips JOIN studies ON studies.id = study_id WHERE uid = ?"
    clips = store.catalogue.read(lambda it: it.database.execute(query, (study_uid,)).fetchall())
    if len(clips) < max(count, 1) and not problems:  # a C-MOVE may have gone somewhere else
        problems.append(
            f"{route.node} reports no fault, but only {len(clips)} of that study's files are here. "
            f"Check the address and port that it has for {route.station.title}."
        )
    study_ids = tuple(dict.fromkeys(study_id for (study_id,) in clips))
    return Fetched(study_ids, count, passed_over, tuple(dict.fromkeys(problems)))


def _series(route: Route, study_uid: str) -> tuple[list[Dataset], int]:
    """Series by series, since some archives give up a study at the first object we do not take."""
    if not _is_one_uid(study_uid):
        raise NetworkError(f'"{study_uid}" is not a study\'s UID.')
    keys = dict.fromkeys(_SERIES_KEYS, "") | {"StudyInstanceUID": study_uid}
    found = {text(each, "SeriesInstanceUID"): each for each in ask(route, "SERIES", keys)}
    wanted = [
        each
        for uid, each in found.items()
        if _is_one_uid(uid)
        and text(each, "Modality") in MAYBE_ULTRASOUND
        and text(each, "Manufacturer") != "EchoView"
        and not text(each, "SeriesDescription").startswith("EchoView")
    ]
    if not wanted:
        raise NetworkError(
            f"{route.node} has {'no ultrasound in that study' if found else 'no such study'}."
        )
    return wanted, len(found) - len(wanted)


def _is_one_uid(uid: str) -> bool:
    """An empty one, a wildcard or a list would match other patients' studies too."""
    return bool(re.fullmatch(r"[\w.-]{1,64}", uid, re.ASCII))


def _connect(stack: ExitStack, route: Route, store: Store, listening: bool) -> Association:
    if route.node.retrieval == Retrieval.GET:
        contexts = [service(_GET), *(build_context(*kind) for kind in fetched_kinds())]
        purpose = "C-GET. Choose C-MOVE for it"
        association = stack.enter_context(calling(route, contexts, purpose, store, _SILENCE_S))
        if all(each.abstract_syntax != _GET for each in association.accepted_contexts):
            raise NetworkError(f"{route.node} does not accept {purpose}.")
        cancel_when_stopped(association, _GET)
        return association
    if not listening:
        with suppress(PortError):  # then another EchoView receives for this catalogue
            stack.enter_context(closing(Receiver(route.station, [route.node], store)))
    contexts, purpose = [service(_MOVE)], "C-MOVE. Choose C-GET for it"
    association = stack.enter_context(calling(route, contexts, purpose, None, _SILENCE_S))
    cancel_when_stopped(association, _MOVE)
    return association


def _retrieve(route: Route, association: Association, study: str, series: str) -> Iterator[Dataset]:
    keys = identifier("SERIES", {"StudyInstanceUID": study, "SeriesInstanceUID": series})
    if route.node.retrieval == Retrieval.GET:
        answers = association.send_c_get(keys, _GET)
    else:
        answers = association.send_c_move(keys, route.station.title, _MOVE)
    for status, _ in answers:
        if "Status" not in status:
            raise route.broken()
        yield status


def _done(status: Dataset) -> int:
    kinds = ("Completed", "Warning")
    return int(sum(number(status, f"NumberOf{kind}Suboperations") for kind in kinds))


def _problem(route: Route, status: Dataset) -> str:
    node, station = route.node, route.station
    moving = node.retrieval == Retrieval.MOVE
    table = QR_MOVE_SERVICE_CLASS_STATUS if moving else QR_GET_SERVICE_CLASS_STATUS
    failed = int(number(status, "NumberOfFailedSuboperations"))
    why = meaning(status.Status, status.get("ErrorComment"), table)
    problem = f"{node} did not send {failed or 'all'} of the files: {why}."
    if moving and (status.Status == _UNKNOWN_DESTINATION or not _done(status)):
        problem += (
            f" For C-MOVE it must know {station.title} at port {station.port}, and be able to "
            f"reach {station.host}."
        )
    if not moving and not _done(status):
        problem += " Some archives send compressed files only by C-MOVE."
    return problem
