import json
import shutil
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import torch

from echoview import Analyzer, EchoViewError, open_clip
from echoview.paths import MODELS
from echoview.runtime.bundle import TASKS, chosen_bundle
from echoview.runtime.torch_engine import TorchEngine, TorchModel


def test_both_engines_agree(analyzer, clinic):
    heart, eye, other = (
        open_clip(clinic / "a2.dcm"),
        open_clip(clinic / "b1.dcm"),
        Analyzer(engine="torch"),
    )
    assert other.analyze(heart).view.probabilities == pytest.approx(
        analyzer.analyze(heart).view.probabilities, abs=2e-3
    )
    ours, theirs = analyzer.analyze(eye).onsd, other.analyze(eye).onsd
    assert theirs.scores == pytest.approx(ours.scores, abs=5e-3)
    assert theirs.calipers.start == pytest.approx(ours.calipers.start, abs=0.5)


@pytest.fixture
def gate():
    engine = TorchEngine()
    engine.target = torch.device("cpu")
    model, windows = (
        engine.load(chosen_bundle(None, "exam")),
        np.random.default_rng(0).normal(size=(8, 1, 3, 64, 64)).astype(np.float32),
    )
    return engine, model, windows, model.run("window", windows)[0]


def test_the_batch_is_halved_when_memory_runs_out(gate, monkeypatch):
    (_, model, windows, expected), forward = gate, TorchModel._forward

    def cramped(self, graph, inputs):
        if len(inputs[0]) > 2:
            raise torch.OutOfMemoryError
        return forward(self, graph, inputs)

    monkeypatch.setattr(TorchModel, "_forward", cramped)
    assert model.run("window", windows)[0] == pytest.approx(expected, abs=1e-3)


@pytest.mark.skipif(torch.cuda.is_available(), reason="needs a device that fails")
@pytest.mark.filterwarnings("ignore")
def test_a_failing_gpu_falls_back_with_a_notice(gate):
    engine, model, windows, expected = gate
    engine.target = torch.device("mps")
    assert model.run("window", windows)[0] == pytest.approx(expected, abs=1e-3)
    assert (engine.device, "GPU failed" in engine.notice) == ("CPU", True)


def test_calls_that_are_merged_each_get_their_own_answer(gate):
    _, model, windows, expected = gate
    with ThreadPoolExecutor(8) as pool:
        answers = list(pool.map(lambda window: model.run("window", window[None])[0][0], windows))
    assert np.array(answers) == pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize("engine", ["onnx", "torch"])
def test_damaged_weights_give_an_error_and_no_result(tmp_path, clinic, engine):
    folder = shutil.copytree(MODELS / "view", tmp_path / "view")
    with (folder / "weights.safetensors").open("r+b") as file:
        file.seek(100_000)
        file.write(b"damage")
    with pytest.raises(EchoViewError, match="damaged"):
        Analyzer(engine=engine, view_model=folder).analyze(open_clip(clinic / "a1.dcm"))


def test_a_bundle_of_another_task_or_a_later_format_is_refused(tmp_path):
    with pytest.raises(EchoViewError, match="for the task 'onsd'"):
        Analyzer(view_model=MODELS / "onsd")
    (tmp_path / "card.json").write_text(json.dumps({"format_version": 99}))
    with pytest.raises(EchoViewError, match="newer"):
        Analyzer(view_model=tmp_path)


@pytest.mark.parametrize("task", TASKS)
def test_a_shipped_card_says_how_it_was_made_and_measured(task):
    bundle = chosen_bundle(None, task)
    bundle.verify()
    assert all(
        [
            bundle.card.commands,
            bundle.card.results,
            bundle.card.notes,
            bundle.card.licence != "unstated",
        ]
    )


def test_the_shipped_models_stay_under_their_size_limit():
    assert sum(path.stat().st_size for path in MODELS.rglob("*")) < 58e6
