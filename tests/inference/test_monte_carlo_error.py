"""Is B enough? The stated error of each end, against its real spread over seeds."""

import numpy as np
import pytest

import bootwidget as bw
from bootwidget.intervals.methods import METHODS

X = np.random.default_rng(1).gamma(3, size=30)


def stated_over_real(results, method, level):
    intervals = [result.interval(method, level) for result in results]
    stated = np.sqrt(np.mean([np.square(each.mc_error) for each in intervals], axis=0))
    return stated / np.std([list(each) for each in intervals], axis=0, ddof=1)


@pytest.fixture(scope="module", params=["mean", "sd"])
def reruns(request):
    return [bw.bootstrap(X, request.param, B=2_000, seed=seed) for seed in range(150)]


@pytest.mark.parametrize("level", [0.8, 0.95])
@pytest.mark.parametrize(
    "method",
    [
        "auto",
        *(
            m.name
            for m in METHODS
            if getattr(m, "mc_se", None) and m.name not in ("calibrated", "fieller")
        ),
    ],
)
def test_the_stated_error_is_the_spread_over_seeds(method, level, reruns):
    assert stated_over_real(reruns, method, level) == pytest.approx([1, 1], abs=0.25)


@pytest.mark.parametrize(
    ("statistic", "method"), [("mean", "calibrated"), (bw.trimmed_mean(0.1), "studentized")]
)
def test_the_stated_error_includes_the_inner_bootstrap(statistic, method, monkeypatch):
    monkeypatch.setattr("bootwidget.engine.run.Run._nest_size", lambda *_, **__: (150, 100))
    results = [bw.bootstrap(X, statistic, B=5_000, seed=seed) for seed in range(30)]
    assert stated_over_real(results, method, 0.8) == pytest.approx([1, 1], abs=0.5)


@pytest.mark.parametrize("level", [0.9, 0.99])
def test_automatic_b_stops_once_the_ends_are_steady(level):
    result = bw.bootstrap(X, B="auto", level=level, seed=1)
    low, high = interval = result.interval()
    assert max(interval.mc_error) <= 0.01 * (high - low)
    fewer = bw.bootstrap(X, B=result.B // 5, level=level, seed=1)
    assert max(fewer.interval().mc_error) > 0.01 * (high - low)
    np.testing.assert_array_equal(fewer.replicates, result.replicates[: fewer.B])


@pytest.mark.filterwarnings("ignore::bootwidget.BootstrapWarning")
@pytest.mark.parametrize(
    ("data", "statistic"), [([7] * 9, "mean"), (X, "max"), (X.round(), "iqr"), (X > 3, "mean")]
)
def test_automatic_b_ends_when_the_ends_are_fixed_or_jump(data, statistic):
    assert 1_000 <= bw.bootstrap(data, statistic, B="auto", seed=1).B <= 200_000
