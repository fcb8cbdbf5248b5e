"""The Numba kernel and the NumPy form draw the same replicates."""

import numpy as np
import pandas as pd
import pytest

import bootwidget as bw
from bootwidget.basics.seeds import Purpose, stream
from bootwidget.engine import compiled
from bootwidget.engine.tiles import TiledDraw

pytest.importorskip("numba")


@pytest.mark.parametrize("n", [3, 3_999, 4_096, 12_190])
@pytest.mark.parametrize(
    ("statistic", "options"),
    [
        ("mean", {"columns": "x", "method": "percentile"}),
        ("sd", {"columns": "x", "method": "studentized"}),
        ("ratio", {"columns": ["x", "y"], "cluster": "id", "method": "percentile"}),
        ("y ~ x", {"fraction": 0.7, "method": "studentized"}),
    ],
)
def test_the_kernel_changes_nothing(statistic, options, n, rng, monkeypatch):
    data = pd.DataFrame(rng.lognormal(size=(n, 2)), columns=["x", "y"]).assign(id=range(n))
    found, kernels = [], []
    real = compiled.loop_for
    monkeypatch.setattr(compiled, "loop_for", lambda w: kernels.append(real(w)) or kernels[-1])
    for setting in ("0", "1"):
        monkeypatch.setenv("BOOTWIDGET_NUMBA", setting)
        kernels.clear()
        found.append(bw.bootstrap(data, statistic, B=60, seed=1, **options))
        assert any(kernels) == (setting == "1")
    np.testing.assert_allclose(found[0].replicates, found[1].replicates, atol=1e-9)
    pd.testing.assert_frame_equal(found[0].summary(), found[1].summary())


@pytest.mark.parametrize("units", [1, 3, 3_999, 4_096, 12_190])
def test_the_kernel_counts_the_same_rows(units, monkeypatch):
    draws, found = np.array([0, 1, 2, 3, 4, 5, 0, 9_001, 30_000]), []
    for setting in ("0", "1"):
        monkeypatch.setenv("BOOTWIDGET_NUMBA", setting)
        compiled.expect(1, None, wait=True)
        assert bool(compiled.loop_for(None)) == (setting == "1")
        rng, weights = stream(1, Purpose.RESAMPLE), np.empty((len(draws), units))
        TiledDraw(rng, slice(0, units), draws, len(draws)).fill(weights)
        found.append((weights, rng.random()))
    np.testing.assert_equal(*found)
    np.testing.assert_array_equal(weights.sum(axis=1), draws)
