"""A bad argument gets an error that names it, its value and the fix, before any work is done."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import bootwidget as bw


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"level": 95}, r"level=95.*0\.95"),
        ({"level": 1}, "level must lie between 0 and 1"),
        ({"level": "95%"}, "level must be a number"),
        *(({"B": B}, f"B must be a whole number.*B={B!r}") for B in (0, 2.5, np.nan, True, "many")),
        ({"n": 1}, "n must be a whole number of at least 2"),
        ({"n": 500}, r"n=500.*120 usable rows.*bw\.population"),
        ({"fraction": 0}, "fraction must lie between"),
        ({"fraction": 50}, r"Did you mean 0\.5"),
        ({"seed": -1}, "seed=-1"),
        ({"seed": "one"}, "int or a numpy.random.Generator"),
        ({"workers": 0}, "workers=0"),
        ({"executor": 4}, "workers="),
        ({"missing": "omit"}, "'drop', 'keep', 'raise'"),
        ({"statistic": "medain"}, "Did you mean 'median'"),
        ({"statistic": [1.0, 2.0]}, "versus="),
        ({"statistic": "correlation"}, "two columns"),
        ({"method": "percentil"}, "Did you mean 'percentile'"),
        ({"scheme": "wlid"}, "Did you mean 'wild'"),
        ({"scheme": bw.blocks}, "parentheses"),
        ({"scheme": "wild"}, "formula"),
        ({"scheme": bw.blocks(120)}, "below the 120 rows"),
        ({"scheme": bw.blocks(), "cluster": "user"}, "cannot respect cluster="),
        ({"n_resamples": 99}, "Did you mean 'B'"),
        ({"random_state": 1}, "Did you mean 'seed'"),
        ({"columns": "X"}, "no column 'X'. Did you mean 'x'"),
        ({"columns": []}, "columns is empty"),
        ({"columns": ["x", "x"], "statistic": "ratio"}, "twice"),
        ({"columns": {"x", "y"}, "statistic": "ratio"}, "columns"),
        ({"by": "regoin"}, "by.*Did you mean 'region'"),
        ({"cluster": np.arange(7)}, "cluster has 7 values.*120 rows"),
        ({"cluster": "user", "strata": "side"}, "one stratum"),
        ({"cluster": np.zeros(120)}, "at least 2 clusters"),
        ({"compare": np.zeros(120)}, "two arms"),
        ({"compare": "arm", "baseline": "Control"}, "Did you mean 'control'"),
        ({"compare": "arm", "contrast": "uplift"}, "Did you mean 'lift'"),
        ({"compare": "arm", "versus": [1, 2]}, "not both"),
        ({"baseline": "control"}, "compare="),
        ({"contrast": "lift"}, "versus=.*compare="),
        ({"versus": bw.population("normal")}, "both be populations"),
    ],
    ids=lambda value: "-".join(value) if isinstance(value, dict) else "",
)
def test_a_bad_argument_names_the_fix(options, message, frame):
    with pytest.raises((TypeError, ValueError), match=message):
        bw.bootstrap(frame, **{"columns": "x", **options})


@pytest.mark.parametrize(
    ("make", "arguments", "message"),
    [
        (bw.quantile, [95], r"Did you mean 0\.95"),
        (bw.quantile, ["high"], "q must be a number"),
        (bw.trimmed_mean, [0.5], r"under 0\.5"),
        (bw.blocks, [0], "at least 1"),
        (bw.blocks, [2.5, "moving"], "whole number"),
        (bw.blocks, [5, "circle"], "Did you mean 'circular'"),
        (bw.parametric, [stats.norm(0, 1)], "without parameters"),
        (bw.logistic, [None], "y ~ x"),
    ],
)
def test_a_bad_statistic_or_scheme_is_refused_when_it_is_made(make, arguments, message):
    with pytest.raises((TypeError, ValueError), match=message):
        make(*arguments)


def test_numbers_and_names_may_be_written_loosely():
    result = bw.bootstrap(range(20), B=1e3, n=np.int8(15), seed=np.uint32(3), method="BCa")
    assert (result.B, result.n, result.seed, result.interval().method) == (1_000, 15, 3, "bca")


@pytest.mark.parametrize(
    ("width", "options", "limit"),
    [
        (1, {"B": 10**9}, "10,000,000"),
        (50, {"B": 10_000_000}, "limit is 100,000,000"),
        (1, {"by": np.arange(6_000) // 2}, "limit is 2,000"),
        (1, {"compare": np.arange(6_000) // 2}, "limit is 2,000"),
        (20_000, {}, "limit is 10,000"),
    ],
    ids=["resamples", "replicates", "groups", "arms", "terms"],
)
def test_a_job_past_a_limit_is_refused_before_any_resample(width, options, limit):
    calls = []

    def statistic(x):
        calls.append(len(x))
        assert len(calls) < 10
        return np.full(width, x.mean())

    with pytest.raises(ValueError, match=limit):
        bw.bootstrap(np.arange(6_000), statistic, **options)


def test_an_identifier_in_a_formula_is_refused():
    data = pd.DataFrame({"y": np.arange(6_000), "id": [f"u{i // 2}" for i in range(6_000)]})
    with pytest.raises(ValueError, match=r"at most 500.*cluster="):
        bw.bootstrap(data, "y ~ id")
