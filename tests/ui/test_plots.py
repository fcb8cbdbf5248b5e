import re

import numpy as np
import pandas as pd
import plotly.data
import plotly.io
import pytest

import bootwidget as bw

TIPS = plotly.data.tips()
pytestmark = pytest.mark.filterwarnings("ignore::bootwidget.BootstrapWarning")


def result_of(data, *statistic, **options):
    return bw.bootstrap(data, *statistic, B=400, seed=1, **options)


def swarms(figure):
    return [t for t in figure.select_traces({"mode": "markers", "xaxis": "x"}) if t.opacity < 1]


def named(figure, name):
    return next(trace for trace in figure.data if trace.name == name)


def test_a_comparison_shows_each_arms_rows_beside_its_effects():
    result = result_of(TIPS, columns="tip", compare="day", baseline="Sun")
    figure = result.plot()
    for trace, day in zip(swarms(figure), ["Sun", "Fri", "Sat", "Thur"], strict=True):
        np.testing.assert_array_equal(trace.y, np.sort(TIPS.tip[TIPS.day == day]))
    ends = named(figure, "95% interval").y.reshape(-1, 3)[:, :2]
    np.testing.assert_allclose(ends, result.summary()[["low", "high"]])
    sunday = TIPS.tip[TIPS.day == "Sun"]
    spread = named(figure, "Mean ± SD").y[:2]
    np.testing.assert_allclose(spread, sunday.mean() + np.array([-1, 1]) * sunday.std())


@pytest.mark.parametrize(("contrast", "null"), [("difference", 0), ("lift", 0), ("ratio", 1)])
def test_no_effect_is_level_with_the_baseline_and_the_effect_with_its_arm(contrast, null):
    result = result_of(TIPS, columns="tip", compare="time", contrast=contrast)
    layout = result.plot().layout
    heights = np.interp([null, result.estimate], layout.yaxis2.range, layout.yaxis.range)
    np.testing.assert_allclose(heights, TIPS.groupby("time").tip.mean())


def test_lines_join_the_rows_of_each_pair_in_either_form():
    before, after = np.random.default_rng(0).normal(size=(2, 20))
    wide = pd.DataFrame({"id": range(20), "before": before, "after": after})
    long = wide.melt("id").sample(frac=1, random_state=0)
    for result in (
        result_of(wide, columns="after", versus="before"),
        result_of(long, columns="value", compare="variable", baseline="before", pair="id"),
    ):
        joins = next(t for t in result.plot().data if t.mode == "lines" and len(t.y) == 60)
        assert set(map(tuple, joins.y.reshape(-1, 3)[:, :2])) == set(
            zip(before, after, strict=True)
        )


def test_paired_shares_show_how_many_pairs_changed():
    wide = {"before": [0] * 25 + [1] * 15, "after": [1] * 10 + [0] * 19 + [1] * 11}
    texts = {trace.text for trace in result_of(wide, columns="after", versus="before").plot().data}
    assert {"before: 37.5%", "0 to 1: 25.0% of the pairs", "1 to 0: 10.0% of the pairs"} <= texts


def test_large_arms_are_summarized_and_counts_are_rows():
    x = np.random.default_rng(0).poisson(9, 20_000)
    table = pd.DataFrame({"x": x, "arm": np.arange(20_000) % 2})
    plain = result_of(table, compare="arm").plot()
    counted = result_of(table.value_counts().reset_index(), compare="arm", counts="count").plot()
    assert max(len(trace.x) for trace in plain.data) < 200
    assert counted.layout.xaxis.ticktext == ("0<br>n = 10,000", "1<br>n = 10,000")
    np.testing.assert_allclose(named(counted, "Mean ± SD").y, named(plain, "Mean ± SD").y)


def test_a_function_that_keeps_missing_values_is_drawn_without_them():
    tips = TIPS.assign(tip=TIPS.tip.mask(TIPS.index < 9))
    result = result_of(
        tips, lambda x: np.nanmax(x) / 2, columns="tip", compare="sex", missing="keep"
    )
    assert sum(len(trace.y) for trace in swarms(result.plot())) == len(TIPS) - 9


@pytest.mark.parametrize(
    ("analysis", "reason"),
    [
        ({"columns": "tip", "by": "sex"}, "compare= or versus="),
        ({"statistic": "ratio", "columns": ["tip", "size"], "compare": "sex"}, "one column"),
        ({"statistic": "tip ~ size", "compare": "sex"}, "one column"),
    ],
)
def test_what_has_no_rows_to_compare_gets_another_plot(analysis, reason):
    result = result_of(TIPS, **analysis)
    assert not swarms(result.plot())
    with pytest.raises(ValueError, match=reason):
        result.plot(kind="estimation")


@pytest.mark.parametrize("kind", ["histogram", "forest", "estimation"])
def test_each_metric_has_titled_axes_of_its_own_and_users_text_stays_text(kind):
    table = {
        "<b>$tip$": TIPS.tip,
        "wait": pd.to_timedelta(TIPS.total_bill, "min"),
        "arm": TIPS.sex.map({"Male": "<b>m", "Female": "$f$"}),
    }
    figure = result_of(table, compare="arm").plot(kind=kind)
    axes = figure.select_yaxes() if kind == "estimation" else figure.select_xaxes()
    titles = [axis.title.text for axis in axes]
    assert "tip" in titles[0]
    assert titles[-1].endswith("(min)")
    assert any(trace.showlegend for trace in figure.data)
    assert any(trace.hovertext for trace in figure.data)
    figure.layout.template = None
    assert not re.search(r"<b>|\$", str(figure.to_dict()))


def test_the_plot_takes_the_template_that_the_user_has_set(monkeypatch):
    monkeypatch.setattr(plotly.io.templates, "default", "plotly_dark")
    layout = result_of(TIPS.tip).plot().layout
    assert layout.template == plotly.io.templates["plotly_dark"]
    assert layout.paper_bgcolor is layout.xaxis.linecolor is None


def test_a_kind_in_the_place_of_a_method_is_explained():
    with pytest.raises(ValueError, match="kind='forest'"):
        result_of(TIPS.tip).plot("forest")
