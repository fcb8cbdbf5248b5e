"""The Coverage that users hold: the numbers of `CoverageStudy`, with their displays."""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from bootwidget.core.checks import check_choice
from bootwidget.core.data.units import Unit
from bootwidget.core.methods import METHODS
from bootwidget.inference.coverage import CoverageStudy
from bootwidget.inference.simulation import Tally
from bootwidget.ui import report
from bootwidget.ui.digits import Digits, percent
from bootwidget.ui.figure import Axis, Figure, Label, Mark, dots, lines

if TYPE_CHECKING:
    import plotly.graph_objects as go

STACKED = 100
"""The number of samples whose intervals are drawn."""


def _label(method: str) -> str:
    return "Auto" if method == "auto" else METHODS[method].label


def stack_figure(
    tally: Tally, unit: Unit, method: int, level: int, spell: Digits, *, bare: bool = False
) -> Figure:
    """The first samples' intervals against the truth. The card draws its own on a `bare` one."""
    ends = np.stack([tally.low[:, :STACKED, level], tally.high[:, :STACKED, level]], axis=-1)
    finite = ends[np.isfinite(ends)]
    reach = np.quantile(finite, [0.005, 0.98]) if len(finite) else np.array([tally.truth])
    room = 0.1 * np.ptp(reach)
    x = Axis.around(unit, [*reach, tally.truth - room, tally.truth + room], most=7)
    rows = -np.arange(ends.shape[1], dtype=np.float64)[:, None]
    marks: list[Mark] = [lines([tally.truth] * 2, [-STACKED, 1], "truth")]
    if not bare:
        covers = tally.covers[method, :STACKED, level]
        own = np.clip(ends[method], x.low, x.high)
        marks = [
            lines(own[covers], rows[covers], opacity=0.6, name="Covers"),
            lines(own[~covers], rows[~covers], "miss", width=2, name="Misses"),
            *marks,
        ]
    title = f"{_label(tally.methods[method])} intervals on {len(rows)} samples"
    labels = [Label(tally.truth, f"truth {spell(tally.truth)}", "truth")]
    return Figure(
        "Intervals on fresh samples" if bare else title, x, Axis(-STACKED, 1), marks, labels, 260
    )


class Coverage(CoverageStudy):
    """What `coverage` returns."""

    def _rates_figure(self) -> Figure:
        rates, errors = self.tally.coverage[:, 0], 2 * self.tally.mc_error[:, 0]
        rows = -np.arange(len(rates), dtype=np.float64)
        labels = list(map(_label, self.tally.methods))
        ends = np.clip(np.column_stack([rates - errors, rates + errors]), 0, 1)
        x = Axis.around(Unit(), [*ends.ravel(), self.level, self.level - 0.03])
        x = Axis(x.low, x.high, [(v, percent(round(v, 9))) for v, _ in x.ticks if 0 <= v <= 1])
        y = Axis(rows[-1] - 0.6, 0.6, list(zip(rows.tolist(), labels, strict=True)))
        texts = tuple(f"{name}: {rate:.1%}" for name, rate in zip(labels, rates, strict=True))
        marks = [
            lines([self.level] * 2, [y.low, y.high], "truth", dashed=True),
            lines(ends, rows[:, None], width=2.5),
            dots(rates, rows, width=8, texts=texts),
        ]
        aim = [Label(self.level, f"aim {percent(self.level)}", "truth")]
        return Figure("Coverage, give or take two SEs", x, y, marks, aim, 6 + 22 * len(rows))

    def _headings(self) -> tuple[str, str]:
        return (
            f"Coverage of {percent(self.level)} intervals: {self.title}",
            f"{self.simulations:,} samples of {self.sample_text} · {self.B:,} resamples each · "
            f"truth {self._spell(self.tally.truth)} · seed {self.seed}",
        )

    @property
    def _spell(self) -> Digits:
        return Digits(self.unit, self.tally.truth, 0)

    def _table(self) -> pd.DataFrame:
        tally = self.tally
        widths = tally.widths
        typical = float(np.nan_to_num(widths, posinf=0).max())
        spell = Digits(self.unit.difference, typical, typical / 10)
        shares = {
            "Covers": tally.coverage,
            "± SE": tally.mc_error,
            "Truth below": tally.miss_low,
            "Truth above": tally.miss_high,
        }
        shares |= {"No interval": tally.undefined} if tally.undefined.any() else {}
        columns = {name: [f"{share:.1%}" for share in own[:, 0]] for name, own in shares.items()}
        columns["Median width"] = list(map(spell, widths))
        return pd.DataFrame(columns, index=list(map(_label, tally.methods)))

    def plot(self, method: str | None = None) -> "go.Figure":
        """A Plotly Figure of each method's coverage, over one method's first 100 intervals."""
        from bootwidget.ui.to_plotly import to_plotly

        methods = self.tally.methods
        place = methods.index(check_choice("method", method or methods[0], methods))
        stack = stack_figure(self.tally, self.unit, place, 0, self._spell)
        return to_plotly([self._rates_figure(), stack], *self._headings(), titled=True)

    def __repr__(self) -> str:
        return report.as_text(self._headings(), self._table())

    def _repr_html_(self) -> str:
        return report.as_html(self._headings(), self._table(), [self._rates_figure()])
