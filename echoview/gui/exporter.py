"""The window's exports: ask where, build in the background, and ask before replacing."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QFileDialog, QWidget

from echoview.export.files import write_files
from echoview.export.labels import label_files
from echoview.export.pictures import Annotator, movie
from echoview.gui.dialogs.preview import PreviewDialog
from echoview.gui.session import Session
from echoview.gui.widgets import message, open_dialog
from echoview.gui.work.lane import Job, Lane
from echoview.media.writing import encode_picture
from echoview.review.item import Item

Files = dict[Path, bytes]


class Exporter(QObject):
    def __init__(self, session: Session, window: QWidget) -> None:
        super().__init__(window)
        self._session, self._window = session, window
        self.lane = Lane("export", self)

    def report(self) -> None:
        session = self._session
        if not (
            folder := QFileDialog.getExistingDirectory(
                self._window, "Export the study's report into"
            )
        ) or not (study := session.study):
            return
        views, reference_mm = session.known_views, session.preferences.reference_mm

        def build(job: Job) -> Files:
            from echoview.export.report import report_files  # highdicom is slow to import

            return report_files(study, Path(folder), views, reference_mm)

        self._export(build)

    def labels(self) -> None:
        if folder := QFileDialog.getExistingDirectory(
            self._window, "Export the open studies' labels into"
        ):
            studies = self._session.workspace.studies()
            self._export(lambda _: label_files(studies, Path(folder)))

    def picture(self, index: int, suffix: str) -> None:
        if item := self._session.item:
            dialog = PreviewDialog(item, index, self.lane, self._window)
            dialog.accepted.connect(
                lambda: self._save_picture(
                    item, index, suffix, deidentify=dialog.deidentify.isChecked()
                )
            )
            open_dialog(dialog)

    def _save_picture(self, item: Item, index: int, suffix: str, *, deidentify: bool) -> None:
        name = f"echoview-{item.key[:6]}{f'-frame-{index + 1}' if suffix == '.png' else ''}{suffix}"
        chosen, _ = QFileDialog.getSaveFileName(
            self._window,
            "Export",
            name,
            f"*{suffix}",
            options=QFileDialog.Option.DontConfirmOverwrite,
        )
        path = Path(chosen if chosen.lower().endswith(suffix) else chosen + suffix)

        def build(job: Job) -> Files:
            if suffix == ".png":
                return {path: encode_picture(Annotator(item, deidentify=deidentify).frame(index))}
            return {path: movie(item, deidentify=deidentify, progress=lambda _: job.check())}

        if chosen:
            self._export(build)

    def _export(self, build: Callable[[Job], Files]) -> None:
        self._session.hint.emit("Exporting…")
        self.lane.submit(build, self._confirm, self._fail)

    def _confirm(self, files: Files) -> None:
        self._session.hint.emit("")
        if not files:
            self._fail("Nothing is confirmed yet, so there are no labels to export.")
        elif taken := [path for path in files if path.exists()]:
            others = f" and {len(taken) - 1} more" * (len(taken) > 1)
            message(
                self._window,
                f"Replace {taken[0]}{others}?",
                verb="Replace",
                then=partial(self._write, files, replace=True),
            )
        else:
            self._write(files, replace=False)

    def _write(self, files: Files, *, replace: bool) -> None:
        sources, first = (
            [item.clip.path for item in self._session.workspace.items.values()],
            next(iter(files)),
        )
        done = f"Exported to {first if len(files) == 1 else first.parent}"
        self.lane.submit(
            lambda _: write_files(files, replace=replace, sources=sources),
            lambda _: self._session.hint.emit(done),
            self._fail,
        )

    def _fail(self, problem: str) -> None:
        self._session.hint.emit("")
        self._session.problem.emit(problem)
