"""Runs bundles with torch: on a GPU in half precision, with calls from several clips merged."""

import shutil
import threading
from dataclasses import dataclass

import numpy as np
import torch

from echoview.arrays import Array
from echoview.nets.build import best_device, load_network, needs_foreign_code
from echoview.runtime.bundle import Bundle
from echoview.runtime.interface import Model, core_count, gpu_failed
from echoview.runtime.onnx_engine import OnnxEngine

# For all models and engines alike: two threads on MPS at once abort the process.
_DEVICES = {kind: threading.Lock() for kind in ("cpu", "cuda", "mps")}


def idle_gpu_notice() -> str | None:
    """Why an NVIDIA GPU is not used. PyPI's torch for Windows has no CUDA."""
    if not shutil.which("nvidia-smi") or torch.cuda.is_available():
        return None
    cause = "finds no GPU that it can use" if torch.version.cuda else "was built without CUDA"
    return f"This PyTorch {cause}, so it runs on the CPU. See docs/install.md."


@dataclass(eq=False)
class _Call:
    graph: str
    inputs: tuple[Array, ...]
    outputs: list[Array] | None = None

    def joins(self, other: "_Call") -> bool:
        shapes = [[array.shape[1:] for array in call.inputs] for call in (self, other)]
        return self.graph == other.graph and shapes[0] == shapes[1]


class TorchEngine:
    def __init__(self) -> None:
        self.target = best_device()
        self.notice = idle_gpu_notice()
        self.clips_at_once = 1 if self.target.type == "cpu" else 8

    @property
    def device(self) -> str:
        return "CPU" if self.target.type == "cpu" else f"GPU ({self.target.type.upper()})"

    def load(self, bundle: Bundle) -> Model:
        if needs_foreign_code(bundle):
            return OnnxEngine(core_count()).load(bundle)
        return TorchModel(bundle, self)

    def fall_back(self, error: Exception) -> None:
        self.notice = gpu_failed(error)
        self.target = torch.device("cpu")


class TorchModel:
    def __init__(self, bundle: Bundle, engine: TorchEngine) -> None:
        self.bundle, self._engine = bundle, engine
        self.batch_size = 8 if engine.target.type == "cpu" else 32
        self._largest_batch = 256
        self._graphs = load_network(bundle).graphs()
        self._waiting: list[_Call] = []
        self._turn = threading.Lock()

    def run(self, graph: str, *inputs: Array) -> list[Array]:
        """Whoever has the device also runs the calls that queued up meanwhile."""
        call = _Call(graph, inputs)
        self._waiting.append(call)
        with self._turn:
            try:
                if call.outputs is None:
                    self._run_together(
                        [
                            other
                            for other in list(self._waiting)
                            if other.outputs is None and other.joins(call)
                        ]
                    )
            finally:
                self._waiting.remove(call)
        assert call.outputs is not None
        return call.outputs

    def _run_together(self, calls: list[_Call]) -> None:
        merged = [
            np.concatenate(parts) for parts in zip(*(call.inputs for call in calls), strict=True)
        ]
        outputs = self._run_surely(calls[0].graph, merged)
        start = 0
        for call in calls:
            stop = start + len(call.inputs[0])
            call.outputs, start = [output[start:stop] for output in outputs], stop

    def _run_surely(self, graph: str, inputs: list[Array]) -> list[Array]:
        while True:
            size = min(self._largest_batch, len(inputs[0]))
            try:
                starts = range(0, len(inputs[0]), size)
                parts = [
                    self._forward(graph, [array[at : at + size] for array in inputs])
                    for at in starts
                ]
                return [np.concatenate(outputs) for outputs in zip(*parts, strict=True)]
            except RuntimeError as error:
                # MPS raises a plain RuntimeError.
                full = isinstance(error, torch.OutOfMemoryError) or "out of memory" in str(error)
                if full and size > 1:
                    self._largest_batch = size // 2
                elif self._engine.target.type == "cpu" and not self._on_gpu(graph):
                    raise
                else:  # weights on a failed GPU cannot be copied back
                    self._engine.fall_back(error)
                    self._graphs = load_network(self.bundle).graphs()

    def _on_gpu(self, graph: str) -> bool:
        return next(self._graphs[graph].module.parameters()).device.type != "cpu"

    @torch.no_grad()
    def _forward(self, graph: str, inputs: list[Array]) -> list[Array]:
        target = self._engine.target
        with _DEVICES[target.type]:
            module = self._graphs[graph].module.to(target)
            with torch.autocast(target.type, torch.float16, enabled=target.type != "cpu"):
                outputs = module(*(torch.from_numpy(array).to(target) for array in inputs))
            return [output.float().cpu().numpy() for output in outputs]
