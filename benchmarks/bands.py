"""How often a simultaneous band holds the whole true curve.

python benchmarks/bands.py [--simulations 1000] [--only ROC]
"""

import argparse
import warnings
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit, ndtr, ndtri
from timing import print_header, print_row

import bootwidget as bw

B = 2_000
Case = Callable[[np.random.Generator], tuple[bw.Result, Callable[[Any], Any]]]
"""Gives a result, and its true curve as a function of x."""


def _run(rng: np.random.Generator, data: Any, statistic: Any, **design: Any) -> bw.Result:
    return bw.bootstrap(data, statistic, B=B, seed=int(rng.integers(2**31)), workers=1, **design)


def ecdf(n: int, at: Any, rng: np.random.Generator) -> Any:
    return _run(rng, rng.normal(size=n), bw.ecdf(at)), ndtr


def clustered_ecdf(rng: np.random.Generator) -> Any:
    ids = np.repeat(np.arange(60), 5)
    data = {"v": (rng.normal(size=60)[ids] + rng.normal(size=300)) / 2**0.5, "id": ids}
    return _run(rng, data, bw.ecdf(np.linspace(-3, 3, 25)), cluster="id"), ndtr


def roc(n: int, shift: float, rng: np.random.Generator) -> Any:
    label = rng.random(n) < 0.4
    data = {"label": label, "score": rng.normal(size=n) + shift * label}
    return _run(rng, data, bw.roc()), lambda rate: ndtr(shift + ndtri(rate))


def quadratic(n: int, rng: np.random.Generator) -> Any:
    x = rng.uniform(0, 3, n)
    data = {"x": x, "y": 1 + x - 0.5 * x**2 + (0.3 + 0.5 * x) * rng.normal(size=n)}
    return _run(rng, data, "y ~ x + I(x**2)").predict(), lambda x: 1 + x - 0.5 * x**2


def logistic(rng: np.random.Generator) -> Any:
    x = rng.uniform(-3, 3, 300)
    data = {"x": x, "y": rng.random(300) < expit(1.5 * x)}
    return _run(rng, data, bw.logistic("y ~ x")).predict(), lambda x: expit(1.5 * x)


def trend(binary: bool, rng: np.random.Generator) -> Any:
    def truth(day: Any) -> Any:
        return expit((day - 15) / 3) if binary else np.sin(day / 5)

    day = np.repeat(np.arange(30), 40)
    y = rng.random(len(day)) < truth(day) if binary else truth(day) + rng.normal(size=len(day))
    return _run(rng, pd.DataFrame({"y": y, "day": day}), "mean", by="day"), truth


CASES: dict[str, Case] = {
    "ECDF, 50 rows, at the data": partial(ecdf, 50, None),
    "ECDF, 500 rows, default points": partial(ecdf, 500, None),
    "ECDF, 100 rows, 41 points from -4 to 4": partial(ecdf, 100, np.linspace(-4, 4, 41)),
    "ECDF, 60 clusters of 5": clustered_ecdf,
    "ROC, 200 rows, AUC 0.76": partial(roc, 200, 1.0),
    "ROC, 200 rows, AUC 0.96": partial(roc, 200, 2.5),
    "Quadratic fit, unequal spread, 60 rows": partial(quadratic, 60),
    "Quadratic fit, unequal spread, 200 rows": partial(quadratic, 200),
    "Logistic fit, 300 rows, 1% to 99%": logistic,
    "30-day trend of a mean, 40 rows a day": partial(trend, False),
    "30-day trend of a share, 1% to 99%, 40 rows a day": partial(trend, True),
}


def coverage(case: Case, simulations: int) -> Any:
    """The share of points that pointwise bands hold, and of curves that each kind of band holds."""
    held = []
    for seed in range(simulations):
        result, curve = case(np.random.default_rng(seed))
        truth = curve(np.array(result.terms, dtype=float))
        each, every = (
            (low <= truth) & (truth <= high)
            for low, high in (result.interval(), result.interval(adjust="simultaneous"))
        )
        held.append([each.mean(), each.all(), every.all()])
    return np.mean(held, axis=0)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--simulations", type=int, default=1_000)
    parser.add_argument("--only", default="")
    options = parser.parse_args()
    warnings.simplefilter("ignore", bw.BootstrapWarning)
    columns = ["Curve", "Pointwise: points", "Pointwise: curves", "Simultaneous: curves"]
    print_header("Held by a 95% band, in %", columns)
    for name, case in CASES.items():
        if options.only in name:
            print_row([name, *(f"{100 * x:.1f}" for x in coverage(case, options.simulations))])


if __name__ == "__main__":
    main()
