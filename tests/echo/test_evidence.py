import shutil
from dataclasses import replace

import numpy as np
import pytest
import torch

from echoview import Analyzer, open_clip
from echoview.echo.evidence import Head
from echoview.echo.sampling import Sampling
from echoview.media.writing import encode_picture
from echoview.modelling.training.losses import NO_VIEW, loss_and_uncertainty
from echoview.paths import MODELS
from echoview.runtime.bundle import read_bundle
from tests.support import heart_frames, write_heart


def test_no_evidence_is_full_uncertainty():
    shares, uncertainty = Head().fuse(np.full((10, 9), -50.0))
    assert (shares, uncertainty) == (pytest.approx(np.full(9, 1 / 9)), pytest.approx(1))


def test_training_and_inference_compute_the_same_evidence():
    logits = np.random.default_rng(0).normal(0, 5, (1, 9))
    shares, uncertainty = Head().fuse(logits)
    loss, in_training = loss_and_uncertainty(torch.tensor(logits), torch.tensor([2]), Head())
    assert (loss.item(), in_training.item()) == pytest.approx(
        (((shares - np.eye(9)[2]) ** 2).sum(), uncertainty), rel=1e-4
    )


def test_a_frame_without_a_view_is_taught_no_evidence_and_not_even_evidence():
    losses = [
        loss_and_uncertainty(torch.full((1, 9), level), torch.tensor([NO_VIEW]), Head())[0].item()
        for level in (-20.0, 0.0, 20.0)
    ]
    assert losses[0] == pytest.approx(0, abs=1e-6)
    assert losses == sorted(set(losses))


def test_a_view_that_has_lost_its_evidence_can_be_revived():
    def gradient(revive):
        logits = torch.tensor([[-30.0, 5.0]], requires_grad=True)
        loss_and_uncertainty(logits, torch.tensor([0]), Head(), revive)[0].backward()
        return logits.grad[0, 0].item()

    assert (gradient(0), gradient(0.03)) == pytest.approx((0, -0.03), abs=1e-6)


def test_windows_are_spaced_by_time_and_clamped():
    assert Sampling().window(3, 100, 60).tolist() == [0, 0, 3, 13, 23]
    assert Sampling(exact=True).window(3, 100, 60).tolist() == [0, 0, 3, 8, 13]


@pytest.mark.parametrize("fps", [None, 1, 12, 30, 144])
def test_segments_cover_every_frame_and_each_has_an_anchor(fps):
    sampling = Sampling()
    for count in (*range(1, 70), 1000):
        segments, anchors = sampling.segments(count, fps), sampling.clip_anchors(count, fps)
        assert [index for segment in segments for index in segment] == list(range(count))
        assert all(
            set(sampling.segment_anchors(segment, anchors, fps)) <= set(segment)
            for segment in segments
        )


def test_a_still_needs_its_own_threshold_and_a_bundle_may_have_none(tmp_path):
    still = tmp_path / "still.png"
    still.write_bytes(encode_picture(heart_frames("A4C")[0]))
    clips = [open_clip(still), open_clip(write_heart(tmp_path / "cine.dcm"))]
    bundle = read_bundle(shutil.copytree(MODELS / "view", tmp_path / "view"))
    for thresholds, accepted in (
        ({"accept": 0, "accept_still": 1}, [False, True]),
        ({"accept": 0}, [True, True]),
    ):
        replace(bundle.card, thresholds=thresholds).write(bundle.folder)
        analyzer = Analyzer(view_model=bundle.folder)
        assert [analyzer.analyze(clip).view.accepted for clip in clips] == accepted
