"""What every network offers to the engines: its parts, as graphs that can run alone."""

from collections.abc import Callable
from dataclasses import dataclass

from torch import Tensor, nn

Shape = tuple[int, ...]


class _Part(nn.Module):
    """One method of a network as a module, so that parameters keep their names in ONNX."""

    def __init__(self, network: nn.Module, method: str) -> None:
        super().__init__()
        self.network, self._method = network, method

    def forward(self, *inputs: Tensor) -> tuple[Tensor, ...]:
        outputs = getattr(self.network, self._method)(*inputs)
        return outputs if isinstance(outputs, tuple) else (outputs,)


@dataclass(frozen=True)
class Graph:
    module: nn.Module
    shapes: tuple[Shape, ...]  # of each input, without the batch
    any_length: bool = False  # the axis after the batch may have any size too


class Network(nn.Module):
    def graphs(self) -> dict[str, Graph]:
        raise NotImplementedError

    def part(
        self, method: Callable[..., object], *shapes: Shape, any_length: bool = False
    ) -> Graph:
        return Graph(_Part(self, method.__name__).train(self.training), shapes, any_length)


def pooled(maps: Tensor) -> Tensor:
    return maps.mean(dim=(2, 3))
