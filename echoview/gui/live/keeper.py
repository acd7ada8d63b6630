"""Stores recordings in order. One that the disk refuses waits in memory, and is tried again."""

from collections import deque
from dataclasses import dataclass

from PySide6.QtCore import QObject, QTimer, Signal

from echoview.catalogue.commands import AssignPatient
from echoview.catalogue.filing import Filed
from echoview.gui.state.session import Session
from echoview.gui.work.lane import Lane
from echoview.live.storing import store
from echoview.live.tape import Recording
from echoview.review.study import Patient, Study

_RETRY_MS = 2000
_MOST_WAITING = 20


@dataclass
class Visit:
    """Where clips go. A recording keeps the visit in which its key was pressed."""

    study_id: str | None = None  # None until a new study has its first clip
    patient: Patient | None = None  # that new study's
    last_clip_id: str | None = None


class Keeper(QObject):
    changed = Signal()
    stored = Signal(object)  # Recording

    def __init__(self, session: Session, visit: Visit, parent: QObject) -> None:
        super().__init__(parent)
        self._session, self.visit = session, visit
        self._lane = Lane("storing", self)
        self.waiting: deque[tuple[Recording, Visit]] = deque()
        self._failure = ""
        self._retry = QTimer(self, interval=_RETRY_MS, singleShot=True)
        self._retry.timeout.connect(self._store_next)

    @property
    def study(self) -> Study | None:
        return self._session.mirror.studies.get(self.visit.study_id or "")

    @property
    def patient(self) -> Patient:
        return self.study.patient if self.study else self.visit.patient or Patient()

    @property
    def failure(self) -> str:
        """Why clips are waiting; empty while all goes well."""
        return (self._failure or self._session.mirror.failure or "") if self.waiting else ""

    @property
    def full(self) -> bool:
        return len(self.waiting) >= _MOST_WAITING

    @property
    def may_name(self) -> bool:
        """Typing the next patient's name must not rename the last one's clips."""
        study = self.study
        return not self.waiting and not (
            study and (study.patient.named or not all(clip.loose for clip in study.clips))
        )

    def name(self, patient: Patient) -> None:
        if study := self.study:
            self._session.mirror.send(AssignPatient(study.id, patient))
        else:
            self.visit = Visit(patient=patient)
        self.changed.emit()

    def begin_visit(self) -> None:
        self.visit = Visit()
        self.changed.emit()

    def keep(self, recording: Recording) -> None:
        self.waiting.append((recording, self.visit))
        if len(self.waiting) == 1:
            self._store_next()
        self.changed.emit()

    def close(self) -> None:
        self._retry.stop()
        self._lane.close()
        self.waiting.clear()

    def _store_next(self) -> None:
        (recording, visit), catalogue = self.waiting[0], self._session.catalogue
        study_id, patient = visit.study_id, visit.patient
        self._lane.submit(
            lambda _: store(catalogue, recording, study_id, patient), self._show, self._fail
        )

    def _show(self, filed: Filed) -> None:
        """It counts as waiting until the window has read it, so the header is never behind."""
        self._failure = ""
        self._session.mirror.after(lambda: self._finish(filed), opens=[filed.study_id])

    def _finish(self, filed: Filed) -> None:
        if not self.waiting:
            return
        recording, visit = self.waiting.popleft()
        visit.study_id, visit.patient, visit.last_clip_id = filed.study_id, None, filed.clip_id
        if self.waiting:
            self._store_next()
        self.stored.emit(recording)
        self.changed.emit()

    def _fail(self, message: str) -> None:
        self._failure = message
        self._retry.start()
        self.changed.emit()
