"""How terms are labelled, written and put on axes, in the card and in every other display."""

import re

import numpy as np
import pandas as pd
import plotly.data
import pytest

import bootwidget as bw
from bootwidget.card.still import still_of
from bootwidget.plots.digits import Digits, parse_number
from bootwidget.plots.notation import Notation
from harness.cards import agrees, ask, row, settled

TIPS, IRIS = plotly.data.tips(), plotly.data.iris()
RNG = np.random.default_rng(0)
TRIAL = pd.DataFrame(
    {
        "page": np.repeat(["control", "new"], 400),
        "bought": np.r_[np.arange(400) < 100, np.arange(400) < 130],
        "spend": RNG.lognormal(3, size=800),
        "wait": pd.to_timedelta(RNG.lognormal(size=800), unit="h"),
    }
)
LIFT = Notation(percent="%", signed=True)


def frame_of(*arguments, **options):
    return settled(bw.explore(*arguments, B=300, seed=1, **options))


def sections(frame):
    forest = frame["forest"]
    return [[forest["terms"][i]["label"] for i in own["terms"]] for own in forest["sections"]]


@pytest.mark.parametrize(
    ("options", "value", "text", "arms"),
    [
        ({}, 0.2875, "28.7%", []),
        ({"compare": "page"}, 0.075, "+7.5 pp", ["32.5%", "25.0%"]),
        ({"compare": "page", "contrast": "lift"}, 0.3, "+30%", ["32.5%", "25.0%"]),
        ({"compare": "page", "contrast": "ratio"}, 1.3, "1.30", ["32.5%", "25.0%"]),
    ],
)
def test_shares_are_percentages_in_every_display_but_not_in_python(options, value, text, arms):
    card = bw.explore(TRIAL, columns="bought", B=1_000, seed=1, **options)
    frame, result = settled(card), card.result
    assert result.estimate == pytest.approx(value)
    assert frame["estimate"] == text
    assert [own for _, own in frame["arms"]] == arms
    still, plot = still_of(frame).text(), result.plot(kind="histogram").layout
    for display in (repr(result), result._repr_html_(), still, plot.title.subtitle.text):
        assert text in display
    assert " vs ".join(arms) in repr(result)
    if suffix := frame["null"]["percent"]:
        assert all(tick.endswith(suffix) for _, tick in frame["axis"]["ticks"])
        ticks = list(map(parse_number, plot.xaxis.ticktext))
        assert ticks == pytest.approx(plot.xaxis.tickvals)


def test_a_coverage_study_writes_a_proportion_as_a_percentage():
    study = bw.coverage(bw.population([0, 0, 0, 1]), n=20, simulations=20, B=50, methods=["wald"])
    assert "truth 25%" in repr(study)
    assert study.truth == 0.25


@pytest.mark.parametrize(
    ("notation", "value", "se", "text"),
    [
        (LIFT, 0.0412, 0.011, "+4.1%"),
        (LIFT, -0.0412, 0.011, "-4.1%"),
        (LIFT, 0.0001, 0.011, "0.0%"),
        (LIFT, 12.5, 1.3, "+1,250%"),
        (Notation(percent="%"), 2.4e-7, 1.1e-8, "2.40e-5%"),
        (Notation(percent=" pp", signed=True), 0.005, 0.002, "+0.50 pp"),
        (Notation(), 700_000, 2_500, "700,000"),
        (Notation(), -4.2e120, 1.4e119, "-4.20e120"),
    ],
)
def test_whatever_is_written_can_be_read_back(notation, value, se, text):
    assert Digits(notation, value, se)(value) == text
    assert parse_number(text) == pytest.approx(value, abs=se / 10)


@pytest.mark.parametrize(
    "text", ["", "%", "1,5", "1,50", "12,3456", "1e999", "nan", "5 min", "1 +"]
)
def test_text_that_is_not_plainly_a_number_is_not_guessed_at(text):
    assert parse_number(text) is None


@pytest.mark.parametrize(
    ("data", "options"),
    [
        (TRIAL.spend * 30_000, {}),
        (TRIAL.bought, {}),
        (TRIAL.wait, {}),
        (TRIAL.wait * 1e-9, {}),
        (TRIAL.wait * 30_000, {}),
        (pd.Timestamp("2024-01-31", tz="Asia/Tokyo") + TRIAL.wait, {}),
        (TRIAL, {"columns": "bought", "compare": "page"}),
    ],
)
def test_the_printed_estimate_can_be_typed_as_the_null(data, options):
    card = bw.explore(data, B=300, seed=1, **options)
    estimate = settled(card)["estimate"]
    card.set_state({"null": estimate})
    frame = settled(card)
    assert frame["null"]["text"] == estimate
    assert float(row(frame, "percentile")["p"][4:]) > 0.5


def test_a_decimal_comma_in_a_duration_is_refused():
    assert frame_of(TRIAL.wait, null="1,5 h")["null"]["advice"] == "Try 5 min"


@pytest.mark.parametrize("options", [{}, {"compare": "page"}, {"by": "bought"}])
def test_one_card_has_one_unit_of_time(options):
    card = bw.explore(TRIAL, columns="wait", B=300, seed=1, **options)
    frames = []
    for card.tab in ("convergence", "diagnostics", "data", "distribution"):
        frames.append(settled(card))
    ask(card, "step")
    frames.append(settled(card))
    units = re.findall(r"\d (days|h|min|s|ms)\b", str(frames) + repr(card.result))
    assert len(set(units)) == 1


def test_a_comparison_of_dates_shows_each_arms_date():
    days = pd.Timestamp("2024-01-01") + pd.to_timedelta(np.arange(21) * 2, unit="D")
    frame = frame_of(days + pd.Timedelta(days=10), versus=days)
    assert frame["estimate"] == "10.0 days"
    assert [value for _, value in frame["arms"]] == ["2024-01-31", "2024-01-21"]


@pytest.mark.parametrize(
    ("formula", "name", "label"),
    [
        ("tip ~ day", "day[T.Sun]", "Sun vs Fri"),
        ("tip ~ day - 1", "day[Sun]", "Sun"),
        ("tip ~ smoker", "smoker[T.Yes]", "smoker Yes vs No"),
        (
            "tip ~ C(size, contr.treatment(2))",
            "C(size, contr.treatment(2))[T.3]",
            "size 3 vs 2",
        ),
        ("tip ~ sex * size", "sex[T.Male]:size", "(Male vs Female) \N{MULTIPLICATION SIGN} size"),
        ("tip ~ meal", "meal[T.at 19:30]", "at 19:30 vs at 12:30"),
        ("tip ~ C(sex, contr.sum)", "C(sex, contr.sum)[S.Female]", "C(sex, contr.sum)[S.Female]"),
    ],
)
def test_a_coefficient_names_its_reference_category_and_keeps_its_name(formula, name, label):
    tips = TIPS.assign(meal=TIPS.time.map({"Lunch": "at 12:30", "Dinner": "at 19:30"}))
    card = bw.explore(tips, formula, term=name, B=100, seed=1)
    frame = settled(card)
    assert frame["title"].endswith(f": {label}")
    assert {term["name"]: term["label"] for term in frame["forest"]["terms"]}[name] == label
    assert name in card.result.terms
    axes = card.result.plot().select_yaxes()
    assert label in [text for axis in axes for text in axis.ticktext]


def test_one_coefficient_shares_an_axis_across_groups():
    assert sections(frame_of(TIPS, "tip ~ total_bill", by="time")) == [
        ["Dinner: Intercept", "Lunch: Intercept"],
        ["Dinner: total_bill", "Lunch: total_bill"],
    ]
    assert len(sections(frame_of(IRIS, "petal_length ~ species"))) == 1


def test_metrics_keep_their_own_units_and_share_an_axis_only_as_lifts():
    options = {"columns": ["bought", "spend", "wait"], "compare": "page"}
    frame = frame_of(TRIAL, **options)
    assert sections(frame) == [["bought"], ["spend"], ["wait"]]
    bought, spend, wait = (term["text"] for term in frame["forest"]["terms"])
    means = TRIAL.groupby("page").mean().diff().loc["new"]
    assert bought == "+7.5 pp"
    assert agrees(spend, means.spend)
    assert agrees(wait.removesuffix(" min"), means.wait.total_seconds() / 60)
    assert sections(frame_of(TRIAL, contrast="lift", **options)) == [["bought", "spend", "wait"]]


def test_sorting_pages_through_all_the_terms():
    names = [f"Shop {number}" for number in range(70)]
    data = pd.DataFrame({"x": RNG.normal(size=700), "g": names * 10})
    card = bw.explore(data, by="g", B=50, seed=1)
    by_estimate = list(data.groupby("g").x.mean().sort_values(ascending=False).index)
    for card.sort, order in {"name": names, "estimate": by_estimate}.items():
        card.term = order[0]
        forest = settled(card)["forest"]
        assert [forest["terms"][i]["name"] for i in forest["orders"][card.sort]] == order[:60]
        assert forest["after"] == order[60]
    with pytest.raises(ValueError, match="estimate"):
        card.sort = "size"


def test_the_points_of_a_curve_of_shares_are_percentages():
    x = np.arange(1.0, 41.0)
    frame = settled(bw.explore(x, bw.ecdf([10, 30, 35]), B=200, seed=1))
    assert frame["estimate"] == "75.0%"
    assert frame["title"].endswith("≤ 30")
    frame = settled(bw.explore({"ill": x % 3 == 0, "score": x}, bw.roc(), B=200, seed=1))
    assert frame["title"].endswith("= 10%")
    assert frame["curves"]["panels"][0]["figure"]["x"]["ticks"][-1][1] == "100%"


@pytest.mark.parametrize(("centre", "text"), [(2_008, "2008.000"), (4_008, "4,008.000")])
def test_a_year_has_no_comma(centre, text):
    frame = settled(bw.explore(centre + np.tile([-1, 0, 1], 100), B=200, seed=1))
    assert frame["estimate"] == text
    assert {"," in tick for _, tick in frame["axis"]["ticks"]} == {"," in text}
