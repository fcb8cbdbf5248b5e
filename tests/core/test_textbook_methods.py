"""The intervals that need no resampling, against statsmodels, SciPy and the binomial law."""

from functools import partial

import numpy as np
import pytest
from scipy import stats
from statsmodels.stats.proportion import confint_proportions_2indep, proportion_confint

import bootwidget as bw

boot = partial(bw.bootstrap, B=100, seed=1)
ALTERNATIVES = ["two-sided", "less", "greater"]


def trials(successes, n):
    return np.arange(n) < successes


@pytest.mark.parametrize(("successes", "n"), [(0, 40), (1, 9), (13, 40), (40, 40), (700, 5_000)])
@pytest.mark.parametrize(
    ("method", "theirs"),
    [("wald", "normal"), ("agresti_coull", "agresti_coull"), ("wilson", "wilson")],
)
def test_a_proportion_equals_statsmodels(successes, n, method, theirs):
    ours = boot(trials(successes, n), "proportion").interval(method, 0.9)
    expected = proportion_confint(successes, n, 0.1, theirs)
    assert np.clip(list(ours), 0, 1) == pytest.approx(expected, abs=1e-12)
    assert ours.mc_error == (0, 0)


@pytest.mark.parametrize("counts", [(56, 70, 48, 80), (0, 10, 0, 20), (10, 10, 3, 7)])
@pytest.mark.parametrize(("method", "theirs"), [("wald", "wald"), ("wilson", "newcomb")])
def test_a_difference_of_proportions_equals_statsmodels(counts, method, theirs):
    ours = boot(trials(*counts[:2]), versus=trials(*counts[2:])).interval(method)
    assert list(ours) == pytest.approx(confint_proportions_2indep(*counts, method=theirs))


@pytest.mark.parametrize(("contrast", "shift"), [("ratio", 0), ("lift", -1)])
def test_a_ratio_of_proportions_is_near_the_score_interval(contrast, shift):
    ours = boot(trials(56, 700), versus=trials(48, 800), contrast=contrast).interval("wilson")
    expected = confint_proportions_2indep(56, 700, 48, 800, method="score", compare="ratio")
    assert list(ours) == pytest.approx(np.add(expected, shift), abs=0.01)


@pytest.mark.parametrize("alternative", ALTERNATIVES)
def test_t_equals_scipy(alternative, rng):
    x = rng.normal(size=9)
    result, expected = boot(x, method="t"), stats.ttest_1samp(x, 0.3, alternative=alternative)
    interval = result.interval(alternative=alternative)
    assert list(interval) == pytest.approx(expected.confidence_interval())
    assert result.test(0.3, alternative).pvalue == pytest.approx(expected.pvalue)


@pytest.mark.parametrize("alternative", ALTERNATIVES)
def test_welch_equals_scipy(alternative, rng):
    a, b = rng.normal(1, 3, 7), rng.normal(size=19)
    result = boot(a, versus=b, method="t")
    expected = stats.ttest_ind(a, b, equal_var=False, alternative=alternative)
    interval = result.interval(alternative=alternative)
    assert list(interval) == pytest.approx(expected.confidence_interval())
    assert result.test(0, alternative).pvalue == pytest.approx(expected.pvalue)


@pytest.mark.parametrize("alternative", ALTERNATIVES)
def test_fisher_s_z_equals_scipy(alternative, frame):
    ours = boot(frame[["x", "y"]][:12], "correlation").interval("fisher", 0.9, alternative)
    expected = stats.pearsonr(frame.x[:12], frame.y[:12], alternative=alternative)
    assert np.clip(list(ours), -1, 1) == pytest.approx(expected.confidence_interval(0.9))


@pytest.mark.parametrize("signs", [(1, 1), (1, -1), (-1, 1), (-1, -1)])
def test_a_ratio_of_means_solves_fieller_s_equation(signs, rng):
    a, b = signs[0] * rng.normal(3, 2, 15), signs[1] * rng.normal(2, 1, 15)
    result = boot(a, versus=b, contrast="ratio")
    low, high = result.interval("t")
    assert low < result.estimate < high
    for end in (low, high):
        t = (a.mean() - end * b.mean()) / np.hypot(stats.sem(a), end * stats.sem(b))
        assert abs(t) == pytest.approx(stats.t.ppf(0.975, 14))


@pytest.mark.parametrize(("n", "q"), [(11, 0.5), (50, 0.25), (400, 0.95), (20_000, 0.5)])
def test_the_order_interval_lies_between_the_ranks_that_bracket_the_level(n, q, rng):
    low, high = boot(rng.permutation(n) + 1, bw.quantile(q)).interval("order")
    for rank, tail in ((low, 0.025), (high, 0.975)):
        # The truth is below the value of rank k when fewer than k values fall below it.
        below, above = stats.binom.cdf([np.floor(rank) - 1, np.ceil(rank) - 1], n, q)
        assert below <= tail <= above


def test_the_order_interval_is_exact_at_a_binomial_level(rng):
    x = np.sort(rng.normal(size=20))
    level = 1 - 2 * stats.binom.cdf(5, 20, 0.5)
    assert list(boot(x, "median").interval("order", level)) == pytest.approx([x[5], x[14]])


@pytest.mark.parametrize(("n", "finite"), [(367, False), (368, True)])
def test_a_far_quantile_is_bounded_once_the_binomial_law_allows(n, finite, rng):
    assert (0.99**n <= 0.025) == finite
    assert np.isfinite(boot(rng.normal(size=n), bw.quantile(0.99)).interval().high) == finite
