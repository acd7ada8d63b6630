"""Every command once, with its keys. The menus, the buttons and the help page come from here."""

from PySide6.QtGui import QKeySequence

from echoview.analysis import Exam
from echoview.echo.views import NAMES
from echoview.gui.command import Command, Menu, Needs, always, of_study
from echoview.gui.features import archive, live, measuring, nerve, pacs, reporting
from echoview.gui.parts import Parts
from echoview.gui.sweep_reviewer import SweepReviewer
from echoview.media.limits import MAX_FRAMES

_VIEW_KEYS = dict(zip(NAMES, "123456789QWI0", strict=True))
_STANDARD = QKeySequence.StandardKey


def attach_features(parts: Parts) -> None:
    for feature in (measuring, nerve, reporting, pacs):
        feature.attach(parts)


def _confirm(parts: Parts) -> None:
    """Enter finishes whatever is in hand."""
    if measuring.finish(parts):
        return
    if parts.reviewer.clip.exam == Exam.ONSD:
        parts.of(SweepReviewer).confirm()
    else:
        parts.reviewer.confirm()


def _view(code: str, key: str) -> Command:
    return Command(code, NAMES[code], [key], lambda p: p.reviewer.name_view(code), Needs.NO_SWEEP)


def _exam(exam: str, text: str, key: str) -> Command:
    return Command(f"as {exam}", text, [key], lambda p: p.session.set(exam=exam))


def _step(name: str, text: str, key: str, frames: int) -> Command:
    return Command(name, text, [key], lambda p: p.stage.pane.player.step(frames))


_FILE: Menu = [
    always("files", "Open files…", ["Ctrl+O"], lambda p: p.organiser.open_files()),
    always("folder", "Open a folder…", ["Ctrl+Shift+O"], lambda p: p.organiser.open_folder()),
    *live.MENU,
    always("demo", "Open the demo", [], lambda p: p.session.open_demo()),
    of_study("list", "Study list", ["Ctrl+Home"], lambda p: p.session.select(None)),
    of_study("close", "Close this study", ["Ctrl+W"], lambda p: p.organiser.close()),
    None,
    *archive.MENU,
    None,
    always("settings", "Settings…", ["Ctrl+,"], lambda p: p.organiser.settings()),
    always("quit", "Quit", ["Ctrl+Q"], lambda p: p.quit()),
]
_STUDY: Menu = [
    always("undo", "Undo", _STANDARD.Undo, lambda p: p.session.undo()),
    always("redo", "Redo", _STANDARD.Redo, lambda p: p.session.redo()),
    None,
    of_study("patient", "Set the patient…", ["F2"], lambda p: p.organiser.set_patient()),
    Command("time", "Correct the time…", ["Shift+F2"], lambda p: p.organiser.set_time()),
    Command("split", "Split the study before this clip", [], lambda p: p.organiser.split()),
    Command("move", "Move clips…", [], lambda p: p.organiser.move()),
    Command("merge", "Merge into another study…", [], lambda p: p.organiser.merge()),
    of_study("locate", "Locate files…", [], lambda p: p.organiser.locate()),
    of_study("erase", "Erase this study…", [], lambda p: p.organiser.erase_shown()),
    None,
    of_study("study", "Next open study", ["Ctrl+PgDown"], lambda p: p.organiser.next_study()),
    always("stop", "Stop analysing", ["Ctrl+."], lambda p: p.session.stop()),
    always("resume", "Analyse the rest", ["F5"], lambda p: p.session.resume()),
]
_CLIP: Menu = [
    Command("previous", "Previous clip", ["PgUp", "Up"], lambda p: p.clips.step(-1)),
    Command("next", "Next clip", ["PgDown", "Down"], lambda p: p.clips.step(1)),
    Command("unsure", "Next unsure clip", ["N"], lambda p: p.reviewer.next_unsure()),
    Command("filter", "Filter the list", ["F"], lambda p: p.clips.filter.showPopup()),
    None,
    Command("confirm", "Confirm", ["Return", "Enter"], _confirm),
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
MENUS: dict[str, Menu] = {
    "&File": _FILE,
    "&Study": _STUDY,
    "&Clip": _CLIP,
    "&Play": _PLAY,
    "&Echo view": [_view(code, key) for code, key in _VIEW_KEYS.items()],
    "&Optic nerve": nerve.MENU,
    "&Measure": measuring.MENU,
    "&Report": reporting.MENU,
    "P&ACS": pacs.MENU,
    "&Help": [always("help", "Keys and notice", ["F1", "?"], lambda p: p.show_keys())],
}
