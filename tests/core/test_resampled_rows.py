"""Whichever path drew a replicate, its rows can be had, and plain code gets the same from them."""

from functools import partial

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy import stats

import bootwidget as bw

boot = partial(bw.bootstrap, B=230, seed=1, method="percentile", scheme="plain")
REPLICATES = (0, 1, 57, 229)


def table(n, distinct=None):
    rng = np.random.default_rng(n)
    x, noise = rng.lognormal(0, 0.5, distinct or n), rng.normal(size=distinct or n)
    won = np.arange(len(x)) % 2 == (x + noise > 2)
    rows = pd.DataFrame({"x": x, "y": 3 + x + noise, "won": won})
    if distinct:
        rows = rows.sample(n, replace=True, random_state=1, ignore_index=True)
    user = rng.integers(max(12, n // 3), size=n)
    return rows.assign(user=user, region=user % 3, arm=rng.integers(2, size=n))


def drawn_rows(result, replicate, cell=0):
    """The rows of a replicate, and for each the number of the draw that brought it in."""
    run = result._analysis.source
    own, units = run.plan.cells[cell], run.draws.picks(cell, replicate)
    sizes = 1 if own.layout.clusters is None else own.layout.clusters[units]
    return own.source_rows(own.layout.rows_of(units)), np.repeat(np.arange(len(units)), sizes)


def predictors(d):
    return np.c_[np.ones(len(d)), d.x]


def auc(d):
    return stats.mannwhitneyu(d.x[d.won], d.x[~d.won]).statistic / d.won.sum() / (~d.won).sum()


PLAIN = {
    "mean": ("mean", "x", lambda d: d.x.mean()),
    "proportion": ("proportion", "won", lambda d: d.won.mean()),
    "sd": ("sd", "x", lambda d: d.x.std()),
    "variance": ("variance", "x", lambda d: d.x.var()),
    "skewness": ("skewness", "x", lambda d: stats.skew(d.x)),
    "ratio": ("ratio", ["x", "y"], lambda d: d.x.sum() / d.y.sum()),
    "correlation": ("correlation", ["x", "y"], lambda d: d.x.corr(d.y)),
    "spearman": ("spearman", ["x", "y"], lambda d: d.x.rank().corr(d.y.rank())),
    "auc": ("auc", ["won", "x"], auc),
    "median": ("median", "x", lambda d: d.x.median()),
    "quantile": (bw.quantile(0.9), "x", lambda d: d.x.quantile(0.9)),
    "iqr": ("iqr", "x", lambda d: d.x.quantile(0.75) - d.x.quantile(0.25)),
    "min": ("min", "x", lambda d: d.x.min()),
    "max": ("max", "x", lambda d: d.x.max()),
    "trimmed": (bw.trimmed_mean(0.1), "x", lambda d: stats.trim_mean(d.x, 0.1)),
    "ols": ("y ~ x", None, lambda d: np.linalg.lstsq(predictors(d), d.y)[0]),
    "logistic": (
        bw.logistic("won ~ x"),
        None,
        lambda d: sm.Logit(d.won.to_numpy(), predictors(d)).fit(disp=False).params,
    ),
    "function": (lambda x: x.var(ddof=0), "x", lambda d: d.x.var(ddof=0)),
    "batched function": (lambda x, axis: np.var(x, axis), "x", lambda d: d.x.var(ddof=0)),
}
DESIGNS = {
    "one tile": (table(83), {}),
    "many tiles": (table(8_095), {}),
    "distinct rows": (table(900, distinct=12), {}),
    "sparse": (table(50).iloc[np.maximum(np.arange(-650, 50), 0)].reset_index(drop=True), {}),
    "fraction": (table(150), {"fraction": 0.5}),
    "clusters": (table(120), {"cluster": "user"}),
    "strata": (table(120), {"strata": "region"}),
    "many strata": (table(300).assign(region=np.arange(300) % 70), {"strata": "region"}),
    "large strata": (table(13_001), {"strata": "region"}),
    "clusters in strata": (table(120), {"cluster": "user", "strata": "region"}),
    "stationary": (table(120), {"scheme": bw.blocks(4.5)}),
    "circular": (table(120), {"scheme": bw.blocks(7, "circular")}),
    "moving": (table(120), {"scheme": bw.blocks(7, "moving")}),
}


@pytest.mark.parametrize("design", DESIGNS)
@pytest.mark.parametrize("name", PLAIN)
def test_the_rows_of_a_replicate_give_that_replicate(name, design):
    (statistic, columns, plain), (data, options) = PLAIN[name], DESIGNS[design]
    result = boot(data, statistic, columns=columns, **options)
    close = partial(np.testing.assert_allclose, rtol=1e-6 if name == "logistic" else 1e-9)
    close(result.estimate, plain(data))
    for i in REPLICATES:
        rows, _ = drawn_rows(result, i)
        close(result.replicates[i], plain(data.iloc[rows]))
        if "cluster" not in options:
            assert len(rows) == len(data) * options.get("fraction", 1)


@pytest.mark.parametrize("cluster", [None, "user"], ids=["apart", "shared clusters"])
@pytest.mark.parametrize("name", PLAIN)
def test_the_rows_of_a_comparison_give_its_replicate(name, cluster):
    (statistic, columns, plain), data = PLAIN[name], table(200)
    result = boot(data, statistic, columns=columns, compare="arm", cluster=cluster)
    for i in REPLICATES:
        cells = range(1 if cluster else 2)
        drawn = data.iloc[np.concatenate([drawn_rows(result, i, cell)[0] for cell in cells])]
        expected = plain(drawn[drawn.arm == 1]) - plain(drawn[drawn.arm == 0])
        np.testing.assert_allclose(result.replicates[i], expected, atol=1e-6)


def test_a_wide_regression_gives_the_fit_of_its_rows(rng):
    data = pd.DataFrame(rng.normal(size=(150, 31))).add_prefix("v")
    result = boot(data, "v0 ~ " + " + ".join(data.columns[1:]))
    for i in REPLICATES:
        drawn = data.to_numpy()[drawn_rows(result, i)[0]]
        fit = np.linalg.lstsq(sm.add_constant(drawn[:, 1:]), drawn[:, 0])[0]
        np.testing.assert_allclose(result.replicates[i], fit, atol=1e-9)


@pytest.mark.parametrize(
    ("statistic", "distinct"), [("mean", None), ("median", None), ("iqr", None), ("mean", 2)]
)
def test_the_rows_that_a_shortcut_skips_are_filled_in_evenly(statistic, distinct):
    data = table(40 if distinct is None else 130, distinct)
    result = boot(data.x, statistic)
    rows = np.array([drawn_rows(result, i)[0] for i in range(result.B)])
    assert stats.chisquare(np.bincount(rows.ravel(), minlength=len(data))).pvalue > 1e-3
    first, last = (data.x.to_numpy()[rows[:, place]] for place in (0, -1))
    assert stats.ttest_ind(first, last).pvalue > 1e-3


def standard(x):
    return (x - x.mean()) / x.std(ddof=0)


def correlation_influence(d):
    x, y = standard(d.x), standard(d.y)
    return (x * y - (x * y).mean() * (x * x + y * y) / 2) / len(d)


def skewness_influence(d):
    z = standard(d.x)
    return (z**3 - 3 * z - (z**3).mean() * (3 * z * z - 1) / 2) / len(d)


def ols_influence(d):
    inverse = np.linalg.pinv(predictors(d))
    return (inverse * (d.y.to_numpy() - predictors(d) @ (inverse @ d.y))).T


INFLUENCE = {
    "mean": lambda d: (d.x - d.x.mean()) / len(d),
    "proportion": lambda d: (d.won - d.won.mean()) / len(d),
    "variance": lambda d: d.x.var() * (standard(d.x) ** 2 - 1) / len(d),
    "sd": lambda d: d.x.std() * (standard(d.x) ** 2 - 1) / 2 / len(d),
    "skewness": skewness_influence,
    "ratio": lambda d: (d.x - d.y * d.x.sum() / d.y.sum()) / d.y.sum(),
    "correlation": correlation_influence,
    "ols": ols_influence,
}


def sandwich(influence, draw, stratum):
    """The SE from each row's influence: added up by draw, and centred within each stratum."""
    by_draw = pd.DataFrame(np.asarray(influence)).groupby([np.asarray(stratum), draw]).sum()
    return np.sqrt(((by_draw - by_draw.groupby(level=0).transform("mean")) ** 2).sum().to_numpy())


def se_of(result):
    result._readings.limits("studentized")
    return result._analysis.source._pivot_loop.table(
        np.arange(len(result.terms)), result.B, layer=1
    )


@pytest.mark.parametrize("design", [name for name in DESIGNS if "scheme" not in DESIGNS[name][1]])
@pytest.mark.parametrize("name", INFLUENCE)
def test_each_resample_has_the_standard_error_of_its_rows(name, design):
    (statistic, columns, _), (data, options) = PLAIN[name], DESIGNS[design]
    result = boot(data, statistic, columns=columns, **options, method="studentized", B=58)
    for i in REPLICATES[:3]:
        rows, draw = drawn_rows(result, i)
        drawn = data.iloc[rows]
        expected = sandwich(INFLUENCE[name](drawn), draw, drawn.region * ("strata" in options))
        np.testing.assert_allclose(se_of(result)[:, i], expected, rtol=1e-7)


@pytest.mark.parametrize("name", INFLUENCE)
def test_blocks_are_the_units_of_a_resample_s_standard_error(name):
    (statistic, columns, _), data = PLAIN[name], table(120)
    scheme = bw.blocks(7, "circular")
    result = boot(data, statistic, columns=columns, scheme=scheme, method="studentized")
    for i in REPLICATES:
        influence = np.asarray(INFLUENCE[name](data.iloc[drawn_rows(result, i)[0]]))
        expected = np.linalg.norm(np.add.reduceat(influence, np.arange(0, 120, 7)), axis=0)
        np.testing.assert_allclose(se_of(result)[:, i], expected, rtol=1e-7)


def test_the_standard_error_of_a_lift_respects_clusters_that_span_the_arms():
    data = table(200)
    options = {"compare": "arm", "cluster": "user", "contrast": "lift", "method": "studentized"}
    result = boot(data, "ratio", columns=["x", "y"], **options)
    for i in REPLICATES:
        rows, draw = drawn_rows(result, i)
        drawn = data.iloc[rows].reset_index(drop=True)
        sums = drawn.groupby("arm")[["x", "y"]].transform("sum")
        of_log = (2 * drawn.arm - 1) * (drawn.x / sums.x - drawn.y / sums.y)
        expected = (1 + result.replicates[i]) * sandwich(of_log, draw, 0 * draw)
        np.testing.assert_allclose(se_of(result)[:, i], expected, rtol=1e-7)


@pytest.mark.parametrize(
    ("name", "forward", "back", "slope"),
    [
        ("mean", np.positive, np.positive, np.ones_like),
        ("ratio", np.positive, np.positive, np.ones_like),
        ("ols", np.positive, np.positive, np.ones_like),
        ("sd", np.log, np.exp, np.reciprocal),
        ("correlation", np.arctanh, np.tanh, lambda r: 1 / (1 - r * r)),
    ],
)
def test_the_studentized_interval_equals_a_plain_one(name, forward, back, slope):
    (statistic, columns, plain), data = PLAIN[name], table(300)
    result = boot(data, statistic, columns=columns, B=50)

    def value_and_error(d):
        value = np.asarray(plain(d))
        return forward(value), slope(value) * np.linalg.norm(INFLUENCE[name](d), axis=0)

    estimate, error = value_and_error(data)
    pairs = [value_and_error(data.iloc[drawn_rows(result, i)[0]]) for i in range(result.B)]
    t = np.array([(value - estimate) / own for value, own in pairs])
    expected = back(estimate - np.quantile(t, [0.95, 0.05], axis=0) * error)
    np.testing.assert_allclose(list(result.interval("studentized", 0.9)), expected, rtol=1e-8)


def test_the_studentized_difference_equals_a_plain_one():
    data = table(300)
    result = boot(data, columns="x", compare="arm", B=50)

    def value_and_error(d):
        arms = d.groupby("arm").x
        return arms.mean().diff().iloc[1], np.sqrt((arms.var(ddof=0) / arms.size()).sum())

    estimate, error = value_and_error(data)
    rows = [np.r_[drawn_rows(result, i, 0)[0], drawn_rows(result, i, 1)[0]] for i in range(50)]
    values, se = np.array([value_and_error(data.iloc[one]) for one in rows]).T
    expected = estimate - np.quantile((values - estimate) / se, [0.95, 0.05]) * error
    np.testing.assert_allclose(list(result.interval("studentized", 0.9)), expected, rtol=1e-8)
