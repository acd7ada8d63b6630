import io
import subprocess
import tarfile
from functools import partial

import numpy as np
import pytest
import torch

from echoview import Analyzer, open_clip
from echoview.modelling.simulate.eye.files import write_eye
from echoview.modelling.simulate.folders import write_folder
from echoview.modelling.training.borders import vaguest_border
from echoview.modelling.training.stills import Patches, WholeScans, read_still
from echoview.modelling.training.tables import read_labels
from echoview.nets.build import load_network
from echoview.runtime.bundle import chosen_bundle
from tests.support import ROOT, write_sweep

RELEASE = "d2174e9"


@pytest.fixture(scope="module")
def stills(tmp_path_factory):
    """With `released.csv`, a few of them as the first release labelled stills."""
    folder = tmp_path_factory.mktemp("stills")
    rows = list(write_folder(folder, partial(write_eye, seed=5, frame_count=1, fps=1), 30, 1))
    lines = ["path,mask", *(f"{row['path']},{row['mask']}" for row in rows[:6])]
    (folder / "released.csv").write_text("\n".join(lines))
    return folder


@pytest.fixture(scope="module")
def released(tmp_path_factory):
    command = ["git", "archive", RELEASE, "models/onsd", "models/sheath"]
    archive = subprocess.run(command, cwd=ROOT, capture_output=True)
    if archive.returncode:
        pytest.skip("this copy has no history")
    with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as files:
        folder = tmp_path_factory.mktemp("released")
        for member in filter(tarfile.TarInfo.isfile, files):
            (folder / member.name).parent.mkdir(parents=True, exist_ok=True)
            (folder / member.name).write_bytes(files.extractfile(member).read())
    return folder / "models"


def dice(run, data, count):
    pictures, masks, _ = torch.utils.data.default_collate([data[at, None] for at in range(count)])
    found = run(pictures) > 0
    return 2 * (found * masks).sum((0, 2, 3)) / (found + masks).sum((0, 2, 3))


def test_both_passes_learn_from_nothing(echoview, stills):
    options = "--backbone mobilenetv4 --pretrained none --size 64 --batch 6 --rate 6e-3"
    echoview(
        "train",
        "sheath",
        stills,
        "--out",
        "new",
        "--epochs",
        1,
        "--epoch-size",
        720,
        *options.split(),
    )
    bundle = chosen_bundle("new", "sheath")
    network, inputs = load_network(bundle), bundle.card.preprocessing
    seen = [read_still(row, 64, 80) for row in read_labels(stills)]
    patches = Patches(seen, inputs, 80)
    whole = dice(lambda pictures: network.segment(pictures)[0], WholeScans(seen, inputs), len(seen))
    assert bundle.card.classes == ["globe", "sheath", "nerve"]
    assert (whole > torch.tensor([0.8, 0.3])).all()
    assert (dice(network.zoom, patches, len(patches)) > torch.tensor([0.7, 0.7, 0.3])).all()


def test_fine_tuning_on_released_labels_keeps_the_card(echoview, stills):
    echoview(
        "train",
        "sheath",
        stills / "released.csv",
        "--out",
        "mine",
        "--from",
        "shipped",
        "--epochs",
        1,
    )
    before, after = (chosen_bundle(name, "sheath").card for name in ("shipped", "mine"))
    for kept in ("architecture", "preprocessing", "thresholds", "licence", "classes", "graphs"):
        assert getattr(after, kept) == getattr(before, kept)
    assert (after.results, after.name) == ({}, "mine")


def test_masks_without_a_nerve_give_a_model_that_claims_none(echoview, stills):
    options = "--out mine --pretrained none --size 32 --epochs 1"
    echoview("train", "sheath", stills / "released.csv", *options.split())
    assert chosen_bundle("mine", "sheath").card.classes == ["globe", "sheath"]


@pytest.mark.parametrize("engine", ["onnx", "torch"])
def test_released_bundles_still_measure(released, engine, tmp_path):
    analyzer = Analyzer(
        engine=engine, onsd_model=released / "onsd", sheath_model=released / "sheath"
    )
    found = analyzer.analyze(open_clip(write_sweep(tmp_path / "a.dcm")), exam="onsd").onsd
    assert (found.usable, bool(found.calipers), found.nerve) == (True, True, None)


def test_a_released_segmenter_can_be_fine_tuned(echoview, released, stills):
    start = released / "sheath"
    echoview(
        "train", "sheath", stills / "released.csv", "--out", "mine", "--from", start, "--epochs", 1
    )
    card = chosen_bundle("mine", "sheath").card
    assert (card.preprocessing.size, card.graphs) == (192, ["segment"])


def test_a_border_is_too_vague_where_the_error_reaches_half_a_millimetre():
    vagueness_mm = np.linspace(0.2, 3, 20)
    assert vaguest_border(vagueness_mm, 0.1 + vagueness_mm / 4) == pytest.approx(1.6)
