"""The one-pass approximation, against exact distributions and against drawing every row."""

import pickle

import numpy as np
import pandas as pd
import pytest
from scipy import signal, stats

import bootwidget as bw
from bootwidget.engine.one_pass.error import MOST_ERROR

pytestmark = pytest.mark.filterwarnings("ignore::bootwidget.BootstrapWarning")

COUNTS = {
    "poisson": lambda rng: rng.poisson(30, 8_000),
    "geometric": lambda rng: rng.geometric(0.05, 30_000),
    "lognormal": lambda rng: np.round(10 * rng.lognormal(size=12_000)),
    "sparse": lambda rng: rng.geometric(0.1, 150_000) * (rng.random(150_000) < 0.03),
    "pareto": lambda rng: np.minimum(np.round(5 * rng.pareto(1.2, 20_000)), 3_000),
    "refined": lambda rng: np.round(30 * rng.lognormal(size=4_500)),
    "outlier": lambda rng: np.append(rng.poisson(50, 10_000), 4_000),
}


def sampler_of(result):
    return result._analysis.source.by_metric[0].draws.samplers[0]


def characteristic(values, t):
    distinct, counts = np.unique_counts(values)
    return np.exp(1j * np.multiply.outer(t, distinct)) @ (counts / counts.sum())


def banded_characteristic(x, stratum, t):
    """Of the sum that the bands give, exactly: Poisson counts, conditioned on their total."""
    centre, total, first = x.mean(), np.ones(1), 0
    for band, few in [(None, 0), *stratum.bands]:
        size = stratum.real_units if band is None else band.size
        reach = int(6 * size**0.5) + 6
        k = np.arange(max(0, size - reach), size + reach)
        if band is None:
            given = characteristic(x[stratum._real] - centre, t) ** k if size else 1
        elif band.members is None:
            given = np.exp(1j * t * k * (np.median(x) - centre))
        else:
            own, stretch, shrunk = x[band.members], np.cbrt(size / few), t * np.sqrt(k / size)
            real = characteristic(own - own.mean(), stretch * shrunk) ** few
            normal = -0.5 * shrunk**2 * own.var() * (size - stretch**2 * few)
            given = real * np.exp(normal + 1j * t * k * (own.mean() - centre))
        total, first = signal.fftconvolve(total, stats.poisson.pmf(k, size) * given), first + k[0]
    return total[len(x) - first] / stats.poisson.pmf(len(x), len(x))


@pytest.mark.parametrize("name", COUNTS)
def test_the_error_in_any_probability_is_within_its_bound(name):
    x = COUNTS[name](np.random.default_rng(1)).astype(float)
    sampler = sampler_of(bw.bootstrap(x, B=2, seed=1))
    assert sampler.approximates
    (stratum,), sd = sampler.one_pass._strata, x.std() * len(x) ** 0.5
    step = 0.25
    t = np.arange(step / 2, 40, step) / sd
    ideal = characteristic(x - x.mean(), t) ** len(x)
    t, ideal = (each[: np.flatnonzero(np.abs(ideal) > 1e-10)[-1] + 4] for each in (t, ideal))
    gap = np.array([banded_characteristic(x, stratum, one) for one in t]) - ideal
    # Gil-Pelaez's inversion, of the difference.
    waves = np.exp(-1j * np.outer(np.linspace(-5, 5, 201) * sd, t))
    distance = np.abs((waves * gap / (t * sd)).imag.sum(axis=1)).max() * step / np.pi
    assert distance < MOST_ERROR


@pytest.mark.parametrize("name", COUNTS)
def test_replicates_follow_the_exact_distribution_on_its_lattice(name):
    x = COUNTS[name](np.random.default_rng(2)).astype(int)
    sums = bw.bootstrap(x, B=100_000, seed=1, method="percentile").replicates * len(x)
    np.testing.assert_allclose(sums, sums.round(), atol=1e-5)
    size = 1 << 18
    least = x.sum() - size // 2
    exact = np.fft.irfft(np.fft.rfft(np.bincount(x) / len(x), size) ** len(x), size)
    found = np.bincount(sums.round().astype(int) - least, minlength=size) / len(sums)
    assert np.abs(np.cumsum(found - np.roll(exact, -least))).max() < 1.8 / len(sums) ** 0.5


@pytest.fixture(scope="module")
def df():
    rng, n = np.random.default_rng(3), 16_000
    x = rng.lognormal(size=n)
    return pd.DataFrame(
        {
            "x": x,
            "y": x + rng.standard_t(3, n),
            "twin": x + 1e-8 * rng.normal(size=n),
            "almost": x + (rng.random(n) < 0.001),
            "cauchy": rng.standard_cauchy(n),
            "sparse": x * (rng.random(n) < 0.03),
            "holes": np.where(rng.random(n) < 0.2, np.nan, x),
            "user": np.where(np.arange(n) < 2_000, rng.integers(3, size=n), np.arange(n)),
            "site": np.minimum(np.arange(n) // 5_330, 3),
            "arm": rng.integers(2, size=n),
        }
    )


CASES = {
    "cauchy": ("mean", {"columns": "cauchy"}),
    "sparse": ("sd", {"columns": "sparse"}),
    "correlation": ("correlation", {"columns": ["x", "y"]}),
    "cancelling": ("ratio", {"columns": ["twin", "x"]}),
    "rarely differing": ("ratio", {"columns": ["almost", "x"]}),
    "giant clusters": ("mean", {"columns": "y", "cluster": "user"}),
    "strata": ("mean", {"columns": "x", "strata": "site"}),
    "shared arms": ("mean", {"columns": "x", "cluster": "user", "compare": "arm"}),
    "fraction": ("mean", {"columns": "x", "fraction": 0.5}),
    "metrics": ("mean", {"columns": ["x", "holes"]}),
    "with quantiles": (["mean", "median", "iqr"], {"columns": "x"}),
}


@pytest.mark.parametrize("name", CASES)
def test_it_cannot_be_told_from_drawing_every_row(df, name):
    statistic, options = CASES[name]
    options = {**options, "B": 3_000, "method": "percentile"}
    quick = bw.bootstrap(df, statistic, seed=1, **options)
    plain = bw.bootstrap(df, statistic, seed=2, scheme="plain", **options)
    assert not sampler_of(plain).approximates
    a, b = (np.atleast_2d(each.replicates.T) for each in (quick, plain))
    # The difference of two terms shows whether they depend on each other as they should.
    for ours, theirs in [*zip(a, b, strict=True), (a[0] - a[-1], b[0] - b[-1])]:
        assert stats.ks_2samp(ours, theirs, method="asymp").pvalue > 0.001


def test_a_quantile_drawn_with_sums_has_its_exact_distribution():
    x = np.random.default_rng(4).lognormal(size=20_001)
    result = bw.bootstrap(x, ["mean", "median"], B=5_000, seed=1, method="percentile")
    ranks = np.searchsorted(np.sort(x), result.replicates[:, 1])
    grid = np.arange(9_700, 10_300)
    exact = stats.binom.sf(10_000, len(x), (grid + 1) / len(x))
    assert np.abs((ranks[:, None] <= grid).mean(axis=0) - exact).max() < 1.8 / 5_000**0.5
    theory = np.corrcoef(x, x > np.median(x))[0, 1]
    assert np.corrcoef(result.replicates.T)[0, 1] == pytest.approx(theory, abs=0.04)


@pytest.mark.parametrize(
    "design", [{"cluster": "id"}, {"strata": "site"}, {"cluster": "id", "strata": "site"}]
)
def test_a_quantile_of_many_clusters_or_strata_is_that_of_a_plain_loop(design):
    rng, ids = np.random.default_rng(6), np.arange(12_000) // 2
    x = rng.normal(size=6_000)[ids] + ids // 2_000 + 0.3 * rng.normal(size=len(ids))
    data = {"x": x, "id": ids, "site": ids // 2_000}
    result = bw.bootstrap(data, bw.quantile(0.7), columns="x", B=4_000, seed=1, **design)
    assert sampler_of(result).approximates
    units = x.reshape(3 if "strata" in design else 1, -1, 2 if "cluster" in design else 1)
    looped = [np.quantile([rng.choice(own, len(own)) for own in units], 0.7) for _ in range(1_000)]
    assert stats.ks_2samp(result.replicates, looped, method="asymp").pvalue > 0.001


def test_totals_of_many_groups_vary_as_in_one_sample():
    rng, n = np.random.default_rng(7), 40_000
    x, group, site = rng.gamma(4, size=n), rng.integers(12, size=n) // 2 * 2, np.arange(n) % 2
    group = np.where(site, group, np.minimum(group, 4))
    data = {"x": x, "group": group, "site": site}
    result = bw.bootstrap(data, "sum", by="group", strata="site", seed=1)
    parts = x * (group == np.unique(group)[:, None])
    theory = sum(np.cov(parts[:, site == each]) * n / 2 for each in (0, 1))
    np.testing.assert_allclose(np.cov(result.replicates.T), theory, atol=0.04 * theory.max())


def test_a_resample_without_a_rare_category_fails():
    rng, n = np.random.default_rng(5), 60_000
    kind = np.where(np.arange(n) < 2, "rare", rng.choice(["a", "b"], n))
    result = bw.bootstrap({"y": rng.normal(size=n), "kind": kind}, "y ~ kind", B=4_000, seed=1)
    assert sampler_of(result).approximates
    assert result.failed.iloc[-1] / result.B == pytest.approx(np.exp(-2), abs=0.02)
    assert result.failed.iloc[1] == 0


@pytest.mark.parametrize("statistic", ["mean", "sd"])
def test_each_resample_has_a_standard_error_of_its_own(df, statistic):
    def errors(**options):
        result = bw.bootstrap(df.x, statistic, B=4_000, method="studentized", **options)
        return result.replicates, result._distribution.pivots.se[0]

    (values, se), (plain_values, plain_se) = errors(seed=1), errors(seed=2, scheme="plain")
    assert se.mean() == pytest.approx(plain_se.mean(), rel=0.02)
    assert np.polyfit(values, se, 1)[0] == pytest.approx(
        np.polyfit(plain_values, plain_se, 1)[0], rel=0.15
    )


def test_the_seed_promises_hold(df, monkeypatch):
    first = bw.bootstrap(df.x, B=12_000, seed=1)
    assert sampler_of(first).approximates
    monkeypatch.setenv("BOOTWIDGET_NUMBA", "0")
    for options in ({"workers": 1}, {"workers": 3}, {"method": "studentized"}):
        again = bw.bootstrap(df.x, B=7_000, seed=1, **options)
        np.testing.assert_allclose(again.replicates, first.replicates[:7_000], rtol=1e-12)
    assert pickle.loads(pickle.dumps(first)) == first


def test_small_data_draw_every_row(df):
    few = df.x.head(3_000)
    assert bw.bootstrap(few, B=200, seed=1) == bw.bootstrap(few, B=200, seed=1, scheme="plain")
