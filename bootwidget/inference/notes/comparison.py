"""Notes for a comparison that may not be the one that was meant."""

import re
from collections.abc import Iterator

import numpy as np

from bootwidget.core.arrays import Floats, Ints
from bootwidget.core.note import Note
from bootwidget.inference.notes.case import Case

_HOW_TO_PAIR = (
    "For a paired comparison, keep only the clusters that are in both arms, or bootstrap each "
    "one's difference."
)
_BASELINE_NAME = re.compile(
    r"(control|ctrl|placebo|baseline|before|pre)s?([ _-]?(group|arm|test|treatment|period))?",
    re.IGNORECASE,
)
_MOST_ARMS_PAIRED = 10
"""Each arm costs a pass over the rows of all of them."""


def _unusual_baseline(case: Case) -> Iterator[Note]:
    design = case.plan.design
    if not design.compare or design.baseline_given:
        return
    labels = design.compare.levels.tolist()
    usual = [x for x in labels if isinstance(x, str) and _BASELINE_NAME.fullmatch(x.strip())]
    if usual and labels[design.baseline] not in usual:
        fix = "swap data and versus" if case.plan.sample.versus else f"pass baseline={usual[0]!r}"
        text = (
            f"The baseline is {design.compare.label(design.baseline)!r}. To measure against "
            f"{usual[0]!r}, {fix}."
        )
        yield Note("baseline", text)


def _same_index(case: Case) -> Iterator[Note]:
    if case.plan.sample.same_index:
        text = (
            "The two Series have the same index, but versus= treats them as independent samples. "
            "If each row is one subject measured twice, bootstrap their difference, data - versus."
        )
        yield Note("maybe_paired", text)


def _pairs(case: Case) -> Iterator[tuple[Ints, int, int, Floats]]:
    """For each arm that is mostly, but not wholly, paired with the baseline: its terms, its
    complete clusters, all its clusters, and the terms' values in the complete ones."""
    plan, side = case.plan, case.distribution.arms[0]
    assert plan.design.compare is not None
    terms_of: dict[tuple[object, int], list[int]] = {}
    for term, (cell, place) in enumerate(zip(side.cells, side.places, strict=True)):
        if (arm := place // len(plan.reading.terms)) < _MOST_ARMS_PAIRED:
            terms_of.setdefault((cell, arm), []).append(term)
    for terms in terms_of.values():
        cell = side.cells[terms[0]]
        arms = plan.design.compare.codes[cell.source]
        ours, theirs = (
            cell.layout.to_units(1.0 * (arms == code)) > 0
            for code in plan.shared_arms(case.distribution.terms[terms[0]])
        )
        complete, total = np.flatnonzero(ours & theirs), int((ours | theirs).sum())
        if max(2, min(ours.sum(), theirs.sum()) / 2) <= len(complete) < total:
            values = cell.at_units(complete[None]).values[side.places[terms], 0]
            yield np.array(terms), len(complete), total, values


def _incomplete_pairs(case: Case) -> Iterator[Note]:
    d = case.distribution
    if not case.plan.design.shared_clusters or d.derived:
        return
    affected, shift = np.zeros(len(d.names), dtype=bool), np.zeros(len(d.names))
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
            spec = ".3g" if d.unit.kind == "number" else ""
            paired, unpaired = (
                format(d.unit.restore_one(x), spec) for x in (value, d.estimate[worst])
            )
            where = f"In {d.names[worst]}, only" if chosen.sum() > 1 else "Only"
            text = (
                f"{where} {complete:,} of {total:,} clusters are in both arms. Those alone give "
                f"{paired}, and all the rows give {unpaired}. {_HOW_TO_PAIR}"
            )
            yield from case.note("incomplete_pairs", chosen, text, serious=serious)


CHECKS = (_incomplete_pairs, _same_index, _unusual_baseline)
