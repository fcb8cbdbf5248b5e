"""A reading as the Interval or the Test that users get."""

from typing import Any

import numpy as np

from bootwidget.basics.arrays import Floats
from bootwidget.intervals.arms import default_null
from bootwidget.intervals.distribution import Distribution
from bootwidget.intervals.interval import Interval, Test, endpoints_at, p_values, untestable
from bootwidget.intervals.limits import ConfidenceLimits
from bootwidget.intervals.simultaneous import adjusted_p_values
from bootwidget.results import tables
from bootwidget.results.readings import Reading


def _method_names(limits: ConfidenceLimits) -> Any:
    """One name if it serves every term that has an interval, and otherwise a Series."""
    names = [each.name for each in limits.methods]
    served = {name for name, reason in zip(names, limits.refusals, strict=True) if not reason}
    return served.pop() if len(served) == 1 else tables.by_term(limits.distribution.names, names)


def interval(reading: Reading) -> Interval:
    limits, d = reading.limits, reading.limits.distribution
    values, mc_se = endpoints_at(limits, reading.own_level, reading.alternative)
    low, high = (tables.typed(d, each) for each in values.T)
    low_error, high_error = (tables.typed(d, each, differences=True) for each in mc_se.T)
    return Interval(low, high, _method_names(limits), reading.level, (low_error, high_error))


def _nulls(d: Distribution, null: Any) -> Floats:
    if null is not None:
        return np.array([term.value_type.measure("null", null) for term in d.terms])
    if np.isnan(values := default_null(d)).all():
        raise ValueError(
            "There is no natural null here: 0 is at the edge of what these data could give, or "
            "has no meaning. Pass the value to test, as in test(0.5). For a distance between two "
            'samples, use permutation_test("greater"). To test paired wins and losses, pass both '
            'outcomes: columns="after", versus="before", or compare="time", pair="id".'
        )
    return values


def inverted_test(reading: Reading, null: Any) -> Test:
    """With no `null`, it tests for no effect."""
    limits, d, alternative = reading.limits, reading.limits.distribution, reading.alternative
    nulls = _nulls(d, null)
    if all(reasons := untestable(limits)):
        raise ValueError(reasons[0])
    p = p_values(limits, nulls, alternative)
    if reading.together:
        p = adjusted_p_values(limits, p, alternative)
    tested = tables.one_or_each(d.terms, nulls) if null is None else null
    return Test(tables.by_term(d.names, p), tested, alternative, _method_names(limits))
