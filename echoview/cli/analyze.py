"""echoview analyze"""

import json
import sys
from contextlib import closing
from enum import StrEnum
from typing import Annotated

import typer

from echoview.cli import options
from echoview.cli.options import Engine, complain, printable


class ExamChoice(StrEnum):
    AUTO = "auto"
    ECHO = "echo"
    ONSD = "onsd"


def analyze(
    paths: options.Paths,
    as_json: Annotated[bool, typer.Option("--json", help="One JSON object a line.")] = False,
    as_csv: Annotated[bool, typer.Option("--csv", help="One row a file.")] = False,
    exam: Annotated[
        ExamChoice, typer.Option(help="auto decides from the pictures.")
    ] = ExamChoice.AUTO,
    engine: options.EngineOption = Engine.AUTO,
    view_model: options.ViewModel = None,
    onsd_model: options.OnsdModel = None,
    sheath_model: options.SheathModel = None,
    mm_per_px: options.MmPerPx = None,
) -> None:
    """Print each file's result. Keeps no state, and exits with 1 if any file failed."""
    if as_json and as_csv:
        raise typer.BadParameter("Choose --json or --csv, not both.")
    from echoview.analysis import Analyzer
    from echoview.batch import analyze_files, left_out, threads_for
    from echoview.export import records
    from echoview.export.cells import csv_line
    from echoview.media.discovery import list_files

    listing = list_files(paths)
    files = listing.found
    analyzer = Analyzer(
        engine=engine,
        view_model=view_model,
        onsd_model=onsd_model,
        sheath_model=sheath_model,
        threads=threads_for(len(files)),
    )
    if as_csv:
        print(csv_line(records.COLUMNS))
    failed = False
    with closing(analyze_files(analyzer, files, exam=exam, mm_per_px=mm_per_px)) as outcomes:
        for outcome in outcomes:
            record = records.record(outcome, mm_per_px)
            failed |= bool(outcome.error)
            if as_json:
                print(json.dumps(record))
            elif as_csv:
                print(csv_line(records.row(record)))
            elif outcome.error:
                complain(outcome.error)
            else:
                print(printable(f"{outcome.path}: {records.summary(record)}"))
            sys.stdout.flush()
    for notice in filter(None, [left_out(listing), analyzer.engine.notice]):
        complain(notice)
    raise typer.Exit(int(failed))
