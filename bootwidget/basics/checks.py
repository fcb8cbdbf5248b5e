"""Checks of single arguments, and the limits."""

from collections.abc import Sequence
from numbers import Real
from typing import Literal, TypeAlias, TypeVar, get_args

import numpy as np

from bootwidget.basics.registry import suggest
from bootwidget.basics.seeds import new_seed

MAX_RESAMPLES = 10_000_000
MAX_REPLICATES = 100_000_000
"""Resamples times terms: 800 MB."""
MAX_GROUPS = 2_000
MAX_TERMS = 10_000
MAX_COEFFICIENTS = 500
MAX_POPULATION_SAMPLE = 10_000_000
MAX_SIMULATIONS = 1_000_000
MAX_WORKERS = 1_024

Alternative: TypeAlias = Literal["two-sided", "less", "greater"]
Choice = TypeVar("Choice", bound=str)


class TooFewRowsError(ValueError):
    """A group or arm has too few rows. A simulation counts such a sample as having no interval."""


def check_whole(name: str, value: object, least: int, most: int | None = None) -> int:
    allowed = f"from {least:,} to {most:,}" if most else f"of at least {least:,}"
    problem = f"{name} must be a whole number {allowed}; got {name}={value!r}."
    if isinstance(value, bool) or not isinstance(value, Real):
        raise TypeError(problem)
    if value % 1 != 0 or value < least or (most is not None and float(value) > most):
        raise ValueError(problem)
    return int(value)  # type: ignore[call-overload, no-any-return]


def check_number(name: str, value: object, example: str) -> float:
    if isinstance(value, bool) or not isinstance(value, Real):
        raise TypeError(f"{name} must be a number such as {example}; got {name}={value!r}.")
    return float(value)


def check_share(
    name: str, value: object, example: str, *, inclusive: Sequence[float] = ()
) -> float:
    """A number strictly between 0 and 1, or one of `inclusive`."""
    share = check_number(name, value, example)
    if 0 < share < 1 or share in inclusive:
        return share
    fix = f"Did you mean {share / 100:g}?" if 1 < share < 100 else f"Try {name}={example}."
    raise ValueError(f"{name} must lie between 0 and 1; got {name}={value!r}. {fix}")


def check_level(level: object) -> float:
    return check_share("level", level, "0.95")


def check_resamples(count: object) -> int:
    return check_whole("B", count, 2, MAX_RESAMPLES)


def check_seed(seed: object) -> int:
    if seed is None or isinstance(seed, np.random.Generator):
        return new_seed(seed)
    if not isinstance(seed, Real):
        raise TypeError(f"seed must be an int or a numpy.random.Generator; got seed={seed!r}.")
    return check_whole("seed", seed, 0)


def check_choice(name: str, value: object, choices: Sequence[Choice]) -> Choice:
    for choice in choices:
        if isinstance(value, str) and value == choice:
            return choice
    raise ValueError(f"Unknown {name} {value!r}. {suggest(value, choices)}")


def check_alternative(alternative: object) -> Alternative:
    choices: tuple[Alternative, ...] = get_args(Alternative)
    return check_choice("alternative", alternative, choices)


def check_terms(count: int) -> None:
    if count > MAX_TERMS:
        raise ValueError(
            f"This analysis has about {count:,} terms; the limit is {MAX_TERMS:,}. "
            "Use fewer groups, arms or values."
        )


def check_replicates(count: int, terms: int) -> None:
    if count * terms > MAX_REPLICATES:
        raise ValueError(
            f"B={count:,} with {terms:,} terms makes {count * terms:,} replicates; the limit is "
            f"{MAX_REPLICATES:,}. Use B={MAX_REPLICATES // terms:,} or fewer terms."
        )
