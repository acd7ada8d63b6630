from dataclasses import replace

import pytest
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QMessageBox

from echoview.gui.dialogs.scale import ScaleDialog
from echoview.gui.widgets import open_dialog
from echoview.media.writing import write_video
from echoview.review.decisions import Measurement
from tests.support import sweep, write_loose


@pytest.fixture
def dialog(user, tmp_path):
    """For a line that is 10 mm long, on the first of two sweeps and a clip of another size."""
    best = int(sweep().misses.argmin())
    write_loose(tmp_path / "exam/c.mp4")
    for extra, name in enumerate("ab"):
        write_video(tmp_path / f"exam/{name}.mp4", sweep().frames[best - 2 : best + 3 + extra], 20)
    user.drop(tmp_path / "exam")
    sweeps = [clip.id for clip in user.clips if clip.media.path.stem != "c"]
    user.session.decide(lambda review: replace(review, exam="onsd"), *sweeps)
    user.settle()
    line = Measurement(0, ((5, 5), (5, 5 + 10 / sweep().mm_per_px)))
    clip = next(clip for clip in user.clips if clip.media.path.stem == "a")
    user.session.select_clip(clip.id)
    open_dialog(ScaleDialog(user.session, clip, line, user.window))
    return user.dialog(ScaleDialog)


def scales(user):
    return {clip.media.path.stem: clip.review.mm_per_px for clip in user.clips}


def test_a_scale_in_centimetres_serves_the_clips_of_that_size(user, dialog):
    QTest.keyClicks(dialog.length, "1,0 cm")
    dialog.with_others.setChecked(True)
    results = []
    user.session.changed.connect(lambda: results.append(user.clip.onsd_result))
    user.accept(dialog)
    true = pytest.approx(sweep().mm_per_px)
    assert scales(user) == {"a": true, "b": true, "c": None}
    assert results
    assert all(results)
    user.press("Ctrl+Z")
    assert not any(scales(user).values())


def test_no_length_is_refused_and_an_impossible_globe_asks(user, dialog):
    QTest.keyClicks(dialog.length, "one")
    dialog.accept()
    assert dialog.isVisible()
    dialog.length.setText("1")
    dialog.accept()
    assert "makes the globe 2." in user.dialog(QMessageBox).text()
    assert not any(scales(user).values())
    user.answer("Set it anyway")
    assert scales(user) == {"a": pytest.approx(sweep().mm_per_px / 10), "b": None, "c": None}
