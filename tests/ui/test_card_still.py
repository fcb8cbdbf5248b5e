"""The still is the card as it was left, made from its frame alone."""

import base64
import re

import numpy as np
import plotly.data
import pytest

import bootwidget as bw
from bootwidget.card.still import still_of
from bootwidget.plots.drawing import Drawing
from bootwidget.plots.figure import SIZE, Axis, Figure, lines
from harness.cards import ask, row, settled

TIPS = plotly.data.tips()


def picture(report):
    return base64.b64decode(re.search(r"base64,([^\"]*)", report.html())[1]).decode()


@pytest.mark.parametrize("tab", ["coverage", "convergence", "diagnostics", "data"])
def test_every_format_holds_the_open_tab_the_forest_and_the_p_value(tab):
    frame = settled(bw.explore(TIPS[:30], "tip ~ total_bill", B=200, seed=1, level=0.9, tab=tab))
    report, auto = still_of(frame), row(frame, "auto")
    for text in report.bundle().values():
        assert auto["spans"]["text"][frame["levels"].index(0.9)] in text
        assert auto["p"].split()[-1] in text
    titles = [figure["title"] for figure in (*frame["panel"]["figures"], frame["fan"])]
    assert all(title in picture(report) for title in [*titles, "Intercept"])
    assert frame["panel"]["caption"] in [*report.captions, ""]


def test_a_part_that_is_added_to_the_frame_appears_with_no_further_work():
    frame = settled(bw.explore(TIPS.tip, B=100))
    curve = Figure("A new curve", Axis(0, 1), Axis(0, 1), [lines([0, 1], [0, 1])]).to_json()
    report = still_of(frame | {"curve": {"caption": "Its caption", "parts": [curve]}})
    assert "A new curve" in picture(report)
    assert "Its caption" in report.text()


def test_a_paused_lesson_keeps_its_count_and_its_step():
    card = bw.explore([2, 4, 9, 11], playing=False, seed=1)
    ask(card, "step")
    frame = settled(card)
    report = still_of(frame)
    assert "1 of 10,000 resamples" in report.text()
    assert frame["step"]["caption"] in report.captions


def test_saving_at_once_keeps_the_open_tab(tmp_path):
    card = bw.explore(TIPS.tip, B=100, playing=False)
    settled(card)
    card._start_work = lambda: None  # as if the thread had not yet had its turn
    card.tab = "convergence"
    assert "Where the lines flatten" in card.save(tmp_path / "card.html").read_text("utf-8")


def test_a_line_is_cut_where_it_leaves_the_axes():
    figure = Figure("", Axis(0, 1), Axis(0, 1), [lines([0, 1], [0, 2])]).to_json()
    mark, baseline = Drawing([figure | {"height": SIZE}]).shapes
    (left, bottom), (right, _) = baseline.outlines[0]
    expected = [[(left, bottom), ((left + right) / 2, bottom - SIZE)]]
    np.testing.assert_allclose(mark.outlines, expected, atol=0.1)
