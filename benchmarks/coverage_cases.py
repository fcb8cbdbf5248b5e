"""The cases on which `method="auto"` was chosen, and others that it was only tried on."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np
from scipy import signal, special, stats

import bootwidget as bw

Draw = Callable[[np.random.Generator, int], Any]


@dataclass(frozen=True)
class Case:
    name: str
    source: Any
    statistic: Any
    n: int
    options: dict[str, Any] = field(default_factory=dict)
    truth: Any = None


def two_groups(first: Any, second: Any, share: float) -> Draw:
    def draw(rng: np.random.Generator, n: int) -> Any:
        k = round(share * n)
        values = [first.rvs(k, random_state=rng), second.rvs(n - k, random_state=rng)]
        return {"x": np.concatenate(values), "arm": np.repeat(["b", "a"], [k, n - k])}

    return draw


def _clusters(rng: np.random.Generator, n: int) -> Any:
    """`n` clusters of uneven size."""
    cluster = np.repeat(np.arange(n), 1 + rng.poisson(7, n))
    return {"x": rng.normal(size=n)[cluster] + rng.normal(size=len(cluster)), "id": cluster}


def _users(rng: np.random.Generator, n: int) -> Any:
    """`n` users in two like arms, each with a click rate of their own, 0.2 on average."""
    user = np.repeat(np.arange(n), rng.geometric(0.25, n))
    views = 1 + rng.poisson(5, len(user))
    clicks = rng.binomial(views, rng.beta(2, 8, n)[user])
    return {"clicks": clicks, "views": views, "id": user, "arm": user % 2}


def _series(memory: float, rng: np.random.Generator, n: int) -> Any:
    return signal.lfilter([1], [1, -memory], rng.normal(size=n + 100))[100:]


def _revenue(rng: np.random.Generator, n: int) -> Any:
    visits = 1 + rng.poisson(3, n)
    return {"revenue": visits * rng.lognormal(-0.5, 1, n), "visits": visits}


def _skewed_pair(rng: np.random.Generator, n: int) -> Any:
    shared = rng.exponential(size=n)
    return {"x": shared + rng.exponential(size=n), "y": shared + rng.exponential(size=n)}


def _scores(shift: float, rng: np.random.Generator, n: int) -> Any:
    label = rng.random(n) < 0.4
    return {"label": label, "score": rng.normal(size=n) + shift * label}


def _outcomes(rng: np.random.Generator, n: int) -> Any:
    x = rng.normal(size=n)
    return {"x": x, "y": rng.random(n) < special.expit(x - 0.5)}


def _line(rng: np.random.Generator, n: int) -> Any:
    x, z = rng.exponential(size=n), rng.normal(size=n)
    return {"x": x, "z": z, "y": x + z + rng.standard_t(5, n)}


def _clustered_line(rng: np.random.Generator, n: int) -> Any:
    rows = _clusters(rng, n)
    x = rng.normal(size=n)[rows["id"]] + rng.normal(size=len(rows["id"]))
    return {"x": x, "y": x + rows["x"], "id": rows["id"]}


def own_mean(x: Any, axis: int) -> Any:
    return x.mean(axis)


def _variation(x: Any, axis: int) -> Any:
    return x.std(axis, ddof=1) / x.mean(axis)


def _geometric_mean(x: Any, axis: int) -> Any:
    return np.exp(np.log(x).mean(axis))


def _gini(x: Any, axis: int) -> Any:
    n = x.shape[axis]
    return np.sort(x, axis) @ (2 * np.arange(n) - n + 1) / ((n - 1) * x.sum(axis))


def _mad(x: Any, axis: int) -> Any:
    return np.median(np.abs(x - np.median(x, axis, keepdims=True)), axis)


ARMS = {"columns": "x", "compare": "arm"}
BY_CLUSTER = {"columns": "x", "cluster": "id"}
BY_USER = {"columns": ["clicks", "views"], "cluster": "id"}
LIFT = {"compare": "arm", "contrast": "lift"}
BLOCKS = {"scheme": bw.blocks()}
SLOPE = {"x": 1.0}
_UNEQUAL_NORMALS = two_groups(stats.norm(0, 3), stats.norm(), 0.2)
_UNEQUAL_EXPONENTIALS = two_groups(stats.expon(scale=2), stats.expon(), 0.25)
_UNEQUAL_SHARES = two_groups(stats.bernoulli(0.2), stats.bernoulli(0.1), 0.3)

TUNED = [
    Case("mean, normal", "normal", "mean", 8),
    Case("mean, exponential", "exponential", "mean", 20),
    Case("mean, squared exponential", "squared_exponential", "mean", 50),
    Case("mean, lognormal", "lognormal", "mean", 30),
    Case("mean, lognormal", "lognormal", "mean", 500),
    Case("mean, t(3)", "heavy_tailed", "mean", 20),
    Case("mean, Poisson(1)", stats.poisson(1), "mean", 15),
    Case("proportion 0.2", "bernoulli", "proportion", 25),
    Case("proportion 0.03", stats.bernoulli(0.03), "proportion", 100),
    Case("sd, normal", "normal", "sd", 20),
    Case("sd, exponential", "exponential", "sd", 50),
    Case("variance, uniform", "uniform", "variance", 15),
    Case("skewness, normal", "normal", "skewness", 50),
    Case("median, normal", "normal", "median", 10),
    Case("median, lognormal", "lognormal", "median", 41),
    Case("median, Poisson(20)", stats.poisson(20), "median", 30),
    Case("90th percentile, exponential", "exponential", bw.quantile(0.9), 60),
    Case("IQR, normal", "normal", "iqr", 30),
    Case("20% trimmed mean, t(3)", "heavy_tailed", bw.trimmed_mean(0.2), 15),
    Case("10% trimmed mean, lognormal", "lognormal", bw.trimmed_mean(0.1), 30),
    Case("correlation 0.5, normal", "correlated", "correlation", 15),
    Case("correlation 0.5, skewed", _skewed_pair, "correlation", 40, truth=0.5),
    Case("Spearman, normal", "correlated", "spearman", 20),
    Case("AUC 0.76", partial(_scores, 1), "auc", 40, truth=special.ndtr(0.5**0.5)),
    Case("ratio, skewed", _revenue, "ratio", 40, truth=1.0),
    Case("slope, unequal spread", "unequal_spread", "y ~ x", 30),
    Case("logistic slope", _outcomes, bw.logistic("y ~ x"), 80, truth=SLOPE),
    Case("difference of means, normal, 8 and 32", _UNEQUAL_NORMALS, "mean", 40, ARMS, 0.0),
    Case("difference of means, skewed, 15 and 45", _UNEQUAL_EXPONENTIALS, "mean", 60, ARMS, 1.0),
    Case("difference of medians, 15 and 45", _UNEQUAL_EXPONENTIALS, "median", 60, ARMS, np.log(2)),
    Case("difference of proportions, 30 and 70", _UNEQUAL_SHARES, "mean", 100, ARMS, 0.1),
    Case("mean, clusters", _clusters, "mean", 8, BY_CLUSTER, 0.0),
    Case("median, clusters", _clusters, "median", 15, BY_CLUSTER, 0.0),
    Case("ratio, clusters", _users, "ratio", 20, BY_USER, 0.2),
    Case("lift of a ratio, clusters", _users, "ratio", 50, BY_USER | LIFT, 0.0),
    Case("mean, AR(1) 0.5", partial(_series, 0.5), "mean", 100, BLOCKS, 0.0),
    Case("mean, AR(1) 0.8", partial(_series, 0.8), "mean", 500, BLOCKS, 0.0),
    Case("median, AR(1) 0.5", partial(_series, 0.5), "median", 200, BLOCKS, 0.0),
    Case("function: mean, exponential", "exponential", own_mean, 20, truth=1.0),
    Case("function: geometric mean, lognormal", "lognormal", _geometric_mean, 10, truth=1.0),
    Case("function: sd / mean, gamma(4)", stats.gamma(4), _variation, 30, truth=0.5),
]  # fmt: skip

_UNEQUAL_GAMMAS = two_groups(stats.gamma(2, scale=1.5), stats.gamma(2), 0.3)
_WILD = {"scheme": "wild"}

HELD_OUT = [
    Case("mean, gamma(2)", stats.gamma(2), "mean", 12),
    Case("mean, bimodal", "bimodal", "mean", 10),
    Case("mean, Pareto(4)", stats.pareto(4), "mean", 100),
    Case("mean, negative binomial", stats.nbinom(1, 0.3), "mean", 35),
    Case("mean, lognormal", "lognormal", "mean", 700),
    Case("proportion 0.45", stats.bernoulli(0.45), "proportion", 18),
    Case("sd, Laplace", stats.laplace(), "sd", 40),
    Case("variance, gamma(3)", stats.gamma(3), "variance", 120),
    Case("skewness, gamma(8)", stats.gamma(8), "skewness", 200),
    Case("median, Cauchy", stats.cauchy(), "median", 17),
    Case("lower quartile, gamma(2)", stats.gamma(2), bw.quantile(0.25), 24),
    Case("IQR, exponential", "exponential", "iqr", 60),
    Case("25% trimmed mean, exponential", "exponential", bw.trimmed_mean(0.25), 18),
    Case("correlation 0.5, normal", "correlated", "correlation", 9),
    Case("Spearman, normal", "correlated", "spearman", 60),
    Case("AUC 0.86", partial(_scores, 1.5), "auc", 70, truth=special.ndtr(1.5 * 0.5**0.5)),
    Case("ratio, skewed", _revenue, "ratio", 150, truth=1.0),
    Case("slope, skewed x, t(5) errors", _line, "y ~ x + z", 25, truth=SLOPE),
    Case("slope, unequal spread, wild", "unequal_spread", "y ~ x", 60, _WILD),
    Case("slope, clusters", _clustered_line, "y ~ x", 12, {"cluster": "id"}, SLOPE),
    Case("lift of means, gamma, 12 and 28", _UNEQUAL_GAMMAS, "mean", 40, ARMS | LIFT, 0.5),
    Case("ratio, clusters", _users, "ratio", 35, BY_USER, 0.2),
    Case("mean, AR(1) 0.3", partial(_series, 0.3), "mean", 60, BLOCKS, 0.0),
    Case("mean, AR(1) 0.7", partial(_series, 0.7), "mean", 250, BLOCKS, 0.0),
    Case("function: Gini, exponential", "exponential", _gini, 25, truth=0.5),
    Case("function: MAD, normal", "normal", _mad, 35, truth=special.ndtri(0.75)),
]  # fmt: skip
