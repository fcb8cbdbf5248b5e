"""Weighted and paired quantiles, counted rows and ROC curves of many rows, against plain loops."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import bootwidget as bw
from bootwidget.engine.schemes.thresholds import Thresholds
from bootwidget.engine.schemes.together import WatchedQuantiles

N = 9_000


def sampler_of(result):
    return result._analysis.source.by_metric[0].draws.samplers[0]


def assert_alike(ours, theirs):
    """Each term's distribution, and that of a difference, which shows their dependence."""
    a, b = (np.atleast_2d(np.transpose(each)).round(9) for each in (ours, theirs))
    for one, other in [*zip(a, b, strict=True), (a[0] - a[-1], b[0] - b[-1])]:
        assert stats.ks_2samp(one.round(9), other.round(9), method="asymp").pvalue > 0.0005


@pytest.fixture(scope="module")
def df():
    rng, user = np.random.default_rng(3), np.arange(N) // 2
    x = np.exp(rng.normal(size=N) + 0.5 * rng.normal(size=N)[user])
    return pd.DataFrame(
        {
            "x": x,
            "y": x * rng.lognormal(0, 0.1, N),
            "w": rng.lognormal(0, 0.3, N) * np.minimum(x, 4) * (rng.random(N) < 0.9),
            "holes": np.where(rng.random(N) < 0.2, np.nan, x),
            "user": user,
            "site": user % 3,
            "arm": rng.integers(2, size=N),
        }
    )


QUANTILES = {
    "weights": ("iqr", {"weights": "w"}),
    "weights, design": ("median", {"weights": "w", "cluster": "user", "strata": "site"}),
    "weights, arms": (bw.quantile(0.9), {"weights": "w", "compare": "arm"}),
    "weights, extreme": ("min", {"weights": "w", "fraction": 0.5}),
    "weights, metrics": (["median", "mean"], {"weights": "w", "columns": ["x", "holes"]}),
    "clusters, extreme": ("max", {"cluster": "user"}),
    "pairs": ("median", {"versus": "y", "contrast": "lift"}),
    "pairs, weights": ("median", {"versus": "y", "weights": "w"}),
    "shared arms": (bw.quantile(0.2), {"compare": "arm", "cluster": "user"}),
}


@pytest.mark.filterwarnings("ignore::bootwidget.BootstrapWarning")
@pytest.mark.parametrize("name", QUANTILES)
def test_a_window_cannot_be_told_from_drawing_every_row(df, name):
    statistic, options = QUANTILES[name]
    options = {"columns": "x", "method": "percentile", "B": 1_500, **options}
    quick = bw.bootstrap(df, statistic, seed=1, **options)
    assert isinstance(sampler_of(quick), WatchedQuantiles)
    plain = bw.bootstrap(df, statistic, seed=2, scheme="plain", **options)
    assert_alike(quick.replicates, plain.replicates)


def test_weighted_and_paired_medians_are_those_of_a_plain_loop(df, rng):
    df = df.sort_values("x")
    x, y, w = (df[name].to_numpy() for name in "xyw")
    weighted, paired = [], []
    for _ in range(1_000):
        rows = rng.integers(N, size=N)
        running = (np.bincount(rows, minlength=N) * w).cumsum()
        weighted.append(x[running.searchsorted(running[-1] / 2)])
        paired.append(np.median(x[rows]) - np.median(y[rows]))
    options = {"columns": "x", "seed": 1, "B": 3_000}
    assert_alike(bw.bootstrap(df, "median", weights="w", **options).replicates, weighted)
    assert_alike(bw.bootstrap(df, "median", versus="y", **options).replicates, paired)


@pytest.fixture(scope="module")
def tallies():
    rng, n = np.random.default_rng(4), 1_200
    x = rng.lognormal(size=n)
    return pd.DataFrame(
        {
            "x": x,
            "y": x + rng.standard_t(3, n),
            "sparse": x * (rng.random(n) < 0.3),
            "few": rng.integers(1, 60, n),
            "many": 1 + (rng.lognormal(8, 2, n) / x).astype(int),
            "giant": np.where(np.arange(n) < 2, 10**12, rng.integers(1, 10**6, n)),
            "site": np.arange(n) % 2,
        }
    )


COUNTED = {
    "few": ("mean", {"counts": "few"}),
    "many": ("sd", {"counts": "many", "fraction": 0.5}),
    "giant": ("mean", {"counts": "giant"}),
    "sparse": ("mean", {"counts": "many", "columns": "sparse"}),
    "strata": ("y ~ x", {"counts": "many", "strata": "site", "columns": None}),
    "metrics": ("mean", {"counts": "many", "columns": ["x", "y"]}),
    "median": ("median", {"counts": "few"}),
    "quantiles": (bw.quantile([0.1, 0.5]), {"counts": "few", "fraction": 0.5}),
}


@pytest.mark.parametrize("name", COUNTED)
def test_many_counted_rows_cannot_be_told_from_a_multinomial(tallies, name):
    statistic, options = COUNTED[name]
    options = {"columns": "x", "method": "percentile", "B": 2_000, **options}
    quick = bw.bootstrap(tallies, statistic, seed=1, **options)
    plain = bw.bootstrap(tallies, statistic, seed=2, scheme="plain", **options)
    assert sampler_of(quick).cost < sampler_of(plain).cost / 2
    scale = np.asarray(plain.se)
    assert_alike(
        *(
            (np.asarray(each.replicates) - np.asarray(plain.estimate)) / scale
            for each in (quick, plain)
        )
    )


@pytest.mark.parametrize("counts", ["few", "many"])
def test_a_mean_of_counted_rows_has_its_exact_moments(tallies, counts):
    x, copies = tallies.x.to_numpy(), tallies[counts].to_numpy()
    result = bw.bootstrap(x, counts=copies, B=200_000, seed=1, method="studentized")
    assert sampler_of(result).approximates
    deviations = x - np.average(x, weights=copies)
    second, third = (np.average(deviations**k, weights=copies) for k in (2, 3))
    se = np.sqrt(second / copies.sum())
    assert result.bias == pytest.approx(0, abs=0.008 * se)
    assert result.se == pytest.approx(se, rel=0.006)
    skew = third / second**1.5 / np.sqrt(copies.sum())
    assert stats.skew(result.replicates) == pytest.approx(skew, abs=0.02)
    assert result._distribution.pivots.se[0].mean() == pytest.approx(se, rel=0.002)


@pytest.mark.parametrize("strata", [None, "ill"])
@pytest.mark.parametrize("digits", [1, 9])
def test_a_roc_curve_of_many_rows_is_that_of_a_plain_loop(digits, strata, rng):
    """The rounded scores make wide ties between the classes, among others that are not tied."""
    ill = rng.random(4_500) < 0.9
    score = rng.normal(ill)
    score = np.where(rng.random(len(ill)) < 0.7, score.round(digits - 1), score)
    rates = [0, 0.002, 0.1, 0.101, 0.15, 0.3, 0.5, 0.99, 1]
    data = {"ill": ill, "score": score}
    result = bw.bootstrap(data, bw.roc(rates), strata=strata, B=4_000, seed=1)
    assert isinstance(sampler_of(result), Thresholds)
    kinds, looped = np.unique(-score, return_inverse=True)[1], []
    pools = [np.flatnonzero(ill), np.flatnonzero(~ill)] if strata else [np.arange(len(ill))]
    for _ in range(1_500):
        rows = np.concatenate([rng.choice(pool, len(pool)) for pool in pools])
        false, true = (np.r_[0, np.bincount(kinds[rows], ill[rows] == k).cumsum()] for k in (0, 1))
        looped.append(np.interp(np.add(rates, 1e-13), false / false[-1], true / true[-1]))
    assert_alike(result.replicates, looped)
    assert_alike(*(np.diff(each)[:, 2:5] for each in (result.replicates, looped)))


def test_a_roc_curve_fails_on_a_resample_without_a_class(rng):
    data = {"ill": np.arange(5_000) > 1, "score": rng.normal(size=5_000)}
    result = bw.bootstrap(data, bw.roc([0.5]), seed=1)
    assert result.failed / result.B == pytest.approx(np.exp(-2), abs=0.015)
