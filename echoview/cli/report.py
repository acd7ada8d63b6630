"""echoview report"""

from contextlib import closing
from pathlib import Path
from typing import Annotated

import typer

from echoview.cli import options
from echoview.cli.options import Engine, complain, printable


def report(
    paths: options.Paths,
    out: Annotated[Path, typer.Option(help="Each study gets a folder in it.")],
    replace: options.Replace = False,
    engine: options.EngineOption = Engine.AUTO,
    view_model: options.ViewModel = None,
    onsd_model: options.OnsdModel = None,
    sheath_model: options.SheathModel = None,
    mm_per_px: options.MmPerPx = None,
) -> None:
    """Write PDF, CSV, JSON and DICOM results for each study, with any saved review."""
    from echoview.analysis import Analyzer
    from echoview.export.files import write_files
    from echoview.export.pdf import start_qt
    from echoview.export.report import report_files
    from echoview.paths import data_folder
    from echoview.review.headless import review_files
    from echoview.review.preferences import Preferences
    from echoview.review.store import Store

    with closing(Store(data_folder())) as store:
        if store.notice:
            complain(store.notice)
        saved = Preferences.load(store)
        analyzer = Analyzer(
            engine=engine,
            view_model=view_model or saved.view_model or None,
            onsd_model=onsd_model or saved.onsd_model or None,
            sheath_model=sheath_model or saved.sheath_model or None,
        )
        studies, problems = review_files(paths, analyzer, store, mm_per_px)
    start_qt()
    files: dict[Path, bytes] = {}
    for study in studies:
        files |= report_files(study, out, analyzer.views, saved.reference_mm)
    write_files(files, replace=replace)
    for problem in problems:
        complain(problem)
    for path in files:
        print(printable(str(path)))
    raise typer.Exit(int(bool(problems)))
