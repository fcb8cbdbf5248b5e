"""The Numba kernel and the NumPy form draw the same replicates."""

import numpy as np
import pandas as pd
import pytest

import bootwidget as bw
from bootwidget.engine import compiled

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
    real = compiled.gather_for
    monkeypatch.setattr(compiled, "gather_for", lambda w: kernels.append(real(w)) or kernels[-1])
    for setting in ("0", "1"):
        monkeypatch.setenv("BOOTWIDGET_NUMBA", setting)
        kernels.clear()
        found.append(bw.bootstrap(data, statistic, B=60, seed=1, **options))
        assert any(kernels) == (setting == "1")
    np.testing.assert_allclose(found[0].replicates, found[1].replicates, atol=1e-9)
    pd.testing.assert_frame_equal(found[0].summary(), found[1].summary())
