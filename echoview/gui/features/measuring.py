"""The commands for measuring."""

from echoview.gui.command import Command, Menu, always
from echoview.gui.measurer import Measurer
from echoview.gui.parts import Parts
from echoview.gui.viewer.calipers import Tool

_ARROWS = {"Left": (-1, 0), "Right": (1, 0), "Up": (0, -1), "Down": (0, 1)}


def _nudge(arrow: str) -> Command:
    text, step = f"Move the caliper {arrow.lower()}", _ARROWS[arrow]
    return Command(
        f"nudge {arrow}", text, [f"Alt+{arrow}"], lambda p: p.of(Measurer).calipers.nudge(*step)
    )


MENU: Menu = [
    Command("distance", "Distance", ["D"], lambda p: p.of(Measurer).arm(Tool.DISTANCE)),
    Command("scale", "Set the scale", ["Shift+D"], lambda p: p.of(Measurer).arm(Tool.SCALE)),
    None,
    Command(
        "hold", "Select the next caliper", ["X"], lambda p: p.of(Measurer).calipers.hold_next()
    ),
    *map(_nudge, _ARROWS),
    Command(
        "remove", "Remove the measurement", ["Del", "Backspace"], lambda p: p.of(Measurer).remove()
    ),
    always("cancel", "Cancel, or dismiss", ["Esc"], lambda p: p.escape()),
]


def attach(parts: Parts) -> None:
    parts.of(Measurer)  # a caliper can be dragged before any command


def arm(parts: Parts, tool: Tool) -> None:
    parts.of(Measurer).arm(tool)


def finish(parts: Parts) -> bool:
    """Enter. False when no tool is in hand, and the key is for something else."""
    return parts.of(Measurer).finish()
