"""One outcome of a randomization test, for the browser to animate: the data, and where they go."""

from dataclasses import dataclass, field, replace

import numpy as np

from bootwidget.basics.arrays import Array, Floats, Ints
from bootwidget.card.step import MOST_DOTS, axis_for, digits_for
from bootwidget.data.value_type import ValueType
from bootwidget.plots.digits import Digits
from bootwidget.plots.figure import Axis, Json
from bootwidget.plots.notation import notation_of
from bootwidget.studies import resamples
from bootwidget.studies.randomization import nulls
from bootwidget.studies.randomization.chance import ShuffledRows
from bootwidget.studies.randomization.questions import Question
from bootwidget.studies.randomization.rows import Rows
from bootwidget.studies.randomization.run import NullRun
from bootwidget.studies.resamples import Variable, spread_over

_MOST_LANES = 5
_MOST_KINDS = 12
"""Of row, each shown as its count."""


@dataclass(frozen=True, eq=False)
class _Dots:
    """The dots of one tray."""

    values: list[Floats]
    """For each axis."""
    lanes: Ints
    counts: Ints | None = None
    """If each dot stands for several rows."""


@dataclass(frozen=True, eq=False)
class _Move:
    """The same dots before and after."""

    variables: list[Variable]
    before: _Dots
    after: _Dots
    caption: str
    tones: Ints | None = None
    """Those of the dots after, if they do not keep the colour of their first lane."""
    lanes: list[str] = field(default_factory=lambda: [""])
    categories: tuple[str, ...] = ()
    """If the values are places among these."""


def _variable(rows: Rows, columns: list[Array]) -> Variable:
    """What stands for each of the rows along an axis."""
    found = resamples.variables(rows.plan)
    if found and (len(columns) > 1 or rows.plan.statistic.black_box):
        return replace(found[-1], values=found[-1].values[rows.places])
    if columns[0].ndim == 1 and columns[0].dtype.kind == "f" and np.isfinite(columns[0]).all():
        return (
            replace(found[0], values=columns[0]) if found else Variable("", ValueType(), columns[0])
        )
    return Variable("row", ValueType(), rows.places.astype(np.float64))


def _relabelled(null: nulls.SameArms | nulls.AllAlike, outcome: Array) -> _Move:
    chance, variable = null.chance, _variable(null.rows, null.columns)
    categories = tuple(null.categories) if isinstance(null, nulls.AllAlike) else ()
    if categories:
        variable = Variable("", ValueType(), null.columns[0].astype(np.float64))
    values, labels = variable.values[chance.rows], range(len(null.names))
    before, after = (
        np.vstack([chance.members(each, label) for label in labels]).astype(np.intp)
        for each in (chance.actual, outcome)
    )
    moved = f"{np.abs(after - before).sum() // 2:,} of {before.sum():,} change label"
    if (chance.copies == 1).all():
        trays = [_Dots([values], each.argmax(axis=0)) for each in (before, after)]
    else:
        distinct, kinds = np.unique(values, return_inverse=True)
        places, lanes = np.tile(distinct, len(labels)), np.repeat(labels, len(distinct))
        tables = ([np.bincount(kinds, own) for own in each] for each in (before, after))
        trays = [_Dots([places], lanes, np.ravel(each).astype(np.intp)) for each in tables]
        moved = "rows at each value"
    return _Move(
        [variable], trays[0], trays[1], moved, lanes=list(null.names), categories=categories
    )


def _flipped(null: nulls.SameArms | nulls.Symmetric, outcome: Array) -> _Move:
    variable, chance = _variable(null.rows, null.columns[:1]), null.chance
    own, partner = np.split(null.columns[0][chance.rows], 2)
    if isinstance(null, nulls.SameArms):
        own, partner = null.centre + own - partner, null.centre + partner - own
        variable = Variable("difference", variable.value_type.difference, own)
    pairs, flips = chance.copies[: len(own)].astype(np.intp), outcome[0].astype(np.intp)
    caption = f"{flips.sum():,} of {pairs.sum():,} flipped"
    if (pairs == 1).all():
        lanes = np.zeros(len(own), dtype=np.intp)
        after = _Dots([np.where(flips, partner, own)], lanes)
        return _Move([variable], _Dots([own], lanes), after, caption, flips)
    distinct, kinds = np.unique([*own, *partner], return_inverse=True)
    counts = (np.bincount(kinds, [*(pairs - n), *n]).astype(np.intp) for n in (0 * flips, flips))
    lanes = np.zeros(len(distinct), dtype=np.intp)
    before, after = (_Dots([distinct], lanes, each) for each in counts)
    return _Move([variable], before, after, caption)


def _repaired(null: nulls.Unrelated, outcome: Array) -> _Move | None:
    if not isinstance(null.chance, ShuffledRows) or null.rows.counted:
        return None
    found = resamples.variables(null.rows.plan)
    as_read = len(found) == 2 and null.rows.plan.statistic.name != "spearman"
    types = [each.value_type for each in found] if as_read else [ValueType()] * 2
    after, lanes = list(null.columns), np.zeros(len(null.columns[0]), dtype=np.intp)
    after[null.moving] = null.levels[outcome[0].astype(np.intp)]
    variables = list(map(Variable, null.names, types, null.columns))
    caption = f"{null.names[null.moving]} dealt again"
    return _Move(variables, _Dots(null.columns, lanes), _Dots(after, lanes), caption)


def _tossed(null: nulls.KnownChance | nulls.KnownShares, outcome: Array) -> _Move:
    coins, names = null.chance, tuple(null.categories)
    places, trays = np.arange(len(names), dtype=np.float64), []
    for counts in (coins.actual[0], outcome[0]):
        if coins.tosses <= MOST_DOTS:
            trays.append(_Dots([np.repeat(places, counts)], np.zeros(coins.tosses, dtype=np.intp)))
        else:
            trays.append(_Dots([places], np.zeros(len(names), dtype=np.intp), counts))
    caption = ", ".join(f"{n:,} {name}" for n, name in zip(outcome[0], names, strict=True))
    tones = trays[1].values[0].astype(np.intp)
    variable = Variable("", ValueType(), places)
    return _Move(
        [variable], trays[0], trays[1], caption if len(names) < 5 else "", tones, categories=names
    )


def _move(null: nulls.Null, outcome: Array) -> _Move | None:
    if isinstance(null, nulls.Symmetric) or (isinstance(null, nulls.SameArms) and null.flips_signs):
        return _flipped(null, outcome)
    if isinstance(null, nulls.SameArms | nulls.AllAlike):
        return _relabelled(null, outcome) if len(null.names) <= _MOST_LANES else None
    if isinstance(null, nulls.Unrelated):
        return _repaired(null, outcome)
    assert isinstance(null, nulls.KnownChance | nulls.KnownShares)
    return _tossed(null, outcome)


def _lane_names(question: Question, move: _Move, outcome: Array) -> list[str]:
    """With each arm's own value, where the statistic is their contrast."""
    null, term = question.null, question.term
    if not isinstance(null, nulls.SameArms) or null.flips_signs or not term.estimand.contrast:
        return move.lanes
    size = max(abs(arm.estimate) for arm in term.arms)
    digits = Digits(notation_of(term).of_arms(term), size, size / 10)
    values = (null.of_label(outcome, label)[question.place, 0] for label in (0, 1))
    return [f"{name}: {digits(value)}" for name, value in zip(move.lanes, values, strict=True)]


def shuffle(question: Question, run: NullRun, number: int) -> Json:
    """The stage for outcome `number`, counted from 1, as `card.step.step` has it for a resample."""
    null, outcome = question.null, run.outcome(number - 1)
    title = f"{null.noun.capitalize()} {number:,}"
    empty: Json = {
        "number": number,
        "title": title,
        "dots": [],
        "draws": [],
        "axes": [],
        "arms": [],
    }
    move = None if null.chance.approximates else _move(null, outcome)
    total = len(move.before.lanes) if move else 0
    if not move or (move.before.counts is not None and total > _MOST_KINDS * len(move.lanes)):
        return empty | {"caption": "too much to draw"}
    shown = spread_over(total, MOST_DOTS)
    both = [
        np.append(a[shown], b[shown])
        for a, b in zip(*(t.values for t in (move.before, move.after)), strict=True)
    ]
    digits = list(map(digits_for, move.variables, both))
    axes = list(map(axis_for, move.variables, both, digits))
    if names := move.categories:
        axes = [Axis(-0.5, len(names) - 0.5, list(enumerate(names)))]

    def dots(tray: _Dots, order: Ints, tones: Ints) -> list[Json]:
        def dot(row: int) -> Json:
            values = [column[row] for column in tray.values]
            text = (
                names[int(values[0])] if names else ", ".join(map(Digits.__call__, digits, values))
            )
            return {
                "at": [int(axis.place(value)) for axis, value in zip(axes, values, strict=True)],
                "text": text if tray.counts is None else f"{tray.counts[row]:,}",
                "arm": int(tray.lanes[row]),
                "tone": int(tones[row]),
            }

        return list(map(dot, order.tolist()))

    # The browser wants each tray's dots in order of lane.
    first = shown[np.argsort(move.before.lanes[shown], kind="stable")]
    draws = np.argsort(move.after.lanes[first], kind="stable")
    tossed = isinstance(null, nulls.KnownChance | nulls.KnownShares)
    tones = move.before.values[0].astype(np.intp) if tossed else move.before.lanes
    return empty | {
        "dots": dots(move.before, first, tones),
        "moved": dots(move.after, first[draws], tones if move.tones is None else move.tones),
        "draws": [] if tossed else draws.tolist(),
        "axes": [axis.to_json() for axis in axes],
        "arms": _lane_names(question, move, null.chance.actual),
        "movedArms": _lane_names(question, move, outcome),
        "plain": bool(names) and move.before.counts is None,
        "caption": move.caption + (f"; {len(shown)} shown" if len(shown) < total else ""),
    }
