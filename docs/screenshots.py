"""Remakes the manual's pictures from the demo: `make screenshots`."""

import tempfile
from pathlib import Path

from echoview.gui.app import Application
from tests.gui.driver import Driver

IMAGES = Path(__file__).with_name("images")


def shoot(user, name):
    user.session.hint.emit("")
    user.settle()
    assert user.window.grab().save(str(IMAGES / f"{name}.png"))


if __name__ == "__main__":
    application = Application()
    with tempfile.TemporaryDirectory() as folder:
        user = Driver(Path(folder))
        user.window.resize(1366, 768)
        user.session.open_demo()
        user.settle()
        user.press("Ctrl+PgDown", "PgDown", "Return", "S", "PgUp", "Home", "Shift+Right")
        shoot(user, "study")
        user.press("C", "C")
        shoot(user, "compare")
        user.press("C", "Ctrl+PgDown", "PgDown", "P", "B", "Return", "PgUp", "P", "B")
        shoot(user, "sweep")
        user.window.shut()
