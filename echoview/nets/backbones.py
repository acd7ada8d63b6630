"""Image backbones, split after their first stage into a stem and the rest."""

from typing import Literal

import torch
from torch import nn
from torchvision import models

from echoview.errors import DataError

Pretrained = Literal["torchvision", "timm", "none"]
SHORT_RESNET = "resnet18_short"  # without its last stage: a quarter of the weights
BACKBONES = (
    "resnet18",
    "resnet50",
    "densenet121",
    "densenet169",
    "efficientnet_v2_s",
    "efficientnet_v2_m",
    "convnext_tiny",
    "convnext_small",
    "mobilenet_v3_small",
    "mobilenet_v3_large",
    SHORT_RESNET,
)


def torchvision_model(name: str, pretrained: Pretrained) -> nn.Module:
    if name not in models.list_models():
        raise DataError(f"torchvision has no model called '{name}'.")
    if pretrained == "timm" and not name.startswith("resnet"):
        raise DataError("timm's weights fit only the ResNets. Use --pretrained torchvision.")
    first_weights = next(iter(models.get_model_weights(name)))
    try:
        model: nn.Module = models.get_model(
            name, weights=first_weights if pretrained == "torchvision" else None
        )
        if pretrained == "timm":
            import timm

            model.load_state_dict(
                timm.create_model(f"{name}.a1_in1k", pretrained=True).state_dict()
            )
    except OSError as error:
        raise DataError(
            f"The ImageNet weights cannot be downloaded from {pretrained}: {error}"
        ) from error
    return model


def split_backbone(name: str, pretrained: Pretrained) -> tuple[nn.Sequential, nn.Sequential]:
    if name not in BACKBONES:
        raise DataError(f"Unknown backbone '{name}'. Choose from: {', '.join(BACKBONES)}.")
    stages = list(torchvision_model(name.removesuffix("_short"), pretrained).children())
    if name.startswith("resnet"):
        return nn.Sequential(*stages[:5]), nn.Sequential(
            *stages[5 : 7 if name == SHORT_RESNET else 8]
        )
    stages = list(stages[0].children())
    if name.startswith("densenet"):
        return nn.Sequential(*stages[:5]), nn.Sequential(*stages[5:], nn.ReLU())
    return nn.Sequential(*stages[:2]), nn.Sequential(*stages[2:])


@torch.no_grad()
def output_shape(module: nn.Module, shape: tuple[int, ...]) -> tuple[int, ...]:
    training = module.training
    found = module.eval()(torch.zeros(1, *shape)).shape[1:]
    module.train(training)
    return tuple(found)
