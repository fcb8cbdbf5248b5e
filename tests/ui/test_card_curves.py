"""What the card sends for a curve, and what its still and its export make of that."""

import numpy as np
import plotly.data
import pytest

import bootwidget as bw
from bootwidget.card.still import still_of
from harness.cards import ask, settled

TIPS = plotly.data.tips().assign(big=lambda d: d["size"] > 2)
CURVES = {
    "ecdf": lambda: bw.bootstrap(TIPS, bw.ecdf(), columns="tip", compare="time", B=300, seed=1),
    "roc": lambda: bw.bootstrap(TIPS[["big", "tip"]], bw.roc(), B=300, seed=1),
    "predict": lambda: bw.bootstrap(TIPS, "tip ~ total_bill", B=300, seed=1).predict(),
    "quantiles": lambda: bw.bootstrap(TIPS.tip, bw.quantile([0.2, 0.5, 0.8]), B=300, seed=1),
}


def band_at(frame, level):
    """As the page interpolates it: (low and high, points)."""
    knot = frame["curves"]["knots"][frame["levels"].index(level)]
    band = np.array(frame["curves"]["bands"]["auto"][0][0], dtype=float)
    return band[int(knot)] * (1 - knot % 1) + band[int(np.ceil(knot))] * (knot % 1)


@pytest.mark.parametrize("adjust", [None, "simultaneous"])
@pytest.mark.parametrize("make", CURVES.values(), ids=CURVES)
def test_one_frame_holds_the_band_of_each_level(make, adjust):
    result = make()
    card = result.explore()
    card.adjust = adjust
    frame = settled(card)
    card.close()
    (line,) = frame["curves"]["panels"][0]["lines"]
    assert "forest" not in frame
    assert line["terms"] == list(result.terms)
    to_place = np.poly1d(np.polyfit(result.estimate, line["y"], 1))
    for level, slack in ((0.95, 3), (0.87, 200)):
        expected = to_place(np.array(tuple(result.interval(level=level, adjust=adjust))))
        assert band_at(frame, level) == pytest.approx(np.clip(expected, 0, 10_000), abs=slack)
    (figure,) = (x for x in still_of(frame).figures if "band" in x.get("heading", ""))
    assert figure["heading"].endswith(f"95% {adjust or 'pointwise'} band")
    assert figure["marks"][0]["path"].count("L") == 2 * len(line["x"]) - 1


@pytest.mark.parametrize("make", CURVES.values(), ids=CURVES)
def test_resampled_curves_show_until_the_run_settles_and_every_tab_opens(make):
    card = make().explore()
    assert settled(card)["curves"]["resampled"] == [[]]
    for tab in ("convergence", "diagnostics", "data"):
        card.tab = tab
        assert settled(card)["panel"]["tab"] == tab
    card.tab = "distribution"
    for command in ("clear", "step", "step", "step"):
        ask(card, command)
        frame = settled(card)
    assert frame["curves"]["resampled"][0][0]["path"].count("M") == 3
    card.close()


def test_a_few_codes_stand_in_a_forest():
    card = bw.explore(TIPS, columns="tip", by="size", B=100, seed=1)
    frame = settled(card)
    card.close()
    assert "forest" in frame
    assert "curves" not in frame


def test_a_curves_title_keeps_the_case_of_the_users_column():
    card = CURVES["quantiles"]().explore()
    (panel,) = settled(card)["curves"]["panels"]
    card.close()
    assert panel["figure"]["title"] == "tip"
