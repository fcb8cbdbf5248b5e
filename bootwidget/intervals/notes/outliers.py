"""Notes for data in which one row, or a few, carry most of the spread."""

from collections.abc import Iterator

import numpy as np

from bootwidget.basics.arrays import Floats, centred, typical
from bootwidget.basics.note import Note
from bootwidget.cells.cell import Cell
from bootwidget.intervals.notes.case import ENOUGH_TO_STAND_OUT, Case

_HEAVY_KURTOSIS = 10
_JUDGED_CELLS = 50


def _mostly_one_value(column: Floats) -> bool:
    return bool(2 * np.count_nonzero(column == typical(column)) > column.size)


def _advice(case: Case) -> str:
    """What would steady the interval, among the things that these data allow."""
    if not (steadier := case.estimand.quantity.steadier):
        return "More data would help."
    columns = [
        column for cell in case.distribution.cells[:_JUDGED_CELLS] for column in cell.columns[:1]
    ]
    if any(map(_mostly_one_value, columns)):  # ranks would see nothing but that value
        return "More data would help."
    plain_numbers = (
        case.distribution.value_type.kind == "number" and case.estimand.quantity.dimension != "none"
    )
    logarithms = plain_numbers and all(column.min() > 0 for column in columns)
    return f"Consider {steadier}{', or logarithms' * logarithms}."


def _influential_row(case: Case) -> Iterator[Note]:
    d = case.distribution
    if not case.knows_influence:
        return
    dominant = case.estimand.quantity.dominant_share
    suspects = (
        (d.corrections.concentration > dominant**2) & (d.units >= ENOUGH_TO_STAND_OUT) & case.served
    )
    if not suspects.any():
        return
    term = int(np.argmax(np.where(suspects, d.corrections.concentration, 0)))
    parts = [(part, part.of(term)) for part in d.influences or () if term in part.terms]
    size = max(np.abs(values).max() for _, values in parts)
    share = 1 / sum(np.square(values / size).sum() for _, values in parts)
    part, values = max(parts, key=lambda pair: np.abs(pair[1]).max())
    if share > dominant and part.by_unit:
        culprit = case.estimand.unit_label(part.cell, int(np.abs(values).argmax()))
        text = (
            f"{culprit} alone accounts for {share:.0%} of the variance. Check that it is right; if "
            f"it is, the interval is fragile. {_advice(case)}"
        )
        yield from case.note("influential_row", np.arange(len(d)) == term, text)


def _heavy(cell: Cell) -> bool:
    def heavy(column: Floats) -> bool:
        squares = np.square(centred(column))
        peaked = cell.rows * (squares @ squares) > _HEAVY_KURTOSIS * squares.sum() ** 2
        # Wins, ties and losses have a high kurtosis if most are ties, but they have no tails.
        return bool(peaked) and any(len(np.unique(x)) > 3 for x in (column[..., :32], column))

    return any(heavy(x) for x in cell.columns if x.dtype.kind == "f")


def _heavy_tails(case: Case) -> Iterator[Note]:
    d = case.distribution
    of_moments = case.estimand.quantity.family != "proportion" and case.knows_influence
    if of_moments and d.cells[0].statistic.reads in (1, 2) and d.cells[0].sums:
        concentrated = case.distribution.corrections.concentration > 0.08
        if concentrated.any() and (terms := case.terms_of(_heavy, concentrated)).any():
            text = (
                "The data are heavy-tailed: a few rows carry much of the spread, and larger ones "
                f"may be unseen, so the interval may be too narrow. {_advice(case)}"
            )
            yield from case.note("heavy_tails", terms, text)


CHECKS = (_influential_row, _heavy_tails)
