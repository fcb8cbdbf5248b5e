"""A drawing as SVG, in the plain subset that Word and Typst draw too."""

import base64
from collections.abc import Sequence
from html import escape
from itertools import pairwise

from bootwidget.plots.drawing import FONT_SIZE, WIDTH, Drawing, Shape, Text


def _text(text: Text) -> str:
    return (
        f'<text x="{text.x:.1f}" y="{text.y:.1f}" text-anchor="{text.anchor}" '
        f'fill="{text.colour}">{escape(text.text)}</text>'
    )


def _outline(points: Sequence[tuple[float, float]]) -> str:
    """A level or upright edge takes one number, which keeps a saved histogram small."""
    start = (f"M{x:g} {y:g}" for x, y in points[:1])
    edges = (
        f"H{x:g}" if y == last_y else f"V{y:g}" if x == last_x else f"L{x:g} {y:g}"
        for (last_x, last_y), (x, y) in pairwise(points)
    )
    return "".join([*start, *edges])


def _path(shape: Shape) -> str:
    paint = f'fill="none" stroke="{shape.colour}" stroke-width="{shape.stroke}"'
    paint = f'{paint} stroke-linecap="round"' if shape.stroke else f'fill="{shape.colour}"'
    dashes = ' stroke-dasharray="5 5"' if shape.dashed else ""
    path = "".join(map(_outline, shape.outlines))
    return f'<path d="{path}" {paint} opacity="{shape.opacity}"{dashes}/>' if path else ""


def to_data_url(drawing: Drawing) -> str:
    """For an <img>, since notebook viewers strip inline SVG from output that they do not trust."""
    svg = (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{drawing.height}" '
        f'viewBox="0 0 {WIDTH} {drawing.height}" font-size="{FONT_SIZE}" '
        'font-family="system-ui,Arial,DejaVu Sans,sans-serif">'
        f"{''.join(map(_path, drawing.shapes))}{''.join(map(_text, drawing.texts))}</svg>"
    )
    return f"data:image/svg+xml;base64,{base64.b64encode(svg.encode()).decode()}"
