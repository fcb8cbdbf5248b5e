"""Notes for a comparison that may not be the one that was meant."""

import re
from collections.abc import Iterator

import numpy as np
import pandas as pd

from bootwidget.basics.arrays import Floats, Ints
from bootwidget.basics.note import Note
from bootwidget.cells.cell import Cell
from bootwidget.intervals.notes.case import Case

_HOW_TO_PAIR = "For a paired comparison of those in both arms, pass pair= in place of cluster=."
_HOW_TO_NARROW = "To compare within clusters, keep only those that are in both arms."
_BASELINE_NAME = re.compile(
    r"(control|ctrl|placebo|baseline|before|pre)s?([ _-]?(group|arm|test|treatment|period))?",
    re.IGNORECASE,
)
_MOST_ARMS_PAIRED = 10
"""Each arm costs a pass over the rows of all of them."""


def _unusual_baseline(case: Case) -> Iterator[Note]:
    design = case.estimand.design
    if not design.compare or design.baseline_given:
        return
    labels = design.compare.levels.tolist()
    usual = [x for x in labels if isinstance(x, str) and _BASELINE_NAME.fullmatch(x.strip())]
    if usual and labels[design.baseline] not in usual:
        versus = case.estimand.sample and case.estimand.sample.versus
        fix = "swap data and versus" if versus else f"pass baseline={usual[0]!r}"
        text = (
            f"The baseline is {design.compare.label(design.baseline)!r}. To measure against "
            f"{usual[0]!r}, {fix}."
        )
        yield Note("baseline", text)


def _same_index(case: Case) -> Iterator[Note]:
    if case.estimand.sample and case.estimand.sample.same_index:
        text = (
            "The two Series have the same index, but versus= treats them as independent samples. "
            "If each row is one subject measured twice, pass their table and name the columns, "
            'as in bootstrap(df, columns="after", versus="before").'
        )
        yield Note("maybe_paired", text)


def _pairs(case: Case) -> Iterator[tuple[Ints, int, int, Floats]]:
    """For each arm that is mostly, but not wholly, paired with the baseline: its terms, its
    complete clusters, all its clusters, and the terms' values in the complete ones."""
    d = case.distribution
    terms_of: dict[Cell, dict[int | None, list[int]]] = {}
    for place, term in enumerate(d.terms):
        arm = term.arms[0]
        terms_of.setdefault(arm.cell, {}).setdefault(arm.code, []).append(place)
    for cell, by_arm in terms_of.items():
        for terms in list(by_arm.values())[:_MOST_ARMS_PAIRED]:
            ours, theirs = (
                cell.layout.to_units(1.0 * (cell.columns[-1] == arm.code)) > 0
                for arm in d.terms[terms[0]].arms
            )
            complete, total = ours & theirs, int((ours | theirs).sum())
            if max(2, min(ours.sum(), theirs.sum()) / 2) <= complete.sum() < total:
                values = cell.at_counts(complete[None])[:, 0]
                arms = [values[[d.terms[t].arms[side].place for t in terms]] for side in (0, 1)]
                contrast = case.estimand.contrast
                paired = contrast.apply(*arms) if contrast else arms[0]
                yield np.array(terms), int(complete.sum()), total, paired


def _one_row_each(cell: Cell) -> bool:
    """Whether no cluster has two rows in one arm, which `pair=` would refuse."""
    arms = cell.columns[-1].astype(np.int64)
    return len(pd.unique(cell.layout.unit_of_row * (arms.max() + 1) + arms)) == cell.size


def _incomplete_pairs(case: Case) -> Iterator[Note]:
    d = case.distribution
    design = case.estimand.design
    if not design.shared_clusters or design.pair or not d.sides:
        return
    affected, shift = np.zeros(len(d), dtype=bool), np.zeros(len(d))
    facts: dict[int, tuple[int, int, float]] = {}
    for terms, complete, total, values in _pairs(case):
        affected[terms] = np.isfinite(values)
        shift[terms] = np.nan_to_num(np.abs(values - d.estimate[terms]) / d.se[terms])
        facts |= {term: (complete, total, x) for term, x in zip(terms, values, strict=True)}
    differs = affected & (shift > 0.5)
    for chosen, serious in ((differs, True), (affected & ~differs, False)):
        if chosen.any():
            worst = int(np.argmax(np.where(chosen, shift, -1)))
            complete, total, value = facts[worst]
            spec = ".3g" if d.value_type.kind == "number" else ""
            paired, unpaired = (
                format(d.value_type.restore_one(x), spec) for x in (value, d.estimate[worst])
            )
            can_pair = _one_row_each(d.terms[worst].arms[0].cell)
            where = f"In {d.names[worst]}, only" if chosen.sum() > 1 else "Only"
            text = (
                f"{where} {complete:,} of {total:,} clusters are in both arms. Those alone give "
                f"{paired}, and all the rows give {unpaired}. "
                f"{_HOW_TO_PAIR if can_pair else _HOW_TO_NARROW}"
            )
            yield from case.note("incomplete_pairs", chosen, text, serious=serious)


CHECKS = (_incomplete_pairs, _same_index, _unusual_baseline)
