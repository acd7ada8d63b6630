"""The processes of a `torchrun` job. Without one, there is a single process."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from typing import Any, TypeVar

import torch
from torch import distributed

from echoview.nets.build import best_device
from echoview.runtime.torch_engine import idle_gpu_notice

T = TypeVar("T")
_LONGEST_CACHING = timedelta(days=7)


class Cluster:
    def __init__(self) -> None:
        self.size, self.rank = int(os.environ.get("WORLD_SIZE", 1)), int(os.environ.get("RANK", 0))
        self.device = best_device()
        if self.device.type == "cuda":
            self.device = torch.device("cuda", int(os.environ.get("LOCAL_RANK", 0)))
            torch.cuda.set_device(self.device)
        if self.size > 1 and not distributed.is_initialized():
            nccl = self.device.type == "cuda" and distributed.is_nccl_available()  # not on Windows
            distributed.init_process_group("nccl" if nccl else "gloo")
        if self.leads and (notice := idle_gpu_notice()):
            print(notice, file=sys.stderr)

    @property
    def leads(self) -> bool:
        return self.rank == 0

    def share(self, items: list[T]) -> list[T]:
        return items[self.rank :: self.size]

    def gather(self, items: list[T]) -> list[T]:
        """Every process's items, in the same order everywhere."""
        if self.size == 1:
            return items
        parts: list[Any] = [None] * self.size
        distributed.all_gather_object(parts, items)
        return [item for part in parts for item in part]

    @contextmanager
    def leader_first(self) -> Iterator[None]:
        """The others wait in a group of their own, since NCCL gives up after ten minutes."""
        if self.size == 1:
            yield
            return
        waiting: Any = distributed.new_group(backend="gloo", timeout=_LONGEST_CACHING)
        if not self.leads:
            distributed.barrier(waiting)
        yield
        if self.leads:
            distributed.barrier(waiting)

    def close(self) -> None:
        if self.size > 1:
            distributed.destroy_process_group()
