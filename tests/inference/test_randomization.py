"""Randomization tests against enumeration, SciPy, and their own size under the null."""

import itertools
import pickle
from functools import partial

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import bootwidget as bw
from bootwidget.studies.randomization.shuffles import Shuffles

pytestmark = pytest.mark.filterwarnings("ignore::bootwidget.BootstrapWarning")
boot = partial(bw.bootstrap, B=20, seed=1, method="percentile")
TAILS = ["less", "greater", "two-sided"]
X = np.array([0.1, 0.2, 0.3, 0.3, 0.7, 1.1, 1.2])
Y = np.array([0.3, 0.1, 0.2, 0.9, 0.2, 1.4, 0.8])
ARM = np.array([*"aabbccc"])


def shuffled(result, *args, **options):
    return result.permutation_test(*args, **{"B": 20_000} | options)


def share_as_extreme(values, observed, tail="greater"):
    values = np.array(values)
    low, high = np.mean(values <= observed + 1e-9), np.mean(values >= observed - 1e-9)
    return {"less": low, "greater": high, "two-sided": min(1, 2 * min(low, high))}[tail]


def near(p, B=20_000):
    return pytest.approx(p, abs=4 * np.sqrt(2 * p / B) + 2 / B)


def textbook(test):
    return test._pictures[0].textbook_p()


def slopes(x, y):
    x = x - x.mean(axis=-1, keepdims=True)
    return (x * y).sum(axis=-1) / (x * x).sum(axis=-1)


@pytest.mark.parametrize("tail", TAILS)
@pytest.mark.parametrize("statistic", ["correlation", "spearman", "y ~ x"])
def test_an_association_equals_every_order_of_one_column(statistic, tail):
    x, y = (stats.rankdata(v) if statistic == "spearman" else v for v in (X, Y))
    every = slopes(x, np.array(list(itertools.permutations(y))))
    result = boot({"x": X, "y": Y}, statistic)
    result = result["x"] if "~" in statistic else result
    test = shuffled(result, tail)
    assert test.pvalue == pytest.approx(share_as_extreme(every, slopes(x, y), tail))
    assert test.observed == pytest.approx(result.estimate)
    assert textbook(test) == pytest.approx(stats.pearsonr(x, y, alternative=tail).pvalue)


def test_a_line_tests_any_slope_but_not_its_intercept():
    test = shuffled(boot({"x": X, "y": Y}, "y ~ x"), "less", null=1.5)
    rest = Y - 1.5 * X
    every = slopes(X, np.array(list(itertools.permutations(rest))))
    assert test.pvalue["x"] == pytest.approx(share_as_extreme(every, slopes(X, rest), "less"))
    assert np.isnan(test.pvalue["Intercept"])


@pytest.mark.parametrize("statistic", ["correlation", "y ~ x"])
def test_a_predictor_of_whole_clusters_moves_with_them(statistic):
    ids, levels = np.array([0, 0, 0, 1, 2, 3, 3]), [1.0, 2.0, 4.0, 8.0]
    plain = slopes if "~" in statistic else lambda x, y: np.corrcoef(x, y)[0, 1]
    every = [plain(np.array(order)[ids], Y) for order in itertools.permutations(levels)]
    result = boot({"x": np.array(levels)[ids], "y": Y, "id": ids}, statistic, cluster="id")
    test = shuffled(result["x"] if "~" in statistic else result)
    np.testing.assert_allclose(np.sort(test.replicates), np.sort(every), atol=1e-12)


@pytest.mark.parametrize("tail", TAILS)
@pytest.mark.parametrize("statistic", [np.mean, np.median])
def test_one_sample_equals_every_flip_of_signs(statistic, tail):
    signs = np.array(list(itertools.product([1, -1], repeat=len(X))))
    every = statistic(signs * (X - 0.2), axis=1)
    test = shuffled(boot(X, statistic.__name__), tail, null=0.2)
    assert test.pvalue == pytest.approx(share_as_extreme(every, statistic(X - 0.2), tail))
    if statistic is np.mean:
        assert textbook(test) == pytest.approx(stats.ttest_1samp(X, 0.2, alternative=tail).pvalue)


@pytest.mark.parametrize("null", [None, 0.25])
def test_pairs_in_either_form_are_the_flips_of_their_differences(null):
    expected = shuffled(boot(X - Y), null=null or 0).pvalue
    wide = shuffled(boot({"x": X, "y": Y}, columns="x", versus="y"), null=null)
    long = pd.DataFrame({"v": [*X, *Y], "arm": np.repeat([1, 0], 7), "id": [*range(7)] * 2})
    long = boot(long.sample(frac=1, random_state=1), columns="v", compare="arm", pair="id")
    assert [wide.pvalue, shuffled(long, null=null).pvalue] == pytest.approx([expected] * 2)
    assert textbook(wide) == pytest.approx(stats.ttest_rel(X - (null or 0), Y).pvalue)


def test_the_rows_of_a_cluster_flip_together():
    ids = np.array([0, 0, 0, 1, 2, 3, 3])
    every = [np.mean(np.array(s)[ids] * (X - 0.3)) for s in itertools.product([1, -1], repeat=4)]
    test = shuffled(boot({"x": X, "id": ids}, cluster="id"), null=0.3)
    np.testing.assert_allclose(np.sort(test.replicates), np.sort(every) + 0.3)


def test_two_means_can_be_tested_against_a_shift():
    test = shuffled(boot(X, versus=Y), null=0.4)
    assert test.pvalue == pytest.approx(shuffled(boot(X - 0.4, versus=Y)).pvalue)
    assert test.observed == pytest.approx(X.mean() - Y.mean())
    assert textbook(test) == pytest.approx(stats.ttest_ind(X - 0.4, Y).pvalue)


@pytest.mark.parametrize(("k", "n", "null"), [(9, 12, 0.5), (30, 80, 0.3), (30_100, 100_000, 0.3)])
@pytest.mark.parametrize("tail", ["less", "greater"])
def test_a_proportion_is_the_binomial_test(k, n, null, tail):
    p = shuffled(boot({"y": [1, 0], "n": [k, n - k]}, counts="n"), tail, null=null).pvalue
    expected = stats.binomtest(k, n, null, alternative=tail).pvalue
    assert p == (pytest.approx(expected) if n == 12 else near(expected))


def test_f_equals_every_assignment_of_the_arms():
    orders = set(itertools.permutations(ARM))
    every = [stats.f_oneway(*(Y[np.array(o) == a] for a in "abc")).statistic for o in orders]
    data = {"y": Y, "arm": ARM}
    test = shuffled(boot(data, columns="y", compare="arm"), overall=True)
    expected = stats.f_oneway(*(Y[a == ARM] for a in "abc"))
    np.testing.assert_allclose(np.sort(test.replicates), np.sort(every), atol=1e-9)
    assert test.pvalue == pytest.approx(share_as_extreme(every, expected.statistic))
    assert (test.observed, textbook(test)) == pytest.approx(tuple(expected))


@pytest.mark.parametrize("size", [1, 30, 30_000])
def test_a_table_of_categories_agrees_with_chi_square(size, rng):
    table = rng.multinomial(180 * size, np.full(9, 1 / 9))
    data = {"colour": [*"rgb"] * 3, "arm": np.repeat([*"abc"], 3), "n": table}
    test = shuffled(boot(data, columns="colour", compare="arm", counts="n"), overall=True)
    expected = stats.chi2_contingency(table.reshape(3, 3))
    assert (test.observed, textbook(test)) == pytest.approx(expected[:2])
    assert test.pvalue == pytest.approx(expected.pvalue, abs=0.025)


def test_shares_are_tested_against_given_ones():
    result = boot(np.repeat(["blue", "green", "red"], [130, 55, 115]))
    test = shuffled(result, overall=True, null={"red": 0.4, "blue": 0.4, "green": 0.2})
    expected = stats.chisquare([130, 55, 115], [120, 60, 120])
    assert test.observed == pytest.approx(expected.statistic)
    assert test.pvalue == pytest.approx(expected.pvalue, abs=0.02)
    assert shuffled(result, overall=True).observed == pytest.approx(31.5)


def test_a_binary_outcome_on_many_rows_is_drawn_as_its_table(rng):
    a, b = rng.random((2, 50_000)) < 0.1
    table = [[a.sum(), (~a).sum()], [b.sum(), (~b).sum()]]
    expected = stats.fisher_exact(table, "greater").pvalue
    assert shuffled(boot(a, versus=b), "greater").pvalue == near(expected)
    paired = boot({"a": a, "b": b}, columns="a", versus="b")
    expected = stats.binomtest((a & ~b).sum(), (a ^ b).sum(), alternative="greater").pvalue
    assert shuffled(paired, "greater").pvalue == near(expected)


def test_a_table_keeps_its_strata(rng):
    site = np.repeat([0, 1], 3_000)
    data = {"site": site, "arm": rng.random(6_000) < 0.2 + 0.6 * site, "y": site == 1}
    test = shuffled(boot(data, columns="y", compare="arm", strata="site"), B=500)
    np.testing.assert_allclose(test.replicates, test.observed)


def test_each_metric_and_group_has_its_own_overall_test(rng):
    data = pd.DataFrame({"y": rng.normal(size=120), "colour": rng.choice([*"rgb"], 120)})
    data = data.assign(arm=[*"abc"] * 40, site=np.repeat(["n", "s"], 60))
    test = shuffled(
        boot(data, columns=["y", "colour"], compare="arm", by="site"), overall=True, B=99
    )
    assert list(test.pvalue.index) == ["y: n", "y: s", "colour: n", "colour: s"]
    south = data[data.site == "s"]
    expected = stats.chi2_contingency(pd.crosstab(south.arm, south.colour)).statistic
    assert test.observed["colour: s"] == pytest.approx(expected)
    assert test.replicates.shape == (99, 4)


@pytest.mark.parametrize(
    ("statistic", "arguments", "options"),
    [
        ("mean", {"columns": "y", "compare": "arm"}, {}),
        ("mean", {"columns": "y", "versus": "x"}, {}),
        ("mean", {"columns": "y"}, {"null": 0.1}),
        ("mean", {"columns": "won"}, {"null": 0.3}),
        ("correlation", {"columns": ["x", "y"]}, {}),
        ("mean", {"columns": "y", "compare": "three"}, {"overall": True}),
        ("mean", {"columns": "won", "compare": "three"}, {"overall": True}),
    ],
)
def test_p_values_are_never_too_small_with_ties(statistic, arguments, options, rng):
    runs, n = 200, 12
    x, y = rng.integers(3, size=(2, runs * n)) / 10
    data = pd.DataFrame({"x": x, "y": y, "won": rng.random(runs * n) < 0.3})
    data = data.assign(run=data.index // n, arm=data.index % 2, three=data.index % 3)
    p = shuffled(boot(data, statistic, by="run", **arguments), B=99, **options).pvalue
    for level in (0.05, 0.2, 0.5):
        assert np.mean(p <= level) <= level + 2.5 * np.sqrt(level * (1 - level) / runs)
    assert np.mean(p <= 0.5) > 0.15


def test_shuffles_of_several_labels_are_equally_likely(rng):
    shuffles = Shuffles(np.array([0, 1, 2, 2, 3, 1], dtype=np.uint8), np.array([0, 0, 0, 0, 1, 1]))
    drawn, counts = np.unique(shuffles.random(rng, 48_000), axis=0, return_counts=True)
    assert shuffles.ways(100) == 24
    np.testing.assert_array_equal(drawn, np.unique(shuffles.listed(np.arange(24)), axis=0))
    np.testing.assert_allclose(counts, 2_000, rtol=0.08)


def test_durations_keep_their_type_and_a_test_can_be_pickled_and_plotted():
    test = shuffled(boot(pd.to_timedelta(X, "min")), null=pd.Timedelta("12s"))
    assert test.replicates.dtype.kind == "m"
    assert abs(test.observed - pd.Timedelta(X.mean(), "min")) < pd.Timedelta("1ms")
    assert "of all 128 were as extreme" in pickle.loads(pickle.dumps(test)).plot().layout.title.text


@pytest.mark.parametrize(
    ("statistic", "arguments", "options", "reason"),
    [
        ("mean", {"columns": "y"}, {}, "null="),
        ("sd", {"columns": "y"}, {"null": 1}, "needs a comparison"),
        ("y ~ x + w", {}, {}, "no other coefficient"),
        ("correlation", {"columns": ["x", "y"]}, {"null": 0.5}, "correlation of 0"),
        ("mean", {"columns": "y", "compare": "arm", "weights": "w"}, {}, "sampling weights"),
        ("median", {"columns": "y", "compare": "arm"}, {"overall": True}, "not the median"),
        ("mean", {"columns": "y", "by": "arm"}, {"overall": True}, "compare="),
        ("mean", {"columns": "won", "cluster": "arm"}, {"null": 0.3}, "independent coins"),
        ("mean", {"columns": "won"}, {"null": 30}, "null"),
    ],
)
def test_what_cannot_be_tested_is_refused_with_the_reason(statistic, arguments, options, reason):
    data = {"x": X, "y": Y, "arm": ARM, "w": [1, 2, 3, 1, 5, 2, 2], "won": X > 0.25}
    with pytest.raises(ValueError, match=reason):
        shuffled(boot(data, statistic, **arguments), **options)


@pytest.mark.parametrize(
    ("statistic", "options", "overall"),
    [
        ("mean", {"columns": "y", "compare": "arm"}, False),
        ("mean", {"columns": "y", "compare": "arm"}, True),
        ("y ~ arm", {}, False),
        ("correlation", {"columns": ["y", "arm"]}, False),
    ],
)
def test_strata_that_leave_nothing_to_shuffle_are_refused(statistic, options, overall):
    data = {"y": np.arange(40.0), "arm": np.arange(40) // 20}
    result = bw.bootstrap(data, statistic, strata="arm", B=1_000, seed=1, **options)
    with pytest.raises(ValueError, match=r"each stratum of 'arm'.*Drop strata="):
        result.permutation_test(overall=overall)
