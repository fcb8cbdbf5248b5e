"""The Coverage that users hold: the numbers of `CoverageStudy`, with their displays."""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from bootwidget.basics.checks import check_choice
from bootwidget.data.value_type import ValueType
from bootwidget.intervals.methods import METHODS
from bootwidget.intervals.term import Term
from bootwidget.plots.coverage import stack_figure
from bootwidget.plots.digits import Digits, percent
from bootwidget.plots.figure import Axis, Figure, Label, dots, lines
from bootwidget.plots.notation import notation_of
from bootwidget.plots.report import Report, Reported
from bootwidget.studies.coverage import CoverageStudy

if TYPE_CHECKING:
    import plotly.graph_objects as go


def _label(method: str) -> str:
    return METHODS[method].label


class Coverage(CoverageStudy, Reported):
    """What `coverage` returns: how often each method's interval held the truth.

    Example:
        >>> study = bw.coverage("normal", methods=["t"], simulations=200, seed=1)
        >>> list(study.summary().index)
        ['t']
    """

    @staticmethod
    def _value_type_of(term: Term) -> ValueType:
        """With its notation, so that a proportion is written as a percentage."""
        return notation_of(term)

    def _rates_figure(self) -> Figure:
        rates, margins = self._tally.coverage[:, 0], 2 * self._tally.mc_error[:, 0]
        rows = -np.arange(len(rates), dtype=np.float64)
        labels = list(map(_label, self._tally.methods))
        endpoints = np.clip(np.column_stack([rates - margins, rates + margins]), 0, 1)
        x = Axis.around(ValueType(), [*endpoints.ravel(), self.level, self.level - 0.03])
        x = Axis(x.low, x.high, [(v, percent(round(v, 9))) for v, _ in x.ticks if 0 <= v <= 1])
        y = Axis(rows[-1] - 0.6, 0.6, list(zip(rows.tolist(), labels, strict=True)))
        texts = tuple(f"{name}: {rate:.1%}" for name, rate in zip(labels, rates, strict=True))
        marks = [
            lines([self.level] * 2, [y.low, y.high], "truth", dashed=True),
            lines(endpoints, rows[:, None], width=2.5),
            dots(rates, rows, width=8, texts=texts),
        ]
        aim = [Label(self.level, f"aim {percent(self.level)}", "truth")]
        return Figure("Coverage, give or take two SEs", x, y, marks, aim, 6 + 22 * len(rows))

    def _headings(self) -> tuple[str, str]:
        return (
            f"Coverage of {percent(self.level)} intervals: {self._title}",
            f"{self.simulations:,} samples of {self._sample_text} · {self.B:,} resamples each · "
            f"truth {self._digits(self._tally.truth)} · seed {self.seed}",
        )

    @property
    def _digits(self) -> Digits:
        return Digits(self._value_type, self._tally.truth, 0)

    def _table(self) -> pd.DataFrame:
        tally = self._tally
        widths = tally.widths
        typical = float(np.nan_to_num(widths, posinf=0).max())
        digits = Digits(self._value_type.difference, typical, typical / 10)
        shares = {
            "Covers": tally.coverage,
            "± SE": tally.mc_error,
            "Truth below": tally.miss_low,
            "Truth above": tally.miss_high,
        }
        shares |= {"No interval": tally.undefined} if tally.undefined.any() else {}
        columns = {name: [f"{share:.1%}" for share in own[:, 0]] for name, own in shares.items()}
        columns["Median width"] = list(map(digits, widths))
        return pd.DataFrame(columns, index=list(map(_label, tally.methods)))

    def plot(self, method: str | None = None) -> "go.Figure":
        """A Plotly Figure of each method's coverage, over one method's first 100 intervals.

        Example:
            >>> study = bw.coverage("normal", methods=["t"], simulations=200, seed=1)
            >>> figure = study.plot()
        """
        from bootwidget.plots.to_plotly import to_plotly

        methods = self._tally.methods
        place = methods.index(check_choice("method", method or methods[0], methods))
        stack = stack_figure(self._tally, self._value_type, place, 0, self._digits)
        return to_plotly([self._rates_figure(), stack], *self._headings(), titled=True)

    def __repr__(self) -> str:
        return Report.of(self._headings(), self._table()).text()

    def _report(self) -> Report:
        return Report.of(self._headings(), self._table(), [self._rates_figure()])
