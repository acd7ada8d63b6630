"""Limits that pynetdicom lacks, laid under each association.

Left alone, it reads a PDU of any length, waits for ever for the rest of one, and holds an object
in memory or leaves it in the system's temporary folder.
"""

import socket
import time
import warnings
from collections.abc import Callable
from contextlib import suppress
from weakref import WeakSet

from pynetdicom import AE, _config, register_uid
from pynetdicom.association import Association
from pynetdicom.dimse import DIMSEServiceProvider
from pynetdicom.dimse_messages import C_STORE_RQ, DIMSEMessage
from pynetdicom.fsm import InvalidEventError, StateMachine
from pynetdicom.pdu_primitives import P_DATA
from pynetdicom.service_class import StorageServiceClass
from pynetdicom.transport import T_CONNECT, AssociationSocket

from echoview.network.classes import IMPLEMENTATION_NAME, IMPLEMENTATION_UID, RETIRED_CLASSES
from echoview.network.storing import Spool, Store

PDU_BYTES = 2**17
_MOST_BYTES = 4 * 2**20  # in a PDU, or in a message that is no object
_MOST_UNANSWERED = 8  # objects; the standard allows one
_INVALID_PDU = "Evt19"  # PS3.8 table 9-10, which answers it with an abort

# Warnings and logs would quote patients.
warnings.filterwarnings("ignore", module="pydicom")
_config.LOG_HANDLER_LEVEL = "none"
_config.LOG_REQUEST_IDENTIFIERS = _config.LOG_RESPONSE_IDENTIFIERS = False
for _keyword, _uid in RETIRED_CLASSES.items():  # it aborts on a class that it does not know
    register_uid(_uid, _keyword, StorageServiceClass)


class Entity(AE):
    def __init__(self, title: str) -> None:
        super().__init__(title)
        self.implementation_class_uid = IMPLEMENTATION_UID
        self.implementation_version_name = IMPLEMENTATION_NAME
        self.maximum_pdu_size = PDU_BYTES


class Line(AssociationSocket):
    """A connection that is made already, so that a failure to make it has kept its cause."""

    def __init__(
        self, association: Association, connection: socket.socket, stopped: Callable[[], bool]
    ) -> None:
        super().__init__(association, connection)
        self.event_queue.get()  # "connected", which the state machine must not be told twice
        association.dul.state_machine = _Machine(association.dul)
        self._connection, self._stopped = connection, stopped
        self._begun = association.is_acceptor  # until then a hang-up would be out of turn
        self.active_at = time.monotonic()

    @property
    def ready(self) -> bool:
        """pynetdicom asks every millisecond, also while nothing else could interrupt it."""
        if self._stopped():
            self.cut()
        return self._begun and super().ready

    def cut(self) -> None:
        cut(self._connection)

    def connect(self, primitive: T_CONNECT) -> None:
        primitive.result, self._begun = "Evt2", True
        self.provider_queue.put(primitive)

    def recv(self, nr_bytes: int) -> bytearray:
        if nr_bytes > _MOST_BYTES:
            raise ConnectionError
        received = bytearray()
        while len(received) < nr_bytes:
            if not (part := self._connection.recv(nr_bytes - len(received))):
                break
            received += part
            self.active_at = time.monotonic()
        return received

    def send(self, bytestream: bytes) -> None:
        super().send(bytestream)
        self.active_at = time.monotonic()


class _Machine(StateMachine):
    def do_action(self, event: str) -> None:
        """A message that crosses an abort ends the association, and needs no traceback."""
        try:
            super().do_action(event)
        except InvalidEventError:
            self.dul.kill_dul()


class Messages(DIMSEServiceProvider):
    """Streams each object into a spool, and aborts on what is too big or is no message."""

    def __init__(self, association: Association, store: Store | None) -> None:
        super().__init__(association)
        self._store, self._spools = store, WeakSet[Spool]()
        self._size, self._aborted = 0, False

    def receive_primitive(self, primitive: P_DATA) -> None:
        if self._aborted:
            return
        if self.message is None:
            self.message, self._size = DIMSEMessage(), 0
            if self._store:
                self.message.data_set = spool = self._store.spool(self.assoc, self.message)
                self._spools.add(spool)
        self._size += sum(len(data) - 1 for _, data in primitive.presentation_data_value_list)
        try:
            self._check_size()
            super().receive_primitive(primitive)
        except Exception:  # what pydicom raises depends on the damage
            self._aborted = True
            self.dul.event_queue.put(_INVALID_PDU)

    def discard(self) -> None:
        """Whatever a cut connection left unfinished."""
        for spool in list(self._spools):
            spool.discard()

    def _check_size(self) -> None:
        if self._store and isinstance(self.message, C_STORE_RQ):
            self._store.check_size(self.assoc, self._size)
            if self.msg_queue.qsize() > _MOST_UNANSWERED:
                raise OverflowError
        elif self._size > _MOST_BYTES:
            raise OverflowError


def prepare(connection: socket.socket, timeout_s: float) -> None:
    connection.settimeout(timeout_s)
    connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # or each answer waits 40 ms


def cut(connection: socket.socket) -> None:
    """From any thread. It goes beneath TLS, whose state belongs to the thread that reads."""
    with suppress(OSError):
        socket.socket.shutdown(connection, socket.SHUT_RDWR)
