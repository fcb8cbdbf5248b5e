"""A frame as a report, for readers with no kernel.

It reads only the frame. Any figure in it is drawn, wherever it stands, so a new tab or panel
appears here with no further work.
"""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from bootwidget.card.curves import still_figures
from bootwidget.card.tabs.coverage import still_stack
from bootwidget.plots.band import band_name
from bootwidget.plots.digits import confidence_text
from bootwidget.plots.figure import SIZE, Axis, Figure, Json, dots, lines
from bootwidget.plots.report import Report


def still_of(frame: Json | None) -> Report:
    if frame is None:
        return Report(["Bootstrap", "No result yet. If no card appears here, run the cell."])
    if "error" in frame:
        return Report([frame["title"]], notes=[(frame["error"], True)])
    return _Still(frame).report()


def _figures_in(part: object) -> Iterator[Json]:
    if isinstance(part, dict) and "marks" in part:
        yield part | {"heading": part["title"]}
    elif isinstance(part, dict | list):
        for each in part.values() if isinstance(part, dict) else part:
            yield from _figures_in(each)


class _Still:
    """One frame, read at its own level and method as the page reads it."""

    def __init__(self, frame: Json) -> None:
        self._frame: Json = {**frame, "projection": None}  # which is no result
        self._settings = frame["settings"]
        self._level = self._place_among(frame["levels"])
        self._row = next(row for row in frame["rows"] if row["name"] == self._settings["method"])
        self._panel = frame.get("panel", {})
        self._confidence = confidence_text(self._settings["level"], together=frame["together"])
        self._heading = f"{self._confidence} interval"

    def _place_among(self, levels: list[float]) -> int:
        return int(np.abs(np.subtract(levels, self._settings["level"])).argmin())

    def report(self) -> Report:
        frame = self._frame
        tables = [table for table in (self._terms(), self._methods()) if len(table)]
        figures = [*self._open_tab(), *self._forest()]
        if curves := frame.get("curves"):
            name = band_name(self._settings["level"], together=frame["together"])
            figures[:0] = still_figures(curves, self._row["name"], self._level, name)
        # Cached rows and the forest are large, and hold no figure.
        read = ("histogram", "panel", "rows", "levels", "forest", "curves")
        figures += _figures_in([part for name, part in frame.items() if name not in read])
        captions = [part.get("caption") for part in frame.values() if isinstance(part, dict)]
        notes = [(text, serious) for text, serious, *_ in self._row.get("notes", ())]
        return Report(self._headings(), tables, figures, notes, list(filter(None, captions)))

    def _interval(self, row: Json) -> str:
        return str(row["spans"]["text"][self._level]) if "spans" in row else ""

    def _headings(self) -> list[str]:
        frame, row = self._frame, self._row
        answer = f"{frame['title']}: {frame['estimate']}"
        if interval := self._interval(row):
            answer += f" ({interval}, {self._confidence} {row['used']})"
        count = f"{frame['count']:,}"
        count += f" of {frame['goal']:,}" if frame["count"] < frame["goal"] else ""
        facts = [frame["sample"], f"{count} resamples", f"seed {self._settings['seed']}"]
        lines = [answer, " · ".join(filter(None, [*facts, frame["spread"]])), row.get("reason")]
        lines.append(" vs ".join(map(" ".join, frame["arms"])))
        if "p" in row:
            lines.append(f"Null {frame['null']['text']}: {row['p']}")
        lines.append(self._panel.get("test", {}).get("summary"))
        if frame["busy"] or frame.get("unfinished"):
            lines.append("The card had not finished, so these numbers are provisional.")
        return list(filter(None, lines))

    def _methods(self) -> pd.DataFrame:
        rows = [row for row in self._frame["rows"] if "spans" in row]
        columns = {self._heading: list(map(self._interval, rows))}
        if coverage := self._panel.get("coverage"):
            level, methods = self._place_among(coverage["levels"]), coverage["methods"]
            shares = [
                methods[r["name"]]["shares"][level] if r["name"] in methods else () for r in rows
            ]
            names = ["Covers", "Truth below", "Truth above"]
            names += ["No interval"] if any(own and own[3] for own in shares) else []
            for place, name in enumerate(names):
                columns[name] = [f"{own[place]:.1%}" if own else "" for own in shares]
        return pd.DataFrame(columns, index=[row["label"] for row in rows])

    def _sections(self) -> Iterator[tuple[Json, list[tuple[Json, Json | None]]]]:
        """The axis of each set of like terms, and those terms with their intervals, as sorted."""
        if not (forest := self._frame.get("forest")):
            return
        spans = forest["tables"].get(self._row["name"]) or [None] * len(forest["terms"])
        rank = forest["orders"][self._settings["sort"]].index
        for section in sorted(forest["sections"], key=lambda own: min(map(rank, own["terms"]))):
            places = sorted(section["terms"], key=rank)
            yield section["axis"], [(forest["terms"][place], spans[place]) for place in places]

    def _terms(self) -> pd.DataFrame:
        pairs = [pair for _, own in self._sections() for pair in own]
        cells = [(term["text"], own["text"][self._level] if own else "") for term, own in pairs]
        labels = [term["label"] for term, _ in pairs]
        return pd.DataFrame(cells, index=labels, columns=["Estimate", self._heading])

    def _forest(self) -> Iterator[Json]:
        for axis, pairs in self._sections():
            terms, rows = [term for term, _ in pairs], 0.5 + np.arange(len(pairs))
            y = Axis(
                len(terms), 0, [(row, term["label"]) for row, term in zip(rows, terms, strict=True)]
            )
            # As floats, what is missing is NaN, which is not drawn.
            spans = [[own and own[end][self._level] for end in ("low", "high")] for _, own in pairs]
            marks = [
                lines(
                    np.full(2, terms[0]["null"], float),
                    [y.low, y.high],
                    "muted",
                    width=1,
                    dashed=True,
                ),
                lines(np.array(spans, float), rows[:, None], width=2.5),
                dots(np.array([term["at"] for term in terms], float), rows, width=8),
            ]
            figure = Figure("Estimates and intervals", Axis(0, SIZE), y, marks)
            yield figure.to_json() | {"x": axis, "height": 20 * len(pairs)}

    def _open_tab(self) -> list[Json]:
        if not self._panel:
            histogram = self._frame["histogram"]
            return [histogram | {"marks": list(map(self._shaded, histogram["marks"]))}]
        figures = list(_figures_in(self._panel))
        if coverage := self._panel.get("coverage"):
            stack = still_stack(coverage, self._row["name"], self._place_among(coverage["levels"]))
            figures[0] |= {"marks": [*stack, *figures[0]["marks"]], "height": 240}
        return figures

    def _shaded(self, mark: Json) -> Json:
        """The coloured bars: those whose median is inside the interval, as on the page."""
        if mark["tone"] != "inside" or self._frame["t"] or "spans" not in self._row:
            return mark
        low, high = (self._row["spans"][end][self._level] for end in ("low", "high"))
        bars = [f"M{bar}" for bar in mark["path"].split("M")[1:]]
        medians = [median for _, median, _ in self._frame["bars"]]
        kept = [bar for bar, x in zip(bars, medians, strict=True) if low - 1 <= x <= high + 1]
        return mark | {"path": "".join(kept)}
