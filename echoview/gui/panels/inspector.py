"""The right side: the selected clip's result, the study's summary, and the file's details."""

from collections.abc import Mapping

from PySide6.QtCore import QSignalBlocker, Qt, QTimer
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QPlainTextEdit, QScrollArea, QTabWidget

from echoview.analysis import Exam
from echoview.gui.panels.protocol_panel import ProtocolPanel
from echoview.gui.panels.sweep_panel import SweepPanel
from echoview.gui.panels.view_panel import ViewPanel
from echoview.gui.session import Session
from echoview.gui.widgets import Choice, action_button, boxed, column, label, row
from echoview.review.eyes import summary_lines
from echoview.review.item import Item

EXAMS = {
    "": "Exam: as the model sees it",
    "echo": "Exam: echo",
    "onsd": "Exam: optic nerve",
    "other": "Exam: other",
}
_SUMMARY_DELAY_MS = 30  # a study's summary is not redone for each of many results


class Inspector(QTabWidget):
    def __init__(self, session: Session, actions: Mapping[str, QAction]) -> None:
        super().__init__()
        self._session = session
        self.title, self.finding = label(role="title", wrap=True), label(role="muted", wrap=True)
        self._warnings, self.eyes = label(role="warning", wrap=True), label(wrap=True)
        self.view, self.sweep, self.protocol = (
            ViewPanel(session, actions),
            SweepPanel(session, actions),
            ProtocolPanel(session),
        )
        self._eyes_box = boxed(column(label("BOTH EYES", "heading"), self.eyes))
        self._exam = Choice(EXAMS, lambda exam: session.set(exam=exam))
        self._star = action_button(actions["star"], "Star")
        self._star.setFixedWidth(64)
        self.note, self.details = (
            QPlainTextEdit(placeholderText="Note (T; Esc leaves)", tabChangesFocus=True),
            QPlainTextEdit(readOnly=True),
        )
        self.note.setFixedHeight(48)
        self.note.setAcceptDrops(False)
        self.note.textChanged.connect(lambda: session.set(note=self.note.toPlainText()))
        scroll = QScrollArea(widgetResizable=True)
        scroll.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        parts = (
            self.title,
            self.finding,
            self._warnings,
            self.view,
            self.sweep,
            row(self._exam, self._star),
            self.note,
        )
        scroll.setWidget(boxed(column(*parts, self._eyes_box, self.protocol, None, margin=10)))
        for widget in (self, scroll, self.details):
            widget.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.addTab(scroll, "Result")
        self.addTab(self.details, "File details")
        self.setMinimumWidth(310)
        self._later = QTimer(self, singleShot=True, interval=_SUMMARY_DELAY_MS)
        self._later.timeout.connect(self._show_study)
        session.selected.connect(self._show_item)
        session.selected.connect(self._show_study)
        session.changed.connect(self._refresh)

    def write_note(self) -> None:
        self.setCurrentIndex(0)
        self.note.setFocus()

    def _refresh(self, key: str) -> None:
        if key == self._session.key:
            self._show_item()
            self._show_study()
        elif not self._later.isActive():
            self._later.start()

    def _show_item(self) -> None:
        if not (item := self._session.item):
            return
        self.title.setText(item.title)
        self.finding.setText(item.finding[:1].upper() + item.finding[1:])
        self._warnings.setText("\n".join(filter(None, [item.error, *item.clip.warnings])))
        self._warnings.setVisible(bool(self._warnings.text()))
        self.sweep.setVisible(item.exam == Exam.ONSD)
        self.view.setVisible(item.exam != Exam.ONSD)
        (self.sweep if item.exam == Exam.ONSD else self.view).show_item(item)
        self._exam.show_value(item.review.exam)
        self._star.setText("Unstar" if item.review.starred else "Star")
        if self.note.toPlainText() != item.review.note:
            with QSignalBlocker(self.note):
                self.note.setPlainText(item.review.note)
        self.details.setPlainText("\n\n".join(f"{name}\n{value}" for name, value in _details(item)))

    def _show_study(self) -> None:
        if study := self._session.study:
            exams = {item.exam for item in study.items}
            self.protocol.setVisible(Exam.ECHO in exams)
            self.protocol.show_study(study)
            self._eyes_box.setVisible(Exam.ONSD in exams)
            lines = summary_lines(study, self._session.preferences.reference_mm)
            self.eyes.setText("\n\n".join(lines) or "No value in millimetres is confirmed yet.")


def _details(item: Item) -> list[tuple[str, str]]:
    clip = item.clip
    rate = f" at {clip.fps:.1f} a second" if clip.fps else ""
    scale = (
        "{:.4f} \u00d7 {:.4f} mm a pixel".format(*item.regions[0].mm_per_px)
        if item.regions
        else "None that can be trusted"
    )
    models = ", ".join(item.analysis.models) if item.analysis else ""
    facts = [
        ("File", str(clip.path)),
        ("Frames", f"{clip.frame_count}{rate}, {clip.width} \u00d7 {clip.height} pixels"),
        ("Scale", scale),
    ]
    return [*facts, *clip.details, ("Models", models or "None")]
