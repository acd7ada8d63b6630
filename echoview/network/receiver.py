"""Listens for scanners, and decides whom it lets in."""

import ipaddress
import socket
import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from socketserver import BaseServer
from typing import Any

from pydicom import uid
from pynetdicom import evt
from pynetdicom.association import Association
from pynetdicom.sop_class import Verification  # type: ignore[attr-defined]
from pynetdicom.transport import RequestHandler, ThreadedAssociationServer

from echoview.crashes import log_fault
from echoview.network.classes import CLASSES, SYNTAXES
from echoview.network.nodes import NetworkError, Node, Station, endpoint
from echoview.network.storing import Store
from echoview.network.tls import server_context
from echoview.network.wire import Entity, Line, Messages, cut, prepare

_GREETING_S = 15  # for a connection to say who it is
_SPARE_CONNECTIONS = 16  # beyond the associations: those that are greeting or being turned away
_ANY_TITLE = "ANY-SCP"  # what toolkits call when they are told no title
# An A-ASSOCIATE-RJ's result, source and reason (PS3.8 9.3.4).
_UNKNOWN_CALLER, _UNKNOWN_CALLED, _BUSY = (1, 1, 3), (1, 1, 7), (2, 3, 2)


class PortError(NetworkError):
    """The address cannot be listened on."""


class Receiver:
    """Listens from its making until it is closed. `senders` is None to let in anybody."""

    def __init__(self, station: Station, senders: Sequence[Node] | None, store: Store) -> None:
        assert senders is not None or station.is_local
        self._station, self._senders, self._store = station.checked(), senders, store
        self._tls = server_context(station) if station.tls else None
        self._lock, self._closed = threading.Lock(), threading.Event()
        self._connections: set[socket.socket] = set()
        self._admitted: set[Association] = set()
        try:
            self._server = _entity(station).make_server(
                (station.host, station.port),
                server_class=_Server,
                request_handler=_Handler,
                evt_handlers=[
                    (evt.EVT_REQUESTED, self._negotiate),
                    (evt.EVT_C_STORE, store.handle),
                ],
            )
        except OSError as error:
            raise PortError(
                f"EchoView cannot listen on {endpoint(station.host, station.port)}: "
                f"{error.strerror or error}. Is another EchoView receiving, or the address wrong?"
            ) from error
        assert isinstance(self._server, _Server)
        self._server.receiver = self
        self.port = int(self._server.server_address[1])
        self._thread = threading.Thread(
            target=self._server.serve_forever, args=(0.1,), name="receiver"
        )
        self._thread.start()

    def close(self) -> None:
        """An object that is whole is still stored. Its sender gets no answer, and sends again."""
        with self._lock:
            self._closed.set()
            for connection in self._connections:
                cut(connection)
        BaseServer.shutdown(self._server)  # pynetdicom's is only for servers that it started
        self._server.server_close()
        self._thread.join()

    def serve(self, handler: "_Handler") -> None:
        """One connection from start to end, on a thread of its own."""
        address = handler.client_address[0]
        with self._greeted(handler.request, address) as connection:
            if connection:
                association = handler.association(connection)
                association.dul.socket = Line(association, connection, self._closed.is_set)
                association.dimse = messages = Messages(association, self._store)
                association.start()
                # Or it would wait out its time for the request of a caller that has hung up.
                association._dul_ready.wait()
                association.dul.join()
                association.dul.to_user_queue.put(None)  # type: ignore[arg-type]
                association.join()
                messages.discard()
                with self._lock:
                    self._admitted.discard(association)

    @contextmanager
    def _greeted(self, plain: socket.socket, address: str) -> Iterator[socket.socket | None]:
        """None for a caller that is turned away before a word of DICOM is read from it."""
        connection = plain
        if self._tls:
            connection = self._tls.wrap_socket(plain, True, do_handshake_on_connect=False)
        with self._lock:
            room = len(self._connections) < self._station.max_associations + _SPARE_CONNECTIONS
            self._connections.add(connection)
        try:
            welcome = room and not self._closed.is_set() and self._greet(connection, address)
            yield connection if welcome else None
        finally:
            with self._lock:
                self._connections.discard(connection)
            connection.close()

    def _greet(self, connection: Any, address: str) -> bool:
        if not self._is_listed(address):
            self._store.refused(f"{address} was turned away, since it is not a listed sender.")
            return False
        try:
            prepare(connection, min(_GREETING_S, self._station.idle_s))
            if self._tls:
                connection.do_handshake()
            connection.settimeout(self._station.idle_s)
        except OSError as error:
            cause = getattr(error, "reason", None) or "no greeting"
            self._store.refused(f"{address} was turned away, since TLS failed ({cause}).")
            return False
        return True

    def _negotiate(self, event: evt.Event) -> None:
        association = event.assoc
        request = association.requestor.primitive
        assert request
        address, title = association.requestor.address, request.calling_ae_title.strip()
        if not self._is_listed(address, title):
            refusal, why = _UNKNOWN_CALLER, "it is not a listed sender"
        elif (called := request.called_ae_title.strip()) not in (self._station.title, _ANY_TITLE):
            refusal, why = _UNKNOWN_CALLED, f"it asked for {called}, not {self._station.title}"
        elif not self._admit(association):
            refusal, why = _BUSY, "too many are sending at once"
        else:
            for context in request.presentation_context_definition_list:
                context.transfer_syntax[:] = _favoured(context.transfer_syntax)
            return
        association.acse.send_reject(*refusal)
        self._store.refused(f"{title}@{address} was turned away, since {why}.")
        association.kill()

    def _admit(self, association: Association) -> bool:
        with self._lock:
            busy = [each for each in self._admitted if not (each.is_released or each.is_aborted)]
            if room := len(busy) < self._station.max_associations:
                self._admitted.add(association)
        return room

    def _is_listed(self, address: str, title: str | None = None) -> bool:
        return self._senders is None or any(
            title in (None, node.title) and _plain(address) in _addresses(node.host)
            for node in self._senders
        )


class _Server(ThreadedAssociationServer):
    receiver: Receiver
    request_queue_size = 32

    def service_actions(self) -> None:
        """pynetdicom collects garbage here, which would destroy Qt's objects on this thread."""

    def handle_error(self, request: object, client_address: object) -> None:
        if (error := sys.exception()) and not isinstance(error, OSError):  # it has only hung up
            log_fault(error)


class _Handler(RequestHandler):
    server: _Server

    def handle(self) -> None:
        self.server.receiver.serve(self)

    def association(self, connection: socket.socket) -> Association:
        self.request = connection
        return self._create_association()


def _entity(station: Station) -> Entity:
    entity = Entity(station.title)
    entity.acse_timeout = min(_GREETING_S, station.idle_s)
    entity.network_timeout = station.idle_s
    entity.maximum_associations = station.max_associations + _SPARE_CONNECTIONS
    entity.add_supported_context(Verification)
    for kind in CLASSES:
        entity.add_supported_context(kind, SYNTAXES)
    return entity


def _favoured(proposed: list[uid.UID]) -> list[uid.UID]:
    """A sender names first what its file is in. pynetdicom would choose by our own order."""
    readable = [each for each in proposed if each in SYNTAXES]
    # Toolkits offer the retired big-endian syntax early, whatever they hold.
    return sorted(readable, key=lambda each: each == uid.ExplicitVRBigEndian)[:1] or proposed


def _addresses(host: str) -> set[str]:
    with suppress(OSError, UnicodeError):
        return {_plain(str(found[4][0])) for found in socket.getaddrinfo(host, None)}
    return set()


def _plain(address: str) -> str:
    """A socket for both versions shows an IPv4 caller as ::ffff:a.b.c.d."""
    parsed = ipaddress.ip_address(address.partition("%")[0])
    return str(getattr(parsed, "ipv4_mapped", None) or parsed)
