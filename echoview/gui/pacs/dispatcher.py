"""Watches the sending queue, and sends what is due."""

from collections.abc import Callable
from datetime import datetime

from PySide6.QtCore import QObject, QTimer, Signal

from echoview.catalogue.rows import Row
from echoview.gui.state.session import Session
from echoview.gui.work.lane import Job, Lane
from echoview.network.courier import deliver_due
from echoview.network.deliveries import Delivery, Update, read_queue
from echoview.network.receipts import State

_LOOK_MS = 3000
_FATES: dict[str, str] = {
    State.WAITING: "waits in the queue for",
    State.ACCEPTED: "is accepted, with a warning, by",
    State.REFUSED: "has not all been accepted by",
    State.WITHDRAWN: "is no longer queued for",
}


class Dispatcher(QObject):
    changed = Signal()

    def __init__(self, session: Session, parent: QObject) -> None:
        super().__init__(parent)
        self._session = session
        self._reading, self._sending = Lane("queue", self), Lane("sending", self)
        self.queue: list[tuple[Delivery, Row]] = []
        self._timer = QTimer(self, interval=_LOOK_MS)
        self._timer.timeout.connect(self._tick)
        self._timer.start()
        session.closing.connect(self._close)
        self.look()

    def count(self, state: State) -> int:
        return sum(delivery.state == state for delivery, _ in self.queue)

    def look(self) -> None:
        """The mirror already says when the catalogue cannot be read."""
        self._reading.submit(
            lambda _: self._session.catalogue.read(read_queue), self._show, lambda _: None
        )

    def update(self, delivery_id: str, change: Callable[[Delivery], Delivery]) -> None:
        self._session.mirror.send(Update(delivery_id, change), lambda _: self.look())

    def _tick(self) -> None:
        if (self.queue or self._session.preferences.nodes) and not self._reading.busy:
            self.look()

    def _show(self, queue: list[tuple[Delivery, Row]]) -> None:
        if queue != self.queue:
            self.queue = queue
            self.changed.emit()
        if not self._sending.busy and any(each.is_due(datetime.now()) for each, _ in queue):
            self._sending.submit(self._deliver, self._delivered, self._session.problem.emit)

    def _deliver(self, job: Job) -> bool:
        """Returns whether anything changed."""
        changed = False
        for before, after in deliver_due(self._session.catalogue, lambda: job.cancelled):
            if before != after:
                changed = True
                job.post(self._tell, before, after)
        return changed

    def _delivered(self, changed: bool) -> None:
        if changed:
            self.look()

    def _tell(self, before: Delivery, after: Delivery) -> None:
        """A fault is told once, however often it is met."""
        self.look()
        titles = {each.id: study["title"] for each, study in self.queue}
        report = "The report" + f" of {titles.get(after.id)}" * (after.id in titles)
        if after.state == State.ACCEPTED:
            self._session.hint.emit(f"{report} is accepted by {after.node}.")
        if after.reason and (after.state, after.reason) != (before.state, before.reason):
            self._session.problem.emit(
                f"{report} {_FATES[after.state]} {after.node}. {after.reason}"
            )

    def _close(self) -> None:
        self._timer.stop()
        for lane in (self._reading, self._sending):
            lane.close()
