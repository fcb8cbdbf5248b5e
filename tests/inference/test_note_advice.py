"""Each note is true of its case, and its advice would help."""

from functools import partial

import numpy as np
import pandas as pd
import plotly.data
import pytest

import bootwidget as bw

boot = partial(bw.bootstrap, B=1_000, seed=1)
NORMAL, OTHER = np.random.default_rng(0).normal(size=(2, 100))
ROW = np.arange(100)

pytestmark = pytest.mark.filterwarnings("ignore::bootwidget.BootstrapWarning")


def note(result, kind):
    found = [each for each in result.notes if each.kind == kind]
    assert len(found) <= 1
    return found[0] if found else None


def drawdown(returns):
    wealth = np.cumprod(1 + np.asarray(returns))
    return (wealth / np.maximum.accumulate(wealth) - 1).min()


@pytest.mark.parametrize("scheme", ["iid", bw.blocks(1)])
def test_a_bias_over_one_standard_error_is_serious_and_long_blocks_mend_it(scheme):
    returns = plotly.data.stocks().AAPL.pct_change().dropna()
    result = boot(returns, drawdown, scheme=scheme)
    found = note(result, "bias")
    assert found.serious
    assert f"{abs(result.bias) / result.se:.1f} standard errors" in found.text
    assert note(boot(returns, drawdown, scheme=bw.blocks(20)), "bias") is None


def test_ties_with_the_estimate_are_not_bias():
    ratings = np.tile([1, 2, 3, 3, 4, 4, 5], 9)
    assert note(boot(ratings, "median", method="percentile"), "bias") is None


def test_a_sign_that_flips_is_serious_until_it_is_fixed():
    def loading(x):
        vector = np.linalg.eigh(np.cov(np.asarray(x).T))[1][:, -2]
        return vector[0]

    iris = plotly.data.iris().iloc[:, :4].to_numpy()
    flipping = boot(iris, lambda x: abs(loading(x)) * (1 if np.asarray(x).sum() % 1 < 0.5 else -1))
    assert note(flipping, "two_modes").serious
    assert note(flipping, "bias") is None
    assert note(boot(iris, lambda x: abs(loading(x))), "two_modes") is None


def test_two_modes_of_one_sign_get_a_plain_note():
    result = boot(NORMAL).derive(lambda mean: 5 + mean + 3 * (mean > NORMAL.mean()))
    assert not note(result, "two_modes").serious


@pytest.mark.parametrize(
    "function", [lambda x: 1 / np.mean(x), lambda x: np.sort(x)[50], lambda x: np.exp(9 * x.mean())]
)
def test_long_tails_and_ties_are_not_modes(function):
    assert note(boot(NORMAL, function), "two_modes") is None


def test_each_group_is_left_out_for_its_own_reason():
    frame = pd.DataFrame(
        {
            "y": [*NORMAL[:80], 1, np.nan],
            "site": [*["both"] * 40, *["only a"] * 20, *["only b"] * 19, "tiny", "tiny", "empty"],
            "arm": [*"ab" * 20, *"a" * 20, *"b" * 19, "a", "b", "a"],
        }
    )
    result = boot(frame, columns="y", compare="arm", by="site")
    assert {each.text for each in result.notes if each.kind == "small_groups"} == {
        "Left out, with a missing value in every row: empty.",
        "Left out, with no arm but the baseline 'a': only a.",
        "Left out, with no rows of the baseline 'a': only b.",
        "Left out, with fewer than 2 rows: tiny: a, tiny: b.",
    }


def test_groups_that_each_hold_one_arm_are_refused_for_that_reason():
    with pytest.raises(ValueError, match="no rows of the baseline"):
        boot(NORMAL, compare=ROW < 50, by=ROW < 50)


def test_fixed_effects_of_the_clusters_are_named_as_the_cause():
    frame = {"y": NORMAL, "x": OTHER, "firm": ROW % 25}
    result = boot(frame, "y ~ x + C(firm)", cluster="firm", B=500)
    assert "fixed effect" in note(result, "no_interval").text
    assert note(result, "failed") is None
    assert not any(each.serious for each in result["x"].notes)


def test_failures_are_explained_by_the_kind_of_statistic():
    assert "denominator" in note(boot({"x": NORMAL, "y": ROW < 3}, "ratio"), "failed").text
    derived = boot(NORMAL - NORMAL.mean() + 0.15).derive(np.log)
    assert "logarithm" in note(derived, "failed").text


def test_wins_ties_and_losses_have_no_heavy_tails():
    assert note(boot([1] * 5 + [-1] * 3 + [0] * 192), "heavy_tails") is None


@pytest.mark.parametrize(
    ("data", "statistic", "advice"),
    [
        (np.r_[NORMAL, 14, -15, 13], "mean", "Consider a median or a trimmed mean."),
        (np.r_[NORMAL + 5, 24, 25, 23], "mean", "a trimmed mean, or logarithms."),
        (np.r_[NORMAL, 14, -15, 13], "sd", 'Consider "iqr".'),
        (np.r_[np.zeros(100), 14, 15, 13, 20], "mean", "More data would help."),
    ],
)
def test_heavy_tails_get_advice_that_the_data_allow(data, statistic, advice):
    assert note(boot(data, statistic), "heavy_tails").text.endswith(advice)


def test_the_order_method_is_advised_only_where_it_applies():
    ratings = partial(boot, ROW % 6, "median", method="percentile")
    assert "order" in note(ratings(), "few_distinct").text
    assert "order" not in note(ratings(cluster=ROW // 2), "few_distinct").text


@pytest.mark.parametrize(
    ("other", "usual"),
    [("A", "control"), ("after", "before"), ("Drug", "Placebo"), ("post", "pre")],
)
def test_an_arm_named_like_a_baseline_is_offered_as_one(other, usual):
    compared = partial(boot, NORMAL, compare=np.where(ROW % 2, other, usual))
    result = compared()
    assert result.terms == (f"{usual} - {other}",)
    assert f"baseline={usual!r}" in note(result, "baseline").text
    assert compared(baseline=usual).notes == compared(baseline=other).notes == ()


@pytest.mark.parametrize("arms", [("control", "new"), ("A", "premium"), ("before", "control")])
def test_other_arms_get_no_remark(arms):
    assert boot(NORMAL, compare=np.where(ROW % 2, *arms)).notes == ()


def test_two_series_with_one_index_may_be_paired():
    frame = pd.DataFrame({"before": NORMAL, "after": OTHER})
    assert [each.kind for each in boot(frame.after, versus=frame.before).notes] == ["maybe_paired"]
    assert "swap" in note(boot(frame.before, versus=frame.after), "baseline").text
    assert boot(frame.after[:50], versus=frame.after[50:]).notes == ()
    assert boot(NORMAL, versus=OTHER).notes == ()


def visits(returned):
    before = np.sort(50 + 10 * NORMAL[:20])
    return pd.DataFrame(
        {
            "id": np.r_[:20, returned],
            "t": np.repeat([0, 1], [20, len(returned)]),
            "y": np.r_[before, before[returned] + 1],
        }
    )


@pytest.mark.parametrize("statistic", ["mean", "median", lambda y: y.sum() / len(y)])
def test_dropouts_that_move_the_answer_are_serious(statistic):
    result = boot(visits(ROW[:15]), statistic, columns="y", compare="t", cluster="id")
    found = note(result, "incomplete_pairs")
    assert found.serious
    assert "Only 15 of 20 clusters are in both arms. Those alone give 1," in found.text


@pytest.mark.parametrize("copies", [1, 2])
def test_pairing_is_advised_only_where_it_would_be_accepted(copies):
    result = boot(pd.concat([visits(ROW[:15])] * copies), columns="y", compare="t", cluster="id")
    assert ("pass pair=" in note(result, "incomplete_pairs").text) == (copies == 1)


def test_pairs_that_are_complete_typical_or_rare_are_not_serious():
    compared = partial(boot, columns="y", compare="t", cluster="id")
    assert note(compared(visits(ROW[:20])), "incomplete_pairs") is None
    assert not note(compared(visits(np.delete(ROW[:20], 10))), "incomplete_pairs").serious
    one_shared = {"y": NORMAL, "t": ROW % 2, "id": np.maximum(ROW, 1)}
    assert note(compared(one_shared), "incomplete_pairs") is None
