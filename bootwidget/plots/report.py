"""Headings, tables, pictures and notes, in each format that a notebook may be converted to."""

import re
import textwrap
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from html import escape

import pandas as pd

from bootwidget.basics.lazy import lazy
from bootwidget.intervals.notes import Note
from bootwidget.plots import to_latex
from bootwidget.plots.drawing import Drawing
from bootwidget.plots.figure import Figure, Json
from bootwidget.plots.to_svg import to_data_url

_CELL = "padding:3px 0 3px 18px;white-space:nowrap;font-variant-numeric:tabular-nums"
_PUNCTUATION = re.compile(r"[!-+/:-@\[-`{-~]|(?<=-)-|^-|\.(?= )")
"""What Markdown, as pandoc and Quarto read it, might take for markup."""


def _kind(serious: bool) -> str:
    return "Warning" if serious else "Note"


def _cells(table: pd.DataFrame) -> list[list[str]]:
    """The heading and then each row, with its label first."""
    return [list(map(str, row)) for row in (("", *table.columns), *table.itertuples())]


def _html_table(table: pd.DataFrame) -> str:
    def row(tag: str, cells: list[str], style: str = "") -> str:
        label, *rest = map(escape, cells)
        if ": " in label:  # a term's name breaks between its parts, and not within "new / old - 1"
            parts = re.split("(?<=:) ", label)
            label = " ".join(f'<span style="display:inline-block">{part}</span>' for part in parts)
        first = f'<th style="text-align:left;padding:3px 0;font-weight:bold">{label}</th>'
        others = "".join(f'<{tag} style="text-align:right;{_CELL}">{c}</{tag}>' for c in rest)
        return f'<tr style="background:none;{style}">{first}{others}</tr>'

    head, *body = _cells(table)
    return (
        '<div style="overflow-x:auto"><table style="border-collapse:collapse;margin:8px 0;'
        'font-size:13px;table-layout:auto">'
        f"<thead>{row('th', head, 'border-bottom:1px solid #8b95a5')}</thead>"
        f"<tbody>{''.join(row('td', cells) for cells in body)}</tbody></table></div>"
    )


def _markdown_text(text: str) -> str:
    return _PUNCTUATION.sub(r"\\\g<0>", " ".join(text.split()))


def _markdown_table(table: pd.DataFrame) -> str:
    head, *body = ([_markdown_text(cell) for cell in row] for row in _cells(table))
    # Pandoc shares a page's width among the columns by the lengths of these rules.
    first, *rest = ("-" * (2 + max(map(len, each))) for each in zip(head, *body, strict=True))
    rule = [f":{first}", *(f"{dashes}:" for dashes in rest)]
    return "\n".join(f"| {' | '.join(row)} |" for row in (head, rule, *body))


def _latex_table(table: pd.DataFrame) -> str:
    head, *body = (" & ".join(map(to_latex.escape, row)) + r" \\" for row in _cells(table))
    begin = rf"{{\small\begin{{longtable}}[l]{{l{'r' * len(table.columns)}}}"
    return "\n".join([begin, head, r"\hline", *body, r"\end{longtable}}"])


@dataclass(frozen=True, eq=False)
class Report:
    """A result for reading. None of its formats needs a script or a kernel."""

    headings: Sequence[str]
    """A title, and lines of detail."""
    tables: Sequence[pd.DataFrame] = ()
    figures: Sequence[Json] = ()
    notes: Sequence[tuple[str, bool]] = ()
    """Each one's text, and whether it is serious."""
    captions: Sequence[str] = ()

    @classmethod
    def of(
        cls,
        headings: Sequence[str],
        table: pd.DataFrame,
        figures: Sequence[Figure] = (),
        notes: Sequence[Note] = (),
    ) -> "Report":
        drawn = [figure.to_json() | {"height": figure.height} for figure in figures]
        return cls(headings, [table], drawn, [(note.text, note.serious) for note in notes])

    @lazy
    def _drawing(self) -> Drawing | None:
        return Drawing(self.figures) if self.figures else None

    def text(self) -> str:
        tables = [table.to_string(col_space=10) for table in self.tables]
        remarks = [*self.captions, *(f"{_kind(serious)}: {text}" for text, serious in self.notes)]
        wrapped = [textwrap.fill(text, 100, subsequent_indent="  ") for text in remarks]
        return "\n".join([*self.headings, *tables, *wrapped])

    def html(self) -> str:
        title, *details = map(escape, self.headings)
        parts = [f'<div style="font-size:15px;font-weight:bold">{title}</div>']
        parts += [f'<div style="opacity:.75">{detail}</div>' for detail in details]
        parts += map(_html_table, self.tables)
        if drawing := self._drawing:
            source, title = to_data_url(drawing), escape(drawing.title)
            parts.append(f'<img src="{source}" alt="{title}" style="max-width:100%">')
        parts += [f'<div style="opacity:.75">{escape(text)}</div>' for text in self.captions]
        parts += [
            f'<div style="margin-top:6px"><b>{_kind(serious)}:</b> {escape(text)}</div>'
            for text, serious in self.notes
        ]
        # The classes keep MathJax from reading a label's dollar signs as mathematics.
        return (
            '<div class="tex2jax_ignore mathjax_ignore" style="max-width:900px;line-height:1.45;'
            f'font-family:system-ui,sans-serif;font-size:13px">{"".join(parts)}</div>'
        )

    def markdown(self) -> str:
        """What Quarto takes for Word, Typst and PDF."""
        title, *details = map(_markdown_text, self.headings)
        parts = [f"**{title}**", *details, *map(_markdown_table, self.tables)]
        if drawing := self._drawing:
            # LaTeX cannot read SVG, so it gets a picture of its own.
            image = f"![]({to_data_url(drawing)}){{width=100%}}"
            parts.append(f'::: {{.content-hidden when-format="latex"}}\n{image}\n:::')
            parts.append(f"```{{=latex}}\n{to_latex.to_picture(drawing)}\n```")
        parts += map(_markdown_text, self.captions)
        parts += [f"**{_kind(serious)}:** {_markdown_text(text)}" for text, serious in self.notes]
        return "\n\n".join(parts)

    def latex(self) -> str:
        """What nbconvert takes for PDF."""
        title, *details = map(to_latex.escape, self.headings)
        parts = [rf"\textbf{{{title}}}", *details, *map(_latex_table, self.tables)]
        parts += [to_latex.to_picture(self._drawing)] if self._drawing else []
        parts += map(to_latex.escape, self.captions)
        parts += [
            rf"\textbf{{{_kind(serious)}:}} {to_latex.escape(text)}" for text, serious in self.notes
        ]
        return "\n\n".join(parts)

    def bundle(self) -> dict[str, str]:
        """Every format, by MIME type."""
        return {
            "text/plain": self.text(),
            "text/html": self.html(),
            "text/markdown": self.markdown(),
            "text/latex": self.latex(),
        }


class Reported(ABC):
    """An object that notebooks display as its report."""

    @abstractmethod
    def _report(self) -> Report: ...

    def _repr_html_(self) -> str:
        return self._report().html()

    def _repr_mimebundle_(self, **_: object) -> dict[str, str]:
        return self._report().bundle()
