"""The last step of the view and exam recipes: a card that says what the weights are."""

import shutil
from dataclasses import replace
from pathlib import Path

from echoview.modelling.recipes.corpus import credits
from echoview.modelling.recipes.figures import Table
from echoview.modelling.recipes.licence import LICENCE
from echoview.modelling.training.recipes import RECIPE_COMMAND
from echoview.runtime.bundle import Bundle

_REAL_SCANS = (
    "They also learnt from real scans, whose licences `training_data` lists. Those ask for credit, "
    "and CC BY-SA asks that an adaptation be shared alike, should weights count as one."
)


def publish(
    bundle: Bundle, out: Path, name: str, simulated: str, corpus: Path, results: dict[str, Table]
) -> None:
    card = replace(
        bundle.card,
        name=name,
        licence=f"{LICENCE} {_REAL_SCANS}",
        training_data=f"ImageNet weights, then {simulated}, and real scans: {credits(corpus)}",
        commands=[RECIPE_COMMAND],
        notes=["For research use, not a medical device. docs/models.md has the method."],
        results=results,
    )
    draft = shutil.copytree(bundle.folder, out.with_suffix(".part"), dirs_exist_ok=True)
    card.write(draft)
    draft.rename(out)
