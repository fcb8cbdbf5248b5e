"""The resampling intervals, against SciPy and their definitions."""

from functools import partial
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import bootwidget as bw
from harness.functions import own, own_mean

boot = partial(bw.bootstrap, B=999, seed=1)
X, Y, Z = np.random.default_rng(1).lognormal(size=(3, 45))
PAIR = {"x": X, "y": X + Y}


def auc(label, score):
    return (score[label == 1][:, None] > score[label == 0]).mean()


def spearman(x, y):
    return np.corrcoef(stats.rankdata(x), stats.rankdata(y))[0, 1]


def scipy_interval(result, samples, plain, method, *, paired=False, **options):
    return stats.bootstrap(
        samples,
        plain,
        paired=paired,
        vectorized=False,
        method=method,
        n_resamples=0,
        bootstrap_result=SimpleNamespace(bootstrap_distribution=np.array(result.replicates)),
        **options,
    ).confidence_interval


CASES = {
    "mean": (X, "mean", {}, np.mean),
    "sd": (X, "sd", {}, partial(np.std, ddof=1)),
    "skewness": (X, "skewness", {}, lambda x: np.mean(((x - x.mean()) / x.std()) ** 3)),
    "median": (X, "median", {}, np.median),
    "quantile": (X, bw.quantile(0.75), {}, partial(np.quantile, q=0.75)),
    "trimmed": (X, bw.trimmed_mean(0.2), {}, lambda x: stats.trim_mean(x, 0.2)),
    "function": (X, lambda x: np.log(x).mean(), {}, lambda x: np.log(x).mean()),
    "batched function": (X, own(np.var), {}, np.var),
    "ratio": (PAIR, "ratio", {}, lambda x, y: x.sum() / y.sum()),
    "correlation": (PAIR, "correlation", {}, lambda x, y: np.corrcoef(x, y)[0, 1]),
    "spearman": (PAIR, "spearman", {}, spearman),
    "auc": ({"label": X + Y > 2.5, "score": X}, "auc", {}, auc),
    "slope": (PAIR, "y ~ x", {}, lambda x, y: np.polyfit(x, y, 1)[0]),
    "difference": (X, "mean", {"versus": Z[:20]}, lambda a, b: a.mean() - b.mean()),
    "ratio of sds": (
        X,
        "sd",
        {"versus": Z[:20], "contrast": "ratio"},
        lambda a, b: a.std(ddof=1) / b.std(ddof=1),
    ),
    "lift of functions": (
        X,
        np.mean,
        {"versus": Z[:20], "contrast": "lift"},
        lambda a, b: a.mean() / b.mean() - 1,
    ),
}


@pytest.mark.parametrize("method", ["percentile", "basic", "bca"])
@pytest.mark.parametrize("case", CASES)
def test_the_same_replicates_give_scipy_s_interval(case, method):
    data, statistic, options, plain = CASES[case]
    result = boot(data, statistic, **options)
    result = result[result.terms[-1]]
    paired = isinstance(data, dict)
    samples = tuple(data.values()) if paired else (data, options.get("versus"))[: 1 + bool(options)]
    for level, alternative in [(0.95, "two-sided"), (0.8, "less"), (0.9, "greater")]:
        settings = {"paired": paired, "confidence_level": level, "alternative": alternative}
        expected = scipy_interval(result, samples, plain, method, **settings)
        ours = result.interval(method, level, alternative)
        np.testing.assert_allclose(list(ours), expected, rtol=1e-9)


@pytest.mark.parametrize(
    ("statistic", "plain"), [("mean", np.mean), ("iqr", stats.iqr), (own(np.std), np.std)]
)
def test_bca_leaves_out_whole_clusters_of_each_arm(statistic, plain, frame):
    result = boot(frame, statistic, columns="x", compare="arm", cluster="user")
    rows_of = {user: rows.x.to_numpy() for user, rows in frame.groupby("user")}

    def difference(new, control):
        a, b = (np.concatenate([rows_of[user] for user in users]) for users in (new, control))
        return plain(a) - plain(b)

    expected = scipy_interval(result, (np.arange(1, 24, 2), np.arange(0, 24, 2)), difference, "bca")
    np.testing.assert_allclose(list(result.interval("bca")), expected, rtol=1e-9)


def test_bca_treats_each_stratum_as_a_sample(frame):
    frame = frame.iloc[:70]
    result = boot(frame, "sd", columns="x", strata="region")
    samples = [rows.x.to_numpy() for _, rows in frame.groupby("region")]
    expected = scipy_interval(result, samples, lambda *x: np.concatenate(x).std(ddof=1), "bca")
    np.testing.assert_allclose(list(result.interval("bca")), expected, rtol=1e-9)


def test_each_group_has_its_own_bca(frame):
    result = boot(frame, columns="x", by="region")
    low, high = result.interval("bca")
    for region, rows in frame.groupby("region"):
        expected = scipy_interval(result[region], (rows.x.to_numpy(),), np.mean, "bca")
        np.testing.assert_allclose([low[region], high[region]], expected, rtol=1e-9)
        np.testing.assert_allclose(list(result[region].interval("bca")), expected, rtol=1e-9)


def test_a_grouped_jackknife_comes_close_to_the_full_one(rng):
    x = rng.exponential(size=3_000)
    result = boot(x, own_mean)
    expected = scipy_interval(result, (x,), np.mean, "bca")
    np.testing.assert_allclose(list(result.interval("bca")), expected, atol=0.1 * result.se)


def test_the_normal_interval_has_no_bias_shift():
    result = boot(X, "sd")
    assert result.se == pytest.approx(result.replicates.std(ddof=1))
    assert result.bias == pytest.approx(result.replicates.mean() - X.std(ddof=1))
    expected = stats.norm.interval(0.9, result.estimate, result.se)
    assert list(result.interval("normal", 0.9)) == pytest.approx(expected)


@pytest.mark.parametrize("method", ["auto", "studentized", "expanded", "normal_t", "calibrated"])
def test_small_sample_methods_come_close_to_t_on_normal_data(method):
    x = stats.norm.ppf((np.arange(12) + 0.5) / 12)
    ours = boot(x, B=20_000).interval(method)
    assert list(ours) == pytest.approx(stats.t.interval(0.95, 11, 0, stats.sem(x)), rel=0.12)


def test_a_function_is_studentized_by_a_bootstrap_within_the_bootstrap():
    nested, formula = (
        boot(X, each, B=5_000).interval("studentized") for each in (own_mean, "mean")
    )
    assert list(nested) == pytest.approx(list(formula), abs=0.06 * (formula.high - formula.low))


def test_the_calibrated_interval_agrees_with_a_plain_double_bootstrap(rng):
    x = stats.lognorm.ppf((np.arange(20) + 0.5) / 20, 1)
    outer = rng.choice(x, (4_000, len(x)))
    weights = rng.multinomial(len(x), np.full(len(x), 1 / len(x)), 2_000) / len(x)
    ranks = (outer @ weights.T < x.mean()).mean(axis=1)
    expected = np.quantile(
        rng.choice(x, (50_000, len(x))).mean(axis=1), np.quantile(ranks, [0.1, 0.9])
    )
    ours = [boot(x, B=20_000, seed=seed).interval("calibrated", 0.8) for seed in range(5)]
    assert np.mean(ours, axis=0) == pytest.approx(expected, abs=0.05 * np.ptp(expected))


@pytest.mark.parametrize("method", ["auto", "percentile", "normal", "bca", "studentized"])
def test_a_quarter_of_the_rows_doubles_the_width(method, rng):
    x = rng.normal(size=200)
    part, whole = (boot(x, fraction=share, B=5_000).interval(method) for share in (0.25, 1))
    assert (part.high - part.low) / (whole.high - whole.low) == pytest.approx(2, rel=0.1)


def test_auto_names_the_method_whose_interval_it_gives(frame):
    groups = pd.concat([frame, frame.iloc[:3].assign(region="tiny")])
    result = boot(groups, columns="x", by="region")
    for term, row in result.summary().iterrows():
        assert row.method != "auto"
        assert result[term].interval().method == row.method
        assert list(result[term].interval(row.method)) == pytest.approx([row.low, row.high])


@pytest.mark.parametrize(
    ("statistic", "options", "method", "reason"),
    [
        ("median", {}, "t", "means"),
        ("mean", {}, "wilson", "proportion"),
        ("mean", {}, "order", "quantile"),
        ("mean", {"cluster": "user"}, "t", "clusters"),
        ("median", {"cluster": "user"}, "order", "clusters"),
        ("mean", {"scheme": bw.blocks(5)}, "bca", "blocks"),
        ("mean", {"scheme": bw.blocks(5)}, "t", "series"),
        ("mean", {"fraction": 0.5}, "calibrated", "fraction"),
    ],
)
def test_a_named_method_is_refused_and_never_swapped(statistic, options, method, reason, frame):
    result = boot(frame, statistic, columns="x", method=method, **options)
    for ask in (result.interval, result.test):
        with pytest.raises(ValueError, match=reason):
            ask()
    row = result.summary().iloc[0]
    assert row.method == method
    assert np.isnan([row.low, row.high]).all()
    assert np.isfinite(list(result.interval("percentile"))).all()
