"""Pairs, sampling weights and counts, in small and unbalanced samples too."""

from functools import partial
from typing import Any

import numpy as np
from coverage_cases import ARMS, Case
from scipy import stats

Rng = np.random.Generator
WIDE = {"columns": "after", "versus": "before"}
WEIGHTED = {"columns": "x", "weights": "w"}
_POPULATION = np.array([6_000, 3_000, 1_000])
"""The sizes of the strata, which are sampled equally."""
_SHARES = _POPULATION / _POPULATION.sum()


def _changes(skewed: bool, rng: Rng, n: int) -> Any:
    """The mean change is 1."""
    before = rng.normal(20, 5, n)
    change = rng.exponential(size=n) if skewed else rng.normal(1, 1, n)
    return {"before": before, "after": before + change}


def _wins(wins: float, losses: float, rng: Rng, n: int) -> Any:
    ties = (1 - wins - losses) / 2
    kind = rng.choice(4, n, p=[wins, losses, ties, ties])
    return {"after": kind % 2 == 0, "before": (kind == 1) | (kind == 2)}


def _rare_changes(rng: Rng, n: int) -> Any:
    """3% of the pairs rise and 1% fall, by 1 on average."""
    before, sign = rng.poisson(5, n), rng.choice([1, -1, 0], n, p=[0.03, 0.01, 0.96])
    return {"before": before, "after": before + sign * rng.gamma(2, 0.5, n)}


def _two_models(positive: float, rng: Rng, n: int) -> Any:
    y, shared = np.arange(n) < positive * n, rng.normal(size=n)
    new, old = (gain * y + 0.8 * shared + 0.6 * rng.normal(size=n) for gain in (1.2, 0.8))
    return {"y": y, "new": new, "old": old}


def _stratified(rate: float | None, rng: Rng, n: int) -> Any:
    """The strata have the means 1, 2 and 3 or, for yes and no, those multiples of `rate`."""
    stratum = np.arange(n) % 3
    x = rng.normal(1 + stratum) if rate is None else rng.random(n) < rate * (1 + stratum)
    w = (_POPULATION / np.bincount(stratum))[stratum]
    return {"x": x, "w": w, "stratum": stratum, "arm": rng.random(n) < 0.2}


def _uneven_weights(rate: float | None, rng: Rng, n: int) -> Any:
    x = rng.normal(size=n) if rate is None else rng.random(n) < rate
    return {"x": x, "z": rng.normal(size=n), "w": rng.lognormal(0, 0.8, n)}


def _tallied(rng: Rng, n: int) -> Any:
    """A million Poisson values of mean 3, tallied into `n` rows."""
    return {"x": np.arange(n), "count": rng.multinomial(10**6, stats.poisson(3).pmf(range(n)))}


def _rare_tallies(rng: Rng, n: int) -> Any:
    """Arms of a billion and of 200 million, in which 1 row in 50 million succeeds."""
    sizes = np.array([10**9, 2 * 10**8])
    won = rng.poisson(2e-8 * sizes)
    return {"x": [1, 1, 0, 0], "arm": [0, 1, 0, 1], "count": np.append(won, sizes - won)}


_MEAN = float(_SHARES @ [1, 2, 3])
_SURVEY = WEIGHTED | {"strata": "stratum"}
_MODELS = {"columns": ["y", "new"], "versus": ["y", "old"]}
_AUC_GAIN = stats.norm.cdf(1.2 / 2**0.5) - stats.norm.cdf(0.8 / 2**0.5)
_COUNTED = {"columns": "x", "counts": "count"}
DESIGNS = [
    Case("paired mean, normal", partial(_changes, False), "mean", 8, WIDE, 1.0),
    Case("paired mean, skewed", partial(_changes, True), "mean", 30, WIDE, 1.0),
    Case("paired mean, 4% change", _rare_changes, "mean", 150, WIDE, 0.02),
    Case("paired median", partial(_changes, False), "median", 40, WIDE, 1.0),
    Case("paired proportions, 20% and 10% discordant", partial(_wins, 0.2, 0.1), "mean", 40, WIDE,
         0.1),
    Case("paired proportions, 2% and 0.5%", partial(_wins, 0.02, 0.005), "mean", 200, WIDE, 0.015),
    Case("paired AUCs", partial(_two_models, 0.5), "auc", 60, _MODELS, _AUC_GAIN),
    Case("paired AUCs, 10% positive", partial(_two_models, 0.1), "auc", 150, _MODELS, _AUC_GAIN),
    Case("survey mean", partial(_stratified, None), "mean", 30, _SURVEY, _MEAN),
    Case("survey total", partial(_stratified, None), "sum", 30, _SURVEY, 10_000 * _MEAN),
    Case("survey, 3% yes", partial(_stratified, 0.02), "mean", 150, _SURVEY, 0.02 * _MEAN),
    Case("survey, domains of 20% and 80%", partial(_stratified, None), "mean", 120, _SURVEY | ARMS,
         0.0),
    Case("survey, their totals", partial(_stratified, None), "sum", 120, _SURVEY | ARMS,
         -6_000 * _MEAN),
    Case("uneven weights, mean", partial(_uneven_weights, None), "mean", 25, WEIGHTED, 0.0),
    Case("uneven weights, median", partial(_uneven_weights, None), "median", 60, WEIGHTED, 0.0),
    Case("uneven weights, 30% yes", partial(_uneven_weights, 0.3), "mean", 50, WEIGHTED, 0.3),
    Case("uneven weights, 1% yes", partial(_uneven_weights, 0.01), "mean", 200, WEIGHTED, 0.01),
    Case("uneven weights, slope", partial(_uneven_weights, None), "x ~ z", 60, {"weights": "w"},
         {"z": 0.0}),
    Case("counts, variance of a million", _tallied, "variance", 25, _COUNTED, 3.0),
    Case("counts, 20 and 4 events", _rare_tallies, "mean", 4, _COUNTED | ARMS, 0.0),
]  # fmt: skip
