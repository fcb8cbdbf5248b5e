"""A heading, a table, pictures and notes, as plain text or as HTML that needs no script."""

import textwrap
from collections.abc import Sequence
from html import escape

import pandas as pd

from bootwidget.intervals.notes import Note
from bootwidget.plots.figure import Figure
from bootwidget.plots.to_svg import to_image

_CELL = "padding:3px 0 3px 18px;white-space:nowrap;font-variant-numeric:tabular-nums"


def as_text(headings: Sequence[str], table: pd.DataFrame, notes: Sequence[Note] = ()) -> str:
    remarks = [
        textwrap.fill(
            f"{'Warning' if n.serious else 'Note'}: {n.text}", 100, subsequent_indent="  "
        )
        for n in notes
    ]
    return "\n".join([*headings, table.to_string(col_space=10), *remarks])


def _row(tag: str, label: object, cells: Sequence[object], style: str) -> str:
    first = f'<th style="text-align:left;padding:3px 0;font-weight:600">{escape(str(label))}</th>'
    rest = (f'<{tag} style="text-align:right;{_CELL}">{escape(str(c))}</{tag}>' for c in cells)
    return f'<tr style="background:none;{style}">{first}{"".join(rest)}</tr>'


def as_html(
    headings: Sequence[str],
    table: pd.DataFrame,
    figures: Sequence[Figure],
    notes: Sequence[Note] = (),
) -> str:
    title, *details = map(escape, headings)
    head = _row("th", "", list(table.columns), "border-bottom:1px solid #8b95a5")
    body = "".join(_row("td", label, cells, "") for label, *cells in table.itertuples())
    remarks = "".join(
        f'<div style="margin-top:6px"><b>{"Warning" if note.serious else "Note"}:</b> '
        f"{escape(note.text)}</div>"
        for note in notes
    )
    # The classes keep MathJax from reading a label's dollar signs as mathematics.
    return (
        '<div class="tex2jax_ignore mathjax_ignore" style="max-width:680px;line-height:1.45;'
        'font-family:system-ui,sans-serif;font-size:13px">'
        f'<div style="font-size:15px;font-weight:600">{title}</div>'
        + "".join(f'<div style="opacity:.75">{detail}</div>' for detail in details)
        + '<div style="overflow-x:auto"><table style="border-collapse:collapse;margin:8px 0;'
        f'font-size:13px;table-layout:auto"><thead>{head}</thead><tbody>{body}</tbody></table></div>'
        f"{to_image(figures) if figures else ''}{remarks}</div>"
    )
