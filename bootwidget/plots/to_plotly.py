"""Figures as one Plotly Figure."""

import textwrap
from collections.abc import Sequence
from html import escape
from typing import Any

import plotly.graph_objects as go
from plotly.subplots import make_subplots

from bootwidget.plots.figure import COLOURS, Axis, Figure, Mark

_GAP, _TOP, _BOTTOM = 36, 100, 50


def _literal(text: str) -> str:
    """Plotly reads tags in its text, and mathematics between dollar signs."""
    return escape(text, quote=False).replace("$", "&#36;")


def _trace(mark: Mark) -> Any:
    colour = COLOURS[mark.tone]
    shared = {
        "x": mark.x,
        "y": mark.y,
        "opacity": mark.opacity,
        "name": _literal(mark.name),
        "showlegend": bool(mark.name),
        "hovertext": list(map(_literal, mark.texts)) or None,
        "hoverinfo": "text" if mark.texts else "y" if mark.kind == "bars" else "skip",
    }
    if mark.kind == "bars":
        return go.Bar(**shared, width=mark.width, marker={"color": colour, "line": {"width": 0}})
    if mark.kind == "dots":
        return go.Scatter(**shared, mode="markers", marker={"color": colour, "size": mark.width})
    line = {"color": colour, "width": mark.width, "dash": "dash" if mark.dashed else "solid"}
    return go.Scatter(**shared, mode="lines", line=line)


def _axis(axis: Axis) -> dict[str, Any]:
    layout = {"range": [axis.low, axis.high], "title": _literal(axis.title), "automargin": True}
    if not axis.plain:
        layout["tickvals"] = [value for value, _ in axis.ticks]
        layout["ticktext"] = [_literal(text) for _, text in axis.ticks]
    return layout | {"ticklabelstandoff": 4, "showgrid": False, "zeroline": False}


def to_plotly(
    figures: Sequence[Figure], title: str, subtitle: str, *, titled: bool = False
) -> go.Figure:
    """One above the other. With `titled`, each one's title stands under it."""
    heights = [figure.height for figure in figures]
    details = textwrap.wrap(subtitle, 90)
    top = _TOP + 16 * (len(details) - 1)
    gap = _GAP * (1 + 1.5 * titled)
    inner = sum(heights) + gap * (len(figures) - 1)
    plot = make_subplots(len(figures), 1, row_heights=heights, vertical_spacing=gap / inner)
    for row, figure in enumerate(figures, 1):
        plot.add_traces([_trace(mark) for mark in figure.marks], rows=row, cols=1)
        caption = {"title": _literal(figure.title)} if titled else {}
        across = _axis(figure.x) | caption | {"showline": True, "linecolor": COLOURS["tail"]}
        plot.update_xaxes(across, row=row)
        plot.update_yaxes(_axis(figure.y), row=row)
        for label in figure.labels:
            plot.add_annotation(
                x=min(max(label.x, figure.x.low), figure.x.high),
                y=figure.y.high,
                yanchor="bottom",
                text=_literal(label.text),
                font={"color": COLOURS[label.tone]},
                showarrow=False,
                row=row,
                col=1,
            )
    return plot.update_layout(
        title={"text": _literal(title), "subtitle": {"text": "<br>".join(map(_literal, details))}},
        template="plotly_white",
        barmode="overlay",
        legend={"y": 0, "yanchor": "bottom"},
        height=int(inner) + top + _BOTTOM,
        margin={"t": top, "b": _BOTTOM, "l": 40, "r": 30},
    )
