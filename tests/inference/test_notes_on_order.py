"""Dependence between rows gets a serious note, and the order in which they are stored does not."""

from pathlib import Path

import numpy as np
import plotly.data
import pytest
from scipy.signal import lfilter

import bootwidget as bw

pytestmark = pytest.mark.filterwarnings("ignore::bootwidget.BootstrapWarning")


def series(rng, rho, n):
    return lfilter([1], [1, -rho], rng.normal(size=n + 500))[-n:]


def groups(rng, count, size, spread=2):
    return np.repeat(rng.normal(0, spread, count), size) + rng.normal(size=count * size)


def share_with(kind, draw, **options):
    rng = np.random.default_rng(0)
    results = [bw.bootstrap(draw(rng), B=200, seed=seed, **options) for seed in range(40)]
    return np.mean([any(n.kind == kind and n.serious for n in r.notes) for r in results])


@pytest.mark.parametrize(
    "draw",
    [
        lambda rng: groups(rng, 3, 50),
        lambda rng: groups(rng, 8, 100),
        lambda rng: np.sort(groups(rng, 4, 30).reshape(4, -1)).ravel(),
        lambda rng: -np.sort(rng.poisson(3, 200)),
        lambda rng: np.sort(rng.normal(size=200)) + rng.normal(0, 0.5, 200),
        lambda rng: np.repeat([0, 1, 0, 1], rng.integers(20, 60, 4)),
    ],
    ids=["3 groups", "8 groups", "sorted in groups", "descending", "sorted by another", "labels"],
)
def test_stored_order_is_not_dependence(draw):
    assert share_with("serial_dependence", draw) <= 0.05


@pytest.mark.parametrize(
    "draw",
    [
        lambda rng: series(rng, 0.5, 300),
        lambda rng: series(rng, 0.8, 100),
        lambda rng: series(rng, 1, 500),
        lambda rng: groups(rng, 60, 5),
        lambda rng: groups(rng, 30, 20),
        lambda rng: np.repeat(rng.random(60) < 0.5, 5),
    ],
    ids=["AR 0.5", "AR 0.8", "random walk", "runs of 5", "runs of 20", "runs of a label"],
)
def test_a_series_and_many_short_runs_are_dependence(draw):
    assert share_with("serial_dependence", draw) >= 0.9


@pytest.mark.parametrize(
    ("rho", "n", "length", "too_persistent"),
    [(0.99, 1_000, None, True), (0.8, 500, 2, True), (0.8, 500, None, False), (0, 50, None, False)],
)
def test_a_series_that_outlasts_its_blocks_is_serious(rho, n, length, too_persistent):
    scheme = bw.blocks(length)
    share = share_with("persistent_series", lambda rng: series(rng, rho, n), scheme=scheme)
    assert share == pytest.approx(float(too_persistent), abs=0.1)


def test_serious_notes_stay_off_ordinary_data(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[2] / "benchmarks")
    from notes_survey import data_sets, serious_notes

    frames = dict(data_sets())
    for name in ("iris", "anes96", "ccard", "engel", "statecrime"):
        assert serious_notes(frames[name]) == {}, name
    assert serious_notes(plotly.data.tips().drop(columns="day")) == {}
    assert "SUNACTIVITY" in serious_notes(frames["sunspots"])["serial_dependence"]
