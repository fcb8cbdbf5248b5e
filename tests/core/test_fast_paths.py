"""Every shortcut draws from the exact bootstrap distribution."""

from itertools import combinations_with_replacement, product
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import bootwidget as bw
from bootwidget.engine.tiles import TiledDraw
from harness.functions import own_mean

B = 100_000
X = np.array([0.3, 1.1, 2.0, 4.7, 5.2, 9.9])
Y = np.array([1.5, 0.4, 3.1, 2.2, 7.3, 4.0])


def bin_starts(expected, least):
    """Where to cut, so that each bin expects at least `least`."""
    before, starts = np.r_[0, np.cumsum(expected)], [0]
    while (end := np.searchsorted(before, before[starts[-1]] + least)) < len(expected):
        starts.append(end)
    return starts[:-1] if before[-1] - before[starts[-1]] < least else starts


def assert_follows(replicates, values, chances):
    """Every replicate is a possible value, and each is as frequent as it should be."""
    undefined = 1e9
    values, replicates = (np.nan_to_num(x, nan=undefined) for x in (values, replicates))
    order = np.argsort(values)
    values, chances = values[order], np.asarray(chances)[order]
    nearest = np.searchsorted((values[1:] + values[:-1]) / 2, replicates)
    np.testing.assert_allclose(replicates, values[nearest], rtol=0, atol=1e-5)
    atom = np.cumsum(np.diff(values, prepend=values[0]) > 1e-9)
    observed = np.bincount(atom[nearest], minlength=atom[-1] + 1)
    expected = np.bincount(atom, chances) / chances.sum() * len(replicates)
    # Fine bins see a wrong atom, and coarse ones a slight shift.
    for least in (20, len(replicates) / 8):
        starts = bin_starts(expected, least)
        binned = (np.add.reduceat(counts, starts) for counts in (observed, expected))
        assert stats.chisquare(*binned).pvalue > 1e-5


def resamples(units, draws=None):
    """Every resample of some units, with its chance."""
    picks = np.array(list(combinations_with_replacement(range(units), draws or units)))
    counts = [np.bincount(one, minlength=units) for one in picks]
    return picks, stats.multinomial.pmf(counts, draws or units, np.full(units, 1 / units))


def correlation(x, y):
    return np.corrcoef(x, y)[0, 1] if np.ptp(x) and np.ptp(y) else np.nan


def spearman(x, y):
    return correlation(stats.rankdata(x), stats.rankdata(y))


def auc(label, score):
    gaps = score[label == 1][:, None] - score[label == 0]
    return (np.sign(gaps).mean() + 1) / 2 if gaps.size else np.nan


def slope(x, y):
    return np.polyfit(x, y, 1)[0] if np.ptp(x) else np.nan


def skewness(x):
    return ((x - x.mean()) ** 3).mean() / x.std() ** 3 if np.ptp(x) else np.nan


PLAIN = [
    ("mean", [X], np.mean),
    ("sd", [X], lambda x: x.std(ddof=1)),
    ("variance", [X], lambda x: x.var(ddof=1)),
    ("skewness", [X], skewness),
    ("proportion", [X > 3], np.mean),
    ("ratio", [X, Y], lambda x, y: x.sum() / y.sum()),
    ("correlation", [X, Y], correlation),
    ("median", [X], np.median),
    ("median", [X[:5]], np.median),
    ("median", [X // 2], np.median),
    (bw.quantile(0.83), [X], lambda x: np.quantile(x, 0.83)),
    ("min", [X], np.min),
    ("max", [X], np.max),
    ("iqr", [X], lambda x: np.ptp(np.quantile(x, [0.25, 0.75]))),
    (bw.trimmed_mean(0.2), [X], lambda x: stats.trim_mean(x, 0.2)),
    (bw.trimmed_mean(0.45), [X[:5]], lambda x: stats.trim_mean(x, 0.45)),
    (bw.trimmed_mean(0), [X], np.mean),
    ("spearman", [Y, X // 2], spearman),
    ("auc", [Y > 3, X // 2], auc),
    ("y ~ x", [X, Y], slope),
    (own_mean, [X], np.mean),
]
each_statistic = pytest.mark.parametrize(
    ("statistic", "columns", "plain"),
    PLAIN,
    ids=[getattr(case[0], "__name__", str(case[0]))[:24] for case in PLAIN],
)


def last_term(statistic, columns, **options):
    data = columns[0] if len(columns) == 1 else dict(zip("xy", columns, strict=True))
    result = bw.bootstrap(data, statistic, seed=1, method="percentile", **{"B": B, **options})
    return result[result.terms[-1]].replicates


@each_statistic
def test_rows_agree_with_enumeration(statistic, columns, plain):
    picks, chances = resamples(len(columns[0]))
    values = [plain(*(x[rows] for x in columns)) for rows in picks]
    assert_follows(last_term(statistic, columns), values, chances)


@each_statistic
def test_a_fraction_agrees_with_enumeration(statistic, columns, plain):
    rows = len(columns[0])
    picks, chances = resamples(rows, draws=4)
    values = [plain(*(x[one] for x in columns)) for one in picks]
    assert_follows(last_term(statistic, columns, fraction=4 / rows, B=20_000), values, chances)


@each_statistic
def test_clusters_agree_with_enumeration(statistic, columns, plain):
    cluster = np.array([2, 0, 1, 0, 2, 0])[: len(columns[0])]
    picks, chances = resamples(3)
    rows = [np.concatenate([np.flatnonzero(cluster == c) for c in one]) for one in picks]
    values = [plain(*(x[one] for x in columns)) for one in rows]
    assert_follows(last_term(statistic, columns, cluster=cluster, B=5_000), values, chances)


@each_statistic
def test_strata_agree_with_enumeration(statistic, columns, plain):
    strata = np.array([1, 0, 0, 1, 0, 0])[: len(columns[0])]
    members = [np.flatnonzero(strata == stratum) for stratum in (0, 1)]

    def bootknife(rows):
        """One row is left out, and as many as there were are drawn from the rest."""
        picks, chances = resamples(len(rows) - 1, draws=len(rows))
        for left_out in range(len(rows)):
            yield from zip(np.delete(rows, left_out)[picks], chances, strict=True)

    pairs = list(product(*map(bootknife, members)))
    values = [plain(*(x[np.r_[a, b]] for x in columns)) for (a, _), (b, _) in pairs]
    chances = [p * q for (_, p), (_, q) in pairs]
    assert_follows(last_term(statistic, columns, strata=strata, B=20_000), values, chances)


@pytest.mark.parametrize(
    ("statistic", "plain"), [("mean", np.mean), ("median", np.median), (own_mean, np.mean)]
)
def test_clusters_that_span_the_arms_agree_with_enumeration(statistic, plain):
    table = pd.DataFrame({"x": np.r_[X, 3.3], "user": [0, 0, 1, 1, 1, 2, 3], "arm": [*"ababbab"]})
    picks, chances = resamples(4)

    def difference(users):
        drawn = pd.concat([table[table.user == user] for user in users])
        a, b = (drawn.x[drawn.arm == arm].to_numpy() for arm in "ab")
        return plain(b) - plain(a) if len(a) and len(b) else np.nan

    options = {"columns": "x", "compare": "arm", "cluster": "user"}
    result = bw.bootstrap(table, statistic, B=4_000, seed=1, **options)
    assert_follows(result.replicates, [difference(users) for users in picks], chances)


@pytest.mark.parametrize(
    ("statistic", "plain"),
    [
        ("mean", lambda x: x.mean(axis=1)),
        ("sd", lambda x: x.std(axis=1, ddof=1)),
        ("median", lambda x: np.median(x, axis=1)),
        (bw.trimmed_mean(0.25), lambda x: stats.trim_mean(x, 0.25, axis=1)),
    ],
)
def test_few_distinct_values_agree_with_the_multinomial(statistic, plain, rng):
    levels, counts = np.array([1.0, 2.0, 7.0]), np.array([95, 60, 45])
    ways = np.array([(a, b, 200 - a - b) for a in range(55, 136) for b in range(25, 100)])
    ways = ways[ways[:, 2] >= 0]
    values = plain(np.array([np.repeat(levels, way) for way in ways]))
    replicates = last_term(statistic, [rng.permutation(np.repeat(levels, counts))])
    assert_follows(replicates, values, stats.multinomial.pmf(ways, 200, counts / 200))


def test_a_proportion_of_many_rows_is_binomial():
    n, successes = 500_000, np.arange(1_000, 2_000)
    replicates = last_term("proportion", [np.arange(n) < 1_500])
    assert_follows(n * replicates, successes, stats.binom.pmf(successes, n, 1_500 / n))


@pytest.mark.parametrize("n", [7, 3_999, 4_096, 4_097, 8_192, 12_190])
@pytest.mark.parametrize(
    "marked",
    [
        lambda n: [0],
        lambda n: [n - 1],
        lambda n: np.arange(n // 2, n),
        lambda n: np.arange(1, n, 2),
    ],
    ids=["first row", "last row", "second half", "odd rows"],
)
def test_tiles_draw_any_set_of_rows_a_binomial_number_of_times(n, marked, rng):
    marks = np.zeros(n)
    marks[marked(n)] = 1
    # The jitter makes every row distinct, so that no multinomial can stand in for the tiles.
    replicates = last_term("mean", [marks + 1e-10 * rng.random(n)], B=5_000)
    hits = np.arange(n + 1)
    assert_follows(n * replicates, hits, stats.binom.pmf(hits, n, marks.mean()))


def test_bits_that_would_favour_a_row_are_drawn_again(rng, monkeypatch):
    """The bias is too slight to see in any sample, so here every word is one to reject."""
    monkeypatch.setenv("BOOTWIDGET_NUMBA", "0")
    zeros = SimpleNamespace(random_raw=lambda count: np.zeros(count, dtype=np.uint64))
    draw = TiledDraw(SimpleNamespace(bit_generator=zeros, spawn=rng.spawn), slice(0, 7), 7, 1_000)
    weights = np.vstack([piece for _, _, piece in draw.weights()])
    assert set(weights.sum(axis=1)) == {7}
    assert stats.chisquare(weights.sum(axis=0)).pvalue > 1e-3


@pytest.mark.parametrize(("n", "q"), [(1_001, 0.5), (100_001, 0.99), (2_001, 0.0005)])
def test_a_quantile_of_many_rows_follows_the_law_of_order_statistics(n, q, rng):
    rank = round(q * (n - 1))
    at_most = stats.binom.sf(rank, n, np.arange(n + 1) / n)
    replicates = last_term(bw.quantile(q), [rng.permutation(n)])
    assert_follows(replicates, np.arange(n), np.diff(at_most))


@pytest.mark.parametrize(
    ("statistic", "plain"),
    [
        ("iqr", lambda x: stats.iqr(x, axis=1)),
        (bw.trimmed_mean(0.1), lambda x: stats.trim_mean(x, 0.1, axis=1)),
        ("sd", lambda x: x.std(axis=1, ddof=1)),
    ],
)
def test_a_middling_sample_agrees_with_plain_resampling(statistic, plain, rng):
    x = rng.lognormal(size=38)
    expected = plain(rng.choice(x, (50_000, len(x))))
    assert stats.ks_2samp(last_term(statistic, [x]).round(9), expected.round(9)).pvalue > 1e-3


def block_resamples(kind, n, length):
    """Every sequence of rows, with its chance."""
    sequences = np.array(list(product(range(n), repeat=n)))
    follows = sequences[:, 1:] == (sequences[:, :-1] + 1) % n
    if kind == "stationary":
        return sequences, (follows * (1 - 1 / length) + 1 / length / n).prod(axis=1)
    possible = follows[:, np.arange(1, n) % length > 0].all(axis=1)
    if kind == "moving":
        possible &= (sequences[:, ::length] <= n - length).all(axis=1)
    return sequences[possible], np.ones(possible.sum())


@pytest.mark.parametrize(
    ("kind", "length"), [("stationary", 2.5), ("stationary", 1), ("circular", 2), ("moving", 3)]
)
@pytest.mark.parametrize(
    ("statistic", "plain"),
    [
        ("mean", lambda x: x.mean(axis=1)),
        ("variance", lambda x: x.var(axis=1, ddof=1)),
        ("median", lambda x: np.median(x, axis=1)),
        (lambda x, axis: np.abs(np.diff(x)).sum(axis), lambda x: np.abs(np.diff(x)).sum(axis=1)),
    ],
    ids=["mean", "variance", "median", "order matters"],
)
def test_blocks_agree_with_enumeration(kind, length, statistic, plain):
    sequences, chances = block_resamples(kind, 5, length)
    replicates = last_term(statistic, [X[:5]], scheme=bw.blocks(length, kind), B=50_000)
    assert_follows(replicates, plain(X[sequences]), chances)


def test_independent_arms_agree_with_enumeration():
    (a, p), (b, q) = resamples(4), resamples(4)
    values = X[a].mean(axis=1)[:, None] - X[b].mean(axis=1)
    replicates = bw.bootstrap(X[:4], versus=X[:4], B=B, seed=1).replicates
    assert_follows(replicates, values.ravel(), np.outer(p, q).ravel())


@pytest.mark.parametrize("statistic", ["mean", "median", own_mean])
def test_no_block_of_replicates_repeats_another(statistic, rng):
    replicates = last_term(statistic, [rng.normal(size=300)], B=20_000)
    centred = replicates - replicates.mean()
    spectrum = np.abs(np.fft.rfft(centred, 2 * len(centred))) ** 2
    autocorrelation = np.fft.irfft(spectrum)[1 : len(centred)] / (centred @ centred)
    assert np.abs(autocorrelation).max() < 0.04
