"""The card's views of weights, counts, pairs, scores and several metrics."""

import re

import numpy as np
import pandas as pd
import pytest

import bootwidget as bw
from bootwidget.card.still import still_of
from bootwidget.studies import resamples
from harness.cards import ask, row, settled, synced

RNG = np.random.default_rng(0)
TABLE = pd.DataFrame(RNG.normal(size=(40, 4)), columns=["a", "b", "a0", "b0"])


def stepped(card):
    ask(card, "clear")
    ask(card, "step")
    return settled(card)["step"]


@pytest.mark.parametrize("role", ["weights", "counts"])
def test_the_data_are_drawn_with_their_weights_or_counts(role):
    data = {"x": [1.0, 2, 3, 4] * 10, "w": [7e6, 1e6, 1e6, 1e6] * 10}
    result = bw.bootstrap(data, columns="x", B=20, seed=1, **{role: "w"})
    term = result._distribution.terms[0]
    run, (part,) = result._analysis.run_of(term), resamples.parts(term)
    values = resamples.variables(run.plan)[0].values[part.rows]
    weights = [part.weights, *resamples.example_weights(run, part)]
    sample, *examples = resamples.ecdfs(values, weights, np.array([1.0]))[:, 0]
    assert sample == pytest.approx(0.7)
    assert np.mean(examples) == pytest.approx(0.7, abs=0.05)
    assert np.std(examples) > 0


def test_a_dots_area_follows_its_weight():
    card = bw.explore({"x": range(10), "w": [1, 4] * 5}, columns="x", weights="w", B=20)
    light, heavy = (dot["size"] for dot in stepped(card)["dots"][:2])
    assert heavy / light == pytest.approx(2, abs=0.02)


def test_pairs_are_drawn_together_and_their_differences_are_shown():
    card = bw.explore(TABLE, columns="a", versus="a0", tab="data", B=20)
    frame = settled(card)
    assert frame["sample"] == "40 pairs"
    assert frame["panel"]["figures"][1]["title"] == "a − a0, within each pair"
    step = stepped(card)
    arm, baseline = np.reshape(step["draws"], (-1, 2)).T
    assert (baseline - arm == 40).all()
    assert step["caption"] == f"{40 - len(set(arm))} of 40 pairs left out"


def test_large_counts_have_no_sample_size_to_set(tmp_path):
    card = bw.explore({"x": [0, 1], "k": [10**9, 10**8]}, columns="x", counts="k", B=50)
    assert "n" not in synced(card, "_controls")["show"]
    with pytest.raises(ValueError, match="subset"):
        card.n = 3
    assert "1,100,000,000 rows" in stepped(card)["caption"]
    assert card.result.save(tmp_path / "counts.html").exists()


def test_one_pass_draws_say_that_they_have_no_rows_and_still_have_examples():
    card = bw.explore(RNG.normal(size=50_000), tab="data", seed=1)
    marks = settled(card)["panel"]["figures"][0]["marks"]
    assert "Resamples" in [mark["name"] for mark in marks]
    assert "one-pass approximation" in stepped(card)["caption"]


def test_a_missing_value_in_the_first_metric_costs_the_others_no_row():
    data = TABLE.assign(a=TABLE.a.mask(TABLE.index < 5))
    card = bw.explore(data, columns=["a", "b"], B=50)
    assert card.result.estimate["b"] == pytest.approx(TABLE.b.mean())


def test_the_selected_metrics_note_comes_first():
    data = TABLE.assign(a=TABLE.a.mask(TABLE.index < 5), b=TABLE.b.mask(TABLE.index < 2))
    card = bw.explore(data, columns=["a", "b", "a0"], B=2_000, seed=1)
    for card.term in ("a", "b"):
        assert row(settled(card), "auto")["notes"][0][0].startswith(f"{card.term}: Dropped")


def test_each_metric_names_its_own_pair_of_columns():
    result = bw.bootstrap(TABLE, columns=["a", "b"], versus=["a0", "b0"], B=50)
    assert result.terms == ("a: a - a0", "b: b - b0")
    frame = settled(result.explore())
    assert [term["label"] for term in frame["forest"]["terms"]] == ["a vs a0", "b vs b0"]


def test_rates_read_as_percentages():
    data = {"y": [1, 1, 1, 1, 0] * 8, "p": [1, 1, 1, 0, 0] * 8}
    forest = settled(bw.explore(data, ["recall", "accuracy", "f1"], B=200, seed=1))["forest"]
    assert [term["text"].endswith("%") for term in forest["terms"]] == [True, True, False]


def test_each_metric_has_its_own_methods_and_coverage():
    data = TABLE.assign(side=np.where(TABLE.a > 0, "up", "down"))
    card = bw.explore(data, columns=["a", "side"], B=200, seed=1, term="side: up", method="wilson")
    frame = settled(card)
    assert frame["title"] == "Share of up in side"
    assert "spans" in row(frame, "wilson")
    card.term = "a"
    assert "reason" in row(settled(card), "wilson")
    card.term, card.method, card.tab = "side: up", "auto", "coverage"
    coverage = settled(card)["panel"]["coverage"]
    covered = coverage["methods"]["wilson"]["shares"][coverage["levels"].index(0.95)][0]
    assert covered == pytest.approx(0.95, abs=0.03)


@pytest.mark.parametrize("statistic", ["cliffs_delta", "cohens_d"])
def test_an_effect_size_is_tested_against_no_effect_unasked(statistic):
    x, y = np.random.default_rng(0).normal(size=(2, 40))
    unasked, asked = (
        still_of(settled(bw.explore(x, statistic, versus=y, B=400, seed=1, **null))).text()
        for null in ({}, {"null": 0})
    )
    assert "p = " in unasked
    assert re.findall(r"p = \S+", unasked) == re.findall(r"p = \S+", asked)
