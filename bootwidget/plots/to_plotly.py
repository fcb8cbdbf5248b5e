"""Figures as one Plotly Figure. Backgrounds, fonts, grids and axis lines are the template's."""

import textwrap
from collections.abc import Iterator, Sequence
from html import escape
from typing import Any, NamedTuple

import plotly.graph_objects as go
import plotly.io

from bootwidget.plots.figure import COLOURS, Axis, Figure, Mark

_GAP, _TOP, _BOTTOM, _LINE = 36, 100, 50, 16
_BETWEEN = 0.03
"""The share of the width between two figures that stand side by side."""
_COLOURS = COLOURS | {"tail": "rgba(139,149,165,0.45)", "ink": "#778193"}
"""A template may be dark, and be chosen after the figure is made."""


def _literal(text: str) -> str:
    """Plotly reads tags in its text, and mathematics between dollar signs."""
    return escape(text, quote=False).replace("$", "&#36;").replace("\n", "<br>")


def _trace(mark: Mark) -> Any:
    colour, texts = _COLOURS[mark.tone], list(map(_literal, mark.texts))
    shared = {
        "x": mark.x,
        "y": mark.y,
        "opacity": mark.opacity,
        "name": _literal(mark.name),
        "legendgroup": _literal(mark.name),
        "hoverinfo": "text" if texts else "skip",
    }
    if mark.kind == "area":
        filled = {"fill": "toself", "fillcolor": colour, "hoveron": "fills"}
        return go.Scatter(**shared, **filled, mode="none", text="<br>".join(texts))
    shared["hovertext"] = texts or None
    if mark.kind == "bars":
        return go.Bar(**shared, width=mark.width, marker={"color": colour, "line": {"width": 0}})
    if mark.kind == "dots":
        return go.Scatter(**shared, mode="markers", marker={"color": colour, "size": mark.width})
    line = {"color": colour, "width": mark.width, "dash": "dash" if mark.dashed else "solid"}
    return go.Scatter(**shared, mode="lines", line=line)


def _axis(axis: Axis, title: str) -> dict[str, Any]:
    layout = {"range": [axis.low, axis.high], "title": _literal(title), "automargin": True}
    if not axis.plain:
        layout["tickvals"] = [value for value, _ in axis.ticks]
        layout["ticktext"] = [_literal(text) for _, text in axis.ticks]
    # Ticks that name arms or terms measure nothing, so they get no grid.
    layout |= {} if axis.title else {"showgrid": False}
    return layout | {"ticklabelstandoff": 4, "zeroline": False}


class _Place(NamedTuple):
    """Shares of the width, and pixels from the top."""

    left: float
    right: float
    top: int
    bottom: int


def _places(figures: Sequence[Figure], *, titled: bool) -> Iterator[_Place]:
    top = below = 0
    for figure, after in zip(figures, [*figures[1:], None], strict=True):
        top = top if figure.beside else below
        left = 1 - figure.beside + _BETWEEN / 2 if figure.beside else 0
        right = 1 - after.beside - _BETWEEN / 2 if after and after.beside else 1
        yield _Place(left, right, top, top + figure.height)
        below = top + figure.height + _GAP + 40 * bool(titled or figure.x.title or figure.beside)


def to_plotly(
    figures: Sequence[Figure], title: str, subtitle: str, *, titled: bool = False
) -> go.Figure:
    """One above or beside the other. With `titled`, each one's title stands under it."""
    places, details = list(_places(figures, titled=titled)), textwrap.wrap(subtitle, 90)
    inner, named = places[-1].bottom, {""}
    traces: list[Any] = []
    layout: dict[str, Any] = {"annotations": []}
    for number, (figure, place) in enumerate(zip(figures, places, strict=True), 1):
        suffix = str(number) if number > 1 else ""
        x, y = f"x{suffix}", f"y{suffix}"
        for mark in figure.marks:
            traces.append(_trace(mark).update(xaxis=x, yaxis=y, showlegend=mark.name not in named))
            named.add(mark.name)
        across = {"domain": [place.left, place.right], "anchor": y}
        down: dict[str, Any] = {
            "domain": [1 - place.bottom / inner, 1 - place.top / inner],
            "anchor": x,
        }
        down |= {"side": "right"} if figure.beside else {}
        caption = figure.title if titled else figure.x.title
        layout[f"xaxis{suffix}"] = _axis(figure.x, caption) | across
        layout[f"yaxis{suffix}"] = _axis(figure.y, figure.y.title) | down
        layout["annotations"] += [
            {
                "x": min(max(label.x, figure.x.low), figure.x.high),
                "y": figure.y.high,
                "xref": x,
                "yref": y,
                "yanchor": "bottom",
                "text": _literal(label.text),
                "font": {} if label.tone == "ink" else {"color": _COLOURS[label.tone]},
                "showarrow": False,
            }
            for label in figure.labels
        ]
    above = _LINE + 4 if figures[0].labels else 4
    top = _TOP + _LINE * (len(details) - 1) + above
    height = inner + top + _BOTTOM + _LINE
    heading = {"text": _literal(title), "subtitle": {"text": _literal("\n".join(details))}}
    legend = {"orientation": "h", "x": 1, "xanchor": "right", "yanchor": "bottom"}
    # Plotly's own default has a grey ground, which does not suit print.
    template = plotly.io.templates.default
    return go.Figure(traces, layout).update_layout(
        title=heading | {"y": 1 - 30 / height, "yanchor": "bottom"},
        template="plotly_white" if template == "plotly" else template,
        barmode="overlay",
        showlegend=len(named) > 1,
        legend=legend | {"y": 1 + above / inner, "traceorder": "normal"},
        height=height,
        margin={"t": top, "b": _BOTTOM + _LINE, "l": 40, "r": 30},
    )
