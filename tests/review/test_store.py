import resource
import shutil
import signal
import sqlite3
from contextlib import closing, contextmanager
from dataclasses import replace
from pathlib import Path

import pytest

from echoview.review.decisions import Measurement, Review
from echoview.review.preferences import Preferences
from echoview.review.store import Store
from echoview.review.twins import FILES
from tests.support import python

WRITE_UNTIL_KILLED = """
import os, pathlib, signal, sys, threading
from echoview.review.store import Store
store = Store(pathlib.Path(sys.argv[1]))
for number in range(10**6):
    store.write({"clip": {str(number): "true"}})
    print(number, flush=True)
    if number == 3:
        threading.Timer(0.05, os.kill, (os.getpid(), signal.SIGKILL)).start()
"""


@contextmanager
def full_disk():
    """No file can grow, or be written past its first byte."""
    before, handler = (
        resource.getrlimit(resource.RLIMIT_FSIZE),
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN),
    )
    resource.setrlimit(resource.RLIMIT_FSIZE, (1, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)
        signal.signal(signal.SIGXFSZ, handler)


def saved(folder):
    with closing(Store(folder)) as store:
        return store.read("clip"), store.notice


@pytest.fixture
def starred(data):
    with closing(Store(data)) as store:
        store.write({"clip": {"note": '"remember me"'}})
    return {"note": '"remember me"'}


def test_a_killed_process_loses_nothing_that_it_saved(data):
    done = python("-c", WRITE_UNTIL_KILLED, data)
    assert done.returncode == -signal.SIGKILL
    entries, notice = saved(data)
    assert set(done.stdout.split()) <= entries.keys()
    assert notice is None


def test_a_full_disk_is_reported_and_the_change_is_saved_later(data, starred):
    with closing(Store(data)) as store:
        with full_disk():
            store.write({"clip": {"view": '"A4C"'}})
        assert "not saved yet" in store.notice
        assert store.read("clip") == starred | {"view": '"A4C"'}
        store.write({})
        assert not store.unsaved
    assert saved(data)[0] == starred | {"view": '"A4C"'}


def test_two_instances_keep_each_other_s_decisions(data):
    with closing(Store(data)) as one, closing(Store(data)) as other:
        one.write({"clip": {"starred": "true"}})
        other.write({"clip": {"view": '"A4C"'}})
    assert saved(data)[0].keys() == {"starred", "view"}


DAMAGE = {
    "overwritten": lambda path: path.write_bytes(b"rubbish" * 999),
    "cut": lambda path: path.write_bytes(path.read_bytes()[:5000]),
    "emptied": lambda path: path.write_bytes(b""),
    "deleted": Path.unlink,
    "one byte": lambda path: path.write_bytes(path.read_bytes().replace(b"remember", b"remenber")),
}


@pytest.mark.parametrize("name", FILES.values())
@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_copy_is_restored_from_its_twin(data, starred, name, damage):
    DAMAGE[damage](data / name)
    entries, notice = saved(data)
    assert entries == starred
    assert "restored" in notice
    assert saved(data) == (starred, None)


def test_two_damaged_copies_are_kept_and_reported(data, starred):
    for name in FILES.values():
        DAMAGE["overwritten"](data / name)
    assert "Both copies" in saved(data)[1]
    assert len(list(data.glob("*.damaged-*"))) == 2


def test_a_newer_store_is_left_alone(data, starred):
    with closing(sqlite3.connect(data / FILES["main"])) as database:
        database.execute("PRAGMA user_version = 99")
    before = (data / FILES["main"]).read_bytes()
    with closing(Store(data)) as store:
        store.write({"clip": {"note": None}})
        assert "newer EchoView" in store.notice
    assert (data / FILES["main"]).read_bytes() == before


def test_a_store_of_schema_1_opens_whole(data):
    """The dump is what release 1.0 wrote. It must never be regenerated."""
    data.mkdir()
    with closing(sqlite3.connect(data / FILES["main"])) as database:
        database.executescript(Path(__file__).with_name("schema_1.sql").read_text(encoding="utf-8"))
    shutil.copy(data / FILES["main"], data / FILES["spare"])
    sheath = Measurement("onsd", 7, (1.5, 2), (30, 2), (15, 0), True, "inner")
    review = Review(
        "onsd", "A4C", True, "注意", 0.06, "L", "sagittal", 7, (6, 7), True, {"onsd-00007": sheath}
    )
    with closing(Store(data)) as store:
        assert Review.from_entries(store.read("clip")) == review
        assert Preferences.load(store) == replace(Preferences(), engine="onnx", reference_mm=5.8)
