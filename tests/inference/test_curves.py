"""Curves: ECDFs, ROC curves and predictions, and which results lie along a number or a date."""

import pickle

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from scipy import optimize, stats
from sklearn.metrics import roc_curve

import bootwidget as bw
from bootwidget.intervals.methods.mid_p import mid_p

pytestmark = pytest.mark.filterwarnings("ignore::bootwidget.BootstrapWarning")
B = 1_000


@pytest.fixture(scope="module")
def df():
    rng, n = np.random.default_rng(1), 600
    x = rng.uniform(0, 3, n)
    return pd.DataFrame(
        {
            "x": x,
            "y": 1 + x - 0.5 * x**2 + (0.3 + 0.5 * x) * rng.normal(size=n),
            "won": rng.random(n) < stats.logistic.cdf(2 * x - 3),
            "arm": rng.choice(["a", "b"], n),
            "size": rng.integers(1, 4, n),
            "day": pd.Timestamp("2024-03-01") + pd.to_timedelta(rng.integers(10, size=n), "D"),
            "id": rng.integers(100, size=n),
        }
    )


def run(*arguments, **options):
    return bw.bootstrap(*arguments, **{"B": B, "seed": 1} | options)


@pytest.mark.parametrize(("k", "n"), [(1, 5), (1, 1000), (3, 40), (20, 40), (39, 40), (500, 10**5)])
@pytest.mark.parametrize("p", [1e-6, 0.001, 0.025, 0.3, 0.975, 0.9999])
def test_the_mid_p_limit_solves_its_equation(k, n, p):
    def excess(share):
        return stats.binom.sf(k, n, share) + stats.binom.pmf(k, n, share) / 2 - p

    exact = optimize.brentq(excess, 0, 1, xtol=1e-18)
    assert mid_p(np.array([k / n]), np.array([n]), np.array([p])) == pytest.approx(exact, 1e-4)


def test_an_ecdf_agrees_with_scipy_and_has_a_band_past_the_data(df):
    at = [-20, 0, 1, 2, 20]
    table = run(df.y, bw.ecdf(at)).summary()
    assert table.x.tolist() == at
    assert table.estimate.tolist() == pytest.approx(stats.ecdf(df.y).cdf.evaluate(at))
    assert table.se.iloc[2] == pytest.approx(stats.sem(df.y <= 1), rel=0.08)
    assert table.high.iloc[0] == pytest.approx(1 - 0.05 ** (1 / 600))
    assert table.low.iloc[-1] == pytest.approx(0.05 ** (1 / 600))


@pytest.mark.parametrize("column", ["y", "size", "day"])
def test_a_default_ecdf_is_exact_at_its_points_and_has_nothing_to_note(df, column):
    result = run(df[column], bw.ecdf())
    table = result.summary()
    assert table.estimate.tolist() == pytest.approx([(df[column] <= x).mean() for x in table.x])
    assert table.estimate.iloc[-1] == 1
    assert len(table) <= 102
    assert result.notes == ()


@pytest.mark.parametrize("digits", [0, 8])
def test_a_roc_curve_agrees_with_scikit_learn(df, digits):
    data = df.assign(x=df.x.round(digits))[["won", "x"]]
    result = run(data, bw.roc())
    false, true, _ = roc_curve(data.won, data.x)
    table = result.summary()
    assert table.estimate.to_numpy() == pytest.approx(np.interp(table.x + 1e-15, false, true))
    assert ((table.low <= table.estimate) & (table.estimate <= table.high)).all()
    assert (table.high - table.low)["0.2"] == pytest.approx(3.92 * table.se["0.2"], rel=0.3)
    assert result.notes == ()
    assert result["0.2"].test().null == 0.2


def test_predictions_agree_with_the_robust_intervals_of_statsmodels(df):
    formula, rows = "y ~ x + I(x**2) + arm", pd.DataFrame({"x": [0.2, 1, 2, 2.8], "arm": "b"})
    fit = run(df, formula, B=5_000)
    ours = fit.predict(rows)
    theirs = smf.ols(formula, df).fit(cov_type="HC3").get_prediction(rows)
    assert ours.estimate.to_numpy() == pytest.approx(theirs.predicted_mean)
    errors = np.column_stack(tuple(ours.interval())) - theirs.conf_int()
    assert (np.abs(errors) < 0.25 * theirs.se_mean[:, None]).all()
    assert ours.replicates[:, 1] == pytest.approx(fit.replicates.sum(axis=1))
    assert "pvalue" not in ours.summary()
    assert pickle.loads(pickle.dumps(ours)) == ours


@pytest.mark.parametrize("design", [{}, {"strata": "arm"}, {"cluster": "id"}], ids=str)
def test_a_prediction_has_the_same_interval_alone_as_among_many(df, design):
    fit = run(df[:200], "y ~ x + I(x**2)", **design)
    alone, among = fit.predict({"x": 1}), fit.predict({"x": np.arange(20) / 10})["1"]
    assert tuple(among.interval("studentized")) == pytest.approx(
        tuple(alone.interval("studentized")), abs=0.15 * alone.se
    )


def test_a_logistic_prediction_is_a_probability(df):
    table = run(df, bw.logistic("won ~ x")).predict().summary()
    fit = smf.logit("won ~ x", df.astype({"won": int})).fit(disp=0, cov_type="HC0")
    theirs = fit.get_prediction(table[["x"]])
    assert table.x.iloc[[0, -1]].tolist() == pytest.approx([df.x.min(), df.x.max()], abs=1e-3)
    assert table.estimate.to_numpy() == pytest.approx(theirs.predicted, abs=1e-6)
    assert table[["low", "high"]].to_numpy() == pytest.approx(theirs.conf_int(), abs=0.02)


@pytest.mark.parametrize("formula", ["y ~ bs(x, df=4)", "y ~ center(x) * C(size)", "y ~ x + won"])
def test_new_rows_are_transformed_as_the_data_were(df, formula):
    fitted = smf.ols(formula, df).fit().fittedvalues[:3]
    assert run(df, formula).predict(df[:3]).estimate.to_numpy() == pytest.approx(fitted)
    assert "x" in run(df, formula).predict().summary()


@pytest.mark.parametrize(
    "formula",
    [
        "y ~ x.clip(1, 2)",
        "y ~ C(size) + size:x",
        "y ~ C(size) + I(size * x)",
        "y ~ arm.isin(['a']) + x",
        "y ~ arm.map({'a': 1, 'b': 3}):x",
        "y ~ I(won & (x > 2)) + I(~won)",
        "y ~ np.where(x > 1, 'far', 'near')",
    ],
)
def test_any_term_that_is_made_row_by_row_can_be_predicted(df, formula):
    theirs, ours = smf.ols(formula, df).fit(), run(df, formula)
    assert len(ours.terms) == len(theirs.params)
    assert ours.predict(df[:3]).estimate.to_numpy() == pytest.approx(theirs.fittedvalues[:3])
    assert ours.predict(df[:1]).estimate == pytest.approx(theirs.fittedvalues[0])


@pytest.mark.parametrize(
    ("formula", "rows", "message"),
    [
        ("y ~ x + arm", {"x": [1], "arm": ["z"]}, "category 'z' in 'arm'.*'a'"),
        ("y ~ C(size)", {"size": [9]}, "category 9 in 'size'"),
        ("y ~ x + arm", {"x": [1, 2]}, "no column 'arm'"),
        ("y ~ x", {"x": [1, None]}, "missing 'x' in row 1"),
        ("y ~ np.log(x)", {"x": [1, -1]}, "undefined at the row"),
        ("y ~ C(x // 1)", {"x": [1, 7]}, "category that the data do not have"),
        ("y ~ I(x - x.mean())", {"x": [1, 2]}, "depends on the other rows.*center"),
        ("y ~ I(x / x.max())", {"x": [1, 2]}, "depends on the other rows"),
        ("y ~ I(x > np.median(x))", {"x": [2]}, "depends on the other rows"),
        ("y ~ x + id", None, "2 numeric predictors"),
    ],
)
def test_rows_that_cannot_be_predicted_are_refused(df, formula, rows, message):
    with pytest.raises(ValueError, match=message):
        run(df, formula).predict(rows)


def test_only_a_whole_formula_predicts(df):
    for result in (run(df.y), run(df, "y ~ x")["x"], run(df, "y ~ x").predict()):
        with pytest.raises(ValueError, match="all the coefficients of one formula"):
            result.predict()


CURVES = {
    "ecdf": lambda data, **design: run(data, bw.ecdf([0, 1, 2]), columns="y", **design),
    "roc": lambda data, **design: run(data, bw.roc([0.1, 0.3]), columns=["won", "x"], **design),
    "predict": lambda data, **design: run(data, "y ~ x", **design).predict({"x": [0, 1, 2]}),
}


@pytest.mark.parametrize("curve", CURVES.values(), ids=CURVES)
def test_a_curve_composes_with_the_designs(df, curve):
    a, b = (curve(df[df.arm == arm]).estimate.to_numpy() for arm in "ab")
    assert curve(df, by="arm").estimate.to_numpy() == pytest.approx([*a, *b])
    for design in ({}, {"cluster": "id"}):
        table = curve(df, compare="arm", **design).summary()
        assert table.estimate.to_numpy() == pytest.approx(b - a)
        assert (table.high - table.low).to_numpy() == pytest.approx(3.92 * table.se, rel=0.35)
    repeated = curve(df.loc[df.index.repeat(df["size"])]).summary()
    counted, weighted = (curve(df, **{role: "size"}).summary() for role in ("counts", "weights"))
    assert weighted.estimate.to_numpy() == pytest.approx(repeated.estimate)
    assert counted.low.to_numpy() == pytest.approx(repeated.low, abs=0.3 * repeated.se.max())
    assert (weighted.high - weighted.low > repeated.high - repeated.low).all()
    plain = curve(df).summary()
    twice = curve(df.loc[df.index.repeat(4)].reset_index(), cluster="index").summary()
    for table in (twice, curve(df, strata="arm").summary()):
        assert (table.high - table.low).to_numpy() == pytest.approx(plain.high - plain.low, 0.3)


def smooth(y):
    return pd.Series(y.mean() * np.arange(3), index=[0.5, 1.0, 2.0])


def test_results_along_a_number_or_a_date_have_an_x(df):
    days = sorted(df.day.unique())
    assert run(df, columns="y", by="day").summary().x.tolist() == days
    assert run(df, columns="y", by="day", compare="arm").summary().x.tolist() == days
    assert run(df, columns=["x", "y"], by=["arm", "day"]).summary().x.tolist() == days * 4
    assert run(df, bw.quantile([0.2, 0.8]), columns=["x", "y"]).summary().x.nunique() == 2
    assert run(df.y, smooth).summary().x.tolist() == [0.5, 1, 2]
    assert run(df.y).derive(lambda mean: smooth(np.array(mean))).summary().x.tolist() == [0.5, 1, 2]
    trend = run(df, columns="y", by="day")
    assert trend.derive(np.exp).summary().x.tolist() == days


def test_a_few_codes_make_no_curve(df):
    for by in ("size", "arm", "won", df.id.astype("category")):
        assert "x" not in run(df, columns="y", by=by).summary()


def test_a_flat_stretch_of_a_curve_does_not_widen_its_band(df):
    def low(at):
        return run(df.y, bw.ecdf(at), B=5_000).interval(adjust="simultaneous").low["1"]

    assert low([0, 1, *range(20, 120)]) == pytest.approx(low([0, 1, 20]), abs=0.002)


@pytest.mark.parametrize("name", ["ecdf", "roc"])
def test_a_band_holds_a_curve_that_touches_its_limits(name):
    held = []
    for seed in range(120):
        label, z = np.arange(120) % 2, np.random.default_rng(seed).normal(size=120)
        if name == "ecdf":
            at = np.linspace(-4, 4, 17)
            result, truth = run(z, bw.ecdf(at), seed=seed), stats.norm.cdf(at)
        else:
            at = np.linspace(0, 1, 21)
            result = run({"label": label, "score": z + 2 * label}, bw.roc(at), seed=seed)
            truth = stats.norm.cdf(2 + stats.norm.ppf(at))
        low, high = result.interval(level=0.8, adjust="simultaneous")
        held.append(((low <= truth) & (truth <= high)).all())
    assert 0.73 < np.mean(held) < 0.95


def legend(figure):
    return [trace.name for trace in figure.data if trace.showlegend]


@pytest.mark.parametrize(
    ("adjust", "word"), [(None, "pointwise"), ("simultaneous", "simultaneous")]
)
def test_the_band_is_the_interval_and_says_which(df, adjust, word):
    result = run(df, "y ~ x").predict()
    figure = result.plot(adjust=adjust)
    (band,) = (trace for trace in figure.data if trace.fill == "toself")
    low, high = result.interval(adjust=adjust)
    assert legend(figure) == [f"95% {word} band"]
    assert band.y[:-1] == pytest.approx([*low, *high[::-1]])
    assert (figure.layout.xaxis.title.text, figure.layout.yaxis.title.text) == ("x", "Fitted y")


def test_a_comparison_of_trends_draws_the_arms_over_their_difference(df):
    figure = run(df, columns="y", by="day", compare="arm").plot()
    assert legend(figure) == ["b", "a", "95% pointwise band"]
    arm = next(trace for trace in figure.data if trace.name == "b")
    assert arm.y[:-1] == pytest.approx(df[df.arm == "b"].groupby("day").y.mean().tolist())


def test_a_band_needs_two_points_along_something(df):
    sizes = run(df, columns="y", by="size")
    assert "95% pointwise band" not in legend(sizes.plot())
    assert "95% pointwise band" in legend(sizes.plot(kind="band"))
    with pytest.raises(ValueError, match="at least 2 points"):
        run(df.y, bw.ecdf(at=1)).plot(kind="band")
    with pytest.raises(ValueError, match="along a number or a date"):
        run(df, columns="y", by="arm").plot(kind="band")


def test_a_roc_band_of_counted_rows_in_clusters_is_as_wide_as_its_replicates():
    rng = np.random.default_rng(0)
    ill = rng.random(300) < 0.5
    data = {"ill": ill, "score": ill + rng.normal(size=300)}
    design = {"cluster": np.arange(300) // 3, "counts": rng.integers(1, 200, 300)}
    table = run(data, bw.roc(np.arange(2, 13) / 20), **design).summary()
    assert (table.high - table.low).to_numpy() == pytest.approx(3.92 * table.se, rel=0.3)


def test_a_default_grid_has_short_names_and_ignores_rows_of_no_weight(rng):
    x = np.r_[rng.uniform(5, 15, 60), 1_000]
    data = pd.DataFrame({"x": x, "y": x + rng.normal(size=61), "w": 1.0 * (x < 1_000)})
    options = {"weights": "w", "B": 50, "seed": 1}
    terms = bw.bootstrap(data, "y ~ x", **options).predict().terms
    assert max(map(len, terms)) <= 7
    assert x.min() <= float(terms[0]) < x.min() + 0.001
    assert x[:-1].max() - 0.001 < float(terms[-1]) <= x[:-1].max()
    assert float(bw.bootstrap(data, bw.ecdf(), columns="x", **options).terms[-1]) < 16


@pytest.mark.parametrize("dtype", ["float32", "Float32", "float[pyarrow]"])
def test_an_ecdf_counts_the_single_precision_values_at_its_point(dtype):
    x = pd.Series([0.1, 0.2, 0.3, 0.4] * 10).astype(dtype)
    shares = bw.bootstrap(x, bw.ecdf([0.1, 0.2, 0.3]), B=B, seed=1).estimate
    assert shares.to_dict() == {"0.1": 0.25, "0.2": 0.5, "0.3": 0.75}


@pytest.mark.parametrize("start", [pd.Timedelta(0), pd.Timestamp("2020-03-01", tz="Asia/Tokyo")])
def test_the_round_points_of_an_ecdf_of_times_are_whole_days(start):
    times = pd.Series(start + pd.to_timedelta(np.random.default_rng(0).uniform(0, 900, 300), "D"))
    table = bw.bootstrap(times, bw.ecdf(), B=B, seed=1).summary()
    assert (table.x == table.x.dt.floor("D")).all()
    np.testing.assert_allclose(table.estimate, [(times <= x).mean() for x in table.x])
