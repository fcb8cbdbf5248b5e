"""The frames of the Test tab."""

import numpy as np
import pandas as pd
import pytest

import bootwidget as bw
from bootwidget.card.still import still_of
from harness.cards import ask, settled

rng = np.random.default_rng(1)
DATA = pd.DataFrame({"x": rng.normal(size=40), "y": rng.normal(size=40), "arm": [*"ab"] * 20})
DATA = DATA.assign(
    id=np.arange(40) // 4,
    wait=pd.to_timedelta(DATA.x.abs(), "min"),
    won=DATA.x > 0,
    lost=DATA.y > 0,
    n=5_000,
    flat=2.5,
)


def explore(*args, **options):
    return bw.explore(*args, **{"tab": "test", "B": 300, "seed": 1} | options)


@pytest.mark.parametrize(
    ("statistic", "options"),
    [
        ("median", {"columns": "wait", "compare": "arm"}),
        ("median", {"columns": "x", "versus": "y"}),
        ("mean", {"columns": "wait", "null": "1 min"}),
        ("mean", {"columns": "x", "cluster": "id", "B": 2_000, "null": 0}),
        ("mean", {"columns": "won", "versus": "lost", "counts": "n"}),
        ("mean", {"columns": "won", "counts": "n", "null": 0.5}),
        ("mean", {"columns": "flat", "compare": "arm"}),
        ("cohens_d", {"columns": "x", "compare": "arm"}),
        ("spearman", {"columns": ["x", "y"], "counts": "n"}),
        ("y ~ x", {"compare": "arm"}),
        (lambda x: x.max(), {"columns": "x", "compare": "arm", "method": "percentile"}),
        (bw.ecdf([0, 1]), {"columns": "x", "compare": "arm"}),
    ],
)
@pytest.mark.filterwarnings("ignore::bootwidget.BootstrapWarning")
def test_the_tab_shows_the_librarys_test_and_can_step(statistic, options):
    card = explore(DATA, statistic, **options)
    frame = settled(card)
    test = card.result[frame["term"]].permutation_test()
    count = frame["panel"]["test"]["tails"]["two-sided"]["count"]
    assert count in repr(test)
    assert count in still_of(frame).text()
    ask(card, "step")
    step = settled(card)["panel"]["test"]["step"]
    assert step["number"] == card.B
    assert len(step.get("moved", [])) == len(step["dots"])


@pytest.mark.parametrize("design", [{"compare": "arm"}, {"versus": "y"}], ids=str)
def test_a_shuffle_in_one_pass_says_so_and_shows_no_rows(design):
    many = pd.DataFrame(np.random.default_rng(1).normal(size=(30_000, 2)), columns=["x", "y"])
    card = explore(many.assign(arm=many.y > 0), columns="x", **design)
    assert "one-pass" in still_of(settled(card)).text()
    ask(card, "step")
    assert not settled(card)["panel"]["test"]["step"]["dots"]


def test_once_every_shuffle_is_counted_step_shows_them_again():
    card = explore([1, 2, 4], versus=[3, 7, 8])
    settled(card)
    ask(card, "step")
    test = settled(card)["panel"]["test"]
    assert test["tails"]["less"]["count"] == "2 of all 20 were as extreme"
    assert test["step"]["title"] == "Shuffle 1 again"


@pytest.mark.parametrize(
    ("data", "statistic", "reason"),
    [(DATA.won, "mean", "Type it in Null"), (DATA.x, "sd", "needs a comparison")],
)
def test_with_no_test_the_tab_says_why(data, statistic, reason):
    assert reason in settled(explore(data, statistic))["panel"]["caption"]


def test_a_saved_card_keeps_the_tab(tmp_path):
    card = explore(DATA, columns="x", compare="arm")
    count = settled(card)["panel"]["test"]["tails"]["two-sided"]["count"]
    assert count in card.save(tmp_path / "test.html").read_text("utf-8")
