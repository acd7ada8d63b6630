"""Something that a person can ask for, by a key, a menu or a button."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from functools import partial

from PySide6.QtGui import QKeySequence

from echoview.gui.parts import Parts


class Needs(Enum):
    NOTHING = auto()
    STUDY = auto()
    CLIP = auto()
    SWEEP = auto()
    NO_SWEEP = auto()


@dataclass(frozen=True)
class Command:
    name: str
    text: str
    keys: Sequence[str] | QKeySequence.StandardKey
    run: Callable[[Parts], object]
    needs: Needs = Needs.CLIP
    when: Callable[[Parts], object] | None = None  # a further condition, once its needs are met
    checked: Callable[[Parts], bool] | None = None  # for one that switches something on and off
    repeats: bool = True  # while its key is held


Menu = list[Command | None]  # None is a separator
always = partial(Command, needs=Needs.NOTHING)
of_study = partial(Command, needs=Needs.STUDY)
of_sweep = partial(Command, needs=Needs.SWEEP)
