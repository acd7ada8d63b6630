"""Runs bundles on the CPU. Importing `echoview` has already turned the telemetry off."""

import onnxruntime

from echoview.arrays import Array
from echoview.errors import ModelError
from echoview.runtime.bundle import Bundle
from echoview.runtime.interface import core_count

CPU, DIRECTML = "CPUExecutionProvider", "DmlExecutionProvider"


def has_directml() -> bool:
    return DIRECTML in onnxruntime.get_available_providers()


class OnnxModel:
    batch_size = 4  # larger batches fall out of the processor's cache

    def __init__(self, bundle: Bundle, threads: int, provider: str = CPU) -> None:
        self.bundle = bundle
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads
        options.log_severity_level = 3
        options.enable_mem_pattern = provider != DIRECTML  # which does not support it
        # Spinning threads would take the core that decodes and draws.
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        try:  # its own fallback would print into the JSON
            self._sessions = {
                graph: onnxruntime.InferenceSession(
                    bundle.folder / f"{graph}.onnx", options, [provider], enable_fallback=0
                )
                for graph in bundle.card.graphs
            }
        except Exception as error:  # ONNX Runtime's errors share no base class
            raise ModelError(f"The model in {bundle.folder} cannot be loaded: {error}") from error

    def run(self, graph: str, *inputs: Array) -> list[Array]:
        session = self._sessions[graph]
        names = [item.name for item in session.get_inputs()]
        return list(session.run(None, dict(zip(names, inputs, strict=True))))


class OnnxEngine:
    device = "CPU"
    notice: str | None = None

    def __init__(self, threads: int) -> None:
        self.threads = threads
        self.clips_at_once = max(1, core_count() // threads)

    def load(self, bundle: Bundle) -> OnnxModel:
        bundle.verify()
        return OnnxModel(bundle, self.threads)
