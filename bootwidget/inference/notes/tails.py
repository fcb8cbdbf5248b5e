"""Notes for statistics that lie at or near the edge of the data."""

from collections.abc import Iterator

import numpy as np

from bootwidget.core.methods.order import rows_needed
from bootwidget.core.note import Note
from bootwidget.core.statistics.order import Quantile
from bootwidget.inference.notes.case import Case


def _extreme(case: Case) -> Iterator[Note]:
    d = case.distribution
    if getattr(case.plan.statistic, "q", None) in (0, 1):
        terms = np.ones(len(d.names), dtype=bool)
    elif case.plan.cells[0].model.opaque and not d.derived and d.B >= 100:
        below, above = d.sides
        terms = (np.minimum(below, above) == 0) & (below + above > 0.1) & (below + above < 0.8)
    else:
        return
    text = (
        "The bootstrap fails for a maximum or minimum: no resample can go past the data, while the "
        "truth may lie any way beyond. Estimate a quantile further in, or fit a model of the tail."
    )
    yield from case.note("extreme", terms, text, serious=True)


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


CHECKS = (_extreme, _far_quantile)
