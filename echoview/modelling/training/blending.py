"""The mean of an STFM's weights before and after it learnt from whole clips."""

from pathlib import Path

from echoview.modelling.training.packing import write_bundle
from echoview.nets.build import load_network
from echoview.nets.stfm import EMBEDDING
from echoview.runtime.bundle import Bundle

_TEMPORAL = ("motion", "lstm", "temporal_out")
_FUSING = "classifier.1.weight"


def blended(stills: Bundle, clips: Bundle, out: Path) -> Bundle:
    """The two err differently on real scans, so their mean is the steadier."""
    network, before = load_network(clips), load_network(stills).state_dict()
    before[_FUSING][:, EMBEDDING:] = 0  # on stills alone, the temporal branch had no say
    for name, weights in network.state_dict().items():
        if weights.is_floating_point() and not name.startswith(_TEMPORAL):
            weights.lerp_(before[name], 0.5)
    return write_bundle(out, network, clips.card)
