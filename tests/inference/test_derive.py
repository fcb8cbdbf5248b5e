"""Functions of the terms."""

import math
from functools import partial

import numpy as np
import pandas as pd
import pytest

import bootwidget as bw

pytestmark = pytest.mark.filterwarnings("ignore::bootwidget.BootstrapWarning")
boot = partial(bw.bootstrap, B=500, seed=1)


@pytest.mark.parametrize(
    "function",
    [
        lambda t: t["Intercept"] / t["x"],
        lambda t: t.Intercept / t.x,
        lambda x, Intercept: Intercept / x,
        lambda **terms: terms["Intercept"] / terms["x"],
    ],
)
def test_a_function_receives_the_terms_by_name(function, trial):
    fit = boot(trial, "y ~ x")
    derived = fit.derive(function)
    assert derived.estimate == pytest.approx(fit.estimate["Intercept"] / fit.estimate["x"])
    np.testing.assert_allclose(derived.replicates, np.divide(*fit.replicates.T))
    assert (derived.n, derived.B, derived.seed) == (fit.n, fit.B, fit.seed)


@pytest.mark.parametrize("function", [np.exp, math.exp, lambda b: np.exp(b), lambda t: np.exp(t.x)])
@pytest.mark.parametrize("method", ["percentile", "bca"])
def test_a_rising_function_of_one_term_carries_its_interval_along(function, method, trial):
    slope = boot(trial, "y ~ x")["x"]
    derived = slope.derive(function)
    assert list(derived.interval(method)) == pytest.approx(np.exp(slope.interval(method)), rel=1e-4)
    expected = slope.test(0.8, method=method).pvalue
    assert derived.test(np.exp(0.8), method=method).pvalue == pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize("function", [np.max, np.sum, np.argmax, np.diff, np.cumsum, max])
def test_a_function_of_all_the_terms_gets_their_values(function, trial):
    groups = boot(trial, columns="y", by="dose")
    derived = groups.derive(lambda t: function(t))
    np.testing.assert_allclose(derived.replicates, list(map(function, groups.replicates)))


def test_a_difference_of_groups_equals_the_comparison(trial):
    options = {"columns": "y", "cluster": "patient"}
    two = trial[trial.dose != "none"]
    derived = boot(two, by="dose", **options).derive(lambda low, high: low - high)
    compared = boot(two, compare="dose", **options)
    for method in ("percentile", "bca", "expanded"):
        assert list(derived.interval(method)) == pytest.approx(list(compared.interval(method)))


def test_only_the_groups_in_use_count(trial):
    groups = boot(trial, columns="y", by="dose")
    derived = groups.derive(lambda low: -2 * low)
    assert derived.n == 16
    low, high = groups["low"].interval("expanded")
    assert list(derived.interval("expanded")) == pytest.approx([-2 * high, -2 * low])


def test_a_derived_result_may_have_several_terms_and_be_derived_again(trial):
    fit = boot(trial, "y ~ x")
    line = fit.derive(lambda Intercept, x: {"at 1": Intercept + x, "at 2": Intercept + 2 * x})
    assert line.terms == ("at 1", "at 2")
    again = line.derive(lambda t: t["at 2"] - t["at 1"])
    assert list(again.interval("bca")) == pytest.approx(list(fit["x"].interval("bca")))
    assert line["at 2"].interval().low == pytest.approx(line.interval().low["at 2"])


def test_groups_that_are_numbers_are_found_by_number(trial):
    result = boot(trial, columns="y", by="visit")
    assert result.derive(lambda t: t[2] - t[1]).estimate == pytest.approx(
        np.diff(result.estimate)[0]
    )


@pytest.mark.parametrize("log", [math.log, np.log])
def test_a_resample_on_which_the_function_is_undefined_has_failed(log, rng):
    result = boot(rng.normal(0.5, 1, 20))
    assert result.derive(lambda mean: log(mean)).failed == (result.replicates < 0).sum() > 0


def test_durations_reach_the_function_as_durations(trial):
    result = boot(trial.assign(y=pd.to_timedelta(trial.y, unit="h")), columns="y", by="dose")
    high, low, _ = result.estimate
    assert result.derive(lambda high, low: high / low).estimate == pytest.approx(high / low)
    assert result.derive(lambda high, low: high - low).estimate == high - low


def test_a_function_of_an_extreme_keeps_its_warning(trial):
    derived = boot(trial.y, "max").derive(lambda max: 2 * max)
    assert "extreme" in {note.kind for note in derived.notes}


@pytest.mark.parametrize(
    ("function", "message"),
    [
        (lambda t: t["slope"], "no term 'slope'.*'Intercept', 'x'"),
        (lambda a, b: a / b, "no term 'a'"),
        (lambda x: x / 0, "undefined at the estimates"),
        (lambda x: "big", "must return a number"),
    ],
)
def test_an_unusable_function_is_explained(function, message, trial):
    with pytest.raises((TypeError, ValueError), match=message):
        boot(trial, "y ~ x").derive(function)


@pytest.mark.parametrize("method", ["t", "studentized", "calibrated"])
def test_a_method_that_needs_more_than_the_replicates_is_refused(method, trial):
    with pytest.raises(ValueError, match='Use method="auto"'):
        boot(trial.y).derive(lambda mean: mean**2).interval(method)


@pytest.mark.filterwarnings("ignore::bootwidget.BootstrapWarning")
def test_a_null_that_is_the_least_value_of_the_function_is_not_tested():
    x = np.random.default_rng(0).normal(size=120)
    arms = bw.bootstrap(x, compare=np.arange(120) % 3, B=200, seed=1)
    for size in (np.abs, np.square, np.ptp):
        with pytest.raises(ValueError, match="no natural null"):
            arms.derive(size).test()
    assert arms.derive(np.prod).test().null == 0
