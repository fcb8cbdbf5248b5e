"""One replicate of the run, for the browser to animate: the sample's rows, and which were drawn."""

import numpy as np

from bootwidget.basics.arrays import Floats
from bootwidget.card.tabs.data import row_numbers, spread_over
from bootwidget.engine.run import Run
from bootwidget.intervals.distribution import Distribution
from bootwidget.plots.digits import Digits
from bootwidget.plots.figure import Axis, Json
from bootwidget.studies import resamples
from bootwidget.studies.resamples import Variable

MOST_DOTS = 120
_MOST_ROWS = 1_000_000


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


def step(run: Run, one: Distribution, variables: list[Variable], number: int) -> Json:
    """The dots of replicate `number`, counted from 1. `draws` holds places among the dots."""
    variables = variables or [row_numbers(run)]
    parts = resamples.parts(one.terms[0])
    empty: Json = {"number": number, "dots": [], "draws": [], "axes": [], "arms": []}
    total = sum(len(part.rows) for part in parts)
    if total > _MOST_ROWS:
        return empty | {"caption": f"{total:,} rows are too many to show"}
    picked = {part.cell: resamples.drawn_rows(run, part.cell, number - 1) for part in parts}
    rows: list[int] = []
    arms: list[int] = []
    draws: list[int] = []
    left_out = 0
    for arm, part in enumerate(parts):
        if (drawn := picked[part.cell]) is None:
            return empty | {"caption": f"made by {one.estimand.resampling.label}"}
        left_out += int(np.count_nonzero(~np.isin(part.members, drawn)))
        shown = spread_over(len(part.rows), MOST_DOTS // len(parts))
        members = part.members[shown]
        draws += (len(rows) + np.searchsorted(members, drawn[np.isin(drawn, members)])).tolist()
        rows += part.rows[shown].tolist()
        arms += [arm] * len(shown)
    columns = [variable.values[rows] for variable in variables]
    digits = list(map(digits_for, variables, columns))
    axes = list(map(axis_for, variables, columns, digits))
    positions = np.transpose(list(map(Axis.place, axes, columns))).tolist()
    texts = zip(*map(map, digits, columns), strict=True)
    caption = f"{left_out:,} of {total:,} rows left out"
    return empty | {
        "dots": [
            {"at": at, "text": ", ".join(text), "arm": arm}
            for at, text, arm in zip(positions, texts, arms, strict=True)
        ],
        "draws": draws,
        "axes": [axis.to_json() for axis in axes],
        "arms": [part.label if len(parts) > 1 else "" for part in parts],
        "caption": caption + (f"; {len(rows)} shown" if len(rows) < total else ""),
    }
