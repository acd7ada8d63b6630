"""Makes the shipped `view` bundle, in stages that each start from the one before."""

from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from echoview.echo.evidence import Head
from echoview.echo.sampling import Sampling
from echoview.modelling.recipes.corpus import real_views
from echoview.modelling.simulate.folders import write_echo
from echoview.modelling.training.labels import Example, read_examples
from echoview.modelling.training.pools import simulated
from echoview.modelling.training.recipes import Schedule, ViewRecipe
from echoview.modelling.training.view import fit_classifier
from echoview.nets.backbones import MOBILENET_V4
from echoview.runtime.bundle import CARD, Bundle, read_bundle
from echoview.runtime.inputs import Preprocessing

# Each pool's count, frames and seed.
_POOLS = {
    "stills-1": (14_000, 1, 1),
    "stills-2": (22_000, 1, 2),
    "clips": (1500, 12, 3),
    "test-clips": (200, 12, 4),
}
_FPS = 6  # a window's frames are a sixth of a second apart, so no frame between them is drawn
_RECIPE = ViewRecipe(
    {"family": "stfm", "backbone": MOBILENET_V4, "hidden": 128, "layers": 1},
    preprocessing=Preprocessing(128),
    sampling=Sampling(looks=6),
    schedule=Schedule(patience=0),
    pretrained="timm",
    random_epochs=1,
    epoch_size=8000,
).for_simulation()


@dataclass(frozen=True)
class Stage:
    name: str
    pools: dict[str, int]  # how often a pass shows each
    epochs: int
    rate: float
    real_share: float = 0.02  # more would favour the six views that have a real clip
    temporal: bool = False
    recipe: ViewRecipe = _RECIPE


# Re-EDL's gradients are weak until the views come apart, so a softmax goes first.
_WARM = replace(_RECIPE, head=Head("softmax"), spoil=0)
STAGES = (
    Stage("warm", {"stills-1": 1}, 4, 2e-3, real_share=0.04, recipe=_WARM),
    Stage("round-1", {"stills-1": 1}, 13, 1e-3),
)


def pool(work: Path, name: str) -> list[Example]:
    count, frames, seed = _POOLS[name]
    write = partial(write_echo, seed=seed, frame_count=frames, fps=_FPS)
    return read_examples([simulated(work / name, write, count)])


def trained(stage: Stage, start: Bundle | None, corpus: Path, work: Path) -> Bundle:
    if not ((out := work / stage.name) / CARD).exists():
        drawn = [
            replace(example, repeat=repeat)
            for name, repeat in stage.pools.items()
            for example in pool(work, name)
        ]
        hearts = real_views(corpus, "echo", "train")
        repeat = int(sum(example.repeat for example in drawn) * stage.real_share / len(hearts))
        real = [replace(heart, repeat=repeat) for heart in hearts]
        real += real_views(corpus, "other", "train", repeat=2)
        recipe = replace(
            stage.recipe,
            architecture=stage.recipe.architecture | {"temporal": stage.temporal},
            schedule=replace(stage.recipe.schedule, epochs=stage.epochs, rate=stage.rate),
        )
        # With no patience, these only show progress: they choose no epoch.
        watched = [e for e in real_views(corpus, "echo", "tune") if e.label != "PSAX_LV"][::2]
        fit_classifier(drawn + real, watched, recipe, out, cache=work, start=start)
    return read_bundle(out)
