"""Data whose values differ by many orders of magnitude, or by almost nothing."""

import numpy as np
import pandas as pd
import pytest

import bootwidget as bw


@pytest.mark.parametrize("kind", ["stationary", "circular", "moving"])
@pytest.mark.parametrize("outliers", [[1e8], [-1e15], [1e7, 1e14]])
@pytest.mark.parametrize(
    ("statistic", "plain"), [("sd", lambda x: x.std(ddof=1)), ("mean", np.mean)]
)
def test_blocks_that_miss_an_outlier_keep_their_digits(statistic, plain, outliers, kind, rng):
    x = rng.normal(size=300)
    x[[1, 150][: len(outliers)]] = outliers
    result = bw.bootstrap(x, statistic, scheme=bw.blocks(10, kind), B=100, seed=1)
    rows = [result._analysis.source.draws.picks(0, i) for i in range(100)]
    expected = np.array([plain(x[one]) for one in rows])
    assert np.abs(expected).min() < 2
    np.testing.assert_allclose(result.replicates, expected, rtol=1e-7, atol=1e-8)


@pytest.mark.parametrize("first_year", [1990, 2010, 2015])
@pytest.mark.parametrize("model", [str, bw.logistic])
def test_a_quartic_in_raw_years_equals_one_in_centred_years(first_year, model, rng):
    data = pd.DataFrame({"t": rng.integers(first_year, 2021, 300), "y": rng.integers(2, size=300)})
    raw, centred = (
        bw.bootstrap(each, model("y ~ t + I(t**2) + I(t**3) + I(t**4)"), B=100, seed=1)["I(t ** 4)"]
        for each in (data, data.assign(t=data.t - 2015))
    )
    assert raw.estimate == pytest.approx(centred.estimate, abs=1e-3 * centred.se)
    np.testing.assert_allclose(raw.replicates, centred.replicates, atol=1e-3 * centred.se)


@pytest.mark.parametrize("offset", [0, 2e3, 1e5])
@pytest.mark.parametrize("rows", [30, 100_000])
def test_rounding_does_not_tell_collinear_predictors_apart(offset, rows, rng):
    x, z, y = rng.normal(size=(3, rows))
    data = {"x": x + offset, "z": z, "mix": (x + offset) / 3 + 0.7 * z, "w": y**2, "y": y}
    estimate = bw.bootstrap(data, "y ~ x + z + mix + w", B=10, seed=1).estimate
    assert estimate[["x", "z", "mix"]].isna().all()
    assert np.isfinite(estimate["w"])
