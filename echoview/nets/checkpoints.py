"""Reads other people's torch files without running any code in them."""

import argparse
import re
from pathlib import Path
from typing import Any

import torch

from echoview.errors import ModelError


def read_checkpoint(path: Path) -> dict[str, Any]:
    try:
        # The STFM authors store their options as a Namespace, which is plain data.
        with torch.serialization.safe_globals([argparse.Namespace]):
            stored = torch.load(path, map_location="cpu", weights_only=True)
    except OSError as error:
        raise ModelError(f"{path.name} cannot be read: {error.strerror}.") from error
    except Exception as error:  # the unpickler raises many kinds
        cause = "it is damaged, is not a torch file, or holds code, which is never run"
        raise ModelError(f"{path.name} cannot be loaded: {cause}.") from error
    if not isinstance(stored, dict):
        raise ModelError(f"{path.name} holds no named tensors.")
    return stored


def renamed(tensors: dict[str, torch.Tensor], patterns: dict[str, str]) -> dict[str, torch.Tensor]:
    for pattern, replacement in patterns.items():
        tensors = {re.sub(pattern, replacement, name): tensor for name, tensor in tensors.items()}
    return tensors
