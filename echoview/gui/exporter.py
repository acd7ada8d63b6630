"""The window's exports: ask where, build in the background, and ask before replacing."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QFileDialog, QWidget

from echoview.catalogue.reading import read_other_studies
from echoview.export.files import Export, write_files
from echoview.export.labels import label_files
from echoview.export.pictures import Annotator, movie
from echoview.gui.dialogs.preview import PreviewDialog
from echoview.gui.state.session import Session
from echoview.gui.widgets import message, open_dialog
from echoview.gui.work.lane import Job, Lane
from echoview.media.writing import encode_picture
from echoview.review.clip import ReviewedClip


class Exporter(QObject):
    def __init__(self, session: Session, window: QWidget) -> None:
        super().__init__(window)
        self._session, self._window = session, window
        self.lane = Lane("export", self)

    def report(self) -> None:
        session = self._session
        study, reference_mm = session.study, session.preferences.reference_mm
        folder = QFileDialog.getExistingDirectory(self._window, "Export the study's report into")
        if not folder or not study:
            return
        # Results may have come while the dialog was open.
        study, views = session.studies.get(study.id, study), session.analysis.known_views

        def build(job: Job) -> Export:
            from echoview.export.report import report_files  # highdicom is slow to import

            others = session.catalogue.read(partial(read_other_studies, study=study))
            return report_files(study, others, Path(folder), views, reference_mm)

        self._export(build)

    def labels(self) -> None:
        title = "Export the open studies' labels into"
        if folder := QFileDialog.getExistingDirectory(self._window, title):
            studies = self._session.open_studies
            self._export(lambda _: label_files(studies, Path(folder)))

    def picture(self, index: int, suffix: str) -> None:
        if clip := self._session.clip:
            dialog = PreviewDialog(clip, index, self.lane, self._window)
            dialog.accepted.connect(
                lambda: self._save_picture(
                    clip, index, suffix, deidentify=dialog.deidentify.isChecked()
                )
            )
            open_dialog(dialog)

    def _save_picture(
        self, clip: ReviewedClip, index: int, suffix: str, *, deidentify: bool
    ) -> None:
        name = f"echoview-{clip.id[:6]}{f'-frame-{index + 1}' if suffix == '.png' else ''}{suffix}"
        chosen, _ = QFileDialog.getSaveFileName(
            self._window,
            "Export",
            name,
            f"*{suffix}",
            options=QFileDialog.Option.DontConfirmOverwrite,
        )
        path = Path(chosen if chosen.lower().endswith(suffix) else chosen + suffix)

        def build(job: Job) -> Export:
            if suffix == ".png":
                picture = Annotator(clip, deidentify=deidentify).frame(index)
                return Export({path: encode_picture(picture)})
            return Export(
                {path: movie(clip, deidentify=deidentify, progress=lambda _: job.check())}
            )

        if chosen:
            self._export(build)

    def _export(self, build: Callable[[Job], Export]) -> None:
        def work(job: Job) -> tuple[Export, list[Path]]:
            export = build(job)
            return export, [path for path in export.files if path.exists()]

        self._session.hint.emit("Exporting…")
        self.lane.submit(work, lambda built: self._confirm(*built), self._fail)

    def _confirm(self, export: Export, taken: list[Path]) -> None:
        self._session.hint.emit("")
        for problem in export.problems:
            self._session.problem.emit(problem)
        if not export.files:
            if not export.problems:
                self._fail("Nothing is confirmed yet, so there are no labels to export.")
        elif taken:
            others = f" and {len(taken) - 1} more" * (len(taken) > 1)
            message(
                self._window,
                f"Replace {taken[0]}{others}?",
                verb="Replace",
                then=partial(self._write, export.files, replace=True),
            )
        else:
            self._write(export.files, replace=False)

    def _write(self, files: dict[Path, bytes], *, replace: bool) -> None:
        studies, first = self._session.studies.values(), next(iter(files))
        sources = [clip.media.path for study in studies for clip in study.clips]
        done = f"Exported to {first if len(files) == 1 else first.parent}"
        self.lane.submit(
            lambda _: write_files(files, replace=replace, sources=sources),
            lambda _: self._session.hint.emit(done),
            self._fail,
        )

    def _fail(self, problem: str) -> None:
        self._session.hint.emit("")
        self._session.problem.emit(problem)
