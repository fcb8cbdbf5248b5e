"""Figures as one still picture."""

import base64
from collections.abc import Sequence
from html import escape

from bootwidget.plots.figure import COLOURS, SIZE, Figure, Json

_WIDTH = 640
_CHARACTER = 6.4
_LONGEST_TICK = 32


def _text(x: float, y: float, text: str, anchor: str, colour: str = COLOURS["ink"]) -> str:
    printable = "".join(filter(str.isprintable, text))
    return (
        f'<text x="{x:.1f}" y="{y:.1f}" text-anchor="{anchor}" fill="{colour}">'
        f"{escape(printable)}</text>"
    )


def _path(mark: Json) -> str:
    colour = COLOURS[mark["tone"]]
    paint = f'fill="none" stroke="{colour}" stroke-width="{mark["stroke"]}"'
    paint = paint if mark["stroke"] else f'fill="{colour}"'
    dashes = ' stroke-dasharray="5 5"' if mark["dashed"] else ""
    return (
        f'<path d="{mark["path"]}" {paint} opacity="{mark["opacity"]}"{dashes} '
        'stroke-linecap="round" vector-effect="non-scaling-stroke"/>'
    )


def _shortened(text: str) -> str:
    return text if len(text) <= _LONGEST_TICK else f"{text[: _LONGEST_TICK - 11]}…{text[-10:]}"


def _draw(figure: Figure, left: float, top: float) -> tuple[str, float]:
    """The figure's elements, and where they end."""
    wire, width, height = figure.to_json(), _WIDTH - left - 24, figure.height
    parts, legend_x = [], left
    if named := [mark for mark in wire["marks"] if mark["name"]]:
        for mark in named:
            parts.append(
                _text(legend_x, top + 12, f"— {mark['name']}", "start", COLOURS[mark["tone"]])
            )
            legend_x += _CHARACTER * (len(mark["name"]) + 5)
        top += 18
    taken = -float(_WIDTH)
    for label in sorted(wire["labels"], key=lambda label: label["x"]):
        half = _CHARACTER * len(label["text"]) / 2
        x = min(max(left + width * label["x"] / SIZE, half, taken + half), _WIDTH - half)
        parts.append(_text(x, top + 12, label["text"], "middle", COLOURS[label["tone"]]))
        taken = x + half + 6
    top += 17 if wire["labels"] else 4
    bottom = top + height
    parts.append(
        f'<svg x="{left}" y="{top}" width="{width}" height="{height}" viewBox="0 0 {SIZE} {SIZE}" '
        f'preserveAspectRatio="none">{"".join(map(_path, wire["marks"]))}</svg>'
        f'<path d="M{left} {bottom}h{width}" stroke="{COLOURS["muted"]}" opacity=".6"/>'
    )
    for place, text in wire["x"]["ticks"]:
        parts.append(_text(left + width * place / SIZE, bottom + 15, text, "middle"))
    for place, text in wire["y"]["ticks"]:
        parts.append(_text(left - 8, bottom - height * place / SIZE + 4, _shortened(text), "end"))
    return "".join(parts), bottom + 24


def to_image(figures: Sequence[Figure]) -> str:
    """An <img>, since notebook viewers strip inline SVG from output that they do not trust."""
    longest = max((len(_shortened(t)) for figure in figures for _, t in figure.y.ticks), default=0)
    left, bottom, body = 24 + _CHARACTER * longest, 0.0, ""
    for figure in figures:
        elements, bottom = _draw(figure, left, bottom)
        body += elements
    svg = (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{_WIDTH}" height="{bottom}" '
        f'viewBox="0 0 {_WIDTH} {bottom}" font-family="system-ui,sans-serif" font-size="11">'
        f"{body}</svg>"
    )
    source = f"data:image/svg+xml;base64,{base64.b64encode(svg.encode()).decode()}"
    return f'<img src="{source}" alt="{escape(figures[0].title)}" style="max-width:100%">'
