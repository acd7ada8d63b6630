"""Measures finished ONSD bundles, through the product's own pipeline, on unseen sweeps."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from echoview.analysis import Analyzer
from echoview.media.reader import open_clip
from echoview.media.scale import measure, scaled_regions
from echoview.modelling.evaluation.estimates import bootstrap, share
from echoview.modelling.evaluation.ranking import Metrics, Scored, ranking_metrics
from echoview.modelling.training.console import tracked
from echoview.modelling.training.tables import read_labels


def evaluate_sweeps(analyzer: Analyzer, sources: Sequence[Path]) -> Metrics:
    rows = [row for source in sources for row in read_labels(source, "path", "key_frames")]
    scored: Scored = []
    usable, proposed, errors_mm = [], [], []
    for row in tracked(rows, "Scoring sweeps"):
        clip, scale, keys = open_clip(row.file()), row.number("mm_per_px"), row.key_frames()
        onsd = analyzer.analyze(clip, exam="onsd", mm_per_px=scale).onsd
        assert onsd is not None
        scored.append((keys, np.array(onsd.scores)))
        usable.append(onsd.usable)
        if keys and onsd.usable:
            proposed.append(bool(onsd.calipers))
        if keys and onsd.calipers and (true_mm := row.number("onsd_mm")):
            length = measure(scaled_regions(clip, scale), onsd.calipers.start, onsd.calipers.end)
            errors_mm += [] if length.mm is None else [length.mm - true_mm]
    called, has_key = np.array(usable), np.array([bool(keys) for keys, _ in scored])
    return ranking_metrics(scored) | {
        "sensitivity: rejected, of those without a key frame": share(~called[~has_key]),
        "specificity: kept, of those with one": share(called[has_key]),
        "calipers proposed, of those kept": share(proposed),
        "mean absolute error, mm": bootstrap(np.abs(errors_mm)),
        "bias, mm": bootstrap(np.array(errors_mm)),
    }
