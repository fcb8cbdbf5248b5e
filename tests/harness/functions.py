"""NumPy's functions in disguise, for tests of how a function of the user's own is run."""

from functools import wraps

import numpy as np


def own(function):
    """The same function, which is no longer recognized as a named statistic."""
    return wraps(function)(lambda *args, **options: function(*args, **options))


own_mean, own_median = own(np.mean), own(np.median)
