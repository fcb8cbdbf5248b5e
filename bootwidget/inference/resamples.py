"""The rows behind a term and how resamples weigh them, for pictures of the data."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from bootwidget.core.arrays import Floats, Ints
from bootwidget.core.data.table import UNNAMED
from bootwidget.core.data.units import Unit
from bootwidget.core.data.values import gaps, is_binary, kind_of, numbers
from bootwidget.core.engine.plan import Plan
from bootwidget.core.engine.run import Run
from bootwidget.core.methods.distribution import Distribution
from bootwidget.core.seeds import Purpose, stream
from bootwidget.core.statistics.formula import Regression

MOST_SHOWN = 30
_ROWS_TO_RESAMPLE = 3_000_000


@dataclass(frozen=True, eq=False)
class Variable:
    name: str
    unit: Unit
    values: Floats
    """One for each row of the clean data."""


def variables(plan: Plan) -> list[Variable]:
    """The one or two columns that can stand for the data, in the order x, y; or none."""
    statistic, table = plan.statistic, plan.sample.table
    if isinstance(statistic, Regression):
        design, y = plan.reading.columns
        response = Variable(statistic.formula.split("~")[0].strip(), Unit(), y)
        if plan.reading.terms[:-1] == ("Intercept",):
            return [Variable(plan.reading.terms[1], Unit(), design[1]), response]
        return [response]
    columns = table.columns.values()
    if len(columns) > 2 or any(gaps(x).any() or kind_of(x[:1_000]) == "category" for x in columns):
        return []
    if any(x.dtype.kind == "f" and np.isinf(x).any() for x in columns):
        return []
    found = []
    for name in table.names:
        values, unit = numbers(table, name)
        found.append(Variable("" if name == UNNAMED else str(name), unit, values))
    return found[::-1] if statistic.family == "ratio" else found


@dataclass(frozen=True, eq=False)
class Part:
    """One sample or arm of a term."""

    label: str
    cell: int
    members: Ints
    """Its rows, counted within the cell."""
    rows: Ints
    """The same rows, counted within the clean data."""


def parts(one: Distribution) -> list[Part]:
    """The term's sample, or its first two arms."""
    plan, found = one.plan, []
    numbers = one.cells if one.derived else plan.cells_of_terms[:, one.terms[0]]
    for number in numbers.tolist():
        cell = plan.cells[number]
        members = np.arange(cell.rows)
        rows, arms = cell.source_rows(members), plan.design.compare
        if arms and plan.arms_share_cell and not one.derived:
            for code in plan.shared_arms(one.terms[0]):
                own = arms.codes[rows] == code
                found.append(Part(arms.label(code), number, members[own], rows[own]))
        else:
            found.append(Part(cell.label, number, members, rows))
    return found[:2]


def drawn_rows(run: Run, cell: int, replicate: int) -> Ints | None:
    """The rows of the cell in the run's own replicate, if the scheme draws rows."""
    units = run.draws.picks(cell, replicate)
    return None if units is None else run.plan.cells[cell].layout.rows_of(units)


def example_weights(run: Run, part: Part) -> list[Ints]:
    """How often each of the part's rows comes up in a few resamples: fewer for many rows."""
    cell = run.plan.cells[part.cell]
    rng = stream(run.seed, Purpose.SIMULATION, 0, part.cell)
    examples = []
    for _ in range(int(np.clip(_ROWS_TO_RESAMPLE // cell.rows, 1, MOST_SHOWN))):
        if (units := cell.sampler.picks(rng, 1, 0)) is not None:
            counts = np.bincount(cell.layout.rows_of(units), minlength=cell.rows)
            examples.append(counts[part.members])
    return examples


def ecdfs(values: Floats, weights: list[Ints], grid: Floats) -> Floats:
    """(1 + resamples, grid): the share at or below each point, in the sample and each resample."""
    places = np.searchsorted(grid, values)
    totals = np.cumsum([np.bincount(places, w, len(grid) + 1) for w in (None, *weights)], axis=1)
    return np.asarray(totals[:, :-1] / totals[:, -1:])


def has_fits(plan: Plan, pair: list[Variable]) -> bool:
    if len(pair) != 2 or plan.cells[0].model.opaque:
        return False
    if isinstance(plan.statistic, Regression):
        return not plan.design.shared_clusters
    return plan.statistic.family == "ratio" or not is_binary(pair[0].values)


def fits(run: Run, part: Part, pair: list[Variable], grid: Floats, count: int) -> Floats:
    """(1 + resamples, grid): the fit to the part and to some resamples.

    A regression's are its first `count` replicates. Otherwise they are least-squares lines, or for
    a ratio lines through the origin.
    """
    plan, statistic = run.plan, run.plan.statistic
    if isinstance(statistic, Regression):
        sides, terms = (places[:2] for places in np.nonzero(plan.cells_of_terms == part.cell))
        replicates = run.draws.sides(count, terms)[sides[0]]
        coefficients = np.column_stack([plan.outputs[plan.sides[sides, terms]], replicates])
        line = coefficients[0][:, None] + coefficients[1][:, None] * grid
        return np.asarray(expit(line) if statistic.binary_response else line)
    x, y = (variable.values[part.rows] for variable in pair)
    found = []
    for weights in (None, *(example_weights(run, part) if count else ())):
        x_mean, y_mean = (np.average(values, weights=weights) for values in (x, y))
        slope: Floats | np.floating = y_mean / x_mean
        if statistic.family != "ratio":
            centred = (x - x_mean) / (span := np.ptp(x))
            weighed = centred if weights is None else weights * centred
            slope = weighed @ (y - y_mean) / (weighed @ centred) / span
        found.append(y_mean + slope * (grid - x_mean))
    return np.array(found)
