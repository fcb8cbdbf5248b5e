"""What each check is given: a method applied to a distribution."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np

from bootwidget.core.arrays import Floats, Mask, magnitude
from bootwidget.core.engine.cell import Cell
from bootwidget.core.engine.jackknife import has_shortcut
from bootwidget.core.methods.choice import Choice
from bootwidget.core.note import Note
from bootwidget.core.statistics.order import OrderModel
from bootwidget.inference.wording import listed

ENOUGH_TO_STAND_OUT = 15


def centred(values: Floats) -> Floats:
    """Less their mean, and scaled so that their powers cannot overflow."""
    deviations = values - values.mean()
    return np.asarray(deviations / magnitude(deviations))


def prefix(terms: Sequence[str]) -> str:
    """How a note begins if it concerns only these terms."""
    return f"{listed(terms)}: " if terms else ""


class Case:
    """An interval that is being checked, with what several checks ask about it."""

    def __init__(self, choice: Choice, level: float) -> None:
        self.choice, self.level = choice, level
        self.distribution = choice.distribution
        self.plan = choice.distribution.plan
        self.cells = {int(number): self.plan.cells[number] for number in self.distribution.cells}
        self.served: Mask = np.array([reason is None for reason in choice.refusals])
        self.resampled: Mask = self.served & [m.noise is not None for m in choice.methods]

    def note(self, kind: str, terms: Mask, text: str, *, serious: bool = False) -> Iterator[Note]:
        """A note if it concerns any term, naming them unless it concerns all."""
        if terms.any():
            named = () if terms.all() else np.flatnonzero(terms)
            names = tuple(self.distribution.names[term] for term in named)
            yield Note(kind, prefix(names) + text, serious, names)

    def terms_of(self, affected: Callable[[Cell], bool]) -> Mask:
        numbers = [number for number, cell in self.cells.items() if affected(cell)]
        if not numbers or self.distribution.derived:
            return np.full(len(self.distribution.names), bool(numbers))
        cells = self.plan.cells_of_terms[:, self.distribution.terms]
        return np.asarray(np.isin(cells, numbers).any(axis=0))

    @property
    def knows_influence(self) -> bool:
        """Whether the jackknife is at hand, and says something about single rows."""
        if self.distribution.units.max() < ENOUGH_TO_STAND_OUT:
            return False
        cells = self.cells.values()
        needed = any(method.needs == "jackknife" for method in self.choice.methods)
        smooth = not isinstance(next(iter(cells)).model, OrderModel)
        return self.plan.scheme.draws_units and smooth and (needed or all(map(has_shortcut, cells)))
