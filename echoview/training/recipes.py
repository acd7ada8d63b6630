"""The options of a training run. The defaults are the papers'. No torch is needed to read them."""

from dataclasses import dataclass, field
from typing import Any, Literal

from echoview.echo.evidence import Head
from echoview.echo.sampling import Sampling
from echoview.runtime.inputs import Preprocessing


@dataclass(frozen=True)
class Schedule:
    epochs: int = 100
    rate: float = 1e-4
    batch: int = 64  # over all processes
    decay: float = 0.05
    warm_up: float = 0.05  # as a share of the epochs
    cosine: bool = True
    patience: int = 20  # 0 trains to the end and keeps the last weights
    freeze_stem: bool = False
    workers: int = 0
    seed: int = 0


@dataclass(frozen=True)
class ViewRecipe:
    architecture: dict[str, Any]
    task: str = "view"
    preprocessing: Preprocessing = field(default_factory=Preprocessing)
    sampling: Sampling = field(default_factory=Sampling)
    head: Head = field(default_factory=Head)
    schedule: Schedule = field(default_factory=Schedule)
    pretrained: str = "torchvision"
    augment: Literal["paper", "strong"] = "paper"
    epsilon: float = 0.2  # 1 turns segment selection off
    random_epochs: int = 5
    epoch_size: int | None = None


@dataclass(frozen=True)
class OnsdRecipe:
    encoder: str = "shipped"  # shipped, dinov2, or the path of a USFM file
    sigma: float = 5.0  # 0 gives hard labels
    lstm: bool = True
    fine_tune: bool = False
    epochs: int = 200
    rate: float = 5e-5
    batch: int = 8
    seed: int = 0
