"""Notes for data that hold too little information to support the interval."""

from collections.abc import Iterator

import numpy as np

from bootwidget.basics.arrays import Floats, Mask
from bootwidget.basics.note import Note
from bootwidget.basics.wording import counted
from bootwidget.cells.cell import Cell
from bootwidget.cells.ties import two_values, usual_value
from bootwidget.intervals.arms import sparse_arms
from bootwidget.intervals.distribution import TINY, Distribution
from bootwidget.intervals.notes.case import Case, is_plain_share

_FEW_ROWS, _FEW_CLUSTERS, _FEW_BLOCKS = 10, 20, 15
_ENOUGH_SIZES = 8
_ALLOW_FOR_FEW_EVENTS = frozenset(
    {"wilson", "effective_wilson", "agresti_coull", "tango", "gamma", "order", "boundary", "mid_p"}
)
_WILD_TAILS = 10
"""Interquartile ranges from the median to the outer 0.2%: 2 for a normal law, 80 for Cauchy's."""


def _no_interval(case: Case) -> Iterator[Note]:
    for reason in list(dict.fromkeys(filter(None, case.refusals)))[:3]:
        terms = np.array([own == reason for own in case.refusals])
        yield from case.note("no_interval", terms, reason, serious=True)


def _constant(cell: Cell) -> bool:
    return any(x.ndim == 1 and x.dtype != object and (x == x[0]).all() for x in cell.columns[:2])


def _no_variation(case: Case) -> Iterator[Note]:
    d = case.distribution
    # A curve of shares is expected to reach 0 and 1.
    still = (d.se == 0) & [method.name != "mid_p" for method in case.methods]
    if still.any():
        low, high = case.endpoints.T
        constant, open_ended = case.terms_of(_constant), still & (high > low)
        text = "The data show no variation, so resampling them says nothing of the uncertainty."
        shares = case.estimand.quantity.family == "proportion"
        text += ' Use method="auto".' if shares else " Check the column, or add data."
        yield from case.note("no_variation", still & constant & ~open_ended, text, serious=True)
        if not case.estimand.notes:
            text = "Every resample gave the same value, so this interval is from a formula."
            yield from case.note("no_variation", open_ended, text)
        ties = still & ~constant & ~open_ended
        text = (
            "Every resample gave the same value, as happens with a perfect score, an exact fit or "
            "heavy ties. The uncertainty is too coarse for these data to show."
        )
        serious = bool((ties & case.resampled).any())
        yield from case.note("no_variation", ties, text, serious=serious)
    if case.estimand.contrast and (case.resampled & ~still).any():
        flat = np.array([any(np.ptp(arm[:200]) == 0 for arm in own) for own in d.arm_replicates])
        text = (
            "One arm gave the same value in every resample, so its uncertainty is left out and the "
            'interval is too narrow. A named statistic, such as "mean", allows for that.'
        )
        yield from case.note("no_variation", flat & case.resampled & ~still, text, serious=True)


def _fewest_events(case: Case, cell: Cell) -> float:
    """In the arm and column with fewest, the rows that differ from a value that most rows have.

    Events of unlike sizes count for less, since their sizes must be learnt too.
    """
    regression = case.estimand.quantity.family == "coefficient"
    columns = cell.columns[1:2] if regression else cell.model.series(slice(None))
    arms, fewest = case.estimand.design.compare, np.inf
    reads, copies = cell.statistic.reads, cell.layout.copies
    for column in columns[:reads] if isinstance(reads, int) else columns:
        if len(column) == cell.rows and np.isfinite(usual := usual_value([column])[0]):
            unusual = column != usual if copies is None else (column != usual) * copies
            if arms:
                arm = arms.codes[cell.source]
                events = np.bincount(arm, unusual)[np.bincount(arm) > 0].min()
            else:
                events = np.count_nonzero(unusual) if copies is None else unusual.sum()
            fewest = min(fewest, events * (1 if np.isfinite(two_values(column)[0, 0]) else 0.4))
    return fewest * (min(1, cell.effective_units.min() / cell.layout.units) if regression else 1)


def _unknown_sizes(d: Distribution) -> Mask:
    """The terms with too few events to show how large one can be."""
    unknown = np.zeros(len(d), dtype=bool)
    for term, arms in ({} if is_plain_share(d) else sparse_arms(d)).items():
        sides = [side for arm in arms for side in (arm.rises, arm.falls)]
        number, total = sum(side.number for side in sides), sum(side.total for side in sides)
        if 0 < number < _ENOUGH_SIZES and d.units[term] >= _FEW_CLUSTERS:
            largest = max(side.largest for side in sides)
            counts = largest <= 3 and total % 1 == 0
            unknown[term] = not counts and not (number > 1 and np.isclose(number * largest, total))
    return unknown


def _few_events(case: Case) -> Iterator[Note]:
    d, unknown_sizes = case.distribution, _unknown_sizes(case.distribution)
    text = (
        f"Fewer than {_ENOUGH_SIZES} rows differ from the usual value, too few to show how large "
        "such values can be. The interval may be too narrow: add data."
    )
    yield from case.note("few_events", unknown_sizes & case.served, text, serious=True)
    if not any(unaware := [method.name not in _ALLOW_FOR_FEW_EVENTS for method in case.methods]):
        return
    suspects = case.served & (d.se > 0) & (d.units >= _FEW_CLUSTERS) & ~unknown_sizes & unaware
    if suspects.any() and case.estimand.quantity.black_box:
        # A function may not read the sparse column. If it does, a few rows have most influence,
        # or the resamples with no event tie.
        by_arm = [*map(d.replicates_of, d.sides)] or [d.replicates]
        concentrated = d.corrections.concentration > 0.04 if case.knows_influence else False
        suspects &= np.any([_share_at_edge(arm) > 0.002 for arm in by_arm], axis=0) | concentrated
    if suspects.any():
        suspects &= case.terms_of(lambda cell: _fewest_events(case, cell) < TINY)
        text = (
            "Nearly all rows have one value, and this rests on the few that differ. Resamples "
            "cannot hold an event that the sample missed, so the interval may be far too narrow. "
            'For a mean or a ratio, the named statistic with method="auto" allows for that.'
        )
        yield from case.note("few_events", suspects, text, serious=True)


def _share_at_edge(replicates: Floats) -> Floats:
    """The share that tie for the least or the greatest value."""
    edges = (extreme.reduce(replicates, axis=1, keepdims=True) for extreme in (np.fmin, np.fmax))
    return np.asarray(np.max([(replicates == edge).mean(axis=1) for edge in edges], axis=0))


def _near_boundary(case: Case) -> Iterator[Note]:
    d = case.distribution
    if case.estimand.quantity.black_box and d.B >= 500 and case.resampled.any():
        values = d.sorted.values
        graded = (np.diff(values, axis=1) > d.tolerance).sum(axis=1) >= 15
        inside = (values[:, 0] < d.estimate) & (d.estimate < np.fmax.reduce(values, axis=1))
        finite = np.where(np.isfinite(values), values, np.nan)
        piled = case.resampled & graded & inside & (_share_at_edge(finite) > 0.15)
        text = (
            "Many resamples reach the same limit, as a nearly perfect score does. The estimate "
            "then rests on a few rows, and the interval may be too narrow. Add data."
        )
        yield from case.note("near_boundary", piled, text, serious=True)


def _weak_denominator(case: Case) -> Iterator[Note]:
    d, estimand = case.distribution, case.estimand
    unbounded = np.zeros(len(d), dtype=bool)
    divides = (
        estimand.contrast.relative if estimand.contrast else estimand.quantity.family == "ratio"
    )
    if divides:
        unbounded |= np.isinf(case.endpoints).any(axis=1)
        divisor = "baseline" if estimand.contrast else "denominator"
        text = f"The {divisor} could be zero, so the interval is unbounded."
        text += ' Use contrast="difference".' if estimand.contrast else " Add data."
        yield from case.note("weak_denominator", unbounded, text, serious=True)
    suspects = case.resampled & [method.name != "fieller" for method in case.methods]
    if d.B >= 500 and suspects.any():
        shares = np.array([[0.002, 0.25, 0.5, 0.75, 0.998]])
        least, low, middle, high, most = d.sorted.quantile(shares).T
        wild = np.isfinite(most - least) & (high > low)
        wild &= np.minimum(middle - least, most - middle) > _WILD_TAILS * (high - low)
        text = (
            "Some replicates are huge, in both directions, as when a denominator can be near zero. "
            "The truth may then lie any way beyond the interval. Estimate a difference instead."
        )
        yield from case.note("weak_denominator", suspects & wild & ~unbounded, text, serious=True)


def _few_units(case: Case) -> Iterator[Note]:
    units = case.distribution.units
    if not case.distribution.cells:
        return
    if (noun := case.estimand.unit_noun) == "cluster":
        kind, few, dire = "few_clusters", _FEW_CLUSTERS, _FEW_ROWS
    else:
        kind, few, dire = "few_rows", _FEW_ROWS, TINY
    text = (
        f"With only {counted(int(units.min()), noun)}, the data say little about the population. "
        "Treat the interval as a rough guide."
    )
    yield from case.note(kind, units < few, text, serious=bool(units.min() < dire))
    if case.estimand.resampling.serial:
        text = (
            f"The series holds fewer than {_FEW_BLOCKS} blocks' worth of rows, so the interval is "
            "likely too narrow. A longer series, or shorter blocks, would help."
        )
        short = case.distribution.df < _FEW_BLOCKS - 1
        yield from case.note("few_blocks", short, text)


CHECKS = (_no_interval, _no_variation, _weak_denominator, _few_events, _near_boundary, _few_units)
