"""Trial calls of a function of the user's: the rows to try, and whether two forms agree on them."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import compress, cycle, islice
from typing import Any

import numpy as np
import pandas as pd

from bootwidget.basics.arrays import Floats, Ints, spans
from bootwidget.data.design import Design
from bootwidget.data.factor import split
from bootwidget.statistics.functions.caller import Caller, Outcome
from bootwidget.statistics.functions.containers import BareColumns

Parts = tuple[Ints, ...]
"""The rows of one call: a set for each sample that the function takes."""

FEW, MANY = 3, 16
"""Trials to show what a function reads, and to show that a quicker form changes nothing."""
_MOST_DOUBLED = 100_000
_SUM_ROUNDING = 0.01
"""Enough for a sum that the function rounds."""


class Trials:
    """Rows as the analysis will pass them. They do not depend on its seed."""

    def __init__(self, rows: int, design: Design, samples: int) -> None:
        self._cluster = design.cluster
        every = np.arange(rows)
        arms = [split(group, design.compare) for group in split(every, design.by).values()]
        self.whole: Parts = (every,)
        cells: list[Parts] = [(arm,) for group in arms for arm in group.values()]
        if samples == 2 and design.compare:
            in_baseline = design.compare.codes == design.baseline
            self.whole = every[~in_baseline], every[in_baseline]
            cells = [
                (arm, group[design.baseline])
                for group in arms
                for code, arm in group.items()
                if code != design.baseline and design.baseline in group
            ]
        elif samples == 2:
            self.whole, cells = (every, every), []
        self.cells = [parts for parts in cells if min(map(len, parts)) > 1] or [self.whole]
        """The groups and arms, as they were passed."""

    def _drawn(self, rng: np.random.Generator, rows: Ints, *, repeats: bool) -> Ints:
        codes = pd.factorize(self._cluster.codes[rows])[0] if self._cluster else None
        count = len(rows) if codes is None else codes.max() + 1
        picks = rng.integers(count, size=count) if repeats else rng.permutation(count)
        if codes is None:
            return rows[picks]
        sizes = np.bincount(codes)
        by_cluster = rows[np.argsort(codes, kind="stable")]
        return by_cluster[spans((np.cumsum(sizes) - sizes)[picks], sizes[picks])]

    def resamples(self, count: int, *, repeats: bool = True) -> Iterator[Parts]:
        """From each cell in turn. Without `repeats` the rows or clusters are only shuffled."""
        rng = np.random.default_rng(0)
        for parts in islice(cycle(self.cells), count):
            yield tuple(self._drawn(rng, rows, repeats=repeats) for rows in parts)

    def without_repeats(self) -> Iterator[Parts]:
        """Rows on which it cannot matter how copies are labelled."""
        yield from self.cells[:FEW]
        yield from self.resamples(FEW, repeats=False)


def attempt(caller: Caller, parts: Parts) -> Outcome | None:
    """None if the function raises an error, which a trial may well provoke."""
    try:
        with np.errstate(all="ignore"):
            return caller.outcome(parts)
    except Exception:
        return None


def close(ours: Floats, theirs: Floats) -> bool:
    if ours.shape == theirs.shape and (ours == theirs).all():
        return True
    slack = 1e-13 * np.abs(ours[np.isfinite(ours)]).max(initial=0)
    return ours.shape == theirs.shape and np.allclose(ours, theirs, 1e-10, slack, equal_nan=True)


def same(ours: Outcome | None, theirs: Outcome | None) -> bool:
    if ours is None or theirs is None:
        return ours is theirs
    names = [outcome.terms or () for outcome in (ours, theirs)]
    if sorted(names[0]) != sorted(names[1]) or ours.value_type != theirs.value_type:
        return False
    if names[0] == names[1]:
        return close(ours.values, theirs.values)
    return close(ours.values[np.argsort(names[0])], theirs.values[np.argsort(names[1])])


def agree(faithful: Caller, other: Caller, trials: Iterable[Parts]) -> bool:
    """Whether the two give the same on every trial, and a value on some."""
    ran = False
    for parts in trials:
        if not same(outcome := attempt(faithful, parts), attempt(other, parts)):
            return False
        ran = ran or outcome is not None
    return ran


def leaves_ddof_unsaid(caller: Caller, trials: Trials) -> bool:
    """`x.std()` differs between a Series and an array, which a count of outliers seldom shows."""
    unsaid: list[bool] = []

    class Watched(np.ndarray):
        def __getattribute__(self, name: str) -> Any:
            found = super().__getattribute__(name)
            if name not in ("std", "var"):
                return found

            def recorded(*arguments: Any, **options: Any) -> Any:
                unsaid.append("ddof" not in options)
                return found(*arguments, **options)

            return recorded

    def watch(value: Any) -> Any:
        if isinstance(value, BareColumns):
            return BareColumns({name: watch(x) for name, x in vars(value).items()})
        return value.view(Watched) if isinstance(value, np.ndarray) else value

    def watching(*arguments: Any, **options: Any) -> Any:
        return caller.function(*map(watch, arguments), **{k: watch(x) for k, x in options.items()})

    attempt(replace(caller, function=watching), trials.cells[0])
    return any(unsaid)


def beside_totals(caller: Caller, parts: Parts) -> tuple[str, ...] | None:
    """The values that do not double with the rows, or None if no sum or count does."""
    some = tuple(rows[:: len(rows) // _MOST_DOUBLED + 1] for rows in parts)
    once, fresh = attempt(caller, some), replace(caller, row_labels=False)
    if caller.takes_index and same(once, attempt(fresh, some)):
        caller = fresh  # as in resamples, since repeated labels multiply rows when pandas aligns
    twice = once and attempt(caller, tuple(np.tile(rows, 2) for rows in some))
    if once is None or twice is None or once.value_type != twice.value_type:
        return None
    names = once.terms or ("",)
    found = dict(zip(twice.terms or ("",), twice.values, strict=True))
    doubled = np.array([found.get(name, np.nan) for name in names])
    doubles = np.isfinite(doubled) & np.isclose(doubled, 2 * once.values, _SUM_ROUNDING, 0)
    return tuple(compress(names, ~doubles)) if once.values[doubles].any() else None


def is_finite(outcome: Outcome | None) -> bool:
    return outcome is not None and bool(np.isfinite(outcome.values).all())


def first_difference(ours: Outcome, theirs: Outcome) -> tuple[str, str]:
    """A value of each in words, from the first place at which they differ."""
    pairs = enumerate(zip(ours.values, theirs.values, strict=False))
    place = next((i for i, (a, b) in pairs if not close(np.array([a]), np.array([b]))), 0)
    first, second = (each.value_type.restore_one(each.values[place]) for each in (ours, theirs))
    if not isinstance(first, float) or not isinstance(second, float):
        return str(first), str(second)
    digits = next((d for d in range(4, 17) if f"{first:.{d}g}" != f"{second:.{d}g}"), 4)
    return f"{first:.{digits}g}", f"{second:.{digits}g}"
