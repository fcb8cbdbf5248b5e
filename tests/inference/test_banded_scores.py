"""The AUC and Cliff's delta of many rows, against Hoeffding's variance and every row drawn."""

import numpy as np
import pytest
from scipy import stats

import bootwidget as bw
from bootwidget.engine.one_pass import concordance, halving
from bootwidget.statistics.ranks import AreaUnderCurve

pytestmark = pytest.mark.filterwarnings("ignore::bootwidget.BootstrapWarning")
N = 6_000


def scored(share=0.4, gap=1.0, digits=12, stray=0, n=N):
    rng = np.random.default_rng(2)
    label = np.arange(n) < share * n
    score = (rng.normal(size=n) + gap * label).round(digits)
    score[:stray] = -9
    return {"label": label, "score": score}


SHAPES = {
    "usual": scored(),
    "useless": scored(gap=0),
    "ties": scored(digits=1),
    "rare": scored(share=0.004, gap=2),
    "nearly perfect": scored(gap=5),
    "one stray row": scored(gap=6, stray=1),
}


def outcomes(data):
    """(negatives, positives): 1 where the positive wins, and a half for a tie."""
    label, score = data.values()
    return (np.sign(score[label] - score[~label, None]).astype(np.float32) + 1) / 2


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("strata", [None, "label"])
def test_it_cannot_be_told_from_drawing_every_row(shape, strata):
    options = {"columns": ["label", "score"], "strata": strata, "method": "percentile"}
    quick = bw.bootstrap(SHAPES[shape], "auc", seed=1, **options)
    plain = bw.bootstrap(SHAPES[shape], "auc", seed=2, scheme="plain", B=2_000, **options)
    ours, theirs = (each.replicates.round(12) for each in (quick, plain))
    assert stats.ks_2samp(ours, theirs, method="asymp").pvalue > 0.001


@pytest.mark.parametrize("shape", ["usual", "ties", "one stray row"])
def test_cliffs_delta_has_the_mean_and_variance_of_the_ideal_bootstrap(shape):
    won = outcomes(SHAPES[shape])
    label, score = SHAPES[shape].values()
    m, n = won.shape
    shares = [won.mean(axis=axis, dtype=float) for axis in (1, 0)]
    variance = ((n - 1) * shares[0].var() + (m - 1) * shares[1].var() + won.var(dtype=float)) / (
        m * n
    )
    result = bw.bootstrap(score[label], "cliffs_delta", versus=score[~label], B=100_000, seed=1)
    assert result.se == pytest.approx(2 * np.sqrt(variance), rel=0.01)
    assert result.replicates.mean() == pytest.approx(
        2 * shares[0].mean() - 1, abs=0.012 * result.se
    )


@pytest.mark.parametrize("shape", [{"gap": 2.5}, {"share": 0.1}, {"gap": 3, "stray": 1}], ids=str)
@pytest.mark.parametrize("allowed", [0.1, 0.02])
def test_the_error_is_within_a_bound_loose_enough_to_see(shape, allowed, rng, monkeypatch):
    data, count = scored(n=150, **shape), 60_000
    won = outcomes(data)
    weights = [rng.multinomial(k, np.full(k, 1 / k), count) for k in won.shape]
    ideal = np.vecdot(weights[0] @ won, weights[1])
    monkeypatch.setattr(halving, "ALLOWED_ERROR", allowed)
    bands = concordance.score_bands(AreaUnderCurve([1.0 * data["label"], data["score"]]), 100)
    ours = concordance.pairs_won(rng, bands, [np.full(count, k) for k in won.shape])
    assert stats.ks_2samp(ours, ideal, method="asymp").statistic < allowed


def test_a_resample_without_a_class_fails():
    result = bw.bootstrap(scored(share=2 / N), "auc", seed=1, method="percentile")
    assert result.failed / result.B == pytest.approx(np.exp(-2), abs=0.012)


def test_the_report_says_when_it_approximates():
    reports = [
        bw.bootstrap(SHAPES[shape], "auc", scheme=scheme, B=100).report()
        for shape, scheme in [("usual", "iid"), ("usual", "plain"), ("rare", "iid")]
    ]
    assert ["one-pass" in report for report in reports] == [True, False, False]
