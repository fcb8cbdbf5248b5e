import base64
import re
import threading

import numpy as np
import pandas as pd
import plotly.data
import pytest
from scipy import stats

import bootwidget as bw
from bootwidget.analysis.request import Request
from bootwidget.plots.figure import SIZE
from bootwidget.studies.resamples import ecdfs
from bootwidget.studies.sampling import SamplingDistribution, density
from bootwidget.studies.truth import truth_of
from harness.cards import agrees, ask, pick, row, settled, span_agrees, synced

TIPS = plotly.data.tips()
X = np.random.default_rng(0).lognormal(size=30)
HOURS = pd.to_timedelta(X, unit="h")

ANALYSES = {
    "demo": (None, "mean", {}),
    "constant": ([7] * 5, "mean", {}),
    "two rows": ([1, 2], "median", {}),
    "maximum": ([2, 3, 5, 8, 13], "max", {}),
    "no successes": ([0] * 40, "proportion", {}),
    "huge": (X * 1e120, "variance", {}),
    "large integers": (np.arange(9, dtype=np.int64) + 2**62, "mean", {}),
    "durations": (HOURS, "sd", {}),
    "dates": (pd.Timestamp("2020-01-01", tz="Europe/Paris") + HOURS, "median", {}),
    "versus": (X, "mean", {"versus": X[:9]}),
    "groups": (TIPS, bw.quantile(0.95), {"columns": "tip", "by": "day"}),
    "shared clusters": (TIPS, "mean", {"columns": "tip", "compare": "sex", "cluster": "day"}),
    "ratio": (TIPS, "ratio", {"columns": ["tip", "total_bill"], "strata": "time"}),
    "wild": (TIPS, "tip ~ total_bill", {"scheme": "wild", "compare": "sex"}),
    "separation": ({"x": range(6), "y": [0, 0, 1, 0, 1, 1]}, bw.logistic("y ~ x"), {}),
    "blocks": (X, "mean", {"scheme": bw.blocks()}),
    "function": (TIPS, lambda d: {"a": d.tip.mean(), "b": 1.0}, {}),
    "infinite replicates": (np.r_[X[:12], [np.inf] * 8], lambda x: np.median(x), {}),
    "function of two samples": (X, lambda a, b: a.mean() - b.mean(), {"versus": X[:9]}),
    "two populations": (bw.population("normal"), "sd", {"versus": bw.population("uniform")}),
}


@pytest.mark.parametrize("name", ANALYSES)
def test_every_view_of_every_kind_of_analysis(name):
    data, statistic, options = ANALYSES[name]
    card = bw.explore(data, statistic, B=100, seed=1, **options)
    for tab in ("convergence", "diagnostics", "data"):
        card.tab = tab
        frame = settled(card)
        assert frame.get("error") is None
        assert frame["panel"]["caption"]
    card.tab = "distribution"
    ask(card, "clear")
    ask(card, "step")
    assert settled(card)["step"]["number"] == 1
    result = card.result
    assert "nan" not in repr(result).split()
    assert "<img" in result._repr_html_()
    assert result.plot().data


def bars(frame):
    path = frame["histogram"]["marks"][0]["path"]
    return np.array(re.findall(r"M(-?\d+) \d+V(\d+)h(\d+)", path), dtype=float)


def test_discrete_replicates_get_a_bar_for_each_value():
    card = bw.explore([1] * 7 + [0] * 13, "proportion", seed=1)
    frame = settled(card)
    left, medians, right = np.transpose(frame["bars"])
    np.testing.assert_allclose((left + right)[1:-1] / 2, medians[1:-1], atol=1)
    assert frame["at"] in medians
    assert 11 <= len(medians) <= len(set(card.result.replicates))


def test_a_maximums_curve_ends_with_the_population_and_its_tallest_bar_is_coloured():
    card = bw.explore(bw.population("uniform"), "max", n=20, method="percentile", seed=1)
    frame = settled(card)
    histogram, at = frame["histogram"], frame["levels"].index(0.95)
    truth = next(label["x"] for label in histogram["labels"] if label["text"] == "truth 1.000")
    curve = next(mark for mark in histogram["marks"] if mark["name"].startswith("True"))
    x, y = np.array(re.findall(r"(\d+) (-?\d+)", curve["path"]), dtype=int).T
    assert truth - 10 <= x.max() <= truth
    assert x[y.argmin()] > truth - 100  # the density, 20 x^19, is greatest at 1
    assert frame["bars"][-1][1] == row(frame, "percentile")["spans"]["high"][at]
    _, inside = (trace for trace in card.result.plot().data if trace.type == "bar")
    assert inside.y.max() >= (card.result.replicates == card.result.estimate).sum()


def test_one_wild_replicate_does_not_squash_the_picture():
    calls = []
    card = bw.explore(X, lambda x: calls.append(1) or (1e9 if len(calls) == 9 else x.mean()), B=500)
    assert len(bars(settled(card))) > 20
    assert card.result.replicates.max() == 1e9


def test_bins_hold_still_while_the_run_grows():
    card = bw.explore(X, B=2_000, seed=1)
    early = settled(card)
    card.B = 50_000
    late = settled(card)
    assert late["axis"] == early["axis"]
    assert set(bars(early)[:, 0]) <= set(bars(late)[:, 0])
    assert max(row(late, "bca")["halos"][1][50:51]) < max(row(early, "bca")["halos"][1][50:51])


@pytest.mark.parametrize("statistic", ["mean", "median", "sd"])
def test_step_draws_the_rows_of_the_replicate_that_lands(statistic):
    card = bw.explore(X, statistic, playing=False, seed=1)
    ask(card, "add", 10)
    ask(card, "step")
    step = settled(card)["step"]
    drawn = X[step["draws"]]
    value = {"mean": drawn.mean(), "median": np.median(drawn), "sd": drawn.std(ddof=1)}[statistic]
    assert value == pytest.approx(card.result.replicates[10])
    assert agrees(step["value"], value)
    assert step["caption"].startswith(f"{len(X) - len(set(drawn))} of 30")
    assert all(agrees(dot["text"], x) for dot, x in zip(step["dots"], X, strict=True))


def test_step_keeps_pairs_together_and_arms_apart():
    y = X + X[::-1]
    pairs = bw.explore({"x": X, "y": y}, "correlation", playing=False)
    ask(pairs, "step")
    rows = settled(pairs)["step"]["draws"]
    assert np.corrcoef(X[rows], y[rows])[0, 1] == pytest.approx(pairs.result.replicates[0])
    arms = bw.explore(X, versus=y[:12], playing=False)
    ask(arms, "step")
    drawn = np.r_[X, y[:12]][settled(arms)["step"]["draws"]]
    assert drawn[:30].mean() - drawn[30:].mean() == pytest.approx(arms.result.replicates[0])


def test_the_null_gets_a_mark_and_each_methods_p_value():
    card = bw.explore(X, null=1.0, B=2_000, seed=1)
    frame = settled(card)
    assert "null 1.00" in [label["text"] for label in frame["histogram"]["labels"]]
    for method in ("auto", "basic", "t"):
        assert agrees(row(frame, method)["p"][4:], card.result.test(1.0, method=method).pvalue)
    card.set_state({"null": "1 +"})
    assert settled(card)["null"]["advice"] == "Try 1.5"


def test_a_null_may_be_a_duration():
    card = bw.explore(HOURS, B=500, seed=1)
    card.set_state({"null": "60 min"})
    p = card.result.test(pd.Timedelta("1h")).pvalue
    assert agrees(row(settled(card), "auto")["p"][4:], p)


def test_the_forest_pages_through_many_terms():
    data = {
        "x": np.random.default_rng(1).normal(size=1_300),
        "g": pd.Categorical(np.arange(1_300) % 130),
    }
    card = bw.explore(data, by="g", B=200, term="70")
    frame = settled(card)
    forest = frame["forest"]
    assert (forest["page"], forest["before"], forest["after"]) == ("61–120 of 130", "0", "120")
    text = forest["tables"]["auto"][10]["text"][frame["levels"].index(0.95)]
    assert span_agrees(text, card.result["70"].interval())


def test_the_coverage_tab_equals_bw_coverage():
    population = bw.population("squared_exponential")
    card = bw.explore(population, n=20, seed=1, tab="coverage", show=["percentile", "t"])
    tab = settled(card)["panel"]["coverage"]
    study = bw.coverage(population, n=20, seed=1, B=1_000, level=0.9, methods=["percentile", "t"])
    at = tab["levels"].index(0.9)
    for method, summary in study.summary().iterrows():
        own = tab["methods"][method]
        assert own["shares"][at] == pytest.approx([*summary[:3], summary.undefined])
        ends = np.frombuffer(base64.b64decode(own["endpoints"]), np.uint8).reshape(-1, 100, 2)[at]
        covers = (ends[:, 0] <= tab["truth"]) & (tab["truth"] <= ends[:, 1])
        np.testing.assert_array_equal(covers, study.intervals(method).covers[:100])


def test_coverage_of_real_data_says_that_it_is_optimistic():
    card = bw.explore(X, B=100, tab="coverage", show=["percentile"])
    assert "optimistic" in settled(card)["panel"]["caption"]


def test_the_card_shows_the_bootstrap_failing_for_a_maximum():
    card = bw.explore(bw.population("uniform"), "max", n=20, method="percentile", tab="coverage")
    frame = settled(card)
    assert frame["panel"]["coverage"]["methods"]["percentile"]["shares"][50][0] == 0
    assert "fails for a maximum" in row(frame, "percentile")["notes"][0][0]


def test_diagnostics_name_the_most_influential_row():
    data = pd.Series([*X, 60], index=[*range(30), "odd one"])
    assert "'odd one'" in settled(bw.explore(data, B=200, tab="diagnostics"))["panel"]["caption"]


@pytest.mark.parametrize(
    ("statistic", "t", "law"),
    [
        ("mean", False, stats.norm(0, 0.5)),
        ("mean", True, stats.t(3, scale=np.sqrt(4 / 3))),
        ("max", False, None),
    ],
)
def test_the_true_sampling_distribution_follows_theory(statistic, t, law):
    request = Request.make(bw.population("normal"), statistic, n=4)
    sampling = SamplingDistribution(request, t=t)
    list(sampling.extend(threading.Event()))
    cdf = law.cdf if law else lambda x: stats.norm.cdf(x) ** 4
    assert stats.kstest(sampling.values(statistic, 0.0), cdf).pvalue > 0.001


def test_density_and_ecdf_agree_with_scipy():
    grid = np.linspace(-3, 3, 200)
    values = np.random.default_rng(0).normal(size=200_000)
    np.testing.assert_allclose(density(values, grid), stats.norm.pdf(grid), atol=0.01)
    weights = np.arange(30) % 3
    samples = (X, np.repeat(X, weights))
    np.testing.assert_allclose(
        ecdfs(X, [np.ones(30), weights], grid), [stats.ecdf(x).cdf.evaluate(grid) for x in samples]
    )


def test_a_population_adds_the_truth_and_two_curves():
    card = bw.explore(bw.population("exponential"), seed=1)
    histogram = settled(card)["histogram"]
    names = {mark["name"] for mark in histogram["marks"]}
    assert {"True sampling distribution", "Normal approximation"} <= names
    truth = next(label for label in histogram["labels"] if label["text"] == "truth 1.00")
    ticks = {float(text): place for place, text in histogram["x"]["ticks"]}
    assert truth["x"] == ticks[1.0] < SIZE
    pick(card, "Population", "Correlated normal")
    assert settled(card)["title"] == "Correlation of x and y"


def test_menus_make_the_analysis_that_the_line_of_code_makes():
    tips = TIPS.assign(tip=TIPS.tip.mask(TIPS.index < 4)).rename(columns={"size": "party size"})
    card = bw.explore(tips, B=200, name="tips")
    choices = [
        ("Column", "tip"),
        ("Statistic", "90th percentile"),
        ("Compare", "smoker"),
        ("Cluster", "party size"),
        ("Second column", "total_bill"),
        ("Cluster", "None"),
        ("Statistic", "Correlation"),
        ("Second column", "party size"),
        ("Statistic", "tip ~ `party size`"),
        ("Group by", "time"),
    ]
    for label, option in choices:
        pick(card, label, option)
        again = eval(settled(card)["code"], {"bw": bw, "tips": tips})
        assert "n=" not in settled(card)["code"]
        pd.testing.assert_frame_equal(again.result.summary(), card.result.summary())


def test_a_column_name_never_becomes_part_of_a_formula_unless_it_is_only_a_name():
    card = bw.explore(pd.DataFrame({"y": X, "a` + print(1) + `b": X[::-1]}), B=100)
    pick(card, "Column", "y")
    pick(card, "Second column", "a` + print(1) + `b")
    menus = {menu["label"]: menu for menu in synced(card, "_controls")["menus"]}
    assert not any("~" in option for option in menus["Statistic"]["options"])


def test_a_choice_that_makes_no_analysis_is_an_error_in_the_card():
    card = bw.explore(pd.DataFrame({"x": X, "flat": 2.0}), B=100)
    pick(card, "Second column", "flat")
    pick(card, "Statistic", "Correlation")
    assert "undefined" in settled(card)["error"]
    pick(card, "Second column", "None")
    assert settled(card)["count"] == 100


def test_show_picks_the_methods():
    card = bw.explore([1, 0, 0] * 9, show=["wald", "percentile"], B=100)
    assert card.method == "wald"
    assert [own["name"] for own in settled(card)["rows"]] == ["wald", "percentile"]
    assert synced(card, "_controls")["menus"] == []


def test_a_derived_result_says_so_in_its_heading():
    data = {"x": np.arange(40.0), "y": np.arange(40) % 3 == 0}
    fit = bw.bootstrap(data, bw.logistic("y ~ x"), B=200, seed=1)
    odds = fit.derive(np.exp)
    assert repr(odds).startswith("Derived from logistic coefficients of y ~ x")
    assert settled(odds.explore())["title"] == "Derived from logistic coefficients of y ~ x: x"


@pytest.mark.parametrize(("B", "text"), [(100, "p < 0.01"), (300, "p < 0.0034")])
def test_the_least_p_value_is_shown_as_a_bound(B, text):
    card = bw.explore(np.arange(50.0), B=B, null=-100, method="percentile")
    assert row(settled(card), "percentile")["p"] == text


def test_terms_of_a_population_share_one_simulation():
    request = Request.make(bw.population("unequal_spread"), "y ~ x", n=30)
    sampling = SamplingDistribution(request, t=False)
    list(sampling.extend(threading.Event()))
    plan = sampling.repeats.plan
    for term, truth in zip(plan.names, truth_of(request, plan), strict=True):
        values = sampling.values(term, truth)
        assert len(values) == sampling.count
        assert stats.ttest_1samp(values, truth).pvalue > 0.001


@pytest.mark.parametrize("values", [[9, 14, 17, 21, 55], [1.01, 1.66, 3.5, 10], [0, 1, 1, 0]])
def test_steps_dots_carry_their_values_in_full_on_an_axis_of_their_own(values):
    card = bw.explore(values, playing=False)
    ask(card, "step")
    step = settled(card)["step"]
    assert [float(dot["text"]) for dot in step["dots"]] == values
    places, ticks = zip(*step["axes"][0]["ticks"], strict=True)
    line = np.polyfit(list(map(float, ticks)), places, 1)
    np.testing.assert_allclose([d["at"][0] for d in step["dots"]], np.polyval(line, values), atol=3)
