"""Re-EDL: logits become evidence, and evidence over anchors becomes a probability."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from echoview.arrays import Array, softmax


@dataclass(frozen=True)
class Head:
    kind: Literal["evidential", "softmax", "vote"] = "evidential"
    prior: float = 0.8  # lambda
    sharpness: float = 1.0  # calibration: probabilities are raised to this power

    def fuse(self, logits: Array) -> tuple[Array, float]:
        """Class probabilities and uncertainty from (anchors, classes) logits."""
        logits = logits.astype(np.float64)
        if self.kind == "evidential":
            mass = (np.logaddexp(0, logits) + self.prior).sum(axis=0)
            uncertainty = self.prior * logits.size / mass.sum()  # Eq. 1, over all anchors
        else:
            mass = softmax(logits).mean(axis=0)
            if self.kind == "vote":  # the mean probability only breaks ties
                mass += np.bincount(logits.argmax(axis=1), minlength=len(mass))
            uncertainty = 1 - mass.max() / mass.sum()
        return softmax(self.sharpness * np.log(mass + 1e-12)), float(uncertainty)  # Eq. 2
