"""A table on its own: what the card opens on, what its menus reach, and the code that follows."""

from unittest.mock import Mock

import numpy as np
import pandas as pd
import pytest

import bootwidget as bw
from bootwidget.analysis.analysis import Analysis
from harness.cards import ask, pick, settled, synced

RNG = np.random.default_rng(0)
SCORE = RNG.random(60)
STUDY = pd.DataFrame(
    {
        "row": np.arange(60),
        "subject_id": np.tile(np.arange(30), 2),
        "arm": np.repeat(["old", "new"], 30),
        "site": np.tile(["north", "south", "west"], 20),
        "before": RNG.normal(10, 2, 60),
        "after": np.r_[np.nan, RNG.normal(11, 2, 59)],
        "ill": RNG.random(60) < SCORE,
        "guess": SCORE > 0.5,
        "score": SCORE,
        "visits": RNG.integers(1, 5, 60),
        "wait": pd.to_timedelta(RNG.exponential(300, 60), unit="s"),
        "constant": 1.0,
        "remark": [f"text {row}" for row in range(60)],
    }
)
PATHS = {
    "whole table": ([], {}),
    "statistics": (
        [("Column", "after"), ("Second statistic", "Median"), ("Statistic 3", "Sum")],
        {"statistic": ["mean", "median", "sum"], "columns": "after"},
    ),
    "columns": (
        [("Column", "after"), ("Second column", "site"), ("Column 3", "wait")],
        {"columns": ["after", "site", "wait"]},
    ),
    "shares": ([("Column", "site")], {"statistic": "proportion", "columns": "site"}),
    "survey": (
        [("Column", "after"), ("Statistic", "Sum"), ("Weights", "score"), ("Strata", "site")],
        {"statistic": "sum", "columns": "after", "weights": "score", "strata": "site"},
    ),
    "counts": ([("Column", "ill"), ("Counts", "visits")], {"columns": "ill", "counts": "visits"}),
    "long pairs": (
        [("Column", "after"), ("Compare", "arm"), ("Pair", "subject_id"), ("Baseline", "old")],
        {"columns": "after", "compare": "arm", "pair": "subject_id", "baseline": "old"},
    ),
    "wide pairs": (
        [("Column", "after"), ("Versus", "before"), ("Contrast", "lift")],
        {"columns": "after", "versus": "before", "contrast": "lift"},
    ),
    "effect size": (
        [("Column", "after"), ("Compare", "arm"), ("Statistic", "Hedges' g")],
        {"statistic": "hedges_g", "columns": "after", "compare": "arm"},
    ),
    "scores": (
        [
            ("Column", "ill"),
            ("Second column", "guess"),
            ("Statistic", "Recall"),
            ("Second statistic", "F1 score"),
        ],
        {"statistic": ["recall", "f1"], "columns": ["ill", "guess"]},
    ),
    "two models": (
        [("Column", "ill"), ("Second column", "score"), ("Statistic", "AUC"), ("Versus", "after")],
        {"statistic": "auc", "columns": ["ill", "score"], "versus": ["ill", "after"]},
    ),
    "roc": (
        [("Column", "ill"), ("Second column", "score"), ("Statistic", "ROC curve")],
        {"statistic": bw.roc(), "columns": ["ill", "score"]},
    ),
    "ecdf": (
        [("Column", "visits"), ("Statistic", "Cumulative distribution")],
        {"statistic": bw.ecdf(), "columns": "visits"},
    ),
}
USABLE = ["before", "after", "ill", "guess", "score", "visits", "wait", "arm", "site"]


def menus_of(card):
    return {menu["label"]: menu["options"] for menu in synced(card, "_controls")["menus"]}


def follow(choices):
    card = bw.explore(STUDY, B=40, seed=1, name="STUDY")
    for label, option in choices:
        pick(card, label, option)
    return card


def check_code(card):
    """The line gives the card's numbers, or raises the error that the card shows."""
    frame = settled(card)
    line = frame["code"].replace("explore", "bootstrap")
    if "error" in frame:
        with pytest.raises((ValueError, TypeError)) as raised:
            eval(line)
        assert str(raised.value) in frame["error"]
        assert not frame["error"].startswith(type(raised.value).__name__), line
    else:
        assert eval(line) == card.result, line


@pytest.mark.parametrize("path", PATHS)
def test_the_menus_reach_each_analysis_and_all_its_views(path):
    choices, arguments = PATHS[path]
    card = follow(choices)
    assert card.result == bw.bootstrap(STUDY, B=40, seed=1, **{"columns": USABLE} | arguments)
    check_code(card)
    card.term = card.result.terms[-1]
    for card.tab in ("data", "diagnostics", "convergence"):
        assert settled(card)["panel"]["figures"]
    ask(card, "clear")
    ask(card, "step")
    assert settled(card)["step"]["draws"]


@pytest.mark.parametrize("seed", [2, 3, 5])
def test_the_code_follows_any_walk_through_the_menus(seed):
    rng, card = np.random.default_rng(seed), follow([])
    for _ in range(15):
        menu = rng.choice(synced(card, "_controls")["menus"])
        ask(card, "menu", menu["name"], int(rng.integers(len(menu["options"]))))
        check_code(card)


def test_what_makes_no_sense_is_not_offered():
    card = follow([("Column", "after")])
    menus = menus_of(card)
    assert "Cohen's d" not in menus["Statistic"]
    assert not {"Pair", "Baseline", "Contrast"} & menus.keys()
    assert "remark" not in menus["Column"]
    assert menus["Counts"] == ["None", "visits"]
    pick(card, "Compare", "arm")
    pick(card, "Statistic", "Cohen's d")
    assert menus_of(card)["Pair"] == ["None", "subject_id"]
    assert not {"Versus", "Contrast"} & menus_of(card).keys()
    pick(card, "Compare", "None")
    assert settled(card)["title"] == "Mean of after"


def test_a_column_of_the_design_leaves_the_summary():
    card = follow([("Group by", "site")])
    assert not any(metric.startswith("site") for metric in card.result.summary().metric)


def test_a_wide_table_opens_on_its_first_columns_and_says_so():
    wide = pd.DataFrame(RNG.normal(size=(20, 70))).add_prefix("x")
    card = bw.explore(wide, B=20, name="wide")
    assert menus_of(card)["Column"][0] == "the first 50 usable columns"
    assert eval(settled(card)["code"]).result.terms == tuple(wide)[:50]


def test_a_scheme_that_makes_new_data_opens_on_one_column():
    assert settled(bw.explore(STUDY, scheme="smoothed", B=40))["title"] == "Mean of before"


def test_another_statistic_of_a_formulas_columns_names_them_in_the_code():
    card = bw.explore(STUDY, "after ~ before", B=40, show=["menus", "code"], name="STUDY")
    pick(card, "Statistic", "Correlation")
    check_code(card)


def test_metrics_share_an_axis_only_if_they_share_a_unit():
    def sections(card):
        forest = settled(card)["forest"]
        return [[forest["terms"][i]["label"] for i in s["terms"]] for s in forest["sections"]]

    card = follow([("Column", "before"), ("Second column", "site"), ("Column 3", "after")])
    assert sections(card) == [["before"], ["site: north", "site: south", "site: west"], ["after"]]
    pick(card, "Second column", "None")
    pick(card, "Second statistic", "25th percentile")
    assert [len(own) for own in sections(card)] == [2, 2]
    assert sections(card)[1][1] == "after: 25th percentile"


def test_a_choice_in_the_menus_reads_the_data_once(monkeypatch):
    card = bw.explore(STUDY, B=100, seed=1)
    settled(card)
    start = Mock(wraps=Analysis.start)
    monkeypatch.setattr(Analysis, "start", start)
    pick(card, "Column", "before")
    assert settled(card)["title"] == "Mean of before"
    assert start.call_count == 1
