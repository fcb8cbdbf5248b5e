"""The Coverage that `coverage` returns."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from bootwidget.analysis import wording
from bootwidget.analysis.request import Request
from bootwidget.basics.checks import check_choice
from bootwidget.basics.keywords import explains_keywords
from bootwidget.data.value_type import ValueType
from bootwidget.plots.coverage import stack_figure
from bootwidget.plots.digits import Digits, percent
from bootwidget.plots.notation import notation_of
from bootwidget.plots.report import Report, Reported
from bootwidget.results.coverage_rates import rates_figure, rates_table
from bootwidget.studies.simulation import Simulation, Tally

if TYPE_CHECKING:
    import plotly.graph_objects as go


@dataclass(frozen=True, eq=False, repr=False)
class Coverage(Reported):
    """What `coverage` returns: how often each method's interval held the truth.

    Example:
        >>> study = bw.coverage("normal", methods=["t"], simulations=200, seed=1)
        >>> list(study.summary().index)
        ['t']
    """

    _tally: Tally
    _value_type: ValueType
    """With its notation, so that a proportion is written as a percentage."""
    term: str
    _title: str
    _sample_text: str
    B: int
    seed: int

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

    def _place(self, method: str | None) -> int:
        methods = self._tally.methods
        usual = "auto" if "auto" in methods else methods[0]
        return methods.index(check_choice("method", method or usual, methods))

    @explains_keywords()
    def intervals(self, method: str | None = None) -> pd.DataFrame:
        """A DataFrame of one method's interval on each sample: `low`, `high` and `covers`.

        The default is "auto" if the study has it, and otherwise its first method.

        Example:
            >>> study = bw.coverage("normal", methods=["t"], simulations=200, seed=1)
            >>> study.intervals("t").shape
            (200, 3)
        """
        place = self._place(method)
        low, high = self._tally.low[place, :, 0], self._tally.high[place, :, 0]
        covers = self._tally.covers[place, :, 0]
        return pd.DataFrame(
            {
                "low": self._value_type.restore(low),
                "high": self._value_type.restore(high),
                "covers": covers,
            }
        )

    def _headings(self) -> tuple[str, str]:
        return (
            f"Coverage of {percent(self.level)} intervals: {self._title}",
            f"{self.simulations:,} samples of {self._sample_text} · {self.B:,} resamples each · "
            f"truth {self._digits(self._tally.truth)} · seed {self.seed}",
        )

    @property
    def _digits(self) -> Digits:
        return Digits(self._value_type, self._tally.truth, 0)

    @explains_keywords()
    def plot(self, method: str | None = None) -> "go.Figure":
        """A Plotly Figure of each method's coverage, over one method's first 100 intervals.

        Example:
            >>> study = bw.coverage("normal", methods=["t"], simulations=200, seed=1)
            >>> figure = study.plot()
        """
        from bootwidget.plots.to_plotly import to_plotly

        stack = stack_figure(self._tally, self._value_type, self._place(method), 0, self._digits)
        return to_plotly([rates_figure(self._tally), stack], *self._headings(), titled=True)

    def __repr__(self) -> str:
        return Report.of(self._headings(), rates_table(self._tally, self._value_type)).text()

    def _report(self) -> Report:
        return Report.of(
            self._headings(),
            rates_table(self._tally, self._value_type),
            [rates_figure(self._tally)],
        )


def coverage_study(
    request: Request, simulations: int, methods: Sequence[str] | str | None, term: object
) -> Coverage:
    if methods is None and request.method != "auto":
        methods = request.method
    listed = [methods] if isinstance(methods, str) else methods
    simulation = Simulation(request, np.array([request.level]), listed, term)
    names, name = simulation.repeats.plan.names, simulation.repeats.term
    followed = simulation.terms[names.index(name)]
    title = followed.estimand.title + (f": {name}" if len(names) > 1 else "")
    sample = wording.sample_text(simulation.terms, request)
    tally = simulation.run(simulations)
    return Coverage(tally, notation_of(followed), name, title, sample, simulation.B, request.seed)
