"""Intervals that hold for all terms at once, and the p-values that match them."""

import numpy as np
import pytest
from scipy import stats

import bootwidget as bw

JOINT = {"adjust": "simultaneous"}


def correlated(rng, rows, terms, correlation):
    shared, own = rng.normal(size=(rows, 1)), rng.normal(size=(rows, terms))
    return np.sqrt(correlation) * shared + np.sqrt(1 - correlation) * own


def critical_value(replicates, **options):
    result = bw.from_replicates(replicates, np.zeros(replicates.shape[1]))
    return (result.interval("normal", **JOINT, **options).high / result.se).iloc[0]


@pytest.mark.parametrize("correlation", [0, 0.5, 0.9, 1])
def test_the_level_is_that_of_the_largest_normal_deviate(correlation):
    rng = np.random.default_rng(1)
    replicates, fresh = (correlated(rng, rows, 10, correlation) for rows in (20_000, 200_000))
    both, one = (np.quantile(each.max(axis=1), 0.95) for each in (np.abs(fresh), fresh))
    assert critical_value(replicates) == pytest.approx(both, abs=0.03)
    assert critical_value(replicates, alternative="less") == pytest.approx(one, abs=0.03)


@pytest.mark.filterwarnings("ignore::bootwidget.BootstrapWarning")
@pytest.mark.parametrize("B", [5, 200, 2_000])
@pytest.mark.parametrize("level", [0.5, 0.95, 0.999])
def test_few_resamples_of_many_terms_stay_near_the_truth_and_within_bonferroni(B, level):
    found = critical_value(correlated(np.random.default_rng(2), B, 200, 0), level=level)
    sidak, bonferroni = stats.norm.isf([(1 - level ** (1 / 200)) / 2, (1 - level) / 400])
    assert sidak - 0.05 < found <= bonferroni + 1e-9


@pytest.mark.filterwarnings("ignore::bootwidget.BootstrapWarning")
def test_ten_correlated_metrics_are_all_covered_with_less_width_than_bonferroni():
    rng, covered = np.random.default_rng(3), []
    for seed in range(150):
        data = dict(enumerate(correlated(rng, 60, 10, 0.8).T))
        result = bw.bootstrap(data, B=1_000, seed=seed, method="t")
        (low, high), widest = result.interval(**JOINT), result.interval(level=0.995)
        assert (high < widest.high).all()
        covered.append(((low < 0) & (high > 0)).all())
    assert 0.91 < np.mean(covered) < 0.99


@pytest.mark.filterwarnings("ignore::bootwidget.BootstrapWarning")
@pytest.mark.parametrize("alternative", ["two-sided", "greater"])
def test_each_term_keeps_its_method_and_its_p_value_matches_its_interval(alternative):
    a, b, c = correlated(np.random.default_rng(4), 80, 3, 0.6).T
    result = bw.bootstrap({"a": a + 0.4, "b": b + 0.5, "won": c > 0.5}, seed=1)
    test = result.test(0.2, alternative, **JOINT)
    assert test.method.tolist() == ["guarded", "guarded", "wilson"]
    assert (test.pvalue > result.test(0.2, alternative).pvalue).all()
    for term, p in test.pvalue.items():
        low, high = result.interval(level=1 - p, alternative=alternative, **JOINT)
        assert min(abs(low[term] - 0.2), abs(high[term] - 0.2)) < 1e-6


@pytest.mark.filterwarnings("ignore::bootwidget.BootstrapWarning")
def test_terms_with_no_spread_count_as_independent():
    result = bw.bootstrap({name: np.zeros(40, dtype=bool) for name in "abcd"}, seed=1)
    sidak = result.interval(level=0.95**0.25).high.tolist()
    assert result.interval(**JOINT).high.tolist() == pytest.approx(sidak, rel=0.01)


def test_one_term_needs_no_adjustment_and_other_adjustments_are_refused():
    result = bw.bootstrap(np.random.default_rng(5).normal(size=40), seed=1)
    assert result.interval(**JOINT) == result.interval()
    assert result.test(**JOINT) == result.test()
    with pytest.raises(ValueError, match="'simultaneous'"):
        result.summary(adjust="bonferroni")
