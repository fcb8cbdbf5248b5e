import base64
import re
from itertools import pairwise
from xml.etree import ElementTree

import numpy as np
import plotly.data
import pytest

import bootwidget as bw
from bootwidget.data.value_type import ValueType
from bootwidget.plots.digits import Digits, ticks
from harness.cards import span_agrees

TIPS = plotly.data.tips()
HOSTILE = "</script><b>x"
NEW_YEAR = ValueType("date", 1_577_836_800)


@pytest.mark.parametrize(
    ("unit", "value", "error", "text"),
    [
        (ValueType(), 2.99828, 0.0886, "2.998"),
        (ValueType(), 4201.75, 43, "4,202"),
        (ValueType(), 4201.75, 430, "4,200"),
        (ValueType(), -0.0001, 0.5, "0.00"),
        (ValueType(), 7, 0, "7"),
        (ValueType(), 1e9 + 0.126, 0.16, "1,000,000,000.13"),
        (ValueType(), 4.2e120, 1.4e119, "4.20e120"),
        (ValueType(), 1.26e-9, 1.6e-10, "1.26e-9"),
        (ValueType(origin=2**62), 4, 1.4, "4,611,686,018,427,387,908.0"),
        (ValueType(), np.inf, 1, "∞"),
        (ValueType("duration"), 4_542, 576, "75.7 min"),
        (ValueType("duration"), 0.0123, 0.001, "12.3 ms"),
        (NEW_YEAR, 45 * 86_400, 3 * 86_400, "2020-02-15"),
        (NEW_YEAR, 3_725, 300, "2020-01-01 01:02"),
    ],
)
def test_digits_match_the_precision(unit, value, error, text):
    assert Digits(unit, value, error)(value) == text


def test_a_wild_end_gets_two_digits():
    assert Digits(ValueType(), 1.25, 0.67).span(0.251, 2693.654) == "0.25 to 2,700"
    assert Digits(ValueType(), 1.25e241, 6.7e240).span(0, 2.693e244) == "0 to 2.7e244"


@pytest.mark.parametrize(
    "unit", [ValueType(), ValueType("duration"), NEW_YEAR, ValueType(origin=2**62)]
)
@pytest.mark.parametrize(("low", "high"), [(0.013, 0.97), (-41, 305), (5e4, 9e5), (1e7, 4e8)])
def test_ticks_are_few_distinct_and_in_range(unit, low, high):
    values, texts = zip(*ticks(unit, low, high), strict=True)
    assert 1 <= len(values) <= 8
    assert low <= min(values) <= max(values) <= high
    assert all(a != b for a, b in pairwise(texts))


def test_the_repr_states_the_analysis_and_its_numbers():
    result = bw.bootstrap(TIPS, columns="tip", compare="sex", n=200, seed=1)
    title, facts, _, numbers, *_ = repr(result).splitlines()
    assert title == "Difference in mean of tip by sex: Male vs Female"
    assert facts == "200 of 244 rows · 10,000 resamples · seed 1"
    assert span_agrees(re.search(r"\S+ to \S+", numbers)[0], result.interval())


def test_the_plot_holds_the_replicates_and_colours_the_interval():
    result = bw.bootstrap(TIPS.tip, seed=1)
    tails, inside = (trace for trace in result.plot("percentile", 0.8).data if trace.type == "bar")
    assert tails.y.sum() + inside.y.sum() == pytest.approx(result.B, rel=0.003)
    assert inside.y.sum() / result.B == pytest.approx(0.8, abs=0.03)


@pytest.mark.parametrize(
    "analysis", [{"columns": "tip", "by": "day"}, {"statistic": "tip ~ total_bill"}]
)
def test_the_forest_plot_holds_each_terms_numbers(analysis):
    result = bw.bootstrap(TIPS, B=500, seed=1, **analysis)
    traces = result.plot().data
    points = np.concatenate([trace.x for trace in traces if trace.mode == "markers"])
    ends = np.concatenate([trace.x for trace in traces if trace.line.width == 2.5])
    np.testing.assert_allclose(points, result.estimate)
    np.testing.assert_allclose(ends.reshape(-1, 3)[:, :2], result.summary()[["low", "high"]])


def test_coverage_shows_each_methods_rate():
    study = bw.coverage("exponential", n=10, simulations=200, B=200, seed=1)
    rates = next(trace for trace in study.plot().data if trace.mode == "markers")
    np.testing.assert_allclose(rates.x, study.summary().coverage)
    misses = next(trace for trace in study.plot("basic").data if trace.name == "Misses")
    assert len(misses.x) / 3 == (~study.intervals("basic").covers[:100]).sum()
    for text in (repr(study), study._repr_html_()):
        assert f"{study.summary().coverage['basic']:.1%}" in text


def test_markup_in_a_label_stays_text(tmp_path):
    data = {HOSTILE: TIPS.tip, "g": TIPS.sex.map({"Male": HOSTILE, "Female": "$a$ & b"})}
    result = bw.bootstrap(data, columns=HOSTILE, by="g", B=200)
    html = result._repr_html_()
    assert "<b>x" not in html + result.save(tmp_path / "card.html").read_text("utf-8")
    picture = ElementTree.fromstring(base64.b64decode(re.search(r'base64,([^"]+)', html)[1]))
    assert {HOSTILE, "$a$ & b"} <= set(picture.itertext())
    layout = result.plot().layout
    assert not re.search(r"[<$]", " ".join([layout.title.text, *layout.yaxis.ticktext]))
