import warnings

import numpy as np
import pandas as pd
import pytest

import bootwidget as bw


@pytest.fixture(autouse=True)
def _only_notes_may_warn():
    """Notes are tested through `result.notes`. No warning of NumPy's may reach a user."""
    with warnings.catch_warnings():
        warnings.simplefilter("error", RuntimeWarning)
        warnings.simplefilter("ignore", bw.BootstrapWarning)
        yield


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture
def frame(rng):
    """Shuffled rows in clusters of unequal size. `arm` follows the clusters; `side` spans them."""
    user = rng.permutation(np.repeat(np.arange(24), np.tile([3, 5, 7], 8)))
    x = rng.lognormal(0, 0.5, len(user))
    y = 2 + x + rng.normal(0, 0.5, 24)[user] + x * rng.normal(0, 0.4, len(user))
    return pd.DataFrame(
        {
            "x": x,
            "y": y,
            "won": y + rng.normal(size=len(user)) > 3,
            "user": user,
            "arm": np.where(user % 2, "new", "control"),
            "side": rng.choice(["left", "right"], len(user)),
            "region": np.array(["north", "south", "west"])[user // 8],
        }
    )
