"""Keeps a receiver running while the settings ask for one, and opens what arrives."""

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Qt, QTimer, Signal

from echoview.catalogue.intake import Taken, recover
from echoview.gui.state.session import Session
from echoview.gui.work.lane import Lane
from echoview.network.nodes import Network, Station
from echoview.review.captions import study_title

if TYPE_CHECKING:
    from echoview.network.receiver import Receiver
    from echoview.network.storing import Store

_RETRY_MS = 10_000  # the port may be another window's, which will close


class Listener(QObject):
    changed = Signal()
    _arrived = Signal(object)  # Taken; these two come from any thread
    _refused = Signal(str)

    def __init__(self, session: Session, parent: QObject) -> None:
        super().__init__(parent)
        self._session, self.lane = session, Lane("listener", self)
        self.port: int | None = None
        self._receiver: Receiver | None = None  # the lane's own
        self._preferences: object = None
        self._wanted: Network | None = None
        self._failure = ""
        self._retry = QTimer(self, singleShot=True, interval=_RETRY_MS)
        self._retry.timeout.connect(self._restart)
        self._arrived.connect(self._open, Qt.ConnectionType.QueuedConnection)
        self._refused.connect(session.problem, Qt.ConnectionType.QueuedConnection)
        session.changed.connect(self._follow)
        session.closing.connect(self._close)
        self.lane.submit(lambda _: recover(session.catalogue), self._open_all, session.problem.emit)
        self._follow()

    @property
    def state(self) -> str:
        return "Receiving" if self.port else "Not receiving" * bool(self._failure)

    def store(self, station: Station) -> "Store":
        """For any thread."""
        from echoview.network.storing import Store

        catalogue = self._session.catalogue
        return Store(catalogue, station.max_mb, self._arrived.emit, self._refused.emit)

    def _follow(self) -> None:
        if (saved := self._session.preferences) is self._preferences:
            return
        self._preferences, network = saved, Network.of(saved)
        if network.station.is_local:  # so that editing a node cuts no transfer
            network = Network(network.station)
        if (wanted := network if network.station.receiving else None) != self._wanted:
            self._wanted, self._failure = wanted, ""
            self._restart()

    def _restart(self) -> None:
        self._retry.stop()
        self.lane.submit(partial(self._listen, self._wanted), self._started, self._fail)

    def _listen(self, network: Network | None, _: object = None) -> int | None:
        if self._receiver:
            self._receiver.close()
            self._receiver = None
        if not network:
            return None
        from echoview.network.receiver import Receiver

        self._receiver = Receiver(network.station, network.senders, self.store(network.station))
        return self._receiver.port

    def _started(self, port: int | None) -> None:
        self.port, self._failure = port, ""
        self.changed.emit()

    def _fail(self, message: str) -> None:
        if message != self._failure:
            self._session.problem.emit(message)
        self.port, self._failure = None, message
        self._retry.start()
        self.changed.emit()

    def _open_all(self, recovered: list[Taken]) -> None:
        for taken in recovered:
            self._open(taken)

    def _open(self, taken: Taken) -> None:
        """So that it is analysed. What the person is looking at stays."""
        session = self._session

        def tell() -> None:
            if study := session.mirror.studies.get(taken.study_id):
                session.faults.forget(
                    each.media for each in study.clips if each.id == taken.clip_id
                )
                if taken.new:
                    session.hint.emit(f"A clip has arrived for {study_title(study)}.")

        session.mirror.after(tell, opens=[taken.study_id])

    def _close(self) -> None:
        self._retry.stop()
        self.lane.close()
        self._listen(None)
