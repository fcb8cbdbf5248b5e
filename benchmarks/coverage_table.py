"""How the default interval fares in simulation. Prints the tables of docs/evidence.md.

python benchmarks/coverage_table.py [tuned] [held_out] [hard] [scores] [designs] [power]
    [--simulations 4000]
"""

import argparse
import re
import warnings
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from coverage_cases import ARMS, HELD_OUT, TUNED, Case, own_mean, two_groups
from design_cases import DESIGNS
from hard_cases import HARD, sparse_arms, treated_clusters
from scipy import stats
from score_cases import SCORES
from timing import print_header, print_row

import bootwidget as bw
from bootwidget.analysis.request import Request
from bootwidget.studies.simulation import SIMULATED_B, Simulation

SEED = 2027
LEVELS = np.array([0.95, 0.99, 0.999, 0.9])
"""An interval leaves out the truth just when its test rejects it. 90% gives one-sided bounds."""
_RUNS_FOR_NOTES = 100
_EVERY_CASE = [*TUNED, *HELD_OUT, *HARD, *SCORES, *DESIGNS]


@dataclass(frozen=True)
class Outcome:
    pick: str
    coverage: float
    bca: float
    bounds: tuple[float, float]
    """The coverage of the one-sided lower and upper bounds."""
    rejected: Any
    """The share of runs in which the true value gets p < 0.05, 0.01 and 0.001."""
    widths: Any
    """The median and the 99th percentile of the width, over BCa's."""
    serious: float


def _results(case: Case, count: int) -> list[bw.Result]:
    population = bw.population(case.source, case.truth)
    run = partial(bw.bootstrap, population, case.statistic, n=case.n, B=SIMULATED_B, workers=1)
    with warnings.catch_warnings(action="ignore"):
        return [run(seed=SEED + i, **case.options) for i in range(count)]


def _outcome(simulations: int, number: int) -> Outcome:
    case = _EVERY_CASE[number]  # by number, since some cases cannot be pickled
    results = _results(case, _RUNS_FOR_NOTES)
    picks = [result.summary().method.iloc[-1] for result in results]
    settings = {"n": case.n, "B": SIMULATED_B, "seed": SEED, "workers": 1, **case.options}
    request = Request.make(bw.population(case.source, case.truth), case.statistic, **settings)
    has_bca = "scheme" not in case.options and not isinstance(case.options.get("cluster"), list)
    count = simulations // (4 if callable(case.statistic) and case.options else 1)
    simulation = Simulation(request, LEVELS, ["auto"] + ["bca"] * has_bca)
    list(simulation.extend(count))
    tally = simulation.tally(count)
    with np.errstate(invalid="ignore", divide="ignore"):
        widths = (tally.high - tally.low)[..., 0]
        auto, bca = np.nanquantile(widths, [0.5, 0.99], axis=1, method="lower").T[[0, -1]]
        ratios = auto / bca if has_bca else np.full(2, np.nan)
    return Outcome(
        max(picks, key=picks.count),
        tally.coverage[0, 0],
        tally.coverage[-1, 0] if has_bca else np.nan,
        (1 - tally.miss_low[0, 3], 1 - tally.miss_high[0, 3]),
        (tally.miss_low + tally.miss_high)[0, :3],
        ratios,
        float(np.mean([any(note.serious for note in result.notes) for result in results])),
    )


def _print_case(case: Case, found: Outcome) -> None:
    cells = [
        f"{100 * found.coverage:.1f}",
        f"{100 * found.bca:.1f}",
        " / ".join(f"{100 * share:.1f}" for share in found.bounds),
        " / ".join(f"{100 * share:.2f}" for share in found.rejected),
        " / ".join(f"{ratio:.2f}" for ratio in found.widths),
        f"{100 * found.serious:.0f}",
    ]
    print_row([case.name, case.n, found.pick, *(cell.replace("nan", "n/a") for cell in cells)])


def cases_table(title: str, cases: list[Case], simulations: int) -> None:
    columns = ["Case", "n", "Pick", "auto", "BCa", "Lower / upper bound"]
    columns += ["p < 0.05 / 0.01 / 0.001", "Width ÷ BCa's, median / 99th", "Serious note"]
    print_header(title, columns)
    outcomes = []
    with ProcessPoolExecutor() as executor:
        simulated_cases = executor.map(
            partial(_outcome, simulations), map(_EVERY_CASE.index, cases)
        )
        for case, found in zip(cases, simulated_cases, strict=True):
            _print_case(case, found)
            outcomes.append(found)
    auto, bca = 100 * np.array([(found.coverage, found.bca) for found in outcomes]).T
    both = ~np.isnan(bca)
    silent = [
        case.name
        for case, found in zip(cases, outcomes, strict=True)
        if found.coverage < 0.9 and found.serious <= 0.5
    ]
    rejected = 100 * np.mean([found.rejected for found in outcomes if found.serious <= 0.5], axis=0)
    print(
        f"\nMean distance from 95%: {np.abs(auto - 95).mean():.2f} points over all {len(cases)} "
        f"cases. On the {both.sum()} where BCa applies: {np.abs(auto[both] - 95).mean():.2f} "
        f"against its {np.abs(bca[both] - 95).mean():.2f}. Without a serious note in most runs, "
        "the truth gets p < 0.05, 0.01 and 0.001 in {:.2f}%, {:.2f}% and {:.2f}% of runs, and "
        f"these cover under 90%: {'; '.join(silent) or 'none'}.".format(*rejected)
    )


_NORMALS = two_groups(stats.norm(1), stats.norm(), 0.5)
_SKEWED = two_groups(stats.expon(scale=2), stats.expon(), 0.25)
POWER = [
    Case("mean 0.8, normal", stats.norm(0.8), "mean", 10),
    Case("function: mean 0.8, normal", stats.norm(0.8), own_mean, 10),
    Case("mean 0.3, normal", stats.norm(0.3), "mean", 100),
    Case("mean 0.5, exponential", stats.expon(-0.5), "mean", 20),
    Case("difference of 1, normal, 15 and 15", _NORMALS, "mean", 30, ARMS, 1.0),
    Case("difference of 1, skewed, 15 and 45", _SKEWED, "mean", 60, ARMS, 1.0),
    Case("sparse revenue, 3% against 1%", partial(sparse_arms, 0.01, 0.5, effect=3), "mean", 3_000,
         ARMS, 0.02),
    Case("5 treated clusters, effect 1.5", partial(treated_clusters, 5, effect=1.5), "x ~ arm", 30,
         {"cluster": "id"}, {"arm": 1.5}),
]  # fmt: skip


def _t_test(data: Any) -> float:
    """Student's test of one sample, or Welch's of two: of the clusters' means, if there are any."""
    if isinstance(data, np.ndarray):
        return stats.ttest_1samp(data, 0).pvalue
    rows = data.groupby("id").mean() if "id" in data else data
    return stats.ttest_ind(*(arm.x for _, arm in rows.groupby("arm")), equal_var=False).pvalue


def _power(simulations: int, number: int) -> list[str]:
    case = POWER[number]
    population = bw.population(case.source, case.truth)
    ours = [result[result.terms[-1]].test(0).pvalue for result in _results(case, simulations)]
    theirs = [_t_test(population.sample(case.n, SEED + i)) for i in range(simulations)]
    shares = (np.mean(np.less(p, alpha)) for alpha in (0.05, 0.01) for p in (ours, theirs))
    return [f"{100 * share:.0f}" for share in shares]


def power_table(simulations: int) -> None:
    print_header("Power", ["Case", "n", "auto at 5%", "t at 5%", "auto at 1%", "t at 1%"])
    with ProcessPoolExecutor() as executor:
        rows = executor.map(partial(_power, simulations), range(len(POWER)))
        for case, row in zip(POWER, rows, strict=True):
            print_row([case.name, case.n, *row])


def main() -> None:
    tables = {
        "tuned": ("Cases that the rule was chosen on", TUNED),
        "held_out": ("Cases that it was only tried on", HELD_OUT),
        "hard": ("Hard cases", HARD),
        "scores": ("Model scores and effect sizes", SCORES),
        "designs": ("Pairs, weights and counts", DESIGNS),
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sections", nargs="*", default=[*tables, "power"])
    parser.add_argument("--simulations", type=int, default=4_000)
    parser.add_argument("--only", default="", help="the cases whose name matches this pattern")
    arguments = parser.parse_args()
    for name, (title, cases) in tables.items():
        if name in arguments.sections:
            chosen = [case for case in cases if re.search(arguments.only, case.name)]
            cases_table(title, chosen, arguments.simulations)
    if "power" in arguments.sections:
        power_table(arguments.simulations // 4)


if __name__ == "__main__":
    main()
