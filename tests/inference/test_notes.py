"""Each note fires when it should, and stays quiet on well-behaved data."""

import warnings
from functools import partial

import numpy as np
import pandas as pd
import pytest
from scipy import signal, stats

import bootwidget as bw
from harness.functions import own_mean

boot = partial(bw.bootstrap, B=1_000, seed=1)
NORMAL, OTHER = np.random.default_rng(0).normal(size=(2, 100))
SERIES = signal.lfilter([1], [1, -0.8], NORMAL)
ROW = np.arange(100)

CASES = [
    ("extreme", "quantile further in", lambda: boot(NORMAL, "min")),
    ("extreme", "quantile further in", lambda: boot(NORMAL, np.max)),
    ("extreme", "quantile further in", lambda: boot(NORMAL, np.ptp)),
    ("far_quantile", "368 rows", lambda: boot(NORMAL, bw.quantile(0.99))),
    ("no_variation", "no variation", lambda: boot([7] * 30)),
    ("few_rows", "5 rows", lambda: boot(NORMAL[:5])),
    ("few_rows", "4 rows", lambda: boot(NORMAL, versus=OTHER[:4])),
    ("few_clusters", "5 clusters", lambda: boot(NORMAL, cluster=ROW % 5)),
    ("few_blocks", "longer series", lambda: boot(SERIES, scheme=bw.blocks(25))),
    ("heavy_tails", "median", lambda: boot(np.r_[NORMAL, 14, -15, 13])),
    ("influential_row", "Row 100", lambda: boot(np.r_[NORMAL, 60])),
    ("influential_row", "Row 101", lambda: boot(np.r_[np.nan, NORMAL, 60], own_mean)),
    ("influential_row", "'whale'", lambda: boot(pd.Series([*NORMAL, 60], [*ROW, "whale"]))),
    (
        "influential_row",
        "Cluster '7'",
        lambda: boot(NORMAL + 30 * (ROW % 50 == 7), cluster=ROW % 50),
    ),
    ("bias", "repeated rows", lambda: boot(ROW, lambda x: len(set(x)))),
    (
        "bias",
        "fitted norm",
        lambda: boot(np.exp(NORMAL), "median", scheme=bw.parametric(stats.norm)),
    ),
    ("few_distinct", "few distinct", lambda: boot(ROW % 6, "median", method="percentile")),
    ("failed", "undefined in", lambda: boot({"x": NORMAL, "y": ROW < 3}, "ratio")),
    ("no_interval", "over 20%", lambda: boot({"x": NORMAL, "y": ROW < 1}, "ratio")),
    ("serial_dependence", "bw.blocks()", lambda: boot(SERIES)),
    ("serial_dependence", "bw.blocks()", lambda: boot(SERIES, "median")),
    ("serial_dependence", "bw.blocks()", lambda: boot({"y": SERIES}, lambda d: d.y.mean())),
    ("serial_dependence", "bw.blocks()", lambda: boot({"x": OTHER, "y": SERIES}, "y ~ x")),
    ("too_few_resamples", "B=50,000", lambda: boot(NORMAL, level=0.999)),
    ("out_of_range", "possible range", lambda: boot(ROW < 1, method="wald")),
    ("dropped", "1 of 101", lambda: boot([*NORMAL, None])),
    ("small_groups", "True", lambda: boot(NORMAL, by=ROW == 0)),
    ("small_strata", "Merge", lambda: boot(NORMAL, strata=np.minimum(ROW, 5))),
    (
        "shared_clusters",
        "Merge",
        lambda: boot(NORMAL, by=(ROW % 2) * (ROW < 12), cluster=ROW // 2).derive(
            lambda t: t["1"] - t["0"]
        ),
    ),
]


@pytest.mark.filterwarnings("ignore::bootwidget.BootstrapWarning")
@pytest.mark.parametrize(("kind", "words", "make"), CASES, ids=[case[0] for case in CASES])
def test_a_note_fires_and_says_what_matters(kind, words, make):
    assert any(note.kind == kind and words in note.text for note in make().notes)


@pytest.mark.parametrize(
    "make",
    [
        lambda: boot(np.sort(NORMAL)),
        lambda: boot(ROW < 30),
        lambda: boot(NORMAL, np.median),
        lambda: boot(NORMAL, cluster=ROW // 2),
        lambda: boot(signal.lfilter([1], [1, -0.3], NORMAL), scheme=bw.blocks(5)),
        lambda: boot({"t": ROW, "y": ROW + NORMAL}, "y ~ t"),
    ],
    ids=["sorted", "proportion", "function", "clusters", "blocks", "trend"],
)
def test_a_sound_analysis_has_no_notes(make):
    assert make().notes == ()


@pytest.mark.filterwarnings("ignore::bootwidget.BootstrapWarning")
@pytest.mark.parametrize("statistic", ["mean", "median", "sd", "correlation", "y ~ x"])
def test_false_alarms_on_normal_samples_are_under_five_percent(statistic):
    population = bw.population("correlated" if statistic in ("correlation", "y ~ x") else "normal")
    alarms = [bool(boot(population, statistic, n=100, seed=seed).notes) for seed in range(100)]
    assert np.mean(alarms) < 0.05


@pytest.mark.filterwarnings("ignore::bootwidget.BootstrapWarning")
def test_a_note_names_its_group_and_goes_with_that_term():
    result = boot(NORMAL, by=np.where(ROW < 4, "rare", "common"))
    assert [note.text[:5] for note in result.notes] == ["rare:"]
    assert [note.kind for note in result["rare"].notes] == ["few_rows"]
    assert result["common"].notes == ()


def test_only_serious_notes_warn_and_the_warning_points_at_the_caller():
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        result = bw.bootstrap([*NORMAL, None], "max", seed=1)
    assert [note.kind for note in result.notes] == ["extreme", "dropped"]
    found = [(each.category, str(each.message), each.filename) for each in caught]
    assert found == [(bw.BootstrapWarning, result.notes[0].text, __file__)]
