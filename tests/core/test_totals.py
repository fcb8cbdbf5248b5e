"""A total is drawn alike however it is spelt: the number of rows that it adds up may vary."""

import math
import statistics

import numpy as np
import pandas as pd
import pytest

import bootwidget as bw

RNG = np.random.default_rng(4)
N = 300
Y, GROUP = RNG.normal(10, size=N), RNG.integers(2, size=N)
GAPS = np.where(RNG.random(N) < 0.2, np.nan, Y)
SPELLINGS = [
    "sum",
    np.sum,
    np.nansum,
    sum,
    math.fsum,
    pd.Series.sum,
    lambda x: x.sum(),
    {"total": lambda x: np.add.reduce(np.asarray(x))},
]
QUICK = {"B": 4_000, "seed": 1}


def ideal_se(contributions):
    return np.sqrt(N * np.var(contributions))


@pytest.mark.parametrize("statistic", SPELLINGS)
def test_the_sizes_of_groups_and_arms_vary(statistic):
    by = bw.bootstrap(Y, statistic, by=GROUP, **QUICK)
    np.testing.assert_allclose(by.se, [ideal_se(Y * (each == GROUP)) for each in (0, 1)], rtol=0.04)
    compared = bw.bootstrap(Y, statistic, compare=GROUP, **QUICK)
    np.testing.assert_allclose(compared.se, ideal_se(Y * (2 * GROUP - 1)), rtol=0.04)


@pytest.mark.parametrize("statistic", SPELLINGS)
@pytest.mark.parametrize("holder", [np.asarray, pd.Series])
def test_the_number_of_missing_values_varies(statistic, holder):
    result = bw.bootstrap(holder(GAPS), statistic, **QUICK)
    np.testing.assert_allclose(result.estimate, np.nansum(GAPS))
    np.testing.assert_allclose(result.se, ideal_se(np.nan_to_num(GAPS)), rtol=0.04)


@pytest.mark.parametrize("statistic", ["sum", lambda x: x.sum()])
def test_strata_and_versus_hold_the_sizes_fixed(statistic):
    arms = [Y[each == GROUP] for each in (1, 0)]
    fixed = np.sqrt(sum(len(arm) * arm.var() for arm in arms))
    stratified = bw.bootstrap(Y, statistic, compare=GROUP, strata=GROUP, **QUICK)
    apart = bw.bootstrap(arms[0], statistic, versus=arms[1], **QUICK)
    np.testing.assert_allclose([stratified.se, apart.se], fixed, rtol=0.04)


@pytest.mark.filterwarnings("ignore::bootwidget.BootstrapWarning")
def test_a_group_that_a_resample_misses_counts_as_nothing():
    result = bw.bootstrap(Y, len, by=np.arange(N) < 3, **QUICK)
    assert result.failed.sum() == 0
    assert (result.replicates[:, 1] == 0).mean() == pytest.approx(0.99**N, abs=0.012)


def test_a_function_that_is_no_total_keeps_the_size_of_its_group():
    sizes = set()
    bw.bootstrap(Y, lambda x: sizes.add(len(x)) or x.mean(), by=GROUP, B=200, method="percentile")
    assert len(sizes) < 10


def test_the_true_total_of_a_population_is_for_the_size_of_a_sample():
    study = bw.coverage("exponential", lambda x: x.sum(), n=30, B=200, simulations=20, seed=1)
    assert study.truth == pytest.approx(30, rel=0.01)


def test_the_true_total_of_a_function_is_that_of_what_it_adds_up():
    metrics = {"large": lambda x: (x > 2).sum()}
    study = bw.coverage("exponential", metrics, n=100, B=50, simulations=2, seed=1)
    assert study.truth == pytest.approx(100 * np.exp(-2), rel=0.01)


def sum_and_mean(x):
    return {"sum": x.sum(), "mean": x.mean()}


def test_a_total_beside_other_values_is_drawn_as_it_is_alone():
    ours, named = (bw.bootstrap(Y, f, by=GROUP, **QUICK) for f in (sum_and_mean, ["sum", "mean"]))
    for part in ("sum", "mean"):
        assert ours.se[f"0: {part}"] == pytest.approx(named.se[f"{part}: 0"], rel=0.05)
    width = {"width": 0.1}
    assert ours["0: mean"].needed(**width) == pytest.approx(named["mean: 0"].needed(**width), 0.1)
    with pytest.raises(ValueError, match="a sum grows"):
        ours["0: sum"].needed(**width)


@pytest.mark.filterwarnings("ignore::bootwidget.BootstrapWarning")
def test_a_group_that_a_resample_misses_has_a_total_but_no_mean():
    total, mean = bw.bootstrap(Y, sum_and_mean, by=np.arange(N) < 3, **QUICK).replicates[:, 2:].T
    assert (total == 0).any()
    np.testing.assert_array_equal(total == 0, np.isnan(mean))


@pytest.mark.parametrize(("term", "truth"), [("sum", 30 * Y.mean()), ("mean", Y.mean())])
def test_only_the_true_total_follows_the_size_of_a_sample(term, truth):
    study = bw.coverage(bw.population(Y), sum_and_mean, term=term, n=30, B=50, simulations=2)
    assert study.truth == pytest.approx(truth)


@pytest.mark.filterwarnings("ignore::bootwidget.BootstrapWarning")
def test_a_function_that_refuses_a_shrunken_group_fails_only_that_resample():
    def size_and_sd(x):
        return {"n": len(x), "sd": statistics.stdev(x.tolist())}

    result = bw.bootstrap(Y, size_and_sd, by=np.arange(N) < 4, B=1_000, seed=1)
    assert result.failed["True: sd"] / 1_000 == pytest.approx(5 * np.exp(-4), abs=0.03)
    assert result.failed["False: sd"] == 0


USERS = pd.DataFrame({"y": Y, "user": np.arange(N) // 3})


@pytest.mark.parametrize(
    "per_user",
    [lambda d: d.groupby("user").y.sum().mean(), lambda d: d.y.sum() / d.user.nunique()],
)
def test_a_mean_per_cluster_is_no_total(per_user):
    quick = {"cluster": "user", "B": 20, "seed": 1}
    study = bw.coverage(bw.population(USERS), per_user, n=60, simulations=2, **quick)
    assert study.truth == pytest.approx(3 * Y.mean())
    assert bw.bootstrap(USERS, per_user, **quick).needed(width=0.1) > 100


def test_a_count_of_clusters_is_a_total():
    users = USERS.assign(group=USERS.user % 2)
    result = bw.bootstrap(users, lambda d: d.user.nunique(), cluster="user", by="group", B=400)
    np.testing.assert_allclose(result.se, np.sqrt(100 / 4), rtol=0.2)


def test_a_total_of_series_that_pandas_aligns_is_one_too():
    table = pd.DataFrame({"y": Y, "paid": Y > 9, "rate": 2.0})
    result = bw.bootstrap(table, lambda d: (d.y[d.paid] * d.rate).sum(), by=GROUP, B=500, seed=1)
    assert result.se["1"] == pytest.approx(ideal_se(2 * Y * (Y > 9) * GROUP), rel=0.1)


@pytest.mark.parametrize("rows", range(201, 300, 10))
def test_a_total_in_single_precision_is_one_too(rows):
    with pytest.raises(ValueError, match="a sum would count only some"):
        bw.bootstrap(Y[:rows].astype(np.float32), lambda x: x.sum(), fraction=0.5, B=20)


def test_the_true_count_of_events_that_the_first_sample_lacks_follows_its_size():
    rare = bw.population(np.arange(10_000))
    study = bw.coverage(rare, lambda x: (x == 0).sum(), n=20, B=50, simulations=2, seed=1)
    assert study.truth == pytest.approx(20 / 10_000)


@pytest.mark.parametrize(
    ("statistic", "y", "design"),
    [
        ("sum", Y, {"compare": GROUP, "contrast": "lift"}),
        ("sum", Y, {"by": GROUP, "weights": 20 + np.arange(N) % 3}),
        ("sum", GAPS, {"weights": 20 + np.arange(N) % 3}),
        ("mean", Y + 9 * (np.arange(N) % 2), {"by": GROUP, "strata": np.arange(N) % 2}),
    ],
)
def test_the_present_width_of_a_part_of_a_sample_needs_the_present_size(statistic, y, design):
    result = bw.bootstrap(y, statistic, **design, **QUICK)
    one = result[result.terms[0]]
    assert one.needed(width=2 * 1.96 * one.se) == pytest.approx(N, rel=0.1)


def test_a_total_that_the_function_rounds_is_still_one():
    result = bw.bootstrap(Y, lambda x: round(x.sum() + 0.3), by=GROUP, **QUICK)
    assert result.se["1"] == pytest.approx(ideal_se(Y * GROUP), rel=0.04)
