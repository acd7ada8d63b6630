"""echoview model"""

from pathlib import Path

import typer

from echoview.cli.options import require_torch

app = typer.Typer(help="Work with model bundles.")


@app.command("import")
def import_model(checkpoint: Path, folder: Path) -> None:
    """Turn a checkpoint of the STFM authors into a bundle. No code in the file is run."""
    require_torch()
    from echoview.modelling.training.authors import import_checkpoint
    from echoview.modelling.training.packing import require_unused

    require_unused(folder)
    print(import_checkpoint(checkpoint, folder).version)
