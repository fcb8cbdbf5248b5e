"""A result as a tidy table: a row for each term, and a column for each thing that names it."""

from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from bootwidget.basics.arrays import Floats
from bootwidget.data.table import UNNAMED
from bootwidget.intervals.arms import default_null
from bootwidget.intervals.distribution import Distribution
from bootwidget.intervals.interval import p_values
from bootwidget.intervals.notes.case import prefix
from bootwidget.intervals.simultaneous import adjusted_p_values
from bootwidget.intervals.term import Term
from bootwidget.results.readings import Reading
from bootwidget.results.tables import restored

_INDEX = "term"


def summary(reading: Reading) -> pd.DataFrame:
    limits, d = reading.limits, reading.limits.distribution
    low, high = reading.endpoints.T
    first: dict[Hashable, Any] = {
        "estimate": restored(d.terms, d.estimate),
        "se": restored(d.terms, d.se, differences=True),
        "bias": restored(d.terms, d.bias, differences=True),
        "low": restored(d.terms, low),
        "high": restored(d.terms, high),
        "method": [method.name for method in limits.methods],
        "level": reading.level,
        "n": d.rows if d.cells else np.nan,
    }
    if any(metrics := [term.keys.metric for term in d.terms]):
        first["metric"] = metrics
    last: dict[Hashable, Any] = {}
    if any(term.on_a_curve for term in d.terms):
        last["x"] = [term.x for term in d.terms]
    if any(term.estimand.contrast for term in d.terms):
        last["arm_value"], last["baseline_value"] = (_arm_values(d.terms, side) for side in (0, 1))
    if (p := effect_p_values(reading)) is not None:
        last["pvalue"] = p
    if any(notes := _notes(reading)):
        last["notes"] = notes
    keys: dict[Hashable, Any] = {}
    for role, name, values in _key_columns(d):
        while name in (_INDEX, *first, *keys, *last):
            name = f"{name}_{role}"
        keys[name] = values
    return pd.DataFrame(first | keys | last, index=pd.Index(d.names, name=_INDEX))


def _is_effect(term: Term) -> bool:
    """Whether no effect is worth testing unasked, as it is not for a mean or a spread."""
    quantity = term.estimand.quantity
    association = quantity.family in ("coefficient", "correlation") or quantity.null != 0
    return (len(term.arms) == 2 or (association and bool(term.arms))) and not np.isnan(term.null)


def effect_p_values(reading: Reading) -> Floats | None:
    """Two-sided, for comparisons and associations, and NaN for other terms. None if all are."""
    limits, d = reading.limits, reading.limits.distribution
    if not any(effects := [_is_effect(term) for term in d.terms]):
        return None
    p = p_values(limits, np.where(effects, default_null(d), np.nan), "two-sided")
    return adjusted_p_values(limits, p, "two-sided") if reading.together else p


def _arm_values(terms: Sequence[Term], side: int) -> list[Any]:
    return [
        term.estimand.arm_value_type.restore_one(term.arms[side].estimate)
        if term.estimand.contrast
        else np.nan
        for term in terms
    ]


def _key_columns(d: Distribution) -> list[tuple[str, Hashable, Any]]:
    """The role, the name and the values of each column of `by` and `compare`."""
    sample, found = d.estimand.sample, []
    by_role = {"by": [t.keys.group for t in d.terms], "compare": [t.keys.arm for t in d.terms]}
    for role, keys in by_role.items():
        if sample is None or role not in sample.roles or any(key is None for key in keys):
            continue
        if role == "compare" and sample.versus:
            continue
        columns = sample.roles[role].columns
        levels: list[Any] = keys if len(columns) > 1 else [(key,) for key in keys]
        for (name, source), values in zip(columns.items(), zip(*levels, strict=True), strict=True):
            # The type comes by way of an empty Series, since pandas has none for whole days.
            typed = pd.Series(list(values), list(d.names), pd.Series(source[:0]).dtype)
            found.append((role, _own_name(role, name), typed))
    return found


def _own_name(role: str, name: Hashable) -> Hashable:
    """Values that were passed for a role, and not by a column's name, are kept under both."""
    if isinstance(name, tuple) and name[0] == role:
        return role if name[-1] == UNNAMED else name[-1]
    return name


def _notes(reading: Reading) -> list[str]:
    """For each term, the notes that concern it."""
    d = reading.limits.distribution
    texts: dict[str, list[str]] = {name: [] for name in d.names}
    for note in reading.notes:
        readers = [term.name for term in d.terms if note in term.estimand.notes]
        for name in note.terms or readers or d.names:
            texts.get(name, []).append(note.text.removeprefix(prefix(note.terms)))
    return [" ".join(texts[name]) for name in d.names]
