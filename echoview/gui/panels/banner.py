"""Problems, shown until they are dismissed. They never block the review."""

from PySide6.QtWidgets import QFrame

from echoview.gui.widgets import button, label, message, row


class Banner(QFrame):
    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("banner")
        self.problems: dict[str, None] = {}
        self._text, self._all = label(wrap=True), button("", self._show_all)
        layout = row(self._text, self._all, button("Dismiss", self.dismiss), margin=6)
        layout.setStretch(0, 1)
        self.setLayout(layout)
        self.hide()

    def add(self, problem: str) -> None:
        self.problems[problem] = None
        self._refresh()

    def remove(self, problem: str) -> None:
        self.problems.pop(problem, None)
        self._refresh()

    def dismiss(self) -> None:
        self.problems.clear()
        self._refresh()

    def _refresh(self) -> None:
        self._text.setText(next(reversed(self.problems), ""))
        self._all.setText(f"All {len(self.problems)}")
        self._all.setVisible(len(self.problems) > 1)
        self.setVisible(bool(self.problems))

    def _show_all(self) -> None:
        first = "\n\n".join(list(self.problems)[:5])
        message(self, first).setDetailedText("\n".join(self.problems))
