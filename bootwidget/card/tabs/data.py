"""Pictures of the data: their distribution among resamples', and the fan of fits."""

from dataclasses import replace

import numpy as np

from bootwidget.analysis.request import Request
from bootwidget.basics.arrays import Floats
from bootwidget.card.tabs.panel import panel
from bootwidget.engine.run import Run
from bootwidget.intervals.distribution import Distribution
from bootwidget.plots.figure import Axis, Figure, Json, Mark, Tone, dots, lines
from bootwidget.studies import resamples
from bootwidget.studies.resamples import Part, Variable, spread_over

TONES: tuple[Tone, ...] = ("accent", "other")
_MOST_DOTS = 400
_GRID = 160


def _steps(grid: Floats, shares: Floats, tone: Tone, **style: object) -> Mark:
    """Step functions, without the points at which none of them moves."""
    moves = np.concatenate([[True], np.diff(shares, axis=1).any(axis=0)])
    moves[-1] = True
    x, y = np.repeat(grid[moves], 2)[1:], np.repeat(shares[:, moves], 2, axis=1)[:, :-1]
    return lines(x, y, tone, **style)


def _distribution_figure(
    variable: Variable, parts: list[Part], weights: list[list[Floats]], request: Request
) -> Figure:
    samples = [variable.values[part.rows] for part in parts]
    distributions = [each.distribution() for each in request.populations if each.distribution]
    extents = [
        np.quantile(sample[:: len(sample) // 100_000 + 1], [0.001, 0.999]) for sample in samples
    ]
    # A population fixes the axis, so that only the curves move as n grows.
    x_axis = Axis.around(
        variable.value_type, [each.ppf([0.003, 0.99]) for each in distributions] or extents, most=6
    )
    grid = np.linspace(x_axis.low, x_axis.high, _GRID)
    faint_lines, solid_lines = [], []
    for part, sample, own, tone in zip(parts, samples, weights, TONES, strict=False):
        shares = resamples.ecdfs(sample, [part.weights, *own], grid)
        name = "Resamples" if len(parts) == 1 else ""
        faint_lines += (
            [_steps(grid, shares[1:], tone, width=1, opacity=0.22, name=name)] if own else []
        )
        solid: Tone = "ink" if len(parts) == 1 else tone
        solid_lines.append(_steps(grid, shares[:1], solid, width=2, name=part.label or "Sample"))
    if distributions:
        truth = [each.cdf(grid) for each in distributions]
        solid_lines.append(lines(grid, truth, "truth", width=2, dashed=True, name="Population"))
    y_axis = Axis(-0.03, 1.03, [(0, "0"), (0.5, "50%"), (1, "100%")])
    return Figure(variable.name or "The data", x_axis, y_axis, faint_lines + solid_lines)


def data_tab(run: Run, one: Distribution, variables: list[Variable], request: Request) -> Json:
    if not variables:
        return panel("To see the data here, name one or two numeric columns in columns=.")
    parts = resamples.parts(one.terms[0])
    weights = [resamples.example_weights(run, part) for part in parts]
    design = one.estimand.design
    share = "share" if design.weights is None else "weighted share"
    caption = f"The {share} of rows at or below each value."
    if weights[0]:
        caption += " Resamples vary about the sample as samples vary about the population."
    figures = [_distribution_figure(each, parts, weights, request) for each in variables]
    if design.pair and len(variables) == 1 and len(parts) == 2:
        change = _differences(variables[0], *parts)
        pairs, no_truth = replace(parts[0], label=""), replace(request, populations=())
        figures.append(_distribution_figure(change, [pairs], weights[:1], no_truth))
    return panel(caption, *figures)


def _differences(variable: Variable, arm: Part, baseline: Part) -> Variable:
    """Each pair's, at its row in the arm. Both arms hold their pairs in the same order."""
    values = np.zeros(len(variable.values))
    values[arm.rows] = variable.values[arm.rows] - variable.values[baseline.rows]
    name = f"{arm.label} − {baseline.label}, within each pair"
    return Variable(name, variable.value_type.difference, values)


class Fan:
    """The scatter of two columns, with the fit to each of a few resamples."""

    def __init__(self, run: Run, one: Distribution, pair: list[Variable], count: int) -> None:
        parts = resamples.parts(one.terms[0])
        shown = [part.rows[spread_over(len(part.rows), _MOST_DOTS // len(parts))] for part in parts]
        x, y = (Axis.around(v.value_type, v.values[np.concatenate(shown)], v.name, 4) for v in pair)
        self._axes, self._grid = (x, y), np.linspace(x.low, x.high, 25)
        self._title = pair[1].name or "Fits"
        self._dots = [
            dots(
                pair[0].values[rows],
                pair[1].values[rows],
                tone,
                4 if len(rows) > 50 else 6,
                opacity=0.6,
            )
            for rows, tone in zip(shown, TONES if len(parts) > 1 else ("muted",), strict=False)
        ]
        self._fits = [(p, resamples.fits(run, p, pair, self._grid, count)) for p in parts]

    def figure(self, count: int) -> Figure:
        marks = []
        for (part, fits), tone in zip(self._fits, TONES, strict=False):
            alone = len(self._fits) == 1
            if len(fan := fits[1 : 1 + count]):
                name = "Resampled fits" if alone else ""
                marks.append(lines(self._grid, fan, tone, width=1, opacity=0.35, name=name))
            name = "" if alone else part.label
            marks.append(lines(self._grid, fits[0], "ink" if alone else tone, name=name))
        return Figure(self._title, *self._axes, [*self._dots, *marks])
