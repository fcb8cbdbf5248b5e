"""Paired comparisons, long and wide, against the paired t, McNemar's test and DeLong's SE."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import stats
from statsmodels.stats.contingency_tables import mcnemar

import bootwidget as bw

pytestmark = pytest.mark.filterwarnings("ignore::bootwidget.BootstrapWarning")
WIDE = {"columns": "after", "versus": "before", "seed": 1, "B": 4000}
LONG = {"columns": "x", "compare": "t", "baseline": "before", "pair": "id", "seed": 1, "B": 4000}


def people(n=40):
    rng = np.random.default_rng(0)
    before = rng.normal(20, 5, n)
    return pd.DataFrame({"id": range(n), "before": before, "after": before + rng.normal(0.3, 1, n)})


def melted(table):
    return table.melt("id", var_name="t", value_name="x").sample(frac=1, random_state=0)


def outcomes(wins, losses, both, neither):
    counts = [wins, losses, both, neither]
    return {"after": np.repeat([1, 0, 1, 0], counts), "before": np.repeat([0, 1, 1, 0], counts)}


@pytest.mark.parametrize("form", ["wide", "polars", "long"])
def test_method_t_is_the_paired_t(form):
    table = people()
    data = {"wide": table, "polars": pl.DataFrame(table.to_dict("list")), "long": melted(table)}
    r = bw.bootstrap(data[form], **(LONG if form == "long" else WIDE))
    expected = stats.ttest_rel(table.after, table.before)
    assert r.terms == ("after - before",)
    assert tuple(r.interval(method="t")) == pytest.approx(tuple(expected.confidence_interval()))
    assert r.test(method="t").pvalue == pytest.approx(expected.pvalue, rel=1e-4)
    assert r.se == pytest.approx(stats.sem(table.after - table.before, ddof=0), rel=0.04)
    assert "40 pairs" in repr(r)
    assert "cluster" not in repr(r)


def test_incomplete_pairs_are_dropped_and_reported():
    table = people(20).assign(after=lambda d: d.before + 1 + d.id % 2)
    table.loc[:3, "after"] = np.nan
    long = bw.bootstrap(melted(table).dropna(), **LONG)
    wide = bw.bootstrap(table, **WIDE)
    assert long.estimate == pytest.approx(1.5) == wide.estimate
    assert any("4 of 20 pairs" in note.text for note in long.notes)
    assert (wide.n, wide.dropped) == (16, 4)


def test_every_row_of_an_incomplete_pair_is_accounted_for():
    table = people(20)
    table.loc[:3, "after"] = np.nan
    result = bw.bootstrap(melted(table), **LONG)
    assert "Dropped 4 of 40 rows" in repr(result)
    assert "4 incomplete rows and 4 rows whose pair lacked an arm" in result.report()
    assert "out 4 rows whose pair" in bw.bootstrap(melted(table).dropna(), **LONG).report()


def test_bad_pairs_are_refused():
    long = melted(people())
    with pytest.raises(ValueError, match=r"pair='id': row \d+ has '\d+' a second time"):
        bw.bootstrap(pd.concat([long, long[:1]]), **LONG)
    with pytest.raises(ValueError, match="compare="):
        bw.bootstrap(long, columns="x", pair="id")
    with pytest.raises(ValueError, match="one cluster"):
        bw.bootstrap(long.assign(site=np.arange(80) % 7), cluster="site", **LONG)
    with pytest.raises(ValueError, match="one name for each"):
        bw.bootstrap(people(), "correlation", columns=["id", "after"], versus="before")


def test_several_arms_in_groups_clusters_and_strata():
    table = people(240).assign(later=lambda d: d.after + np.sin(d.id // 4))
    long = melted(table).assign(g=lambda d: d.id // 120, site=lambda d: d.id // 4)
    r = bw.bootstrap(long.assign(s=long.site % 2), by="g", cluster="site", strata="s", **LONG)
    change = (table.later - table.before)[120:]
    assert r["1: later - before"].estimate == pytest.approx(change.mean())
    by_site = change.groupby(table.id // 4).mean()
    assert r["1: later - before"].se == pytest.approx(stats.sem(by_site), rel=0.08)


@pytest.mark.parametrize("counts", [(4, 0, 96, 100), (25, 12, 40, 23), (0, 0, 10, 20)])
@pytest.mark.parametrize("contrast", ["difference", "ratio", "lift"])
def test_paired_proportions_have_mcnemars_test(counts, contrast):
    wins, losses, both, neither = counts
    r = bw.bootstrap(outcomes(*counts), contrast=contrast, **WIDE)
    expected = mcnemar([[both, wins], [losses, neither]], exact=False).pvalue if wins else 1
    assert r.test().pvalue == pytest.approx(expected, rel=1e-3)
    assert r.interval().low < r.estimate < r.interval().high


def test_permutation_flips_signs():
    table = people(10)
    expected = stats.permutation_test(
        (table.after - table.before,), np.mean, permutation_type="samples"
    )
    assert bw.bootstrap(table, **WIDE).permutation_test().pvalue == pytest.approx(expected.pvalue)


def test_paired_aucs_have_delongs_se():
    rng = np.random.default_rng(2)
    y = rng.random(1500) < 0.3
    old = y + rng.normal(size=1500)
    table = {"y": y, "old": old, "new": old + 0.3 * y + rng.normal(0, 0.5, 1500)}
    r = bw.bootstrap(table, "auc", columns=["y", "new"], versus=["y", "old"], seed=1, B=3000)
    new, old = (1.0 * (table[name][y, None] > table[name][~y]) for name in ("new", "old"))
    gain = new - old
    assert r.estimate == pytest.approx(gain.mean())
    assert r.se == pytest.approx(np.hypot(*(stats.sem(gain.mean(i)) for i in (0, 1))), rel=0.05)


def test_a_function_of_two_samples_gets_them_in_the_order_of_the_pairs():
    table = people()

    def spread(a, b):
        return np.std(np.asarray(a) - np.asarray(b))

    for r in (bw.bootstrap(melted(table), spread, **LONG), bw.bootstrap(table, spread, **WIDE)):
        assert r.estimate == pytest.approx(np.std(table.after - table.before))
        assert r.interval().high < 2


def test_a_few_changes_one_way_are_no_more_significant_than_their_signs():
    table = {"after": np.r_[30.0, 50, 20, 40, np.zeros(196)], "before": np.zeros(200)}
    assert bw.bootstrap(table, **WIDE).test().pvalue == pytest.approx(2 / 2**4, rel=0.5)


def test_a_baseline_that_a_metric_also_reads_is_named_as_such():
    data = {"x": [1.0, 2, 4], "y": [2.0, 3, 3], "z": [5.0, 1, 2]}
    with pytest.raises(ValueError, match="'y' is both the baseline and a column of the metric 'r'"):
        bw.bootstrap(data, {"r": (["x", "y"], "ratio"), "m": ("z", "mean")}, versus="y")


def test_the_columns_of_a_pivot_can_be_paired_whatever_their_names():
    long = melted(people()).replace({"before": 1, "after": 2}).astype({"t": int})
    wide = long.assign(z=-long.x).pivot(index="id", columns="t")
    change = (wide.x[2] - wide.x[1]).mean()
    for data, columns, versus in [
        (wide, ("x", 2), ("x", 1)),
        (wide, [("x", 2), ("z", 1)], [("x", 1), ("z", 2)]),
        (wide.x, [2], [1]),
    ]:
        result = bw.bootstrap(data, columns=columns, versus=versus, B=1_000, seed=1)
        np.testing.assert_allclose(result.estimate, change)
        assert "40 pairs" in result.report()


def test_paired_series_are_told_how_to_keep_their_blocks():
    series = pd.DataFrame(np.random.default_rng(0).normal(size=(200, 2)), columns=["a", "b"])
    options = {"scheme": bw.blocks(5), "B": 1_000, "seed": 1}
    with pytest.raises(ValueError, match="pass their difference, or a function"):
        bw.bootstrap(series, columns="a", versus="b", **options)
    advised = bw.bootstrap(series, lambda d: d.a.mean() - d.b.mean(), **options)
    assert advised.se == pytest.approx(bw.bootstrap(series.a - series.b, **options).se, rel=0.1)
