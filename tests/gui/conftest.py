import gc
import threading

import pytest
from PySide6.QtCore import QEvent

from tests.gui.driver import Driver


@pytest.fixture
def start(qapp, qtbot, data):
    """Opens windows, and fails a test that leaks a thread or logs a fault."""
    drivers, threads = [], set(threading.enumerate())
    gc.disable()

    def open_window():
        drivers.append(Driver(data))
        return drivers[-1]

    yield open_window
    for driver in drivers:
        driver.window.shut()
        driver.window.deleteLater()
    qapp.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    gc.collect()
    gc.enable()
    assert set(threading.enumerate()) <= threads
    log = data / "errors.log"
    assert not log.exists(), log.read_text()


@pytest.fixture
def user(start):
    return start()
