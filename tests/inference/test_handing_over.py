"""The tidy summary, the text for a paper, and formatting."""

import datetime
import re

import numpy as np
import pandas as pd
import plotly.data
import polars as pl
import pytest

import bootwidget as bw
from bootwidget.intervals.methods import METHODS, Method

pytestmark = pytest.mark.filterwarnings("ignore::bootwidget.BootstrapWarning")
FIRST = ["estimate", "se", "bias", "low", "high", "method", "level", "n"]


@pytest.fixture
def visits():
    rng, row = np.random.default_rng(0), np.arange(240)
    return pd.DataFrame(
        {
            "spend": rng.gamma(4, size=240),
            "won": rng.random(240) < 0.3,
            "seen": pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.integers(90, size=240), "D"),
            "arm": row % 3,
            "level": pd.Categorical(
                np.where(row % 2, "low", "high"), ["low", "high"], ordered=True
            ),
            "week": pd.to_datetime(np.where(row < 120, "2024-01-01", "2024-01-08"), utc=True),
            "user": row // 4,
        }
    )


def test_a_plain_mean_has_only_the_columns_that_every_summary_has(visits):
    assert list(bw.bootstrap(visits.spend, seed=1).summary()) == FIRST


def test_a_readout_is_tidy_and_keeps_the_types_of_its_keys(visits):
    result = bw.bootstrap(
        visits, columns=["spend", "won"], by=["level", "week"], compare="arm", seed=1
    )
    table = result.summary(adjust="simultaneous")
    added = ["metric", "level_by", "week", "arm", "arm_value", "baseline_value", "pvalue"]
    assert list(table)[:15] == FIRST + added
    assert table[added[1:4]].dtypes.tolist() == visits[["level", "week", "arm"]].dtypes.tolist()
    means = visits.groupby(["level", "week", "arm"], observed=True)[["spend", "won"]].mean()
    for row in table.itertuples():
        group = means.loc[row.level_by, row.week][row.metric]
        assert (row.arm_value, row.baseline_value) == pytest.approx((group[row.arm], group[0]))
    assert table.pvalue.tolist() == result.test(adjust="simultaneous").pvalue.tolist()
    assert (table.low, table.high) == result.interval(adjust="simultaneous")
    assert (table.level == 0.95).all()


def test_the_arms_of_a_difference_in_dates_are_dates(visits):
    table = bw.bootstrap(visits.seen, compare=visits.arm.to_numpy(), seed=1).summary()
    assert table["compare"].tolist() == [1, 2]
    error = table.baseline_value - visits.seen[visits.arm == 0].mean()
    assert (error.abs() < pd.Timedelta("1s")).all()


def test_a_curve_has_its_x_and_a_note_stands_beside_its_term(visits):
    table = bw.bootstrap(visits.spend, bw.quantile([0.5, 0.999]), seed=1).summary()
    assert table.x.tolist() == [0.5, 0.999]
    assert table.notes.str.contains("rows").tolist() == [False, True]


def test_a_format_applies_to_the_estimate_and_the_endpoints(visits):
    result = bw.bootstrap(visits.spend, seed=1)
    assert f"{result:.2f}" == "{:.2f} [{:.2f}, {:.2f}]".format(result.estimate, *result.interval())
    assert f"{result}" == str(result)
    won, seen = f"{bw.bootstrap(visits, columns=['won', 'seen'], seed=1):.0%}".splitlines()
    assert re.fullmatch(r"won: \d\d% \[\d\d%, \d\d%\]", won)
    assert seen.startswith("seen: 2024-02-")


def test_the_report_has_what_it_takes_to_repeat_the_analysis(visits):
    result = bw.bootstrap(visits, columns="spend", cluster="user", B=2_000)
    text = result.report()
    for words in ("bootstrap-t", "Efron 1981", "60 clusters", "each user", bw.__version__):
        assert words in text
    arguments = eval(f"dict({re.search(r'[(](method=.*)[)]', text)[1]})")
    again = bw.bootstrap(visits, columns="spend", cluster="user", **arguments)
    assert again.interval() == result.interval()


def test_the_report_names_each_terms_method_and_the_adjustment(visits):
    result = bw.bootstrap(visits, columns=["spend", "won"], compare="level", seed=1)
    text = result.report(adjust="simultaneous")
    assert text.count("simultaneous 95% CI") == text.count("p = ") == 2
    for words in ("Wilson's (1927)", "Zou and Donner", "Efron 1981", "Beran 1988"):
        assert words in text


def test_the_report_owns_up_to_the_one_pass_approximation():
    x = np.random.default_rng(1).normal(size=100_000)
    assert "one-pass approximation" in bw.bootstrap(x, B=200, seed=1).report()
    assert "one-pass" not in bw.bootstrap(x, B=200, seed=1, scheme="plain").report()


def test_every_method_can_be_cited():
    assert all(each.citation for each in METHODS if isinstance(each, Method))


def test_a_summary_takes_groups_that_are_whole_days():
    days = [datetime.date(2024, 3, day) for day in (1, 2, 3)]
    table = pl.DataFrame({"x": np.arange(60.0) % 7, "day": days * 20})
    summary = bw.bootstrap(table, by="day", B=1_000, seed=1).summary()
    assert summary.day.dt.date.tolist() == days


@pytest.mark.parametrize(
    ("statistic", "options", "words"),
    [
        ("mean", {"compare": "time"}, "each arm on its own"),
        (["mean", "median"], {"compare": "time"}, "each arm on its own"),
        (["mean", "sum"], {"compare": "time"}, "the arms being domains of one sample"),
        ("mean", {"compare": "time", "weights": "size"}, "the arms being domains of one sample"),
        ("cohens_d", {"compare": "time"}, "each arm on its own"),
        ("mean", {"by": "day"}, "each group on its own"),
        ("mean", {"by": "day", "weights": "size"}, "the groups being domains of one sample"),
        ("mean", {"n": 50, "fraction": 0.5}, "n=50, fraction=0.5, seed=1"),
        ("mean", {"scheme": bw.blocks(5)}, "Politis and Romano 1994"),
        ("mean", {"scheme": bw.blocks(5, "circular")}, "Politis and Romano 1992"),
        ("mean", {"scheme": bw.blocks(5, "moving")}, "Künsch 1989"),
        ("mean", {"scheme": "bayesian"}, "Rubin 1981"),
        ("mean", {"scheme": "smoothed"}, "Silverman and Young 1987"),
    ],
    ids=str,
)
def test_a_report_says_how_the_resamples_were_drawn(statistic, options, words):
    result = bw.bootstrap(plotly.data.tips(), statistic, columns="tip", B=1_000, seed=1, **options)
    assert words in result.report()


@pytest.mark.parametrize(
    ("statistic", "options", "cited", "not_cited"),
    [
        (bw.ecdf(), {"columns": "x"}, "Lancaster", "effective|threshold"),
        (bw.ecdf(), {"columns": "x", "weights": "w"}, "effective sample size", "threshold"),
        (bw.roc(), {"columns": ["a", "x"]}, "threshold", "effective"),
        ("median", {"columns": "x"}, "Beran and Hall", "Woodruff"),
        ("median", {"columns": "x", "weights": "w"}, "Woodruff", "Beran"),
        ("mean", {"columns": "a", "versus": "b"}, "Tango", "Chan"),
        ("mean", {"columns": "a", "versus": "b", "contrast": "ratio"}, "Chan", "Tango"),
    ],
)
def test_a_report_cites_only_what_was_used(statistic, options, cited, not_cited):
    x, w, a, b = np.random.default_rng(0).random((4, 200))
    data = {"x": x, "w": 1 + w, "a": a > 0.5, "b": b > 0.5}
    report = bw.bootstrap(data, statistic, B=500, seed=1, **options).report()
    assert cited in report
    assert not any(word in report for word in not_cited.split("|"))


def test_cr2_on_large_counts_says_why_it_cannot_be_had():
    x, y = np.random.default_rng(0).random((2, 200))
    fit = bw.bootstrap({"x": x, "y": y}, "y ~ x", counts=np.full(200, 1_000), B=500)
    with pytest.raises(ValueError, match="counts as large as these"):
        fit.interval("cr2")


@pytest.mark.parametrize(
    ("statistic", "columns", "drawn_first"),
    [("mean", "spend", False), ("sum", "spend", True), ("mean", ["spend", "won"], True)],
)
def test_a_report_says_if_incomplete_rows_were_drawn(statistic, columns, drawn_first, visits):
    visits.loc[:39, "spend"] = np.nan
    report = bw.bootstrap(visits, statistic, columns=columns, B=1_000, seed=1).report()
    assert "40 incomplete rows" in report
    assert ("varied between resamples" in report) == drawn_first
