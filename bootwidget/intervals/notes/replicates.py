"""Notes on the replicates themselves: their number, their failures and their shape."""

from collections.abc import Iterator

import numpy as np

from bootwidget.basics.arrays import Mask
from bootwidget.basics.checks import MAX_RESAMPLES
from bootwidget.basics.note import Note
from bootwidget.intervals.methods import Method
from bootwidget.intervals.methods.base import MOST_FAILED, failure_advice
from bootwidget.intervals.notes.case import Case

_NOTABLE_BIAS, _SERIOUS_BIAS = 0.5, 1.0
"""In standard errors."""
_FEW_VALUES = 10
_EVERY_SECOND_PERCENTILE = np.linspace(0.01, 0.99, 50)[None]


def _failed(case: Case) -> Iterator[Note]:
    d = case.distribution
    if not d.failed.any():
        return
    # Past MOST_FAILED there is no interval, and its refusal says why.
    terms = (d.failed > 0) & ~np.isnan(d.estimate) & (case.served | (d.failed <= MOST_FAILED * d.B))
    if terms.any():
        worst = int(d.failed[terms].max())
        text = (
            f"The statistic was undefined in {'up to ' * int(terms.sum() > 1)}{worst:,} of {d.B:,} "
            f"resamples ({100 * worst / d.B:.2g}%), which are left out. {failure_advice(d)}"
        )
        serious = bool((d.failed[case.resampled] > 0.01 * d.B).any())
        yield from case.note("failed", terms, text, serious=serious)


def _cause_of_bias(case: Case) -> str:
    scheme = case.estimand.resampling
    if scheme.serial:
        return "The statistic may depend on longer stretches than the blocks keep: try longer ones."
    if not scheme.draws_units and case.estimand.sample:
        return f'Resampling by {scheme.label} may not suit these data: compare with scheme="iid".'
    return case.estimand.quantity.bias_advice


def _bias(case: Case) -> Iterator[Note]:
    d = case.distribution
    size = np.where(d.se > 0, np.abs(d.bias) / d.se, 0)
    notable = size > _NOTABLE_BIAS + 2 / np.sqrt(d.B)
    notable &= [method.name != "mid_p" for method in case.methods]  # it allows for a threshold's
    if d.B < 50 or not notable.any():
        return
    # Ties with the estimate, as of a median of ratings or a maximum, move the mean but are no bias.
    notable &= case.served & (np.maximum(*d.shares_beside) > 2 / 3) & ~_modes(case)[1]
    serious = notable & ((size > _SERIOUS_BIAS) | (np.maximum(*d.shares_beside) > 0.9))
    for terms, verdict in ((serious, "cannot be trusted"), (notable & ~serious, "may be shifted")):
        if terms.any():
            text = (
                f"The replicates centre {'up to ' * int(terms.sum() > 1)}{size[terms].max():.1f} "
                f"standard errors from the estimate, so the interval {verdict}. "
                f"{_cause_of_bias(case)}"
            )
            yield from case.note("bias", terms, text, serious=terms is serious)


def _modes(case: Case) -> tuple[Mask, Mask]:
    """The terms whose replicates have several modes, and those of them whose sign flips."""
    d = case.distribution
    none = np.zeros(len(d), dtype=bool)
    # A named statistic has two modes only from ties or an outlier, which have their own notes.
    if d.B < 500 or not case.estimand.quantity.black_box:
        return none, none
    points = d.sorted.quantile(_EVERY_SECOND_PERCENTILE)
    steps = np.diff(points, axis=1)
    # A valley is a long step between percentiles, with much shorter ones on both sides.
    left = np.minimum.accumulate(steps, axis=1)
    right = np.minimum.accumulate(steps[:, ::-1], axis=1)[:, ::-1]
    valleys = (steps > 10 * np.maximum(left, right)) & (steps > 0.15 * steps.sum(1, keepdims=True))
    split = case.resampled & valleys.any(axis=1) & ((steps > d.tolerance).mean(axis=1) > 0.9)
    # If only the sign flips, the valley lies at zero, and the sizes are alike on its two sides.
    low, high = points[:, 0], points[:, -1]
    at_zero = (valleys & (np.sign(points[:, :-1]) != np.sign(points[:, 1:]))).any(axis=1)
    return split, split & at_zero & (np.abs(low + high) < 0.25 * (high - low))


def _two_modes(case: Case) -> Iterator[Note]:
    split, flips = _modes(case)
    text = (
        "The replicates have two modes of opposite sign, and the interval spans both. If the sign "
        "is arbitrary, as a loading's is, fix it in the function: make one chosen entry positive."
    )
    yield from case.note("two_modes", flips, text, serious=True)
    text = (
        "The replicates have two or more modes, which one interval and SE describe poorly. Look at "
        "plot(): the value may hinge on one row, or the function may jump between solutions."
    )
    yield from case.note("two_modes", split & ~flips, text)


def _out_of_range(case: Case) -> Iterator[Note]:
    least, most = case.distribution.terms[0].bounds
    if least > -np.inf or most < np.inf:
        low, high = case.endpoints.T
        advice = (
            "Read it as ending there."
            if not isinstance(case.rule, Method)
            else 'This method does not suit these data: use method="auto".'
        )
        text = f"The interval leaves the possible range, {least:g} to {most:g}. {advice}"
        outside = (low < least - 1e-12) | (high > most + 1e-12)
        yield from case.note("out_of_range", outside & np.isfinite(high - low), text)


def _too_few_resamples(case: Case) -> Iterator[Note]:
    tail, B = (1 - case.level) / 2, case.distribution.B
    if all(method.name in ("normal", "normal_t") for method in case.methods):
        tail = max(tail, 0.025)  # these need only the SE, however high the level
    if round(B * tail, 6) < 10 and case.resampled.any():
        needed = round(25 / tail)
        advice = f"Use at least B={needed:,}." if needed <= MAX_RESAMPLES else "Lower the level."
        text = (
            f"B={B:,} is too small for {100 * case.level:.10g}% confidence: each endpoint rests "
            "on a "
            f"handful of resamples. {advice}"
        )
        yield Note("too_few_resamples", text, serious=B * tail < 3)


def _few_distinct(case: Case) -> Iterator[Note]:
    d, estimand = case.distribution, case.estimand
    if case.resampled.any() and d.B >= 100:
        probe = d.sorted.values[:, :: max(1, d.B // 1000)]
        distinct = 1 + (np.diff(probe, axis=1) > d.tolerance).sum(axis=1)
        text = (
            "The replicates take only a few distinct values, so the endpoints move in jumps and "
            "the "
            "level is approximate."
        )
        independent = not (estimand.design.cluster or estimand.resampling.serial)
        if estimand.quantity.family == "quantile" and independent:
            text += ' Try method="order", which needs no resamples.'
        coarse = case.resampled & (distinct < _FEW_VALUES) & (d.se > 0)
        yield from case.note("few_distinct", coarse, text)


CHECKS = (_two_modes, _bias, _failed, _out_of_range, _too_few_resamples, _few_distinct)
