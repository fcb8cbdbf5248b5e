"""How often simultaneous intervals hold all of 10 correlated metrics, and how wide they are.

python benchmarks/simultaneous.py [--simulations 2000]
"""

import argparse
import warnings
from typing import Any

import numpy as np
from timing import print_header, print_row

import bootwidget as bw

METRICS, LEVEL, B = 10, 0.95, 4_000
CASES = [
    ("normal", 0.0, 100),
    ("normal", 0.5, 30),
    ("normal", 0.8, 100),
    ("lognormal", 0.8, 200),
    ("binary", 0.8, 300),
]
"""The metrics' law, the correlation of the normal values behind them, and the rows."""


def _metrics(law: str, correlation: float, n: int, rng: np.random.Generator) -> tuple[Any, float]:
    """A sample, and the true mean of each column."""
    shared, own = rng.normal(size=(n, 1)), rng.normal(size=(n, METRICS))
    z = np.sqrt(correlation) * shared + np.sqrt(1 - correlation) * own
    laws = {"normal": (z, 0.0), "lognormal": (np.exp(z / 2), np.exp(1 / 8)), "binary": (z > 0, 0.5)}
    return laws[law]


def _one_sample(case: tuple[str, float, int], seed: int) -> list[float]:
    values, truth = _metrics(*case, np.random.default_rng(seed))
    result = bw.bootstrap(dict(enumerate(values.T)), B=B, seed=seed, workers=1)
    intervals = [
        result.interval(level=LEVEL),
        result.interval(level=LEVEL, adjust="simultaneous"),
        result.interval(level=1 - (1 - LEVEL) / METRICS),
    ]
    covered = [((low <= truth) & (truth <= high)).all() for low, high in intervals]
    _, ours, bonferroni = ((high - low).mean() for low, high in intervals)
    return [*covered, ours / bonferroni]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--simulations", type=int, default=2_000)
    seeds = range(parser.parse_args().simulations)
    warnings.simplefilter("ignore", bw.BootstrapWarning)
    columns = ["Metrics", "Correlation", "n", "Pointwise", "Simultaneous", "Bonferroni"]
    print_header("All 10 covered, in %", [*columns, "Width ÷ Bonferroni's"])
    for case in CASES:
        *covered, width = np.mean([_one_sample(case, seed) for seed in seeds], axis=0)
        print_row([*case, *(f"{100 * share:.1f}" for share in covered), f"{width:.3f}"])


if __name__ == "__main__":
    main()
