"""The card as one HTML file: the same front end, and frames made in advance."""

import base64
import gzip
import json
from collections.abc import Collection, Iterable
from html import escape
from os import PathLike
from pathlib import Path

import numpy as np

from bootwidget.analysis.analysis import Analysis
from bootwidget.card.banks import Allowance, Banks
from bootwidget.card.job import Job
from bootwidget.card.ranges import Ranges
from bootwidget.card.settings import Settings
from bootwidget.card.show import Show
from bootwidget.card.still import still_of
from bootwidget.intervals.simultaneous import Adjust
from bootwidget.plots.figure import Json

STATIC = Path(__file__).parent / "static"

_MOST_BYTES = 3_000_000
_ALLOWANCES = (
    Allowance(frames=240, steps=600),
    Allowance(frames=120, steps=300, samples=6),
    Allowance(frames=120, steps=200, samples=3, all_tabs=False),
    Allowance(frames=60, steps=0, samples=2, all_tabs=False),
)
"""Tried in turn until the file is small enough."""

_PAGE = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,">
<title>{title}</title>
<style>:root{{color-scheme:light dark}}body{{max-width:960px;margin:0 auto;padding:8px}}</style>
<style>{style}</style>
<main><div id="still">{still}</div></main>
<script type="text/plain" id="frames">{frames}</script>
<script type="module">{script}</script>
</html>
"""


def _page(contents: Json, last_frame: Json) -> bytes:
    packed = gzip.compress(json.dumps(contents, separators=(",", ":")).encode(), 6, mtime=0)
    return _PAGE.format(
        title=escape(last_frame["title"]),
        style=(STATIC / "style.css").read_text("utf-8"),
        still=still_of(last_frame).html(),
        frames=base64.b64encode(packed).decode(),
        script=(STATIC / "standalone.js").read_text("utf-8"),
    ).encode()


def save(
    path: str | PathLike[str], job: Job, settings: Settings, opened: Collection[str] = ()
) -> Path:
    """`opened` holds the tabs that the user has looked at."""
    target = Path(path).expanduser()
    if target.suffix.lower() not in (".html", ".htm"):
        raise ValueError(
            f'save writes a web page, so path must end in ".html"; got {str(path)!r}. '
            "For the numbers use result.summary().to_csv(path)."
        )
    for allowance in _ALLOWANCES:
        with np.errstate(all="ignore"):
            page = _page(*Banks(job, settings, opened, allowance).contents())
        if len(page) < _MOST_BYTES:
            target.write_bytes(page)
            return target
    raise ValueError(
        f"This card needs {len(page) / 1e6:.1f} MB, and a file is kept under 3 MB. "
        'Name less in show: without "forest", only the selected term is saved.'
    )


def save_analysis(
    path: str | PathLike[str],
    analysis: Analysis,
    B: int,
    show: Iterable[str] | None,
    adjust: Adjust,
) -> Path:
    """The card of a finished analysis, with its controls where the request has them."""
    request = analysis.request
    settings = Settings(
        analysis=request,
        show=Show.read(show).suited_to(request),
        B=B,
        n=request.n or Ranges(request, analysis).rows,
        level=request.level,
        method=request.method,
        seed=request.seed,
        adjust=adjust,
    )
    return save(path, Job(settings, analysis), settings)
