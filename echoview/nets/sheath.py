"""A small U-Net that finds the globe and the nerve sheath. Its encoder also feeds the scorer."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from echoview.nets.backbones import SHORT_RESNET, Pretrained, split_backbone
from echoview.nets.network import Graph, Network, pooled


class OcularEncoder(nn.Module):
    """ResNet-18 through its third stage."""

    width = 512

    def __init__(self, pretrained: Pretrained = "none") -> None:
        super().__init__()
        self.stem, self.stages = split_backbone(SHORT_RESNET, pretrained)

    def pyramid(self, frames: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """Feature maps at strides 4, 8 and 16."""
        fine = self.stem(frames)
        middle = self.stages[0](fine)
        return fine, middle, self.stages[1](middle)

    @staticmethod
    def summary(coarse: Tensor) -> Tensor:
        """The nerve is small, so the maximum joins the mean."""
        return torch.cat([pooled(coarse), coarse.amax(dim=(2, 3)) / 4], dim=1)

    def forward(self, frames: Tensor) -> Tensor:
        return self.summary(self.pyramid(frames)[2])


def _convolution(inputs: int, outputs: int, kernel: int = 3, dilation: int = 1) -> nn.Sequential:
    layer = nn.Conv2d(
        inputs, outputs, kernel, padding=kernel // 2 * dilation, dilation=dilation, bias=False
    )
    return nn.Sequential(layer, nn.BatchNorm2d(outputs), nn.ReLU())


def _doubled(maps: Tensor) -> Tensor:
    return functional.interpolate(maps, scale_factor=2.0, mode="bilinear")


class Segmenter(Network):
    def __init__(self, *, size: int, pretrained: Pretrained = "none") -> None:
        super().__init__()
        self._size = size
        self.encoder = OcularEncoder(pretrained)
        self.coarse = nn.Sequential(_convolution(256, 64, 1), _convolution(64, 64, dilation=2))
        self.middle = nn.Sequential(_convolution(64 + 128, 48, 1), _convolution(48, 48))
        self.fine = nn.Sequential(_convolution(48 + 64, 32, 1), _convolution(32, 32))
        self.masks = nn.Sequential(nn.Conv2d(32, 2 * 4, 3, padding=1), nn.PixelShuffle(2))
        self.clarity = nn.Linear(OcularEncoder.width, 1)

    @property
    def stem(self) -> nn.Module:
        return self.encoder.stem

    def forward(self, frames: Tensor) -> tuple[Tensor, Tensor]:
        """Logits of the globe and sheath masks, and of "this frame can be measured"."""
        fine, middle, coarse = self.encoder.pyramid(frames)
        maps = self.middle(torch.cat([_doubled(self.coarse(coarse)), middle], dim=1))
        maps = self.fine(torch.cat([_doubled(maps), fine], dim=1))
        return _doubled(self.masks(maps)), self.clarity(self.encoder.summary(coarse))[:, 0]

    def graphs(self) -> dict[str, Graph]:
        return {"segment": self.part(self.forward, (3, self._size, self._size))}
