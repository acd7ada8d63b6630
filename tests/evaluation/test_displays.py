import numpy as np
import pytest

from echoview import open_clip
from echoview.media.writing import write_video
from echoview.modelling.evaluation.displays import DISPLAYS, displayed
from tests.support import heart_frames

EXPECTED = {
    "Mirrored": np.fliplr,
    "Sideways": lambda frame: np.rot90(frame, -1),
    "Upside down": np.flipud,
    "Dual screen": lambda frame: np.hstack([frame, frame]),
}


@pytest.mark.parametrize("name", DISPLAYS)
def test_a_displayed_clip_has_the_changed_frames_and_their_size(name, tmp_path):
    write_video(tmp_path / "a.mp4", list(heart_frames("A4C")), 12)
    clip = open_clip(tmp_path / "a.mp4")
    shown = displayed(clip, DISPLAYS[name])
    expected = [EXPECTED[name](frame) for frame in clip.frames()]
    assert np.array_equal(list(shown.frames()), expected)
    assert (shown.height, shown.width) == expected[0].shape[:2]
    assert shown.times_s == clip.times_s
