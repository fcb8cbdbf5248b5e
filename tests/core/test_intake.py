"""Data as people hold it gives the same result as clean data, and is never changed."""

import copy
import datetime as dt
from decimal import Decimal
from functools import partial

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import bootwidget as bw
from harness.functions import own_median

boot = partial(bw.bootstrap, B=200, seed=1)
VALUES = [1, 2, 3, 4, 10, 7, 7, 12]
START = pd.Timestamp("2024-03-01")
SPANS = pd.Series(pd.to_timedelta(VALUES, unit="D"))


def described(data):
    return f"{type(data).__module__.split('.')[0]} {getattr(data, 'dtype', type(data).__name__)}"


@pytest.mark.parametrize(
    "data",
    [
        tuple(VALUES),
        dict(enumerate(VALUES)).values(),
        [Decimal(value) for value in VALUES],
        [{"x": value} for value in VALUES],
        {"x": VALUES},
        *(np.array(VALUES, dtype=t) for t in ("u1", "i2", "f2", ">f8", "O", [("x", "f8")])),
        np.array(VALUES)[:, None],
        np.repeat(VALUES, 2)[::2],
        np.ma.masked_array(VALUES),
        pd.Index(VALUES),
        pd.Series(VALUES, index=list("hgfedcba")),
        *(
            pd.Series(VALUES, dtype=t)
            for t in ("UInt8", "Float64", "int16[pyarrow]", "category", "Sparse[int]")
        ),
        pl.Series(VALUES),
        pl.Series(VALUES).cast(pl.Decimal(6, 2)),
        pl.DataFrame({"x": VALUES}),
        pa.array(VALUES),
        pa.chunked_array([VALUES[:3], VALUES[3:]]),
        pa.table({"x": VALUES}),
    ],
    ids=described,
)
def test_every_form_of_a_column_gives_the_same_replicates(data):
    np.testing.assert_array_equal(boot(data).replicates, boot(VALUES).replicates)


TABLES = {
    "dict": lambda frame: {name: list(values) for name, values in frame.items()},
    "records": lambda frame: frame.to_dict("records"),
    "nullable": lambda frame: frame.convert_dtypes(),
    "arrow types": lambda frame: frame.convert_dtypes(dtype_backend="pyarrow"),
    "objects": lambda frame: frame.astype(object),
    "categories": lambda frame: frame.astype(dict.fromkeys(["arm", "region", "user"], "category")),
    "repeated labels": lambda frame: frame.set_axis(frame.side),
    "polars": pl.from_pandas,
    "arrow": pa.Table.from_pandas,
}


@pytest.mark.parametrize("form", TABLES)
@pytest.mark.parametrize(
    ("statistic", "options"),
    [
        ("ratio", {"columns": ["x", "y"], "compare": "arm", "cluster": "user"}),
        ("mean", {"columns": "won", "by": ["region", "side"]}),
        ("y ~ x + region + won", {"strata": "side"}),
        (lambda d: np.mean(np.asarray(d["x"], dtype=float)), {"by": "arm", "B": 10}),
    ],
    ids=["clustered ratio", "groups", "formula", "function"],
)
def test_every_form_of_a_table_gives_the_same_result(form, statistic, options, frame):
    frame.loc[3, "x"] = np.nan
    frame.loc[8, "region"] = None
    ours, clean = (
        boot(data, statistic, method="percentile", **options).summary()
        for data in (TABLES[form](frame), frame)
    )
    # The columns of labels keep the type that they came in.
    pd.testing.assert_frame_equal(ours.astype(object), clean.astype(object))


def test_pairs_may_be_a_matrix_or_a_list_of_rows(frame):
    expected = boot(frame, "correlation", columns=["x", "y"]).replicates
    for data in (np.c_[frame.x, frame.y], list(zip(frame.x, frame.y, strict=True))):
        np.testing.assert_array_equal(boot(data, "correlation").replicates, expected)


@pytest.mark.parametrize(
    "name",
    [0, 2.5, "", "a b", "data", "sample", "</script><b>x", "{0}", "größe", ("a", "b"), START],
)
def test_a_column_may_have_any_name(name, frame):
    expected = boot(frame, columns="x", compare="arm").replicates
    for ours, options in (("x", {"columns": name}), ("arm", {"compare": name})):
        data = {name if key == ours else key: values for key, values in frame.items()}
        result = boot(pd.DataFrame(data), **{"columns": "x", "compare": "arm", **options})
        np.testing.assert_array_equal(result.replicates, expected)


@pytest.mark.parametrize(
    "data",
    [
        SPANS,
        [dt.timedelta(days=value) for value in VALUES] + [None],
        SPANS.to_numpy().astype("m8[h]"),
        SPANS.astype("duration[ms][pyarrow]"),
        pl.from_pandas(SPANS),
        pa.array(SPANS),
    ],
    ids=described,
)
@pytest.mark.parametrize("statistic", ["mean", "sd", "median", own_median])
def test_durations_come_back_as_durations(data, statistic):
    ours, days = boot(data, statistic), boot(VALUES, statistic)
    found, expected = ([r.estimate, r.se, r.bias, *r.interval("percentile")] for r in (ours, days))
    assert all(isinstance(value, pd.Timedelta) for value in found)
    assert [value / pd.Timedelta(days=1) for value in found] == pytest.approx(expected, abs=1e-9)
    np.testing.assert_allclose(ours.replicates / np.timedelta64(1, "D"), days.replicates)


ZONED = (START + SPANS).dt.tz_localize("Asia/Tokyo")


@pytest.mark.parametrize(
    ("data", "zone"),
    [
        (START + SPANS, None),
        ([*(START + SPANS).dt.date, None], None),
        ((START + SPANS).to_numpy().astype("M8[D]"), None),
        (pl.from_pandas(START + SPANS).cast(pl.Date), None),
        (ZONED, "Asia/Tokyo"),
        (ZONED.convert_dtypes(dtype_backend="pyarrow"), "Asia/Tokyo"),
        (pl.from_pandas(ZONED), "Asia/Tokyo"),
        (pa.array(ZONED), "Asia/Tokyo"),
    ],
    ids=described,
)
def test_dates_come_back_as_dates_with_their_zone(data, zone):
    ours, days = boot(data), boot(VALUES)
    day, start = pd.Timedelta(days=1), START.tz_localize(zone)
    assert ours.estimate == start + 5.75 * day
    assert str(ours.estimate.tz) == str(zone)
    assert ours.se / day == pytest.approx(days.se)
    assert [(end - start) / day for end in ours.interval()] == pytest.approx(list(days.interval()))
    assert ours.test("2024-03-05").pvalue == pytest.approx(days.test(4).pvalue)


def test_comparisons_of_times_have_the_right_unit():
    assert boot(START + 2 * SPANS, versus=START + SPANS).estimate == SPANS.mean()
    assert boot(2 * SPANS, versus=SPANS, contrast="ratio").estimate == pytest.approx(2)
    assert boot({"time": SPANS, "jobs": VALUES}, "ratio").estimate == pd.Timedelta(days=1)


@pytest.mark.parametrize(
    ("data", "options", "message"),
    [
        (SPANS, {"statistic": "variance"}, "total_seconds"),
        (SPANS, {"versus": VALUES}, "duration.*number"),
        (START + SPANS, {"versus": START + SPANS, "contrast": "lift"}, "dates"),
        ({"t": SPANS, "y": VALUES}, {"statistic": "y ~ t"}, "'t' holds times"),
        ((VALUES, VALUES), {}, r'\{"x": x, "y": y\}.*versus=y'),
        ([VALUES, VALUES], {}, "paired or independent"),
        ({"x": VALUES, "y": [1, 2]}, {}, "'y' has 2.*versus"),
        ({"x": SPANS, "y": SPANS[::-1]}, {}, "different indexes"),
        (np.zeros((3, 3, 3)), {}, "3 dimensions"),
        (np.array(VALUES) * 1j, {}, "real numbers"),
        (set(VALUES), {}, "got the set"),
        ("tip", {}, "is the text"),
        (pl.LazyFrame({"x": VALUES}), {}, "collect"),
        (pd.Series(VALUES).groupby(VALUES), {}, "by="),
        (pd.DataFrame([[1, 2], [3, 4]], columns=["x", "x"]), {"columns": "x"}, "Rename"),
        ([0, 1, 2], {"statistic": "proportion"}, "row 2 is 2"),
        ({"score": VALUES, "label": [0, 1] * 4}, {"statistic": "auc"}, "label and then the score"),
        ({"x": VALUES, "y": [3] * 8}, {"statistic": "correlation"}, "constant column"),
        (VALUES, {"versus": [1, 2, np.inf]}, "versus.*inf"),
        (VALUES, {"versus": []}, "versus"),
    ],
)
def test_unusable_data_are_refused_with_the_fix(data, options, message):
    with pytest.raises((TypeError, ValueError), match=message):
        boot(data, **options)


def vandal(d):
    d.iloc[:, 0] = 0
    del d["y"]
    return len(d)


@pytest.mark.parametrize(
    ("statistic", "options"),
    [
        ("median", {"columns": "x"}),
        ("sd", {"columns": "x", "cluster": "user", "n": 60}),
        ("spearman", {"columns": ["x", "y"]}),
        ("y ~ x + arm", {"scheme": "wild"}),
        (lambda x: x.sort() or x[0], {"columns": "x"}),
        (lambda x, axis: np.negative(x, out=x).sum(axis=axis), {"columns": "x"}),
        (vandal, {}),
    ],
)
def test_the_user_s_data_are_never_changed(statistic, options, frame):
    frame.loc[5, "y"] = np.nan
    before = copy.deepcopy(frame)
    boot(frame, statistic, B=20, **options).summary()
    pd.testing.assert_frame_equal(frame, before)


@pytest.mark.parametrize("statistic", ["mean", "median", lambda x: x.sort() or x[2]])
def test_a_result_neither_changes_an_array_nor_sees_later_changes(statistic, rng):
    x = rng.normal(size=30)
    before = x.copy()
    result = boot(x, statistic, method="percentile")
    np.testing.assert_array_equal(x, before)
    x[:] = 0
    assert result.interval("bca") == boot(before, statistic).interval("bca")


@pytest.mark.parametrize("dtype", ["M8[D]", "M8[M]", "m8[h]", "float16"])
@pytest.mark.parametrize("by", ["key", ["half", "key"]])
def test_groups_may_have_a_type_that_pandas_lacks(dtype, by):
    data = {"x": np.arange(60.0), "half": ["a", "b"] * 30, "key": np.arange(60) % 3}
    expected = bw.bootstrap(data, columns="x", by=by, seed=1)
    found = bw.bootstrap(data | {"key": data["key"].astype(dtype)}, columns="x", by=by, seed=1)
    np.testing.assert_array_equal(found.replicates, expected.replicates)
    assert len(found.summary()) == len(expected.terms)


@pytest.mark.parametrize("in_pandas", [False, True])
@pytest.mark.parametrize(("ordered", "baseline"), [(True, "low"), (False, "high")])
def test_an_arrow_dictionary_is_a_column_of_categories(ordered, baseline, in_pandas):
    dose = pd.Categorical(["high", "low", None] * 8, ["none", "low", "high"], ordered=ordered)
    frame = pd.DataFrame({"y": VALUES * 3, "dose": dose})
    table = pa.concat_tables([pa.table(frame[:10]), pa.table(frame[10:])])
    data = table.to_pandas(types_mapper=pd.ArrowDtype) if in_pandas else table
    assert boot(data, columns="y", compare="dose").summary().index[0].endswith(f"- {baseline}")
    assert boot(data, columns="dose").estimate.tolist() == [0.5, 0.5]
    assert boot(data, "y ~ dose").estimate["Intercept"] == pytest.approx(
        frame.y[dose == baseline].mean()
    )


@pytest.mark.parametrize(
    "call",
    [
        lambda frame, names: boot(frame, ["ratio", "correlation"], columns=names),
        lambda frame, names: boot(frame, {"ratio": (names, "ratio"), "mean": ("x", "mean")}),
        lambda frame, names: boot(bw.population(frame), "ratio", columns=names),
    ],
)
def test_a_result_does_not_see_later_changes_to_a_list_of_names(call, frame):
    names = ["x", "y"]
    cards = [call(frame, names).explore(), call(frame, names.copy()).explore()]
    names.reverse()
    for card in cards:
        card.n = 40
    found, expected = (card.result for card in cards)
    for card in cards:
        card.close()
    np.testing.assert_array_equal(found.estimate, expected.estimate)


def test_a_masked_matrix_in_a_dict_has_missing_values():
    matrix = np.ma.masked_equal(np.column_stack([VALUES, [-999, *VALUES[1:]]]), -999)
    result = boot({"rows": matrix}, lambda rows: rows.mean())
    assert (result.estimate, result.dropped) == (pytest.approx(np.mean(VALUES[1:])), 1)


@pytest.mark.parametrize("third", [-1, np.nan])
def test_long_ids_in_a_list_stay_apart(third):
    ids = [2**63 + 1, 2**63 + 2, third] * 8
    result = boot(np.tile([1.0, 5.0, 9.0], 8) + np.arange(24) % 2, by=ids, method="percentile")
    assert result.estimate[[str(2**63 + 1), str(2**63 + 2)]].tolist() == [1.5, 5.5]
