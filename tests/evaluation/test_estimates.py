import numpy as np
import pytest

from echoview.modelling.evaluation.estimates import area_under_roc, share
from echoview.modelling.evaluation.ranking import ranking_metrics
from echoview.modelling.evaluation.view import macro_f1, macro_recall


def test_a_share_has_wilson_s_interval():
    assert str(share([True] * 8 + [False] * 2)) == "0.80 (0.49 to 0.94, n=10)"


def test_macro_figures_weigh_each_view_alike():
    pairs = np.array([("A", "A")] * 3 + [("B", "A"), ("B", "B")])
    assert (macro_recall(pairs), macro_f1(pairs)) == pytest.approx((0.75, (6 / 7 + 2 / 3) / 2))


def test_ranking_skips_sweeps_without_a_key_frame():
    falling = np.arange(9.0)[::-1]
    metrics = ranking_metrics([([0], falling), ([4, 8], falling), ([], falling)])
    assert [figure.value for figure in metrics.values()] == [0.5, 0.5, 1, 2]


def test_ties_count_half_in_the_area_under_the_curve():
    assert area_under_roc(np.array([1, 2]), np.array([1, 0])) == 0.875
