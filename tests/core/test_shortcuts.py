"""The quick forms of small steps, each against the plain one."""

import threading

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import bootwidget as bw
from bootwidget.basics.binomial import Binomial
from bootwidget.cells.ties import sparse_sample
from bootwidget.data.factor import by_first_appearance, factor_of, split
from bootwidget.data.layout import Layout
from bootwidget.data.table import Table
from bootwidget.engine.one_pass.bands import root_of
from bootwidget.engine.schemes.distinct import _estimated_kinds
from bootwidget.engine.workers import WorkerPool


class EvenPoints:
    """In place of a generator: points so evenly spread that their shares are the probabilities."""

    def random(self, size):
        return (np.arange(size) + 0.5) / size


@pytest.mark.parametrize(
    ("trials", "chance"),
    [
        (2, 0.5),
        (7, 1 / 7),
        (1_000, 0.001),
        (1_000, 0.999),
        (1_337, 0.3),
        (10**7, 0.5),
        (10**7, 1e-7),
    ],
)
def test_the_table_gives_the_binomial_law(trials, chance):
    law, points = Binomial(trials, chance), 1 << 22
    shares = np.bincount(law.places(EvenPoints(), points), minlength=len(law.counts)) / points
    exact = stats.binom(trials, chance)
    np.testing.assert_allclose(shares, exact.pmf(law.counts), atol=1.01 / points, rtol=0)
    assert exact.cdf(law.counts[0] - 1) + exact.sf(law.counts[-1]) < 1e-15


@pytest.mark.parametrize("first", [True, False])
def test_a_proportions_replicates_are_independent_binomials(first):
    won = np.r_[first, np.arange(399) < 40]
    counts = np.round(bw.bootstrap(won, B=50_000, seed=1).replicates * 400)
    grid = np.arange(100)
    found = np.searchsorted(np.sort(counts), grid, "right") / len(counts)
    assert np.abs(found - stats.binom.cdf(grid, 400, won.mean())).max() < 1.7 / len(counts) ** 0.5
    for lag in (1, 10_000):
        assert abs(np.corrcoef(counts[lag:], counts[:-lag])[0, 1]) < 0.02


KEYS = {
    "close ids": lambda rng: rng.integers(5, 60, 100),
    "every id": lambda rng: np.arange(100) % 7,
    "far ids": lambda rng: rng.integers(10**12, size=100),
    "negative": lambda rng: rng.integers(-3, 3, 100),
    "narrow": lambda rng: rng.integers(100, 128, 100).astype(np.int8),
    "categories": lambda rng: pd.Categorical(rng.choice(list("cad"), 100), list("dbca")),
    "with a gap": lambda rng: pd.Categorical(rng.choice(["a", "b", None], 100)),
}


@pytest.mark.parametrize("kind", KEYS)
def test_levels_are_numbered_as_pandas_does(kind):
    keys = KEYS[kind](np.random.default_rng(0))
    factor, (codes, levels) = factor_of(Table({"k": keys}, "column")), pd.factorize(keys, sort=True)
    np.testing.assert_array_equal(factor.codes, codes)
    pd.testing.assert_index_equal(factor.levels, pd.Index(levels))


@pytest.mark.parametrize("levels", [2, 4, 5, 40, 400])
def test_rows_are_split_and_renumbered_in_their_own_order(levels):
    rng = np.random.default_rng(levels)
    factor = factor_of(Table({"k": rng.integers(levels, size=500)}, "column"))
    for rows in (rng.permutation(500), rng.permutation(500)[:90], np.array([3])):
        own = factor.codes[rows]
        np.testing.assert_array_equal(by_first_appearance(factor, rows), pd.factorize(own)[0])
        parts = {code: part.tolist() for code, part in split(rows, factor).items()}
        assert list(parts.items()) == [(c, rows[own == c].tolist()) for c in np.unique(own)]


@pytest.mark.parametrize("clustered", [False, True])
@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("counted", [False, True])
def test_the_events_of_a_ratio_have_the_variance_of_its_units(clustered, weighted, counted):
    rng, usual = np.random.default_rng(0), 2.0
    below = rng.integers(1, 5, 120).astype(float)
    above = usual * below + rng.normal(size=120) * (rng.random(120) < 0.2)
    weights = rng.lognormal(size=120) if weighted else None
    copies = rng.integers(1, 4, 120).astype(float) if counted else None
    sizes = np.full(40, 3) if clustered else None
    layout = Layout(np.array([40 if clustered else 120]), sizes, copies=copies)
    found = sparse_sample([above, below], layout, usual, weights)

    rows = pd.DataFrame({"excess": above - usual * below, "exposure": below})
    rows = rows.mul(1 if weights is None else weights, axis=0)
    rows = rows.loc[rows.index.repeat(1 if copies is None else copies)]
    units = rows.groupby(rows.index // 3).sum() if clustered else rows
    assert found.exposure == pytest.approx(units.exposure.sum())
    for sign, events in ((1, found.rises), (-1, found.falls)):
        own = (sign * units.excess).clip(lower=0)
        variance = ((own - own.sum() / found.exposure * units.exposure) ** 2).sum()
        assert events[:3] == pytest.approx(((own > 0).sum(), own.sum(), variance))


@pytest.mark.parametrize("kinds", [3, 300, 1_000, 10_000])
def test_a_probe_tells_how_many_distinct_values_there_are(kinds):
    column = np.random.default_rng(0).integers(kinds, size=300_000)
    assert _estimated_kinds(column) == pytest.approx(kinds, rel=0.15, abs=1)


def test_rare_values_that_all_differ_are_not_taken_for_few():
    rng = np.random.default_rng(0)
    column = rng.random(300_000) * (rng.random(300_000) < 0.03)
    assert _estimated_kinds(column) == pytest.approx(9_000, rel=0.3)


@pytest.mark.parametrize("noise", [1, 1e-3, 0])
def test_a_root_keeps_what_features_that_cancel_leave(noise):
    x, y, z = np.random.default_rng(0).normal(size=(3, 500))
    rows, cancelling = np.column_stack([x, y, x + y + noise * z]), np.array([-1, -1, 1])
    left = np.linalg.norm(root_of(rows) @ cancelling)
    assert left == pytest.approx(noise * np.linalg.norm(z), rel=1e-9, abs=1e-12)


def test_the_caller_is_one_of_the_workers():
    both = threading.Barrier(2, timeout=30)

    def meet(_, item):
        both.wait()
        return item, threading.get_ident()

    items, workers = zip(*WorkerPool(None, workers=2).map(meet, range(4), effort=0), strict=True)
    assert items == (0, 1, 2, 3)
    assert len(set(workers)) == 2
    assert threading.get_ident() in workers
