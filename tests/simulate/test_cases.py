import numpy as np
import pytest

from echoview import open_clip
from echoview.echo.views import NAMES
from echoview.modelling.simulate.eye.motion import KINDS
from echoview.modelling.simulate.eye.sweep import eye_case
from echoview.modelling.simulate.heart.cases import echo_case
from echoview.modelling.simulate.heart.physiology import Heart
from echoview.modelling.simulate.rng import Rng


def test_every_view_is_drawn_and_a_seed_repeats():
    cases = [echo_case(0, index, 1, 30) for index in range(120)]
    assert {case.view for case in cases} == set(NAMES)
    assert np.array_equal(cases[5].frames[0], echo_case(0, 5, 1, 30).frames[0])


def test_inflow_and_outflow_valves_are_never_open_together():
    heart = Heart.random(Rng(0))
    beats = [heart.beat(time_s) for time_s in np.arange(0, 2, 0.005)]
    assert max(beat.squeeze for beat in beats) > 0.98
    assert not any(beat.inflow and beat.outflow for beat in beats)


def test_sweeps_come_in_nine_kinds_and_some_have_no_key_frame():
    cases = [eye_case(0, index, 8) for index in range(45)]
    assert len(KINDS) == len({case.kind for case in cases}) == 9
    assert 0 < sum(not case.key_frames for case in cases) < len(cases)


def test_the_mask_of_a_key_frame_has_the_true_diameter():
    cases = [case for index in range(40) if (case := eye_case(0, index, 1)).key_frames]
    widths_mm = np.array(
        [(case.masks[0] == 2).sum(axis=1).max() * case.mm_per_px for case in cases]
    )
    assert np.median(widths_mm / [case.sheath_mm for case in cases]) == pytest.approx(1.04, abs=0.1)


@pytest.mark.parametrize(
    ("organ", "frames", "name"), [("echo", 3, "000000.mp4"), ("eye", 1, "000000.jpg")]
)
def test_written_files_are_marked_as_simulated(echoview, organ, frames, name):
    echoview("simulate", organ, "out", "--count", 1, "--frames", frames)
    clip = open_clip(f"out/{name}")
    assert (clip.simulated, clip.frame_count, clip.warnings) == (True, frames, ())
