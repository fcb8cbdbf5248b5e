"""What an exported file holds."""

import json

import numpy as np
import pandas as pd
import plotly.data
import pytest

import bootwidget as bw
from bootwidget.card import export
from harness.cards import agrees, exported, row, settled, span_agrees

TIPS = plotly.data.tips()
PAIRS = pd.DataFrame(np.random.default_rng(0).normal(size=(37, 2)), columns=["x", "y"])

pytestmark = pytest.mark.filterwarnings("ignore::bootwidget.BootstrapWarning")


def test_an_export_and_the_widget_state_hold_no_data(tmp_path):
    x = np.random.default_rng(0).normal(size=50) * 100
    table = pd.DataFrame({"x": x, "patient": [f"secret{i}" for i in range(50)]})
    card = bw.explore(table, columns="x", B=200, tab="data")
    settled(card)
    saved = json.dumps(exported(card.save(tmp_path / "card.html")))
    for text in (saved, json.dumps(card.get_state())):
        assert "secret" not in text
        assert "patient" not in text
        assert not any(f"{value:.3f}"[:-1] in text for value in x)


def test_an_export_holds_only_the_tabs_that_were_opened(tmp_path):
    card = bw.explore(TIPS.tip, B=300, seed=1, tab="convergence")
    settled(card)
    contents = exported(card.save(tmp_path / "card.html"))
    bank = contents["banks"]["244"][0]
    assert list(bank["panels"]["mean"]) == ["convergence"]
    assert not {"n", "seed", "step", "data"} & set(contents["traits"]["_controls"]["show"])
    for frame in bank["frames"]["mean"]:
        text = row(frame, "bca")["spans"]["text"][frame["levels"].index(0.9)]
        script = bw.bootstrap(TIPS.tip, B=frame["count"], seed=1)
        assert span_agrees(text, script.interval("bca", 0.9))


def test_a_large_export_is_thinned_to_under_3_mb(tmp_path):
    x, y = np.random.default_rng(0).lognormal(size=(2, 20_000))
    data = {"x": x, "y": y, "g": pd.Categorical(np.arange(20_000) % 70)}
    result = bw.bootstrap(data, "correlation", by="g", B=1_000)
    show = ["B", "methods", "forest", "fits", "data", "diagnostics"]
    path = result.save(tmp_path / "card.html", show=show)
    assert path.stat().st_size < 3e6
    panels = exported(path)["banks"]["20000"][0]["panels"]
    assert (len(panels), len(panels["0"]), len(panels["1"])) == (60, 2, 0)


def test_save_refuses_to_write_html_under_another_name(tmp_path):
    with pytest.raises(ValueError, match="html"):
        bw.bootstrap(TIPS.tip, B=100).save(tmp_path / "data.csv")


def views_of_rows(path):
    """Read from the frames themselves, and not from the list of controls."""
    bank = exported(path)["banks"]["37"][0]
    views = {tab for panels in bank["panels"].values() for tab in panels} - {"convergence"}
    views |= {"fits" for frames in bank["frames"].values() for frame in frames if frame["fan"]}
    return views | ({"step"} if '"dots":' in json.dumps(bank) else set())


@pytest.mark.parametrize("view", [None, "step", "fits", "data", "diagnostics"])
def test_rows_go_into_a_file_only_for_a_view_that_was_named(view, tmp_path):
    result = bw.bootstrap(PAIRS, "correlation", B=100, seed=1)
    path = result.save(tmp_path / "card.html", show=view and ["methods", view])
    assert views_of_rows(path) == ({view} if view else set())


@pytest.mark.parametrize("view", ["test", "estimation"])
def test_a_comparison_holds_rows_only_for_step_or_the_estimation_tab(view, tmp_path):
    result = bw.bootstrap(PAIRS, columns="x", versus="y", B=100, seed=1)
    assert views_of_rows(result.save(tmp_path / "plain.html")) == set()
    assert views_of_rows(result.save(tmp_path / "card.html", show=[view])) == {view} - {"test"}


def test_a_fitted_curve_holds_its_rows_only_if_the_fits_are_named(tmp_path):
    line = bw.bootstrap(PAIRS, "y ~ x", B=100, seed=1).predict()
    for show, dots in [(None, 0), (["forest", "fits"], 37)]:
        bank = exported(line.save(tmp_path / "card.html", show=show))["banks"]["37"][0]
        assert json.dumps(bank["curves"][-1]).count("h.1") == dots


def test_a_look_at_the_rows_does_not_put_them_in_a_later_file(tmp_path):
    card = bw.explore(PAIRS, "correlation", B=100, seed=1)
    for card.tab in ("diagnostics", "convergence", "data"):
        settled(card)
    assert views_of_rows(card.save(tmp_path / "open.html")) == {"data"}
    card.tab = "distribution"
    assert views_of_rows(card.save(tmp_path / "closed.html")) == set()


def test_each_saved_step_draws_the_rows_of_its_replicate(tmp_path):
    minutes = np.array([9, 14, 17, 21, 24, 30, 38, 55])
    path = bw.bootstrap(minutes, B=1_000, seed=1).save(tmp_path / "card.html", show=["step"])
    timeline = exported(path)["banks"]["8"][0]["timelines"]["mean"]
    replicates = bw.bootstrap(minutes, B=3_000, seed=1).replicates
    steps = timeline["steps"]
    assert {*range(1, 41), 101, 1_001, 1_114, 2_001} <= set(map(int, steps["changes"]))
    for number, changes in steps["changes"].items():
        step = steps["first"] | changes
        assert minutes[step["draws"]].mean() == pytest.approx(replicates[int(number) - 1])
        assert agrees(step["value"], replicates[int(number) - 1])
        if 1 <= (bar := timeline["falls"][int(number) - 1]) <= len(timeline["bars"]):
            assert timeline["bars"][bar - 1][0] <= step["at"] <= timeline["bars"][bar - 1][2]


def test_the_fullest_lesson_stays_under_3_mb_and_keeps_its_buttons(tmp_path):
    show = ["level", "B", "n", "play", "step", "seed", "methods", "overlays", "notes", "data"]
    card = bw.explore(bw.population("exponential"), n=30, B=1_000, show=show, seed=1)
    path = card.save(tmp_path / "card.html")
    assert path.stat().st_size < 3e6
    assert {"n", "step", "seed"} <= set(exported(path)["traits"]["_controls"]["show"])


def test_a_long_curve_fits_a_file_at_the_first_try(tmp_path, monkeypatch):
    monkeypatch.setattr(export, "_ALLOWANCES", export._ALLOWANCES[:1])
    x = np.random.default_rng(0).random(2_000)
    result = bw.bootstrap(x, bw.ecdf(np.arange(1_500) / 1_500), B=500, seed=1)
    bank = exported(result.save(tmp_path / "card.html"))["banks"]["2000"][0]
    assert len(bank["curves"][-1]["panels"][0]["lines"][0]["x"]) == 1_500
