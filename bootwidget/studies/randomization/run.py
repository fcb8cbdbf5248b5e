"""A null distribution, grown on the engine's loop, and the p-value that it gives."""

import sys
import threading
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from bootwidget.basics.arrays import Array, Floats, Ints, Mask
from bootwidget.basics.checks import Alternative
from bootwidget.basics.lazy import lazy
from bootwidget.basics.progress import Steps
from bootwidget.basics.quantiles import ROUNDING, moments
from bootwidget.basics.seeds import Purpose, stream
from bootwidget.engine.loop import Batches
from bootwidget.engine.run import Run
from bootwidget.studies.randomization.nulls import Null
from bootwidget.studies.randomization.textbook import Textbook


def p_value(low: float, high: float, alternative: Alternative) -> float:
    """From the chances of a value as low and as high. Two tails get twice the smaller."""
    both = float(np.minimum(1, 2 * np.minimum(low, high)))
    return {"less": low, "greater": high, "two-sided": both}[alternative]


@dataclass(frozen=True, eq=False)
class NullDistribution:
    """The statistic in the data, and in outcomes that the null hypothesis gave."""

    observed: float
    replicates: Floats
    exact: bool
    """Whether these are all the outcomes that there are, the data's among them."""
    rounding: float = 0.0
    textbook: Textbook | None = None

    @lazy
    def valid(self) -> int:
        return int(np.count_nonzero(~np.isnan(self.replicates)))

    @lazy
    def tolerance(self) -> float:
        spread = moments(np.append(self.replicates, self.observed)[None])[2][0]
        parts = [ROUNDING * spread, 4 * np.spacing(abs(self.observed)), self.rounding]
        return float(np.nansum(parts))

    @property
    def sides(self) -> tuple[Mask, Mask]:
        """The replicates that are as low as the data's value, and those as high."""
        return (
            self.replicates <= self.observed + self.tolerance,
            self.replicates >= self.observed - self.tolerance,
        )

    @lazy
    def counts(self) -> tuple[int, int]:
        low, high = self.sides
        return int(np.count_nonzero(low)), int(np.count_nonzero(high))

    def p(self, alternative: Alternative) -> float:
        if np.isnan(self.observed):
            return np.nan
        data = not self.exact  # counting them too keeps a p-value from ever being too small
        low, high = ((count + data) / (self.valid + data) for count in self.counts)
        return p_value(low, high, alternative)


class _Task(NamedTuple):
    """One batch of outcomes: those with these `numbers` in the list of all, or random ones."""

    seed: int
    start: int
    numbers: Ints | None


def _outcomes(null: Null, task: _Task) -> Array:
    if task.numbers is not None:
        return null.chance.listed(task.numbers)
    return null.chance.random(stream(task.seed, Purpose.PERMUTATION, task.start), null.batch)


def _values(null: Null, task: _Task) -> Floats:
    return null.values(_outcomes(null, task))


class NullRun:
    """Random outcomes or, if there are no more than `B`, all of them in a random order."""

    def __init__(self, null: Null, run: Run, B: int) -> None:
        self.null, self.seed, self._batch = null, run.seed, null.batch
        ways = null.chance.ways(B)
        self.most = ways if ways <= B else sys.maxsize
        """The outcomes that can be drawn."""
        self._order = stream(run.seed, Purpose.PERMUTATION).permutation(ways) if ways <= B else None
        with np.errstate(all="ignore"):
            self._observed = null.values(null.chance.actual)[:, 0]
        pool, cost = run.pool.serving(null), 3 * null.chance.cost
        self._loop = Batches(
            pool, _values, "shuffles", size=self._batch, cost=cost, task=self._task
        )

    def _task(self, number: int) -> _Task:
        start = number * self._batch
        numbers = None if self._order is None else self._order[start : start + self._batch]
        return _Task(self.seed, start, numbers)

    @property
    def count(self) -> int:
        return min(self._loop.count, self.most)

    def draw(self, count: int, stop: threading.Event | None = None) -> Steps:
        return self._loop.extend(min(count, self.most), stop)

    def outcome(self, number: int) -> Array:
        """The one that gives a replicate, counted from 0, as an array of one."""
        batch, place = divmod(number, self._batch)
        return _outcomes(self.null, self._task(batch))[place : place + 1]

    def distribution(self, count: int, place: int = 0) -> NullDistribution:
        """Of one of the statistic's values, in the first `count` outcomes that have been drawn."""
        batches = [np.empty(0), *(batch[place] for batch in self._loop.outcomes())]
        values = np.concatenate(batches)[: min(count, self.most)]
        exact = self._order is not None and len(values) == self.most
        observed, null = float(self._observed[place]), self.null
        return NullDistribution(observed, values, exact, null.rounding, null.textbook)
