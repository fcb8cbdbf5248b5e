"""Work and memory grow with the data, and not with the data times the strata or the arms."""

import tracemalloc

import numpy as np
import pandas as pd
import pytest

import bootwidget as bw
from bootwidget.statistics.ranks import Spearman


def peak_megabytes(work):
    tracemalloc.start()
    try:
        work()
        return tracemalloc.get_traced_memory()[1] / 1e6
    finally:
        tracemalloc.stop()


def stratified(rng, sizes):
    stratum = np.repeat(np.arange(len(sizes)), sizes)
    x = rng.normal(0, 3, len(sizes))[stratum] + rng.exponential(size=len(stratum))
    return pd.DataFrame({"x": x, "y": x + rng.normal(size=len(x)), "stratum": stratum})


@pytest.mark.parametrize("strata", [600, 6_000])
def test_a_statistic_is_not_evaluated_again_for_each_stratum(strata, rng, monkeypatch):
    counts, real = [], Spearman.at_weights
    monkeypatch.setattr(Spearman, "at_weights", lambda s, w: counts.append(len(w)) or real(s, w))
    data = stratified(rng, rng.integers(1, 6, strata))
    bw.bootstrap(data, "spearman", columns=["x", "y"], strata="stratum", B=100, seed=1).interval()
    assert 100 < sum(counts) < 600


@pytest.mark.parametrize("sizes", [[2], [3], [1, 2, 3, 7, 14]])
def test_combining_strata_leaves_the_interval_as_it_was(sizes, rng):
    data = stratified(rng, np.resize(sizes, 600))
    named, written = (
        bw.bootstrap(data, statistic, columns="x", strata="stratum", B=4_000, seed=1)
        for statistic in ("mean", lambda x: x.sum() / len(x))
    )
    for method in ("bca", "normal_t"):
        expected = list(named.interval(method))
        assert list(written.interval(method)) == pytest.approx(expected, abs=0.2 * named.se)


def test_a_large_baseline_is_not_copied_for_each_arm(rng):
    arm = np.r_[np.zeros(50_000, dtype=int), np.arange(4_000) // 20 + 1]
    data = pd.DataFrame({"x": rng.normal(size=len(arm)), "arm": arm})
    a_copy_for_each = 200 * 50_000 * 8 / 1e6
    options = {"columns": "x", "compare": "arm", "B": 100, "seed": 1, "method": "bca", "workers": 1}
    assert peak_megabytes(lambda: bw.bootstrap(data, **options).summary()) < a_copy_for_each / 3


@pytest.mark.parametrize("contrast", ["difference", "ratio", "lift"])
def test_a_shared_baseline_has_the_influence_of_a_plain_jackknife(contrast, rng):
    arms = [rng.lognormal(size=12) * scale for scale in (1, 5, -2)]
    data = {"x": np.concatenate(arms), "arm": np.repeat([0, 1, 2], 12)}
    result = bw.bootstrap(data, compare="arm", contrast=contrast, B=100, seed=1)
    without = (arms[0].sum() - arms[0]) / 11
    for term, arm in enumerate(arms[1:]):
        values = arm.mean() - without if contrast == "difference" else arm.mean() / without
        found = result._readings.limits("bca").distribution.influences[0].of(term)
        np.testing.assert_allclose(found, (values.mean() - values) * 11 / 12, atol=1e-12)


@pytest.mark.parametrize(
    ("formula", "count"),
    [("y ~ C(id)", "10,000"), ("y ~ a * b", "10,000"), ("y ~ a:poly(x, 9)", "901")],
)
def test_too_many_coefficients_are_refused_before_their_matrix_is_built(formula, count, rng):
    ids = np.arange(20_000) // 2
    data = pd.DataFrame(
        {"id": ids, "a": pd.Categorical(ids // 100), "b": pd.Categorical(ids % 100)}
    )
    data["x"], data["y"] = rng.normal(size=(2, len(data)))
    bw.bootstrap(data, "y ~ x", B=10)  # imports are not the job's memory

    def refuse():
        with pytest.raises(ValueError, match=f"has {count} coefficients"):
            bw.bootstrap(data, formula)

    assert peak_megabytes(refuse) < 20
