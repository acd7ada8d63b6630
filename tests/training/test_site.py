import pytest

from echoview.modelling.training.site import Tally
from echoview.runtime.bundle import chosen_bundle, read_bundle
from tests.support import write_heart


@pytest.mark.parametrize(
    ("new", "better"),
    [
        (Tally(10, 9, 7, 1, 0.5), True),
        (Tally(10, 8, 7, 1, 0.8), True),
        (Tally(10, 8, 7, 1, 0.7), False),
        (Tally(10, 10, 0, 0, 0.9), False),  # right, but unsure of everything
        (Tally(10, 9, 8, 2, 0.9), False),  # one more confident mistake
    ],
)
def test_a_new_model_may_lose_on_no_count(new, better):
    assert new.beats(Tally(10, 8, 7, 1, 0.7)) == better


def test_harmful_training_writes_nothing_unless_forced(echoview, tmp_path):
    for seed in range(3):
        write_heart(tmp_path / f"site/A4C/{seed}.dcm", "A4C", seed)
    options = ("--simulated", 2, "--epochs", 1, "--epoch-size", 16, "--batch", 4, "--rate", 0.05)
    command = ("train", "view", "site", "--from", "shipped", "--out", "new", *options)
    refused = echoview(*command, expect=1).err
    assert all(words in refused for words in ("no better", "old model: 1 of 1", "new model"))
    assert not (tmp_path / "new").exists()

    echoview(*command, "--force")
    new, old = read_bundle(tmp_path / "new"), chosen_bundle(None, "view")
    new.verify()
    for kept in ("preprocessing", "thresholds", "licence", "head", "sampling", "classes"):
        assert getattr(new.card, kept) == getattr(old.card, kept)
    cases = (tmp_path / "echoview-cache/simulated-26/labels.csv").read_text()
    assert all(f",{view}," in cases for view in old.card.classes)
