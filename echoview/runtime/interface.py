"""What every engine offers, and how many cores it may use."""

import os
from typing import Protocol

from echoview.arrays import Array
from echoview.runtime.bundle import Bundle


class Model(Protocol):
    """A loaded bundle. Several threads may run it at once."""

    bundle: Bundle
    batch_size: int

    def run(self, graph: str, *inputs: Array) -> list[Array]: ...


class Engine(Protocol):
    notice: str | None  # why it is not the device that was expected
    clips_at_once: int

    @property
    def device(self) -> str: ...

    def load(self, bundle: Bundle) -> Model: ...


def gpu_failed(error: BaseException) -> str:
    return f"The GPU failed ({type(error).__name__}), so the CPU is used."


def core_count() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
