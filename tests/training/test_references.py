"""The networks against the outputs of their authors' code."""

import argparse
import json
import os
import runpy

import cv2
import numpy as np
import pytest
import torch

from echoview import EchoViewError
from echoview.echo.views import EV9V
from echoview.modelling.training.sweeps import load_encoder
from echoview.nets.build import build_network, load_network
from echoview.runtime.bundle import chosen_bundle
from echoview.runtime.inputs import Preprocessing, centre_square
from tests.support import SHARED, needs_shared


def reference(name):
    seeded = runpy.run_path(str(SHARED / "reference/seeded.py"))
    expected, layout = (
        json.loads((SHARED / f"reference/{name}_{part}.json").read_bytes())
        for part in ("expected", "layout")
    )
    weights = {
        key: torch.from_numpy(value)
        for key, value in seeded["seeded_weights"](layout, expected["seed"]).items()
    }
    return (
        expected,
        weights,
        seeded["seeded_frames"](*(expected[key] for key in ("frames", "height", "width", "seed"))),
    )


def test_stfm_has_the_paper_s_size():
    network = build_network({"family": "stfm", "class_count": 9, "size": 224, "length": 5})
    assert sum(each.numel() for each in network.parameters()) == 14_749_737


@needs_shared
def test_an_imported_checkpoint_gives_the_authors_results(echoview):
    expected, weights, frames = reference("stfm")
    torch.save(
        {
            "state_dict": {f"module.{key}": value for key, value in weights.items()},
            "args": argparse.Namespace(),
            "epoch": 1,
        },
        "authors.pt",
    )
    writer = cv2.VideoWriter(
        "clip.avi", cv2.VideoWriter.fourcc(*"FFV1"), 25, (expected["width"], expected["height"])
    )
    for frame in frames:
        writer.write(frame[..., ::-1].copy())
    writer.release()
    echoview("model", "import", "authors.pt", "theirs")
    view = echoview(
        "analyze", "--json", "--exam", "echo", "--view-model", "theirs", "clip.avi"
    ).records[0]["view"]
    assert [view["probabilities"][EV9V[name]] for name in expected["classes"]] == pytest.approx(
        expected["probabilities"], abs=0.002
    )
    assert view["uncertainty"] == pytest.approx(expected["video_uncertainty"], abs=0.002)

    window = Preprocessing().tensor(
        [centre_square(frames[index], 256, 224) for index in (0, 0, 0, 5, 10)]
    )
    logits = load_network(chosen_bundle("theirs", "view"))(torch.from_numpy(window)[None])
    assert logits[0].tolist() == pytest.approx(expected["logits"][0], abs=0.03)  # half precision


@needs_shared
def test_the_usfm_encoder_gives_the_authors_features(tmp_path):
    expected, weights, frames = reference("usfm")
    torch.save(weights | {"mask_token": torch.zeros(1)}, tmp_path / "usfm.pth")
    features = load_encoder(str(tmp_path / "usfm.pth")).features(frames)
    (tmp_path / "usfm.pth").unlink()
    assert features[:, :32] == pytest.approx(np.array(expected["patch_mean_first_32"]), abs=2e-3)


def test_a_usfm_file_with_a_missing_block_is_refused(tmp_path):
    torch.save({"cls_token": torch.zeros(1, 1, 768)}, tmp_path / "usfm.pth")
    with pytest.raises(EchoViewError, match="is missing"):
        load_encoder(str(tmp_path / "usfm.pth"))


def test_code_in_a_checkpoint_is_never_run(echoview, tmp_path):
    class Payload:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "ran"),)

    torch.save({"state_dict": Payload()}, "bad.pt")
    assert "never run" in echoview("model", "import", "bad.pt", "out", expect=1).err
    assert not (tmp_path / "ran").exists()
