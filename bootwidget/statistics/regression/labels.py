"""Coefficients in words: "Gentoo vs Adelie" for `species[T.Gentoo]`."""

import re
from collections import Counter
from typing import Any

from bootwidget.data.values import label_of

_NEEDS_ITS_COLUMN = re.compile(r"yes|true|false|none|low|medium|high|.{0,2}|[\W\d].*", re.I)
"""A level that says little without the name of its column."""


def _level_labels(spec: Any) -> dict[str, str]:
    """For the columns of each factor that is coded against a reference category."""
    from formulaic.transforms.contrasts import TreatmentContrasts

    factors = spec.factor_contrasts
    uses = Counter(label_of(level) for state in factors.values() for level in state.levels)
    labels = {}
    for factor, state in factors.items():
        if not isinstance(state.contrasts, TreatmentContrasts):
            continue
        coded = state.contrasts.get_coding_column_names(state.levels, reduced_rank=True)
        reference = next(label_of(level) for level in state.levels if level not in coded)
        names = list(map(label_of, state.levels))
        unclear = any(uses[name] > 1 or _NEEDS_ITS_COLUMN.fullmatch(name) for name in names)
        column = re.sub(r"^C\(`?([^,()`]+)`?(,.*)?\)$", r"\1", str(factor))
        prefix = f"{column} " if unclear else ""
        for level, name in zip(state.levels, names, strict=True):
            labels[f"{factor}[{level}]"] = f"{prefix}{name}"
            labels[f"{factor}[T.{level}]"] = f"{prefix}{name} vs {reference}"
    return labels


def coefficient_labels(spec: Any) -> dict[str, str]:
    """By name, for the columns of formulaic's ModelSpec that involve a category."""
    if not (levels := _level_labels(spec)):
        return {}
    factors = {str(factor) for factor in spec.factors}
    labels = {}
    for name in spec.column_names:
        # A level may hold a colon itself, so pieces are joined until they make a known factor.
        found, pending = [], ""
        for piece in name.split(":"):
            pending += piece
            if pending in levels or pending in factors:
                found.append(levels.get(pending, pending))
                pending = ""
            else:
                pending += ":"
        found += [pending[:-1]] if pending else []
        bracketed = [f"({text})" if " vs " in text and len(found) > 1 else text for text in found]
        labels[name] = " × ".join(bracketed)
    return labels
