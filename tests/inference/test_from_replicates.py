"""A Result from replicates that were computed elsewhere."""

import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import stats

import bootwidget as bw
from bootwidget.intervals.methods import METHODS

PAIRS = np.random.default_rng(0).normal([2, 5], 1, (500, 2))
ONE = PAIRS[:, 0]
FRAME = pd.DataFrame(PAIRS, columns=["a", "b"])
SECONDS = pd.to_timedelta(ONE, unit="s")


@pytest.mark.parametrize("method", ["percentile", "basic"])
@pytest.mark.parametrize("alternative", ["two-sided", "less", "greater"])
def test_it_agrees_with_scipy(method, alternative):
    theirs = stats.bootstrap(
        (PAIRS,), np.std, n_resamples=999, method=method, alternative=alternative
    )
    ours = bw.from_replicates(theirs.bootstrap_distribution.T, PAIRS.std(axis=0))
    interval = ours.interval(method, alternative=alternative)
    np.testing.assert_allclose(list(interval), theirs.confidence_interval)
    np.testing.assert_allclose(ours.se, theirs.standard_error)


@pytest.mark.parametrize("kind", [list, np.array, pd.Series, pl.Series])
@pytest.mark.parametrize("failure", [np.nan, None])
def test_a_missing_replicate_counts_as_failed(kind, failure):
    result = bw.from_replicates(kind([*ONE.tolist(), failure]), 2)
    assert (result.B, result.failed) == (501, 1)
    assert list(result.interval()) == pytest.approx(np.quantile(ONE, [0.025, 0.975]))


@pytest.mark.parametrize("kind", [pd.DataFrame, pl.DataFrame, dict])
def test_estimates_go_to_columns_by_name(kind):
    result = bw.from_replicates(kind({"a": ONE, "b": PAIRS[:, 1]}), {"b": 5, "a": 2})
    assert result.estimate.to_dict() == {"a": 2, "b": 5}
    np.testing.assert_allclose(result.derive(lambda a, b: b / a).replicates, PAIRS[:, 1] / ONE)


@pytest.mark.parametrize("origin", [pd.Timedelta(0), pd.Timestamp("2020", tz="Asia/Tokyo")])
def test_times_keep_their_type(origin):
    result = bw.from_replicates([*(origin + SECONDS), pd.NaT], origin + pd.Timedelta("2s"))
    low = (result.interval().low - origin).total_seconds()
    assert (low, result.failed) == (pytest.approx(np.quantile(ONE, 0.025), abs=1e-5), 1)


def test_the_p_value_is_the_share_beyond_the_null():
    found = bw.from_replicates(ONE, 2).test(1, "greater").pvalue
    assert found == pytest.approx(np.mean(ONE < 1), abs=1 / 500)


def test_it_claims_no_rows_and_no_seed():
    result = bw.from_replicates(FRAME, [2, 5])
    assert (result.n, result.seed) == (None, None)
    assert result.summary().n.isna().all()


def test_it_can_be_shown_saved_and_pickled(tmp_path):
    result = bw.from_replicates(FRAME, [2, 5])
    assert pickle.loads(pickle.dumps(result)) == result
    assert result.plot().data
    assert "computed elsewhere" in result.save(tmp_path / "r.html").read_text(encoding="utf-8")
    card = result.explore()
    assert card.result.interval() == result.interval()
    card.close()


def test_what_needs_the_data_says_so():
    result = bw.from_replicates(ONE, 2)
    for method in {each.name for each in METHODS} - {"auto", "percentile", "basic", "normal"}:
        with pytest.raises(ValueError, match="only replicates were given"):
            result.interval(method)
    with pytest.raises(ValueError, match="only replicates were given"):
        result.permutation_test()


@pytest.mark.parametrize(
    ("replicates", "estimate", "advice"),
    [
        (PAIRS.T, [2, 5], "transpose"),
        (PAIRS, 2, "an estimate for each column"),
        (FRAME, {"a": 2, "c": 5}, "same names"),
        ([1.0], 1, "at least 2 rows"),
        (ONE, None, "estimate must be a number"),
        (ONE, np.nan, "estimate must be finite"),
        (["1", "2"], 1, "Convert both"),
        (SECONDS, 2.0, "Convert both"),
        (ONE, pd.Timedelta("2s"), "Convert both"),
    ],
)
def test_a_mistake_names_its_fix(replicates, estimate, advice):
    with pytest.raises((TypeError, ValueError), match=advice):
        bw.from_replicates(replicates, estimate)


@pytest.mark.parametrize("labels", [["a", "b"], [0, 1]])
def test_a_list_of_series_is_matched_to_the_estimate_by_name(labels):
    rows = [pd.Series(pair, labels) for pair in PAIRS]
    result = bw.from_replicates(rows, pd.Series([5, 2], labels[::-1]))
    for label, values in zip(labels, PAIRS.T, strict=True):
        np.testing.assert_array_equal(result[str(label)].replicates, values)
    assert result.estimate[str(labels[0])] == 2
