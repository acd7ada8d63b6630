"""The units that findings are given in, and a finding as it is shown."""

import math
from dataclasses import dataclass
from enum import Enum


class Unit(Enum):
    """`size` is in millimetres, seconds and mmHg, in which all is computed."""

    MM = "mm", "mm", 1, 1
    CM = "cm", "cm", 10, 1
    CM2 = "cm²", "cm2", 100, 2
    ML = "mL", "ml", 1000, 1
    MS = "ms", "ms", 0.001, 0
    CM_PER_S = "cm/s", "cm/s", 10, 1
    M_PER_S = "m/s", "m/s", 1000, 2
    CM_PER_S2 = "cm/s²", "cm/s2", 10, 0
    MMHG = "mmHg", "mm[Hg]", 1, 1
    PERCENT = "%", "%", 0.01, 0
    RATIO = "", "{ratio}", 1, 2
    M2 = "m²", "m2", 1e6, 2
    KG = "kg", "kg", 1, 1
    MM_PER_M2 = "mm/m²", "mm/m2", 1e-6, 1
    CM2_PER_M2 = "cm²/m²", "cm2/m2", 1e-4, 2
    ML_PER_M2 = "mL/m²", "ml/m2", 1e-3, 1

    def __init__(self, symbol: str, ucum: str, size: float, digits: int) -> None:
        self.symbol, self.ucum, self.size, self.digits = symbol, ucum, size, digits


@dataclass(frozen=True)
class Value:
    """Rounded as it is shown, so that a reader who redoes a sum gets the same answer."""

    label: str
    amount: float  # in `unit`
    unit: Unit

    @classmethod
    def of(cls, label: str, computed: float, unit: Unit) -> "Value":
        return cls(label, round(computed / unit.size, unit.digits), unit)

    @classmethod
    def on_paper(cls, label: str, computed: float, unit: Unit) -> "Value":
        """From values that are shown. A half goes up, where floats would send it either way."""
        steps = round(computed / unit.size * 10**unit.digits, 6)
        return cls(label, math.floor(steps + 0.5) / 10**unit.digits, unit)

    @property
    def computed(self) -> float:
        return self.amount * self.unit.size

    @property
    def number(self) -> str:
        return f"{self.amount:z.{self.unit.digits}f}"

    @property
    def text(self) -> str:
        return f"{self.number} {self.unit.symbol}".rstrip()

    def __str__(self) -> str:
        return f"{self.label} {self.text}"
