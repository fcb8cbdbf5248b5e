"""Blocks against arch; smoothed, Bayesian and parametric draws against theory."""

from functools import partial

import numpy as np
import pytest
from arch import bootstrap as arch
from scipy import signal, stats

import bootwidget as bw
from harness.functions import own_mean

boot = partial(bw.bootstrap, B=20_000, seed=1)


def autoregression(n, phi):
    return signal.lfilter([1], [1, -phi], np.random.default_rng(n).normal(size=n))


def follows(replicates, law):
    return stats.kstest(replicates, law.cdf).pvalue > 1e-3


@pytest.mark.parametrize(
    ("kind", "theirs"),
    [
        ("stationary", arch.StationaryBootstrap),
        ("circular", arch.CircularBlockBootstrap),
        ("moving", arch.MovingBlockBootstrap),
    ],
)
def test_blocks_agree_with_arch(kind, theirs):
    x = autoregression(205, 0.7)
    drawn = np.array([data[0] for data, _ in theirs(12, x, seed=1).bootstrap(4_000)])
    for statistic, expected in (("mean", drawn.mean(axis=1)), ("sd", drawn.std(axis=1, ddof=1))):
        result = boot(x, statistic, scheme=bw.blocks(12, kind))
        assert stats.ks_2samp(result.replicates, expected).pvalue > 1e-3
        assert result.se == pytest.approx(expected.std(), rel=0.04)


@pytest.mark.parametrize(
    ("n", "phi"), [(60, 0.5), (300, 0.0), (300, 0.9), (500, -0.6), (2_000, 0.7), (400, 0.999)]
)
def test_the_automatic_length_equals_arch_s(n, phi):
    x = autoregression(n, phi)
    stationary, circular = np.maximum(1, arch.optimal_block_length(x).iloc[0])
    for kind, length in (("stationary", stationary), ("circular", np.ceil(circular))):
        automatic, given = (boot(x, scheme=bw.blocks(each, kind), B=50) for each in (None, length))
        assert automatic._analysis.source.plan.samplers[0].length == pytest.approx(length)
        np.testing.assert_allclose(automatic.replicates, given.replicates)


def test_blocks_find_the_long_run_variance():
    result = boot(autoregression(20_000, 0.7), scheme=bw.blocks(), B=1_000)
    assert result.se == pytest.approx(1 / (1 - 0.7) / np.sqrt(20_000), rel=0.15)


def test_a_bayesian_proportion_is_beta():
    assert follows(boot(np.arange(12) < 3, scheme="bayesian").replicates, stats.beta(3, 9))


def test_bayesian_weights_go_to_clusters_and_stay_within_strata():
    x, pairs = np.repeat([1, 0, 0, 0], 2), np.repeat(range(4), 2)
    assert follows(boot(x, scheme="bayesian", cluster=pairs).replicates, stats.beta(1, 3))
    within = boot(np.arange(80) < 2, scheme="bayesian", strata=np.arange(80) < 50).replicates
    assert follows(within * 8 / 5, stats.beta(2, 48))


def test_a_bayesian_function_needs_weights():
    x = np.arange(12) < 3
    with pytest.raises(ValueError, match="`weights` parameter"):
        boot(x, lambda x: x.mean(), scheme="bayesian")
    result = boot(x, lambda x, weights: np.average(x, weights=weights), scheme="bayesian", B=2_000)
    assert follows(result.replicates, stats.beta(3, 9))


def test_smoothing_fills_the_gaps_and_keeps_the_moments(frame):
    assert len(np.unique(boot(frame.x, "median", scheme="smoothed", B=500).replicates)) == 500
    variance = boot(frame.x, "variance", scheme="smoothed").replicates.mean()
    assert variance == pytest.approx(frame.x.var(ddof=0), rel=0.01)
    correlation = boot(frame[["x", "y"]], "correlation", scheme="smoothed", B=2_000)
    assert abs(correlation.bias) < 0.02


def test_parametric_normal_draws_give_the_classical_laws(rng):
    x = rng.normal(5, 2, 10)
    scheme = bw.parametric(stats.norm)
    mean = boot(x, scheme=scheme)
    assert follows(mean.replicates, stats.norm(x.mean(), x.std() / np.sqrt(10)))
    assert list(mean.interval("studentized")) == pytest.approx(list(mean.interval("t")), abs=0.05)
    assert follows(boot(x, "variance", scheme=scheme).replicates * 9 / x.var(), stats.chi2(9))


@pytest.mark.parametrize("statistic", ["mean", own_mean])
def test_a_parametric_family_may_have_fixed_parameters(statistic, rng):
    x = rng.exponential(size=8)
    result = boot(x, statistic, scheme=bw.parametric(stats.expon, floc=0))
    assert follows(result.replicates, stats.gamma(8, scale=x.mean() / 8))


def test_a_discrete_family_is_fitted_or_refused():
    scheme = bw.parametric(stats.poisson)
    assert boot([0, 0, 1, 2, 17], scheme=scheme).se == pytest.approx(np.sqrt(4 / 5), rel=0.02)
    with pytest.raises(ValueError, match="cannot produce these data"):
        boot([0.5, 2, 3], scheme=scheme)
