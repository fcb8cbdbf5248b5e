"""Which column goes to which parameter of a function of the user's."""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from enum import Enum
from typing import Any

from bootwidget.data.table import Name, Table
from bootwidget.statistics.scores import PREDICTIONS, TRUTH

_SAMPLE_NAMES = ["arm", "baseline"]


class Whole(Enum):
    """Stands for all the columns together, where a column's name would stand."""

    TABLE = "table"


def parameters_of(function: Callable[..., Any]) -> Mapping[str, inspect.Parameter]:
    try:
        return inspect.signature(function).parameters
    except ValueError:  # some built-ins, such as max, have no signature
        return {}


@dataclass(frozen=True)
class Binding:
    """The arguments of a call, as the names of columns."""

    positional: tuple[Name, ...]
    keywords: dict[str, Name] = field(default_factory=dict)
    samples: int = 1
    """With 2, the positional arguments are passed for the arm and then for the baseline."""
    shown: str = ""
    """Which column went to which parameter, if their names do not say."""

    @property
    def sources(self) -> list[Name]:
        return [*self.positional, *self.keywords.values()]

    @property
    def takes_table(self) -> bool:
        return Whole.TABLE in self.sources


class Signature:
    """What a function's parameters say about the data that it expects."""

    def __init__(self, function: Callable[..., Any]) -> None:
        fixed = getattr(function, "keywords", {})  # of a functools.partial
        parameters = [p for p in parameters_of(function).values() if p.name not in fixed]
        self.variadic = any(p.kind is p.VAR_POSITIONAL for p in parameters)
        single = [p for p in parameters if p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD)]
        self.has_axis = any(p.name == "axis" for p in single)
        self._parameters = {p.name: p for p in single if p.name != "axis"}
        self.weights_name = "sample_weight" if "sample_weight" in self._parameters else "weights"
        self.has_weights = self.weights_name in self._parameters
        self.needs_weights = self.has_weights and self._needed(self.weights_name)
        self.required = [
            name
            for name, p in self._parameters.items()
            if self._needed(name) and p.kind is not p.KEYWORD_ONLY
        ]

    def _needed(self, name: str) -> bool:
        # scikit-learn gives the prediction a default while it changes that parameter's name.
        is_prediction = name in PREDICTIONS and list(self._parameters)[:2] == [TRUTH, name]
        return is_prediction or self._parameters[name].default is inspect.Parameter.empty

    def named(self, table: Table) -> list[str]:
        """The parameters that are named for a column, and so get it."""
        if table.form != "frame":
            return []
        found = [name for name in self._parameters if name in table.columns]
        if all(name in found for name in self.required):
            return found
        # In `lambda d, q=0.9`, q is a setting of a function of the table, whatever its columns.
        return [n for n in found if self._needed(n) or self._parameters[n].default is None]

    def unnamed(self, table: Table) -> list[str]:
        """The other parameters that need data."""
        named = self.named(table)
        return [name for name in self.required if name not in (*named, self.weights_name)]

    def may_take_two_samples(self, table: Table) -> bool:
        return len(self.required) == 2 and not self.needs_weights and bool(self.unnamed(table))

    def bindings(self, table: Table, *, compared: bool) -> list[Binding]:
        """The ways to call the function on all of `table`, the most literal first."""
        whole: list[Name] = [Whole.TABLE]
        if table.form == "column":
            whole = table.names
        elif len(table.columns) == 1:
            whole = [*table.names, *whole] if self.has_axis else [*whole, *table.names]
        two = compared and self.may_take_two_samples(table)
        found = [Binding((source,), samples=2) for source in whole] if two else []
        if two and self.required == _SAMPLE_NAMES:
            return found
        named, unnamed = self.named(table), self.unnamed(table)
        rest = [name for name in table.names if name not in named]
        if len(named) + len(unnamed) > 1:
            if len(unnamed) in (0, len(rest)):
                found.append(self._bind(named, dict(zip(unnamed, rest, strict=False))))
            if len(unnamed) == 1 and not two:
                found.append(self._bind(named, {unnamed[0]: Whole.TABLE}))
            return found
        if named and not rest:
            found.append(self._bind(named, {}))
        together = [Binding((source,)) for source in whole]
        apart = [Binding(tuple(table.names))] * (self.variadic and not self.required)
        return found + (apart + together if self.has_axis else together + apart)

    def _bind(self, named: list[str], others: dict[str, Name]) -> Binding:
        given = {name: name for name in named} | others
        positional = [name for name in self.required if name in given]
        if positional != self.required[: len(positional)]:  # `weights` stands among them
            positional = []
        listed = [name for name in self._parameters if name in given]
        by_place = others and Whole.TABLE not in others.values()
        return Binding(
            tuple(given[name] for name in positional),
            {name: given[name] for name in listed if name not in positional},
            shown=", ".join(f"{name}={given[name]}" for name in listed) if by_place else "",
        )
