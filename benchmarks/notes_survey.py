"""How often the notes fire, on real data and simulated. Prints the tables of docs/notes.md.

python benchmarks/notes_survey.py [real] [normal] [order] [persistence] [--samples 1000]
"""

import argparse
import warnings
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
import pandas as pd
import plotly.data
import statsmodels.datasets
from scipy.signal import lfilter
from timing import print_header, print_row

import bootwidget as bw

SEED = 2027
PLOTLY = ("iris", "tips", "election", "experiment", "stocks")
STATSMODELS = (
    *("anes96", "ccard", "cpunish", "engel", "fair", "heart", "stackloss", "star98", "statecrime"),
    *("grunfeld", "macrodata", "nile", "sunspots"),
)


def data_sets() -> Iterator[tuple[str, pd.DataFrame]]:
    for name in PLOTLY:
        yield name, getattr(plotly.data, name)()
    for name in STATSMODELS:
        yield name, getattr(statsmodels.datasets, name).load_pandas().data


def columns_of(frame: pd.DataFrame) -> Iterator[tuple[str, pd.Series]]:
    """Each numeric column, and whether a row is in each category of a column that has few."""
    for name, column in frame.items():
        if pd.api.types.is_numeric_dtype(column):
            yield str(name), column
        elif column.nunique() <= 4:
            yield from ((f"{name}={level}", column == level) for level in column.dropna().unique())


def serious_notes(frame: pd.DataFrame) -> dict[str, list[str]]:
    """For each kind, the columns whose mean, median or SD gets it."""
    found: dict[str, dict[str, None]] = defaultdict(dict)
    for name, column in columns_of(frame):
        for statistic in ("mean",) if column.dtype == bool else ("mean", "median", "sd"):
            for note in bw.bootstrap(column, statistic, B=2_000, seed=SEED).notes:
                if note.serious:
                    found[note.kind][name] = None
    return {kind: list(names) for kind, names in found.items()}


def real_data() -> None:
    print_header("Serious notes on real data", ["Data", "Columns", "Serious notes"])
    for name, frame in data_sets():
        found = [f"`{kind}`: {', '.join(names)}" for kind, names in serious_notes(frame).items()]
        print_row([name, len(list(columns_of(frame))), "; ".join(found) or "none"])


def false_alarms(samples: int) -> None:
    print_header(
        f"Notes on {samples:,} normal samples of 100", ["Statistic", "Any note", "By kind"]
    )
    pairs = ["correlation", "spearman", "y ~ x"]
    for statistic in ["mean", "median", "sd", "variance", "skewness", "iqr", *pairs]:
        population = bw.population("correlated" if statistic in pairs else "normal")
        results = (
            bw.bootstrap(population, statistic, n=100, B=2_000, seed=i) for i in range(samples)
        )
        kinds = [{note.kind for note in result.notes} for result in results]
        counts = Counter(kind for found in kinds for kind in found)
        each = ", ".join(f"`{kind}` {count / samples:.2%}" for kind, count in counts.most_common())
        print_row(
            [f"`{statistic}`", f"{np.mean([bool(found) for found in kinds]):.2%}", each or "none"]
        )


def _series(rho: float, n: int, rng: np.random.Generator) -> np.ndarray:
    return np.asarray(lfilter([1], [1, -rho], rng.normal(size=n + 1_000))[-n:])


def _groups(count: int, size: int, spread: float, rng: np.random.Generator) -> np.ndarray:
    return np.repeat(rng.normal(0, spread, count), size) + rng.normal(size=count * size)


ORDERS: dict[str, Callable[[np.random.Generator], np.ndarray]] = {
    "2 groups of 20": partial(_groups, 2, 20, 2),
    "3 groups of 50": partial(_groups, 3, 50, 2),
    "8 groups of 100": partial(_groups, 8, 100, 2),
    "4 groups of 30, each sorted": lambda rng: np.sort(
        _groups(4, 30, 1, rng).reshape(4, -1)
    ).ravel(),
    "200 rows sorted by a correlated column": lambda rng: (
        np.sort(rng.normal(size=200)) + rng.normal(0, 0.5, 200)
    ),
    "AR(1) 0.5, 100 rows": partial(_series, 0.5, 100),
    "AR(1) 0.8, 50 rows": partial(_series, 0.8, 50),
    "AR(1) 0.8, 100 rows": partial(_series, 0.8, 100),
    "AR(1) 0.99, 1,000 rows": partial(_series, 0.99, 1_000),
    "60 runs of 5": partial(_groups, 60, 5, 1),
    "30 runs of 20": partial(_groups, 30, 20, 1),
}


def _has(kind: str, result: bw.Result) -> bool:
    return any(note.kind == kind for note in result.notes)


def row_orders(samples: int) -> None:
    print_header(f"The order of rows, in {samples:,} samples", ["Rows", "`serial_dependence`"])
    rng = np.random.default_rng(SEED)
    for name, draw in ORDERS.items():
        results = (bw.bootstrap(draw(rng), B=200, seed=i) for i in range(samples))
        print_row([name, f"{np.mean([_has('serial_dependence', r) for r in results]):.1%}"])


def persistence(samples: int) -> None:
    columns = ["AR(1)", "Rows", "Coverage", "`persistent_series`"]
    print_header(f"The mean under bw.blocks(), in {samples:,} samples", columns)
    rng = np.random.default_rng(SEED)
    cases = [(0, 40), (0.5, 100), (0.7, 250), (0.8, 500), (0.8, 100), (0.95, 200), (0.95, 1_000)]
    for rho, n in [*cases, (0.99, 1_000)]:
        outcomes = []
        for seed in range(samples):
            result = bw.bootstrap(_series(rho, n, rng), scheme=bw.blocks(), B=1_000, seed=seed)
            low, high = result.interval()
            outcomes.append((low <= 0 <= high, _has("persistent_series", result)))
        print_row([rho, f"{n:,}", *(f"{share:.1%}" for share in np.mean(outcomes, axis=0))])


def main() -> None:
    simulated = {"normal": false_alarms, "order": row_orders, "persistence": persistence}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sections", nargs="*", default=["real", *simulated])
    parser.add_argument("--samples", type=int, default=1_000)
    arguments = parser.parse_args()
    warnings.simplefilter("ignore", bw.BootstrapWarning)
    if "real" in arguments.sections:
        real_data()
    for name, section in simulated.items():
        if name in arguments.sections:
            section(arguments.samples)


if __name__ == "__main__":
    main()
