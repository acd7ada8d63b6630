"""echoview train"""

import typer

from echoview.cli.train import exam, onsd, sheath, view

app = typer.Typer(help="Train a model bundle. Repeat a stopped command to resume it.")
for _command in (view.view, onsd.onsd, sheath.sheath, exam.exam):
    app.command()(_command)
