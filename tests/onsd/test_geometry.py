import math

import numpy as np
import pytest

from echoview import open_clip
from echoview.arrays import sigmoid
from echoview.modelling.simulate.dicom import write_cine
from echoview.onsd.calipers import place_calipers
from echoview.onsd.choice import candidates
from echoview.onsd.key_frames import format_key_frames, parse_key_frames, soft_labels
from tests.support import sweep

MM_PER_PX = 0.25


def maps(tilt_deg, blur_px=0.5):
    """A 24 mm globe, and a 6 mm sheath that leaves it at an angle."""
    y, x = np.mgrid[:180, :180].astype(np.float32) - np.array([55, 90], np.float32)[:, None, None]
    sine, cosine = math.sin(math.radians(tilt_deg)), math.cos(math.radians(tilt_deg))
    along, aside = x * sine + y * cosine, x * cosine - y * sine
    sheath = sigmoid((12 - np.abs(aside)) / blur_px) * ((along > 50) & (along < 85))
    return sigmoid(2 * (48 - np.hypot(x, y))).astype(np.float32), sheath.astype(np.float32)


@pytest.mark.parametrize("tilt_deg", [-25, 0, 15])
@pytest.mark.parametrize("scale", [MM_PER_PX, None])
def test_calipers_lie_3_mm_behind_the_globe_and_square_to_the_nerve(tilt_deg, scale):
    found = place_calipers(*maps(tilt_deg), scale)
    assert math.dist(found.start, found.end) * MM_PER_PX == pytest.approx(6, abs=0.1)
    assert math.dist(
        np.mean([found.start, found.end], axis=0), (90, 55)
    ) * MM_PER_PX == pytest.approx(15, abs=0.3)


def test_unclear_borders_give_no_proposal():
    globe, sheath = maps(0, blur_px=6)
    assert place_calipers(globe, sheath, MM_PER_PX) is None
    assert place_calipers(globe, sheath * 0, MM_PER_PX) is None


def test_candidates_come_from_separate_moments():
    scores = np.array([0.7, 0.1, 0.8, 0.9, 0.85, 0.88, 0.2, 0.6, 0.1, 0.55])
    assert candidates(scores, np.arange(10.0), 0.5) == [3, 0, 7]
    assert candidates(scores, np.arange(10.0), 0.95) == []


def test_soft_labels_follow_the_nearest_key_frame():
    assert soft_labels([0, 20], 21, 5)[[0, 5, 15]] == pytest.approx(
        [1, math.exp(-0.5), math.exp(-0.5)]
    )
    assert soft_labels([1], 3, 0).tolist() == [0, 1, 0]
    assert not soft_labels([], 3, 5).any()


@pytest.mark.parametrize("text", ["3-5;9", "3 – 5, 9", "9 3 4 5.0"])
def test_key_frames_are_read_as_people_type_them(text):
    assert format_key_frames(parse_key_frames(text)) == "3-5;9"


def test_a_still_is_measured_and_a_sweep_that_misses_the_nerve_is_refused(analyzer, tmp_path):
    case = sweep()
    write_cine(tmp_path / "still.dcm", [case.frames[case.misses.argmin()]], 20, case.mm_per_px)
    write_cine(
        tmp_path / "miss.dcm",
        [frame for frame, miss in zip(case.frames, case.misses, strict=True) if miss > 1.2],
        20,
        case.mm_per_px,
    )
    still, miss = (
        analyzer.analyze(open_clip(tmp_path / name)).onsd for name in ("still.dcm", "miss.dcm")
    )
    assert math.dist(still.calipers.start, still.calipers.end) * case.mm_per_px == pytest.approx(
        case.sheath_mm, abs=0.5
    )
    assert (miss.usable, miss.candidates, miss.calipers) == (False, (), None)
