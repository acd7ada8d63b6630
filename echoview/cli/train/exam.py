"""echoview train exam"""

import typer

from echoview.cli.options import Seed, command_line, require_torch
from echoview.cli.train import options


def exam(
    context: typer.Context,
    data: options.Data,
    out: options.Out,
    pretrained: options.Pretrained = options.Weights.TORCHVISION,
    epochs: options.Epochs = 5,
    epoch_size: options.EpochSize = None,
    workers: options.Workers = 0,
    cache: options.Cache = options.DEFAULT_CACHE,
    seed: Seed = 0,
) -> None:
    """Train the small model that tells echo, ocular and other scans apart."""
    require_torch()
    from echoview.modelling.training.labels import read_examples
    from echoview.modelling.training.packing import require_unused
    from echoview.modelling.training.recipes import exam_recipe
    from echoview.modelling.training.view import train_classifier

    require_unused(out)
    recipe = exam_recipe(pretrained.value, epochs, epoch_size, workers, seed)
    examples = read_examples(data, "exam")
    if bundle := train_classifier(
        examples, recipe, out, cache=cache, command=command_line(context)
    ):
        print(bundle.version)
