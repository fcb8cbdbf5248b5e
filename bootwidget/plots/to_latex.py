"""A drawing as a LaTeX picture. It needs only xcolor and graphicx, and no converter for SVG."""

import math
from collections.abc import Iterator
from itertools import pairwise

from bootwidget.plots.drawing import FONT_SIZE, WIDTH, Drawing, Point, Shape

_ESCAPES = str.maketrans(
    {character: f"\\{character}" for character in "#$%&_{}"}
    | {character: f"{{{character}}}" for character in "[]*"}
    | {"\\": r"\textbackslash{}", "^": r"\^{}", "~": r"\textasciitilde{}", "\n": " "}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}"}
    # LaTeX's default text font lacks these.
    | {"∞": r"\(\infty\)", "≤": r"\(\leq\)", "≥": r"\(\geq\)", "≈": r"\(\approx\)"}
    | {"■": r"\rule{1ex}{1ex}"}
)
_ALIGNMENT = {"start": "l", "middle": "c", "end": "r"}
_MOST_DOTS_IN_A_SHAPE = 8_000
"""LaTeX draws a slanted line as a row of dots, and its memory for them is limited."""
_TALLEST = 800


def escape(text: object) -> str:
    return str(text).translate(_ESCAPES)


def _ink(colour: str, opacity: float = 1.0) -> str:
    """Mixed with white, since plain LaTeX has no transparency."""
    channels = (round(255 - opacity * (255 - int(colour[i : i + 2], 16))) for i in (1, 3, 5))
    return rf"\color[RGB]{{{','.join(map(str, channels))}}}"


def _box(a: Point, b: Point, margin: float = 0) -> str:
    (left, right), (top, bottom) = sorted((a[0], b[0])), sorted((a[1], b[1]))
    size = f"{{{right - left + 2 * margin:.1f}pt}}{{{bottom - top + 2 * margin:.1f}pt}}"
    return rf"\put({left - margin:.1f},{-bottom - margin:.1f}){{\rule{size}}}"


def _is_box(outline: list[Point]) -> bool:
    return all(len(set(values)) <= 2 for values in zip(*outline, strict=True))


def _commands(shape: Shape) -> Iterator[str]:
    """Filled shapes other than bars are drawn in outline."""
    stroke = shape.stroke or 1
    yield rf"{_ink(shape.colour, shape.opacity)}\linethickness{{{stroke}pt}}"
    length = sum(math.dist(*pair) for outline in shape.outlines for pair in pairwise(outline))
    spacing = max(3 * stroke if shape.dashed else stroke / 2, length / _MOST_DOTS_IN_A_SHAPE)
    for outline in shape.outlines:
        if not shape.stroke and _is_box(outline):
            yield _box(min(outline), max(outline))
            continue
        for a, b in pairwise(outline):
            if math.dist(a, b) < 0.2:
                yield rf"\put({a[0]:g},{-a[1]:g}){{\circle*{{{stroke}}}}}"
            elif _is_upright(a, b) and not shape.dashed:
                yield _box(a, b, stroke / 2)
            else:
                middle = (a[0] + b[0]) / 2, (a[1] + b[1]) / 2
                points = "".join(f"({x:.1f},{-y:.1f})" for x, y in (a, middle, b))
                yield rf"\qbezier[{math.ceil(math.dist(a, b) / spacing)}]{points}"


def _is_upright(a: Point, b: Point) -> bool:
    return a[0] == b[0] or a[1] == b[1]


def to_picture(drawing: Drawing) -> str:
    """As wide as the line, unless it would then be too tall for a page."""
    share = min(1.0, _TALLEST / drawing.height)
    return "\n".join(
        [
            rf"\noindent\resizebox{{{share:.2f}\linewidth}}{{!}}{{\setlength{{\unitlength}}{{1pt}}%",
            rf"\sffamily\fontsize{{{FONT_SIZE}}}{{{FONT_SIZE}}}\selectfont",
            rf"\begin{{picture}}({WIDTH},{drawing.height:g})(0,{-drawing.height:g})",
            *(f"{command}%" for shape in drawing.shapes for command in _commands(shape)),
            *(
                rf"\put({x:.1f},{-y:.1f}){{\makebox[0pt][{_ALIGNMENT[anchor]}]"
                rf"{{{_ink(colour)}{escape(text)}}}}}%"
                for x, y, text, anchor, colour in drawing.texts
            ),
            r"\end{picture}}",
        ]
    )
