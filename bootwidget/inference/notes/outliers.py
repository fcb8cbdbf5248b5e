"""Notes for data in which one row, or a few, carry most of the spread."""

from collections.abc import Iterator

import numpy as np

from bootwidget.core.arrays import Floats
from bootwidget.core.engine.cell import Cell
from bootwidget.core.note import Note
from bootwidget.inference.notes.case import ENOUGH_TO_STAND_OUT, Case, centred

_HEAVY_KURTOSIS = 10
_STEADIER = {
    "mean": "a median or a trimmed mean",
    "sd": '"iqr"',
    "variance": '"iqr"',
    "correlation": '"spearman"',
}


def _mostly_one_value(column: Floats) -> bool:
    return bool((column == np.median(column)).mean() > 0.5)


def _advice(case: Case) -> str:
    """What would steady the interval, among the things that these data allow."""
    steadier = _STEADIER.get(case.plan.statistic.name)
    if steadier is None or case.distribution.derived or case.plan.cells[0].model.opaque:
        return "More data would help."
    columns = [column for cell in case.cells.values() for column in cell.columns[:1]]
    if any(map(_mostly_one_value, columns)):  # ranks would see nothing but that value
        return "More data would help."
    plain_numbers = case.plan.reading.unit.kind == "number" and len(case.plan.reading.columns) == 1
    logarithms = plain_numbers and all(column.min() > 0 for column in columns)
    return f"Consider {steadier}{', or logarithms' * logarithms}."


def _influential_row(case: Case) -> Iterator[Note]:
    d = case.distribution
    if not case.knows_influence:
        return
    dominant = case.plan.statistic.dominant_share
    suspects = (
        (d.shape.concentration > dominant**2) & (d.units >= ENOUGH_TO_STAND_OUT) & case.served
    )
    if not suspects.any():
        return
    term = int(np.argmax(np.where(suspects, d.shape.concentration, 0)))
    parts = [(part, part.of(term)) for part in d.influences if term in part.terms]
    size = max(np.abs(values).max() for _, values in parts)
    share = 1 / sum(np.square(values / size).sum() for _, values in parts)
    part, values = max(parts, key=lambda pair: np.abs(pair[1]).max())
    if share > dominant and part.by_unit:
        culprit = case.plan.unit_label(part.cell, int(np.abs(values).argmax()))
        text = (
            f"{culprit} alone accounts for {share:.0%} of the variance. Check that it is right; if "
            f"it is, the interval is fragile. {_advice(case)}"
        )
        yield from case.note("influential_row", np.arange(len(d.names)) == term, text)


def _heavy(cell: Cell) -> bool:
    def heavy(column: Floats) -> bool:
        squares = np.square(centred(column))
        peaked = cell.rows * (squares @ squares) > _HEAVY_KURTOSIS * squares.sum() ** 2
        # Wins, ties and losses have a high kurtosis if most are ties, but they have no tails.
        return bool(peaked) and len(np.unique(column)) > 3

    return any(map(heavy, cell.columns))


def _heavy_tails(case: Case) -> Iterator[Note]:
    statistic = case.plan.statistic
    if statistic.stacks and statistic.family != "proportion" and case.knows_influence:
        concentrated = case.distribution.shape.concentration > 0.08
        if concentrated.any() and (terms := concentrated & case.terms_of(_heavy)).any():
            text = (
                "The data are heavy-tailed: a few rows carry much of the spread, and larger ones "
                f"may be unseen, so the interval may be too narrow. {_advice(case)}"
            )
            yield from case.note("heavy_tails", terms, text)


CHECKS = (_influential_row, _heavy_tails)
