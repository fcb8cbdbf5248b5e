"""What each column of a table can serve as in the card's menus."""

import re
from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar, cast

import numpy as np
import pandas as pd

from bootwidget.basics.checks import MAX_GROUPS
from bootwidget.data.factor import factor_of
from bootwidget.data.table import Name, Table
from bootwidget.data.values import Kind, is_missing, kind_of, label_of, plain
from bootwidget.statistics.shares import categories

_FIRST_ROWS = 20_000
"""Most questions about a column are settled by this many rows, which spares reading the rest."""
_MOST_GROUPS = MAX_GROUPS // 10
_MOST_ARMS = 20
_FEW_CATEGORIES = 10
_IDENTIFIER = re.compile(r"(?i:(^|[\W_])id$|^id[\W_]|^index$|^unnamed: )|[a-z]I[dD]$")
_SERIAL_NUMBER = re.compile(r"(?i)(num|number|no|nr|key|code|id)$")
"""An identifier only if no value comes twice."""

_Method = TypeVar("_Method", bound=Callable[..., Any])


def kind_in_menus(values: Any) -> Kind:
    """A column that cannot be read counts as categories, so that it does not block the others."""
    first = values[:_FIRST_ROWS]
    try:
        kind = kind_of(first)
        return kind_of(values) if kind == "binary" or is_missing(first).all() else kind
    except (TypeError, ValueError, OverflowError):
        return "category"


def _distinct(values: Any) -> int:
    """The number of distinct values: exact, unless it is more than any menu allows."""
    try:
        count = int(pd.Series(values[:_FIRST_ROWS]).nunique())
        settled = count > _MOST_GROUPS or len(values) <= _FIRST_ROWS
        return count if settled else int(pd.Series(values).nunique())
    except (TypeError, ValueError):  # a column of lists, or a matrix
        return 0


class TableColumns:
    """Answers for each column by name. Each question reads the rows only once."""

    def __init__(self, table: Table) -> None:
        self._table = table
        self._answers: dict[tuple[object, ...], Any] = {}
        self.kinds = {name: kind_in_menus(values) for name, values in table.columns.items()}
        self.distinct = {name: _distinct(values) for name, values in table.columns.items()}

    @staticmethod
    def _remembered(method: _Method) -> _Method:
        @wraps(method)
        def answer(self: "TableColumns", *arguments: object) -> Any:
            if (key := (method, *arguments)) not in self._answers:
                self._answers[key] = method(self, *arguments)
            return self._answers[key]

        return cast(_Method, answer)

    def _present(self, name: Name, rows: int | None = None) -> Any:
        values = self._table.columns[name][:rows]
        missing = is_missing(values)
        return plain(values[~missing] if missing.any() else values)

    @_remembered
    def levels(self, name: Name) -> frozenset[object]:
        """The categories that get a share each. Empty for numbers, and for text that is unique."""
        if self.kinds[name] != "category" or not 0 < self.distinct[name] < len(self._table):
            return frozenset()
        try:
            return frozenset(categories(self._table, name))
        except (TypeError, ValueError):  # too many, or not all text
            return frozenset()

    def readable(self) -> list[Name]:
        """Those of which there is some statistic."""
        kinds = self.kinds.items()
        return [name for name, kind in kinds if kind != "category" or self.levels(name)]

    def are_alike(self, one: Name, other: Name) -> bool:
        """Whether they could be two measurements of one thing."""
        if self.kinds[one] == "category":
            return bool(self.levels(one) & self.levels(other))
        return self.kinds[one] == self.kinds[other]

    @_remembered
    def is_informative(self, name: Name) -> bool:
        """Whether it belongs in a summary of the whole table."""
        kind = self.kinds[name]
        if self.distinct[name] < 2 or kind == "date" or self._is_identifier(name):
            return False
        if kind == "category":
            return 1 < len(self.levels(name)) <= _FEW_CATEGORIES
        return kind != "number" or bool(np.isfinite(self._present(name)).all())

    def _is_identifier(self, name: Name) -> bool:
        """By its name, or because it numbers the rows."""
        if self.kinds[name] != "number" or not self._is_whole(name):
            return False
        first = self._present(name, _FIRST_ROWS)
        steps = np.diff(np.sort(first))
        integers = self._table.columns[name].dtype.kind in "iu"
        serial = (integers and (steps == 1).all()) or (
            steps.all() and _SERIAL_NUMBER.search(str(name))
        )
        return bool(len(first) > _MOST_ARMS and serial) or bool(_IDENTIFIER.search(str(name)))

    @_remembered
    def _is_whole(self, name: Name) -> bool:
        """Whether it has no fractions, as text has none."""
        if self._table.columns[name].dtype.kind != "f":
            return True
        parts = (self._present(name, rows) for rows in (_FIRST_ROWS, None))
        return all((np.floor(part) == part).all() for part in parts)

    def can_be_arms(self, name: Name) -> bool:
        return 1 < self.distinct[name] <= _MOST_ARMS

    def can_be_clusters(self, name: Name) -> bool:
        return self.can_be_arms(name) or (self.distinct[name] > 1 and self._is_whole(name))

    def can_be_groups(self, name: Name) -> bool:
        few = self.distinct[name] <= min(_MOST_GROUPS, len(self._table) // 2)
        return few and self.can_be_clusters(name)

    @_remembered
    def can_be_pairs(self, name: Name, within: tuple[Name, ...]) -> bool:
        """Whether its values come back, but never for the same values of the columns `within`."""
        if not self.can_be_clusters(name) or self.distinct[name] == len(self._table):
            return False
        keys = [self._table.columns[each][:_FIRST_ROWS] for each in (name, *within)]
        return not pd.DataFrame(dict(enumerate(keys))).dropna().duplicated().any()

    @_remembered
    def can_be_weights(self, name: Name) -> bool:
        if self.kinds[name] != "number" or self._is_identifier(name):
            return False
        present = self._present(name)
        complete = len(present) == len(self._table)
        return complete and bool(((present >= 0) & np.isfinite(present)).all())

    def can_be_counts(self, name: Name) -> bool:
        return self.can_be_weights(name) and self._is_whole(name)

    @_remembered
    def arms(self, name: Name) -> list[str]:
        """As labels. The first is the baseline unless another is named."""
        return list(map(label_of, factor_of(self._table.select([name])).levels))
