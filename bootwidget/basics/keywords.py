"""Errors for an unknown keyword that name ours. Python's own would not say that `reps` is `B`."""

import inspect
from collections.abc import Callable, Collection, Mapping
from functools import wraps
from typing import Any, ParamSpec, TypeAlias, TypeVar

from bootwidget.basics.registry import suggest

_P = ParamSpec("_P")
_R = TypeVar("_R")
Advice: TypeAlias = Callable[[Mapping[str, Any]], str | None]
"""What one function has to say of these unknown keywords, if anything."""

_SPELLINGS = {
    "B": "n_resamples R reps n_boot n_permutations permutations",
    "level": "confidence_level confidence conf_level",
    "seed": "random_state rng",
    "workers": "n_jobs",
    "weights": "sample_weight",
    "counts": "freq freq_weights",
    "by": "groupby",
    "baseline": "control reference",
    "statistic": "formula",
    "n": "size",
    "null": "mu popmean value",
    "alternative": "tail side",
    "method": "type",
    "adjust": "correction simultaneous",
    "effect": "mde delta effect_size",
    "path": "file filename",
    "q": "p probs",
    "at": "x points grid",
    "share": "proportiontocut trim",
    "length": "block_size block_length",
}
"""For a keyword of ours, what other libraries call it."""
_CONVERTED = {
    "level": ("alpha", "Pass the confidence level, 1 - alpha, as level=."),
    "width": ("margin moe half_width", "Pass width=, which is twice the margin of error."),
}
"""The same, where the value must change too."""


def _usual_advice(name: str, known: Collection[str]) -> str:
    for ours, (others, advice) in _CONVERTED.items():
        if ours in known and name in others.split():
            return advice
    meant = (ours for ours in known if name in _SPELLINGS.get(ours, "").split())
    return suggest(next(meant, name), known)


def check_keywords(
    given: Mapping[str, Any], known: Collection[str], advice: Advice | None = None
) -> None:
    if unknown := {name: value for name, value in given.items() if name not in known}:
        name = next(iter(unknown))
        fix = (advice and advice(unknown)) or _usual_advice(name, known)
        raise TypeError(f"Unknown argument {name!r}. {fix}")


def explains_keywords(
    advice: Advice | None = None,
) -> Callable[[Callable[_P, _R]], Callable[_P, _R]]:
    """A decorator for a public function or method."""

    def decorate(function: Callable[_P, _R]) -> Callable[_P, _R]:
        known = dict(inspect.signature(function).parameters)
        known.pop("self", None)

        @wraps(function)
        def checked(*arguments: _P.args, **keywords: _P.kwargs) -> _R:
            if keywords:
                check_keywords(keywords, known, advice)
            return function(*arguments, **keywords)

        return checked

    return decorate
