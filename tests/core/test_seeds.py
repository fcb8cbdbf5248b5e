"""Replicate i depends only on the data, the settings, the seed and i."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import bootwidget as bw
from harness.functions import own_mean

JOBS = {
    "tiles": ("sd", {"columns": "x"}),
    "distinct rows": ("mean", {"columns": "won"}),
    "order statistics": ("median", {"columns": "x"}),
    "trimmed": (bw.trimmed_mean(0.1), {"columns": "x"}),
    "ranks": ("spearman", {"columns": ["x", "y"]}),
    "least squares": ("y ~ x + side", {}),
    "logistic": (bw.logistic("won ~ x"), {}),
    "function": (lambda x: x.mean(), {"columns": "x"}),
    "batched function": (own_mean, {"columns": "x"}),
    "design": ("mean", {"columns": "x", "by": "region", "compare": "side", "cluster": "user"}),
    "strata": ("mean", {"columns": "x", "strata": "region"}),
    "subset": ("mean", {"columns": "x", "n": 50}),
    "wild": ("y ~ x", {"scheme": "wild"}),
    "residual": ("y ~ x", {"scheme": "residual"}),
    "blocks": ("mean", {"columns": "x", "scheme": bw.blocks(4)}),
    "bayesian": ("mean", {"columns": "x", "scheme": "bayesian"}),
    "smoothed": ("mean", {"columns": "x", "scheme": "smoothed"}),
    "parametric": ("mean", {"columns": "x", "scheme": bw.parametric(stats.norm)}),
}


@pytest.mark.parametrize("job", JOBS)
def test_only_the_seed_changes_the_replicates(job, frame):
    statistic, options = JOBS[job]
    data = pd.concat([frame] * 5)

    def replicates(**changes):
        settings = {"B": 2_100, "seed": 7, "workers": 1, "method": "percentile", **changes}
        return bw.bootstrap(data, statistic, **options, **settings).replicates

    expected = replicates()
    np.testing.assert_allclose(replicates(workers=3, level=0.5), expected, rtol=1e-9)
    np.testing.assert_allclose(replicates(B=333, method="auto"), expected[:333], rtol=1e-9)
    assert not np.allclose(replicates(B=50, seed=8), expected[:50])


@pytest.mark.parametrize("statistic", ["mean", "correlation", "y ~ x"])
@pytest.mark.parametrize("n", [50, 4_200])
def test_studentizing_uses_the_same_resamples(statistic, n, rng):
    data = pd.DataFrame(rng.normal(size=(n, 2)), columns=["x", "y"])
    columns = "x" if statistic == "mean" else None
    early, late = (
        bw.bootstrap(data, statistic, columns=columns, B=200, seed=1, method=method)
        for method in ("studentized", "percentile")
    )
    np.testing.assert_allclose(early.replicates, late.replicates, atol=1e-12)
    np.testing.assert_allclose(list(early.interval()), list(late.interval("studentized")))


def test_the_calibrated_interval_does_not_depend_on_the_workers(frame):
    one, many = (
        bw.bootstrap(frame.x[:20], seed=1, method="calibrated", workers=workers).interval()
        for workers in (1, 3)
    )
    assert list(one) == pytest.approx(list(many))


@pytest.mark.parametrize("seed", [None, np.random.default_rng(5), 2**70])
def test_the_seed_in_use_repeats_the_run(seed, frame):
    result = bw.bootstrap(frame.x, B=100, seed=seed)
    again = bw.bootstrap(frame.x, B=100, seed=result.seed)
    np.testing.assert_array_equal(again.replicates, result.replicates)


def test_fresh_seeds_differ_and_a_generator_moves_on():
    def seeds(source):
        return [bw.bootstrap(range(9), B=2, seed=source).seed for _ in range(2)]

    assert len(set(seeds(None))) == 2
    assert len(set(seeds(np.random.default_rng(5)))) == 2
    assert seeds(np.random.default_rng(5)) == seeds(np.random.default_rng(5))


def test_a_large_run_starts_with_a_glimpse_and_still_extends():
    x = np.random.default_rng(0).normal(size=700_000)
    short, long = (bw.bootstrap(x, B=B, scheme="plain", seed=1, method="normal") for B in (2, 60))
    assert short._analysis.source.draws.count == 2
    assert np.array_equal(short.replicates, long.replicates[:2])
    assert len(set(long.replicates)) == 60
    for i in (1, 2, 50):
        assert x[long._analysis.source.draws.picks(0, i)].mean() == pytest.approx(
            long.replicates[i]
        )


def test_a_functions_replicates_go_on_in_order_where_its_batches_grow():
    x = np.random.default_rng(0).normal(size=30)
    runs = [
        bw.bootstrap(x, lambda v: v.mean(), B=B, seed=1, method="percentile").replicates
        for B in (995, 1_001, 1_120)
    ]
    assert len(set(runs[-1])) == 1_120
    for shorter in runs[:-1]:
        np.testing.assert_array_equal(shorter, runs[-1][: len(shorter)])
