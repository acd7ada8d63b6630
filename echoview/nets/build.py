"""A card's architecture becomes a network."""

from collections.abc import Callable
from typing import Any

import torch
from safetensors.torch import load_file

from echoview.nets.baselines import ImageModel, RecurrentModel, VideoModel
from echoview.nets.network import Network
from echoview.nets.scorer import Scorer
from echoview.nets.sheath import Segmenter
from echoview.nets.stfm import Stfm
from echoview.runtime.bundle import WEIGHTS, Bundle

_FAMILIES: dict[str, Callable[..., Network]] = {
    "stfm": Stfm,
    "image": ImageModel,
    "recurrent": RecurrentModel,
    "video": VideoModel,
    "scorer": Scorer,
    "segmenter": Segmenter,
}


def build_network(architecture: dict[str, Any], **extra: object) -> Network:
    options = dict(architecture)
    return _FAMILIES[options.pop("family")](**options, **extra)


def load_network(bundle: Bundle) -> Network:
    bundle.verify()
    network = build_network(bundle.card.architecture)
    network.load_state_dict(load_file(bundle.folder / WEIGHTS))
    return network.eval()


def best_device() -> torch.device:
    if torch.cuda.is_available():
        return torch.device("cuda")
    return torch.device("mps" if torch.backends.mps.is_available() else "cpu")
