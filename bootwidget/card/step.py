"""One replicate of the run, for the browser to animate: the sample's rows, and which were drawn."""

import numpy as np

from bootwidget.basics.arrays import Floats
from bootwidget.engine.run import Run
from bootwidget.intervals.distribution import Distribution
from bootwidget.plots.digits import Digits
from bootwidget.plots.figure import Axis, Json
from bootwidget.studies import resamples
from bootwidget.studies.resamples import Part, Variable, row_numbers, spread_over

MOST_DOTS = 120
_MOST_ROWS = 1_000_000
_DOT_SIZES = 0.5, 1.6
"""The least and the greatest width of a weighted dot, as a multiple of the usual one."""


def digits_for(variable: Variable, values: Floats) -> Digits:
    """As few as write every value in full, up to four across their range."""
    size = float(np.abs(values).max())
    spread = float(np.ptp(values)) or size or 1.0
    if variable.value_type.kind == "date":
        return Digits(variable.value_type, size, spread / 10)
    unit = Digits(variable.value_type, size, spread).unit
    finest = int(np.floor(np.log10(spread / unit))) - 3
    steps = [unit * 10.0**power for power in range(max(0, finest), finest - 1, -1)]
    whole = (s for s in steps if np.allclose(values / s, np.round(values / s), rtol=0, atol=1e-6))
    return Digits(variable.value_type, size, next(whole, steps[-2:][0]), figures=1)


def axis_for(variable: Variable, values: Floats, digits: Digits) -> Axis:
    axis = Axis.around(variable.value_type, values, variable.name, most=7)
    if len(distinct := np.unique(values)) > 2:
        return axis
    # Two values, such as 0 and 1, are marked themselves, with space round them for their stacks.
    margin = 0.5 * (axis.high - axis.low)
    ticks = [(value, digits(value)) for value in distinct.tolist()]
    return Axis(axis.low - margin, axis.high + margin, ticks, variable.name)


def _why_no_rows(one: Distribution, part: Part) -> str:
    resampling = one.estimand.resampling
    if not resampling.draws_units:
        return f"made by {resampling.label}"
    if part.cell.layout.counted:
        return f"new counts were drawn for the table's {one.rows[0]:,} rows, and no single rows"
    if resampling.shortcut:
        return "its sums came from the one-pass approximation, which draws no single rows"
    return "drawn by a shortcut that lists no rows"


def step(run: Run, one: Distribution, variables: list[Variable], number: int) -> Json:
    """The dots of replicate `number`, counted from 1. `draws` holds places among the dots."""
    variables = variables or [row_numbers(run)]
    parts = resamples.parts(one.terms[0])
    paired = one.estimand.design.pair is not None and len(parts) == 2
    empty: Json = {"number": number, "dots": [], "draws": [], "axes": [], "arms": []}
    total = sum(len(part.rows) for part in parts)
    if total > _MOST_ROWS:
        return empty | {"caption": f"{total:,} rows are too many to show"}
    picked = {part.cell: resamples.drawn_rows(run, part.cell, number - 1) for part in parts}
    rows: list[int] = []
    arms: list[int] = []
    draws: list[int] = []
    weights: list[float] = []
    left_out = 0.0
    for arm, part in enumerate(parts):
        if (drawn := picked[part.cell]) is None:
            return empty | {"caption": _why_no_rows(one, part)}
        left_out += part.copies[~np.isin(part.members, drawn)].sum()
        shown = spread_over(len(part.rows), MOST_DOTS // len(parts))
        members = part.members[shown]
        draws += (len(rows) + np.searchsorted(members, drawn[np.isin(drawn, members)])).tolist()
        rows += part.rows[shown].tolist()
        weights += part.weights[shown].tolist()
        arms += [arm] * len(shown)
    columns = [variable.values[rows] for variable in variables]
    digits = list(map(digits_for, variables, columns))
    axes = list(map(axis_for, variables, columns, digits))
    positions = np.transpose(list(map(Axis.place, axes, columns))).tolist()
    texts = zip(*map(map, digits, columns), strict=True)
    noun, rows_in_each = ("pairs", len(parts)) if paired else ("rows", 1)
    available = sum(part.copies.sum() for part in parts)
    caption = f"{left_out / rows_in_each:,.0f} of {available / rows_in_each:,.0f} {noun} left out"
    caption += f"; {len(rows) // rows_in_each} shown" * (len(rows) < total)
    if paired:  # the two rows of a pair fly together
        draws = np.reshape(draws, (2, -1)).T.ravel().tolist()
    sizes = np.sqrt(np.divide(weights, np.mean(weights) or 1)).clip(*_DOT_SIZES).round(2).tolist()
    caption += "; sized by weight" * bool(np.ptp(sizes))
    return empty | {
        "dots": [
            {"at": at, "text": ", ".join(text), "arm": arm, "size": size}
            for at, text, arm, size in zip(positions, texts, arms, sizes, strict=True)
        ],
        "draws": draws,
        "paired": paired,
        "axes": [axis.to_json() for axis in axes],
        "arms": [part.label if len(parts) > 1 else "" for part in parts],
        "caption": caption,
    }
