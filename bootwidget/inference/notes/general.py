"""What the user should know about a result. Each check is one function, in order of importance."""

from collections.abc import Iterator

import numpy as np

from bootwidget.core.arrays import Floats, magnitude
from bootwidget.core.engine.cell import Cell
from bootwidget.core.methods.choice import tails
from bootwidget.core.note import Note
from bootwidget.inference.notes.case import ENOUGH_TO_STAND_OUT, Case
from bootwidget.inference.wording import listed

_HEAVY_KURTOSIS = 10
_PROBED_ROWS = 20_000


def _failed(case: Case) -> Iterator[Note]:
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


def _bias(case: Case) -> Iterator[Note]:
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


def _influential_row(case: Case) -> Iterator[Note]:
    d = case.distribution
    if not case.knows_influence:
        return
    dominant = case.plan.statistic.dominant_share
    suspects = (
        (d.shape.concentration > dominant**2) & (d.units >= ENOUGH_TO_STAND_OUT) & case.served
    )
    if not suspects.any():
        return
    term = int(np.argmax(np.where(suspects, d.shape.concentration, 0)))
    parts = [(part, part.of(term)) for part in d.influences if term in part.terms]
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


def _heavy_tails(case: Case) -> Iterator[Note]:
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


def _serial_dependence(case: Case) -> Iterator[Note]:
    if not case.plan.scheme.serial:
        text = (
            "Neighbouring rows are alike, so this interval may be too narrow. For a time series "
            "use scheme=bw.blocks(); if they share a user or site, pass cluster=. If independent "
            "rows were merely sorted, all is well."
        )
        yield from case.note(
            "serial_dependence", case.terms_of(_follows_neighbour), text, serious=True
        )


def _shared_by_groups(case: Case) -> Iterator[Note]:
    design = case.plan.design
    if case.distribution.derived and design.by and design.cluster and len(case.cells) > 1:
        pairs = np.unique(design.cluster.codes * len(design.by.levels) + design.by.codes)
        if len(pairs) > len(design.cluster.levels):
            text = (
                "Clusters span the groups, which by= resamples apart, so a term derived from "
                "several groups ignores their dependence. Use compare= in place of by=."
            )
            yield Note("shared_clusters", text, serious=True)


def _out_of_range(case: Case) -> Iterator[Note]:
    least, most = case.distribution.bounds
    if np.isfinite([least, most]).any():
        low, high = case.choice.bound(tails(case.level)).T
        text = (
            f"The interval leaves the possible range, {least:g} to {most:g}, which shows that this "
            'method does not suit these data. Use method="auto".'
        )
        outside = (low < least - 1e-12) | (high > most + 1e-12)
        yield from case.note("out_of_range", outside & np.isfinite(high - low), text)


def _too_few_resamples(case: Case) -> Iterator[Note]:
    tail, B = (1 - case.level) / 2, case.distribution.B
    if round(B * tail, 6) < 10:
        text = (
            f"B={B:,} is too small for {100 * case.level:g}% confidence: each end rests on a "
            f"handful of resamples. Use at least B={round(25 / tail):,}."
        )
        yield Note("too_few_resamples", text, serious=B * tail < 3 and bool(case.resampled.any()))


def _few_distinct(case: Case) -> Iterator[Note]:
    d = case.distribution
    if case.resampled.any() and d.B >= 100:
        probe = d.ordered.values[:, :: max(1, d.B // 1000)]
        distinct = 1 + (np.diff(probe, axis=1) > d.tolerance).sum(axis=1)
        text = (
            "The replicates take only a few distinct values, so the ends move in jumps and the "
            'level is approximate. For a quantile, try method="order" or scheme="smoothed".'
        )
        yield from case.note("few_distinct", case.resampled & (distinct < 10) & (d.se > 0), text)


def _set_aside(case: Case) -> Iterator[Note]:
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


CHECKS = (
    _bias,
    _failed,
    _shared_by_groups,
    _out_of_range,
    _too_few_resamples,
    _influential_row,
    _heavy_tails,
    _serial_dependence,
    _few_distinct,
    _set_aside,
)
