"""What the user should know about a result. Each check is one function, in order of importance."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from bootwidget.core.arrays import Floats, Mask, magnitude
from bootwidget.core.engine.cell import Cell
from bootwidget.core.engine.jackknife import has_shortcut
from bootwidget.core.methods.auto import TINY
from bootwidget.core.methods.choice import Choice, tails
from bootwidget.core.methods.order import rows_needed
from bootwidget.core.statistics.order import OrderModel, Quantile
from bootwidget.inference.wording import counted, listed

_FEW_ROWS, _FEW_CLUSTERS, _FEW_BLOCKS = 10, 20, 15
_ENOUGH_TO_STAND_OUT = 15
_HEAVY_KURTOSIS = 10
_PROBED_ROWS = 20_000


class BootstrapWarning(UserWarning):
    """A note that makes the interval untrustworthy."""


@dataclass(frozen=True)
class Note:
    kind: str
    """A stable name, for programs."""
    text: str
    serious: bool = False
    """Whether the interval cannot be trusted. In a script such a note is also a warning."""

    def __str__(self) -> str:
        return self.text


class _Case:
    def __init__(self, choice: Choice, level: float) -> None:
        self.choice, self.level = choice, level
        self.distribution = choice.distribution
        self.plan = choice.distribution.plan
        self.cells = {int(number): self.plan.cells[number] for number in self.distribution.cells}
        self.served: Mask = np.array([reason is None for reason in choice.refusals])
        self.resampled: Mask = self.served & [m.noise is not None for m in choice.methods]

    def note(self, kind: str, terms: Mask, text: str, *, serious: bool = False) -> Iterator[Note]:
        """A note if it concerns any term, naming them unless it concerns all."""
        if terms.any():
            names = [self.distribution.names[term] for term in np.flatnonzero(terms)]
            yield Note(kind, text if terms.all() else f"{listed(names)}: {text}", serious)

    def terms_of(self, affected: Callable[[Cell], bool]) -> Mask:
        numbers = [number for number, cell in self.cells.items() if affected(cell)]
        if not numbers or self.distribution.derived:
            return np.full(len(self.distribution.names), bool(numbers))
        cells = self.plan.cells_of_terms[:, self.distribution.terms]
        return np.asarray(np.isin(cells, numbers).any(axis=0))

    @property
    def knows_influence(self) -> bool:
        """Whether the jackknife is at hand, and says something about single rows."""
        if self.distribution.units.max() < _ENOUGH_TO_STAND_OUT:
            return False
        cells = self.cells.values()
        needed = any(method.needs == "jackknife" for method in self.choice.methods)
        smooth = not isinstance(next(iter(cells)).model, OrderModel)
        return self.plan.scheme.draws_units and smooth and (needed or all(map(has_shortcut, cells)))


def _no_interval(case: _Case) -> Iterator[Note]:
    for reason in list(dict.fromkeys(filter(None, case.choice.refusals)))[:3]:
        terms = np.array([own == reason for own in case.choice.refusals])
        yield from case.note("no_interval", terms, reason, serious=True)


def _extreme(case: _Case) -> Iterator[Note]:
    d = case.distribution
    if getattr(case.plan.statistic, "q", None) in (0, 1):
        terms = np.ones(len(d.names), dtype=bool)
    elif case.plan.cells[0].model.opaque and not d.derived and d.B >= 100:
        below, above = d.sides
        terms = (np.minimum(below, above) == 0) & (below + above > 0.1) & (below + above < 0.8)
    else:
        return
    text = (
        "The bootstrap fails for a maximum or minimum: no resample can go past the data, while the "
        "truth may lie any way beyond. Estimate a quantile further in, or fit a model of the tail."
    )
    yield from case.note("extreme", terms, text, serious=True)


def _far_quantile(case: _Case) -> Iterator[Note]:
    statistic, tail = case.plan.statistic, (1 - case.level) / 2
    if isinstance(statistic, Quantile) and 0 < statistic.q < 1:
        needed = rows_needed(statistic.q, tail)
        text = (
            f"Too few rows to bound the {case.plan.statistic.label} on both sides with "
            f"{100 * case.level:g}% confidence: that takes {needed:,.0f} rows. "
            "Add data, or lower the level or choose a quantile nearer the middle."
        )
        yield from case.note(
            "far_quantile", case.terms_of(lambda cell: cell.rows < needed), text, serious=True
        )


def _constant(cell: Cell) -> bool:
    return any(x.ndim == 1 and x.dtype != object and (x == x[0]).all() for x in cell.columns[:2])


def _no_variation(case: _Case) -> Iterator[Note]:
    still = case.distribution.se == 0
    if not still.any():
        return
    constant = still & case.terms_of(_constant)
    text = "The data show no variation, so resampling them says nothing of the uncertainty."
    if (constant & ~case.resampled).any() and case.plan.statistic.family == "proportion":
        yield from case.note("no_variation", constant, f"{text} This interval is from a formula.")
    else:
        text += " Check the column, or add data."
        yield from case.note("no_variation", constant, text, serious=True)
    text = (
        "Every resample gave the same value, as happens with heavy ties or an exact fit. "
        "The uncertainty may be too coarse for these data to show."
    )
    at_limit = np.isin(case.distribution.estimate, case.distribution.bounds) & case.resampled
    yield from case.note(
        "no_variation", still & ~constant, text, serious=bool((still & at_limit).any())
    )


def _failed(case: _Case) -> Iterator[Note]:
    d = case.distribution
    terms = (d.failed > 0) & ~np.isnan(d.estimate)
    if terms.any():
        worst = int(d.failed[terms].max())
        text = (
            f"The statistic was undefined in {'up to ' * int(terms.sum() > 1)}{worst:,} of {d.B:,} "
            f"resamples ({100 * worst / d.B:.2g}%), which are left out. Merging rare cases helps."
        )
        serious = bool((d.failed[case.resampled] > 0.01 * d.B).any())
        yield from case.note("failed", terms, text, serious=serious)


def _bias(case: _Case) -> Iterator[Note]:
    d = case.distribution
    if d.B >= 50 and ((np.abs(d.bias) > 0.7 * d.se) & (d.se > 0)).any():
        text = (
            "The replicates do not surround the estimate. The statistic reacts to repeated rows, "
            "as a count of distinct values does, or is badly biased: do not rely on the result."
        )
        if not case.plan.scheme.draws_units:
            text = (
                f"The replicates do not surround the estimate: {case.plan.scheme.label} does not "
                'reproduce these data. Compare with scheme="iid".'
            )
        yield from case.note("bias", (np.maximum(*d.sides) > 0.9) & (d.se > 0), text, serious=True)


def _few_units(case: _Case) -> Iterator[Note]:
    units = case.distribution.units
    if case.plan.design.cluster:
        kind, noun, few, dire = "few_clusters", "cluster", _FEW_CLUSTERS, _FEW_ROWS
    else:
        kind, noun, few, dire = "few_rows", "row", _FEW_ROWS, TINY
    text = (
        f"With only {counted(int(units.min()), noun)}, resamples say little about the population, "
        "and the interval leans on its being roughly normal. Treat it as a rough guide."
    )
    yield from case.note(kind, units < few, text, serious=bool(units.min() < dire))
    if case.plan.scheme.serial:
        text = (
            f"The series holds fewer than {_FEW_BLOCKS} blocks' worth of rows, so the interval is "
            "likely too narrow. A longer series would help."
        )
        short = case.terms_of(lambda cell: cell.sampler.freedom() < _FEW_BLOCKS - 1)
        yield from case.note("few_blocks", short, text)


def _influential_row(case: _Case) -> Iterator[Note]:
    d = case.distribution
    if not case.knows_influence:
        return
    dominant = case.plan.statistic.dominant_share
    suspects = (
        (d.shape.concentration > dominant**2) & (d.units >= _ENOUGH_TO_STAND_OUT) & case.served
    )
    if not suspects.any():
        return
    term = int(np.argmax(np.where(suspects, d.shape.concentration, 0)))
    parts = [
        (part, part.values[part.terms == term][0]) for part in d.influences if term in part.terms
    ]
    size = max(np.abs(values).max() for _, values in parts)
    share = 1 / sum(np.square(values / size).sum() for _, values in parts)
    part, values = max(parts, key=lambda pair: np.abs(pair[1]).max())
    if share > dominant and part.by_unit:
        culprit = case.plan.unit_label(part.cell, int(np.abs(values).argmax()))
        text = (
            f"{culprit} alone accounts for {share:.0%} of the variance. Check that it is right; if "
            "it is, the interval is fragile, and a statistic based on ranks would be steadier."
        )
        yield from case.note("influential_row", np.arange(len(d.names)) == term, text)


def _standardized(values: Floats) -> Floats:
    centred = values - values.mean()
    return np.asarray(centred / magnitude(centred))


def _heavy(cell: Cell) -> bool:
    squares = (np.square(_standardized(column)) for column in cell.columns)
    return any(cell.rows * (x @ x) > _HEAVY_KURTOSIS * x.sum() ** 2 for x in squares)


def _heavy_tails(case: _Case) -> Iterator[Note]:
    statistic = case.plan.statistic
    if statistic.stacks and statistic.family != "proportion" and case.knows_influence:
        concentrated = case.distribution.shape.concentration > 0.08
        if concentrated.any():
            text = (
                "The data are heavy-tailed: a few rows carry much of the spread, and larger ones "
                "may be unseen, so the interval may be too narrow. Consider a median, a trimmed "
                "mean or logarithms."
            )
            yield from case.note("heavy_tails", concentrated & case.terms_of(_heavy), text)


def _follows_neighbour(cell: Cell) -> bool:
    if cell.rows < 20 or not cell.layout.plain:
        return False
    for column in cell.model.series(slice(_PROBED_ROWS))[:8]:
        x = _standardized(column)
        if x[1:] @ x[:-1] > max(0.25, 3.5 / np.sqrt(len(x))) * (x @ x):
            steps = np.diff(x)
            if steps.min() < 0 < steps.max():  # otherwise the rows are merely sorted
                return True
    return False


def _serial_dependence(case: _Case) -> Iterator[Note]:
    if not case.plan.scheme.serial:
        text = (
            "Neighbouring rows are alike, so this interval may be too narrow. For a time series "
            "use scheme=bw.blocks(); if they share a user or site, pass cluster=. If independent "
            "rows were merely sorted, all is well."
        )
        yield from case.note(
            "serial_dependence", case.terms_of(_follows_neighbour), text, serious=True
        )


def _shared_by_groups(case: _Case) -> Iterator[Note]:
    design = case.plan.design
    if case.distribution.derived and design.by and design.cluster and len(case.cells) > 1:
        pairs = np.unique(design.cluster.codes * len(design.by.levels) + design.by.codes)
        if len(pairs) > len(design.cluster.levels):
            text = (
                "Clusters span the groups, which by= resamples apart, so a term derived from "
                "several groups ignores their dependence. Use compare= in place of by=."
            )
            yield Note("shared_clusters", text, serious=True)


def _out_of_range(case: _Case) -> Iterator[Note]:
    least, most = case.distribution.bounds
    if np.isfinite([least, most]).any():
        low, high = case.choice.bound(tails(case.level)).T
        text = (
            f"The interval leaves the possible range, {least:g} to {most:g}, which shows that this "
            'method does not suit these data. Use method="auto".'
        )
        outside = (low < least - 1e-12) | (high > most + 1e-12)
        yield from case.note("out_of_range", outside & np.isfinite(high - low), text)


def _too_few_resamples(case: _Case) -> Iterator[Note]:
    tail, B = (1 - case.level) / 2, case.distribution.B
    if round(B * tail, 6) < 10:
        text = (
            f"B={B:,} is too small for {100 * case.level:g}% confidence: each end rests on a "
            f"handful of resamples. Use at least B={round(25 / tail):,}."
        )
        yield Note("too_few_resamples", text, serious=B * tail < 3 and bool(case.resampled.any()))


def _few_distinct(case: _Case) -> Iterator[Note]:
    d = case.distribution
    if case.resampled.any() and d.B >= 100:
        probe = d.ordered.values[:, :: max(1, d.B // 1000)]
        distinct = 1 + (np.diff(probe, axis=1) > d.tolerance).sum(axis=1)
        text = (
            "The replicates take only a few distinct values, so the ends move in jumps and the "
            'level is approximate. For a quantile, try method="order" or scheme="smoothed".'
        )
        yield from case.note("few_distinct", case.resampled & (distinct < 10) & (d.se > 0), text)


def _set_aside(case: _Case) -> Iterator[Note]:
    plan = case.plan
    if plan.left_out:
        text = (
            f"Left out, with fewer than 2 rows or clusters to resample: {listed(plan.left_out, 6)}."
        )
        yield Note("small_groups", text, serious=True)
    if plan.design.strata:
        lonely = sum(int((cell.layout.strata == 1).sum()) for cell in case.cells.values())
        if lonely:
            text = (
                f"{lonely:,} of the strata have a single row or cluster, which adds nothing to the "
                "spread, so the interval is too narrow. Merge small strata."
            )
            yield Note("small_strata", text, serious=True)
    if dropped := plan.sample.dropped:
        total = dropped + len(plan.sample.table)
        yield Note(
            "dropped", f"Dropped {dropped:,} of {total:,} rows for a gap in a column in use."
        )


_CHECKS = (
    _no_interval,
    _extreme,
    _far_quantile,
    _no_variation,
    _bias,
    _failed,
    _few_units,
    _shared_by_groups,
    _out_of_range,
    _too_few_resamples,
    _influential_row,
    _heavy_tails,
    _serial_dependence,
    _few_distinct,
    _set_aside,
)


def notes_on(choice: Choice, level: float) -> tuple[Note, ...]:
    """The serious notes first."""
    case = _Case(choice, level)
    with np.errstate(all="ignore"):
        found = [note for check in _CHECKS for note in check(case)]
    return tuple(sorted(found, key=lambda note: not note.serious))
