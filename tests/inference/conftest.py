import numpy as np
import pandas as pd
import pytest


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture
def trial(rng):
    """Three doses, each given to eight patients who are measured twice."""
    patient = np.repeat(np.arange(24), 2)
    dose = np.array(["high", "low", "none"])[patient % 3]
    x = rng.lognormal(0, 0.5, 48)
    y = 3 + x + (dose == "high") + rng.normal(0, 0.7, 48)
    return pd.DataFrame({"x": x, "y": y, "dose": dose, "patient": patient, "visit": [1, 2] * 24})
