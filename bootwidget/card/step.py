"""One replicate of the run, laid out for the browser to animate: where each dot starts and ends."""

import numpy as np

from bootwidget.basics.arrays import Floats, Ints
from bootwidget.card.tabs.data import row_numbers, spread_over
from bootwidget.engine.run import Run
from bootwidget.intervals.distribution import Distribution
from bootwidget.plots.digits import Digits
from bootwidget.plots.figure import SIZE, Axis, Json
from bootwidget.studies import resamples
from bootwidget.studies.resamples import Variable

_MOST_DOTS = 120
_MOST_ROWS = 1_000_000
_COLUMNS, _MOST_LANES = 48, 7
_FLOORS, _HEADROOM, _PITCH = (0.43, 0.95), 0.3, 0.05
"""Where the sample and the resample stand, and how they stack, in shares of the stage's height."""


def _earlier_equals(keys: Ints) -> Ints:
    return np.asarray(np.tril(keys[:, None] == keys, -1).sum(axis=1))


def _stacked(
    values: Floats, draws: Ints, axis: Axis, side: int, sides: int
) -> tuple[Floats, Floats]:
    """A dot plot of the sample above one of the resample."""
    columns = _COLUMNS // sides
    column = (axis.share(values) * columns).round().astype(np.intp)
    keys = [column, column[draws]]
    heights = [_earlier_equals(own) for own in keys]
    tallest = max(1, *(own.max(initial=0) for own in heights))
    # With few distinct values a tall stack widens into a block, so that its dots can be counted.
    room = np.diff(np.unique(column)).min(initial=_MOST_LANES // sides + 1) - 1
    lanes = max(1, min(room, int(np.ceil(tallest * _PITCH / _HEADROOM))))
    pitch = min(_PITCH, _HEADROOM / max(1, tallest // lanes))
    places = [key + own % lanes - (lanes - 1) / 2 for key, own in zip(keys, heights, strict=True)]
    sample, resample = (
        np.column_stack(
            [(side + 0.04 + 0.92 * place / columns) / sides, floor - pitch * (height // lanes)]
        )
        for place, height, floor in zip(places, heights, _FLOORS, strict=True)
    )
    return sample, resample


def _scattered(pair: list[Floats], draws: Ints, axes: list[Axis]) -> tuple[Floats, Floats]:
    """A scatter of the sample beside one of the resample."""
    sample = np.column_stack(
        [0.02 + 0.45 * axes[0].share(pair[0]), 0.97 - 0.8 * axes[1].share(pair[1])]
    )
    lifts = -0.7 * _PITCH * _earlier_equals(draws)
    return sample, sample[draws] + np.column_stack([np.full(len(draws), 0.51), lifts])


def _box(x: float, y: float, width: float, height: float, title: str) -> list[object]:
    return [*(round(SIZE * share) for share in (x, y, width, height)), title]


def step(run: Run, one: Distribution, variables: list[Variable], number: int) -> Json:
    """The dots of replicate `number`, counted from 1."""
    variables = variables or [row_numbers(run)]
    parts = resamples.parts(one.terms[0])
    stage: Json = {"number": number, "dots": [], "draws": [], "boxes": []}
    rows = sum(len(part.rows) for part in parts)
    if rows > _MOST_ROWS:
        return stage | {"caption": f"{rows:,} rows are too many to show"}
    picked = {part.cell: resamples.drawn_rows(run, part.cell, number - 1) for part in parts}
    shown = [spread_over(len(part.rows), _MOST_DOTS // len(parts)) for part in parts]
    every = np.concatenate([part.rows[own] for part, own in zip(parts, shown, strict=True)])
    axes = [Axis.around(v.value_type, v.values[every]) for v in variables]
    left_out = 0
    for side, (part, own) in enumerate(zip(parts, shown, strict=True)):
        if (drawn := picked[part.cell]) is None:
            return stage | {"caption": f"made by {one.estimand.resampling.label}"}
        left_out += int(np.count_nonzero(~np.isin(part.members, drawn)))
        members = part.members[own]
        draws = np.searchsorted(members, drawn[np.isin(drawn, members)])
        values = [v.values[part.rows[own]] for v in variables]
        if len(values) == 2:
            sample, resample = _scattered(values, draws, axes)
        else:
            sample, resample = _stacked(values[0], draws, axes[0], side, len(parts))
            label = f"{part.label}: " if len(parts) > 1 else ""
            whole = variables[0].value_type.kind == "number" and not (values[0] % 1).any()
            error = max((axes[0].high - axes[0].low) / 10, 10 * whole)
            spell = Digits(variables[0].value_type, axes[0].high, error)
            extent = spell.span(values[0].min(), values[0].max())
            width = 1 / len(parts) - 0.01 * (len(parts) - 1)
            x = side * (1 - width)
            stage["boxes"].append(_box(x, 0, width, 0.48, f"{label}sample, {extent}"))
            stage["boxes"].append(_box(x, 0.52, width, 0.48, "resample"))
        first = len(stage["dots"])
        stage["dots"] += [[*at, side] for at in (SIZE * sample).round().astype(int).tolist()]
        ends = (SIZE * resample).round().astype(int).tolist()
        stage["draws"] += [[*at, first + dot] for at, dot in zip(ends, draws.tolist(), strict=True)]
    if len(variables) == 2:
        stage["boxes"] = [_box(0, 0, 0.49, 1, "sample"), _box(0.51, 0, 0.49, 1, "resample")]
    caption = f"{left_out:,} of {rows:,} rows left out"
    return stage | {"caption": caption + (f"; {len(every)} shown" if len(every) < rows else "")}
