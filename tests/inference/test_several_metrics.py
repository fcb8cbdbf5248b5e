import pickle

import numpy as np
import pandas as pd
import pytest

import bootwidget as bw

pytestmark = pytest.mark.filterwarnings("ignore::bootwidget.BootstrapWarning")


@pytest.fixture(scope="module")
def df():
    rng, n = np.random.default_rng(0), 600
    a = rng.gamma(2, size=n)
    return pd.DataFrame(
        {
            "a": a,
            "b": a + rng.normal(0, 0.5, n),
            "holes": np.where(rng.random(n) < 0.3, np.nan, a),
            "wait": pd.to_timedelta(rng.exponential(60, n), unit="s"),
            "paid": rng.random(n) < 0.3,
            "day": pd.date_range("2024-01-01", periods=n),
            "colour": rng.choice(["red", "blue", "green"], n),
            "arm": rng.choice(["A", "B"], n),
            "region": np.arange(n) // 200,
            "user": np.arange(n) // 5,
        }
    )


def test_a_table_gives_the_mean_of_each_column_that_has_one(df):
    result = bw.bootstrap(df.drop(columns=["region", "user"]).assign(empty=np.nan), B=200, seed=1)
    assert result.terms == ("a", "b", "holes", "wait", "paid")
    for name in ("a", "b", "holes", "paid"):
        assert result.estimate[name] == pytest.approx(df[name].mean())
    assert abs(result.estimate["wait"] - df.wait.mean()) < pd.Timedelta("1us")
    assert isinstance(result.replicates[0, 3], pd.Timedelta)
    assert result.summary().n.tolist() == [600, 600, df.holes.count(), 600, 600]
    assert pickle.loads(pickle.dumps(result)) == result


def test_names(df):
    def terms(*arguments, **options):
        return bw.bootstrap(*arguments, **options, B=20, seed=1).terms

    assert terms(df, np.mean, columns=["a", "b"]) == ("a", "b")
    assert terms(df.a, ["mean", bw.quantile([0.5, 0.9])]) == (
        "mean",
        "quantile(0.5)",
        "quantile(0.9)",
    )
    assert terms(df, ["sd", "correlation"], columns=["a", "b"]) == ("a: sd", "b: sd", "correlation")
    assert terms(df, {"x": ("a", "sd")}, compare="arm") == ("x: B - A",)
    assert terms(df, {"fit": "b ~ a", "c": ("colour", "mean")})[1:3] == ("fit: a", "c: blue")
    assert len(set(terms(df.a, [lambda x: x[0], lambda x: x[1]]))) == 2


@pytest.mark.parametrize("convert", [list, pd.Series, pd.Categorical, np.array, pd.array])
def test_categories_give_their_shares(df, convert):
    result = bw.bootstrap(convert(df.colour.tolist()), B=500, seed=1)
    shares = df.colour.value_counts(normalize=True).sort_index()
    assert result.estimate.to_dict() == pytest.approx(shares.to_dict())
    np.testing.assert_allclose(result.replicates.sum(axis=1), 1)
    alone = bw.bootstrap(df.colour == "red", seed=1)
    assert tuple(result["red"].interval()) == pytest.approx(tuple(alone.interval()))


def test_text_that_should_be_numbers_is_not_taken_for_categories():
    with pytest.raises(TypeError, match="to_numeric"):
        bw.bootstrap(["1.5", "2", "n/a", "4"])
    with pytest.raises(ValueError, match="300 categories"):
        bw.bootstrap([f"id{i}" for i in range(300)])


DESIGNS = [
    {},
    {"cluster": "user"},
    {"strata": "region"},
    {"compare": "arm"},
    {"compare": "arm", "cluster": "user"},
    {"by": "colour", "cluster": "user", "strata": "region"},
    {"scheme": "bayesian"},
    {"scheme": bw.blocks(4)},
    {"n": 200},
]
METRICS = {
    "mean": ("a", "mean"),
    "holes": ("holes", "sd"),
    "median": ("b", "median"),
    "ratio": (["b", "a"], "ratio"),
}


@pytest.mark.parametrize("design", DESIGNS[:-1], ids=str)
def test_each_metric_is_as_in_a_call_for_it_alone(df, design):
    together = bw.bootstrap(df, METRICS, **design, B=3_000, seed=1).summary()
    for name, (columns, statistic) in METRICS.items():
        alone = bw.bootstrap(df, statistic, columns=columns, **design, B=3_000, seed=2).summary()
        own = together[together.index.str.startswith(name)]
        np.testing.assert_allclose(own.estimate, alone.estimate, rtol=1e-12)
        np.testing.assert_allclose(own.se, alone.se, rtol=0.08)
        assert own.method.tolist() == alone.method.tolist()
        assert (np.abs(own.high.to_numpy() - alone.high) < 0.35 * alone.se).all()


@pytest.mark.parametrize("design", DESIGNS, ids=str)
def test_all_metrics_see_the_same_resamples(df, design):
    def weighted(x, weights=None):
        return np.average(x, weights=weights)

    # A column with missing values is its indicator's ratio, if the same rows are drawn.
    data = df.assign(filled=df.holes.fillna(0), present=df.holes.notna())
    metrics = {
        "named": ("holes", "mean"),
        "ratio": (["filled", "present"], "ratio"),
    }
    for extra in ({}, {"function": ("holes", weighted)}):
        result = bw.bootstrap(data, metrics | extra, **design, B=50, seed=1)
        first, *others = np.split(result.replicates, 2 + len(extra), axis=1)
        for other in others:
            np.testing.assert_allclose(other, first, atol=1e-10)


def test_quantiles_of_one_resample_never_cross(df):
    result = bw.bootstrap(df.a, bw.quantile([0.5, 0.51, 0.52]), B=2_000, seed=1)
    assert (np.diff(result.replicates, axis=1) >= 0).all()


def test_a_function_of_two_metrics_is_the_statistic_of_their_difference(df):
    few = df.head(30)
    derived = bw.bootstrap(few, columns=["a", "b"], seed=1).derive(lambda a, b: a - b)
    direct = bw.bootstrap(few.a - few.b, seed=2, method="expanded")
    assert tuple(derived.interval()) == pytest.approx(tuple(direct.interval()), abs=0.1 * direct.se)


def test_groups_that_share_clusters_are_drawn_together(df):
    data = df.assign(y=df.a + 5 * np.random.default_rng(1).normal(size=120)[df.user])
    options = {"columns": "y", "cluster": "user", "seed": 1}
    derived = bw.bootstrap(data, by="arm", **options).derive(lambda t: t["B"] - t["A"])
    assert derived.se == pytest.approx(bw.bootstrap(data, compare="arm", **options).se, rel=0.04)
    assert "shared_clusters" not in {note.kind for note in derived.notes}


def test_further_resampling_is_only_for_the_metrics_that_need_it(df):
    calls = []

    def counted(x):
        calls.append(len(x))
        return x.mean()

    result = bw.bootstrap(df.a.head(40), ["mean", counted], B=200, seed=1)
    assert result.summary().method.tolist() == ["guarded", "expanded"]
    assert len(calls) < 400


def test_a_note_on_several_metrics_is_given_once():
    (note,) = bw.bootstrap(["blue", "red", "blue", "green"], seed=1).notes
    assert note.text.startswith("With only 4 rows")


def test_refusals(df):
    with pytest.raises(ValueError, match="same resamples"):
        bw.bootstrap(df.a, ["mean", "sd"], scheme="smoothed")
    with pytest.raises(ValueError, match=r"Metric 'x'.*\(columns, statistic\)"):
        bw.bootstrap(df, {"x": ("mean", "a")})
    with pytest.raises(ValueError, match="no column 'aa'"):
        bw.bootstrap(df, {"x": ("aa", "mean")})
    with pytest.raises(ValueError, match="empty"):
        bw.bootstrap(df.a, [])


@pytest.mark.filterwarnings("ignore::bootwidget.BootstrapWarning")
def test_what_one_metric_left_out_is_noted_on_its_own_rows_only():
    data = pd.DataFrame(np.random.default_rng(0).normal(size=(90, 2)), columns=["full", "gaps"])
    data = data.assign(g=np.repeat(list("abc"), 30), gaps=data.gaps.mask(data.index > 60))
    result = bw.bootstrap(data, by="g", B=1_000, seed=1)
    terms = {note.kind: note.terms for note in result.notes}
    assert terms["dropped"] == terms["small_groups"] == ("gaps: a", "gaps: b")
    notes = result.summary().notes
    assert notes["full: a"] == ""
    assert notes["gaps: a"].endswith(
        "Dropped 29 of 90 rows for a missing value in a column in use."
    )
