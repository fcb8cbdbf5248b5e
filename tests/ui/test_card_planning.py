import json

import plotly.data
import pytest
from test_export import exported

import bootwidget as bw
from bootwidget.card.still import still_of
from harness.cards import settled, synced

TIPS = plotly.data.tips()
COMPARISON = {"columns": "tip", "compare": "day", "B": 300, "seed": 1}


@pytest.mark.parametrize("design", [{}, {"compare": "sex"}, {"cluster": "table"}])
def test_the_projected_width_is_the_one_that_needed_plans_for(design):
    card = bw.explore(TIPS.assign(table=TIPS.index // 4), columns="tip", B=300, level=0.9, **design)
    points = settled(card)["projection"]["points"]
    assert [point["size"] for point in points] == synced(card, "_controls")["projected"]
    point = next(point for point in points if point["size"] == 1_000)
    units, noun = (250, "clusters") if "cluster" in design else (1_000, "rows")
    assert point["text"].startswith(f"With {units:,} {noun}, expect a 90% interval")
    assert card.result.needed(width=float(point["label"])) == pytest.approx(units, rel=0.1)


def test_a_projection_reaches_no_setting_still_or_export(tmp_path):
    card = bw.explore(TIPS.tip, B=300, seed=1)
    frame = settled(card)
    with pytest.raises(ValueError, match="244"):
        card.n = 1_000
    assert [figure["title"] for figure in still_of(frame).figures] == ["Bootstrap distribution"]
    assert frame["projection"]["caption"] not in still_of(frame).captions
    assert "expect" not in json.dumps(exported(card.save(tmp_path / "card.html")))


@pytest.mark.filterwarnings("ignore::bootwidget.BootstrapWarning")
def test_what_cannot_be_projected_says_why_or_has_no_stops():
    assert not synced(bw.explore(TIPS.tip, "max", B=200), "_controls")["projected"]
    assert not synced(bw.explore(bw.population("normal"), B=200), "_controls")["projected"]
    projection = settled(bw.explore(TIPS["size"], "median", B=200, seed=1))["projection"]
    assert projection["caption"].startswith("No projection here")
    assert not projection["points"]


def test_the_estimation_tab_and_its_still_draw_what_plot_does():
    card = bw.explore(
        plotly.data.iris(), columns="petal_width", compare="species", tab="estimation", B=300
    )
    frame = settled(card)
    drawn = card.result._presentation().figures(kind="estimation")
    for figures in (frame["panel"]["figures"], still_of(frame).figures):
        for ours, theirs in zip(figures[:2], drawn, strict=True):
            paths = [mark["path"] for mark in theirs.to_json()["marks"]]
            assert [mark["path"] for mark in ours["marks"]] == paths


def test_only_a_comparison_offers_the_estimation_tab():
    assert "estimation" in synced(bw.explore(TIPS, **COMPARISON), "_controls")["tabs"]
    assert "estimation" not in synced(bw.explore(TIPS.tip, B=100), "_controls")["tabs"]


def test_rows_go_into_a_file_only_when_their_view_is_asked_for(tmp_path):
    result, path = bw.bootstrap(TIPS, **COMPARISON), tmp_path / "card.html"
    assert "n = 87" not in json.dumps(exported(result.save(path)))
    assert "n = 87" not in json.dumps(settled(result.explore()))
    assert all(not figure.get("beside") for figure in result._report().figures)
    assert "n = 87" in json.dumps(exported(result.save(path, show=["estimation"])))
