import json
from functools import partial

import numpy as np
import pytest
import torch

from echoview.modelling.simulate.eye.files import write_eye
from echoview.modelling.simulate.folders import write_folder
from echoview.modelling.training.onsd import usable_threshold
from echoview.modelling.training.sweeps import Encoder
from echoview.nets.scorer import ScoreHead


@pytest.fixture(scope="module")
def sweeps(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sweeps")
    list(write_folder(folder, partial(write_eye, seed=5, frame_count=6, fps=5), 9, 1))
    return folder


def test_padding_never_reaches_a_short_sweep():
    head, features = ScoreHead(4, lstm=True), torch.randn(2, 9, 4)
    torch.testing.assert_close(
        head(features, torch.tensor([9, 5]))[1, :5], head(features[1:, :5])[0]
    )


def test_the_threshold_separates_sweeps_with_and_without_a_key_frame():
    assert usable_threshold(np.array([0.2] * 5 + [0.8] * 5), np.arange(10) >= 5) == pytest.approx(
        0.5, abs=0.02
    )


def test_a_trained_scorer_is_used_and_features_are_cached(echoview, sweeps, monkeypatch):
    echoview(
        "train", "onsd", sweeps, "--out", "first", "--epochs", 1, "--fine-tune", "--hard-labels"
    )
    monkeypatch.setattr(Encoder, "features", lambda *_: pytest.fail("not cached"))
    echoview("train", "onsd", sweeps, "--out", "second", "--epochs", 2, "--no-lstm")
    (record,) = echoview(
        "analyze", "--json", "--exam", "onsd", "--onsd-model", "second", sweeps / "000000.mp4"
    ).records
    assert (len(record["onsd"]["scores"]), record["models"][0].split()[0]) == (6, "second")


def test_cross_validation_reports_every_baseline_by_sweep_type(echoview, sweeps, tmp_path):
    echoview(
        "evaluate",
        "onsd",
        sweeps,
        "--folds",
        3,
        "--epochs",
        1,
        "--sigma",
        3,
        "--sigma",
        5,
        "--out",
        ".",
    )
    methods = json.loads((tmp_path / "onsd.json").read_bytes())
    assert len(methods) == 8
    assert all(
        len(kinds) > 2 and list(kinds["all"]) == ["H@1", "H@3", "H@5", "MMD"]
        for kinds in methods.values()
    )


def test_a_trained_segmenter_is_evaluated(echoview, sweeps):
    echoview("simulate", "eye", "stills", "--count", 6, "--frames", 1)
    echoview(
        "train",
        "sheath",
        "stills",
        "--out",
        "mine",
        "--from",
        "shipped",
        "--epochs",
        1,
        "--rate",
        1e-5,
    )
    assert (
        "mean absolute error"
        in echoview("evaluate", "sweeps", sweeps, "--sheath-model", "mine").out
    )
