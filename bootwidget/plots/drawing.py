"""Figures, as the card gets them, laid out on a page in pixels. SVG and LaTeX both draw this."""

import math
import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Literal, NamedTuple

from bootwidget.plots.figure import COLOURS, SIZE, Json, Tone

WIDTH = 640
FONT_SIZE = 11
_CHARACTER = 6.4
_LONGEST_TICK = 32
_USUAL_HEIGHT = 170
_SYMBOLS = {"line": "—", "dots": "•", "area": "■", "bars": "■"}
_COMMAND = re.compile(r"([MLHVmlhv])\s*(-?[\d.]+)(?:[ ,](-?[\d.]+))?")

Point = tuple[float, float]
Anchor = Literal["start", "middle", "end"]


class Text(NamedTuple):
    """One line of text. `y` is its baseline, from the top of the page."""

    x: float
    y: float
    text: str
    anchor: Anchor
    colour: str = COLOURS["ink"]


class Shape(NamedTuple):
    """Lines or, if `stroke` is 0, filled outlines. A line of no length is a dot."""

    outlines: list[list[Point]]
    colour: str
    stroke: float
    opacity: float = 1.0
    dashed: bool = False


def outlines_of(path: str) -> list[list[Point]]:
    """The points of an SVG path that is made of straight lines."""
    outlines: list[list[Point]] = []
    x = y = 0.0
    for command, first, second in _COMMAND.findall(path):
        kind, (from_x, from_y) = command.upper(), (x, y) if command.islower() else (0.0, 0.0)
        if kind != "V":
            x = from_x + float(first)
        if kind != "H":
            y = from_y + float(second or first)
        if kind == "M":
            outlines.append([])
        outlines[-1].append((x, y))
    return outlines


def _clipped(line: list[Point]) -> Iterator[list[Point]]:
    """The parts of a line that lie within the axes."""
    part: list[Point] = []
    for start, end in pairwise(line):
        enters, leaves = 0.0, 1.0
        for a, b in zip(start, end, strict=True):
            if a != b:
                first, last = sorted((-a / (b - a), (SIZE - a) / (b - a)))
                enters, leaves = max(enters, first), min(leaves, last)
            elif not 0 <= a <= SIZE:
                leaves = -1.0
        if enters <= leaves:
            (x, y), (across, down) = start, (end[0] - start[0], end[1] - start[1])
            part = part or [(x + enters * across, y + enters * down)]
            part.append((x + leaves * across, y + leaves * down))
        if part and leaves < 1:
            yield part
            part = []
    if part:
        yield part


def _straightened(line: list[Point]) -> list[Point]:
    """A line of many points that is straight to within a pixel needs only its two ends."""
    if len(line) <= 4:
        return line
    (x, y), (last_x, last_y) = line[0], line[-1]
    length = math.dist(line[0], line[-1])
    off = max(abs((last_x - x) * (b - y) - (last_y - y) * (a - x)) for a, b in line)
    return [line[0], line[-1]] if off < 0.5 * length else line


def _shortened(text: str) -> str:
    return text if len(text) <= _LONGEST_TICK else f"{text[: _LONGEST_TICK - 11]}…{text[-10:]}"


def _margin(figures: Sequence[Json]) -> float:
    """The room on the left for the ticks."""
    ticks = [_shortened(text) for figure in figures for _, text, *_ in figure["y"]["ticks"]]
    return float(24 + _CHARACTER * max(map(len, ticks), default=0))


class Drawing:
    """Figures one above or beside the other. One with a `heading` has that written over it."""

    def __init__(self, figures: Sequence[Json]) -> None:
        self.title = figures[0]["title"]
        self.texts: list[Text] = []
        self.shapes: list[Shape] = []
        self.height = 0.0
        margin = _margin([figure for figure in figures if not figure.get("beside")])
        top = bottom = 0.0
        for figure, after in zip(figures, [*figures[1:], {}], strict=True):
            self._left: float = margin
            right = WIDTH * (1 - after.get("beside", 0))
            if share := figure.get("beside"):
                self._left, self.height = WIDTH * (1 - share) + _margin([figure]) - 24, top
            self._width: float = right - self._left - 24
            top = self.height
            self._add_key(figure)
            self._add_plot(figure)
            self.height = bottom = max(bottom, self.height)

    def _x(self, place: float) -> float:
        return self._left + self._width * place / SIZE

    def _write(self, x: float, y: float, text: str, anchor: Anchor, tone: Tone = "ink") -> None:
        printable = "".join(filter(str.isprintable, text))
        self.texts.append(Text(x, self.height + y, printable, anchor, COLOURS[tone]))

    def _add_key(self, figure: Json) -> None:
        """The heading, the legend and the labels, which stand over the plot."""
        key: list[tuple[str, Tone]] = [(figure["heading"], "ink")] if figure.get("heading") else []
        key += [
            (f"{_SYMBOLS[mark['kind']]} {mark['name']}", mark["tone"])
            for mark in figure["marks"]
            if mark["name"]
        ]
        x = self._left
        for text, tone in key:
            self._write(x, 12, text, "start", tone)
            x += _CHARACTER * (len(text) + 3)
        self.height += 18 if key else 0
        taken = -float(WIDTH)
        for label in sorted(figure["labels"], key=lambda label: label["x"]):
            half = _CHARACTER * len(label["text"]) / 2
            x = min(max(self._x(label["x"]), half, taken + half), WIDTH - half)
            self._write(x, 12, label["text"], "middle", label["tone"])
            taken = x + half + 6
        self.height += 17 if figure["labels"] else 4

    def _add_plot(self, figure: Json) -> None:
        top, height = self.height, figure.get("height", _USUAL_HEIGHT)

        def on_page(point: Point) -> Point:
            x, y = (min(max(each, 0), SIZE) for each in point)
            return round(self._x(x), 1), round(top + height * y / SIZE, 1)

        for mark in figure["marks"]:
            outlines = outlines_of(mark["path"])
            if mark["stroke"]:
                outlines = [part for line in outlines for part in _clipped(line)]
            placed = [_straightened(list(map(on_page, outline))) for outline in outlines]
            style = mark["stroke"], mark["opacity"], mark["dashed"]
            self.shapes.append(Shape(placed, COLOURS[mark["tone"]], *style))
        baseline = [on_page((0, SIZE)), on_page((SIZE, SIZE))]
        self.shapes.append(Shape([baseline], COLOURS["muted"], 1, 0.6))
        for place, text, *_ in figure["x"]["ticks"]:
            for line, part in enumerate(text.split("\n")):
                self._write(self._x(place), height + 15 + 13 * line, part, "middle")
        for place, text, *_ in figure["y"]["ticks"]:
            self._write(self._left - 8, height * (1 - place / SIZE) + 4, _shortened(text), "end")
        if title := figure["x"]["title"]:
            self._write(self._x(SIZE / 2), height + 30, title, "middle")
        breaks = max((text.count("\n") for _, text, *_ in figure["x"]["ticks"]), default=0)
        self.height += height + 13 * breaks + (39 if title else 24)
