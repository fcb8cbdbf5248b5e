"""What each check is given: a method applied to a distribution."""

from collections.abc import Callable, Iterator, Sequence
from itertools import compress

import numpy as np

from bootwidget.basics.arrays import Floats, Ints, Mask
from bootwidget.basics.lazy import lazy
from bootwidget.basics.note import Note
from bootwidget.basics.wording import listed
from bootwidget.cells.cell import Cell
from bootwidget.intervals.distribution import Distribution
from bootwidget.intervals.limits import ConfidenceLimits
from bootwidget.statistics.order import OrderModel

ENOUGH_TO_STAND_OUT = 15


def prefix(terms: Sequence[str]) -> str:
    """How a note begins if it concerns only these terms."""
    return f"{listed(terms)}: " if terms else ""


class Case:
    """The intervals of one estimand that are being checked, with what several checks ask."""

    def __init__(
        self, limits: ConfidenceLimits, places: Ints, part: Distribution, level: float
    ) -> None:
        self.distribution, self.estimand, self.level = part, part.estimand, level
        self.rule = limits.rule
        self.methods = [limits.methods[place] for place in places]
        self.refusals = [limits.refusals[place] for place in places]
        self.served: Mask = np.array([reason is None for reason in self.refusals])
        self.resampled: Mask = self.served & [method.mc_se is not None for method in self.methods]
        self._limits, self._places = limits, places

    @lazy
    def endpoints(self) -> Floats:
        """(terms, 2)"""
        return self._limits.two_sided(self.level)[self._places]

    def note(self, kind: str, terms: Mask, text: str, *, serious: bool = False) -> Iterator[Note]:
        """A note if it concerns any term, naming them unless it concerns all."""
        if terms.any():
            everyone = terms.sum() == len(self._limits.methods)
            names = () if everyone else tuple(compress(self.distribution.names, terms))
            yield Note(kind, prefix(names) + text, serious, names)

    @property
    def every_term(self) -> Mask:
        return np.ones(len(self.distribution), dtype=bool)

    def terms_of(self, affected: Callable[[Cell], bool], among: Mask | None = None) -> Mask:
        terms = self.distribution.terms
        asked = [True] * len(terms) if among is None else among.tolist()
        cells = set(filter(affected, {c for term in compress(terms, asked) for c in term.cells}))
        return np.array(
            [own and not cells.isdisjoint(t.cells) for t, own in zip(terms, asked, strict=True)]
        )

    @property
    def knows_influence(self) -> bool:
        """Whether the jackknife is at hand, and says something about single rows."""
        d = self.distribution
        return bool(d.influences) and rows_can_stand_out(d)


def is_plain_share(d: Distribution) -> bool:
    """Whether it counts successes that all weigh the same."""
    alike = d.estimand.unit_noun != "cluster" and d.estimand.design.weights is None
    return d.estimand.quantity.family == "proportion" and alike


def rows_can_stand_out(d: Distribution) -> bool:
    """Whether the influence of a single row or cluster is worth looking at."""
    if not d.cells or d.units.max() < ENOUGH_TO_STAND_OUT:
        return False
    ranked = d.estimand.quantity.q is not None or isinstance(d.cells[0].model, OrderModel)
    ranked |= d.estimand.quantity.family in ("ecdf", "roc")
    return not is_plain_share(d) and not ranked
