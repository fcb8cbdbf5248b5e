"""Notes for statistics that lie at or near the edge of the data."""

from collections.abc import Iterator

import numpy as np

from bootwidget.core.arrays import Floats, Mask
from bootwidget.core.engine.jackknife import Influence
from bootwidget.core.methods.order import rows_needed
from bootwidget.core.note import Note
from bootwidget.core.statistics.order import Quantile
from bootwidget.inference.notes.case import Case

_MOST_ROWS_IN_A_TAIL = 5
_EXTREME = (
    "The bootstrap fails for a maximum or minimum: no resample can go past the data, while the "
    "truth may lie any way beyond. Estimate a quantile further in, or fit a model of the tail."
)


def _extreme(case: Case) -> Iterator[Note]:
    if getattr(case.plan.statistic, "q", None) in (0, 1):
        yield Note("extreme", _EXTREME, serious=True)


def _pushed_by_few_rows(influence: Influence, term: int, direction: int) -> bool:
    """Whether a handful of rows move the term this way, while all the others count alike."""
    values = direction * influence.of(term)
    strata = [values[stratum] for stratum in influence.groups.stratum_stretches()]
    apart = np.concatenate([each - np.median(each) for each in strata])
    moving = apart[np.abs(apart) > 1e-6 * np.abs(apart).max()]
    return 0 < len(moving) <= min(_MOST_ROWS_IN_A_TAIL, len(values) / 3) and moving.max() > 0


def _piled_up(values: Floats, edge: Floats, share: float) -> Mask:
    at_edge = np.abs(values - edge[:, None]) <= 1e-12 * np.abs(edge[:, None])
    return np.asarray(np.isfinite(edge) & (at_edge.mean(axis=1) > share) & ~at_edge.all(axis=1))


def _function_at_the_edge(case: Case) -> Iterator[Note]:
    """The replicates pile up at a value that none can pass, and a few rows set that value.

    Ties pile them up too, but then no single row matters.
    """
    d, plan = case.distribution, case.plan
    if not plan.cells[0].model.opaque or d.derived or d.B < 100:
        return
    extreme, far = np.zeros((2, len(d.names)), dtype=bool)
    for side, replicates in enumerate(d.run.draws.sides(d.B, d.terms)):
        for direction in (1, -1):
            values = direction * replicates
            edge = np.fmax.reduce(values, axis=1)
            at_estimate = np.isclose(direction * edge, d.arms[side].estimate, 1e-12, 0)
            for place in np.flatnonzero(_piled_up(values, edge, max(0.02, 5 / d.B))):
                term = d.terms[place]
                influence = d.run.influences()[plan.cells_of_terms[side, term]]
                if _pushed_by_few_rows(influence, term, -direction if side else direction):
                    (extreme if at_estimate[place] else far)[place] = True
    yield from case.note("extreme", extreme, _EXTREME, serious=True)
    text = (
        "The function rests on the few most extreme rows, as a far quantile does. No resample can "
        "go past them, so the interval stops short. Add data, or estimate something further in."
    )
    yield from case.note("far_quantile", far & ~extreme, text, serious=True)


def _infinite(case: Case) -> Iterator[Note]:
    d = case.distribution
    text = (
        f"The statistic was infinite in {'up to ' * (len(d.names) > 1)}{d.infinite.max():,} of "
        f"{d.B:,} resamples. They count as extremes, so the standard error is infinite, and an "
        "endpoint may be."
    )
    yield from case.note("infinite", d.infinite > 0, text)


def _far_quantile(case: Case) -> Iterator[Note]:
    statistic, tail = case.plan.statistic, (1 - case.level) / 2
    if isinstance(statistic, Quantile) and 0 < statistic.q < 1:
        needed = rows_needed(statistic.q, tail)
        text = (
            f"Too few rows to bound the {case.plan.statistic.label} on both sides with "
            f"{100 * case.level:g}% confidence: that takes {needed:,.0f} rows. "
            "Add data, or lower the level or choose a quantile nearer the middle."
        )
        yield from case.note(
            "far_quantile", case.terms_of(lambda cell: cell.rows < needed), text, serious=True
        )


CHECKS = (_extreme, _function_at_the_edge, _far_quantile, _infinite)
