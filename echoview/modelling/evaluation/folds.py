"""Cross-validation by subject of the frame scorer and of the paper's baselines."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

import cv2
import numpy as np

from echoview.arrays import Array
from echoview.errors import DataError
from echoview.modelling.evaluation.ranking import Metrics, Scored, ranking_metrics
from echoview.modelling.training.console import say
from echoview.modelling.training.onsd import fit_scorer, scores_of
from echoview.modelling.training.recipes import OnsdRecipe
from echoview.modelling.training.sweeps import Encoder, Sweep, subject_folds

OVERALL = "all"
_TEMPLATE_SIZE = (64, 64)


def cross_validate(
    sweeps: list[Sweep],
    encoder: Encoder,
    recipe: OnsdRecipe,
    *,
    folds: int,
    sigmas: Sequence[float],
    fine_tune_epochs: int,
) -> dict[str, dict[str, Metrics]]:
    """Metrics by method, then by sweep type. Fine-tuning goes on from the last sigma's model."""
    variants = {"hard labels": replace(recipe, sigma=0), "no LSTM": replace(recipe, lstm=False)}
    variants |= {f"model, sigma {sigma:g}": replace(recipe, sigma=sigma) for sigma in sigmas}
    scored: dict[str, dict[str, Scored]] = defaultdict(lambda: defaultdict(list))
    rng = np.random.default_rng(recipe.seed)
    for number, (training, held_out) in enumerate(subject_folds(sweeps, folds, recipe.seed), 1):
        say(f"Fold {number} of {folds}")
        methods = dict(_baselines(training, held_out, rng))
        for name, variant in variants.items():
            scorer = fit_scorer(training, encoder, variant)
            methods[name] = scores_of(scorer, held_out, encoder, variant)
        if fine_tune_epochs:
            rate = min(recipe.rate, OnsdRecipe.rate)  # a faster one would wipe what it knows
            variant = replace(variant, fine_tune=True, epochs=fine_tune_epochs, rate=rate)
            scorer = fit_scorer(training, encoder, variant, start=scorer)
            methods["fine-tuned encoder"] = scores_of(scorer, held_out, encoder, variant)
        for name, scores in methods.items():
            for sweep, values in zip(held_out, scores, strict=True):
                for kind in (OVERALL, sweep.kind):
                    scored[name][kind].append((sweep.key_frames, values))
    return {
        name: {kind: ranking_metrics(kinds[kind]) for kind in sorted(kinds)}
        for name, kinds in scored.items()
    }


def _baselines(
    training: list[Sweep], held_out: list[Sweep], rng: np.random.Generator
) -> Iterator[tuple[str, list[Array]]]:
    """The template is the training key frame most like all the others, which is fair to them."""
    keyed = [
        (sweep, sweep.key_frames[len(sweep.key_frames) // 2])
        for sweep in training
        if sweep.key_frames
    ]
    if not keyed:
        raise DataError("A fold has no key frame to train on. Add sweeps, or use fewer folds.")
    directions = _unit(np.array([sweep.features[index] for sweep, index in keyed]))
    typical = int((directions @ directions.mean(axis=0)).argmax())
    sweep, index = keyed[typical]
    template, pixels = (
        _greys(sweep.squares[index, None])[0],
        [_greys(sweep.squares) for sweep in held_out],
    )
    yield "random", [rng.random(len(frames)) for frames in pixels]
    yield (
        "RMSE to a template",
        [-np.sqrt(((frames - template) ** 2).mean(axis=1)) for frames in pixels],
    )
    yield (
        "NCC to a template",
        [
            _unit(frames - frames.mean(axis=1, keepdims=True)) @ _unit(template - template.mean())
            for frames in pixels
        ],
    )
    yield (
        "feature cosine to a template",
        [_unit(sweep.features) @ directions[typical] for sweep in held_out],
    )


def _greys(squares: Array) -> Array:
    small = [cv2.resize(square, _TEMPLATE_SIZE, interpolation=cv2.INTER_AREA) for square in squares]
    return np.asarray(np.mean(small, axis=-1, dtype=np.float32).reshape(len(squares), -1))


def _unit(vectors: Array) -> Array:
    return np.asarray(vectors / (np.linalg.norm(vectors, axis=-1, keepdims=True) + 1e-9))
