"""The kinds of input on which bootstrap tools are known to fail, with default settings."""

from functools import partial

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import bootwidget as bw
from bootwidget.intervals.methods import METHODS
from harness.functions import own_mean, own_median

boot = partial(bw.bootstrap, seed=1)
A = np.array([1, 2, 3, 4, 10])
RESAMPLING = [
    "auto",
    *(
        method.name
        for method in METHODS
        if getattr(method, "mc_se", None) and method.name != "fieller"
    ),
]


def kinds(result):
    return {note.kind for note in result.notes}


def test_five_values_have_their_exact_bootstrap_distribution():
    result = boot(A, B=200_000)
    assert result.estimate == 4
    assert result.se == pytest.approx(1.41421, rel=0.005)
    assert list(result.interval("percentile")) == pytest.approx([1.8, 7.2])
    assert result._readings.limits("bca").distribution.corrections.acceleration[0] == pytest.approx(
        0.084853, abs=1e-6
    )


@pytest.mark.parametrize("statistic", ["mean", "median", bw.trimmed_mean(0.1), own_mean])
@pytest.mark.parametrize(
    "data", [[7] * 5, [7.0] * 600, [7, 0.7 / 0.1, 7, 7, 0.07 * 100]], ids=["5", "600", "rounding"]
)
def test_constant_data_give_a_point_and_a_note(data, statistic):
    result = boot(data, statistic, B=1_000)
    assert list(result.interval()) == pytest.approx([7, 7], abs=1e-14)
    assert result.se == 0
    assert "no_variation" in kinds(result)


@pytest.mark.parametrize("method", [*RESAMPLING, "t"])
def test_no_method_gives_nan_on_constant_data(method):
    assert list(boot([7] * 5, B=200).interval(method)) == [7, 7]


@pytest.mark.parametrize("method", ["auto", "bca"])
@pytest.mark.parametrize("statistic", ["median", own_median])
@pytest.mark.parametrize("copies", [1, 100])
def test_a_tied_median_has_a_finite_interval(method, statistic, copies):
    low, high = boot([1, 2, 3, 3, 3, 4, 9] * copies, statistic, B=1_000).interval(method)
    assert 1 <= low <= 3 <= high <= 9


@pytest.mark.parametrize(
    ("statistic", "method"),
    [
        *(("mean", method) for method in [*RESAMPLING, "t"]),
        *((statistic, "bca") for statistic in ("sd", "median", "iqr", own_mean)),
    ],
)
def test_rounding_does_not_split_ties(statistic, method):
    tenths, whole = (
        np.array(boot(data, statistic, B=2_000).interval(method))
        for data in ([0.1, 0.2, 0.3, 0.4, 0.5], [1, 2, 3, 4, 5])
    )
    np.testing.assert_allclose(tenths, whole / 10, atol=1e-9)


@pytest.mark.parametrize("statistic", ["proportion", "mean"])
@pytest.mark.parametrize("dtype", ["int64", "float32", "bool", "boolean", "bool[pyarrow]"])
def test_no_successes_or_no_failures_still_leave_doubt(statistic, dtype):
    none, every = (pd.Series([value] * 40).astype(dtype) for value in (False, True))
    assert list(boot(none, statistic).interval()) == pytest.approx([0, 0.088], abs=0.002)
    assert list(boot(every, statistic).interval()) == pytest.approx([0.912, 1], abs=0.002)


@pytest.mark.parametrize(
    "options",
    [
        {"cluster": np.arange(40) // 2},
        {"strata": np.arange(40) % 2},
        {"by": np.arange(40) % 2},
        {"versus": [0] * 30},
        {"scheme": "bayesian"},
        {"scheme": bw.blocks(4)},
    ],
    ids=lambda options: next(iter(options)),
)
def test_no_successes_leave_doubt_in_any_design(options):
    assert (boot([0] * 40, B=500, **options).summary().high > 0.08).all()


@pytest.mark.parametrize(
    ("statistic", "expected"),
    [("max", [13, np.inf]), (bw.quantile(1), [13, np.inf]), ("min", [-np.inf, 2])],
)
def test_an_extreme_is_unbounded_on_its_own_side(statistic, expected):
    result = boot([2, 3, 5, 8, 13], statistic)
    assert list(result.interval()) == expected
    assert "extreme" in kinds(result)


def test_a_named_method_is_shown_for_an_extreme_with_a_note():
    result = boot([2, 3, 5, 8, 13], "max", method="percentile")
    assert list(result.interval()) == [5, 13]
    assert "extreme" in kinds(result)


@pytest.mark.parametrize(("q", "end"), [(0.99, 1), (0.01, 0)])
def test_a_quantile_beyond_reach_has_no_far_end(q, end, rng):
    result = boot(rng.normal(size=30), bw.quantile(q))
    assert np.isinf(result.interval()[end])
    assert np.isfinite(result.interval()[1 - end])
    assert any(note.kind == "far_quantile" and "368 rows" in note.text for note in result.notes)


@pytest.mark.parametrize(
    "data", [[], [3], [3, np.nan], np.empty(0), pd.DataFrame({"x": []}), pl.Series([1.0]), {}]
)
def test_fewer_than_two_rows_are_refused(data):
    with pytest.raises(ValueError, match="at least 2 rows"):
        boot(data)


@pytest.mark.parametrize("statistic", ["mean", "median", bw.trimmed_mean(0.1), own_mean])
@pytest.mark.parametrize("data", [[1, 2], [1, 2, 4]])
def test_two_or_three_rows_give_a_wide_finite_interval(data, statistic):
    result = boot(data, statistic)
    low, high = result.interval()
    assert -np.inf < low < min(data)
    assert max(data) < high < np.inf
    assert "few_rows" in kinds(result)


@pytest.mark.parametrize("statistic", ["correlation", "spearman"])
def test_three_pairs_do_not_prove_a_correlation(statistic):
    result = boot({"x": [1, 4, 6], "y": [2, 6, 7]}, statistic)
    assert -1 <= result.interval().low < 0


@pytest.mark.parametrize("sign", [1, -1])
def test_a_correlation_stays_in_range_or_gets_a_note(sign):
    pairs = {"x": [1, 2, 3, 4, 5, 6, 7, 15], "y": sign * np.array([2, 1, 4, 3, 6, 5, 7, 15])}
    low, high = boot(pairs, "correlation").interval()
    assert -1 <= low < high <= 1
    named = boot(pairs, "correlation", method="normal")
    assert np.abs(list(named.interval())).max() > 1
    assert "out_of_range" in kinds(named)


GAPPY = [1, 2, None, 4, 5]


@pytest.mark.parametrize(
    "data",
    [
        GAPPY,
        [1, 2, np.nan, 4, 5],
        [1, 2, pd.NA, 4, 5],
        *(
            pd.Series(GAPPY, dtype=t)
            for t in ("Int64", "Float32", "int8[pyarrow]", "O", "category")
        ),
        pl.Series(GAPPY),
        pl.Series([1.0, 2.0, np.nan, 4.0, 5.0]),
        pa.array(GAPPY),
        pa.table({"x": GAPPY}),
        np.ma.masked_equal([1, 2, -999, 4, 5], -999),
        np.ma.masked_invalid([1, 2, np.inf, 4, 5]),
    ],
    ids=lambda data: f"{type(data).__name__} {getattr(data, 'dtype', '')}",
)
def test_a_missing_value_is_dropped_counted_and_reported(data):
    result = boot(data, B=200)
    assert (result.n, result.estimate, result.dropped) == (4, 3, 1)
    assert "dropped" in kinds(result)
    np.testing.assert_array_equal(result.replicates, boot([1, 2, 4, 5], B=200).replicates)
    with pytest.raises(ValueError, match=r'row 2 is missing.*missing="drop"'):
        boot(data, missing="raise")


@pytest.mark.parametrize("holes", [np.nan, [1, np.nan, 1, 1, 1], np.inf, None])
@pytest.mark.parametrize(
    ("statistic", "columns"), [("mean", "a"), ("a ~ 1", None), (lambda d: d.a.mean(), None)]
)
def test_a_missing_value_in_an_unused_column_costs_nothing(statistic, columns, holes):
    data = pd.DataFrame({"a": A, "unused": holes})
    result = boot(data, statistic, columns=columns, B=20, missing="raise")
    assert (result.n, result.dropped) == (5, 0)


@pytest.mark.parametrize("kind", [dict, pd.DataFrame, pl.DataFrame, pa.table])
@pytest.mark.parametrize("statistic", ["ratio", lambda x, y: sum(x) / sum(y)])
def test_a_missing_value_in_a_pair_costs_the_whole_row(kind, statistic):
    result = boot(kind({"x": [1, None, 3, 4, 6], "y": [2, 5, None, 6, 7]}), statistic, B=20)
    assert (result.n, result.dropped) == (3, 2)
    assert result.estimate == pytest.approx(11 / 15)


@pytest.mark.parametrize("statistic", ["mean", "median", "cost ~ 1", lambda d: d.cost.mean()])
@pytest.mark.parametrize("value", [np.inf, -np.inf])
def test_infinity_is_refused_by_column_and_row(statistic, value):
    data = pd.DataFrame({"cost": [1, np.nan, 2, value]}, index=["ash", "elm", "fir", "oak"])
    with pytest.raises(ValueError, match=r"'cost'.*'oak'.*inf"):
        boot(data, statistic)


@pytest.mark.parametrize("kind", [list, np.array, pd.Series, pl.Series, pa.array])
@pytest.mark.parametrize(
    ("texts", "culprit"), [(["1,5", "2,5"], "1,5"), (["12", "n/a"], "n/a"), (["3", "4"], "3")]
)
def test_numbers_as_text_are_never_guessed(kind, texts, culprit):
    with pytest.raises(TypeError, match=f"'{culprit}'.*to_numeric"):
        boot(kind(texts))


@pytest.mark.parametrize("kind", [list, pd.Series, pd.Categorical, pl.Series])
def test_categories_are_listed_where_numbers_are_needed(kind):
    with pytest.raises(TypeError, match=r"'yes', 'no'.*proportion"):
        boot(kind(["yes", "no", "yes"]), "median")


@pytest.mark.parametrize("statistic", ["mean", "sd", "median", "iqr", "skewness"])
@pytest.mark.parametrize(
    ("data", "shift", "scale"),
    [
        (A + 1e9, 1e9, 1),
        (A * 1e120, 0, 1e120),
        (A * 1e-120, 0, 1e-120),
        ((A * 1e13).astype(np.float32), 0, 1e13),
        ((A + 245).astype(np.uint8), 245, 1),
        (A * 2**58, 0, 2.0**58),
    ],
    ids=["1e9", "1e120", "1e-120", "float32", "uint8", "int64"],
)
def test_scale_and_shift_carry_through(statistic, data, shift, scale):
    shift *= statistic in ("mean", "median")
    scale = 1 if statistic == "skewness" else scale
    ours, plain = boot(data, statistic, B=1_000), boot(A, statistic, B=1_000)
    assert ours.se / scale == pytest.approx(plain.se, rel=1e-5)
    for method in ("auto", "percentile", "normal"):
        ends = (np.array(ours.interval(method)) - shift) / scale
        assert ends == pytest.approx(list(plain.interval(method)), abs=1e-4)


@pytest.mark.parametrize(
    "data", [A + 2**62, A.astype(np.uint64) + np.uint64(2**63), pd.array(A + 2**62, dtype="Int64")]
)
def test_integers_beyond_a_float_keep_their_differences(data):
    np.testing.assert_allclose(boot(data, "sd").replicates, boot(A, "sd").replicates)
    assert boot(data).se == pytest.approx(boot(A).se)
    assert boot(data, versus=data - 1).estimate == 1


@pytest.mark.parametrize("scale", [1e120, 1e-120])
@pytest.mark.parametrize("statistic", ["correlation", "ratio", "y ~ 0 + x"])
def test_two_columns_do_not_overflow(statistic, scale, frame):
    pairs = frame[["x", "y"]]
    ours, plain = (boot(data, statistic, B=500).interval() for data in (pairs * scale, pairs))
    assert list(ours) == pytest.approx(list(plain))


def test_arms_far_apart_keep_their_spread_when_clusters_span_them(frame):
    options = {"columns": "x", "compare": "side", "cluster": "user", "B": 200}
    apart = frame.assign(x=frame.x + 1e9 * (frame.side == "left"))
    ours, plain = (boot(data, "sd", **options).replicates for data in (apart, frame))
    np.testing.assert_allclose(ours, plain, atol=1e-5)


def test_rows_with_the_same_label_are_drawn_by_position():
    data = pd.DataFrame({"a": A}, index=["ash", "ash", "elm", "elm", "elm"])
    assert set(boot(data, len, B=50).replicates) == {5}
    np.testing.assert_array_equal(boot(data).replicates, boot(A).replicates)


def test_a_sample_against_itself_is_drawn_twice():
    result = boot(A, versus=A)
    assert result.estimate == 0
    assert result.se == pytest.approx(2, rel=0.03)


@pytest.mark.parametrize("method", ["auto", "percentile", "bca"])
def test_unequal_groups_give_mirror_images(method):
    forth, back = boot(A, versus=[2, 4, 5], B=50_000), boot([2, 4, 5], versus=A, B=50_000)
    assert forth.failed == back.failed == 0
    low, high = back.interval(method)
    assert list(forth.interval(method)) == pytest.approx([-high, -low], abs=0.15)


@pytest.mark.parametrize("statistic", ["mean", own_mean, "x ~ 1"])
def test_copies_in_a_cluster_count_once(statistic):
    data = pd.DataFrame({"x": np.tile(A, 20), "id": np.tile(list("abcde"), 20)})
    columns = None if statistic == "x ~ 1" else "x"
    by_cluster = boot(data, statistic, columns=columns, cluster="id", B=4_000)
    assert by_cluster.se == pytest.approx(1.414, rel=0.04)
    assert boot(data, statistic, columns=columns).se == pytest.approx(0.316, rel=0.04)


def test_a_category_seen_once_fails_only_its_own_term(frame):
    frame.loc[0, "side"] = "single"
    result = boot(frame, "y ~ x + side", B=2_000)
    assert result.failed["side[T.single]"] / 2_000 == pytest.approx(np.exp(-1), abs=0.04)
    assert result.failed.drop("side[T.single]").sum() == 0
    assert np.nanmax(np.abs(result.replicates)) < 10
    assert np.isfinite(list(result["x"].interval())).all()
    with pytest.raises(ValueError, match="rare category"):
        result["side[T.single]"].interval("percentile")


def test_separated_resamples_are_counted(rng):
    x, y = np.arange(1, 7), np.array([0, 0, 1, 0, 1, 1])
    result = boot({"x": x, "y": y}, bw.logistic("y ~ x"), B=2_000)
    rows = rng.integers(6, size=(20_000, 6))
    failures, successes = (np.ma.masked_where(y[rows] != k, x[rows]) for k in (0, 1))
    overlap = (failures.max(axis=1) > successes.min(axis=1)) & (
        successes.max(axis=1) > failures.min(axis=1)
    )
    assert result.failed["x"] / 2_000 == pytest.approx(1 - overlap.filled(False).mean(), abs=0.04)
    assert np.nanmax(np.abs(result["x"].replicates)) < 10
    assert "no_interval" in kinds(result)


@pytest.mark.parametrize("statistic", ["ratio", lambda x, y: int(x.sum()) / int(y.sum())])
def test_zero_denominators_are_counted_and_too_many_give_no_interval(statistic):
    few = boot({"x": A, "y": [0, 0, 1, 1, 2]}, statistic, B=4_000)
    assert few.failed / 4_000 == pytest.approx(0.4**5, abs=0.005)
    assert few.failed == np.isnan(few.replicates).sum()
    assert np.isfinite(list(few.interval())).all()
    many = boot({"x": A, "y": [0, 0, 0, 0, 2]}, statistic, B=4_000)
    assert many.failed / 4_000 == pytest.approx(0.8**5, abs=0.03)
    with pytest.raises(ValueError, match="undefined in over 20%"):
        many.interval()


def test_a_denominator_that_is_zero_but_for_rounding_is_no_wild_number():
    result = boot({"x": A, "y": [0.1, 0.2, -0.3, 0.1, 0.2]}, "ratio")
    assert result.failed > 0
    assert np.nanmax(np.abs(result.replicates)) <= 50 / 0.1


def test_a_constant_term_does_not_harm_the_others(frame):
    both = boot(frame.x, lambda x: {"mean": x.mean(), "seven": 7}, B=500)
    alone = boot(frame.x, lambda x: x.mean(), B=500)
    for method in ("auto", "bca"):
        assert list(both["mean"].interval(method)) == pytest.approx(list(alone.interval(method)))
        assert list(both["seven"].interval(method)) == [7, 7]


def test_gross_bias_gets_a_note():
    assert "bias" in kinds(boot(range(20), lambda x: len(set(x)), B=500))


@pytest.mark.parametrize("method", ["auto", "percentile", "basic", "normal", "bca", "t"])
def test_an_estimate_at_the_null_has_p_one_and_no_p_is_zero(method):
    result = boot([-1, 0, 0, 0, 1])
    assert result.test(0, method=method).pvalue == 1
    assert 0 < result.test(1e30, method=method).pvalue < 0.001


@pytest.mark.parametrize("statistic", ["mean", "median", own_mean])
def test_bca_works_with_more_rows_than_resamples(statistic, rng):
    result = boot(rng.normal(size=200), statistic, B=100, method="bca")
    assert result.interval().low < result.estimate < result.interval().high
    assert "too_few_resamples" in kinds(result)
