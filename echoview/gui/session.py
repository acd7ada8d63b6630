"""The window's state: the workspace, the selected clip, the settings and the work in hand."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, QTimer, Signal

from echoview.echo.views import NAMES
from echoview.gui.work.analyst import Analyst
from echoview.gui.work.opener import Opener
from echoview.media.clip import Clip
from echoview.review.decisions import Review
from echoview.review.item import Item, Status
from echoview.review.preferences import Preferences
from echoview.review.store import Store
from echoview.review.study import Owner, Study
from echoview.review.workspace import Workspace

_RETRY_MS = 3000
_ANALYSIS_SETTINGS = ("engine", "view_model", "onsd_model", "sheath_model")


class Session(QObject):
    added = Signal(str)  # a clip's key
    changed = Signal(str)
    selected = Signal()
    study_closed = Signal()
    problem = Signal(str)  # stays on screen until it is dismissed
    hint = Signal(str)  # fades

    def __init__(self, folder: Path, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.store = Store(folder)
        self.workspace, self.preferences = Workspace(self.store), Preferences.load(self.store)
        self.opener, self.analyst = Opener(self), Analyst(self.workspace, self)
        self.key: str | None = None
        self._just_opened: set[Owner] = set()
        self._show_next = False
        self._retry = QTimer(self, interval=_RETRY_MS)
        self._retry.timeout.connect(self.check_store)
        self.opener.opened.connect(self._add)
        self.opener.failed.connect(self.problem)
        self.opener.finished.connect(self._remember)
        self.analyst.answered.connect(self.changed)
        self.analyst.problem.connect(self.problem)
        self.analyst.configure(self.preferences)

    @property
    def item(self) -> Item | None:
        return self.workspace.items[self.key] if self.key else None

    @property
    def owner(self) -> Owner | None:
        return self.workspace.owners[self.key] if self.key else None

    @property
    def study(self) -> Study | None:
        return self.workspace.study(self.owner) if self.owner else None

    @property
    def known_views(self) -> tuple[str, ...]:
        return self.analyst.analyzer.views if self.analyst.analyzer else tuple(NAMES)

    @property
    def busy(self) -> bool:
        return self.opener.lane.busy or self.analyst.lane.busy

    def open(self, paths: Sequence[Path]) -> None:
        if paths:
            self._open(lambda: [list(paths)])

    def open_demo(self) -> None:
        def batches() -> Iterable[list[Path]]:
            from echoview.modelling.simulate.demo import demo_files

            return ([path] for path in demo_files(self.store.folder / "demo"))

        self._open(batches)

    def select(self, key: str | None) -> None:
        if key != self.key:
            self.key = self.analyst.favourite = key
            self.selected.emit()

    def decide(
        self, change: Callable[[Review], Review], *, key: str | None = None, merge: bool = False
    ) -> None:
        """For the selected clip, unless another is named."""
        if (key := key or self.key) and (before := self.workspace.items.get(key)):
            self.workspace.decide(key, change, merge=merge)
            self._decided(before)

    def set(self, **values: Any) -> None:
        self.decide(lambda review: replace(review, **values), merge="note" in values)

    def travel(self, *, back: bool) -> None:
        """Undo or redo, and show the clip that it changed."""
        items = dict(self.workspace.items)
        if key := self.workspace.undo() if back else self.workspace.redo():
            self.select(key)
            self._decided(items[key])
        else:
            self.hint.emit(f"There is nothing to {'undo' if back else 'redo'}.")

    def prefer(self, **values: Any) -> None:
        before, self.preferences = self.preferences, replace(self.preferences, **values)
        self.preferences.save(self.store, before=before)
        self.check_store()
        if any(
            getattr(before, name) != getattr(self.preferences, name) for name in _ANALYSIS_SETTINGS
        ):
            self.analyst.configure(self.preferences)
        if self.key:
            self.changed.emit(self.key)

    def cancel(self) -> None:
        self.opener.lane.cancel()
        self.analyst.cancel()
        self._remember()

    def resume(self) -> None:
        for item in list(self.workspace.items.values()):
            if item.status == Status.FAILED or not item.analysis:
                self.analyst.request(item.key)

    def close_study(self, study_key: str, *, erase: bool = False) -> None:
        owners = [study.owner for study in self.workspace.studies() if study.owner.key == study_key]
        keys = [key for owner in owners for key in self.workspace.members(owner)]
        if self.key in keys:
            self.select(
                next(
                    (
                        key
                        for key in self.workspace.items
                        if self.workspace.owners[key] not in owners
                    ),
                    None,
                )
            )
        for key in keys:
            self.analyst.forget(key)
        if erase:
            self.workspace.erase(study_key)
        elif owners:
            self.workspace.close_study(owners[0])
        self.analyst.carry_on()
        self.check_store()
        self.study_closed.emit()

    def check_store(self) -> None:
        if self._retry.isActive():
            self.store.write({})
            if not self.store.unsaved:
                self._retry.stop()
                self.problem.emit("All changes are saved now.")
        elif self.store.unsaved:
            self._retry.start()
        if self.store.notice:
            self.problem.emit(self.store.notice)
            self.store.notice = None

    def close(self) -> None:
        self._retry.stop()
        self.opener.lane.close()
        self.analyst.lane.close()
        self.store.close()

    def _open(self, batches: Callable[[], Iterable[list[Path]]]) -> None:
        self._show_next = True
        self.opener.open(batches)
        self.analyst.progressed.emit()

    def _add(self, key: str, clip: Clip) -> None:
        if self.workspace.add(key, clip):
            self.added.emit(key)
        self._just_opened.add(self.workspace.owners[key])
        if self._show_next or not self.key:
            self._show_next = False
            self.select(key)
        if not self.workspace.items[key].analysis:
            self.analyst.request(key)
        self.changed.emit(key)

    def _remember(self) -> None:
        self.workspace.remember(self._just_opened)
        self._just_opened.clear()
        self.check_store()
        self.analyst.progressed.emit()

    def _decided(self, before: Item) -> None:
        review = self.workspace.items[before.key].review
        if (review.exam, review.mm_per_px) != (before.review.exam, before.review.mm_per_px):
            self.analyst.request(before.key)
        self.check_store()
        self.changed.emit(before.key)
