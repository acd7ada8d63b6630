from contextlib import ExitStack, closing

import pytest

from echoview.network.nodes import Station
from echoview.network.receiver import Receiver
from echoview.network.storing import Store
from tests.gui.conftest import start, user  # noqa: F401
from tests.network.peers import Archive, finalise
from tests.support import write_small


class Inbox:
    def __init__(self, desk):
        self.arrived, self.refusals, self._desk = [], [], desk

    def store(self, max_mb=Station.max_mb):
        return Store(self._desk.catalogue, max_mb, self.arrived.append, self.refusals.append)

    @property
    def files(self):
        return sorted((self._desk.catalogue.folder / "received").glob("*"))


@pytest.fixture
def inbox(desk):
    return Inbox(desk)


@pytest.fixture
def stack():
    with ExitStack() as stack:
        yield stack


@pytest.fixture
def listen(inbox, stack):
    """Starts a receiver, and returns its port."""

    def start_receiver(senders=None, **settings):
        station = Station(port=0, **settings)
        receiver = Receiver(station, senders, inbox.store(station.max_mb))
        return stack.enter_context(closing(receiver)).port

    return start_receiver


@pytest.fixture
def archive(stack):
    return lambda **options: stack.enter_context(closing(Archive(**options)))


@pytest.fixture
def report(desk, scan, tmp_path):
    """A study whose final report has two objects."""
    study = desk.study_of(desk.add(scan))
    objects = [
        write_small(tmp_path / f"report/{name}.dcm", PatientName="Zetterlund") for name in "ab"
    ]
    finalise(desk, study.id, objects)
    return study


@pytest.fixture
def scan(tmp_path):
    return write_small(tmp_path / "scan.dcm", PatientName="Zetterlund^Eva", PatientID="7")
