"""Small U-Nets that find the globe, the sheath and the nerve. One's encoder feeds the scorer."""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from echoview.errors import DataError
from echoview.nets.backbones import SHORT_RESNET, Pretrained, split_backbone
from echoview.nets.network import Graph, Network, pooled

RESNET, MOBILENET = "resnet18", "mobilenetv4"
_MOBILENET_WEIGHTS = "mobilenetv4_conv_small.e2400_r224_in1k"
_DECODER_WIDTHS = {RESNET: (64, 48, 32), MOBILENET: (48, 32, 24)}


class OcularEncoder(nn.Module):
    """A backbone as far as stride 16."""

    def __init__(self, backbone: str = RESNET, pretrained: Pretrained = "none") -> None:
        super().__init__()
        self.backbone = backbone
        if backbone == RESNET:
            self.stem, self.stages = split_backbone(SHORT_RESNET, pretrained)
            self.channels = (64, 128, 256)
        else:
            self.stem, self.stages = _short_mobilenet(pretrained)
            self.channels = (32, 64, 128)
        self.width = 2 * self.channels[2]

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
        """MobileNet is cheap enough to see the mirror image too, so that both score alike."""
        features = self.summary(self.pyramid(frames)[2])
        if self.backbone == RESNET:
            return features
        return (features + self.summary(self.pyramid(frames.flip(3))[2])) / 2


class _InFloat32(nn.Conv2d):
    """On a CPU, a wide depthwise kernel's gradient takes ten times as long in bfloat16."""

    def forward(self, maps: Tensor) -> Tensor:
        with torch.autocast("cpu", enabled=False):
            return super().forward(maps.float())

    @classmethod
    def like(cls, layer: Any) -> "_InFloat32":
        width = layer.groups
        made = cls(width, width, layer.kernel_size, layer.stride, layer.padding, 1, width, False)
        made.weight = layer.weight
        return made


def _short_mobilenet(pretrained: Pretrained) -> tuple[nn.Sequential, nn.Sequential]:
    import timm  # slow to import, and a ResNet does without it

    if pretrained == "torchvision":
        raise DataError("torchvision has no MobileNetV4. Use --pretrained timm.")
    try:
        whole = timm.create_model(_MOBILENET_WEIGHTS, pretrained=pretrained == "timm")
    except OSError as error:
        raise DataError(f"The ImageNet weights cannot be downloaded from timm: {error}") from error
    conv, norm, first, second, third = map(
        whole.get_submodule, ("conv_stem", "bn1", "blocks.0", "blocks.1", "blocks.2")
    )
    for name in ("0.dw_start.conv", "0.dw_mid.conv"):
        third.set_submodule(name, _InFloat32.like(third.get_submodule(name)))
    last = nn.Sequential(third, _convolution(96, 128, 1))
    return nn.Sequential(conv, norm, first), nn.Sequential(second, last)


def _convolution(inputs: int, outputs: int, kernel: int = 3, dilation: int = 1) -> nn.Sequential:
    layer = nn.Conv2d(
        inputs, outputs, kernel, padding=kernel // 2 * dilation, dilation=dilation, bias=False
    )
    return nn.Sequential(layer, nn.BatchNorm2d(outputs), nn.ReLU())


def _stage(inputs: int, outputs: int, dilation: int = 1) -> nn.Sequential:
    return nn.Sequential(
        _convolution(inputs, outputs, 1), _convolution(outputs, outputs, dilation=dilation)
    )


def _doubled(maps: Tensor) -> Tensor:
    return functional.interpolate(maps, scale_factor=2.0, mode="bilinear")


class UNet(Network):
    def __init__(self, backbone: str, pretrained: Pretrained, maps: int) -> None:
        super().__init__()
        self.encoder = OcularEncoder(backbone, pretrained)
        skipped, (coarse, middle, fine) = self.encoder.channels, _DECODER_WIDTHS[backbone]
        self.coarse = _stage(skipped[2], coarse, dilation=2)
        self.middle = _stage(coarse + skipped[1], middle)
        self.fine = _stage(middle + skipped[0], fine)
        self.masks = nn.Sequential(nn.Conv2d(fine, maps * 4, 3, padding=1), nn.PixelShuffle(2))

    def outline(self, pictures: Tensor) -> tuple[Tensor, Tensor]:
        """The masks' logits, and the encoder's last maps."""
        fine, middle, coarse = self.encoder.pyramid(pictures)
        maps = self.middle(torch.cat([_doubled(self.coarse(coarse)), middle], dim=1))
        maps = self.fine(torch.cat([_doubled(maps), fine], dim=1))
        return _doubled(self.masks(maps)), coarse


class Segmenter(UNet):
    """Sees the whole scan. With a `zoom_size`, a second U-Net sees the measuring site alone."""

    def __init__(
        self,
        *,
        size: int,
        backbone: str = RESNET,
        zoom_size: int | None = None,
        pretrained: Pretrained = "none",
    ) -> None:
        super().__init__(backbone, pretrained, maps=2)
        self._size, self._zoom_size = size, zoom_size
        self.clarity = nn.Linear(self.encoder.width, 1)
        if zoom_size:
            self.close = UNet(backbone, pretrained, maps=3)

    @property
    def stem(self) -> nn.Module:
        return nn.ModuleList(part.encoder.stem for part in self.modules() if isinstance(part, UNet))

    def segment(self, frames: Tensor) -> tuple[Tensor, Tensor]:
        """Logits of the globe and sheath masks, and of "this frame can be measured"."""
        masks, coarse = self.outline(frames)
        return masks, self.clarity(self.encoder.summary(coarse))[:, 0]

    def zoom(self, patches: Tensor) -> Tensor:
        """Logits of the globe, sheath and nerve masks."""
        return self.close.outline(patches)[0]

    def forward(self, frames: Tensor, patches: Tensor | None = None) -> tuple[Tensor, ...]:
        """Both passes in one call, as training over several processes needs."""
        whole = self.segment(frames)
        return whole if patches is None else (*whole, self.zoom(patches))

    def graphs(self) -> dict[str, Graph]:
        graphs = {"segment": self.part(self.segment, (3, self._size, self._size))}
        if self._zoom_size:
            graphs["zoom"] = self.part(self.zoom, (3, self._zoom_size, self._zoom_size))
        return graphs
