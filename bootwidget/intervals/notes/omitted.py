"""Notes for the rows, groups and strata that play no part in the result or in its spread."""

from collections.abc import Iterator

from bootwidget.basics.note import Note
from bootwidget.basics.wording import listed
from bootwidget.intervals.notes.case import Case


def _small_groups(case: Case) -> Iterator[Note]:
    for reason, labels in case.estimand.left_out.items():
        text = f"Left out, with {reason}: {listed(labels, 6)}."
        yield from case.note("small_groups", case.every_term, text, serious=True)


def _small_strata(case: Case) -> Iterator[Note]:
    if case.estimand.design.strata:
        layouts = {cell.urn or cell.layout for cell in case.distribution.cells}
        lonely = sum(int((layout.sizes == 1).sum()) for layout in layouts)
        if lonely:
            unit = case.estimand.unit_noun
            text = (
                f"{lonely:,} of the strata {'has' if lonely == 1 else 'have'} a single {unit}, "
                "which adds nothing to the spread, so the interval is too narrow. Merge small "
                "strata."
            )
            yield from case.note("small_strata", case.every_term, text, serious=True)


def _dropped(case: Case) -> Iterator[Note]:
    sample = case.estimand.sample
    if sample and (dropped := sample.given_dropped):
        counts = None if sample.wide else case.estimand.design.counts
        used = sample.given_rows if counts is None else round(counts.sum())
        total = used + dropped + sample.unpaired
        text = f"Dropped {dropped:,} of {total:,} rows for a missing value in a column in use."
        yield from case.note("dropped", case.every_term, text)


CHECKS = (_small_groups, _small_strata, _dropped)
