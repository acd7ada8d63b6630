"""Trains a clip classifier: STFM or a baseline, for views or for the kind of exam."""

import hashlib
from collections.abc import Sequence
from contextlib import closing
from dataclasses import asdict, replace
from pathlib import Path

import numpy as np
import torch
from torch import nn
from torch.utils.data import DataLoader

from echoview.arrays import Array
from echoview.echo.views import NAMES
from echoview.errors import DataError
from echoview.modelling.training.bank import SegmentBank
from echoview.modelling.training.calibration import calibrate
from echoview.modelling.training.cluster import Cluster
from echoview.modelling.training.console import say, tracked
from echoview.modelling.training.frames import FrameStore
from echoview.modelling.training.labels import EXAMS, TRAIN, VALIDATION, Example, with_splits
from echoview.modelling.training.losses import loss_and_uncertainty
from echoview.modelling.training.packing import write_bundle
from echoview.modelling.training.recipes import ViewRecipe
from echoview.modelling.training.trainer import Trainer
from echoview.modelling.training.windows import Windows, epoch_order, oversampled
from echoview.nets.build import build_network, load_network
from echoview.nets.network import Network
from echoview.runtime.bundle import Bundle, Card

_EVIDENCE_A_LOGIT = 6.0  # Re-EDL needs evidence near 50 where a softmax needs a logit near 8


def train_classifier(
    examples: list[Example],
    recipe: ViewRecipe,
    out: Path,
    *,
    cache: Path,
    start: Bundle | None = None,
    command: str = "",
) -> Bundle | None:
    """Returns the bundle in the leading process."""
    examples = with_splits(examples, recipe.schedule.seed)
    training, checking = (
        [e for e in examples if e.split == split] for split in (TRAIN, VALIDATION)
    )
    labels = {example.label for example in training + checking}
    classes = start.card.classes if start else [name for name in (*NAMES, *EXAMS) if name in labels]
    if not training or len(classes) < 2:
        raise DataError("Training needs clips in the train split, of at least two classes.")
    if unknown := labels - set(classes):
        raise DataError(f"The model to start from does not know {', '.join(sorted(unknown))}.")
    architecture = recipe.architecture | {
        "class_count": len(classes),
        "size": recipe.preprocessing.size,
        "length": recipe.sampling.length,
    }
    say(
        f"{len(training)} clips to train on, {len(checking)} to check with, {len(classes)} classes."
    )

    with (
        closing(Cluster()) as cluster,
        closing(FrameStore(cache / "frames.sqlite", recipe.preprocessing)) as store,
    ):
        with cluster.leader_first():
            torch.manual_seed(recipe.schedule.seed)
            network = _first_network(architecture, recipe, start)
            run = ClassifierRun(recipe, classes, cluster, store, training, checking)
        logits = run.fit(network, out)
    if not cluster.leads:
        return None
    head, accept = calibrate(recipe.head, logits, run.checking_truth)
    data = f"{len(training)} labelled clips and stills"
    card = Card(
        task=recipe.task,
        name=out.resolve().name,
        architecture=architecture,
        preprocessing=recipe.preprocessing,
        classes=classes,
        sampling=asdict(recipe.sampling),
        head=asdict(head),
        thresholds={"accept": accept},
        training_data=f"{start.card.training_data}, then {data}" if start else data,
        commands=[*(start.card.commands if start else []), command],
        results={"validation": {"right": run.count_right(logits), "of": len(checking)}},
    )
    return write_bundle(out, network, card)


def _first_network(
    architecture: dict[str, object], recipe: ViewRecipe, start: Bundle | None
) -> Network:
    if start is None:
        return build_network(architecture, pretrained=recipe.pretrained)
    network = build_network(architecture)
    try:
        network.load_state_dict(load_network(start).state_dict())
    except RuntimeError as error:
        raise DataError(
            "The options change the layers of the model to start from. Leave them out."
        ) from error
    if recipe.head.kind == "evidential" != start.card.head["kind"]:
        last = [layer for layer in network.modules() if isinstance(layer, nn.Linear)][-1]
        for parameter in last.parameters():
            parameter.data *= _EVIDENCE_A_LOGIT
    return network


class ClassifierRun:
    def __init__(
        self,
        recipe: ViewRecipe,
        classes: list[str],
        cluster: Cluster,
        store: FrameStore,
        training: Sequence[Example],
        checking: Sequence[Example],
    ) -> None:
        self._recipe, self._cluster = recipe, cluster
        self._training, self._checking = (
            Windows(store, store.add([e.path for e in part]), recipe)
            for part in (training, checking)
        )
        self._truth = torch.tensor([classes.index(example.label) for example in training])
        self.checking_truth = np.array([classes.index(example.label) for example in checking])
        self._one_pass = oversampled(training)
        self._batch = max(2, min(recipe.schedule.batch, len(self._one_pass)) // cluster.size)
        self._steps = max(
            1, (recipe.epoch_size or len(self._one_pass)) // (self._batch * cluster.size)
        )
        settings = replace(recipe, schedule=replace(recipe.schedule, workers=0))
        self._signature = hashlib.sha256(
            repr([settings, [(e.path.name, e.label) for e in training]]).encode()
        ).hexdigest()
        self.bank: SegmentBank = self._training.new_bank()

    def fit(self, network: Network, out: Path) -> list[Array]:
        """Returns the finished network's logits for each checking clip."""
        trainer = Trainer(
            network,
            self._recipe.schedule,
            self._cluster,
            out,
            steps=self._steps,
            signature=self._signature,
        )
        self.bank.confidence = trainer.extras.setdefault(
            "bank", torch.from_numpy(self.bank.confidence)
        ).numpy()
        for epoch in trainer.epochs():
            self._train_epoch(trainer, epoch)
            trainer.finish_epoch(
                self.count_right(self._check(trainer)) / len(self.checking_truth),
                "validation accuracy",
            )
        return self._check(trainer)

    def count_right(self, logits: list[Array]) -> int:
        guesses = [self._recipe.head.fuse(anchors)[0].argmax() for anchors in logits]
        return int((self.checking_truth == guesses).sum())

    def _train_epoch(self, trainer: Trainer, epoch: int) -> None:
        schedule, size = self._recipe.schedule, self._steps * self._batch * self._cluster.size
        draws = self._training.training_draws(
            epoch_order(self._one_pass, size, epoch, schedule.seed), self.bank, epoch
        )
        loader = DataLoader(
            self._training,
            self._batch,
            sampler=self._cluster.share(draws),
            num_workers=schedule.workers,
        )
        seen: list[tuple[int, int, float]] = []
        for windows, clips, segments in tracked(loader, f"Epoch {epoch + 1}"):
            with trainer.precision():
                logits = trainer.forward(windows.to(trainer.device))
            loss, uncertainty = loss_and_uncertainty(
                logits, self._truth[clips].to(trainer.device), self._recipe.head
            )
            trainer.step(loss)
            seen += zip(clips.tolist(), segments.tolist(), uncertainty.tolist(), strict=True)
        for update in self._cluster.gather(seen):
            self.bank.update(*update)

    @torch.no_grad()
    def _check(self, trainer: Trainer) -> list[Array]:
        trainer.network.eval()
        draws = self._cluster.share(self._checking.checking_draws())
        found: list[tuple[int, Array]] = []
        for windows, clips, _ in DataLoader(
            self._checking, self._batch, sampler=draws, num_workers=self._recipe.schedule.workers
        ):
            with trainer.precision():
                logits = trainer.network(windows.to(trainer.device))
            found += zip(clips.tolist(), logits.float().cpu().numpy(), strict=True)
        by_clip: list[list[Array]] = [[] for _ in self.checking_truth]
        for clip, row in self._cluster.gather(found):
            by_clip[clip].append(row)
        return [np.stack(rows) for rows in by_clip]
