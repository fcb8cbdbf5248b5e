"""The histogram of the replicates: its range, its bins and what is drawn over it."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from bootwidget.basics.arrays import Floats
from bootwidget.data.value_type import ValueType
from bootwidget.plots.figure import SIZE, Axis, Figure, Label, Mark, Tone, lines

PILOT = 2_000
"""The range and the bins are settled on this many replicates."""
_BINS = 64
_MOST_LATTICE_BARS = 90
_LEAST_HEIGHT = 8


def natural_range(
    values: Floats, wanted: ArrayLike = (), nearby: ArrayLike = (), sure: ArrayLike = ()
) -> tuple[float, float]:
    """The bulk of `values`, and as much else as will not squash it.

    It stretches a little for `wanted` and far for `sure`, and takes in `nearby` only if it is near.
    """
    kept, wanted, nearby, sure = (
        own[np.isfinite(own)] for own in map(np.ravel, (values, wanted, nearby, sure))
    )
    if not len(kept) or np.ptp(kept) <= 1e-15 * abs(kept[0]):
        alone = Axis.around(ValueType(), [*kept[:1], *wanted, *sure])
        return alone.low, alone.high
    far_low, low, high, far_high = np.quantile(kept, [0.001, 0.025, 0.975, 0.999])
    width = high - low or np.ptp(kept)
    points = [
        *np.clip([far_low, far_high, *wanted], low - width, high + width),
        *nearby[(nearby > low - 1.2 * width) & (nearby < high + 1.2 * width)],
        *np.clip(sure, low - 2.5 * width, high + 2.5 * width),
    ]
    margin = 0.04 * np.ptp(points) or 0.5 * width
    return float(min(points) - margin), float(max(points) + margin)


def _lattice(values: Floats, span: float) -> tuple[float, float] | None:
    """A point and the step, if the values repeat and lie on a grid."""
    kept = np.sort(values[np.isfinite(values)])
    gaps = np.diff(kept)
    gaps = gaps[gaps > 1e-7 * span]
    if len(kept) and not len(gaps):
        return float(kept[0]), span / 24
    if not len(gaps) or len(gaps) > 0.6 * len(kept) or gaps.min() < span / 2_000:
        return None
    for step in gaps.min() / np.arange(1, 4):
        if np.allclose(gaps / step, np.round(gaps / step), rtol=0, atol=1e-3):
            return float(kept[len(kept) // 2]), float(step)
    return None


@dataclass(frozen=True, eq=False)
class Bins:
    axis: Axis
    edges: Floats
    discrete: bool
    """Whether each bar stands for a single value."""

    @classmethod
    def of(cls, axis: Axis, pilot: Floats) -> "Bins":
        span = axis.high - axis.low
        start, width, discrete = (axis.low + axis.high) / 2 - span / _BINS / 2, span / _BINS, False
        if lattice := _lattice(pilot, span):
            point, step = lattice
            # Every bar must hold equally many of the lattice's points, or the bars would ripple.
            discrete = span / step <= _MOST_LATTICE_BARS
            start, width = point - step / 2, step * (1 if discrete else round(span / step / _BINS))
        first, last = np.floor((axis.low - start) / width), np.ceil((axis.high - start) / width)
        return cls(axis, start + width * np.arange(first, last + 1), discrete)

    @property
    def width(self) -> float:
        return float(self.edges[1] - self.edges[0])

    @property
    def centres(self) -> Floats:
        return self.edges[:-1] + self.width / 2

    def count(self, values: Floats) -> tuple[Floats, int, int]:
        """How many fall in each bin, below them all and above them all."""
        places = np.floor((values[~np.isnan(values)] - self.edges[0]) / self.width)
        bins = len(self.edges) - 1
        counts = np.bincount(np.clip(places, -1, bins).astype(np.intp) + 1, minlength=bins + 2)
        return counts[1:-1].astype(np.float64), int(counts[0]), int(counts[-1])

    def to_json(self) -> list[float] | None:
        """The first bar's position and the step, for the card to colour discrete bars whole."""
        first, second = SIZE * self.axis.share(self.edges[:2] + self.width / 2)
        return [float(first), float(second - first)] if self.discrete else None


@dataclass(frozen=True, eq=False)
class Curve:
    """A density to draw over the bars."""

    x: Floats
    density: Floats
    name: str
    tone: Tone
    dashed: bool = False


def histogram(
    bins: Bins,
    values: Floats,
    rules: list[Label],
    *,
    interval: tuple[float, float] | None = None,
    curves: tuple[Curve, ...] = (),
    grown: float = 1.0,
) -> Figure:
    """With no `interval`, the card colours the bars itself. `grown` scales their height."""
    axis = bins.axis
    counts, below, above = bins.count(values)
    area = (counts.sum() + below + above or 3 * _LEAST_HEIGHT) * bins.width
    peak = max(counts.max(), _LEAST_HEIGHT)
    top = max([peak, *(min(area * c.density.max(), 2.5 * peak) for c in curves)]) * 1.04 / grown
    x, y = bins.centres[counts > 0], np.maximum(counts[counts > 0], top / 250)
    width = min(0.88 * bins.width, (axis.high - axis.low) / 16)
    if interval is None:
        marks = [Mark("bars", x, y, "tail", width), Mark("bars", x, y, "inside", width)]
    else:
        y, slack = counts[counts > 0], 1e-6 * bins.width
        inside = (x >= interval[0] - slack) & (x <= interval[1] + slack)
        marks = [
            Mark("bars", x[~inside], y[~inside], "tail", width),
            Mark("bars", x[inside], y[inside], "inside", width),
        ]
    marks += [
        lines(c.x, area * c.density, c.tone, width=2, dashed=c.dashed, name=c.name) for c in curves
    ]
    labels = []
    for rule in rules:
        if axis.low <= rule.x <= axis.high:
            marks.append(lines([rule.x] * 2, [0, top], rule.tone, dashed=rule.tone == "muted"))
            labels.append(rule)
        elif not np.isnan(rule.x):
            text = f"← {rule.text}" if rule.x < axis.low else f"{rule.text} →"
            labels.append(Label(rule.x, text, rule.tone))
    # A few stragglers are to be expected, and are not worth a word.
    for beyond, end, text in ((below, axis.low, "← {:,} more"), (above, axis.high, "{:,} more →")):
        if beyond > 0.003 * len(values):
            labels.append(Label(end, text.format(beyond)))
    return Figure("Bootstrap distribution", axis, Axis(0, top), marks, labels)
