"""Permutation tests of many rows, against exact laws and against shuffling every row."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import bootwidget as bw
from bootwidget.engine.one_pass import halving
from bootwidget.studies.randomization.bands import FlippedBands, ShuffledBands, bands_of

pytestmark = pytest.mark.filterwarnings("ignore::bootwidget.BootstrapWarning")
N = 24_000


@pytest.fixture(scope="module")
def df():
    rng = np.random.default_rng(5)
    x, site = rng.lognormal(size=N), rng.integers(3, size=N)
    return pd.DataFrame(
        {
            "x": x,
            "after": x + rng.standard_t(3, N),
            "outlier": np.append(1e9, x[1:]),
            "sparse": rng.pareto(1.5, N) * (rng.random(N) < 0.05),
            "far": 1e9 + x,
            "by site": x * 3.0**site,
            "site": site,
            "arm": rng.integers(2, size=N),
            "few": rng.random(N) < 0.02 + 0.1 * site,
        }
    )


CASES = {
    "mean": ("mean", {"compare": "arm"}, {}),
    "unequal arms, lift": ("mean", {"compare": "few", "contrast": "lift"}, {}),
    "shift": ("mean", {"compare": "arm"}, {"null": 0.05}),
    "outlier": ("mean", {"columns": "outlier", "compare": "few"}, {}),
    "sparse": ("sum", {"columns": "sparse", "compare": "few"}, {}),
    "far from 0": ("mean", {"columns": "far", "compare": "few"}, {}),
    "strata": ("mean", {"columns": "by site", "compare": "few", "strata": "site"}, {}),
    "Hedges' g": ("hedges_g", {"compare": "few"}, {}),
    "Cliff's delta": ("cliffs_delta", {"compare": "few"}, {}),
    "F": ("mean", {"compare": "site"}, {"overall": True}),
    "pairs": ("mean", {"versus": "after"}, {}),
    "one mean": ("mean", {}, {"null": 1.6}),
}


@pytest.mark.parametrize("name", CASES)
def test_it_cannot_be_told_from_shuffling_every_row(df, name):
    statistic, design, options = CASES[name]
    quick, plain = (
        bw.bootstrap(
            df, statistic, **{"columns": "x", **design}, scheme=scheme, B=20, seed=1
        ).permutation_test(B=B, **options)
        for scheme, B in [("iid", 10_000), ("plain", 3_000)]
    )
    assert "one-pass" in repr(quick)
    assert "one-pass" not in repr(plain)
    assert quick.observed == pytest.approx(plain.observed, rel=1e-9, abs=1e-6 * ("far" in name))
    assert stats.ks_2samp(quick.replicates, plain.replicates, method="asymp").pvalue > 0.001


def test_an_arms_total_has_the_moments_of_sampling_without_replacement(df):
    x, k = df["sparse"].to_numpy(), int(df.few.sum())
    test = bw.bootstrap(df, columns="sparse", compare="few", B=20, seed=1).permutation_test(
        B=100_000
    )
    totals = test.replicates * k * (N - k) / N
    variance = k * (N - k) / (N - 1) * x.var()
    third = k * (N - k) * (N - 2 * k) / ((N - 1) * (N - 2)) * stats.moment(x, 3)
    assert totals.var() == pytest.approx(variance, rel=0.02)
    assert stats.skew(totals) == pytest.approx(third / variance**1.5, abs=0.03)


def test_cliffs_delta_gives_the_p_value_of_mann_and_whitney(df):
    x, y = df.x[df.few] + 0.03, df.x[~df.few]
    ours = bw.bootstrap(x, "cliffs_delta", versus=y, B=20, seed=1).permutation_test(B=100_000)
    assert ours.pvalue == pytest.approx(stats.mannwhitneyu(x, y).pvalue, abs=0.005)


@pytest.mark.parametrize("allowed", [0.05, 0.01])
@pytest.mark.parametrize("share", [0.1, 0.5, "flips"])
def test_the_error_is_within_a_bound_loose_enough_to_see(allowed, share, rng, monkeypatch):
    monkeypatch.setattr(halving, "ALLOWED_ERROR", allowed)
    n, count = 150, 100_000
    x, strata = rng.lognormal(size=n), np.zeros(n, dtype=int)
    bands = bands_of(x, strata, np.array([[0.5 if share == "flips" else share]]), n)
    if share == "flips":
        chance, column = FlippedBands(bands, x), np.append(x, 0 * x)
        members = rng.random((count, n)) < 0.5
    else:
        labels = (np.arange(n) < share * n).astype(int)
        chance, column = ShuffledBands(bands, x, labels, strata), x
        members = rng.permuted(np.tile(labels, (count, 1)), axis=1)
    ours = chance.members(chance.random(rng, count), 1) @ chance.of_rows(column)
    assert bands.max() < 20
    assert stats.ks_2samp(ours, members @ x, method="asymp").statistic < allowed


@pytest.mark.parametrize("spoil", [lambda x: (20 * x).round(), lambda x: np.append(1e200, x[1:])])
def test_coarse_or_boundless_scores_are_shuffled_exactly(df, spoil):
    result = bw.bootstrap(spoil(df.x.to_numpy()), compare=df.arm, B=20, seed=1)
    assert "one-pass" not in repr(result.permutation_test(B=20))
