"""Least squares and logistic regression from a formula, against statsmodels."""

from functools import partial

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from scipy import special
from statsmodels.genmod.families import Binomial

import bootwidget as bw
from bootwidget.cells.leverage import effective_units
from bootwidget.data.layout import Layout
from bootwidget.statistics.regression.linear import LeastSquares
from bootwidget.statistics.regression.systems import solve_together

boot = partial(bw.bootstrap, B=100, seed=1)


@pytest.fixture(scope="module")
def panel():
    """Errors that grow with x, and that users share."""
    rng = np.random.default_rng(0)
    user = np.repeat(np.arange(150), 6)
    x = rng.normal(size=150)[user] + rng.normal(size=900)
    y = 1 + x + rng.normal(size=150)[user] + x * rng.normal(size=900)
    won = (rng.random(900) < special.expit(y / 2)).astype(int)
    return pd.DataFrame({"x": x, "y": y, "won": won, "user": user})


@pytest.mark.parametrize(
    "formula",
    [
        "y ~ 1",
        "y ~ 0 + x",
        "y ~ x + region",
        "y ~ x * side",
        "np.log(x) ~ y + I(y ** 2)",
        "y ~ x + C(user) + x:side",
    ],
)
def test_least_squares_and_its_t_interval_equal_statsmodels(formula, frame):
    frame.loc[4, "x"] = np.nan
    result, fit = boot(frame, formula, method="t"), smf.ols(formula, frame).fit()
    assert result.n == fit.nobs
    assert set(result.terms) == set(fit.params.index)
    ours = result.summary().loc[fit.params.index]
    np.testing.assert_allclose(ours.estimate, fit.params, atol=1e-10)
    np.testing.assert_allclose(ours[["low", "high"]], fit.conf_int(), atol=1e-9)
    last = result.terms[-1]
    assert result[last].test().pvalue == pytest.approx(fit.pvalues[last], abs=1e-7)


def test_logistic_and_its_classical_interval_equal_statsmodels(frame):
    fit = smf.logit("won ~ x + region", frame.astype({"won": int})).fit(disp=False)
    ours = boot(frame, bw.logistic("won ~ x + region")).summary("t").loc[fit.params.index]
    np.testing.assert_allclose(ours.estimate, fit.params, atol=1e-6)
    np.testing.assert_allclose(ours[["low", "high"]], fit.conf_int(), atol=1e-4)


@pytest.mark.parametrize(
    ("options", "covariance"),
    [
        ({}, "HC1"),
        ({"scheme": "wild"}, "HC2"),
        ({"scheme": "bayesian"}, "HC0"),
        ({"scheme": "residual"}, "nonrobust"),
        ({"cluster": "user"}, "cluster"),
        ({"cluster": "user", "scheme": "wild"}, "cluster"),
    ],
)
def test_standard_errors_agree_with_statsmodels(options, covariance, panel):
    groups = {"groups": panel.user} if covariance == "cluster" else None
    fit = smf.ols("y ~ x", panel).fit(cov_type=covariance, cov_kwds=groups)
    result = boot(panel, "y ~ x", B=10_000, **options)
    np.testing.assert_allclose(result.se, fit.bse, rtol=0.04)
    np.testing.assert_allclose(result.summary()[["low", "high"]], fit.conf_int(), atol=0.03)


def test_wild_weights_undo_the_leverage_of_a_small_sample(panel):
    few = panel.iloc[:60:6]
    expected = smf.ols("y ~ x", few).fit(cov_type="HC2").bse
    np.testing.assert_allclose(boot(few, "y ~ x", scheme="wild", B=50_000).se, expected, rtol=0.01)


@pytest.mark.parametrize(("cluster", "covariance"), [(None, "HC0"), ("user", "cluster")])
def test_logistic_standard_errors_agree_with_statsmodels(cluster, covariance, panel):
    groups = {"groups": panel.user} if cluster else None
    model = smf.glm("won ~ x", panel, family=Binomial())
    fit = model.fit(cov_type=covariance, cov_kwds=groups)
    result = boot(panel, bw.logistic("won ~ x"), cluster=cluster, B=2_000)
    np.testing.assert_allclose(result.se, fit.bse, rtol=0.07)


def test_a_predictor_far_from_zero_loses_no_precision(frame):
    ours, plain = (boot(data, "y ~ x")["x"] for data in (frame.assign(x=frame.x + 1e8), frame))
    np.testing.assert_allclose(ours.replicates, plain.replicates, rtol=1e-6)


@pytest.mark.parametrize("statistic", ["y ~ x", bw.logistic("won ~ x")], ids=["ols", "logistic"])
def test_resamples_without_an_outlier_are_still_fitted(statistic, frame):
    frame.loc[0, ["x", "won"]] = 9_999.0, True
    assert boot(frame, statistic).failed.sum() == 0


def test_an_outlier_too_extreme_to_fit_without_is_named_as_the_cause(frame):
    frame.loc[0, "x"] = 999_999.0
    with pytest.raises(ValueError, match="extreme value in a predictor"):
        boot(frame, "y ~ x")["x"].interval()


def test_no_separated_resample_becomes_a_wild_number(rng):
    x = np.sort(rng.lognormal(size=40))
    won = np.arange(40) >= 20
    won[[5, 30]] = True, False
    result = boot({"x": x, "won": won}, bw.logistic("won ~ x"), B=2_000)
    # A resample without those two rows is separated, and so are a few others.
    assert result.failed["x"] / 2_000 > (38 / 40) ** 40 - 0.025


def test_duplicate_predictors_are_undefined_and_the_rest_unharmed(frame):
    result = boot(frame.assign(twice=2 * frame.x), "y ~ x + twice + side")
    assert result.estimate[["x", "twice"]].isna().all()
    plain = boot(frame, "y ~ x + side")["side[T.right]"]
    assert result["side[T.right]"].estimate == pytest.approx(plain.estimate)
    with pytest.raises(ValueError, match="duplicate"):
        result["twice"].interval()


@pytest.mark.parametrize("slope", [0, 2])
def test_an_exact_fit_has_no_spread_and_no_bias(slope, frame):
    result = boot(frame.assign(y=3 + slope * frame.x), "y ~ x")
    assert list(result["x"].interval()) == pytest.approx([slope, slope])
    assert "bias" not in {note.kind for note in result.notes}


@pytest.mark.parametrize(
    ("name", "written"),
    [
        ("bill length", "`bill length`"),
        ("bill length", "Q('bill length')"),
        ("Sepal.Length", "`Sepal.Length`"),
        ("class", "`class`"),
        ("scale", "scale"),
        ("größe", "größe"),
        (2019, "`2019`"),
    ],
)
def test_a_formula_reads_an_oddly_named_column(name, written, frame):
    ours = boot(frame.rename(columns={"x": name}), f"y ~ {written}")
    np.testing.assert_allclose(ours.replicates, boot(frame, "y ~ x").replicates)


def test_a_quoted_value_is_not_taken_for_a_column(frame):
    data = frame.assign(left=frame.x.where(frame.won))
    assert boot(data, "y ~ I(side == 'left')").dropped == 0


def test_a_dot_stands_for_every_column_outside_the_design(frame):
    assert boot(frame[["y", "x", "user"]], "y ~ .", cluster="user").terms == ("Intercept", "x")


def test_categories_keep_their_order_and_lose_unused_levels(frame):
    frame["region"] = pd.Categorical(frame.region, ["east", "west", "south", "north"])
    assert boot(frame, "y ~ region").terms == ("Intercept", "region[T.south]", "region[T.north]")


@pytest.mark.parametrize(
    ("statistic", "message"),
    [
        ("y ~ regoin", "Did you mean 'region'"),
        ("y ~ max", "not a column"),
        ("y ~ sqrt(x)", r"np\.sqrt"),
        ("y ~ x +", "Cannot read"),
        ("~ x", "must have the form"),
        ("y ~ x | user", "must have the form"),
        ("side ~ x", r"I\(side == "),
        ("y ~ np.log(x - 1)", r"log\(x - 1\).*nan"),
        ("y ~ price", "'1,5'.*to_numeric"),
        (bw.logistic("y ~ x"), "0/1 response"),
        (bw.logistic("I(x > 1) ~ x"), "separate"),
    ],
)
def test_a_bad_formula_names_the_fix(statistic, message, frame):
    with pytest.raises((TypeError, ValueError), match=message):
        boot(frame.assign(price="1,5"), statistic)


@pytest.mark.parametrize(
    "term", ["abs(x - 1)", "round(x, 1)", "pow(x, 2)", "I(x / max(x))", "I(won.astype(int))"]
)
def test_a_formula_may_use_python_s_built_ins(term, frame):
    expected = smf.ols(f"y ~ {term}", frame).fit().params
    np.testing.assert_allclose(boot(frame, f"y ~ {term}").estimate, expected)


def test_a_column_may_have_the_name_of_a_built_in(frame):
    data = frame.assign(round=frame.x, abs=np.nan)
    ours = boot(data, "y ~ round + abs(x - 1)").estimate
    np.testing.assert_allclose(ours, boot(frame, "y ~ x + np.abs(x - 1)").estimate)


@pytest.mark.parametrize(
    "formula", ["y ~ x", " won~ y +x+ user", "y ~ x + x", "y ~ y + x", "y ~ won + region"]
)
def test_a_plain_formula_is_read_as_formulaic_reads_it(formula, frame):
    plain, spelled_out = boot(frame, formula), boot(frame, f"{formula} + 1")
    assert plain.terms == spelled_out.terms
    np.testing.assert_allclose(plain.replicates, spelled_out.replicates, atol=1e-12)


@pytest.mark.parametrize("rank", [1, 2, 7, 24])
def test_systems_solved_side_by_side_agree_with_lapack_or_are_set_aside(rank, rng):
    rows = rng.normal(size=(300, 4 * rank, rank))
    rows[100:, :, -1] *= np.geomspace(1, 1e-12, 200)[:, None]
    rows[100:, :, -1] += rows[100:, :, 0] * (rank > 1)
    grams, right = rows.mT @ rows, rng.normal(size=(300, rank))
    solutions, sound = solve_together(grams.T[np.triu_indices(rank)], right.T)
    assert sound[:100].all()
    assert not sound[-50:].any()
    expected = np.linalg.solve(grams[sound], right[sound, :, None])[..., 0]
    np.testing.assert_allclose(solutions.T[sound], expected, rtol=1e-7)


@pytest.mark.parametrize("sizes", [None, [1, 70_000, 30_000, 161_072, 500, 2, 38_425]])
def test_effective_units_do_not_depend_on_where_the_stretches_fall(sizes, rng):
    design, y = rng.exponential(size=(2, 300_000)) ** 2, rng.normal(size=300_000)
    clusters = sizes and np.array(sizes)
    layout = Layout(np.array([len(y if sizes is None else sizes)]), clusters)
    shares = layout.to_units(np.linalg.pinv(design.T) ** 2)
    found = effective_units(LeastSquares([design, y]).linearization(), layout)
    np.testing.assert_allclose(found, shares.sum(axis=1) ** 2 / (shares**2).sum(axis=1))


def test_predicting_by_keywords_says_how_to_write_it(frame):
    result = boot(frame, "y ~ x")
    with pytest.raises(TypeError, match=r"predict\(\{'x': \[1, 2\]\}\)"):
        result.predict(x=[1, 2])
    with pytest.raises(TypeError, match=r"\.interval\(level"):
        result.predict({"x": 1}, level=0.9)
    assert result.predict(newdata={"x": 0}).estimate == pytest.approx(result.estimate["Intercept"])


@pytest.mark.parametrize("formula", ["y > 0 ~ x", "y == 1 ~ x", "won ~ x >= 2"])
def test_a_bare_comparison_says_how_to_write_it(formula, frame):
    with pytest.raises(ValueError, match=r"inside I\(\)"):
        boot(frame, bw.logistic(formula))


def test_boolean_columns_combine_by_logic(frame):
    frame = frame.assign(far=frame.x > 1, both=frame.won & ~(frame.x > 1))
    written = boot(frame, bw.logistic("I(won & ~far) ~ y"))
    np.testing.assert_allclose(written.estimate, boot(frame, bw.logistic("both ~ y")).estimate)
    assert "probability of I(won & ~far)" in written.predict().report()


def test_a_term_that_is_undefined_in_a_row_is_not_blamed_on_the_data(frame):
    with pytest.raises(ValueError, match=r"'np.log\(user\)' is -inf in row \d+. Filter out"):
        boot(frame, "y ~ np.log(user)")


@pytest.mark.filterwarnings("ignore::bootwidget.BootstrapWarning")
@pytest.mark.parametrize("levels", [5, 30])
def test_an_absent_category_costs_the_other_coefficients_no_digits(levels):
    rng = np.random.default_rng(0)
    g = np.append(np.arange(20 * levels) % (levels - 1), levels - 1)
    y = np.where(g == 0, 237.5, rng.normal(300, 200, len(g)))
    weights = rng.uniform(40, 70, len(g)) * (g < levels - 2)
    for options in ({}, {"weights": weights}):
        intercept = bw.bootstrap({"y": y, "g": g}, "y ~ C(g)", B=50, seed=1, **options)["Intercept"]
        np.testing.assert_allclose([intercept.estimate, *intercept.replicates], 237.5, rtol=1e-10)
