"""The rows behind a term and how resamples weigh them, for pictures of the data."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from bootwidget.basics.arrays import Floats, Ints
from bootwidget.basics.seeds import Purpose, stream
from bootwidget.cells.cell import Cell
from bootwidget.data.table import UNNAMED
from bootwidget.data.value_type import ValueType
from bootwidget.data.values import is_binary, is_missing, kind_of, numbers
from bootwidget.engine.plan import Plan
from bootwidget.engine.run import Run
from bootwidget.intervals.term import Term
from bootwidget.statistics.regression.formula import Regression
from bootwidget.statistics.regression.prediction import Prediction

MOST_SHOWN = 30
_ROWS_TO_RESAMPLE = 3_000_000


@dataclass(frozen=True, eq=False)
class Variable:
    """A column that can be drawn."""

    name: str
    value_type: ValueType
    values: Floats
    """One for each row of the clean data."""


def variables(plan: Plan) -> list[Variable]:
    """The one or two columns that can stand for the data, in the order x, y; or none."""
    statistic, table = plan.statistic, plan.sample.table
    if isinstance(statistic, Regression):
        design, y = plan.prepared.columns
        response = Variable(statistic.response, ValueType(), y)
        if plan.prepared.terms[:-1] == ("Intercept",):
            return [Variable(plan.prepared.terms[1], ValueType(), design[1]), response]
        return [response]
    columns = table.columns.values()
    if statistic.family == "proportion" and any(kind_of(x[:1_000]) == "category" for x in columns):
        title = f"1 if the row counts toward the {plan.prepared.subject}"
        return [Variable(title, ValueType(), plan.prepared.columns[0])]
    if len(columns) > 2 or any(
        is_missing(x).any() or kind_of(x[:1_000]) == "category" for x in columns
    ):
        return []
    if any(x.dtype.kind == "f" and np.isinf(x).any() for x in columns):
        return []
    found, counterparts = [], plan.sample.counterparts
    for name in table.names:
        values, value_type = numbers(table, name)
        both = filter(lambda each: each not in (UNNAMED, None), (name, counterparts.get(name)))
        found.append(Variable(" or ".join(map(str, both)), value_type, values))
    return found[::-1] if statistic.family == "ratio" else found


@dataclass(frozen=True, eq=False)
class Part:
    """One sample or arm of a term."""

    label: str
    cell: Cell
    members: Ints
    """Its rows, counted within the cell."""
    sampling_weights: Floats
    rows: Ints
    """The same rows, counted within the clean data."""

    @property
    def copies(self) -> Floats:
        """How many rows each stands for under `counts=`."""
        copies = self.cell.layout.copies
        return np.ones(len(self.rows)) if copies is None else copies[self.members]

    @property
    def weights(self) -> Floats:
        """What each row weighs in the estimate."""
        return self.copies * self.sampling_weights


def parts(term: Term) -> list[Part]:
    """The term's sample, or its first two arms."""
    found = [(arm.label, arm.cell, arm.members()) for arm in term.arms]
    found = found or [(cell.label, cell, np.arange(cell.rows)) for cell in term.cells[:2]]
    weights, made = term.estimand.design.weights, []
    for label, cell, members in found:
        rows = cell.source_rows(members)
        own = np.ones(len(rows)) if weights is None else weights[rows]
        made.append(Part(label, cell, members, own, rows))
    return made


def drawn_rows(run: Run, cell: Cell, replicate: int) -> Ints | None:
    """The rows of the cell in the run's own replicate, if the scheme draws rows."""
    units = run.draws.picks(run.plan.cells.index(cell), replicate)
    return None if units is None else cell.layout.rows_of(units)


def _example_copies(run: Run, cell: Cell, rng: np.random.Generator) -> Floats | None:
    """How often each of the cell's rows comes up in a resample, if resamples are made of rows."""
    layout, copies = cell.layout, cell.layout.copies
    if copies is not None and layout.counted:
        strata = zip(layout.stratum_stretches(), layout.sizes.tolist(), strict=True)
        drawn = [
            rng.multinomial(max(1, round(layout.fraction * size)), copies[rows] / size)
            for rows, size in strata
        ]
        return np.concatenate(drawn).astype(np.float64)
    if run.plan.scheme.draws_units and layout.crossing is None:
        units: Ints | None = layout.pick(rng, 1)[0]  # the run's own sampler may list no rows
    else:
        units = run.plan.samplers[run.plan.cells.index(cell)].picks(rng, 1, 0)
    if units is None:
        return None
    times = np.bincount(layout.rows_of(units), minlength=cell.rows).astype(np.float64)
    return times if copies is None else times * copies


def example_weights(run: Run, part: Part) -> list[Floats]:
    """What each of the part's rows weighs in a few resamples: fewer for many rows."""
    cell, number = part.cell, run.plan.cells.index(part.cell)
    rng = stream(run.seed, Purpose.SIMULATION, 0, number)
    examples = []
    for _ in range(int(np.clip(_ROWS_TO_RESAMPLE // cell.rows, 1, MOST_SHOWN))):
        if (copies := _example_copies(run, cell, rng)) is not None:
            examples.append(copies[part.members] * part.sampling_weights)
    return examples


def ecdfs(values: Floats, weights: list[Floats], grid: Floats) -> Floats:
    """(sets of weights, grid): the share at or below each point."""
    places = np.searchsorted(grid, values)
    totals = np.cumsum([np.bincount(places, w, len(grid) + 1) for w in weights], axis=1)
    return np.asarray(totals[:, :-1] / totals[:, -1:])


def has_fits(plan: Plan, pair: list[Variable]) -> bool:
    if len(pair) != 2 or plan.statistic.black_box or isinstance(plan.statistic, Prediction):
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
        outputs = np.flatnonzero(plan.cell_of_output == plan.cells.index(part.cell))
        coefficients = np.column_stack([plan.outputs[outputs], run.draws.table(outputs, count)])
        line = coefficients[0][:, None] + coefficients[1][:, None] * grid
        return np.asarray(expit(line) if statistic.binary_response else line)
    x, y = (variable.values[part.rows] for variable in pair)
    found = []
    examples = example_weights(run, part) if count else []
    for weights in (part.weights, *filter(np.any, examples)):
        x_mean, y_mean = (np.average(values, weights=weights) for values in (x, y))
        slope: Floats | np.floating = y_mean / x_mean
        if statistic.family != "ratio":
            centred = (x - x_mean) / (span := np.ptp(x))
            weighed = weights * centred
            slope = weighed @ (y - y_mean) / (weighed @ centred) / span
        found.append(y_mean + slope * (grid - x_mean))
    return np.array(found)


def spread_over(count: int, most: int) -> Ints:
    """At most `most` places, evenly spread."""
    return np.linspace(0, count - 1, min(count, most)).round().astype(np.intp)


def row_numbers(run: Run) -> Variable:
    return Variable("row", ValueType(), np.arange(len(run.plan.sample.table), dtype=np.float64))
