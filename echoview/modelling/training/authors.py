"""A checkpoint of the STFM authors becomes a bundle that keeps their preprocessing and anchors."""

from dataclasses import asdict
from pathlib import Path

from echoview.echo.evidence import Head
from echoview.echo.sampling import Sampling
from echoview.echo.views import EV9V
from echoview.errors import ModelError
from echoview.modelling.training.packing import write_bundle
from echoview.nets.build import build_network
from echoview.nets.checkpoints import read_checkpoint, renamed
from echoview.runtime.bundle import Bundle, Card
from echoview.runtime.inputs import Preprocessing

_OUR_NAMES = {
    r"^module\.": "",
    r"^shared_backbone\.": "",
    r"^space_model\.features": "spatial",
    r"^space_model\.fc": "spatial_out.1",
    r"^temporal_model\.proj": "motion",
    r"^temporal_model\.(conv|bn)1_": r"motion.3.\1",
    r"^temporal_model\.(conv|bn)2_": r"motion.4.\1",
    r"^temporal_model\.down1": "motion.3.downsample",
    r"^temporal_model\.down2": "motion.4.downsample",
    r"^temporal_model\.lstm_model": "lstm",
    r"^temporal_model\.fc": "temporal_out.1",
}
_ACCEPT_FROM = 0.8
_NOTES = [
    "Outputs are, in order: " + ", ".join(f"{theirs} = {ours}" for theirs, ours in EV9V.items()),
    "The meanings of PMASA and PASA are inferred from the paper's error analysis.",
    "It is not calibrated and has no class for other views, so it gives any clip one of the nine.",
]


def import_checkpoint(checkpoint: Path, out: Path) -> Bundle:
    stored = read_checkpoint(checkpoint)
    options = getattr(stored.get("args"), "__dict__", {})
    sampling = Sampling(options.get("clip_length", 5), options.get("clip_interval", 5), exact=True)
    inputs = Preprocessing(224, "centre")
    try:
        weights = renamed(stored.get("state_dict", stored), _OUR_NAMES)
        architecture = {
            "family": "stfm",
            "backbone": "resnet50" if "stem.4.0.conv3.weight" in weights else "resnet18",
            "hidden": weights["lstm.weight_hh_l0"].shape[1],
            "layers": sum(name.startswith("lstm.weight_hh") for name in weights),
            "class_count": len(EV9V),
            "size": inputs.size,
            "length": sampling.length,
        }
        network = build_network(architecture)
        network.load_state_dict(weights)
    except (KeyError, RuntimeError, AttributeError, TypeError) as error:
        raise ModelError(
            f"{checkpoint.name} is not a nine-view STFM checkpoint with a ResNet: "
            f"{str(error)[:300]}"
        ) from error
    card = Card(
        task="view",
        name=out.resolve().name,
        architecture=architecture,
        preprocessing=inputs,
        classes=list(EV9V.values()),
        sampling=asdict(sampling),
        head=asdict(Head(prior=options.get("lamb2", Head.prior))),
        thresholds={"accept": _ACCEPT_FROM},
        training_data=f"unknown; imported from {checkpoint.name}",
        notes=_NOTES,
    )
    return write_bundle(out, network, card)
