"""A comparison in which every pair has one row in each arm, in the same order."""

from collections.abc import Callable

import numpy as np

from bootwidget.basics.arrays import Columns, Floats, take
from bootwidget.basics.contrasts import Contrast
from bootwidget.basics.lazy import lazy
from bootwidget.statistics.models import Model


class PairedArms(Model):
    """Each arm has a model of its own rows. Its values are laid out as those of `SharedArms`."""

    def __init__(
        self, fit: Callable[[Columns], Model], contrast: Contrast, arms: list[int], columns: Columns
    ) -> None:
        super().__init__(columns)
        self._contrast = contrast
        self._rows = [np.flatnonzero(columns[-1] == arm) for arm in arms]
        self._models = [fit(take(columns[:-1], rows)) for rows in self._rows]
        self.batch, self.effort = self._models[0].batch, self._models[0].effort
        self.left_out_together = len(arms)

    def at_weights(self, weights: Floats) -> Floats:
        parts = zip(self._models, self._rows, strict=True)
        return self._contrast.with_arms([m.at_weights(weights.take(r, axis=1)) for m, r in parts])

    @lazy
    def estimate(self) -> Floats:
        return self._contrast.with_arms([model.estimate for model in self._models])

    @property
    def has_leave_one_out(self) -> bool:
        return self._models[0].has_leave_one_out

    def leave_one_out(self) -> Floats:
        return self._contrast.with_arms([model.leave_one_out() for model in self._models])
