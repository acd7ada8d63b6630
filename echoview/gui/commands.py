"""Every command once, with its keys. The menus, the buttons and the help page come from here."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtGui import QKeySequence

from echoview.echo.views import NAMES
from echoview.gui.dialogs.keys import KeysDialog
from echoview.gui.dialogs.settings import SettingsDialog
from echoview.gui.dialogs.stored import StoredDialog
from echoview.gui.viewer.calipers import Tool
from echoview.gui.widgets import open_dialog
from echoview.media.limits import MAX_FRAMES

if TYPE_CHECKING:
    from echoview.gui.window import Window

_VIEW_KEYS = dict(zip(NAMES, "123456789QWI0", strict=True))
_ARROWS = {"Left": (-1, 0), "Right": (1, 0), "Up": (0, -1), "Down": (0, 1)}


class Needs(Enum):
    NOTHING = auto()
    CLIP = auto()
    SWEEP = auto()
    NO_SWEEP = auto()


@dataclass(frozen=True)
class Command:
    name: str
    text: str
    keys: Sequence[str] | QKeySequence.StandardKey
    run: Callable[[], object]
    needs: Needs = Needs.CLIP


def menus(window: "Window") -> dict[str, list[Command]]:
    return {
        "&File": _file(window),
        "&Study": _study(window),
        "&Play": _play(window),
        "&Echo view": [
            Command(
                code, NAMES[code], [key], partial(window.reviewer.name_view, code), Needs.NO_SWEEP
            )
            for code, key in _VIEW_KEYS.items()
        ],
        "&Optic nerve": _nerve(window),
        "&Measure": _measure(window),
        "&Help": [
            Command(
                "help",
                "Keys and notice",
                ["F1", "?"],
                lambda: open_dialog(KeysDialog(window.menu_actions, window)),
                Needs.NOTHING,
            )
        ],
    }


def _file(window: "Window") -> list[Command]:
    session, exporter, always = window.session, window.exporter, Needs.NOTHING
    return [
        Command("files", "Open files…", ["Ctrl+O"], window.choose_files, always),
        Command("folder", "Open a folder…", ["Ctrl+Shift+O"], window.choose_folder, always),
        Command("demo", "Open the demo", [], session.open_demo, always),
        Command("report", "Export the report…", ["Ctrl+E"], exporter.report),
        Command(
            "png",
            "Export this frame as PNG…",
            ["Ctrl+P"],
            lambda: exporter.picture(window.reviewer.player.index, ".png"),
        ),
        Command(
            "mp4",
            "Export this clip as MP4…",
            ["Ctrl+M"],
            lambda: exporter.picture(window.reviewer.player.index, ".mp4"),
        ),
        Command("labels", "Export labels for training…", ["Ctrl+L"], exporter.labels),
        Command(
            "close",
            "Close this study",
            ["Ctrl+W"],
            lambda: session.close_study(session.owner.key if session.owner else ""),
        ),
        Command(
            "stored", "Stored data…", [], lambda: open_dialog(StoredDialog(session, window)), always
        ),
        Command(
            "settings",
            "Settings…",
            ["Ctrl+,"],
            lambda: open_dialog(SettingsDialog(session, window)),
            always,
        ),
        Command("quit", "Quit", ["Ctrl+Q"], window.close, always),
    ]


def _study(window: "Window") -> list[Command]:
    session, clips, reviewer = window.session, window.clips, window.reviewer
    return [
        Command("previous", "Previous clip", ["PgUp", "Up"], partial(clips.step, -1)),
        Command("next", "Next clip", ["PgDown", "Down"], partial(clips.step, 1)),
        Command("study", "Next study", ["Ctrl+PgDown"], partial(clips.step_study, 1)),
        Command("confirm", "Confirm", ["Return", "Enter"], reviewer.confirm),
        Command("unsure", "Next unsure clip", ["N"], clips.next_unsure),
        Command(
            "star", "Star", ["S"], lambda: session.set(starred=not reviewer.item.review.starred)
        ),
        Command("note", "Write a note", ["T"], lambda: window.inspector.write_note()),
        Command("filter", "Filter the list", ["F"], clips.filter.showPopup),
        Command(
            "details",
            "File details",
            ["Ctrl+I"],
            lambda: window.inspector.setCurrentIndex(1 - window.inspector.currentIndex()),
        ),
        Command("as echo", "Treat as echo", ["Ctrl+1"], partial(session.set, exam="echo")),
        Command("as onsd", "Treat as optic nerve", ["Ctrl+2"], partial(session.set, exam="onsd")),
        Command("as other", "Treat as neither", ["Ctrl+3"], partial(session.set, exam="other")),
        Command("undo", "Undo", QKeySequence.StandardKey.Undo, partial(session.travel, back=True)),
        Command("redo", "Redo", QKeySequence.StandardKey.Redo, partial(session.travel, back=False)),
        Command("stop", "Stop analysing", ["Ctrl+."], session.cancel),
        Command("resume", "Analyse the rest", ["F5"], session.resume),
    ]


def _play(window: "Window") -> list[Command]:
    stage, transport, reviewer = window.stage, window.transport, window.reviewer

    def step(frames: int) -> None:
        reviewer.player.step(frames)

    def slide(name: str, steps: int) -> None:
        slider = getattr(transport, name)
        slider.setValue(slider.value() + steps)

    return [
        Command("play", "Play or pause", ["Space"], stage.toggle_play),
        Command("back", "A frame back", ["Left"], partial(step, -1)),
        Command("forward", "A frame on", ["Right"], partial(step, 1)),
        Command("back 10", "Ten frames back", ["Shift+Left"], partial(step, -10)),
        Command("forward 10", "Ten frames on", ["Shift+Right"], partial(step, 10)),
        Command("first", "First frame", ["Home"], partial(step, -MAX_FRAMES)),
        Command("last", "Last frame", ["End"], partial(step, MAX_FRAMES)),
        Command("slower", "Slower", [","], partial(transport.change_speed, -1)),
        Command("faster", "Faster", ["."], partial(transport.change_speed, 1)),
        Command(
            "loop from",
            "Loop from here",
            ["["],
            lambda: reviewer.player.set_loop(first=reviewer.player.index),
        ),
        Command(
            "loop to",
            "Loop to here",
            ["]"],
            lambda: reviewer.player.set_loop(last=reviewer.player.index),
        ),
        Command("loop all", "Loop the whole clip", ["\\"], lambda: reviewer.player.set_loop()),
        Command(
            "compare",
            "One, two or four clips",
            ["C"],
            lambda: stage.split({1: 2, 2: 4, 4: 1}[stage.count]),
        ),
        Command("zoom in", "Zoom in", ["+"], lambda: stage.pane.picture.zoom(1.25)),
        Command("zoom out", "Zoom out", ["-"], lambda: stage.pane.picture.zoom(0.8)),
        Command("fit", "Fit", ["="], lambda: stage.pane.picture.fit()),
        Command("brighter", "Brighter", ["Ctrl+Up"], partial(slide, "brightness", 1)),
        Command("darker", "Darker", ["Ctrl+Down"], partial(slide, "brightness", -1)),
        Command("harder", "More contrast", ["Ctrl+Right"], partial(slide, "contrast", 1)),
        Command("softer", "Less contrast", ["Ctrl+Left"], partial(slide, "contrast", -1)),
        Command("levels", "The scanner's own gain", ["Ctrl+0"], transport.reset_levels),
    ]


def _nerve(window: "Window") -> list[Command]:
    session, reviewer = window.session, window.reviewer
    command = partial(Command, needs=Needs.SWEEP)
    return [
        command("best", "Go to the best frame", ["B"], reviewer.go_to_best),
        *(
            command(
                f"candidate {rank}",
                f"Go to candidate {rank}",
                [str(rank)],
                partial(reviewer.go_to_candidate, rank),
            )
            for rank in (1, 2, 3)
        ),
        command("choose", "Make this the best frame", ["Shift+B"], reviewer.choose_best),
        command(
            "key",
            "Mark as a key frame",
            ["K"],
            lambda: reviewer.toggle_key_frames(
                range(reviewer.player.index, reviewer.player.index + 1)
            ),
        ),
        command(
            "keys",
            "Mark the loop as key frames",
            ["Shift+K"],
            lambda: reviewer.toggle_key_frames(reviewer.player.loop),
        ),
        command(
            "reject",
            "No measurable frame",
            ["0"],
            partial(session.set, key_frames=(), best_frame=None),
        ),
        command("propose", "Propose calipers here", ["M"], reviewer.propose),
        command("sheath", "Draw the diameter", ["O"], partial(reviewer.arm, Tool.SHEATH)),
        command("border", "Outside or inside the dura", ["Shift+O"], reviewer.switch_border),
        command("right", "Right eye", ["R"], partial(session.set, side="R")),
        command("left", "Left eye", ["L"], partial(session.set, side="L")),
        command("plane", "Transverse or sagittal", ["P"], reviewer.next_plane),
    ]


def _measure(window: "Window") -> list[Command]:
    reviewer = window.reviewer

    def nudge(arrow: str) -> None:
        reviewer.calipers.nudge(*_ARROWS[arrow])

    return [
        Command("distance", "Distance", ["D"], partial(reviewer.arm, Tool.DISTANCE)),
        Command("scale", "Set the scale", ["Shift+D"], partial(reviewer.arm, Tool.SCALE)),
        Command("hold", "Select the next caliper", ["X"], lambda: reviewer.calipers.hold_next()),
        *(
            Command(
                f"nudge {arrow}",
                f"Move the caliper {arrow.lower()}",
                [f"Alt+{arrow}"],
                partial(nudge, arrow),
            )
            for arrow in _ARROWS
        ),
        Command("remove", "Remove the measurement", ["Del", "Backspace"], reviewer.remove),
        Command("cancel", "Cancel, or dismiss", ["Esc"], window.escape, Needs.NOTHING),
    ]
