"""The Convergence and Diagnostics tabs."""

import numpy as np
from scipy.special import ndtr, ndtri

from bootwidget.card.job import limits_if_ready
from bootwidget.card.tabs.panel import LEAST_RESAMPLES, panel
from bootwidget.data.value_type import ValueType
from bootwidget.intervals.distribution import Distribution
from bootwidget.intervals.limits import ConfidenceLimits, tails
from bootwidget.plots.digits import percent
from bootwidget.plots.figure import Axis, Figure, Json, Mark, dots, lines
from bootwidget.plots.notation import Notation

_CHECKPOINTS = 28
_MOST_INFLUENCES = 500


def convergence(
    one: Distribution, limits: ConfidenceLimits, level: float, goal: int, notation: Notation
) -> Json:
    method = limits.methods[0]
    grid = np.geomspace(LEAST_RESAMPLES / 2, goal, _CHECKPOINTS).round()
    counts = np.unique([*grid[grid < one.B], one.B]).astype(np.intp)
    table = np.full((len(counts), 5), np.nan)
    for row, count in zip(table, counts.tolist(), strict=True):
        earlier = one if count == one.B else one.first(count)
        if limits_then := limits_if_ready(earlier, method.name):
            row[:4] = [*limits_then.endpoints(tails(level))[0], *limits_then.mc_se(tails(level))[0]]
        row[4] = earlier.se[0]
    endpoints, halos, se = table[:, :2].T, 2 * table[:, 2:4].T, table[:, 4]
    x = np.log10(counts)
    powers = range(1, len(str(goal)))
    marked = [(float(k), f"{10**k:,}" if k < 4 else f"{10 ** (k - 3):,}k") for k in powers]
    x_axis = Axis(1, float(np.log10(goal)), marked, "Resamples")
    marks = []
    for endpoint, halo in zip(endpoints, halos, strict=True):
        known = np.isfinite(endpoint + halo)
        outline = np.concatenate([(endpoint + halo)[known], (endpoint - halo)[known][::-1]])
        marks.append(Mark("area", np.concatenate([x[known], x[known][::-1]]), outline, opacity=0.2))
        marks.append(lines(x[known], endpoint[known], width=2))
    marks.append(lines([x_axis.low, x_axis.high], one.estimate[0], "ink", width=1))
    late = slice(len(counts) // 3, None)
    extent = [
        *(endpoints + halos)[:, late].ravel(),
        *(endpoints - halos)[:, late].ravel(),
        one.estimate[0],
    ]
    share = halos[:, -1].max() / 2 / np.ptp(endpoints[:, -1])
    caption = "Where the lines flatten, more resamples change little."
    if 0 < share < np.inf:
        caption += (
            f" Another seed would move an endpoint by about {percent(share, 2)} of the width."
        )
    return panel(
        caption,
        Figure(
            f"Endpoints, {percent(level, 4)} {method.label}",
            x_axis,
            Axis.around(notation, extent, most=7),
            marks,
        ),
        Figure(
            "Standard error",
            x_axis,
            Axis.around(notation.difference, [*se, 0.8 * se[-1], 1.2 * se[-1]]),
            [lines(x, se, width=2)],
        ),
    )


def _normal_quantiles(one: Distribution, notation: Notation) -> Figure:
    valid = int(one.B - one.failed[0])
    farthest = -float(ndtri(0.5 / max(valid, 2)))
    ranks = np.unique((ndtr(np.linspace(-farthest, farthest, 120)) * valid).astype(np.intp))
    z = ndtri((ranks + 0.5) / valid)
    values = one.sorted.values[0, ranks]
    line = one.estimate[0] + one.bias[0] + one.se[0] * np.array([-farthest, farthest])
    return Figure(
        "Replicates against a normal",
        Axis.around(ValueType(), z, "Normal quantile"),
        Axis.around(notation, values),
        [lines([-farthest, farthest], line, "other", dashed=True), dots(z, values, width=4)],
    )


def _influence(one: Distribution, notation: Notation) -> tuple[Figure, str]:
    parts = [part for part in one.influences or () if len(part.terms)]
    values = np.concatenate([part.of(0) for part in parts])
    size = np.abs(values)
    largest = int(size.argmax())
    noun = one.estimand.unit_noun
    shown = np.arange(0, len(values), -(-len(values) // _MOST_INFLUENCES))
    if len(shown) < len(values):
        shown = np.union1d(shown, np.argpartition(size, -100)[-100:])
    caption = ""
    if not all(part.by_unit for part in parts):
        noun = f"group of {noun}s"
    elif size[largest] > 0:
        starts = np.cumsum([0, *(part.groups.units for part in parts)])
        which = int(np.searchsorted(starts, largest, "right")) - 1
        label = one.estimand.unit_label(parts[which].cell, largest - int(starts[which]))
        share = 1 / np.square(values / size[largest]).sum()
        caption = f"{label} has the most influence, with {percent(share, 2)} of the variance."
    x_axis = Axis.around(ValueType(), [0, len(values) - 1], f"{noun.capitalize()}, in order", 4)
    marks = [
        lines(shown[:, None], np.column_stack([0 * shown, values[shown]]), opacity=0.35, width=1),
        dots(shown, values[shown], width=4),
        dots(largest, values[largest], "other", 7),
    ]
    y_axis = Axis.around(notation.difference, [0, values.min(), values.max()])
    return Figure(f"Influence of each {noun}", x_axis, y_axis, marks), caption


def diagnostics(one: Distribution, notation: Notation) -> Json:
    caption = "A bend away from the dashed line means skew or heavy tails."
    if not one.influences:
        return panel(caption, _normal_quantiles(one, notation))
    influence, remark = _influence(one, notation)
    return panel(f"{caption} {remark}", _normal_quantiles(one, notation), influence)
