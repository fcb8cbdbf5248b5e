"""The populations that can be asked for by name."""

from collections.abc import Callable
from functools import cache, partial
from typing import Any

import numpy as np
from scipy.special import ndtr

from bootwidget.basics.arrays import Floats
from bootwidget.populations.base import POPULATIONS, Population

_CORRELATION = 0.5
_SUCCESS = 0.2
_MODE = 2.0


def _scipy(family: str, *args: float, **keywords: float) -> Any:
    import scipy.stats

    return getattr(scipy.stats, family)(*args, **keywords)


@cache
def _bimodal_distribution() -> Any:
    import scipy.stats

    continuous: Any = scipy.stats.rv_continuous

    class Bimodal(continuous):  # type: ignore[misc]
        """An even mixture of two normal distributions."""

        def _cdf(self, x: Any) -> Any:
            return (ndtr(x + _MODE) + ndtr(x - _MODE)) / 2

        def _ppf(self, q: Any) -> Any:
            grid = np.linspace(-10, 10, 40_001)
            return np.interp(q, self._cdf(grid), grid)

        def _stats(self) -> Any:
            return 0.0, 1 + _MODE**2, 0.0, None

    return Bimodal()()


def _bimodal(rng: np.random.Generator, n: int) -> Floats:
    side, noise = rng.standard_normal((n, 2)).T
    return np.asarray(_MODE * np.sign(side) + noise)


def _correlated(rng: np.random.Generator, n: int) -> dict[str, Floats]:
    x, noise = rng.standard_normal((n, 2)).T
    return {"x": x, "y": _CORRELATION * x + np.sqrt(1 - _CORRELATION**2) * noise}


def _unequal_spread(rng: np.random.Generator, n: int) -> dict[str, Floats]:
    place, noise = rng.standard_normal((n, 2)).T
    x = 4 * ndtr(place)
    return {"x": x, "y": 1 + 2 * x + (0.25 + x * x / 4) * noise}


def _one_column(
    name: str,
    draw: Callable[[np.random.Generator, int], Any],
    distribution: Callable[[], Any],
    label: str = "",
) -> None:
    label = label or name.replace("_", " ")
    POPULATIONS.add(Population(name=name, label=label, draw=draw, distribution=distribution))


_one_column("normal", lambda rng, n: rng.standard_normal(n), partial(_scipy, "norm"))
_one_column("uniform", lambda rng, n: rng.random(n), partial(_scipy, "uniform"))
_one_column("exponential", lambda rng, n: rng.standard_exponential(n), partial(_scipy, "expon"))
_one_column(
    "squared_exponential",
    lambda rng, n: rng.standard_exponential(n) ** 2,
    partial(_scipy, "weibull_min", 0.5),
)
_one_column("lognormal", lambda rng, n: rng.lognormal(size=n), partial(_scipy, "lognorm", 1))
_one_column(
    "heavy_tailed",
    lambda rng, n: rng.standard_t(3, n),
    partial(_scipy, "t", 3),
    "heavy-tailed t(3)",
)
_one_column("bimodal", _bimodal, _bimodal_distribution)
_one_column(
    "bernoulli",
    lambda rng, n: (rng.random(n) < _SUCCESS).astype(np.int64),
    partial(_scipy, "bernoulli", _SUCCESS),
    f"Bernoulli({_SUCCESS})",
)
POPULATIONS.add(
    Population(
        name="correlated",
        label="correlated normal",
        draw=_correlated,
        statistic="correlation",
        known={
            "correlation": _CORRELATION,
            "spearman": 6 / np.pi * np.arcsin(_CORRELATION / 2),
            "y~x": [0.0, _CORRELATION],
        },
    )
)
POPULATIONS.add(
    Population(
        name="unequal_spread",
        label="unequal-spread regression",
        draw=_unequal_spread,
        statistic="y ~ x",
        known={"y~x": [1.0, 2.0]},
    )
)
