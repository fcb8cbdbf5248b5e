"""The histogram of the replicates: its range, its bins and what is drawn over it."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from bootwidget.basics.arrays import Floats, Ints
from bootwidget.basics.wording import counted
from bootwidget.data.value_type import ValueType
from bootwidget.plots.digits import Digits
from bootwidget.plots.figure import Axis, Figure, Label, Mark, Tone, lines

PILOT = 2_000
"""The range and the bins are settled on this many replicates."""
_BINS = 64
_MOST_LATTICE_BARS = 90
_LEAST_HEIGHT = 8


def natural_range(
    values: Floats, wanted: ArrayLike = (), nearby: ArrayLike = (), needed: ArrayLike = ()
) -> tuple[float, float]:
    """A range that holds the bulk of `values`, and other points if they do not squash it.

    It is widened a little for `wanted` points and a lot for `needed` ones. `nearby` points are
    either taken in or, if they are far, ignored.
    """
    kept, wanted, nearby, needed = (
        own[np.isfinite(own)] for own in map(np.ravel, (values, wanted, nearby, needed))
    )
    if not len(kept) or np.ptp(kept) <= 1e-15 * abs(kept[0]):
        alone = Axis.around(ValueType(), [*kept[:1], *wanted, *needed])
        return alone.low, alone.high
    far_low, low, high, far_high = np.quantile(kept, [0.001, 0.025, 0.975, 0.999])
    width = high - low or np.ptp(kept)
    points = [
        *np.clip([far_low, far_high, *wanted], low - width, high + width),
        *nearby[(nearby > low - 1.2 * width) & (nearby < high + 1.2 * width)],
        *np.clip(needed, low - 2.5 * width, high + 2.5 * width),
    ]
    margin = 0.04 * np.ptp(points) or 0.5 * width
    return float(min(points) - margin), float(max(points) + margin)


def _lattice(values: Floats, span: float) -> tuple[float, float] | None:
    """A point and the step, if the values repeat and lie on a grid."""
    kept = np.sort(values[np.isfinite(values)])
    spacings = np.diff(kept)
    spacings = spacings[spacings > 1e-7 * span]
    if len(kept) and not len(spacings):
        return float(kept[0]), span / 24
    if not len(spacings) or len(spacings) > 0.6 * len(kept) or spacings.min() < span / 2_000:
        return None
    for step in spacings.min() / np.arange(1, 4):
        if np.allclose(spacings / step, np.round(spacings / step), rtol=0, atol=1e-3):
            return float(kept[len(kept) // 2]), float(step)
    return None


@dataclass(frozen=True, eq=False)
class Bins:
    """Bins of equal width along an axis."""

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
    def bar_width(self) -> float:
        return min(0.88 * self.width, (self.axis.high - self.axis.low) / 16)

    @property
    def centres(self) -> Floats:
        return self.edges[:-1] + self.width / 2

    def count(self, values: Floats) -> "Bars":
        ordered = np.sort(values[~np.isnan(values)])
        starts = np.searchsorted(ordered, self.edges)
        counts = np.diff(starts)
        filled = counts > 0
        medians = ordered[(starts[:-1] + counts // 2)[filled]]
        return Bars(self, counts, medians, int(starts[0]), len(ordered) - int(starts[-1]))


@dataclass(frozen=True, eq=False)
class Bars:
    """Some values, counted in bins."""

    bins: Bins
    counts: Ints
    medians: Floats
    """Of each bin that is not empty. A bar counts as inside an interval if its median is, so that
    the bar of a value that many replicates share is coloured when the interval ends there."""
    below: int
    above: int
    """The numbers of values beyond the bins."""

    @property
    def total(self) -> int:
        return int(self.counts.sum()) + self.below + self.above

    def to_json(self) -> list[list[int]]:
        """Each bar's left edge, median and right edge, from which the card colours the bars."""
        left = self.bins.edges[:-1][self.counts > 0]
        places = self.bins.axis.place([left, self.medians, left + self.bins.width])
        return [list(bar) for bar in places.T.tolist()]


@dataclass(frozen=True, eq=False)
class Curve:
    """A density to draw over the bars."""

    x: Floats
    density: Floats
    name: str
    tone: Tone
    dashed: bool = False


def histogram(
    bars: Bars,
    rules: list[Label],
    *,
    interval: tuple[float, float] | None = None,
    curves: tuple[Curve, ...] = (),
    height: float = 1.0,
) -> Figure:
    """With no `interval`, the card colours the bars itself. `height` scales their height."""
    bins, axis, counts = bars.bins, bars.bins.axis, bars.counts.astype(np.float64)
    area = (bars.total or 3 * _LEAST_HEIGHT) * bins.width
    peak = max(counts.max(), _LEAST_HEIGHT)
    top = max([peak, *(min(area * c.density.max(), 2.5 * peak) for c in curves)]) * 1.04 / height
    x, y = bins.centres[counts > 0], np.maximum(counts[counts > 0], top / 250)
    width = bins.bar_width
    if interval is None:
        marks = [Mark("bars", x, y, "tail", width), Mark("bars", x, y, "inside", width)]
    else:
        y, slack = counts[counts > 0], 1e-6 * bins.width
        inside = (bars.medians >= interval[0] - slack) & (bars.medians <= interval[1] + slack)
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
    # A few values off the axis are normal, and get no label.
    sides = (bars.below, axis.low, "← {:,} more"), (bars.above, axis.high, "{:,} more →")
    for beyond, end, text in sides:
        if beyond > 0.003 * bars.total:
            labels.append(Label(end, text.format(beyond)))
    return Figure("Bootstrap distribution", axis, Axis(0, top), marks, labels)


def annotated(figure: Figure, bins: Bins, digits: Digits, key: str) -> Figure:
    """A histogram that stands alone: with its counts, hover text, and `key` for the interval."""

    def described(bars: Mark, name: str) -> Mark:
        half = bins.width / 2
        places = (digits(x) if bins.discrete else digits.span(x - half, x + half) for x in bars.x)
        texts = (
            f"{at}: {counted(int(y), 'resample')}" for at, y in zip(places, bars.y, strict=True)
        )
        return replace(bars, name=key and name, texts=tuple(texts))

    tails, inside, *others = figure.marks
    marks = [described(tails, ""), described(inside, f"Inside the {key}"), *others]
    counts = Axis.over(ValueType(), 0, figure.y.high, "Resamples", most=4)
    return replace(figure, y=counts, marks=marks)
