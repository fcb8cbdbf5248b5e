"""Paired data: wide columns as the arms of one sample, and the pairs that are complete."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from bootwidget.basics.checks import TooFewRowsError
from bootwidget.basics.note import Note
from bootwidget.basics.wording import listed, told_apart
from bootwidget.data.design import Design
from bootwidget.data.factor import factor_of
from bootwidget.data.sample import Sample, join
from bootwidget.data.table import Name, Table


def names_columns(versus: object, data: object) -> bool:
    """Whether `versus` is the name of a column or a list of names, and not a second sample."""
    if pd.api.types.is_scalar(versus) and not isinstance(versus, str | None):
        # A lone number or date is no sample, but may name a column, as after a pivot by year.
        return versus in list(data if isinstance(data, Mapping) else getattr(data, "columns", ()))
    if isinstance(versus, pd.Index) and len(getattr(data, "shape", "")) == 2:
        versus = versus.tolist()  # part of data.columns, perhaps
    if isinstance(data, pd.DataFrame) and data.shape[1] > 1 and isinstance(versus, list | tuple):
        # A pivot may also name its columns by tuples, and a list may hold several such names.
        names = versus if isinstance(versus, list) else [versus]
        own = set(data.columns)
        if names and all(isinstance(name, Hashable) and name in own for name in names):
            return True
    if isinstance(versus, list | tuple) and versus and all(isinstance(x, str) for x in versus):
        # Beside a lone column, a list of text is a second sample of categories.
        if isinstance(data, Table):
            return data.form == "frame"
        return not (isinstance(data, Sequence) or len(getattr(data, "shape", "..")) == 1)
    return isinstance(versus, str)


def side_by_side(sample: Sample, others: Table, instead: Mapping[Name, Name]) -> Sample:
    """The sample as an arm, whose baseline has some of the `others` in place of its columns."""
    ours = sample.table
    source = {name: instead.get(name, name) for name in ours.names}
    changed = [name for name in ours.names if source[name] != name]
    if not changed:
        raise ValueError(f"versus names the columns that are read already, {ours.names}.")
    theirs = replace(
        ours,
        columns=ours.columns | {name: others.columns[source[name]] for name in changed},
        foreign={name: others.foreign.get(source[name], x) for name, x in ours.foreign.items()},
    )
    both = join(Sample(ours, {}), Sample(theirs, {}))
    counterparts = {name: source[name] for name in changed}
    arms = both.roles["compare"].columns["sample"].rename_categories(_arm_labels(counterparts))
    twice = np.tile(np.arange(len(ours)), 2)
    roles = {role: table.take(twice) for role, table in sample.roles.items()}
    roles |= {"compare": Table({"sample": arms}, "column"), "pair": Table({"row": twice}, "column")}
    return replace(both, roles=roles, counterparts=counterparts)


def _arm_labels(counterparts: Mapping[Name, Name]) -> list[str]:
    return told_apart(", ".join(map(str, names)) for names in (counterparts, counterparts.values()))


def with_own_arms(design: Design, sample: Sample) -> Design:
    """With the arms named for the columns that one metric reads, and not for those of all."""
    own = {name: other for name, other in sample.counterparts.items() if name in sample.table.names}
    if not own or design.compare is None:
        return design
    return replace(design, compare=replace(design.compare, levels=pd.Index(_arm_labels(own))))


def complete_pairs(sample: Sample) -> Sample:
    """The rows of the pairs that have every arm of their group, each arm in the same order."""
    if "pair" not in sample.roles or (sample.wide and not sample.dropped):
        return sample
    ids, arms = factor_of(sample.roles["pair"]), factor_of(sample.roles["compare"])
    group = factor_of(sample.roles["by"]).codes if "by" in sample.roles else 0 * arms.codes
    pair = pd.factorize(group * np.int64(len(ids.levels)) + ids.codes)[0]
    width = np.int64(len(arms.levels))
    if (again := pd.Index(pair * width + arms.codes).duplicated()).any():
        row = int(again.argmax())
        raise ValueError(
            f"pair={ids.name!r}: row {sample.table.label(row)} has {ids.label(ids.codes[row])!r} "
            f"a second time in the arm {arms.label(arms.codes[row])!r}. Keep one row for each id "
            "and arm, or add to pair= the column that tells them apart. For repeated measures, "
            f"pass cluster={ids.name!r} instead."
        )
    arms_in_group = np.bincount(pd.unique(group * width + arms.codes) // width)
    complete = np.bincount(pair)[pair] == (2 if sample.wide else arms_in_group[group])
    rows = np.flatnonzero(complete)
    kept, total = np.count_nonzero(np.bincount(pair[rows])), int(pair.max()) + 1
    if kept < 2:
        raise TooFewRowsError(
            f"Only {kept} of {total:,} values of {ids.name!r} have a complete row in every arm, "
            "and the bootstrap needs at least 2 pairs. If the arms hold different subjects, "
            "compare them without pairing."
        )
    paired = sample.take(rows[np.argsort(pair[rows], kind="stable")])
    if sample.wide:
        return replace(paired, dropped=sample.dropped + len(complete) - len(rows))
    if kept == total:
        return paired
    lacking = [repr(ids.label(code)) for code in pd.unique(ids.codes[~complete])[:4]]
    text = (
        f"Dropped {total - kept:,} of {total:,} pairs, which lack an arm: {ids.name} "
        f"{listed(lacking[:3])}{' and others' * (len(lacking) > 3)}."
    )
    lost = set(group[~complete].tolist()) - set(group[rows].tolist())
    emptied = tuple(map(factor_of(sample.roles["by"]).label, sorted(lost))) if lost else ()
    notes = (*sample.notes, Note("incomplete_pairs", text))
    unpaired = sample.unpaired + len(complete) - len(rows)
    return replace(paired, notes=notes, unpaired=unpaired, emptied=sample.emptied + emptied)
