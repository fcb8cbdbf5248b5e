"""The sample size that a result's terms need, from the targets as the user gives them."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from bootwidget.basics.checks import check_level, check_number
from bootwidget.intervals.distribution import Distribution
from bootwidget.intervals.limits import ConfidenceLimits
from bootwidget.intervals.term import Term, place_of
from bootwidget.results.readings import Readings
from bootwidget.statistics.regression.prediction import Prediction
from bootwidget.studies.obstacles import obstacle
from bootwidget.studies.sample_size import Projection


def _unit_of_measure(term: Term) -> object:
    """Equal for terms to which one width or effect can apply."""
    estimand, quantity = term.estimand, term.estimand.quantity
    if (estimand.contrast and estimand.contrast.relative) or quantity.bounds == (0, 1):
        return None
    if quantity.dimension in ("location", "spread") and estimand.sample:
        return tuple(estimand.sample.table.names)
    own_unit = quantity.family == "coefficient" and not isinstance(quantity, Prediction)
    return estimand, term.keys.part if own_unit else None


def _targets(d: Distribution, width: Any, effect: Any) -> dict[int, float]:
    """The width or the effect for each term that has one, by the term's place."""
    if (width is None) == (effect is None):
        raise TypeError(
            "Give one of width=, the width of interval that you want, and effect=, the least "
            "effect that a test should find."
        )
    name, given = ("width", width) if effect is None else ("effect", effect)
    if isinstance(given, Mapping | pd.Series) and len(given):
        targets = {place_of(term, d.names): value for term, value in given.items()}
    elif len(set(map(_unit_of_measure, d.terms))) > 1:
        raise ValueError(
            f"The terms are in different units, so one {name} cannot suit them all. Name those "
            f"that matter, as in {name}={{{d.names[-1]!r}: {given!r}}}."
        )
    else:
        targets = dict.fromkeys(range(len(d)), given)
    return {
        place: d.terms[place].value_type.difference.measure(name, value)
        for place, value in targets.items()
    }


def needed(readings: Readings, width: Any, effect: Any, power: float, level: float | None) -> int:
    """The size at which every term reaches its target: a width or, with `power`, an effect."""
    level = readings.analysis.request.level if level is None else check_level(level)
    targets = _targets(readings.distribution, width, effect)
    chosen = readings.limits("auto").distribution.select(np.array(list(targets)))
    if found := obstacle(ConfidenceLimits(chosen, "auto"), level):
        raise ValueError("No other sample size can be projected for {!r}: {}.".format(*found))
    if effect is not None and not 1 - level < check_number("power", power, "0.8") < 1:
        raise ValueError(
            f"power must lie between {1 - level:.3g} and 1, such as 0.8; got power={power!r}."
        )
    d = readings.limits("normal_t").distribution
    projections = (Projection(d.select(np.array([place])), level) for place in targets)
    return max(
        each.units_for_width(target) if effect is None else each.units_for_power(target, power)
        for each, target in zip(projections, targets.values(), strict=True)
    )
