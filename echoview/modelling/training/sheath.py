"""Trains the segmenter on stills with masks."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import cv2
import numpy as np
import torch
from torch import Tensor
from torch.nn import functional
from torch.utils.data import DataLoader, Dataset

from echoview.arrays import Array
from echoview.errors import DataError
from echoview.media.field import find_field
from echoview.media.reader import open_clip
from echoview.media.writing import encode_picture
from echoview.modelling.simulate.rng import Rng
from echoview.modelling.training import augment
from echoview.modelling.training.cluster import Cluster
from echoview.modelling.training.console import say, tracked
from echoview.modelling.training.packing import write_bundle
from echoview.modelling.training.recipes import Schedule
from echoview.modelling.training.tables import Row, read_labels
from echoview.modelling.training.trainer import Trainer
from echoview.modelling.training.windows import epoch_order
from echoview.nets.build import build_network, load_network
from echoview.runtime.bundle import Bundle, Card
from echoview.runtime.inputs import FieldSquare, Preprocessing
from echoview.runtime.interface import core_count

_GLOBE, _SHEATH = 1, 2
_CHECKED_SHARE, _MOST_CHECKED = 0.1, 300
_THRESHOLDS = {"clarity": 0.2, "usable": 0.5}  # to propose calipers; to call a still usable


@dataclass(frozen=True)
class _Still:
    """Held encoded, since tens of thousands stay in memory."""

    picture: bytes
    masks: bytes
    clarity: float


def _read_still(row: Row, size: int) -> _Still:
    clip, labels = open_clip(row.file()), open_clip(row.file("mask")).frame(0)[..., 0]
    if labels.shape != (clip.height, clip.width):
        raise row.fault("the mask and the picture differ in size")
    square = FieldSquare(find_field(clip), clip.pixel_aspect, size)
    masks = np.dstack([labels == _GLOBE, labels == _SHEATH, np.zeros_like(labels)]) * np.uint8(255)
    clarity = row.number("clarity")
    picture = encode_picture(square(clip.frame(0)), ".jpg", jpeg_quality=95)
    return _Still(
        picture,
        encode_picture(square.fit(masks)),
        float(masks[..., 1].any()) if clarity is None else clarity,
    )


class _Stills(Dataset[tuple[Array, Array, Array]]):
    def __init__(self, stills: Sequence[_Still], inputs: Preprocessing) -> None:
        self._stills, self._inputs = stills, inputs

    def __getitem__(self, draw: tuple[int, int | None]) -> tuple[Array, Array, Array]:
        still, size = self._stills[draw[0]], self._inputs.size
        pair = [
            np.asarray(cv2.imdecode(np.frombuffer(data, np.uint8), cv2.IMREAD_COLOR_RGB))
            for data in (still.picture, still.masks)
        ]
        if draw[1] is None:
            picture, masks = augment.unchanged(pair, size, 1)
        else:
            rng = Rng(draw[1])
            zoom = np.exp(rng(-0.12, 0.1))
            matrix = augment.placement(
                len(pair[0]),
                size,
                (zoom * rng.sign() * rng(0.95, 1.12), zoom),
                rng.normal(3),
                (rng.normal(0.03), rng(-0.06, 0.02)),
            )
            picture, masks = augment.bent(
                [cv2.warpAffine(image, matrix, (size, size)) for image in pair], rng
            )
            (picture,) = augment.restyled([picture], rng, blots=False)
        targets = np.moveaxis(masks[..., :2], -1, 0).astype(np.float32) / 255
        return self._inputs.tensor([picture])[0], targets, np.array(still.clarity, np.float32)


def _overlap(logits: Tensor, masks: Tensor) -> Tensor:
    """Soft Dice of the sheath over a batch."""
    found, true = logits[:, 1].float().sigmoid(), masks[:, 1]
    return (2 * (found * true).sum() + 1) / (found.square().sum() + true.square().sum() + 1)


def train_sheath(
    sources: Sequence[Path],
    out: Path,
    schedule: Schedule,
    *,
    size: int,
    pretrained: str,
    epoch_size: int | None,
    start: Bundle | None,
    command: str,
) -> Bundle | None:
    rows = [row for source in sources for row in read_labels(source, "path", "mask")]
    if len(rows) < 3:
        raise DataError("Training the segmenter needs at least three stills.")
    with ThreadPoolExecutor(core_count()) as pool:
        stills = list(
            tracked(
                pool.map(partial(_read_still, size=size * 9 // 8), rows),
                "Reading stills",
                len(rows),
            )
        )
    inputs, architecture = Preprocessing(size), {"family": "segmenter", "size": size}
    data, checked = (
        _Stills(stills, inputs),
        min(_MOST_CHECKED, max(1, int(len(rows) * _CHECKED_SHARE))),
    )
    training = range(checked, len(rows))
    say(f"{len(training)} stills to train on, {checked} to check with.")

    with closing(Cluster()) as cluster:
        torch.manual_seed(schedule.seed)
        network = build_network(architecture, pretrained="none" if start else pretrained)
        if start:
            network.load_state_dict(load_network(start).state_dict())
        batch = max(2, min(schedule.batch, len(training)) // cluster.size)
        steps = max(1, (epoch_size or len(training)) // (batch * cluster.size))
        trainer = Trainer(
            network,
            schedule,
            cluster,
            out,
            steps=steps,
            signature=repr([schedule, size, steps, len(rows)]),
        )
        for epoch in trainer.epochs():
            rng = Rng(schedule.seed, epoch)
            draws = [
                (index, rng.seed())
                for index in epoch_order(
                    training, steps * batch * cluster.size, epoch, schedule.seed
                )
            ]
            for parts in tracked(
                DataLoader(data, batch, sampler=cluster.share(draws), num_workers=schedule.workers),
                f"Epoch {epoch + 1}",
            ):
                trainer.step(_loss(trainer, *(part.to(trainer.device) for part in parts)))
            network.eval()
            with torch.no_grad():
                loader = DataLoader(
                    data, batch, sampler=[(index, None) for index in range(checked)]
                )
                overlaps = [
                    float(_overlap(network(pictures.to(trainer.device))[0].cpu(), masks))
                    for pictures, masks, _ in loader
                ]
            trainer.finish_epoch(float(np.mean(overlaps)), "sheath overlap")
    if not cluster.leads:
        return None
    card = Card(
        task="sheath",
        name=out.resolve().name,
        architecture=architecture,
        preprocessing=inputs,
        classes=["globe", "sheath"],
        thresholds=_THRESHOLDS,
        training_data=f"{len(training)} stills with masks",
        commands=[*(start.card.commands if start else []), command],
    )
    return write_bundle(out, network, card)


def _loss(trainer: Trainer, pictures: Tensor, masks: Tensor, clarity: Tensor) -> Tensor:
    with trainer.precision():
        logits, clear = trainer.forward(pictures.contiguous(memory_format=torch.channels_last))
    pixels = functional.binary_cross_entropy_with_logits(logits.float(), masks)
    frames = functional.binary_cross_entropy_with_logits(clear.float(), clarity)
    return 3 * pixels + 1 - _overlap(logits, masks) + 0.5 * frames
