"""The coverage of `method="auto"` beside BCa's. Prints the tables of docs/choosing-an-interval.md.

python benchmarks/coverage_table.py [tuned] [held_out] [--simulations 4000]
"""

import argparse
import warnings
from concurrent.futures import Executor, ProcessPoolExecutor
from typing import Any

import numpy as np
from coverage_cases import HELD_OUT, TUNED, Case
from timing import print_header, print_row

import bootwidget as bw

SEED = 2027


def _row(case: Case, simulations: int, executor: Executor) -> tuple[float, float, float]:
    """Prints the case. Returns the coverage of auto and of BCa, and the ratio of their widths."""
    population = bw.population(case.source, case.truth)
    settings: Any = {"n": case.n, "seed": SEED, **case.options}
    pick = bw.bootstrap(population, case.statistic, **settings).summary().method.iloc[-1]
    methods = ["auto", "percentile"] + ["bca"] * ("scheme" not in case.options)
    table = bw.coverage(
        population,
        case.statistic,
        methods=methods,
        simulations=simulations,
        executor=executor,
        **settings,
    ).summary()
    auto, bca = table.loc["auto"], table.reindex(["bca"]).iloc[0]
    shares = (
        auto.coverage,
        auto.miss_low,
        auto.miss_high,
        bca.coverage,
        table.coverage["percentile"],
    )
    cells = [f"{100 * share:.1f}" for share in shares] + [f"{auto.width / bca.width:.2f}"]
    print_row([case.name, case.n, pick, *(cell.replace("nan", "n/a") for cell in cells)])
    return auto.coverage, bca.coverage, auto.width / bca.width


def cases_table(title: str, cases: list[Case], simulations: int) -> None:
    columns = [
        "Case",
        "n",
        "Pick",
        "auto",
        "Miss low",
        "Miss high",
        "BCa",
        "Percentile",
        "Width ÷ BCa's",
    ]
    print_header(title, columns)
    with ProcessPoolExecutor() as executor:
        auto, bca, width = np.array([_row(case, simulations, executor) for case in cases]).T
    distance, both = 100 * np.abs(auto - 0.95), ~np.isnan(bca)
    bca_distance = 100 * np.abs(bca[both] - 0.95).mean()
    under = [case.name for case, covered in zip(cases, auto, strict=True) if covered < 0.9]
    print(
        f"\nMean distance from 95%: {distance.mean():.2f} points over all {len(cases)} cases. On "
        f"the {both.sum()} where BCa applies: {distance[both].mean():.2f} against its "
        f"{bca_distance:.2f} ({distance[both].mean() / bca_distance:.0%}), with a median width "
        f"{np.median(width[both]):.2f} times its. Under 90%: {'; '.join(under) or 'none'}."
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sections", nargs="*", default=["tuned", "held_out"])
    parser.add_argument("--simulations", type=int, default=4_000)
    arguments = parser.parse_args()
    warnings.simplefilter("ignore", bw.BootstrapWarning)
    if "tuned" in arguments.sections:
        cases_table("Cases that the rule was chosen on", TUNED, arguments.simulations)
    if "held_out" in arguments.sections:
        cases_table("Cases that it was only tried on", HELD_OUT, arguments.simulations)


if __name__ == "__main__":
    main()
