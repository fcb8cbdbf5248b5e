"""How often each method covered, as a figure and as a table for reading."""

import numpy as np
import pandas as pd

from bootwidget.data.value_type import ValueType
from bootwidget.intervals.methods import METHODS
from bootwidget.plots.digits import Digits, percent
from bootwidget.plots.figure import Axis, Figure, Label, dots, lines
from bootwidget.studies.simulation import Tally


def _label(method: str) -> str:
    return METHODS[method].label


def rates_figure(tally: Tally) -> Figure:
    level = float(tally.levels[0])
    rates, margins = tally.coverage[:, 0], 2 * tally.mc_error[:, 0]
    rows = -np.arange(len(rates), dtype=np.float64)
    labels = list(map(_label, tally.methods))
    endpoints = np.clip(np.column_stack([rates - margins, rates + margins]), 0, 1)
    x = Axis.around(ValueType(), [*endpoints.ravel(), level, level - 0.03])
    x = Axis(x.low, x.high, [(v, percent(round(v, 9))) for v, _ in x.ticks if 0 <= v <= 1])
    y = Axis(rows[-1] - 0.6, 0.6, list(zip(rows.tolist(), labels, strict=True)))
    texts = tuple(f"{name}: {rate:.1%}" for name, rate in zip(labels, rates, strict=True))
    marks = [
        lines([level] * 2, [y.low, y.high], "truth", dashed=True),
        lines(endpoints, rows[:, None], width=2.5),
        dots(rates, rows, width=8, texts=texts),
    ]
    aim = [Label(level, f"aim {percent(level)}", "truth")]
    return Figure("Coverage, give or take two SEs", x, y, marks, aim, 6 + 22 * len(rows))


def rates_table(tally: Tally, value_type: ValueType) -> pd.DataFrame:
    widths = tally.widths
    typical = float(np.nan_to_num(widths, posinf=0).max())
    digits = Digits(value_type.difference, typical, typical / 10)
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
