"""`test` inverts `interval`, and `permutation_test` permutes the labels by the design."""

from functools import partial

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import bootwidget as bw
from bootwidget.intervals.methods import METHODS

pytestmark = pytest.mark.filterwarnings("ignore::bootwidget.BootstrapWarning")
boot = partial(bw.bootstrap, B=2_000, seed=1)
ALTERNATIVES = ["two-sided", "less", "greater"]
X, Y = np.random.default_rng(2).lognormal(0, 0.7, (2, 25))


@pytest.mark.parametrize(
    "make",
    [
        lambda: boot(X),
        lambda: boot(X > 1.5),
        lambda: boot(X.round(), "median"),
        lambda: boot(X, bw.quantile(0.95)),
        lambda: boot({"x": X, "y": X + Y}, "correlation"),
        lambda: boot(X, versus=Y[:9], contrast="lift"),
        lambda: boot(X > 1, versus=Y > 1, contrast="ratio"),
        lambda: boot(X, "sd", scheme=bw.blocks(3)),
        lambda: boot(X).derive(lambda mean: 1 / mean),
    ],
    ids=["mean", "share", "tied", "far", "r", "lift", "risk ratio", "blocks", "derived"],
)
def test_the_test_rejects_exactly_the_nulls_outside_the_interval(make):
    result = make()
    for method in (each.name for each in METHODS if each.name != "calibrated"):
        nested = method == "studentized" and not result._analysis.source.plan.gives_se
        still = method != "auto" and METHODS[method].mc_se and result.se == 0
        if nested or still or result._readings.limits(method).refusals[0]:
            continue
        for level, alternative in zip((0.95, 0.9, 0.7), ALTERNATIVES, strict=True):
            low, high = result.interval(method, level, alternative)
            ends = [end for end in (low, high) if np.isfinite(end)]
            nulls = [end + step * result.se for end in ends for step in (-1e-4, 1e-4)]
            for null in [*nulls, round(result.estimate), 50]:
                p = result.test(null, alternative, method).pvalue
                assert 0 < p <= 1
                assert (p < 1 - level) == (not low <= null <= high), (method, alternative, null)


def test_the_basic_test_is_the_classic_one_on_centred_replicates():
    result = boot(X)
    null = result.estimate - 1.5 * result.se
    expected = np.mean(result.replicates - result.estimate >= result.estimate - null)
    assert result.test(null, "greater", "basic").pvalue == pytest.approx(expected, abs=1 / 2_000)
    assert result.test(null, method="basic").pvalue == pytest.approx(2 * expected, abs=2 / 2_000)


def test_resamples_cannot_show_a_p_value_below_their_number():
    assert boot(X, B=99).test(-100, method="percentile").pvalue == pytest.approx(0.01)


def test_a_ratio_and_a_lift_test_the_same_hypothesis():
    ratio, lift = (boot(X, versus=Y, contrast=each).test() for each in ("ratio", "lift"))
    assert (ratio.null, lift.null) == (1, 0)
    assert ratio.pvalue == pytest.approx(lift.pvalue)


def test_each_term_has_its_own_p_value(trial):
    result = boot(trial, columns="y", compare="dose", baseline="none")
    for name in ("test", "permutation_test"):
        alone = {term: getattr(result[term], name)().pvalue for term in result.terms}
        assert getattr(result, name)().pvalue.to_dict() == pytest.approx(alone)
        assert alone["high - none"] < 0.05 < alone["low - none"]


@pytest.mark.parametrize("alternative", ALTERNATIVES)
@pytest.mark.parametrize(
    ("statistic", "plain"),
    [("mean", np.mean), ("median", np.median), ("sd", partial(np.std, ddof=1)), (np.ptp, np.ptp)],
)
def test_a_small_permutation_test_equals_scipy_s_exact_one(statistic, plain, alternative):
    a, b = X[:4].round(1), Y[:7].round(1)
    expected = stats.permutation_test(
        (a, b),
        lambda a, b, axis: plain(a, axis=axis) - plain(b, axis=axis),
        alternative=alternative,
    )
    ours = boot(a, statistic, versus=b).permutation_test(alternative)
    assert ours.pvalue == pytest.approx(expected.pvalue)


def mean_difference(a, b, axis):
    return a.mean(axis) - b.mean(axis)


def test_a_large_permutation_test_agrees_with_scipy():
    a, b = X + 0.4, Y[:18]
    expected = stats.permutation_test((a, b), mean_difference, n_resamples=30_000, random_state=1)
    assert 0.02 < expected.pvalue < 0.6
    ours = boot(a, versus=b).permutation_test(B=30_000).pvalue
    assert ours == pytest.approx(expected.pvalue, abs=0.02)
    assert boot(a + 99, versus=b).permutation_test("greater", B=999).pvalue == pytest.approx(0.001)


def test_whole_clusters_change_arms():
    data = pd.DataFrame({"y": X[:20], "id": np.tile(range(10), 2)}).assign(arm=lambda d: d.id < 4)
    means = data.groupby("id").y.mean().to_numpy()
    expected = stats.permutation_test((means[:4], means[4:]), mean_difference).pvalue
    assert boot(data, compare="arm", cluster="id").permutation_test().pvalue == pytest.approx(
        expected
    )


@pytest.mark.parametrize(("B", "tolerance"), [(2_000, 1e-12), (1_000, 0.06)])
def test_labels_move_only_within_the_clusters_that_span_the_arms(B, tolerance):
    data = {
        "y": np.r_[X[:10], X[:10] + Y[:10] - 1],
        "id": [*range(10)] * 2,
        "after": np.repeat([0, 1], 10),
    }
    pairs = (data["y"][10:], data["y"][:10])
    expected = stats.permutation_test(pairs, mean_difference, permutation_type="samples").pvalue
    ours = boot(data, compare="after", cluster="id").permutation_test(B=B).pvalue
    assert ours == pytest.approx(expected, abs=tolerance)


def test_labels_move_only_within_strata():
    site, arm = np.repeat([0, 1], 4), np.tile([0, 0, 1, 1], 2)
    data = {"y": 100 * site + arm + X[:8] / 100, "site": site, "arm": arm}
    result = boot(data, compare="arm", strata="site")
    assert result.permutation_test("greater").pvalue == pytest.approx(1 / 36)


@pytest.mark.parametrize("cluster", [None, "patient"])
def test_each_group_and_arm_is_permuted_on_its_own(cluster):
    values = np.random.default_rng(3).normal(size=24)
    data = pd.DataFrame({"y": values, "patient": np.arange(24) // 3, "arm": [*"abc"] * 8})
    data["site"] = data.patient // 4
    analyse = partial(boot, columns="y", compare="arm", cluster=cluster)
    together = analyse(data, by="site").permutation_test().pvalue
    for site, arm in [(0, "b"), (0, "c"), (1, "b"), (1, "c")]:
        alone = analyse(data[(data.site == site) & data.arm.isin(["a", arm])])
        assert together[f"{site}: {arm} - a"] == pytest.approx(alone.permutation_test().pvalue)


def test_a_series_cannot_be_permuted():
    with pytest.raises(ValueError, match="order of a series"):
        boot(X, versus=Y, scheme=bw.blocks(3)).permutation_test()


@pytest.mark.parametrize("function", [np.exp, lambda x: 100 * x - 3, lambda x: -x])
def test_the_null_follows_derive(function):
    slope = boot({"x": X, "y": Y > 1}, bw.logistic("y ~ x"))["x"]
    test = slope.derive(function).test()
    assert test.null == function(0)
    assert test.pvalue == pytest.approx(slope.test().pvalue, rel=0.01)


def test_the_null_of_an_auc_is_a_half():
    result = boot({"label": Y > 1, "score": X}, "auc")
    assert result.test() == result.test(0.5)


@pytest.mark.parametrize(
    "make",
    [
        lambda: boot([1] * 4 + [0] * 196),
        lambda: boot([5] * 4 + [0] * 196),
        lambda: boot([1, 2, 1, 3] + [0] * 196),
        lambda: boot(X, "sd"),
        lambda: boot(X > 1).derive(lambda share: 100 * share),
        lambda: boot(X, by=Y > 1).derive(lambda t: t["True"] / t["False"]),
    ],
)
def test_a_null_at_the_edge_of_the_range_must_be_given(make):
    with pytest.raises(ValueError, match="Pass the value to test"):
        make().test()


def test_a_difference_of_proportions_has_a_null():
    assert boot(X > 1, by=Y > 1).derive(lambda t: t["True"] - t["False"]).test().null == 0


@pytest.mark.parametrize("statistic", ["mean", lambda x: x.sum() / len(x)])
def test_a_small_sample_cannot_give_a_tiny_p_value(statistic):
    """Cushny and Peebles's extra hours of sleep, as in Student (1908)."""
    sleep = [1.2, 2.4, 1.3, 1.3, 0, 1, 1.8, 0.8, 4.6, 1.4]
    assert 0.001 < boot(sleep, statistic, B=10_000).test().pvalue < 0.005


@pytest.mark.parametrize("statistic", ["mean", lambda x, axis: x.sum(axis) / x.shape[axis]])
@pytest.mark.parametrize(("level", "most"), [(0.99, 0.02), (0.999, 0.003)])
def test_small_p_values_are_as_rare_as_they_claim(statistic, level, most):
    population = bw.population("normal", truth=0.0)
    study = bw.coverage(
        population, statistic, n=8, level=level, methods=["auto"], simulations=1_000, seed=1
    )
    assert 1 - study.summary().coverage["auto"] <= most + 1e-9


def test_a_p_value_beyond_the_reach_of_a_level_is_printed_as_a_bound():
    one = bw.bootstrap(X, B=1_000, seed=1).test(-100, method="t")
    assert stats.ttest_1samp(X, -100).pvalue < one.pvalue < 1e-14
    assert repr(one).startswith("Test(pvalue<1e-10, ")
    both = bw.bootstrap({"x": X, "y": Y}, B=1_000, seed=1)
    assert repr(both.test(-100, method="t", adjust="simultaneous")).count("<1e-10") == 2
