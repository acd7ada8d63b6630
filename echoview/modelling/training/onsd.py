"""Trains the frame scorer, and sets the score under which a sweep has no measurable frame."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence
from torch.utils.checkpoint import checkpoint

from echoview.arrays import Array
from echoview.errors import DataError
from echoview.modelling.training.console import say, tracked
from echoview.modelling.training.packing import write_bundle
from echoview.modelling.training.recipes import OnsdRecipe
from echoview.modelling.training.sweeps import Encoder, Sweep, new_scorer, subject_folds
from echoview.nets.build import best_device
from echoview.nets.scorer import Scorer
from echoview.onsd.key_frames import soft_labels
from echoview.runtime.bundle import Bundle, Card

_DEFAULT_THRESHOLD = 0.5
_ENOUGH_SWEEPS = 5  # of each kind, to set a threshold on
_FRAMES_AT_ONCE = 16
_NEARLY = 0.05  # the very best would hang on one or two sweeps


def fit_scorer(
    sweeps: Sequence[Sweep], encoder: Encoder, recipe: OnsdRecipe, *, start: Scorer | None = None
) -> Scorer:
    torch.manual_seed(recipe.seed)
    device = best_device()
    scorer = (start or new_scorer(encoder, lstm=recipe.lstm)).to(device).train()
    scorer.encoder.eval()  # one sweep's frames are too alike for batch statistics
    scorer.head.standardise_by(
        torch.from_numpy(np.concatenate([sweep.features for sweep in sweeps]))
    )
    optimiser = torch.optim.Adam(
        (scorer if recipe.fine_tune else scorer.head).parameters(), recipe.rate
    )
    targets = [
        torch.from_numpy(soft_labels(s.key_frames, len(s.features), recipe.sigma)) for s in sweeps
    ]
    for _ in tracked(range(recipe.epochs), "Training the scorer"):
        for batch in torch.randperm(len(sweeps)).split(recipe.batch):
            features = [
                _features(scorer, sweeps[index], encoder, fresh=recipe.fine_tune) for index in batch
            ]
            loss = masked_loss(scorer, features, [targets[index].to(device) for index in batch])
            optimiser.zero_grad()
            loss.backward()
            optimiser.step()
    return scorer.eval()


def masked_loss(scorer: Scorer, features: list[Tensor], targets: list[Tensor]) -> Tensor:
    lengths = torch.tensor([len(sweep) for sweep in features])
    logits = scorer.head(pad_sequence(features, batch_first=True), lengths)
    real = torch.cat([row[:length] for row, length in zip(logits, lengths, strict=True)])
    return functional.binary_cross_entropy_with_logits(real, torch.cat(targets))


@torch.no_grad()
def scores_of(
    scorer: Scorer, sweeps: Sequence[Sweep], encoder: Encoder, recipe: OnsdRecipe
) -> list[Array]:
    return [
        scorer.score(_features(scorer, sweep, encoder, fresh=recipe.fine_tune)[None])[0]
        .cpu()
        .numpy()
        for sweep in sweeps
    ]


def _features(scorer: Scorer, sweep: Sweep, encoder: Encoder, *, fresh: bool) -> Tensor:
    device = scorer.head.output.weight.device
    if fresh:
        # Activations are computed again for the backward pass: a batch of sweeps' would not fit.
        frames = torch.from_numpy(encoder.preprocessing.tensor(sweep.squares)).to(device)
        parts = frames.split(_FRAMES_AT_ONCE)
        return torch.cat([checkpoint(scorer.encode, part, use_reentrant=False) for part in parts])
    return torch.from_numpy(sweep.features).to(device)


def usable_threshold(peaks: Array, has_key: Array) -> float:
    """The middle of those at which the worse of sensitivity and specificity is nearly best."""
    if min(has_key.sum(), (~has_key).sum()) < _ENOUGH_SWEEPS:
        return _DEFAULT_THRESHOLD
    levels = np.arange(0.05, 0.99, 0.01)
    worse = np.array(
        [
            min((peaks[has_key] >= level).mean(), (peaks[~has_key] < level).mean())
            for level in levels
        ]
    )
    return round(float(np.median(levels[worse >= worse.max() - _NEARLY])), 2)


def train_onsd(
    sweeps: list[Sweep], encoder: Encoder, recipe: OnsdRecipe, out: Path, command: str = ""
) -> Bundle:
    if not any(sweep.key_frames for sweep in sweeps):
        raise DataError("No sweep has a key frame, so there is nothing to learn.")
    folds = max(2, min(5, len({sweep.subject for sweep in sweeps})))
    training, checking = subject_folds(sweeps, folds, recipe.seed)[0]
    say(f"{len(training)} sweeps to train on, {len(checking)} to set the threshold with.")
    scorer = fit_scorer(training, encoder, recipe)
    peaks = np.array([scores.max() for scores in scores_of(scorer, checking, encoder, recipe)])
    card = Card(
        task="onsd",
        name=out.resolve().name,
        architecture={
            "family": "scorer",
            "size": encoder.preprocessing.size,
            "encoder": encoder.name,
            "lstm": recipe.lstm,
            "both_ways": True,
        },
        preprocessing=encoder.preprocessing,
        thresholds={
            "usable": usable_threshold(peaks, np.array([bool(s.key_frames) for s in checking]))
        },
        licence=encoder.licence,
        training_data=f"{len(training)} sweeps",
        commands=[command],
    )
    return write_bundle(out, scorer, card)
