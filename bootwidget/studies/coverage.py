"""The numbers of a coverage study. Its picture is added in `bootwidget.results.coverage`."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np
import pandas as pd

from bootwidget.analysis import wording
from bootwidget.analysis.request import Request
from bootwidget.basics.checks import MAX_SIMULATIONS, check_choice, check_whole
from bootwidget.basics.progress import with_progress
from bootwidget.data.value_type import ValueType
from bootwidget.intervals.term import Term
from bootwidget.studies.simulation import Simulation, Tally


def simulated(simulation: Simulation, count: int) -> Tally:
    count = check_whole("simulations", count, 1, MAX_SIMULATIONS)
    with_progress(simulation.extend(count))
    return simulation.tally(count)


@dataclass(frozen=True, eq=False, repr=False)
class CoverageStudy:
    """How often each method's interval held the truth."""

    _tally: Tally
    _value_type: ValueType
    term: str
    _title: str
    _sample_text: str
    B: int
    seed: int

    @staticmethod
    def _value_type_of(term: Term) -> ValueType:
        return term.value_type

    @property
    def truth(self) -> Any:
        """The statistic's value in the population.

        Example:
            >>> study = bw.coverage("normal", methods=["t"], simulations=200, seed=1)
            >>> study.truth
            0.0
        """
        return self._value_type.restore_one(self._tally.truth)

    @property
    def level(self) -> float:
        """The nominal confidence level.

        Example:
            >>> study = bw.coverage("normal", methods=["t"], simulations=200, seed=1)
            >>> study.level
            0.95
        """
        return float(self._tally.levels[0])

    @property
    def simulations(self) -> int:
        """The number of samples.

        Example:
            >>> study = bw.coverage("normal", methods=["t"], simulations=200, seed=1)
            >>> study.simulations
            200
        """
        return self._tally.count

    def summary(self) -> pd.DataFrame:
        """One row for each method.

        `miss_low` is the share of samples in which the truth fell below the interval, and
        `miss_high` above it. `width` is the median. `mc_error` is the SE of `coverage`.
        `undefined` is the share with no interval, which does not count as covering.

        Returns:
            A DataFrame indexed by method.

        Example:
            >>> study = bw.coverage("normal", methods=["t"], simulations=200, seed=1)
            >>> bool(study.summary().loc["t", "coverage"] > 0.9)
            True
        """
        tally = self._tally
        columns = {
            "coverage": tally.coverage[:, 0],
            "miss_low": tally.miss_low[:, 0],
            "miss_high": tally.miss_high[:, 0],
            "width": self._value_type.difference.restore(tally.widths),
            "mc_error": tally.mc_error[:, 0],
            "undefined": tally.undefined[:, 0],
        }
        return pd.DataFrame(columns, index=pd.Index(tally.methods, name="method"))

    def intervals(self, method: str = "auto") -> pd.DataFrame:
        """A DataFrame of one method's interval on each sample: `low`, `high` and `covers`.

        Example:
            >>> study = bw.coverage("normal", methods=["t"], simulations=200, seed=1)
            >>> study.intervals("t").shape
            (200, 3)
        """
        methods = self._tally.methods
        place = methods.index(
            check_choice("method", methods[0] if len(methods) == 1 else method, methods)
        )
        low, high = self._tally.low[place, :, 0], self._tally.high[place, :, 0]
        covers = self._tally.covers[place, :, 0]
        return pd.DataFrame(
            {
                "low": self._value_type.restore(low),
                "high": self._value_type.restore(high),
                "covers": covers,
            }
        )


_Study = TypeVar("_Study", bound=CoverageStudy)


def run_study(
    kind: type[_Study],
    request: Request,
    simulations: int,
    methods: Sequence[str] | str | None,
    term: object,
) -> _Study:
    """Simulate, and return the outcome as a `kind`."""
    if methods is None and request.method != "auto":
        methods = request.method
    listed = [methods] if isinstance(methods, str) else methods
    simulation = Simulation(request, np.array([request.level]), listed, term)
    plan, term = simulation.repeats.plan, simulation.repeats.term
    title = simulation.terms[0].estimand.title + (f": {term}" if len(plan.names) > 1 else "")
    sample_text = wording.sample_text(simulation.terms, request)
    tally = simulated(simulation, simulations)
    value_type = kind._value_type_of(simulation.terms[plan.names.index(term)])
    return kind(tally, value_type, term, title, sample_text, simulation.B, request.seed)
