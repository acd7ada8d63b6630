"""3 x 3 convolutions by Winograd's F(4, 3), which needs a quarter of the multiplications.

torch has no such kernel for the CPU. Only training uses this; the weights mean the same.
"""

from itertools import product
from typing import Any

import torch
from torch import Tensor, nn

_TILE, _PATCH = 4, 6
_LEAST_CHANNELS = 64  # with fewer, the transforms cost more than they save
# Lavin and Gray 2016, Eq. 15, each applied along both axes.
_DATA, _FILTER, _OUTPUT = (
    torch.kron(torch.tensor(rows).float(), torch.tensor(rows).float())
    for rows in (
        [
            [4, 0, -5, 0, 1, 0],
            [0, -4, -4, 1, 1, 0],
            [0, 4, -4, -1, 1, 0],
            [0, -2, -1, 2, 1, 0],
            [0, 2, -1, -2, 1, 0],
            [0, 4, 0, -5, 0, 1],
        ],
        [
            [1 / 4, 0, 0],
            [-1 / 6, -1 / 6, -1 / 6],
            [-1 / 6, 1 / 6, -1 / 6],
            [1 / 24, 1 / 12, 1 / 6],
            [1 / 24, -1 / 12, 1 / 6],
            [0, 0, 1],
        ],
        [[1, 1, 1, 1, 1, 0], [0, 1, -1, 2, -2, 0], [0, 1, 1, 4, 4, 0], [0, 1, -1, 8, -8, 1]],
    )
)


class _Patches(torch.autograd.Function):
    """Overlapping patches. torch's own gradient of `unfold` is far slower."""

    @staticmethod
    def forward(context: Any, maps: Tensor) -> Tensor:
        padded = nn.functional.pad(maps, (0, 0, 1, 1, 1, 1))
        return (
            padded.unfold(1, _PATCH, _TILE)
            .unfold(2, _PATCH, _TILE)
            .permute(4, 5, 0, 1, 2, 3)
            .contiguous()
        )

    @staticmethod
    def backward(context: Any, patches: Tensor) -> Tensor:
        batch, rows, columns, channels = patches.shape[2:]
        height, width = rows * _TILE, columns * _TILE
        padded = patches.new_zeros(batch, height + 2, width + 2, channels)
        for y, x in product(range(_PATCH), repeat=2):
            padded[:, y::_TILE, x::_TILE][:, :rows, :columns] += patches[y, x]
        return padded[:, 1:-1, 1:-1]


def convolve(maps: Tensor, weight: Tensor) -> Tensor:
    _, channels, height, width = maps.shape
    filters = (_FILTER @ weight.permute(2, 3, 0, 1).reshape(9, -1)).view(_PATCH**2, -1, channels)
    # Enough tiles at a time to be worth reading the filters for, and few enough for the cache.
    images = max(1, channels * _TILE**2 * 2 // (height * width))
    parts = []
    for part in maps.permute(0, 2, 3, 1).split(images):
        data = (_DATA @ _Patches.apply(part).view(_PATCH**2, -1)).view(_PATCH**2, -1, channels)
        tiles = _OUTPUT @ (data @ filters.mT).flatten(1)
        tiles = tiles.view(_TILE, _TILE, len(part), height // _TILE, width // _TILE, -1)
        parts.append(tiles.permute(2, 3, 0, 4, 1, 5))
    return torch.cat(parts).reshape(len(maps), height, width, -1).permute(0, 3, 1, 2)


class WinogradMode(torch.overrides.TorchFunctionMode):
    """While it is entered, the convolutions that suit take this path."""

    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        if func is torch.conv2d and args[2:] == (None, (1, 1), (1, 1), (1, 1), 1):
            maps, weight = args[:2]
            whole_tiles = not maps.shape[2] % _TILE and not maps.shape[3] % _TILE
            if weight.shape[2:] == (3, 3) and maps.shape[1] >= _LEAST_CHANNELS and whole_tiles:
                return convolve(maps, weight)
        return func(*args, **kwargs or {})
