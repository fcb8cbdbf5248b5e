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
    for part in (samples[:, :32], samples[:, :4096], samples)[: 2 + (samples.shape[1] > 4096)]:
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
    exposures = columns[1] if len(columns) > 1 else np.broadcast_to(1.0, len(columns[0]))
    excess = plain = columns[0] - usual * exposures if usual else columns[0]
    copies = layout.copies if layout.counted else None
    for scale in (weights, None if layout.counted else layout.copies):
        if scale is not None:
            excess, exposures = excess * scale, exposures * scale
    excess, exposures = layout.to_units(excess), layout.to_units(exposures)
    counted = exposures if copies is None else exposures * copies
    exposure, squares = float(counted.sum()), np.einsum("i,i", counted, exposures)
    (unusual,) = (excess != 0).nonzero()

    def events(sign: int) -> Events:
        units = unusual[sign * excess[unusual] > 0]
        if not len(units) and weights is None:
            return Events(0, 0.0, 0.0, 0.0)
        sizes, own = sign * excess[units], exposures[units]
        repeats = np.ones(len(units)) if copies is None else copies[units]
        total, largest = float(sizes @ repeats), sizes.max(initial=0)
        rate = np.divide(total, exposure)
        variance = (sizes - rate * own) ** 2 @ repeats + rate**2 * max(
            0, squares - own**2 @ repeats
        )
        if weights is not None and (seen := sign * plain[sign * plain > 0]).size and weights.any():
            # An event that the sample missed is likelier where the weights are large.
            largest = max(largest, seen.mean() * (weights @ weights) / weights.sum())
        return Events(round(repeats.sum()), total, float(variance), largest)

    return SparseSample(usual, exposure, events(1), events(-1))
