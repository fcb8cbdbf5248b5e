"""The card as one HTML file: the same front end, and frames made in advance."""

import base64
import gzip
import json
import threading
from collections.abc import Collection, Iterable
from dataclasses import replace
from html import escape
from itertools import product
from os import PathLike
from pathlib import Path

import numpy as np

from bootwidget.analysis.analysis import Analysis
from bootwidget.card import stops
from bootwidget.card.frames import Composer
from bootwidget.card.job import Job, term_place
from bootwidget.card.scene import page_of
from bootwidget.card.settings import Settings
from bootwidget.card.show import TABS, Show
from bootwidget.card.still import still_of
from bootwidget.card.tabs.data import spread_over
from bootwidget.intervals.simultaneous import Adjust
from bootwidget.plots.figure import Json

STATIC = Path(__file__).parent / "static"

_MOST_BYTES = 3_000_000
_ALLOWANCES = ((120, True), (120, False), (60, False))
"""Tried in turn until the file is small enough: the frames (sample sizes times terms times stops
of B), and whether every term gets the tabs."""
_LESSON_SIZES = (5, 10, 20, 50, 100, 200, 500, 1_000)
_NEEDS_KERNEL = ("step", "seed", "menus", "null", "pivot", "code")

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


def _finish(job: Job, composer: Composer, settings: Settings) -> None:
    while task := job.next_task(settings) or composer.next_task(job, settings):
        for _ in task.begin(threading.Event()):
            pass


def _frames_for_size(
    job: Job,
    composer: Composer,
    settings: Settings,
    terms: list[str],
    counts: list[int],
    tabs: list[str],
    all_tabs: bool,
) -> Json:
    """The frames of one sample size."""
    by_term = {term: replace(settings, term=term) for term in terms}
    frames: Json = {term: [] for term in terms}
    panels: Json = {term: {} for term in terms}
    forests: dict[int, Json] = {}
    for own in by_term.values():
        _finish(job, composer, own)
    for count in counts:
        for term, own in by_term.items():
            frame = composer.frame(job, replace(own, B=count), count, busy=False, thorough=True)
            frame["rows"] = [row for row in frame["rows"] if "done" not in row]
            if "forest" in frame:
                forests[count] = frame.pop("forest") | {"before": None, "after": None}
            frames[term].append(frame)
    for term, tab in product(terms, tabs):
        if term == settings.term or (all_tabs and tab != "coverage"):
            opened = replace(by_term[term], tab=tab)
            _finish(job, composer, opened)
            panels[term][tab] = composer.frame(job, opened, counts[-1], busy=False)["panel"]
    return {"frames": frames, "panels": panels, "forests": list(forests.values())}


def _contents(
    job: Job, settings: Settings, opened: Collection[str], frames: int, all_tabs: bool
) -> tuple[Json, str]:
    tab, B = settings.tab, job.complete(settings)[1].B
    show, names = settings.show, job.names
    place = term_place(names, settings.term)
    settings = replace(
        settings,
        B=B,
        paused_at=None,
        halted=False,
        stepping=False,
        tab="distribution",
        term=names[place],
    )
    terms = [names[i] for i in (page_of(job, settings) if "forest" in show else [place])]
    tabs = [t for t in TABS if t in opened or (show.chosen and t in show)]
    sizes = [settings.n]
    if settings.analysis.populations and "n" in show and len(terms) <= 4:
        sizes = [*_LESSON_SIZES, settings.n]
    counts = stops.counts(10, B, coarse=True)[::-1]
    most = max(1, frames // (len(set(sizes)) * len(terms)))
    counts = sorted(counts[i] for i in spread_over(len(counts), most))
    composer = Composer()
    banks = {settings.n: _frames_for_size(job, composer, settings, terms, counts, tabs, all_tabs)}
    for n in set(sizes) - {settings.n}:
        own = replace(settings, n=n)
        cheap = [t for t in tabs if t != "coverage"]
        try:
            other = Job(own)
        except ValueError:  # too few rows for this analysis
            continue
        if set(terms) <= set(other.names):
            banks[n] = _frames_for_size(other, Composer(), own, terms, counts, cheap, all_tabs)
    absent = [*_NEEDS_KERNEL, *(t for t in TABS if t not in tabs), *["n"] * (len(banks) == 1)]
    absent += ["B", "play"] * (len(counts) == 1)
    controls = show.without(*absent).to_json(
        B=counts, n=sorted(filter(None, banks)), menus=[], offline=True
    )
    traits = {name: getattr(settings, name) for name in ("B", "n", "level", "method", "sort")}
    traits |= {name: getattr(settings, name) for name in ("adjust", "alternative", "overall")}
    traits |= {"seed": str(settings.seed), "term": names[place], "playing": True}
    traits |= {"tab": tab if tab in tabs else "distribution", "_controls": controls}
    last = replace(settings, tab=traits["tab"])
    frame = composer.frame(job, last, B, busy=False) | {"settings": last.to_json()}
    return {"traits": traits, "banks": banks}, still_of(frame).html()


def _page(contents: Json, still: str) -> bytes:
    packed = gzip.compress(json.dumps(contents, separators=(",", ":")).encode(), 6, mtime=0)
    traits = contents["traits"]
    return _PAGE.format(
        title=escape(contents["banks"][traits["n"]]["frames"][traits["term"]][-1]["title"]),
        style=(STATIC / "style.css").read_text("utf-8"),
        still=still,
        frames=base64.b64encode(packed).decode(),
        script=(STATIC / "standalone.js").read_text("utf-8"),
    ).encode()


def save(
    path: str | PathLike[str], job: Job, settings: Settings, opened: Collection[str] = ()
) -> Path:
    """`opened` holds the tabs that the user has looked at, which go into the file too."""
    target = Path(path).expanduser()
    if target.suffix.lower() not in (".html", ".htm"):
        raise ValueError(
            f'save writes a web page, so path must end in ".html"; got {str(path)!r}. '
            "For the numbers use result.summary().to_csv(path)."
        )
    for allowance in _ALLOWANCES:
        with np.errstate(all="ignore"):
            page = _page(*_contents(job, settings, opened, *allowance))
        if len(page) < _MOST_BYTES:
            break
    target.write_bytes(page)
    return target


def save_analysis(
    path: str | PathLike[str],
    analysis: Analysis,
    B: int,
    show: Iterable[str] | None,
    adjust: Adjust,
) -> Path:
    """The card of a finished analysis, with its controls where the request has them."""
    request, sample = analysis.request, analysis.source.terms[0].estimand.sample
    settings = Settings(
        analysis=request,
        show=Show.read(show).suited_to(request),
        B=B,
        n=request.n or (len(sample.table) if sample else None),
        level=request.level,
        method=request.method,
        seed=request.seed,
        adjust=adjust,
    )
    return save(path, Job(settings, analysis), settings)
