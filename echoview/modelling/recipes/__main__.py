"""`make models`: runs the recipes, and puts their bundles and figures into this checkout."""

import shutil
from enum import StrEnum
from importlib import import_module
from pathlib import Path
from typing import Annotated

import typer

from echoview.modelling.recipes.figures import write_figures
from echoview.paths import MODELS
from echoview.runtime.bundle import read_bundle


class Recipe(StrEnum):
    EXAM = "exam"  # first, since the others are measured through it
    VIEW = "view"
    EYE = "eye"


def main(
    corpus: Annotated[Path, typer.Option(exists=True, help="The folder of real scans.")],
    recipes: Annotated[list[Recipe] | None, typer.Argument(help="Else all of them.")] = None,
    runs: Annotated[Path, typer.Option(help="Where a stopped run is resumed from.")] = Path("runs"),
) -> None:
    for recipe in recipes or Recipe:
        for folder in import_module(f"echoview.modelling.recipes.{recipe}").make(corpus, runs):
            card = read_bundle(folder).card
            shutil.rmtree(MODELS / card.task)
            shutil.copytree(folder, MODELS / card.task)
            write_figures(card, (MODELS.parent / "docs").glob("*.md"))


if __name__ == "__main__":
    typer.run(main)
