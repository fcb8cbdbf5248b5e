"""Populations: their samples, and their true values."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import bootwidget as bw
from bootwidget.analysis.request import Request
from bootwidget.populations import POPULATIONS
from bootwidget.studies.truth import truth_of

pytestmark = pytest.mark.filterwarnings("ignore::bootwidget.BootstrapWarning")
TABLE = pd.DataFrame({"x": [1.0, 2, 3, 4, 10], "y": [2.0, 1, 5, 4, 9]})


def pairs(rng, n):
    return {"x": rng.normal(size=n), "y": rng.exponential(size=n)}


def truth(population, statistic="mean", **options):
    options = {"simulations": 1, "B": 2, "methods": ["percentile"], "seed": 1, **options}
    return bw.coverage(population, statistic, **options).truth


SOURCES = {
    **{each.name: each for each in POPULATIONS},
    "scipy": bw.population(stats.gamma(2)),
    "table": bw.population(TABLE),
    "function": bw.population(pairs, truth=0),
}


@pytest.mark.parametrize("name", SOURCES)
def test_raising_n_extends_the_same_sample(name):
    def sample(n, seed=1):
        seen = []
        bw.bootstrap(SOURCES[name], lambda d: seen.append(np.array(d)) or 0, n=n, seed=seed, B=2)
        return seen[0]

    assert len(sample(31)) == 31
    np.testing.assert_array_equal(sample(31)[:12], sample(12))
    assert not np.array_equal(sample(31), sample(31, seed=2))
    np.testing.assert_array_equal(SOURCES[name].sample(31, 1)[:12], SOURCES[name].sample(12, 1))


@pytest.mark.parametrize(
    "name", [name for name, each in SOURCES.items() if each.distribution is not None]
)
def test_a_large_sample_has_the_population_s_true_values(name):
    x = SOURCES[name].sample(400_000, seed=1)
    observed = {"mean": x.mean(), "sd": x.std(), "median": np.median(x), "iqr": stats.iqr(x)}
    if name == "bimodal":
        del observed["median"]  # it falls in the gap between the modes, where samples are sparse
    for statistic, value in observed.items():
        assert truth(SOURCES[name], statistic) == pytest.approx(value, rel=0.04, abs=0.01)


@pytest.mark.parametrize(
    ("name", "statistic", "expected"),
    [
        ("squared_exponential", "mean", 2),
        ("squared_exponential", "variance", 20),
        ("lognormal", "mean", np.exp(0.5)),
        ("exponential", "skewness", 2),
        ("exponential", bw.quantile(0.9), np.log(10)),
        ("uniform", "max", 1),
        ("uniform", bw.trimmed_mean(0.2), 0.5),
        ("bernoulli", "proportion", 0.2),
        ("correlated", "correlation", 0.5),
        ("unequal_spread", "y~x", 2),
    ],
)
def test_known_truths_are_exact(name, statistic, expected):
    assert truth(name, statistic) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("name", "statistic"),
    [("correlated", "correlation"), ("correlated", "spearman"), ("unequal_spread", "y ~ x")],
)
def test_pairs_are_drawn_as_their_truths_say(name, statistic):
    result = bw.bootstrap(bw.population(name), statistic, n=50_000, B=2, seed=1, method="normal")
    estimate = result[result.terms[-1]].estimate
    assert estimate == pytest.approx(truth(name, statistic), abs=0.02)


def test_the_truth_of_a_function_comes_from_a_large_sample():
    assert truth("exponential", lambda x: np.mean(x > 1)) == pytest.approx(np.exp(-1), abs=0.002)


@pytest.mark.parametrize("population", [bw.population(TABLE), TABLE], ids=["table", "real data"])
def test_a_table_is_its_own_population(population):
    assert truth(population, columns="x") == pytest.approx(4)
    assert truth(population, "sd", columns="x") == pytest.approx(TABLE.x.std(ddof=0))
    assert truth(population, "y ~ x") == pytest.approx(np.polyfit(TABLE.x, TABLE.y, 1)[0])


def test_the_truth_of_two_populations_is_their_contrast():
    assert truth("squared_exponential", versus=bw.population("uniform"), contrast="lift") == 3


@pytest.mark.parametrize("given", [[1, 0], {"x": 0}])
def test_a_given_truth_is_matched_to_its_term(given):
    assert truth(bw.population(pairs, truth=given), "y ~ x") == 0


@pytest.mark.parametrize("given", [None, [1.0, 2.0]])
def test_the_truth_of_a_prediction_is_not_that_of_the_coefficients(given):
    fit = bw.bootstrap(bw.population("unequal_spread", given), "y ~ x", B=200, seed=1)
    analysis = fit.predict({"x": [1, 3]})._analysis
    assert truth_of(analysis.request, analysis.source.plan) == pytest.approx([3, 7], abs=0.01)


@pytest.mark.parametrize(
    ("ask", "message"),
    [
        (lambda: bw.population("lognormall"), "Did you mean 'lognormal'"),
        (lambda: bw.population(stats.gamma), "its parameters"),
        (lambda: bw.population(pairs), "truth="),
        (lambda: bw.population([]), "empty"),
        (lambda: truth(stats.norm()), r"bw\.population"),
        (lambda: truth(bw.population(stats.cauchy())), "true mean is not known"),
        (lambda: truth(bw.population(pairs, truth=0), "y ~ x"), "one for each"),
        (lambda: truth("normal", n=10**9), "10,000,000"),
    ],
)
def test_an_unusable_population_names_the_fix(ask, message):
    with pytest.raises((TypeError, ValueError), match=message):
        ask()


SURVEY = pd.DataFrame(
    {
        "x": np.random.default_rng(0).normal(size=300) + 5 * (np.arange(300) // 100),
        "k": np.random.default_rng(1).integers(0, 50, 300),
        "region": np.arange(300) // 100,
        "village": np.arange(300) // 4,
    }
)


@pytest.mark.parametrize("statistic", ["mean", "sum"])
@pytest.mark.parametrize(
    "design",
    [
        {"counts": "k", "n": 100},
        {"strata": "region", "n": 99},
        {"counts": "k", "strata": "region", "n": 400},
        {"counts": "k", "cluster": "village", "n": 3_000},
        {"cluster": "village", "strata": "region", "n": 180},
    ],
    ids=str,
)
def test_a_table_is_sampled_as_its_design_says(design, statistic):
    settings = {"simulations": 100, "B": 200, "methods": ["normal"], "seed": 1, "columns": "x"}
    study = bw.coverage(bw.population(SURVEY), statistic, **design, **settings)
    assert study.summary().coverage.item() >= 0.87


def test_a_larger_stratified_sample_extends_a_smaller():
    settings = {"columns": "x", "strata": "region", "counts": "k", "B": 2, "seed": 1}
    small, large = (
        Request.make(bw.population(SURVEY), n=n, **settings).sample().table.columns["x"]
        for n in (20, 90)
    )
    assert small.tolist() == large[:20].tolist()


@pytest.mark.parametrize(
    ("name", "statistic", "options", "expected"),
    [
        ("exponential", "mean", {"compare": np.arange(50) % 2}, 0),
        ("exponential", "sd", {"compare": np.arange(50) % 2, "contrast": "ratio"}, 1),
        ("uniform", "mean", {"by": np.arange(50) % 2, "term": "1"}, 0.5),
        ("correlated", "y ~ x", {"compare": np.arange(50) % 2}, 0),
        ("uniform", lambda x: np.mean(x**2), {"cluster": np.arange(50) // 5}, 1 / 3),
        ("normal", "sum", {}, 0),
    ],
)
def test_labels_passed_as_values_leave_every_part_the_same_truth(
    name, statistic, options, expected
):
    assert truth(name, statistic, **options) == pytest.approx(expected, abs=0.002)
