"""`coverage` and `calibrate`, against theory and against one analysis at a time."""

from functools import partial

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from statsmodels.stats.proportion import proportion_confint

import bootwidget as bw
from bootwidget.analysis.request import Request
from bootwidget.studies.simulation import Simulation

coverage = partial(bw.coverage, B=500, seed=1)


def test_the_studentized_interval_holds_up_on_the_squared_exponential():
    summary = coverage("squared_exponential", n=50, simulations=6_000, B=1_000).summary()
    assert {"coverage", "miss_low", "miss_high", "width", "mc_error"} <= set(summary)
    assert summary.coverage["percentile"] == pytest.approx(0.87, abs=0.015)
    assert summary.coverage["studentized"] == pytest.approx(0.935, abs=0.012)
    assert summary.coverage["auto"] > summary.coverage["bca"] > summary.coverage["basic"]
    # Samples that lack the long right tail put the whole interval below the truth.
    assert summary.miss_high["percentile"] > 5 * summary.miss_low["percentile"]
    np.testing.assert_allclose(summary[["coverage", "miss_low", "miss_high"]].sum(axis=1), 1)


@pytest.mark.parametrize("level", [0.8, 0.95])
def test_t_covers_exactly_on_normal_data(level):
    row = coverage("normal", n=6, level=level, methods=["t"], simulations=10_000, B=2).summary()
    row = row.loc["t"]
    assert row.mc_error == pytest.approx(np.sqrt(level * (1 - level) / 10_000), rel=0.1)
    assert row.coverage == pytest.approx(level, abs=3.5 * row.mc_error)
    median_sd = np.sqrt(stats.chi2.median(5) / 5)
    expected = np.ptp(stats.t.interval(level, 5, scale=median_sd / np.sqrt(6)))
    assert row.width == pytest.approx(expected, rel=0.02)


def test_the_bootstrap_fails_for_the_maximum_of_a_uniform_sample():
    covered = coverage("uniform", "max", n=30, simulations=150).summary().coverage
    assert covered["percentile"] == covered["bca"] == 0
    assert covered["auto"] == 1


@pytest.mark.parametrize("p", [0.02, 0.11, 0.3, 0.5, 0.93])
def test_coverage_of_a_proportion_equals_the_binomial_sum(p):
    n, k, simulations = 20, np.arange(21), 3_000
    formulas = {"wald": "normal", "agresti_coull": "agresti_coull", "wilson": "wilson"}
    limits = {ours: proportion_confint(k, n, method=theirs) for ours, theirs in formulas.items()}
    limits["percentile"] = np.array(stats.binom.interval(0.95, n, k / n)) / n
    population = bw.population(stats.bernoulli(p))
    study = coverage(population, "proportion", n=n, methods=[*limits], simulations=simulations)
    for method, (low, high) in limits.items():
        exact = stats.binom.pmf(k, n, p) @ ((low <= p) & (p <= high))
        tolerance = 4 * np.sqrt(exact * (1 - exact) / simulations) + 0.01 * (method == "percentile")
        assert study.summary().coverage[method] == pytest.approx(exact, abs=tolerance), method


@pytest.mark.parametrize(
    ("name", "statistic", "options"),
    [
        ("exponential", "sd", {}),
        ("correlated", "correlation", {}),
        ("lognormal", "mean", {"versus": bw.population("exponential"), "contrast": "ratio"}),
    ],
)
def test_stacked_samples_agree_with_one_at_a_time(name, statistic, options):
    methods = ["auto", "basic", "bca", "studentized"]
    study = coverage(name, statistic, n=15, methods=methods, simulations=2_000, **options)
    singles = [
        bw.bootstrap(bw.population(name), statistic, n=15, B=500, seed=seed, **options)
        for seed in range(150)
    ]
    for method in methods:
        alone = np.array([result.interval(method) for result in singles])
        stacked = study.intervals(method)[["low", "high"]].to_numpy()
        for feature in ([1, 0], [0, 1], [-1, 1]):
            assert stats.ks_2samp(stacked @ feature, alone @ feature).pvalue > 1e-4, method


def test_more_simulations_or_workers_keep_the_same_samples():
    few, many = (
        coverage("exponential", simulations=count, workers=workers).intervals("bca")
        for count, workers in ((70, 1), (200, 3))
    )
    pd.testing.assert_frame_equal(few, many[:70])
    assert many.low.is_unique


def test_a_study_takes_the_design_arguments():
    def copies(rng, n):
        return {"y": np.repeat(rng.normal(size=n // 10), 10), "id": np.arange(n) // 10}

    study = partial(coverage, bw.population(copies, truth=0), columns="y", n=200, simulations=150)
    assert study(cluster="id").summary().coverage["auto"] > 0.89
    assert study(methods=["auto"]).summary().coverage["auto"] < 0.6


def test_real_data_stand_in_for_their_population(trial):
    study = coverage(trial, columns="y", by="dose", term="low", simulations=200)
    assert study.truth == pytest.approx(trial.y[trial.dose == "low"].mean())
    assert study.summary().coverage["auto"] == pytest.approx(0.95, abs=0.05)


def test_a_sample_without_an_interval_does_not_count_as_covering(trial):
    options = {"columns": "y", "compare": "dose", "n": 18, "methods": ["percentile"]}
    row = coverage(bw.population(trial), simulations=400, B=20, **options).summary().iloc[0]
    assert row.undefined > 0
    assert row.coverage + row.miss_low + row.miss_high + row.undefined == pytest.approx(1)


def test_the_calibrated_interval_covers_better_than_the_percentile():
    methods = ["percentile", "calibrated"]
    study = coverage("exponential", n=10, methods=methods, level=0.8, simulations=1_000, B=150)
    covered = study.summary().coverage
    assert covered["calibrated"] == pytest.approx(0.8, abs=0.06)
    assert covered["calibrated"] > covered["percentile"] + 0.03


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"methods": ["wilson"]}, "proportion"),
        ({"methods": ["bcaa"]}, "Did you mean 'bca'"),
        ({"simulations": 0}, "simulations must be"),
        ({"term": "slope"}, "no term 'slope'"),
    ],
)
def test_a_bad_study_names_the_fix(options, message):
    with pytest.raises(ValueError, match=message):
        coverage("normal", **options)


@pytest.mark.parametrize(
    ("tune", "least", "most"), [("level", 0.95, 0.995), ("fraction", 0.3, 0.8)]
)
def test_a_tuned_value_covers_its_target_on_fresh_samples(tune, least, most):
    options = {"n": 50, "method": "percentile", "level": 0.9, "B": 500, "simulations": 4_000}
    tuned = float(bw.calibrate("squared_exponential", tune=tune, seed=1, **options))
    assert least < tuned < most
    fresh = coverage("squared_exponential", seed=2, **{**options, tune: tuned})
    assert fresh.summary().coverage["percentile"] == pytest.approx(0.9, abs=0.02)


def test_an_exact_method_needs_no_tuning():
    tuned = bw.calibrate("normal", n=8, method="t", level=0.9, B=2, seed=1)
    assert float(tuned) == pytest.approx(0.9, abs=0.02)


def test_a_method_that_covers_already_keeps_every_row():
    options = {"method": "wilson", "tune": "fraction", "level": 0.9, "simulations": 500, "B": 2}
    assert float(bw.calibrate("bernoulli", n=4, seed=1, **options)) == 1


@pytest.mark.parametrize("tune", ["level", "fraction"])
def test_a_target_out_of_reach_is_said_to_be(tune):
    with pytest.raises(ValueError, match="95% cannot be reached"):
        bw.calibrate("uniform", "max", method="percentile", tune=tune, simulations=20, B=50, seed=1)


def test_a_study_never_gives_one_methods_intervals_for_anothers():
    study = bw.coverage("normal", methods=["t"], simulations=20, seed=1)
    assert study.intervals().equals(study.intervals("t"))
    with pytest.raises(ValueError, match="Unknown method 'bca'"):
        study.intervals("bca")


def test_only_the_terms_own_group_is_simulated():
    seen = set()

    def mean(y):
        seen.add(len(y))
        return y.mean()

    data = {
        "y": np.random.default_rng(0).normal(size=60),
        "g": np.repeat(list("abc"), [10, 20, 30]),
    }
    request = Request.make(data, mean, columns="y", by="g", B=20, seed=1)
    simulation = Simulation(request, np.array([0.9]), ["percentile"], "b")
    seen.clear()
    assert simulation.run(5).truth == pytest.approx(data["y"][10:30].mean())
    assert seen == {20}


@pytest.mark.parametrize(("other_rows", "method"), [(20, "guarded"), (700, "bca")])
def test_auto_is_simulated_as_it_is_chosen_beside_the_other_groups(other_rows, method):
    y = np.random.default_rng(0).normal(size=700 + other_rows)
    options = {"data": {"y": y, "g": np.repeat(["a", "b"], [700, other_rows])}, "by": "g"}
    assert bw.bootstrap(**options, B=500, seed=1).summary().method["a"] == method
    study = coverage(options["data"], by="g", term="a", methods=["auto", method], simulations=50)
    pd.testing.assert_frame_equal(study.intervals("auto"), study.intervals(method))


def test_the_third_arm_is_simulated_against_the_baseline():
    y = np.random.default_rng(0).normal(size=600) * np.repeat([1, 30, 2], 200)
    data = {"y": y, "arm": np.repeat(list("abc"), 200)}
    study = coverage(data, compare="arm", term="c - a", methods=["t"], simulations=1_000)
    low, high = stats.ttest_ind(y[400:], y[:200], equal_var=False).confidence_interval()
    assert study.truth == pytest.approx((low + high) / 2)
    assert study.summary().width["t"] == pytest.approx(high - low, rel=0.02)
    assert study.summary().coverage["t"] == pytest.approx(0.95, abs=0.02)
