"""`weights=` against linearization and statsmodels, and `counts=` against repeated rows."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from scipy import stats
from statsmodels.stats.proportion import proportion_confint

import bootwidget as bw

pytestmark = pytest.mark.filterwarnings("ignore::bootwidget.BootstrapWarning")
QUICK = {"seed": 1, "B": 3000}
COLUMNS = {"correlation": ["x", "y"], "ratio": ["x", "y"], "auc": ["won", "x"], "y ~ x": None}
COLUMNS |= {"spearman": ["x", "y"], "proportion": "won", bw.logistic("won ~ x"): None}
COLUMNS |= dict.fromkeys(["mean", "sum", "sd", "median", "iqr", bw.trimmed_mean(0.1)], "x")


def survey(n=300):
    rng = np.random.default_rng(0)
    stratum = np.arange(n) % 3
    x = rng.normal(10 + 2 * stratum, 2)
    return pd.DataFrame(
        {
            "x": x,
            "y": 5 + x + rng.normal(size=n),
            "won": 1 * (x + rng.normal(0, 3, n) > 12),
            "w": (1 + 3 * stratum) * rng.uniform(0.5, 2, n),
            "n": rng.integers(0, 200, n),
            "s": stratum,
            "school": np.arange(n) % 60,
            "arm": x + rng.normal(0, 2, n) > 12,
        }
    )


def linearized_se(table, scores, unit=None):
    totals = scores.groupby([table.s, table.index if unit is None else table[unit]]).sum()
    by_stratum = totals.groupby(level=0)
    return np.sqrt((by_stratum.var() * by_stratum.size()).sum())


@pytest.mark.parametrize("cluster", [None, "school"])
def test_means_totals_and_their_differences_agree_with_linearization(cluster):
    t = survey()
    options = {"columns": "x", "weights": "w", "strata": "s", "cluster": cluster, **QUICK}

    def mean(rows):
        value = np.average(t.x, weights=t.w * rows)
        return value, t.w * rows * (t.x - value) / (t.w * rows).sum()

    (a, of_a), (b, of_b), signed = mean(t.arm), mean(~t.arm), t.w * t.x * (2 * t.arm - 1)
    for statistic, compare, (value, scores) in [
        ("mean", None, mean(True)),
        ("mean", "arm", (a - b, of_a - of_b)),
        ("sum", None, (t.w @ t.x, t.w * t.x)),
        ("sum", "arm", (signed.sum(), signed)),
    ]:
        r = bw.bootstrap(t, statistic, compare=compare, **options)
        se = linearized_se(t, scores, cluster)
        assert r.estimate == pytest.approx(value)
        assert r.se == pytest.approx(se, rel=0.05)
        assert np.diff(tuple(r.interval()))[0] == pytest.approx(4 * se, rel=0.12)


def test_weighted_regressions_agree_with_statsmodels():
    t = survey()
    linear = smf.wls("y ~ x", t, weights=t.w).fit(cov_type="HC1")
    r = bw.bootstrap(t, "y ~ x", weights="w", **QUICK)
    assert list(r.estimate) == pytest.approx(list(linear.params))
    assert list(r.se) == pytest.approx(list(linear.bse), rel=0.06)
    family = pytest.importorskip("statsmodels.api").families.Binomial()
    logistic = smf.glm("won ~ x", t, var_weights=t.w, family=family).fit()
    r = bw.bootstrap(t, bw.logistic("won ~ x"), weights="w", seed=1, B=200)
    assert list(r.estimate) == pytest.approx(list(logistic.params), rel=1e-5)


@pytest.mark.parametrize("statistic", [s for s in COLUMNS if s != "sum"], ids=str)
def test_whole_weights_estimate_what_repeated_rows_do_and_equal_ones_change_nothing(statistic):
    t, options = survey(), {"columns": COLUMNS[statistic], "seed": 1, "B": 200}
    weighted = bw.bootstrap(t, statistic, weights="n", **options)
    repeated = bw.bootstrap(t.loc[t.index.repeat(t.n)], statistic, method="percentile", **options)
    assert np.allclose(weighted.estimate, repeated.estimate, rtol=0.02)
    assert np.isfinite(weighted.summary()[["low", "high"]]).all(axis=None)
    equal = bw.bootstrap(t.assign(w=7), statistic, weights="w", **options)
    assert equal.summary().equals(bw.bootstrap(t, statistic, **options).summary())


def test_a_function_gets_the_weights_by_either_name():
    t, options = survey(), {"columns": "x", "weights": "w", "seed": 1, "B": 1000}
    named = bw.bootstrap(t, "sum", **options)
    for function in (
        lambda x, weights: np.dot(x, weights),
        lambda x, *, sample_weight=None: np.sum(
            x * (1 if sample_weight is None else sample_weight)
        ),
    ):
        r = bw.bootstrap(t, function, **options)
        assert r.estimate == pytest.approx(named.estimate)
        assert r.se == pytest.approx(named.se, rel=0.1)
    with pytest.raises(ValueError, match="sample_weight"):
        bw.bootstrap(t, lambda x: x.mean(), **options)


def test_extremes_count_every_row_that_has_weight():
    data = {"x": [0, 1, *range(5, 25)], "w": [0, 0.001, *[1] * 20]}
    assert bw.bootstrap(data, "min", weights="w", **QUICK).estimate == 1


def test_formulas_for_equal_weights_refuse():
    r = bw.bootstrap(survey(), columns="won", weights="w", **QUICK)
    for method in ("t", "wilson"):
        with pytest.raises(ValueError, match="equal weights"):
            r.interval(method=method)


@pytest.mark.parametrize(
    ("role", "value", "problem"),
    [("weights", -1, "negative"), ("weights", None, "missing"), ("counts", 0.5, "a fraction")],
)
def test_a_bad_amount_is_named(role, value, problem):
    t = pd.DataFrame({"x": [1, 2, 3], "k": [1, value, 2]}, index=list("abc"))
    with pytest.raises(ValueError, match=f"{role}='k': row 'b' is {problem}"):
        bw.bootstrap(t, **{role: "k"})


@pytest.mark.parametrize("statistic", COLUMNS, ids=str)
def test_counts_agree_with_repeated_rows(statistic):
    t, options = survey(), {"columns": COLUMNS[statistic], "seed": 1, "B": 400}
    counted = bw.bootstrap(t, statistic, counts="n", **options)
    repeated = bw.bootstrap(t.loc[t.index.repeat(t.n)], statistic, **options)
    assert counted.n == repeated.n == t.n.sum()
    assert np.allclose(counted.estimate, repeated.estimate, rtol=1e-6)
    assert np.allclose(counted.se, repeated.se, rtol=0.2)
    ours, theirs = (r.summary()[["low", "high"]].to_numpy() for r in (counted, repeated))
    assert (1.5 * np.asarray(repeated.se) > np.abs(ours - theirs).T).all()


@pytest.mark.parametrize(
    "design",
    [{"strata": "s"}, {"cluster": "school"}, {"weights": "w"}, {"by": "s"}, {"compare": "arm"},
     {"compare": "arm", "cluster": "school"}, {"compare": "arm", "weights": "w", "strata": "s"}],
    ids=str,
)  # fmt: skip
@pytest.mark.parametrize("statistic", ["mean", "sum"])
def test_counts_compose(statistic, design):
    t = survey().assign(n=lambda d: d.n * np.where(d.s == 0, 3, 1))
    options = {"columns": "x", "seed": 1, "B": 1000, **design}
    counted = bw.bootstrap(t, statistic, counts="n", **options)
    repeated = bw.bootstrap(t.loc[t.index.repeat(t.n)], statistic, **options)
    assert np.allclose(counted.estimate, repeated.estimate)
    assert np.allclose(counted.se, repeated.se, rtol=0.1)


def test_formulas_use_the_total_of_the_counts():
    r = bw.bootstrap({"won": [1, 0], "n": [7, 5_000_000_000]}, counts="n", **QUICK)
    assert r.n == 5_000_000_007
    assert tuple(r.interval()) == pytest.approx(
        proportion_confint(7, r.n, method="wilson"), 1e-6, 0
    )
    t = survey()
    rows = t.loc[t.index.repeat(t.n)]
    r = bw.bootstrap(t, columns="x", counts="n", **QUICK)
    expected = stats.ttest_1samp(rows.x, 0).confidence_interval()
    assert tuple(r.interval(method="t")) == pytest.approx(tuple(expected))
    ends = bw.bootstrap(t, "y ~ x", counts="n", **QUICK)["x"].interval(method="t")
    assert tuple(ends) == pytest.approx(tuple(smf.ols("y ~ x", rows).fit().conf_int().loc["x"]))


def test_a_function_has_a_limit_on_counts():
    with pytest.raises(ValueError, match="5,000,000"):
        bw.bootstrap({"x": [1, 2], "n": [1e9, 1e9]}, lambda x: x.mean(), counts="n")


def test_dropped_rows_are_counted_by_their_counts():
    r = bw.bootstrap({"x": [1, 2, None], "n": [10**6, 10**6, 500]}, counts="n", **QUICK)
    assert (r.n, r.dropped) == (2_000_000, 500)
    assert any("500 of 2,000,500 rows" in note.text for note in r.notes)


@pytest.mark.parametrize("statistic", ["sum", {"total": ("y", "sum")}])
@pytest.mark.parametrize(
    "design",
    [{}, {"weights": "w"}, {"counts": "c"}, {"strata": "g"}, {"by": "g"}, {"compare": "g"}],
    ids=str,
)
@pytest.mark.parametrize("n", [200, 1_000])
def test_a_missing_value_counts_for_nothing_in_a_sum_and_in_its_error(statistic, design, n):
    rng = np.random.default_rng(n)
    y = np.where(rng.random(n) < 0.2, np.nan, rng.normal(10, size=n))
    roles = {"w": 1 + rng.random(n) / 9, "c": rng.integers(200, 220, n), "g": np.arange(n) % 2}
    gaps, zeros = (
        bw.bootstrap({"y": own} | roles, statistic, columns="y", seed=1, **design).summary()
        for own in (y, np.nan_to_num(y))
    )
    np.testing.assert_allclose(gaps.estimate, zeros.estimate)
    np.testing.assert_allclose(gaps.se, zeros.se, rtol=0.04)
    np.testing.assert_allclose(gaps.high - gaps.low, zeros.high - zeros.low, rtol=0.08)


def test_a_sum_with_missing_values_is_not_studentized_as_if_it_had_none():
    y = np.where(np.arange(200) % 5, np.random.default_rng(0).normal(10, size=200), np.nan)
    with pytest.raises(ValueError, match="number of rows that have a value varies"):
        bw.bootstrap(y, "sum", B=500).interval("studentized")


@pytest.mark.parametrize(
    "formula",
    [
        "scale(y) ~ x",
        "y ~ I(x > np.quantile(x, 0.7))",
        "y ~ I(x - np.nanmean(x))",
        "y ~ x.rank()",
        "y ~ I(x / x.var())",
    ],
)
def test_a_formula_that_learns_from_the_rows_sees_their_counts(formula, frame):
    table = frame.assign(k=(200 * frame.x**2).astype(int))
    counted = bw.bootstrap(table, formula, counts="k", B=20)
    repeated = bw.bootstrap(table.loc[table.index.repeat(table.k)], formula, B=20)
    assert counted.n > 20_000
    np.testing.assert_allclose(counted.estimate, repeated.estimate)
