"""Every command once, with its keys. The menus, the buttons and the help page come from here."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from functools import partial

from PySide6.QtGui import QKeySequence

from echoview.echo.views import NAMES
from echoview.gui.parts import Parts
from echoview.gui.viewer.calipers import Tool
from echoview.media.limits import MAX_FRAMES

_VIEW_KEYS = dict(zip(NAMES, "123456789QWI0", strict=True))
_ARROWS = {"Left": (-1, 0), "Right": (1, 0), "Up": (0, -1), "Down": (0, 1)}
_STANDARD = QKeySequence.StandardKey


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


Menu = list[Command | None]  # None is a separator
_always = partial(Command, needs=Needs.NOTHING)
_of_study = partial(Command, needs=Needs.STUDY)
_of_sweep = partial(Command, needs=Needs.SWEEP)


def _view(code: str, key: str) -> Command:
    return Command(code, NAMES[code], [key], lambda p: p.reviewer.name_view(code), Needs.NO_SWEEP)


def _exam(exam: str, text: str, key: str) -> Command:
    return Command(f"as {exam}", text, [key], lambda p: p.session.set(exam=exam))


def _step(name: str, text: str, key: str, frames: int) -> Command:
    return Command(name, text, [key], lambda p: p.stage.pane.player.step(frames))


def _candidate(rank: int) -> Command:
    text = f"Go to candidate {rank}"
    return _of_sweep(
        f"candidate {rank}", text, [str(rank)], lambda p: p.reviewer.go_to_candidate(rank)
    )


def _nudge(arrow: str) -> Command:
    text, step = f"Move the caliper {arrow.lower()}", _ARROWS[arrow]
    return Command(
        f"nudge {arrow}", text, [f"Alt+{arrow}"], lambda p: p.reviewer.calipers.nudge(*step)
    )


_FILE: Menu = [
    _always("files", "Open files…", ["Ctrl+O"], lambda p: p.organiser.open_files()),
    _always("folder", "Open a folder…", ["Ctrl+Shift+O"], lambda p: p.organiser.open_folder()),
    _always("demo", "Open the demo", [], lambda p: p.session.open_demo()),
    _of_study("list", "Study list", ["Ctrl+Home"], lambda p: p.session.select(None)),
    _of_study("close", "Close this study", ["Ctrl+W"], lambda p: p.organiser.close()),
    None,
    _of_study("report", "Export the report…", ["Ctrl+E"], lambda p: p.exporter.report()),
    Command("png", "Export this frame as PNG…", ["Ctrl+P"], lambda p: p.export_picture(".png")),
    Command("mp4", "Export this clip as MP4…", ["Ctrl+M"], lambda p: p.export_picture(".mp4")),
    _of_study("labels", "Export labels for training…", ["Ctrl+L"], lambda p: p.exporter.labels()),
    None,
    _always("settings", "Settings…", ["Ctrl+,"], lambda p: p.organiser.settings()),
    _always("quit", "Quit", ["Ctrl+Q"], lambda p: p.quit()),
]
_STUDY: Menu = [
    _always("undo", "Undo", _STANDARD.Undo, lambda p: p.session.undo()),
    _always("redo", "Redo", _STANDARD.Redo, lambda p: p.session.redo()),
    None,
    _of_study("patient", "Set the patient…", ["F2"], lambda p: p.organiser.set_patient()),
    Command("time", "Correct the time…", ["Shift+F2"], lambda p: p.organiser.set_time()),
    Command("split", "Split the study before this clip", [], lambda p: p.organiser.split()),
    Command("move", "Move clips…", [], lambda p: p.organiser.move()),
    Command("merge", "Merge into another study…", [], lambda p: p.organiser.merge()),
    _of_study("locate", "Locate files…", [], lambda p: p.organiser.locate()),
    _of_study("erase", "Erase this study…", [], lambda p: p.organiser.erase_shown()),
    None,
    _of_study("study", "Next open study", ["Ctrl+PgDown"], lambda p: p.organiser.next_study()),
    _always("stop", "Stop analysing", ["Ctrl+."], lambda p: p.session.stop()),
    _always("resume", "Analyse the rest", ["F5"], lambda p: p.session.resume()),
]
_CLIP: Menu = [
    Command("previous", "Previous clip", ["PgUp", "Up"], lambda p: p.clips.step(-1)),
    Command("next", "Next clip", ["PgDown", "Down"], lambda p: p.clips.step(1)),
    Command("unsure", "Next unsure clip", ["N"], lambda p: p.reviewer.next_unsure()),
    Command("filter", "Filter the list", ["F"], lambda p: p.clips.filter.showPopup()),
    None,
    Command("confirm", "Confirm", ["Return", "Enter"], lambda p: p.reviewer.confirm()),
    Command("star", "Star", ["S"], lambda p: p.reviewer.toggle_star()),
    Command("note", "Write a note", ["T"], lambda p: p.inspector.write_note()),
    Command("details", "File details", ["Ctrl+I"], lambda p: p.inspector.toggle_details()),
    None,
    _exam("echo", "Treat as echo", "Ctrl+1"),
    _exam("onsd", "Treat as optic nerve", "Ctrl+2"),
    _exam("other", "Treat as neither", "Ctrl+3"),
]
_PLAY: Menu = [
    Command("play", "Play or pause", ["Space"], lambda p: p.stage.toggle_play()),
    _step("back", "A frame back", "Left", -1),
    _step("forward", "A frame on", "Right", 1),
    _step("back 10", "Ten frames back", "Shift+Left", -10),
    _step("forward 10", "Ten frames on", "Shift+Right", 10),
    _step("first", "First frame", "Home", -MAX_FRAMES),
    _step("last", "Last frame", "End", MAX_FRAMES),
    Command("slower", "Slower", [","], lambda p: p.transport.change_speed(-1)),
    Command("faster", "Faster", ["."], lambda p: p.transport.change_speed(1)),
    None,
    Command(
        "loop from", "Loop from here", ["["], lambda p: p.player.set_loop(first=p.player.index)
    ),
    Command("loop to", "Loop to here", ["]"], lambda p: p.player.set_loop(last=p.player.index)),
    Command("loop all", "Loop the whole clip", ["\\"], lambda p: p.player.set_loop()),
    None,
    Command("compare", "One, two or four clips", ["C"], lambda p: p.stage.split_further()),
    Command("earlier", "Compare with an earlier study", ["Shift+C"], lambda p: p.compare_earlier()),
    Command("zoom in", "Zoom in", ["+"], lambda p: p.stage.pane.picture.zoom(1.25)),
    Command("zoom out", "Zoom out", ["-"], lambda p: p.stage.pane.picture.zoom(0.8)),
    Command("fit", "Fit", ["="], lambda p: p.stage.pane.picture.fit()),
    None,
    Command("brighter", "Brighter", ["Ctrl+Up"], lambda p: p.transport.change_levels(1, 0)),
    Command("darker", "Darker", ["Ctrl+Down"], lambda p: p.transport.change_levels(-1, 0)),
    Command("harder", "More contrast", ["Ctrl+Right"], lambda p: p.transport.change_levels(0, 1)),
    Command("softer", "Less contrast", ["Ctrl+Left"], lambda p: p.transport.change_levels(0, -1)),
    Command("levels", "The scanner's own gain", ["Ctrl+0"], lambda p: p.transport.reset_levels()),
]
_NERVE: Menu = [
    _of_sweep("best", "Go to the best frame", ["B"], lambda p: p.reviewer.go_to_best()),
    *map(_candidate, (1, 2, 3)),
    None,
    _of_sweep(
        "choose", "Make this the best frame", ["Shift+B"], lambda p: p.reviewer.choose_best()
    ),
    _of_sweep("key", "Mark as a key frame", ["K"], lambda p: p.reviewer.toggle_key_frame()),
    _of_sweep(
        "keys", "Mark the loop as key frames", ["Shift+K"], lambda p: p.reviewer.toggle_key_loop()
    ),
    _of_sweep("reject", "No measurable frame", ["0"], lambda p: p.reviewer.reject()),
    None,
    _of_sweep("propose", "Propose calipers here", ["M"], lambda p: p.reviewer.propose()),
    _of_sweep("sheath", "Draw the diameter", ["O"], lambda p: p.reviewer.arm(Tool.SHEATH)),
    _of_sweep(
        "border", "Outside or inside the dura", ["Shift+O"], lambda p: p.reviewer.switch_border()
    ),
    _of_sweep("right", "Right eye", ["R"], lambda p: p.session.set(side="R")),
    _of_sweep("left", "Left eye", ["L"], lambda p: p.session.set(side="L")),
    _of_sweep("plane", "Transverse or sagittal", ["P"], lambda p: p.reviewer.next_plane()),
    None,
    _of_study("trend", "ONSD over time", ["G"], lambda p: p.organiser.show_trend()),
]
_MEASURE: Menu = [
    Command("distance", "Distance", ["D"], lambda p: p.reviewer.arm(Tool.DISTANCE)),
    Command("scale", "Set the scale", ["Shift+D"], lambda p: p.reviewer.arm(Tool.SCALE)),
    None,
    Command("hold", "Select the next caliper", ["X"], lambda p: p.reviewer.calipers.hold_next()),
    *map(_nudge, _ARROWS),
    Command(
        "remove", "Remove the measurement", ["Del", "Backspace"], lambda p: p.reviewer.remove()
    ),
    _always("cancel", "Cancel, or dismiss", ["Esc"], lambda p: p.escape()),
]
MENUS: dict[str, Menu] = {
    "&File": _FILE,
    "&Study": _STUDY,
    "&Clip": _CLIP,
    "&Play": _PLAY,
    "&Echo view": [_view(code, key) for code, key in _VIEW_KEYS.items()],
    "&Optic nerve": _NERVE,
    "&Measure": _MEASURE,
    "&Help": [_always("help", "Keys and notice", ["F1", "?"], lambda p: p.show_keys())],
}
