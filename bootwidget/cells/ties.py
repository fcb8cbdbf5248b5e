"""What the formulas for tied data need: a sample of two values, or one value and rare events."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from bootwidget.basics.arrays import Columns, Floats, typical
from bootwidget.data.layout import Layout

USUAL_SHARE = 0.75
"""Data are sparse when this share of their rows has one value."""


def two_values(column: Floats) -> Floats:
    """(samples, 2): the least and greatest value of each, or NaN if it has others too."""
    samples = np.atleast_2d(column)
    for part in (samples[:, :32], samples):
        low, high = part.min(axis=1, keepdims=True), part.max(axis=1, keepdims=True)
        two = ((part == low) | (part == high)).all(axis=1, keepdims=True)
        if not two.any():
            break
    return np.where(two, np.hstack([low, high]), np.nan)


def usual_value(columns: Columns) -> Floats:
    """For each sample, the value or the quotient of two columns that most rows have, or NaN."""
    step = max(1, columns[0].shape[-1] // 500)
    values, *below = (np.atleast_2d(column)[:, ::step] for column in columns)
    if below:
        values = np.where(values == 0, 0, values / below[0])
    middle = typical(values)
    usual = np.count_nonzero(values == middle, axis=1) >= USUAL_SHARE * values.shape[1]
    return np.where(usual & np.isfinite(middle[:, 0]), middle[:, 0], np.nan)


class Events(NamedTuple):
    """The rows or clusters that lie on one side of the usual value, by their distance from it."""

    number: int
    total: float
    variance: float
    """Of the total."""
    largest: float


@dataclass(frozen=True)
class SparseSample:
    """A mean or a ratio as `usual + (rises.total - falls.total) / exposure`."""

    usual: float
    exposure: float
    """The number of rows, or the total of the denominator."""
    rises: Events
    falls: Events

    @property
    def events(self) -> int:
        return self.rises.number + self.falls.number


def sparse_sample(
    columns: Columns, layout: Layout, usual: float, weights: Floats | None = None
) -> SparseSample:
    below = columns[1] if len(columns) > 1 else np.ones(len(columns[0]))
    plain = columns[0] - usual * below
    scale = 1.0 if weights is None else weights
    copies = np.ones(layout.units)
    if layout.copies is not None:
        copies, scale = (
            (layout.copies, scale) if layout.counted else (copies, scale * layout.copies)
        )
    excess, exposures = layout.to_units(plain * scale), layout.to_units(below * scale)
    exposure = float(exposures @ copies)

    def events(sign: int) -> Events:
        sizes = np.maximum(sign * excess, 0)
        total, largest = float(sizes @ copies), sizes.max()
        deviations = sizes - total / exposure * exposures
        if weights is not None and (seen := sign * plain[sign * plain > 0]).size and weights.any():
            # An event that the sample missed is likelier where the weights are large.
            largest = max(largest, seen.mean() * (weights @ weights) / weights.sum())
        return Events(round(copies[sizes > 0].sum()), total, float(deviations**2 @ copies), largest)

    return SparseSample(usual, exposure, events(1), events(-1))
