"""Notes for statistics that lie at or near the edge of the data."""

from collections.abc import Iterator

import numpy as np

from bootwidget.basics.arrays import Floats, Mask
from bootwidget.basics.note import Note
from bootwidget.intervals.distribution import Distribution, Side, remembered
from bootwidget.intervals.influence import Influence
from bootwidget.intervals.methods.order import rows_needed
from bootwidget.intervals.notes.case import Case

_MOST_ROWS_IN_A_TAIL = 5
_EXTREME = (
    "The bootstrap fails for a maximum or minimum: no resample can go past the data, while the "
    "truth may lie any way beyond. Estimate a quantile further in, or fit a model of the tail."
)


def _extreme(case: Case) -> Iterator[Note]:
    if case.estimand.quantity.q in (0, 1):
        yield from case.note("extreme", case.every_term, _EXTREME, serious=True)


def _pushed_by_few_rows(influence: Influence, term: int, direction: int) -> bool:
    """Whether a handful of rows move the term this way, while all the others count alike."""
    values = direction * influence.of(term)
    strata = [values[stratum] for stratum in influence.groups.stratum_stretches()]
    apart = np.concatenate([each - np.median(each) for each in strata])
    moving = apart[np.abs(apart) > 1e-6 * np.abs(apart).max()]
    return 0 < len(moving) <= min(_MOST_ROWS_IN_A_TAIL, len(values) / 3) and moving.max() > 0


def _piled_up(values: Floats, edge: Floats, share: float) -> Mask:
    at_edge = np.isclose(values, edge[:, None], rtol=1e-12, atol=0)
    return np.asarray(np.isfinite(edge) & (at_edge.mean(axis=1) > share) & ~at_edge.all(axis=1))


@remembered
def piles_up(d: Distribution) -> list[tuple[int, Side, int, bool]]:
    """Where a function's replicates pile up at their greatest or least value: the term, the arm,
    the direction, and whether that value is the estimate."""
    found = []
    for side in d.sides if d.estimand.quantity.black_box and d.B >= 100 else ():
        for direction in (1, -1):
            values = direction * d.replicates_of(side)
            edge = np.fmax.reduce(values, axis=1)
            at_estimate = np.isclose(direction * edge, side.estimate, 1e-12, 0)
            terms = np.flatnonzero(_piled_up(values, edge, max(0.02, 5 / d.B)))
            found += [(int(term), side, direction, bool(at_estimate[term])) for term in terms]
    return found


def _function_at_the_edge(case: Case) -> Iterator[Note]:
    """The replicates pile up at a value that none can pass, and a few rows set that value.

    Ties pile them up too, but then no single row matters.
    """
    d = case.distribution
    if not piles_up(d):
        return
    extreme, far = np.zeros((2, len(d)), dtype=bool)
    influences = {part.cell: part for part in d.influences or ()}
    for term, side, direction, at_estimate in piles_up(d):
        if influence := influences.get(side.cells[term]):
            pushed = _pushed_by_few_rows(influence, term, -direction if side.number else direction)
        else:  # with no jackknife, only a long tail on the other side tells it from ties
            pushed = at_estimate and len(np.unique(d.replicates[term])) > _MOST_ROWS_IN_A_TAIL
        (extreme if at_estimate else far)[term] |= pushed
    yield from case.note("extreme", extreme, _EXTREME, serious=True)
    text = (
        "The function rests on the few most extreme rows, as a far quantile does. No resample can "
        "go past them, so the interval stops short. Add data, or estimate something further in."
    )
    yield from case.note("far_quantile", far & ~extreme, text, serious=True)


def _infinite(case: Case) -> Iterator[Note]:
    d = case.distribution
    if not d.infinite.any():
        return
    text = (
        f"The statistic was infinite in {'up to ' * (len(d) > 1)}{d.infinite.max():,} of "
        f"{d.B:,} resamples. They count as extremes, so the standard error is infinite, and an "
        "endpoint may be."
    )
    yield from case.note("infinite", d.infinite > 0, text)


def _far_quantile(case: Case) -> Iterator[Note]:
    statistic, tail = case.estimand.quantity, (1 - case.level) / 2
    if statistic.q is not None and 0 < statistic.q < 1:
        needed = rows_needed(statistic.q, tail)
        text = (
            f"Too few rows to bound the {case.estimand.quantity.label} on both sides with "
            f"{100 * case.level:g}% confidence: that takes {needed:,.0f} rows. "
            "Add data, or lower the level or choose a quantile nearer the middle."
        )
        yield from case.note(
            "far_quantile", case.terms_of(lambda cell: cell.size < needed), text, serious=True
        )


CHECKS = (_extreme, _function_at_the_edge, _far_quantile, _infinite)
