"""A function's estimate is its value on the data as passed, and a replicate that on a resample."""

import pickle
import statistics
import warnings
from functools import partial

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from scipy import stats

import bootwidget as bw

boot = partial(bw.bootstrap, B=40, seed=1, method="percentile")


def kinds(result):
    return {note.kind: note for note in result.notes}


def rebuilt(frame, rng, design):
    """One resample, by the book."""
    if "cluster" in design:
        members = list(frame.groupby("user").indices.values())
        drawn = [members[i] for i in rng.integers(len(members), size=len(members))]
        copies = np.repeat(np.arange(len(drawn)), list(map(len, drawn)))
        return frame.iloc[np.concatenate(drawn)].assign(user=copies)
    strata = frame.groupby("region").indices.values() if design else [np.arange(len(frame))]
    return frame.iloc[np.concatenate([rng.choice(rows, len(rows)) for rows in strata])]


OUTSIDE = pd.Series(np.sin(np.arange(120.0)))
CASES = {
    "Series": (lambda d: d.x, lambda x: x.std()),
    "Series method": (lambda d: d.x, lambda x: x.quantile(0.6) + x.skew()),
    "Series index": (lambda d: d.x, lambda x: (x * OUTSIDE.loc[x.index]).mean()),
    "array": (lambda d: d.x.to_numpy(), lambda x: x.std()),
    "Polars Series": (lambda d: pl.from_pandas(d.x), lambda x: x.std()),
    "matrix": (lambda d: d[["x", "y"]].to_numpy(), lambda m: np.corrcoef(m.T)[0, 1]),
    "frame": (lambda d: d, lambda d: (d.y - d.x).std()),
    "frame index": (lambda d: d, lambda d: (d.y - 3 * OUTSIDE.loc[d.index]).abs().mean()),
    "by position": (lambda d: d, lambda d: d.iloc[:, 1].mean()),
    "missing": (lambda d: d.assign(x=d.x.where(d.x > 1)), lambda d: d.x.fillna(0).mean()),
    "Polars frame": (lambda d: pl.from_pandas(d[["x", "y"]]), lambda d: (d["y"] / d["x"]).std()),
}


@pytest.mark.parametrize("role", [None, "cluster", "strata"])
@pytest.mark.parametrize("case", CASES)
def test_the_estimate_is_the_direct_call_and_the_se_that_of_a_plain_loop(case, role, frame, rng):
    spell, function = CASES[case]
    labels = {"cluster": frame.user, "strata": frame.region}
    design = {role: labels[role].to_numpy()} if role else {}
    result = boot(spell(frame), function, B=500, **design)
    assert result.estimate == pytest.approx(function(spell(frame)), rel=1e-12)
    loop = [function(spell(rebuilt(frame, rng, design))) for _ in range(300)]
    assert result.se == pytest.approx(np.std(loop, ddof=1), rel=0.2)
    assert np.mean(result.replicates) == pytest.approx(np.mean(loop), abs=0.3 * result.se)


@pytest.mark.parametrize("case", CASES)
def test_groups_arms_and_blocks_get_the_direct_call_too(case, frame):
    spell, function = CASES[case]
    new, control = (function(spell(frame[frame.arm == arm])) for arm in ("new", "control"))
    data, arms = spell(frame), frame.arm.to_numpy()
    assert list(boot(data, function, by=arms).estimate) == pytest.approx([control, new])
    assert boot(data, function, compare=arms).estimate == pytest.approx(new - control)
    first, second = (spell(frame[frame.arm == arm]) for arm in ("new", "control"))
    assert boot(first, function, versus=second).estimate == pytest.approx(new - control)
    assert boot(data, function, scheme=bw.blocks(5)).estimate == pytest.approx(function(data))


def test_a_function_of_the_order_gets_the_rows_in_theirs(frame):
    for design in ({"cluster": "user"}, {"strata": "region"}):
        result = boot(frame, lambda d: d.x.autocorr(), **design)
        assert result.estimate == pytest.approx(frame.x.autocorr())


def test_a_series_that_differs_from_its_array_gets_a_note_with_both():
    x = pd.Series([1.0, 2, 4, 7, 11, 16], name="age")
    text = kinds(boot(x, lambda x: x.std()))["series_or_array"].text
    assert f"{x.std():.4g}" in text
    assert f"{x.to_numpy().std():.4g}" in text
    assert "series_or_array" not in kinds(boot(x, lambda x: x.mean()))
    assert boot(x, lambda x: x.name == "age").replicates.all()
    assert boot(x, lambda x: x.reshape(2, 3).sum()).estimate == 41
    assert set(boot(x, lambda x: x[0]).replicates) <= set(x)
    assert boot(x, lambda x: x.std(), scheme="smoothed").estimate == x.std()


def test_a_column_that_is_seldom_read_is_still_there(frame):
    hidden = "y"

    def function(d):
        return d[hidden].mean() * 0 - 1 if d.x.mean() > frame.x.mean() + 0.12 else d.x.mean()

    assert -1 in boot(frame, function, B=1_000).replicates


@pytest.mark.parametrize("whole", [False, True])
def test_what_only_pandas_can_do_on_a_rare_resample_is_still_done(whole):
    """About 1 resample in 150 has none of the 5 large values, and their maximum is then NaN."""
    data = pd.DataFrame({"x": np.r_[np.arange(195.0), 500 + np.arange(5)]})

    def largest(d):
        x = d.x if whole else d
        return x[x > 400].max()

    result = boot(data if whole else data.x, largest, B=2_000)
    direct = boot(
        data.x.to_numpy(),
        lambda x: largest(pd.DataFrame({"x": x}) if whole else pd.Series(x)),
        B=2_000,
    )
    assert result.failed == direct.failed > 0
    np.testing.assert_array_equal(result.replicates, direct.replicates)


def test_a_nan_that_pandas_would_skip_on_a_rare_resample_is_skipped(rng):
    data = pd.DataFrame({"x": rng.random(100), "y": rng.random(100)})
    edge = data.y.mean() - data.x.min() + 0.08
    quick = boot(data, lambda d: np.log(d.x + edge - d.y.mean()).mean(), B=2_000)
    framed = boot(data, lambda d: np.log(d.iloc[:, 0] + edge - d.y.mean()).mean(), B=2_000)
    assert boot(data, lambda y: y.mean() > data.y.mean() + 0.08, B=2_000).replicates.any()
    assert quick.failed == 0
    np.testing.assert_allclose(quick.replicates, framed.replicates)


def every_type(rng, n=30):
    numbers = rng.integers(5, size=n)
    times = pd.Series(pd.to_datetime(numbers, unit="D"))
    columns = {
        "row": np.arange(n),
        "float": rng.random(n),
        "single": rng.random(n, dtype=np.float32),
        "flag": numbers > 2,
        "text": numbers.astype(str),
        "objects": [(k,) for k in numbers],
        "category": pd.Categorical(numbers, ordered=True),
        "nullable": pd.array(numbers, dtype="Int16"),
        "arrow": pd.array(numbers, dtype="int64[pyarrow]"),
        "date": times,
        "zoned": times.dt.tz_localize("Asia/Tokyo"),
        "duration": times - times[0],
        "period": times.dt.to_period("D"),
        "other float": rng.random(n),
    }
    return pd.DataFrame(columns)


def test_each_resample_is_a_frame_of_its_own_with_every_type_intact(rng):
    data = every_type(rng)
    before = data.copy()

    def vandal(d):
        expected = before.take(d.iloc[:, 0])
        pd.testing.assert_frame_equal(d.reset_index(drop=True), expected.reset_index(drop=True))
        value = d.iloc[:, 1].mean()
        for place in range(d.shape[1]):
            d.iloc[1:3, place] = d.iloc[[0, 0], place].array
        d["new"] = 1
        d.index += 1
        del d["float"]
        return value

    expected = boot(data["float"].to_numpy(), lambda x: x.mean(), B=15).replicates
    np.testing.assert_allclose(boot(data, vandal, B=15).replicates, expected)
    pd.testing.assert_frame_equal(data, before)


@pytest.mark.parametrize("kind", [pl.DataFrame, pa.table])
def test_a_foreign_resample_has_the_rows_that_were_drawn(kind, rng):
    x = rng.random(30)
    data = kind({"x": x, "text": list(map(str, x))})
    result = boot(data, lambda d: np.mean([float(str(text)) for text in d["text"]]))
    np.testing.assert_allclose(result.replicates, boot(x, lambda x: x.mean()).replicates)


@pytest.mark.parametrize(
    "spell",
    [
        lambda d: (d, lambda d: d.groupby("user").y.mean().mean(), d.user),
        lambda d: (d, lambda d: d.groupby("user").y.mean().mean(), d.user.to_numpy() + 1),
        lambda d: (d, lambda user, y: y.groupby(user).mean().mean(), "user"),
        lambda d: (d.set_index("user").y, lambda y: y.groupby(level=0).mean().mean(), d.user.array),
        lambda d: (
            d.assign(home=-d.user),
            lambda d: d.groupby("home").y.mean().mean(),
            "user",
        ),
    ],
)
def test_copies_of_a_cluster_stay_apart_in_every_spelling(spell, frame):
    data, function, cluster = spell(frame)
    result = boot(data, function, cluster=cluster, B=800)
    assert result.se == pytest.approx(stats.sem(frame.groupby("user").y.mean(), ddof=0), rel=0.08)
    assert "merged_clusters" not in kinds(result)


def test_copies_of_crossed_clusters_stay_apart(rng):
    firm, year = np.divmod(np.arange(30 * 20), 20)
    data = pd.DataFrame({"firm": firm, "year": year, "y": rng.normal(5, size=600)})

    def over_the_mean(d):
        return [d.groupby(name).y.mean().mean() / d.y.mean() for name in ("firm", "year")]

    # Every resample is a balanced panel too, in which a mean of means is the mean.
    result = boot(data, over_the_mean, cluster=["firm", "year"])
    np.testing.assert_allclose(result.replicates, 1)
    cells = boot(data, lambda d: d.groupby(["firm", "year"]).size().max(), cluster=["firm", "year"])
    assert set(cells.replicates) == {1}


def test_reading_the_values_of_cluster_labels_is_a_serious_note(frame):
    result = boot(frame, lambda d: d[d.user < 12].groupby("user").y.mean().mean(), cluster="user")
    assert kinds(result)["merged_clusters"].serious


def test_any_parameter_named_for_a_column_gets_it():
    data = pd.DataFrame({"weights": [10] * 5 + [50], "x": np.arange(1.0, 7)})
    for function in (
        lambda x, weights=None: np.average(x, weights=weights),
        lambda v, weights: np.average(v, weights=weights),
        lambda d, *, weights: np.average(d.x, weights=weights),
    ):
        assert boot(data, function).estimate == pytest.approx(4.5)
    assert boot(data, lambda x: x.mean()).estimate == 3.5
    assert "u=weights, v=x" in repr(boot(data, lambda u, v: (u * v).mean()))
    with pytest.raises(ValueError, match="Reorder columns="):
        boot(data, lambda x, z: 0.0, columns=["weights", "x"])


@pytest.mark.parametrize("kind", [pd.DataFrame, pl.DataFrame])
def test_a_function_keeps_the_missing_values_that_it_uses(kind):
    data = kind({"spend": [40.0, 60.0] * 5 + [None] * 90, "other": [None, 1.0] * 50})

    def revenue(d):
        return np.nan_to_num(d["spend"].to_numpy()).mean()

    result = boot(data, revenue)
    assert (result.estimate, result.dropped) == (5, 0)
    assert "5 with them and 50 without" in kinds(result)["kept_missing"].text
    dropped = boot(data, revenue, missing="drop")
    assert (dropped.estimate, dropped.dropped) == (50, 90)
    assert boot(data, lambda d: d["spend"].mean()).dropped == 90
    assert boot(data, lambda d: d["spend"].mean(), missing="keep").dropped == 0
    with pytest.raises(ValueError, match="spend"):
        boot(data, revenue, missing="raise")
    with pytest.raises(ValueError, match="a function of your own"):
        boot(data, columns="spend", missing="keep")


def test_a_total_varies_with_the_number_of_missing_values():
    result = boot(pd.Series([5.0] * 30 + [np.nan] * 70), lambda x: x.sum(), B=1_000)
    assert result.se == pytest.approx(5 * stats.binom.std(100, 0.3), rel=0.1)


@pytest.mark.parametrize("missing", ["auto", "drop", "raise"])
def test_missing_values_in_unread_columns_cost_no_rows(missing, frame, rng):
    frame.loc[:50, "x"] = np.nan
    for function in (lambda d: d.iloc[:, 1].mean(), lambda d: d.y.mean() + rng.normal()):
        assert boot(frame, function, missing=missing).n == len(frame)


def test_the_columns_read_are_found_in_few_calls(rng):
    values = rng.normal(size=(400, 800))
    values[rng.integers(400, size=800), np.arange(800)] = np.nan
    calls = []
    result = boot(pd.DataFrame(values), lambda d: calls.append(1) or (d[3] + d[700]).mean(), B=2)
    assert result.dropped == np.isnan(values[:, [3, 700]]).any(axis=1).sum()
    assert len(calls) < 200


def test_trials_leave_the_warning_filters_alone(frame):
    seen = []
    frame.loc[3, "x"] = np.nan
    boot(frame, lambda d: seen.append(warnings.filters) or d.y.mean(), cluster="user")
    assert all(filters is warnings.filters for filters in seen)


@pytest.mark.parametrize(
    "function",
    [
        *(np.mean, np.median, np.std, np.var, np.nanstd, np.max, min, pd.Series.std),
        *(statistics.pstdev, statistics.variance, pd.Series.quantile, stats.iqr, stats.skew),
        partial(np.std, ddof=1),
        partial(np.percentile, q=90),
        partial(stats.trim_mean, proportiontocut=0.2),
    ],
)
def test_a_well_known_function_is_a_named_statistic_with_its_own_definition(function, frame):
    result = boot(frame.x, function)
    assert result.estimate == pytest.approx(function(frame.x))
    assert not result._analysis.source.plan.cells[0].model.needs_rows


@pytest.mark.parametrize(
    "function",
    [
        partial(np.std, ddof=2),
        partial(np.quantile, q=0.3, method="lower"),
        partial(stats.skew, bias=False),
        pd.Series.skew,
    ],
)
def test_options_that_change_the_definition_are_respected(function, frame):
    assert boot(frame.x, function).estimate == pytest.approx(function(frame.x))


def test_other_spellings_give_the_named_statistic(frame):
    for other, name in (("std", "sd"), ("var", "variance"), (np.max, "max")):
        assert boot(frame.x, other, method="auto") == boot(frame.x, name, method="auto")
    assert boot(frame, np.mean, columns=["x", "y"]) == boot(frame, "mean", columns=["x", "y"])


def test_a_function_at_the_edge_of_the_data_gets_a_serious_note(rng):
    x = rng.exponential(size=100)
    far = partial(boot, statistic=lambda x: np.quantile(x, 0.99), B=400)
    assert kinds(far(x))["far_quantile"].serious
    assert "far_quantile" in kinds(far(x, versus=rng.exponential(size=100)))
    assert kinds(boot(x, lambda x: np.log(x).min(), B=400))["extreme"].serious
    for data, function in (
        (np.repeat([1, 2, 3, 4, 5], [5, 10, 18, 30, 10]), lambda x: np.median(x)),
        (np.r_[np.zeros(198), 1, 1], lambda x: x.mean()),
        (x, lambda x: np.quantile(x, 0.9)),
    ):
        assert not {"extreme", "far_quantile"} & set(kinds(boot(data, function, B=400)))


@pytest.mark.parametrize("sign", [1, -1])
def test_an_infinite_replicate_is_an_extreme(sign, tmp_path):
    times = sign * np.r_[np.arange(1.0, 14), [np.inf] * 7]
    result = boot(times, lambda x: np.median(x), B=4_000)
    assert sorted(sign * end for end in result.interval()) == [6.5, np.inf]
    assert (result.failed, result.se, result.bias) == (0, np.inf, sign * np.inf)
    assert sign * np.inf in result.interval("auto")
    assert result.test(sign * 2, method="auto").pvalue < 0.01
    assert np.inf in result.derive(np.abs).interval()
    assert "infinite" in kinds(result)
    assert "nan" not in repr(result).lower()
    assert result.plot().data
    assert result.save(tmp_path / "card.html").exists()


@pytest.mark.parametrize("kind", [dict, pl.DataFrame])
def test_a_column_may_hold_a_vector_for_each_row(kind, rng):
    X = rng.normal(size=(40, 3))
    data = kind({"X": X, "y": X @ [1.0, 2.0, 3.0]})
    result = boot(data, lambda X, y: np.linalg.lstsq(np.asarray(X), y)[0])
    np.testing.assert_allclose(result.replicates, np.tile([1, 2, 3], (40, 1)))
    assert boot(data, lambda d: np.asarray(d["X"]).sum()).estimate == pytest.approx(X.sum())


def test_unusual_data_and_functions_work(frame):
    ragged = {"words": [["a"], ["b", "c"], [], ["d"]], "y": [1, 2, 3, 4]}
    assert boot(ragged, lambda d: d.words.map(len).mean()).estimate == 1
    both = boot(frame[["x", "y"]], lambda *a, axis: np.mean(a[0] - a[1], axis=axis))
    assert both.estimate == pytest.approx((frame.x - frame.y).mean())
    twice = boot(frame.x, lambda x: pd.Series([x.mean(), x.median()], ["m", "m"]))
    assert twice.terms == ("m", "m (2)")
    assert boot([1, 3], eval("lambda x: x.mean()", {})).estimate == 2
    auc = boot(frame, "auc", columns=["won", "x"]).estimate
    assert boot(frame[["won", "x"]], "auc", strata="won").estimate == auc


def test_columns_that_numpy_lacks_do_no_harm():
    odd = {"s": [{"k": 1}] * 3, "l": [[1], [], [2, 3]], "i": pl.Series([1, 2, 3], dtype=pl.Int128)}
    data = pl.DataFrame({"a": [1.0, 2.0, 6.0], **odd})
    assert boot(data, lambda d: d["a"].mean()).estimate == 3
    assert boot(data, columns="i").estimate == 2
    assert boot(pa.record_batch({"a": [1, 5], "b": [0, 0]}), columns="a").estimate == 3


@pytest.mark.parametrize("statistic", ["mean", lambda x: x.std()])
def test_a_result_holds_a_copy_of_only_the_polars_columns_in_use(statistic):
    values = np.arange(5.0)
    data = pl.DataFrame({"a": values, "secret": ["hunter2"] * 5, "g": [1] * 5})
    result = boot(data, statistic, columns="a", strata="g")
    values[:] = 0
    packed = pickle.dumps(result)
    assert b"hunter2" not in packed
    table = pickle.loads(packed)._analysis.request.data.table
    assert all(x.sum() == 10 for x in (*table.columns.values(), *table.foreign.values()))


@pytest.mark.parametrize("names", [("y", "p"), ("y_true", "y_pred")])
def test_a_prediction_that_has_a_default_still_gets_its_column(names, frame):
    from sklearn.metrics import log_loss

    columns = frame.won, frame.x / (1 + frame.x)
    result = boot(dict(zip(names, columns, strict=True)), log_loss, B=5)
    assert result.estimate == pytest.approx(log_loss(*columns))


def test_no_trial_makes_a_fitted_model_warn(frame, recwarn):
    from sklearn.linear_model import LinearRegression

    data = frame[["x", "user", "y"]]
    model = LinearRegression().fit(data.drop(columns="y"), data.y)
    boot(data, lambda d: model.score(d.drop(columns="y"), d.y), B=5)
    assert not [each for each in recwarn if "feature names" in str(each.message)]


@pytest.mark.parametrize("in_a_frame", [False, True])
def test_a_series_keeps_its_own_ddof_where_that_seldom_shows(in_a_frame):
    def outlying(x):
        return float((abs(x - x.mean()) > 3 * x.std()).mean())

    x = pd.Series(np.random.default_rng(3).normal(size=2_000), name="x")
    found, faithful = (
        bw.bootstrap(
            x.to_frame() if in_a_frame else x,
            (lambda d, f=f: f(d.x)) if in_a_frame else f,
            B=400,
            seed=1,
            method="percentile",
        ).replicates
        for f in (outlying, lambda x: outlying(pd.Series(x)))
    )
    np.testing.assert_array_equal(found, faithful)


@pytest.mark.parametrize(
    "holder", [pd.DataFrame, lambda d: pd.DataFrame(d).convert_dtypes(), pl.DataFrame]
)
@pytest.mark.parametrize("design", [{}, {"cluster": "user"}], ids=str)
def test_columns_without_their_frame_give_the_same_replicates(holder, design, rng):
    data = holder({"x": rng.lognormal(size=60), "user": np.arange(60) // 3})

    def spread(d):
        return d["x"].std() / d["x"].median()

    quick, framed = (
        boot(data, function, **design).replicates
        for function in (spread, lambda d: spread(d.head(60)))
    )
    np.testing.assert_allclose(quick, framed)
