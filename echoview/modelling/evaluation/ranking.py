"""How well scores find a sweep's key frames."""

import numpy as np

from echoview.arrays import Array
from echoview.modelling.evaluation.estimates import Estimate, bootstrap, share

Metrics = dict[str, Estimate | None]
Scored = list[tuple[list[int], Array]]  # each sweep's key frames and scores


def ranking_metrics(scored: Scored) -> Metrics:
    """Over sweeps that have a key frame. MMD is the top frame's distance from the nearest one."""
    ranked = [(keys, np.argsort(-scores, kind="stable")) for keys, scores in scored if keys]
    hits = {
        f"H@{k}": share([bool(np.isin(order[:k], keys).any()) for keys, order in ranked])
        for k in (1, 3, 5)
    }
    return hits | {
        "MMD": bootstrap(np.array([np.abs(order[0] - keys).min() for keys, order in ranked]))
    }
