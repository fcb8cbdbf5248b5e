"""What a Result holds."""

import copy
import pickle
from functools import partial

import numpy as np
import pandas as pd
import pytest

import bootwidget as bw

pytestmark = pytest.mark.filterwarnings("ignore::bootwidget.BootstrapWarning")
boot = partial(bw.bootstrap, B=1_000, seed=1)


def test_the_defaults(trial):
    result = bw.bootstrap(trial.y)
    assert (result.n, result.B, result.dropped, result.failed) == (48, 10_000, 0, 0)
    assert all(type(value) is float for value in (result.estimate, result.se, result.bias))
    assert result.estimate == pytest.approx(trial.y.mean())
    assert result.replicates.shape == (10_000,)
    low, high = interval = result.interval()
    assert (interval.low, interval.high, interval.level) == (low, high, 0.95)
    assert result.interval(interval.method) == interval


def test_the_level_and_method_are_defaults_that_a_call_can_override(trial):
    result = boot(trial.y, level=0.8, method="basic")
    assert (result.interval().level, result.interval().method) == (0.8, "basic")
    assert result.test().method == "basic"
    assert result.interval("auto", 0.95) == boot(trial.y).interval()


@pytest.mark.parametrize("method", ["auto", "percentile", "basic", "bca", "studentized", "t"])
def test_a_one_sided_bound_is_an_end_of_a_two_sided_interval(method, trial):
    interval = partial(boot(trial.y).interval, method)
    low, high = interval(0.9)
    assert list(interval(0.95, "less")) == pytest.approx([-np.inf, high])
    assert list(interval(0.95, "greater")) == pytest.approx([low, np.inf])


def test_another_interval_draws_nothing_new(trial):
    calls = []
    result = boot(trial.y, lambda y: calls.append(1) or y.mean(), method="bca")
    calls.clear()
    for method in ("percentile", "basic", "normal", "bca"):
        result.interval(method, 0.8)
        result.test(4, method=method)
    assert not calls


def test_the_summary_has_a_row_for_each_term(trial):
    result = boot(trial.iloc[1:], columns="y", by="dose", level=0.9)
    summary = result.summary()
    assert list(summary)[:8] == ["estimate", "se", "bias", "low", "high", "method", "level", "n"]
    assert tuple(summary.index) == result.terms == ("high", "low", "none")
    assert result.replicates.shape == (1_000, 3)
    for place, (term, row) in enumerate(summary.iterrows()):
        one = result[term]
        assert one.terms == (term,)
        expected = [one.estimate, one.se, one.bias, *one.interval(), one.interval().method, 0.9]
        assert list(row)[:8] == pytest.approx([*expected, 15 if term == "high" else 16])
        np.testing.assert_array_equal(one.replicates, result.replicates[:, place])


@pytest.mark.parametrize("key", [2, 2.0, "two", True, pd.Timestamp("2024-02-02")])
def test_a_group_is_found_by_its_own_value(key):
    groups = pd.Series([key] * 8)
    assert boot(np.arange(8), by=groups)[key].n == 8


def test_an_unknown_term_lists_the_known_ones(trial):
    with pytest.raises(ValueError, match="Did you mean 'Intercept'"):
        boot(trial, "y ~ x")["intercept"]


def test_a_result_is_immutable(trial):
    result = boot(trial, "y ~ x")
    before = result.summary()
    with pytest.raises(AttributeError, match="immutable"):
        result.estimate = 0
    with pytest.raises(ValueError, match="read-only"):
        result.replicates[0] = 0
    for handed_out in (result.estimate, result.se, result.summary(), result.interval().low):
        handed_out.iloc[0] = np.nan
    pd.testing.assert_frame_equal(result.summary(), before)


@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda r: pickle.loads(pickle.dumps(r))])
@pytest.mark.parametrize(
    "make",
    [
        lambda d: boot(d, columns="y", compare="dose", cluster="patient"),
        lambda d: boot(d.y, lambda y: y.mean(), method="percentile"),
        lambda d: boot(d, "y ~ x").derive(lambda x: 1 / x),
        lambda d: boot(bw.population("bimodal"), "median"),
    ],
    ids=["design", "lambda", "derived", "population"],
)
def test_a_result_survives_pickling(make, duplicate, trial):
    result = make(trial)
    twin = duplicate(result)
    assert (type(twin), twin.seed, twin.notes) == (bw.Result, result.seed, result.notes)
    pd.testing.assert_frame_equal(twin.summary("bca"), result.summary("bca"))


@pytest.mark.parametrize(
    ("ask", "message"),
    [
        (lambda r: r.interval(level=95), r"0\.95"),
        (lambda r: r.interval("boca"), "Did you mean 'bca'"),
        (lambda r: r.interval(alternative="two_sided"), "Did you mean 'two-sided'"),
        (lambda r: r.test("zero"), "null must be a number"),
        (lambda r: r.test(np.nan), "finite"),
        (lambda r: r.permutation_test(), "versus="),
        (lambda r: r.derive("2 * mean"), "takes a function"),
    ],
)
def test_a_bad_question_names_the_fix(ask, message, trial):
    with pytest.raises((TypeError, ValueError), match=message):
        ask(boot(trial.y))
