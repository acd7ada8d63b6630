"""A measured row of the table."""

import time
from dataclasses import dataclass


@dataclass
class Row:
    work: str
    baseline: float | None
    ours: float
    unit: str
    faster: float | None = None  # the target, as one of these two
    at_most: float | None = None

    @property
    def ratio(self):
        return self.baseline / self.ours if self.faster else self.ours / self.baseline

    @property
    def met(self):
        return (
            self.ratio >= self.faster
            if self.faster
            else not self.at_most or self.ratio <= self.at_most
        )

    def __str__(self):
        ours = f"{self.ours:.4g} {self.unit}"
        if self.baseline is None:
            return f"| {self.work} | | {ours} | | | |"
        target = f"{self.faster} times faster" if self.faster else f"at most {self.at_most}"
        cells = (
            self.work,
            f"{self.baseline:.4g} {self.unit}",
            ours,
            f"{self.ratio:.2f}",
            target,
            "yes" if self.met else "NO",
        )
        return f"| {' | '.join(cells)} |"


def seconds(work):
    began = time.perf_counter()
    work()
    return time.perf_counter() - began
