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
        self.contrast = contrast
        self.rows_of_arm = [np.flatnonzero(columns[-1] == arm) for arm in arms]
        self.models = [fit(take(columns[:-1], rows)) for rows in self.rows_of_arm]
        self.batch, self.effort = self.models[0].batch, self.models[0].effort
        self.left_out_together = len(arms)

    def at_weights(self, weights: Floats) -> Floats:
        parts = zip(self.models, self.rows_of_arm, strict=True)
        return self.contrast.with_arms([m.at_weights(weights.take(r, axis=1)) for m, r in parts])

    @lazy
    def estimate(self) -> Floats:
        return self.contrast.with_arms([model.estimate for model in self.models])

    @property
    def has_leave_one_out(self) -> bool:
        return self.models[0].has_leave_one_out

    def leave_one_out(self) -> Floats:
        return self.contrast.with_arms([model.leave_one_out() for model in self.models])
