"""Notes for data that hold too little information to support the interval."""

from collections.abc import Iterator

import numpy as np

from bootwidget.core.engine.cell import Cell
from bootwidget.core.methods.auto import TINY
from bootwidget.core.note import Note
from bootwidget.inference.notes.case import Case
from bootwidget.inference.wording import counted

_FEW_ROWS, _FEW_CLUSTERS, _FEW_BLOCKS = 10, 20, 15


def _no_interval(case: Case) -> Iterator[Note]:
    for reason in list(dict.fromkeys(filter(None, case.choice.refusals)))[:3]:
        terms = np.array([own == reason for own in case.choice.refusals])
        yield from case.note("no_interval", terms, reason, serious=True)


def _constant(cell: Cell) -> bool:
    return any(x.ndim == 1 and x.dtype != object and (x == x[0]).all() for x in cell.columns[:2])


def _no_variation(case: Case) -> Iterator[Note]:
    still = case.distribution.se == 0
    if not still.any():
        return
    constant = still & case.terms_of(_constant)
    text = "The data show no variation, so resampling them says nothing of the uncertainty."
    if (constant & ~case.resampled).any() and case.plan.statistic.family == "proportion":
        yield from case.note("no_variation", constant, f"{text} This interval is from a formula.")
    else:
        text += " Check the column, or add data."
        yield from case.note("no_variation", constant, text, serious=True)
    text = (
        "Every resample gave the same value, as happens with heavy ties or an exact fit. "
        "The uncertainty may be too coarse for these data to show."
    )
    at_limit = np.isin(case.distribution.estimate, case.distribution.bounds) & case.resampled
    yield from case.note(
        "no_variation", still & ~constant, text, serious=bool((still & at_limit).any())
    )


def _few_units(case: Case) -> Iterator[Note]:
    units = case.distribution.units
    if case.plan.design.cluster:
        kind, noun, few, dire = "few_clusters", "cluster", _FEW_CLUSTERS, _FEW_ROWS
    else:
        kind, noun, few, dire = "few_rows", "row", _FEW_ROWS, TINY
    text = (
        f"With only {counted(int(units.min()), noun)}, resamples say little about the population, "
        "and the interval leans on its being roughly normal. Treat it as a rough guide."
    )
    yield from case.note(kind, units < few, text, serious=bool(units.min() < dire))
    if case.plan.scheme.serial:
        text = (
            f"The series holds fewer than {_FEW_BLOCKS} blocks' worth of rows, so the interval is "
            "likely too narrow. A longer series would help."
        )
        short = case.terms_of(lambda cell: cell.sampler.freedom() < _FEW_BLOCKS - 1)
        yield from case.note("few_blocks", short, text)


CHECKS = (_no_interval, _no_variation, _few_units)
