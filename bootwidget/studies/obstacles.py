"""Why a result says nothing of what another sample size would give."""

from collections.abc import Iterator

import numpy as np

from bootwidget.intervals.limits import ConfidenceLimits
from bootwidget.intervals.notes import notes_on
from bootwidget.intervals.term import Estimand

_FEW_VALUES = 10
_TIED = (
    "it takes only a few values, so it does not settle at the usual rate. Plan for a mean or a "
    "proportion"
)
SMOOTH = ("mean", "proportion", "ratio", "total")
"""The families that are smooth functions of means."""
_OBSTACLES = {
    "extreme": "a maximum or minimum has no standard error. Plan for a quantile further in",
    "far_quantile": "it rests on the few most extreme rows. Collect more rows first",
    "no_variation": "the data, or those of one arm, do not vary. Collect more rows first",
    "weak_denominator": "its denominator may be 0. Plan for a difference, or collect more rows",
    "infinite": "some replicates are infinite. Plan for a statistic that is always finite",
}
"""By the kind of note, why the SE says nothing of another sample size."""


def design_obstacle(estimand: Estimand, part: str | None = None) -> str | None:
    """Why no data of this design could say what another sample size would give."""
    design, relative = estimand.design, estimand.contrast and estimand.contrast.relative
    if estimand.sample is None:
        return "only replicates were given, and they do not say how many rows lie behind them"
    if estimand.quantity.q in (0, 1):
        return _OBSTACLES["extreme"]
    if design.crossed:
        return "with crossed clusters it matters which factor grows. Name one cluster column"
    if estimand.resampling.fraction < 1:
        return "fraction= widens the interval on purpose. Drop it"
    if estimand.cells[0].statistic.is_total_in(part) and design.weights is None and not relative:
        return "a sum grows with the rows, and so does its interval. Plan for the mean"
    return None


def _obstacles(limits: ConfidenceLimits, level: float) -> Iterator[tuple[str, str]]:
    d = limits.distribution
    for term in d.terms:
        if reason := design_obstacle(term.estimand, term.keys.part):
            yield term.name, reason
    for note in notes_on(limits, level):
        if note.kind in _OBSTACLES:
            yield (note.terms or d.names)[0], _OBSTACLES[note.kind]
    for term, values, se, refusal in zip(d.terms, d.replicates, d.se, limits.refusals, strict=True):
        quantity = term.estimand.quantity
        counts = quantity.family in SMOOTH or quantity.bounds == (0, 1)
        if refusal or not 0 < se < np.inf:
            yield term.name, refusal.rstrip(".") if refusal else _OBSTACLES["no_variation"]
        elif not counts and len(np.unique(values)) < min(_FEW_VALUES, d.B / 10):
            yield term.name, _TIED


def obstacle(limits: ConfidenceLimits, level: float) -> tuple[str, str] | None:
    """A term whose SE cannot be trusted to fall with the root of the sample size, and why."""
    return next(_obstacles(limits, level), None)
