"""The live window. It is modal, so the study that it names is the only one in play."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QDialog, QPushButton, QStackedWidget, QWidget

from echoview.catalogue.reading import read_patients
from echoview.exam import Exam
from echoview.gui.dialogs.patient import PatientDialog
from echoview.gui.live.curve import Curve
from echoview.gui.live.feed import Feed
from echoview.gui.live.keeper import Keeper, Visit
from echoview.gui.live.panels import AnswerPanel, BestPanel, TickPanel
from echoview.gui.live.screen import Screen
from echoview.gui.state.session import Session
from echoview.gui.widgets import (
    Choice,
    action_button,
    boxed,
    column,
    label,
    message,
    open_dialog,
    row,
)
from echoview.live.guide import Update
from echoview.live.sources import Frame, Source
from echoview.live.tape import LONGEST_S, Recording
from echoview.live.words import visit_lines
from echoview.review.study import Patient

_EXAMS = {"auto": "Heart or eye, from the picture", "echo": "Heart", "onsd": "Eye"}
_LENGTHS = {str(seconds): f"the last {seconds} s" for seconds in (2, 3, 5, LONGEST_S)}


class LiveWindow(QDialog):
    def __init__(
        self,
        session: Session,
        feed: Feed,
        opener: Callable[[], Source],
        visit: Visit,
        parent: QWidget,
    ) -> None:
        super().__init__(parent, Qt.WindowType.Window)
        self.setWindowTitle("EchoView live")
        self._session, self._opener, self.feed = session, opener, feed
        self.keeper = Keeper(session, visit, self)
        self._seen: set[str] = set()
        self._closing = False
        self.commands = {
            "store": self._action("Store the last seconds", "Space", self._store_last),
            "best": self._action("Store the best frame's two seconds", "B", self._store_best),
            "sweep": self._action("Forget the best frame", "N", lambda: feed.analyse(feed.exam)),
            "patient": self._action("Set the patient", "F2", self._ask_patient),
            "next": self._action("Start a new study", "Ctrl+N", self._next_patient),
            "again": self._action("Open the source again", "F5", self._start),
            "close": self._action("Review the study", "Esc", self.reject),
        }
        self.picture, self.curve, self.answer = Screen(), Curve(), AnswerPanel()
        self.ticks, self.best, self._panels = (
            TickPanel(),
            BestPanel(self.commands),
            QStackedWidget(),
        )
        self.patient, self.facts = label(role="title", wrap=True), label(role="muted", wrap=True)
        self.status, self.warning = label(wrap=True), label(role="warning", wrap=True)
        self.exam = Choice(_EXAMS, feed.analyse)
        self.exam.show_value(feed.exam)
        self.length = Choice(_LENGTHS, lambda seconds: self.curve.mark(int(seconds)))
        self.length.show_value("3")
        self.curve.mark(3)
        self._lay_out()
        self._wire()
        self._refresh()
        self._start()

    def reject(self) -> None:
        """Closing waits for the clips that are on their way to the disk."""
        keeper = self.keeper
        self._closing = bool(keeper.waiting) and not keeper.failure
        if not keeper.waiting:
            self.accept()
        elif keeper.failure:
            question = f"{keeper.failure}\n\nClose, and lose the clips that are not stored?"
            message(self, question, verb="Close", then=self.accept)

    def _action(self, text: str, key: str, run: Callable[[], object]) -> QAction:
        action = QAction(text, self, shortcut=QKeySequence(key), autoRepeat=False)
        action.triggered.connect(lambda: run())
        self.addAction(action)
        return action

    def _lay_out(self) -> None:
        texts = {
            "patient": "Patient…",
            "next": "Next patient…",
            "again": "Start again",
            "close": "Review",
        }
        buttons = [action_button(self.commands[name], text) for name, text in texts.items()]
        store = action_button(self.commands["store"], "Store (Space)", "primary")
        top = row(column(self.patient, self.facts), *buttons, margin=10)
        bottom = row(store, self.length, self.status, margin=10)
        self.length.setMinimumContentsLength(12)
        for panel in (self.ticks, self.best):
            self._panels.addWidget(panel)
        caution = label("Suggestions, for research use. They can be wrong.", "muted", wrap=True)
        side = boxed(column(self.exam, self.answer, self._panels, self.warning, caution, margin=10))
        side.setFixedWidth(360)
        middle = column(self.picture, self.curve, bottom)
        whole = column(top, row(middle, side))
        for layout, stretched in ((top, 0), (bottom, 2), (middle, 0), (whole, 1)):
            layout.setStretch(stretched, 1)
        middle.setSpacing(0)
        whole.setSpacing(0)
        self.setLayout(whole)
        # Every button has a key, and one with the focus would take Space or Enter for itself.
        for control in self.findChildren(QPushButton):
            control.setAutoDefault(False)
            control.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setFocus()

    def _wire(self) -> None:
        self.feed.arrived.connect(self._show_frame)
        self.feed.answered.connect(self._show_update)
        self.feed.restarted.connect(self._forget)
        self.feed.paused.connect(self.picture.say)
        self.feed.problem.connect(self.warning.setText)
        self.keeper.stored.connect(self._tell_stored)
        self.keeper.changed.connect(self._refresh)
        self._session.changed.connect(self._refresh)
        self._session.problem.connect(self.warning.setText)

    def _start(self) -> None:
        self.picture.clear()
        self.warning.clear()
        self.feed.start(self._opener)

    def _store_last(self) -> None:
        tape = self.feed.stream and self.feed.stream.tape
        self._store(tape.last(int(self.length.currentData())) if tape else None)

    def _store_best(self) -> None:
        self._store(self.feed.round_best)

    def _store(self, recording: Recording | None) -> None:
        if not recording or not self.feed.stream:
            self.status.setText("There is nothing to store yet.")
        elif self.feed.stream.source.names_patient:
            self.status.setText("Not stored: a DICOM file has its own patient. Open it as a file.")
        elif self.keeper.full:
            self.status.setText(f"Not stored: too many clips wait already. {self.keeper.failure}")
        else:
            self.keeper.keep(recording)

    def _next_patient(self) -> None:
        """Nothing that was captured before can then be stored."""
        self._seen.clear()
        self.status.clear()
        self.keeper.begin_visit()
        self._start()
        self._ask_patient()

    def _ask_patient(self) -> None:
        def ask(patients: list[Patient]) -> None:
            if self.isVisible() and self.keeper.may_name:
                dialog = PatientDialog(self.keeper.patient, patients, self)
                dialog.chosen.connect(self.keeper.name)
                open_dialog(dialog)

        self._session.mirror.ask(read_patients, ask)

    def _show_frame(self, frame: Frame) -> None:
        self.picture.show_picture(frame.picture, self._pixel_aspect)

    def _show_update(self, update: Update | None) -> None:
        self.answer.show_update(update)
        if not update:
            return
        self.curve.add(update)
        if update.exam != Exam.OTHER:
            self._panels.setCurrentWidget(self.best if update.exam == Exam.ONSD else self.ticks)
        if update.best:
            self.best.show_best(update.best, self._pixel_aspect)
        if not self._seen.issuperset(update.held):
            self._seen.update(update.held)
            self._refresh()

    @property
    def _pixel_aspect(self) -> float:
        return self.feed.stream.source.pixel_aspect if self.feed.stream else 1.0

    def _forget(self) -> None:
        self.answer.show_update(None)
        self.curve.clear()
        self.best.clear()

    def _tell_stored(self, recording: Recording) -> None:
        taken = recording.shots[0].taken.astimezone()
        self.status.setText(f"Stored {recording.length_s:.1f} s from {taken:%H:%M:%S}.")

    def _refresh(self) -> None:
        keeper = self.keeper
        title, facts = visit_lines(keeper.patient, keeper.study)
        self.patient.setText(title[:120])
        self.facts.setText(facts[:200])
        self.ticks.show_ticks(keeper.study, self._seen)
        self.commands["patient"].setEnabled(keeper.may_name)
        self.commands["next"].setEnabled(not keeper.waiting)
        if keeper.failure and not keeper.full:
            self.status.setText(
                f"Not stored yet ({len(keeper.waiting)} waiting): {keeper.failure} "
                "EchoView keeps trying while this window is open."
            )
        elif keeper.waiting and not keeper.failure:
            self.status.setText("Storing…")
        if self._closing:
            self.reject()
