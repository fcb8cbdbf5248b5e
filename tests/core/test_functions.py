"""The user's own function as the statistic."""

import statistics
import threading
import traceback
import warnings
from functools import partial

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from scipy import stats

import bootwidget as bw
from harness.functions import own_median

boot = partial(bw.bootstrap, B=40, seed=1, method="percentile")
COLUMNS = {"x": [1.0, 2.0, 4.0, 8.0], "y": [3.0, 1.0, 4.0, 1.0]}


@pytest.mark.parametrize(
    ("data", "options", "kind", "shape"),
    [
        (COLUMNS["x"], {}, np.ndarray, (4,)),
        (pd.Series(COLUMNS["x"]), {}, pd.Series, (4,)),
        (pl.Series(COLUMNS["x"]), {}, pl.Series, (4,)),
        (pl.DataFrame(COLUMNS), {"columns": "x"}, pl.Series, (4,)),
        (pa.record_batch(COLUMNS), {}, pa.Table, (4, 2)),
        (pd.DataFrame(COLUMNS), {"columns": "x"}, pd.Series, (4,)),
        (pd.DataFrame(COLUMNS).to_numpy(), {}, np.ndarray, (4, 2)),
        (COLUMNS, {}, pd.DataFrame, (4, 2)),
        (pd.DataFrame(COLUMNS).assign(z=0), {"columns": ["x", "y"]}, pd.DataFrame, (4, 2)),
        (pl.DataFrame(COLUMNS), {}, pl.DataFrame, (4, 2)),
        (pa.table(COLUMNS), {}, pa.Table, (4, 2)),
    ],
)
def test_a_function_receives_what_the_user_passed(data, options, kind, shape):
    result = boot(data, lambda rows: isinstance(rows, kind) and rows.shape == shape, **options)
    assert result.estimate == 1
    assert result.replicates.all()


def test_a_function_with_an_axis_receives_batches(frame):
    sizes = []
    boot(frame.x, lambda x, axis: sizes.append(x.size) or x.mean(axis=axis), B=2_000)
    assert len(sizes) < 100
    assert max(sizes) >= 100 * len(frame)


@pytest.mark.parametrize(
    ("function", "terms"),
    [
        (lambda x: np.array([x.min(), x.max()]), ("0", "1")),
        (lambda x: (x.min(), x.max()), ("0", "1")),
        (lambda x: {"low": x.min(), "high": x.max()}, ("low", "high")),
        (lambda x: pd.Series(x).agg(["min", "max"]), ("min", "max")),
        (partial(np.quantile, q=[0, 1]), ("0", "1")),
        (lambda x, axis: (x.min(axis=axis), x.max(axis=axis)), ("0", "1")),
        (lambda x, axis: np.stack([x.min(axis=axis), x.max(axis=axis)], axis=-1), ("0", "1")),
        (lambda x, axis: {"low": x.min(axis=axis), "high": x.max(axis=axis)}, ("low", "high")),
    ],
)
def test_a_function_may_return_several_values(function, terms, frame):
    result = boot(frame.x, function)
    assert result.terms == terms
    assert list(result.estimate) == [frame.x.min(), frame.x.max()]
    assert (result.replicates[:, 0] < 1).all()
    assert (result.replicates[:, 1] > 1).all()


def test_named_values_are_matched_by_name_and_a_missing_one_has_failed():
    data = pd.DataFrame({"kind": [*"aaaaabbbbbc"], "x": [1] * 5 + [2] * 5 + [3]})
    result = boot(data, lambda d: d.groupby("kind", sort=False).x.mean(), B=100)
    assert list(np.nanmin(result.replicates, axis=0)) == [1, 2, 3]
    assert list(np.nanmax(result.replicates, axis=0)) == [1, 2, 3]
    assert 15 < result.failed["c"] < 55


@pytest.mark.parametrize("function", [stats.pearsonr, stats.spearmanr, stats.linregress])
def test_scipy_s_functions_of_pairs_work_as_they_are(function, frame):
    result = boot(frame, function, columns=["x", "y"], B=5)
    assert result.estimate.iloc[0] == pytest.approx(function(frame.x, frame.y)[0])


def test_a_function_may_return_an_int_and_change_its_input():
    result = boot([1, 2, 3, 4, 10], lambda x: x.sort() or int(x[2]), B=2_000)
    assert result.estimate == 3
    assert np.mean(result.replicates <= 2) == pytest.approx(stats.binom.sf(2, 5, 0.4), abs=0.04)


@pytest.mark.parametrize(
    "function",
    [
        lambda x, axis=None: x.mean(),
        lambda x, axis=0: x.mean(axis=0),
        lambda x, axis: x.sum(axis=axis) / len(x),
        lambda x, axis: x.mean(axis=axis) + x.max(axis=axis) - x.max(),
    ],
    ids=["no axis", "fixed axis", "len", "forgotten once"],
)
def test_a_function_that_ignores_batches_still_works(function, frame):
    result = boot(frame.x, function, B=500)
    assert result.se == pytest.approx(stats.sem(frame.x), rel=0.15)
    assert abs(result.bias) < 0.3 * result.se


def test_a_batched_function_may_rely_on_the_number_of_rows(rng):
    result = boot(rng.permutation(5_000), lambda x, axis: np.sort(x, axis).take(2_500, axis))
    assert result.estimate == 2_500


@pytest.mark.parametrize("kind", [pd.DataFrame, pl.from_pandas, pa.Table.from_pandas])
def test_a_cluster_drawn_twice_is_two_clusters(kind, frame):
    result = boot(kind(frame), lambda d: len(np.unique(d["user"].to_numpy())), cluster="user")
    assert set(result.replicates) == {24}


def test_a_function_may_read_the_clusters_own_labels(frame):
    result = boot(frame, lambda d: d.user.max(), cluster="user")
    assert result.replicates.max() == result.estimate == 23


def test_a_function_may_read_the_row_labels(frame):
    result = boot(frame.set_index("region"), lambda d: d.groupby(level=0).x.mean(), B=5)
    np.testing.assert_allclose(result.estimate, frame.groupby("region").x.mean())
    assert result.failed.sum() == 0


def test_parameters_named_for_columns_get_those_columns(frame):
    expected = frame.y.mean() / frame.x.mean()
    for data in (frame[["x", "y"]], frame):
        assert boot(data, lambda y, x: y.mean() / x.mean()).estimate == pytest.approx(expected)


@pytest.mark.parametrize("group", ["region", "user"])
def test_a_function_of_one_column_does_not_read_the_groups(group, frame):
    result = boot(frame[["x", group]], own_median, by=group)
    np.testing.assert_allclose(result.estimate, frame.groupby(group).x.median())


@pytest.mark.parametrize(
    "prepare",
    [lambda d: d, lambda d: d[d.x > 0.6], lambda d: d.assign(x=d.x.where(d.index != 3))],
    ids=["clean", "filtered", "with a missing value"],
)
def test_repeated_rows_do_not_multiply_when_pandas_aligns_them(prepare, frame):
    result = boot(prepare(frame), lambda d: len(d.x - d.y.sort_values()), B=10)
    assert set(result.replicates) == {result.n}


@pytest.mark.parametrize(
    "function",
    [lambda d: d.x.mean(), lambda d: d.x.to_numpy().mean(), lambda d: int(d.x.sum(skipna=False))],
)
def test_only_missing_values_in_the_columns_that_a_function_reads_cost_rows(function, frame):
    frame.loc[[1, 2], "x"] = np.nan
    frame.loc[10:19, ["y", "side"]] = None
    assert boot(frame, function, B=5).dropped == 2


def test_a_function_may_read_categories(frame):
    assert (
        boot(frame.side, lambda s: (s == "left").mean()).estimate == (frame.side == "left").mean()
    )


@pytest.mark.parametrize("workers", [None, 2])
def test_the_user_s_own_error_comes_through_with_its_traceback(workers, frame):
    def fragile(x):
        if len(set(x)) < len(x):
            raise KeyError("my own")
        return 0.0

    with pytest.raises(KeyError, match="my own") as caught:
        boot(frame.x, fragile, workers=workers)
    assert traceback.extract_tb(caught.tb)[-1].name == "fragile"


@pytest.mark.parametrize(
    ("function", "message"),
    [
        (lambda x: None, "must return a number"),
        (lambda x: "high", "it returned 'high'"),
        (lambda x: {"all": x}, "one number"),
        (lambda x: np.unique(x), "dict or a Series"),
        (lambda x: np.nan, "undefined.*returns NaN"),
    ],
)
def test_an_unusable_return_value_is_explained(function, message, frame):
    with pytest.raises((TypeError, ValueError), match=message):
        boot(frame.x, function)


@pytest.mark.parametrize(("workers", "here"), [(None, True), (2, False)])
def test_a_function_stays_on_the_caller_s_thread_unless_workers_are_asked_for(workers, here, rng):
    threads = set()

    def mean(x):
        threads.add(threading.current_thread())
        return x.mean()

    boot(rng.normal(size=20_000), mean, B=200, workers=workers, method="bca")
    assert (threads == {threading.current_thread()}) == here


def test_a_function_may_refuse_what_the_jackknife_leaves_of_a_tiny_group(rng):
    def spread(x):
        return statistics.stdev(x.tolist())

    x = rng.normal(size=32)
    with warnings.catch_warnings(action="ignore", category=bw.BootstrapWarning):
        low, high = bw.bootstrap(x, spread, by=np.arange(32) < 2, B=200)["False"].interval()
    assert low < x[2:].std(ddof=1) < high
