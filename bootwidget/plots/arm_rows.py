"""The rows of each arm as marks: a swarm, joined pairs, a bar for a share, or a summary."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise, product
from typing import Any

import numpy as np

from bootwidget.basics.arrays import Floats
from bootwidget.plots.digits import Digits
from bootwidget.plots.figure import Axis, Mark, Tone, dots, lines

MOST_DOTS = 300
"""If an arm has more rows than this, all arms are summarized."""
_HALF_WIDTH = 0.28
_SUMMARY_OFFSET = 0.38
_SWARM_ROWS = 48


@dataclass(frozen=True, eq=False)
class ArmRows:
    """One arm's values and its place along the x axis. Paired arms are in the same order."""

    group: str
    name: str
    x: float
    tone: Tone
    values: Floats
    mass: Floats
    """Each row's weight times its count."""
    size: int
    estimate: float

    @property
    def label(self) -> str:
        return f"{self.group}: {self.name}" if self.group else self.name

    def quantiles(self, shares: Sequence[float]) -> Floats:
        known = np.isfinite(self.values)
        values, mass = self.values[known], self.mass[known]
        if not np.ptp(mass):
            return np.asarray(np.quantile(values, shares))
        return np.asarray(np.quantile(values, shares, weights=mass, method="inverted_cdf"))


def outline(x: Floats, y: Floats, tone: Tone, **style: Any) -> Mark:
    return Mark("area", x, y, tone, **style)


def silhouette(
    values: Floats, mass: Floats | None, low: float, high: float
) -> tuple[Floats, Floats]:
    """Places from `low` to `high`, and a lightly smoothed density there whose peak is 1."""
    counts, edges = np.histogram(values - low, 64, (0, high - low), weights=mass)
    offsets = np.arange(-8, 9)
    smooth = np.convolve(counts, np.exp(-0.5 * (offsets / 2.2) ** 2), "same")
    return low + (edges[:-1] + edges[1:]) / 2, smooth / (smooth.max() or 1)


def swarm(arm: ArmRows, axis: Axis, digits: Digits, arms: int) -> Mark:
    """Rows of like value stand side by side. Each keeps its exact height."""
    values = np.sort(arm.values[np.isfinite(arm.values)])
    _, starts, band, counts = np.unique(
        np.floor(axis.share(values) * _SWARM_ROWS), True, True, True
    )
    rank = np.arange(len(values)) - starts[band]
    # From the middle outwards, so that no band looks like a slope.
    steps = (rank + 1) // 2 * (-1.0) ** rank + (counts[band] % 2 == 0) / 2
    x = arm.x + steps * min(0.018 * arms, 2 * _HALF_WIDTH / counts.max())
    texts = tuple(f"{arm.label}: {digits(value)}" for value in values)
    return dots(x, values, arm.tone, 6 if len(values) <= 60 else 4.5, opacity=0.85, texts=texts)


def violin(arm: ArmRows, axis: Axis) -> Mark:
    low, high = np.clip(arm.quantiles([0, 1]), axis.low, axis.high)
    y, density = silhouette(arm.values, arm.mass, low, max(high, low + (axis.high - axis.low) / 99))
    x = arm.x + _HALF_WIDTH * np.concatenate([density, -density[::-1]])
    texts = (f"{arm.label}: the shape of {arm.size:,} rows",)
    return outline(x, np.concatenate([y, y[::-1]]), arm.tone, opacity=0.6, texts=texts)


def joined(arms: Sequence[ArmRows], digits: Digits) -> Iterator[Mark]:
    """A line for each pair."""
    values = np.column_stack([arm.values for arm in arms])
    opacity = float(np.clip(3 / np.sqrt(len(values)), 0.2, 0.6))
    yield lines([arm.x for arm in arms], values, "muted", width=1, opacity=opacity)
    for arm in arms:
        texts = tuple(f"{arm.label}: {digits(value)}" for value in arm.values)
        yield dots(arm.x, arm.values, arm.tone, 5, opacity=0.85, texts=texts)


def summaries(
    arms: Sequence[ArmRows], digits: Digits, *, of_mean: bool, mirrored: bool
) -> Iterator[Mark]:
    """Beside each arm, its mean and SD or its quartiles. With `mirrored`, clear of pairs' lines."""
    x, rows, texts = [], [], []
    for arm in arms:
        if of_mean:
            centre = np.average(arm.values, weights=arm.mass)
            variance = np.average((arm.values - centre) ** 2, weights=arm.mass)
            sd = np.sqrt(variance * arm.size / max(1, arm.size - 1))
            low, high, text = centre - sd, centre + sd, f"SD {digits.difference(sd)}"
        else:
            low, centre, high = arm.quantiles([0.25, 0.5, 0.75])
            text = f"quartiles {digits.span(low, high)}"
        offset = (-0.15 if arm.tone == "other" else 0.15) if mirrored else _SUMMARY_OFFSET
        x.append(arm.x + offset)
        rows.append((low, centre, high))
        texts.append(f"{arm.label}: {'mean' if of_mean else 'median'} {digits(centre)}, {text}")
    places, spans = np.array(x), np.array(rows)
    name = "Mean ± SD" if of_mean else "Quartiles"
    yield lines(places[:, None], spans[:, ::2], "ink", width=1.5, name=name)
    yield dots(places, spans[:, 1], "ink", 7, texts=tuple(texts))


def share_bar(arm: ArmRows, digits: Digits, *, whole: bool) -> Iterator[Mark]:
    """With `whole`, a faint bar stands for the rest of the rows."""
    x, texts = arm.x + 0.2 * np.array([-1, -1, 1, 1]), (f"{arm.label}: {digits(arm.estimate)}",)
    if whole:
        yield outline(x, np.array([arm.estimate, 1, 1, arm.estimate]), arm.tone, opacity=0.15)
    yield outline(x, arm.estimate * np.array([0, 1, 1, 0]), arm.tone, opacity=0.85, texts=texts)


def flows(arms: Sequence[ArmRows], digits: Digits) -> Iterator[Mark]:
    """Between the bars of paired shares, a ribbon for the pairs of each two outcomes."""
    along = np.linspace(0, 1, 16)
    eased = along * along * (3 - 2 * along)
    for left, right in pairwise(arms):
        x, filled = left.x + 0.2 + along * (right.x - left.x - 0.4), np.zeros((2, 2))
        filled[:, 0] = left.estimate, right.estimate
        for before, after in product((1, 0), repeat=2):
            alike = (left.values == before) & (right.values == after)
            if share := np.average(alike, weights=left.mass):
                lower = filled[0, before] + eased * (filled[1, after] - filled[0, before])
                filled[[0, 1], [before, after]] += share
                yield outline(
                    np.concatenate([x, x[::-1]]),
                    np.concatenate([lower, lower[::-1] + share]),
                    "muted" if before == after else "accent" if after else "other",
                    opacity=0.15 if before == after else 0.4,
                    texts=(f"{before} to {after}: {digits(share)} of the pairs",),
                )
