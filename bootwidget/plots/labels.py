"""Terms as a person would say them. Their names in Python are another matter, and stay."""

import re
from collections.abc import Sequence
from typing import cast

from bootwidget.data.values import label_of
from bootwidget.intervals.term import Term
from bootwidget.plots.digits import percent


def _metric_label(term: Term) -> str:
    """With "90th percentile" for `quantile(0.9)`."""
    quantity, metric = term.estimand.quantity, term.keys.metric or ""
    if quantity.family == "quantile" and metric.endswith(quantity.name):
        return metric.removesuffix(quantity.name) + quantity.label
    return metric


def comparison_label(term: Term) -> str:
    """Such as "new vs old". Empty if the term compares nothing."""
    keys = term.keys
    return "" if keys.arm is None else f"{label_of(keys.arm)} vs {label_of(keys.baseline)}"


def _label_parts(term: Term) -> tuple[str, ...]:
    """The metric, the group, the comparison and the coefficient; empty where there is none."""
    keys, readable = term.keys, term.estimand.part_labels
    sample = term.estimand.sample
    names_own_column = sample is not None and sample.wide and keys.metric == keys.arm
    parts = (
        "" if names_own_column else _metric_label(term),
        "" if keys.group is None else label_of(keys.group),
        comparison_label(term),
        "" if keys.part is None else readable.get(keys.part, keys.part),
    )
    return parts if any(parts) else ("", "", "", readable.get(term.name, term.name))


def term_label(term: Term) -> str:
    """Such as "Gentoo vs Adelie" for `species[T.Gentoo]`."""
    return ": ".join(filter(None, _label_parts(term)))


def label_after_title(term: Term) -> str:
    """The label without the metric's name if the estimand's title has it, as in "Mean of tip"."""
    metric, *others = _label_parts(term)
    title, quantity = term.estimand.title, term.estimand.quantity
    grid = term.along.grid if term.along else None
    if grid and grid.title and others[-1] == label_of(term.x):  # a bare number would say little
        point = percent(cast(float, term.x)) if quantity.family == "roc" else others[-1]
        others[-1] = f"{grid.title} {'≤' if quantity.family == 'ecdf' else '='} {point}"
    unsaid = [
        piece
        for piece in metric.split(": ")
        if piece not in (quantity.name, quantity.label) or quantity.black_box
        if not re.search(rf" (of|in) {re.escape(piece)}(?!\w)", title)
    ]
    return ", ".join(filter(None, (": ".join(unsaid), *others)))


def short_labels(terms: Sequence[Term]) -> list[str]:
    """For a list of terms: each one's label without what they all have in common."""
    parts = list(map(_label_parts, terms))
    varies = [len(set(column)) > 1 for column in zip(*parts, strict=True)]
    return [
        ": ".join(part for part, kept in zip(own, varies, strict=True) if part and kept)
        or term_label(term)
        for term, own in zip(terms, parts, strict=True)
    ]


def shared_comparison(terms: Sequence[Term]) -> str:
    """Such as "new vs old", if that is what every term compares."""
    comparisons = set(map(comparison_label, terms))
    return comparisons.pop() if len(comparisons) == 1 else ""


def axis_title(terms: Sequence[Term]) -> str:
    """What the terms on one axis measure, without the groups that tell them apart."""
    estimand = terms[0].estimand
    if estimand.quantity.family == "coefficient" and not estimand.contrast:
        return "Coefficient"
    one_metric = all(term.estimand is estimand for term in terms)
    title, by = estimand.title if one_metric else estimand.overall_title, estimand.design.by
    return title.removesuffix(f", for each {by.name}") if by else title


def alphabetical_key(label: str) -> list[str | int]:
    """Sorts without regard to case, and puts "day 2" before "day 10"."""
    pieces = re.split(r"([0-9]{1,30})", label.casefold())
    return [int(piece) if place % 2 else piece for place, piece in enumerate(pieces)]
