"""Comparisons, groups, clusters, strata and subsets."""

from functools import partial
from itertools import pairwise

import numpy as np
import pandas as pd
import pytest

import bootwidget as bw

boot = partial(bw.bootstrap, B=200, seed=1)


@pytest.mark.parametrize(
    ("contrast", "label", "expected"),
    [
        ("difference", "{} - south", lambda arm, base: arm - base),
        ("ratio", "{} / south", lambda arm, base: arm / base),
        ("lift", "{} / south - 1", lambda arm, base: arm / base - 1),
    ],
)
@pytest.mark.parametrize("cluster", [None, "user", "side"])
def test_every_arm_is_compared_with_the_baseline(contrast, label, expected, cluster, frame):
    options = {"compare": "region", "baseline": "south", "contrast": contrast, "cluster": cluster}
    result, means = boot(frame, columns="y", **options), frame.groupby("region").y.mean()
    assert result.estimate.to_dict() == pytest.approx(
        {label.format(arm): expected(means[arm], means["south"]) for arm in ("north", "west")}
    )


def test_arms_share_the_resamples_of_their_baseline(frame):
    frame["y"] = frame.y.where(frame.region == "north", 5.0)
    south, west = boot(frame, columns="y", compare="region").replicates.T
    assert south.std() > 0
    np.testing.assert_allclose(south, west)


@pytest.mark.parametrize(
    ("arms", "baseline", "term"),
    [
        (["b", "a"] * 4, None, "b - a"),
        (pd.Categorical(["b", "a"] * 4, ["unused", "b", "a"]), None, "a - b"),
        ([True, False] * 4, None, "True - False"),
        ([True, False] * 4, True, "False - True"),
        ([2024, 2023] * 3 + [2024, None], 2024, "2023 - 2024"),
        (pd.to_datetime(["2024-02-01", "2024-01-01"] * 4), "2024-02-01", "2024-01-01 - 2024-02-01"),
    ],
)
def test_the_label_states_the_direction(arms, baseline, term):
    result = boot(pd.DataFrame({"x": [5, 2] * 4, "arm": arms}), compare="arm", baseline=baseline)
    assert result.terms == (term,)
    assert result.estimate == (3 if term.startswith(("b", "True")) else -3)


def test_versus_is_the_same_analysis_as_compare(frame):
    options = {"statistic": "ratio", "columns": ["x", "y"], "cluster": "user", "B": 10_000}
    new, control = (frame[frame.arm == arm] for arm in ("new", "control"))
    apart = boot(new, versus=control[control.columns[::-1]], **options)
    together = boot(frame, compare="arm", **options)
    assert apart.estimate == pytest.approx(together.estimate)
    assert apart.se == pytest.approx(together.se, rel=0.04)


def test_the_clusters_of_two_samples_are_distinct_even_if_their_labels_agree(frame):
    options = {"columns": "y", "cluster": "user", "B": 10_000}
    expected = np.sqrt(2) * boot(frame, **options).se
    assert boot(frame, versus=frame, **options).se == pytest.approx(expected, rel=0.04)


def test_clusters_that_span_the_arms_give_the_paired_analysis(rng):
    before = rng.normal(0, 10, 30)
    change = rng.normal(1, 1, 30)
    long = {
        "y": np.r_[before, before + change],
        "time": np.repeat([0, 1], 30),
        "id": [*range(30)] * 2,
    }
    ours, paired = boot(long, compare="time", cluster="id", B=20_000), boot(change, B=20_000)
    assert list(ours.interval()) == pytest.approx(list(paired.interval()), abs=0.03)


@pytest.mark.parametrize(
    "options", [{}, {"cluster": "user"}, {"strata": "side"}, {"compare": "arm"}]
)
def test_each_group_is_bootstrapped_as_if_alone(options, frame):
    analyse = partial(boot, columns="y", B=5_000, **options)
    together = analyse(frame, by="region")
    for term, (region, rows) in zip(together.terms, frame.groupby("region"), strict=True):
        alone = analyse(rows)
        assert term.startswith(region)
        assert together[term].n == len(rows)
        assert together[term].estimate == pytest.approx(alone.estimate)
        assert together[term].se == pytest.approx(alone.se, rel=0.06)
    assert np.abs(np.corrcoef(together.replicates.T) - np.eye(3)).max() < 0.06


def test_groups_may_come_from_several_columns_or_from_values(frame):
    named = boot(frame, columns="x", by=["region", "arm"])
    np.testing.assert_allclose(named.estimate, frame.groupby(["region", "arm"]).x.mean())
    assert named["west", "new"].n == ((frame.region == "west") & (frame.arm == "new")).sum()
    expected = boot(frame, columns="x", by="region").replicates
    for values in (frame.region, list(frame.region), frame.region.to_numpy()):
        np.testing.assert_array_equal(boot(frame.x, by=values).replicates, expected)


def test_strata_remove_the_variation_between_them(frame):
    frame["y"] += 100 * (frame.region == "west")
    strata = frame.groupby("region").y
    expected = np.sqrt((strata.size() * strata.var(ddof=0)).sum()) / len(frame)
    result = boot(frame, columns="y", strata="region", B=10_000)
    assert result.se == pytest.approx(expected, rel=0.03)


@pytest.mark.parametrize("role", ["by", "compare", "cluster", "strata"])
def test_a_missing_value_in_the_design_costs_the_row(role, frame):
    frame.loc[:2, "region"] = None
    result = boot(frame, columns="x", **{role: "region"})
    assert (result.n, result.dropped) == (len(frame) - 3, 3)


@pytest.mark.parametrize("kept", [0, 1])
def test_a_group_too_small_to_resample_is_named(kept, frame):
    frame.loc[frame.index[frame.region == "west"][kept:], "x"] = np.nan
    result = boot(frame, columns="x", by="region")
    assert result.terms == ("north", "south")
    assert any("west" in note.text for note in result.notes)


def subset(frame, n, seed=1, **options):
    """The rows in use, found by a function that says which ones it was given."""

    def present(rows):
        return np.isin(np.arange(len(frame)), rows)

    data = frame.assign(row=np.arange(len(frame)))
    result = boot(data, present, columns="row", n=n, B=2, seed=seed, method="normal", **options)
    rows = np.flatnonzero(result.estimate.to_numpy().reshape(-1, len(frame)).any(axis=0))
    assert result.n == len(rows)
    return frame.iloc[rows]


@pytest.mark.parametrize(
    "options", [{}, {"cluster": "user"}, {"by": "region"}, {"scheme": bw.blocks(3)}]
)
def test_subsets_are_nested_and_follow_the_seed(options, frame):
    subsets = [set(subset(frame, n, **options).index) for n in (20, 45, 80, 120)]
    assert all(smaller < larger for smaller, larger in pairwise(subsets))
    assert set(subset(frame, 45, seed=2, **options).index) != subsets[1]


def test_a_subset_has_n_rows_in_proportion_to_the_groups(frame):
    frame["size"] = np.repeat(["large", "small"], [90, 30])
    assert len(subset(frame, 37)) == 37
    for role in ("by", "strata", "compare"):
        assert list(subset(frame, 40, **{role: "size"})["size"].value_counts()) == [30, 10]


def test_a_subset_keeps_clusters_whole(frame):
    sizes = subset(frame, 60, cluster="user").user.value_counts()
    assert 60 - 7 < sizes.sum() <= 60
    assert (sizes == frame.user.value_counts()[sizes.index]).all()


def test_a_subset_of_a_series_is_contiguous(frame):
    rows = subset(frame, 50, scheme=bw.blocks(5)).index
    assert list(rows) == list(range(rows[0], rows[0] + 50))


def test_clustered_a_a_tests_reject_at_their_level():
    def experiment(rng, n):
        user = np.arange(n) // 5
        views = rng.poisson(rng.lognormal(1, 0.5, n // 5)[user]) + 1
        clicks = rng.binomial(views, rng.beta(2, 5, n // 5)[user])
        return {"clicks": clicks, "views": views, "user": user, "arm": user % 2}

    options = {"columns": ["clicks", "views"], "compare": "arm", "contrast": "lift", "seed": 1}
    rejected = partial(
        bw.coverage, bw.population(experiment, truth=0), "ratio", n=400, B=400, methods=["auto"]
    )
    by_user = rejected(cluster="user", simulations=3_000, **options).summary().coverage["auto"]
    by_row = rejected(simulations=200, **options).summary().coverage["auto"]
    assert 0.04 <= 1 - by_user <= 0.06
    assert 1 - by_row > 0.1


@pytest.mark.filterwarnings("ignore::bootwidget.BootstrapWarning")
@pytest.mark.parametrize("role", ["by", "compare", "strata", "cluster"])
def test_series_that_share_a_name_all_count(role):
    date = pd.Series(pd.date_range("2020-01-01", "2023-12-31", freq="5D"), name="date")
    x = np.random.default_rng(0).normal(date.dt.year, 1)
    parts = [date.dt.year, date.dt.quarter]
    renamed = [part.rename(name) for part, name in zip(parts, "ab", strict=True)]
    ours, expected = (bw.bootstrap(x, B=200, seed=1, **{role: each}) for each in (parts, renamed))
    assert ours.summary().index.equals(expected.summary().index)
    np.testing.assert_array_equal(ours.replicates, expected.replicates)
