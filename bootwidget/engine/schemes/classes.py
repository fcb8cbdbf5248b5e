"""The numbers of negatives and positives in resamples, for shortcuts that draw each class apart."""

import numpy as np

from bootwidget.basics.arrays import Floats, Ints
from bootwidget.data.layout import Layout
from bootwidget.engine.one_pass.sums import FEWEST_UNITS


def are_apart(layout: Layout, label: Floats) -> bool:
    """Whether there are many rows of two classes, with no design or with the label as strata."""
    if layout.clusters is not None or len(label) < FEWEST_UNITS or layout.omitting.any():
        return False
    shares = layout.to_strata(label) / layout.strata
    return sorted(shares) == [0, 1] if layout.stratified else bool(0 < shares[0] < 1)


def class_draws(
    rng: np.random.Generator, layout: Layout, label: Floats, negatives: int, count: int
) -> tuple[Ints, Ints]:
    if layout.stratified:
        own = np.full(count, layout.stratum_draws[int(label[0])])
    else:
        own = rng.binomial(layout.draws, negatives / len(label), count)
    return own, layout.draws - own
