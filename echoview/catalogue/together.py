"""Decisions on several clips that are saved, and undone, as one."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

from echoview.catalogue.commands import Decide
from echoview.catalogue.rows import Transaction


@dataclass(frozen=True)
class DecideTogether:
    decisions: Sequence[Decide]
    undoable: ClassVar[bool] = True

    def apply(self, transaction: Transaction) -> None:
        for decision in self.decisions:
            decision.apply(transaction)
