"""Calls with the habits of pandas, SciPy or R give the right number or say what to write."""

import numpy as np
import pandas as pd
import polars as pl
import pytest

import bootwidget as bw

pytestmark = pytest.mark.filterwarnings("ignore::bootwidget.BootstrapWarning")


def boot(*arguments, **options):
    return bw.bootstrap(*arguments, **{"B": 200, "seed": 1} | options)


@pytest.fixture(scope="module")
def df():
    rng, n = np.random.default_rng(0), 120
    return pd.DataFrame(
        {
            "a": rng.gamma(2, size=n),
            "b": rng.normal(10, size=n),
            "label": rng.integers(0, 2, n),
            "arm": rng.choice(["old", "new"], n),
            "date": pd.date_range("2024-01-01", periods=n, freq="12h"),
        }
    )


@pytest.mark.parametrize("kind", [pd.DataFrame, pl.from_pandas])
@pytest.mark.parametrize("columns", [None, ["a", "b"], ("b", "a")])
def test_a_key_that_is_a_column_reads_that_column(df, kind, columns):
    result = boot(kind(df), {"a": "mean", "b": ["median", np.mean]}, columns=columns)
    assert list(result.terms) == ["a", "b: median", "b: mean"]
    assert list(result.estimate) == pytest.approx([df.a.mean(), df.b.median(), df.b.mean()])


def test_a_key_is_only_a_name_if_the_columns_are_given_otherwise(df):
    assert boot(df, {"a": "mean"}, columns="b").estimate == pytest.approx(df.b.mean())
    assert boot(df, {"a": ("b", "mean")}).estimate == pytest.approx(df.b.mean())
    ratio = boot(df[["a", "b"]], {"a": "ratio"})
    assert ratio.estimate == pytest.approx(df.a.sum() / df.b.sum())


def test_a_function_whose_key_is_a_column_must_say_what_it_reads(df):
    def upper(x):
        return np.percentile(x, 90)

    with pytest.raises(ValueError, match=r"'a': \('a', function\)"):
        boot(df[["a", "b"]], {"a": upper})
    assert boot(df, {"a": ("a", upper)}).estimate == pytest.approx(upper(df.a))
    assert boot(df.a, {"a": upper}).estimate == pytest.approx(upper(df.a))


def test_pandas_named_aggregations_and_corr(df):
    result = boot(df, {"spread": pd.NamedAgg("a", "std"), "r": (["a", "b"], "corr")})
    assert list(result.estimate) == pytest.approx([df.a.std(), df.a.corr(df.b)])


@pytest.mark.parametrize("names", [(2007, 2002), tuple(pd.to_datetime(["2007", "2002"]))])
def test_paired_columns_may_be_named_by_years(df, names):
    wide = df[["a", "b"]].set_axis(names, axis=1)
    result = boot(wide, columns=names[0], versus=names[1])
    assert tuple(result.interval()) == tuple(boot(df, columns="a", versus="b").interval())


def test_the_proportions_of_categories_that_are_numbers():
    answers = pd.Series([1, 2, 2, 5, 5, 5] * 10, dtype="category")
    shares = answers.value_counts(normalize=True).sort_index()
    assert list(boot(answers, "proportion").estimate) == pytest.approx(list(shares))
    assert boot(pd.Series([0, 1, 1, 1] * 5, dtype="category"), "proportion").estimate == 0.75


@pytest.mark.parametrize("kind", [list, tuple])
def test_groups_may_mix_names_and_series(df, kind):
    shuffled = df.sample(frac=1, random_state=0)
    keys = ["label", shuffled.date.dt.month]
    result = boot(shuffled, columns="a", by=kind(keys))
    assert list(result.estimate) == pytest.approx(list(shuffled.groupby(keys).a.mean()))
    with pytest.raises(ValueError, match="different indexes"):
        boot(shuffled, columns="a", by=kind(["label", df.date.dt.month]))


@pytest.mark.parametrize("role", ["by", "cluster", "strata"])
@pytest.mark.parametrize("form", [pd.Series.to_frame, lambda column: [column]])
def test_labels_in_another_order_are_not_paired_by_position(df, role, form):
    with pytest.raises(ValueError, match="different indexes"):
        boot(df.sort_values("a"), columns="a", **{role: form(df.arm)})


def test_predict_takes_a_row_and_reads_columns_by_name(df):
    line = boot(df, "a ~ b")
    fitted = np.polyval(np.polyfit(df.b, df.a, 1), df.b[:2])
    assert line.predict(df.iloc[1]).estimate == pytest.approx(fitted[1])
    for column in (df.b[:2], df.b[:2].rename(None), pl.Series(df.b[:2].to_numpy())):
        assert list(line.predict(column).estimate) == pytest.approx(list(fitted))
    with pytest.raises(ValueError, match="no column 'b'"):
        line.predict(pl.DataFrame({"label": [0, 1]}))


@pytest.mark.parametrize("method", ["auto", "percentile"])
@pytest.mark.parametrize(
    "function", [lambda x, y: np.median(x - y), lambda x, y: np.corrcoef(x, y)[0, 1]]
)
def test_a_function_of_paired_rows_refuses_independent_samples(df, function, method):
    x, y = df.a.to_numpy(), df.b.to_numpy()
    for first, second in ((x, y), (df.a, df.b)):
        with pytest.raises(ValueError, match="resampled independently"):
            boot(first, function, versus=second, method=method)
    assert boot({"x": x, "y": y}, function).estimate == pytest.approx(function(x, y))
    assert boot(df, function, columns="a", versus="b").estimate == pytest.approx(function(x, y))


def kinds(result):
    return [note.kind for note in result.notes if note.serious]


@pytest.mark.parametrize("scale", [1, 1_000])
def test_trials_passed_as_counts_are_noted(scale):
    days = pd.DataFrame(
        {"arm": list("ABAB"), "won": [101, 140, 93, 131], "tried": [997, 1103, 1009, 1051]}
    )
    days = days.assign(tried=days.tried * scale).eval("rate = won / tried")
    design = {"counts": "tried", "compare": "arm"}
    assert "maybe_trials" in kinds(boot(days, columns="rate", **design))
    assert "maybe_trials" in kinds(boot(days[:2], columns="won", **design))
    assert "maybe_trials" in kinds(boot(days[:2], columns="rate", versus=days[2:], counts="tried"))


@pytest.mark.parametrize(
    "values", [[0, 1, 0, 1], [1, 5, 2, 4], [0.25, 0.5, 0.75, 1], [0.1234, 0.5678, 0.3141, 0.2718]]
)
def test_a_frequency_table_is_not_taken_for_trials(values):
    table = {"arm": list("AABB"), "x": values, "n": [100, 400, 200, 300]}
    assert "maybe_trials" not in kinds(boot(table, columns="x", counts="n", compare="arm"))


@pytest.mark.parametrize(
    ("call", "advice"),
    [
        (lambda df: boot("a ~ b", df), r"bootstrap\(df, 'a ~ b'\)"),
        (lambda df: boot(df, "label ~ a", family="binomial"), "bw.logistic"),
        (lambda df: boot(df, compare="arm", control="old"), "Did you mean 'baseline'"),
        (lambda df: boot(df, compare="arm", contrast="odds_ratio"), "bw.logistic"),
        (lambda df: boot(df[["a", "b"]], compare=["a", "b"]), 'versus="before"'),
        (lambda df: boot(df, "auc", columns=["a", "label"]), r"columns=\['label', 'a'\]"),
        (lambda df: boot(df.a, block_size=5), r"bw.blocks\(length\)"),
        (lambda df: boot(df.a, "roc"), r"'cliffs_delta'.*bw.roc\(\)"),
        (lambda df: boot(df, by=pd.Grouper(key="date", freq="W")), "to_period"),
        (lambda df: boot(df.set_index("arm").a, by="arm"), "reset_index"),
        (lambda df: boot(pl.from_pandas(df), by=pl.col("arm")), "as a column, and pass that name"),
        (lambda df: boot(pl.from_pandas(df), columns=pl.col("a")), "not the name of a column"),
        (lambda df: boot(pl.from_pandas(df).group_by("arm")), 'by="column"'),
        (lambda df: boot(df.set_index("date").a.resample("W")), 'by="column"'),
        (lambda df: boot(df, columns={"a": "median"}), "dict as the statistic"),
        (lambda df: boot(df, columns="a", weights={"old": 1, "new": 2}), r"\.map\(d\)"),
        (lambda df: boot(df[["a", "b"]].to_numpy(), columns=[True, False]), "no column True"),
        (lambda df: boot(df.date, versus=df.date.dt.tz_localize("UTC")), "tz_localize"),
        (lambda df: boot(df.a).interval(90), r"level=0\.9\?"),
        (lambda df: boot(df.a).test(method="permutation"), r"permutation_test\(\)"),
    ],
)
def test_an_error_says_what_to_write(df, call, advice):
    with pytest.raises((TypeError, ValueError), match=advice):
        call(df)


@pytest.mark.parametrize("normalize", [False, True])
def test_value_counts_taken_as_observations_are_warned_of(normalize, rng):
    tally = pd.Series(rng.integers(12, size=900)).value_counts(normalize=normalize)
    assert "maybe_tally" in kinds(boot(tally))
    per_user = pd.Series(rng.integers(300, size=900)).value_counts()
    daily = pd.Series(rng.poisson(9, 30), pd.date_range("2024-01-01", periods=30), name="count")
    for observations in (tally.rename("orders"), per_user, daily):
        assert "maybe_tally" not in kinds(boot(observations))


@pytest.mark.parametrize("role", ["by", "compare", "cluster", "strata", "weights", "counts"])
def test_a_list_of_labels_does_not_name_the_columns_of_a_matrix(df, role):
    matrix = df[["a", "b", "label"]].to_numpy()
    labels = [1] * len(df) if role == "weights" else df.label.tolist()
    expected = boot(df.a.to_numpy(), **{role: np.array(labels)})
    found = boot(matrix, columns=0, **{role: labels})
    np.testing.assert_array_equal(found.replicates, expected.replicates)


@pytest.mark.parametrize("form", [pd.Series.to_numpy, pl.from_pandas])
def test_the_series_of_a_design_must_agree_with_each_other(df, form):
    ordered = df.sort_values("a")
    with pytest.raises(ValueError, match="different indexes"):
        boot(form(df.a), by=df.arm, weights=ordered.b)


def test_lists_of_rows_have_no_index_to_disagree(df):
    ordered = df.sort_values("a")
    keys = list(zip(ordered.arm, ordered.label, strict=True))
    means = ordered.groupby(["arm", "label"]).a.mean()
    assert list(boot(ordered.a, by=keys).estimate) == pytest.approx(list(means))
    rows = ordered[["a", "b"]].to_numpy().tolist()
    assert boot(rows, columns=0, weights=ordered.b).estimate == pytest.approx(
        np.average(df.a, weights=df.b)
    )


@pytest.mark.parametrize("role", ["by", "cluster", "strata", "weights", "counts"])
def test_values_for_some_rows_are_not_lent_to_others(df, role):
    first, second = df[:60], df[60:].reset_index()
    with pytest.raises(ValueError, match="versus has rows of its own"):
        boot(first.a, versus=second.a, **{role: first.label})
    for values in (df.label, [df.label]):
        with pytest.raises(ValueError, match="Make it a column"):
            boot(bw.population(df.a), n=len(df), **{role: values})
    with pytest.raises(ValueError, match="not the name of a column"):
        boot(bw.population(df), columns="a", **{role: pl.col("label")})


def test_several_columns_keep_the_order_of_their_categories(df):
    data = df.assign(arm=pd.Categorical(df.arm, ["unused", "old", "new"]))
    means = data.groupby(["arm", "label"], observed=True).a.mean()
    assert list(boot(data, columns="a", by=["arm", "label"]).estimate) == pytest.approx(list(means))
    compared = boot(data, columns="a", compare=["arm", "label"])
    assert list(compared.estimate) == pytest.approx(list(means.iloc[1:] - means["old", 0]))


@pytest.mark.parametrize("role", ["by", "compare", "cluster", "strata"])
@pytest.mark.parametrize("dtype", [object, "category"])
def test_a_label_that_has_two_types_is_refused(df, role, dtype):
    labels = pd.Series([1, "1", 2, None] * 30, dtype=dtype)
    with pytest.raises(ValueError, match=f"{role} has both 1 and '1'.*astype"):
        boot(df.a, **{role: labels})


def test_every_group_and_arm_has_a_name_of_its_own(df):
    blank = boot(df.a, by=df.arm.replace("old", ""))
    assert list(blank.terms) == ['""', "new"]
    assert blank[""].estimate == pytest.approx(df.a[df.arm == "old"].mean())
    assert list(boot(df.a, by=[1, "other"] * 60).terms) == ["1", "other"]
    wide = pd.DataFrame({1: df.a, "1": df.b})
    assert list(boot(wide, columns=1, versus="1").terms) == ["1 - 1 (2)"]
    assert boot(df.a.rename("versus"), versus=df.b.to_numpy()).estimate < 0


@pytest.mark.parametrize(
    ("arms", "baseline"),
    [
        (np.float32([0.1, 0.2]), 0.2),
        (pd.to_datetime(["2024-01-01", "2024-02-01"]), pd.Timestamp("2024-02-01").date()),
        (pd.to_datetime(["2024-01-01", "2024-02-01"]).date, pd.Timestamp("2024-02-01")),
        (np.array([False, True]), 1),
    ],
)
def test_a_baseline_may_have_another_type_than_its_arm(df, arms, baseline):
    means = df.groupby("label").a.mean()
    result = boot(df.a, compare=arms[df.label.to_numpy()], baseline=baseline)
    assert result.estimate == pytest.approx(means[0] - means[1])


@pytest.mark.parametrize("baseline", [pd.NA, np.int64(1), np.array(["old", "new"])])
def test_a_baseline_that_is_no_arm_is_told_the_arms(df, baseline):
    with pytest.raises(ValueError, match="Choose from"):
        boot(df, columns="a", compare=["arm", "label"], baseline=baseline)


def test_a_card_reads_versus_as_a_script_does(df):
    wide = pd.concat({"score": pd.DataFrame({2020: df.a, 2024: df.b})}, axis=1)
    for data, options in [
        (df.b, {"versus": df.a}),
        (wide, {"columns": ("score", 2024), "versus": ("score", 2020)}),
        (wide.score, {"columns": [2024], "versus": [2020]}),
        (df, {"columns": df.columns[1:2], "versus": df.columns[:1]}),
        ({2020: df.a, 2024: df.b}, {"columns": 2024, "versus": 2020}),
    ]:
        card = bw.explore(data, B=200, seed=1, **options)
        result = card.result
        card.close()
        assert result.estimate == pytest.approx((df.b - df.a).mean())
        assert kinds(result) == kinds(boot(data, **options))


@pytest.mark.parametrize("form", [pd.Series.to_numpy, pl.from_pandas, pd.Categorical])
def test_a_list_of_groups_may_hold_any_kind_of_column(df, form):
    expected = boot(df, columns="a", by=["arm", "label"])
    for by in (["arm", form(df.label)], [form(df.arm), form(df.label)]):
        found = boot(pl.from_pandas(df), columns="a", by=by)
        pd.testing.assert_series_equal(found.se, expected.se)


def test_dates_may_have_several_offsets():
    noons = [pd.Timestamp("2024-03-30 12:00+01:00"), pd.Timestamp("2024-04-01 12:00+02:00")]
    assert boot(noons * 5).estimate == pd.Timestamp("2024-03-31 10:30", tz="UTC")
