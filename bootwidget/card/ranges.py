"""The values that a card's settings may take, which depend on its analysis."""

from datetime import date, timedelta
from numbers import Real
from typing import Any

import numpy as np

from bootwidget.analysis.analysis import Analysis
from bootwidget.analysis.planning import shared_rows
from bootwidget.analysis.request import DEFAULT_POPULATION_SAMPLE, Request
from bootwidget.basics import checks
from bootwidget.card import stops
from bootwidget.card.show import SORTS, TABS
from bootwidget.data.amounts import amounts_of
from bootwidget.intervals.simultaneous import check_adjust
from bootwidget.intervals.term import place_of
from bootwidget.plots import estimation
from bootwidget.plots.digits import parse_number
from bootwidget.plots.figure import Json

_MAX_SLIDER_B = 1_000_000
_MAX_SLIDER_N = 10_000
_LONGEST_NULL = 64


class Ranges:
    """The rows, terms and largest B of one analysis, and the checks that follow from them."""

    def __init__(self, request: Request, analysis: Analysis | None) -> None:
        """`analysis` is None if the user's function raised, so that its terms are unknown."""
        self._request = request
        sample = analysis.source.terms[0].estimand.sample if analysis else request.data
        if analysis and request.data and analysis.source.terms[0].keys.metric:
            sample = shared_rows(request, request.data)
        counts = amounts_of(sample, "counts") if sample and not request.populations else None
        self.has_n = counts is None or bool(counts.max() <= 1)
        """False for counts that are too large to be repeated as rows, and so to take a subset."""
        real = None if request.populations or not self.has_n else sample
        self.rows = real.given_rows if real else None
        """The usable rows of the data. A population has no such limit."""
        self._terms = analysis.names if analysis else ()
        self._term_count = len(analysis.source.terms) if analysis else 1
        self._projected = []
        if analysis and self.rows:
            further = stops.past_the_data(analysis.source.terms[0].estimand)[1]
            self._projected = [n for n in further if n > self.rows]  # another metric may have more
        self._compares = bool(analysis and _has_arms_to_draw(analysis))
        affordable = min(checks.MAX_RESAMPLES, checks.MAX_REPLICATES // self._term_count)
        self.max_B = request.stored.B if request.stored else affordable

    def to_json(self) -> Json:
        """The stops of the sliders, and the tabs that apply."""
        max_n = self.rows or max(_MAX_SLIDER_N, self._request.n or 0)
        return {
            "population": bool(self._request.populations),
            "B": stops.counts(10, min(_MAX_SLIDER_B, self.max_B)),
            "n": stops.counts(5 if max_n > 10 else 2, max_n),
            "projected": self._projected,
            "tabs": ["distribution", *(t for t in TABS if t != "estimation" or self._compares)],
        }

    def checked(self, name: str, value: Any) -> Any:
        """The value as the card keeps it. Raises TypeError or ValueError if it is not allowed."""
        if name == "term":
            if value is None or not self._terms:
                return value if value is None else str(value)
            return self._terms[place_of(value, self._terms)]
        if name == "null":
            return _checked_null(value)
        if name == "tab":
            return checks.check_choice("tab", value, ("distribution", *TABS))
        if name == "sort":
            return checks.check_choice("sort", value, SORTS)
        if name == "adjust":
            return "simultaneous" if check_adjust(value) else None
        if name == "alternative":
            return checks.check_alternative(value)
        if name in ("overall", "pivot", "playing"):
            if not isinstance(value, bool | np.bool_):
                raise TypeError(f"{name} must be True or False; got {name}={value!r}.")
            return bool(value)
        if name == "n" and not self.has_n:
            if value is not None:
                raise ValueError("n cannot take a subset of counts as large as these.")
            return None
        if name == "n" and not self._request.stored:
            most = self.rows or checks.MAX_POPULATION_SAMPLE
            usual = self.rows or DEFAULT_POPULATION_SAMPLE
            return checks.check_whole("n", usual if value is None else value, 2, most)
        value = getattr(self._request.replace(**{name: value}), name)
        if name == "B" and value != "auto":
            checks.check_replicates(value, self._term_count)
            checks.check_whole("B", value, 2, self.max_B)
        return value


def _has_arms_to_draw(analysis: Analysis) -> bool:
    firsts = (source.terms[0] for source in analysis.source.by_metric)
    return any(not estimation.refusal(term.estimand, term) for term in firsts)


def _checked_null(value: object) -> object:
    """A float if it is one. Other text is read later, as a duration or a date."""
    if isinstance(value, str) and len(value) <= _LONGEST_NULL:
        number = parse_number(value)
        return (value.strip() or None) if number is None else number
    if value is None or isinstance(value, date | timedelta | np.datetime64 | np.timedelta64):
        return value
    if isinstance(value, Real) and not isinstance(value, bool) and np.isfinite(float(value)):
        return float(value)
    raise ValueError(f"null must be a finite number, a duration or a date; got {value!r:.70}.")
