"""The entry point: it names the commands and turns errors into messages."""

import io
import multiprocessing
import os
import sys
from collections.abc import Callable
from typing import Annotated

import typer

from echoview import __version__
from echoview.cli import (
    analyze,
    evaluate,
    frame,
    live,
    model,
    pacs,
    receive,
    report,
    send,
    simulate,
    sort,
    studies,
    train,
    window,
)
from echoview.cli.options import complain
from echoview.cli.wildcards import expanded
from echoview.errors import EchoViewError

app = typer.Typer(
    help="Names echo views and picks the best ONSD frame. For research use. "
    "Without a command, `echoview PATH...` opens the window.",
    add_completion=False,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
_COMMANDS: dict[str, Callable[..., None]] = {
    "open": window.open_window,
    "demo": window.demo,
    "analyze": analyze.analyze,
    "frame": frame.frame,
    "report": report.report,
    "sort": sort.sort,
    "studies": studies.studies,
    "live": live.live,
    "receive": receive.receive,
    "send": send.send,
}
_GROUPS = {
    "model": model.app,
    "pacs": pacs.app,
    "train": train.app,
    "evaluate": evaluate.app,
    "simulate": simulate.app,
}
for _name, _command in _COMMANDS.items():
    app.command(_name)(_command)
for _name, _group in _GROUPS.items():
    app.add_typer(_group, name=_name, no_args_is_help=True)


def _print_version(asked: bool) -> None:
    if asked:
        from echoview.runtime.bundle import TASKS, chosen_bundle

        print(f"EchoView {__version__}")
        for task in TASKS:
            print(f"{task} model: {chosen_bundle(None, task).version}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_print_version, help="Name the app and its models."),
    ] = False,
) -> None:
    """Options that come before any command."""


def main(arguments: list[str] | None = None) -> None:
    multiprocessing.freeze_support()
    if arguments is None:
        arguments = expanded(sys.argv[1:]) if sys.platform == "win32" else sys.argv[1:]
    if not arguments or arguments[0] not in (*_COMMANDS, *_GROUPS, "-h", "--help", "--version"):
        arguments = ["open", *arguments]
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        app(arguments, prog_name="echoview", obj=arguments)
    except EchoViewError as error:
        complain(str(error))
        sys.exit(1)
    except OSError as error:
        complain(f"{error.filename or 'A file'} cannot be used: {error.strerror or error}.")
        sys.exit(1)
    except Exception as error:
        if os.environ.get("ECHOVIEW_DEBUG"):
            raise
        from echoview.crashes import log_fault

        complain(log_fault(error))
        sys.exit(1)
