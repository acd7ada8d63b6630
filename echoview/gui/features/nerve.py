"""The commands for an optic nerve sweep."""

from echoview.gui.command import Command, Menu, of_study, of_sweep
from echoview.gui.features import measuring
from echoview.gui.parts import Parts
from echoview.gui.sweep_reviewer import SweepReviewer
from echoview.gui.viewer.calipers import Tool


def _candidate(rank: int) -> Command:
    return of_sweep(
        f"candidate {rank}",
        f"Go to candidate {rank}",
        [str(rank)],
        lambda p: p.of(SweepReviewer).go_to_candidate(rank),
    )


MENU: Menu = [
    of_sweep("best", "Go to the best frame", ["B"], lambda p: p.of(SweepReviewer).go_to_best()),
    *map(_candidate, (1, 2, 3)),
    None,
    of_sweep(
        "choose",
        "Make this the best frame",
        ["Shift+B"],
        lambda p: p.of(SweepReviewer).choose_best(),
    ),
    of_sweep("key", "Mark as a key frame", ["K"], lambda p: p.of(SweepReviewer).toggle_key_frame()),
    of_sweep(
        "keys",
        "Mark the loop as key frames",
        ["Shift+K"],
        lambda p: p.of(SweepReviewer).toggle_key_loop(),
    ),
    of_sweep("reject", "No measurable frame", ["0"], lambda p: p.of(SweepReviewer).reject()),
    None,
    of_sweep("propose", "Propose calipers here", ["M"], lambda p: p.of(SweepReviewer).propose()),
    of_sweep("sheath", "Draw the diameter", ["O"], lambda p: measuring.arm(p, Tool.SHEATH)),
    of_sweep(
        "border",
        "Outside or inside the dura",
        ["Shift+O"],
        lambda p: p.of(SweepReviewer).switch_border(),
    ),
    of_sweep("right", "Right eye", ["R"], lambda p: p.session.set(side="R")),
    of_sweep("left", "Left eye", ["L"], lambda p: p.session.set(side="L")),
    of_sweep("plane", "Transverse or sagittal", ["P"], lambda p: p.of(SweepReviewer).next_plane()),
    None,
    of_study("trend", "ONSD over time", ["G"], lambda p: p.organiser.show_trend()),
]


def attach(parts: Parts) -> None:
    """Called once, as the window is made."""
