"""The line of code under a card: the call of `explore` that opens it as it now is."""

import json
from dataclasses import dataclass
from datetime import date, timedelta
from typing import Any

import numpy as np
import pandas as pd

from bootwidget.analysis.request import DEFAULTS
from bootwidget.card.origins import Origins
from bootwidget.populations import Population
from bootwidget.statistics import Statistic

_LONGEST_LIST = 20


@dataclass(frozen=True, eq=False)
class Call:
    """What the menus say, as arguments. It exists even if those make no analysis."""

    origins: Origins
    sources: tuple[Population | None, ...]
    """The data and any `versus`. None stands for real data."""
    statistic: Statistic
    options: dict[str, Any]

    @property
    def title(self) -> str:
        """For an error, when there is no analysis to take a title from."""
        label, columns = self.statistic.label or "Statistics", self.options["columns"]
        if columns is not None:
            names = columns if pd.api.types.is_list_like(columns) else [columns]
            label += " of " + (" and ".join(map(str, names)) if len(names) < 4 else "each column")
        return label if isinstance(self.statistic.reads, str) else label[0].upper() + label[1:]

    def code(self, **controls: object) -> str:
        """`controls` override the options. One that is None is left out."""
        data, *versus = map(self._source, ("data", "versus"), self.sources)
        statistic = self.origins["statistic"] if self.statistic.black_box else repr(self.statistic)
        arguments = [data, statistic, *(f"versus={text}" for text in versus)]
        arguments += [
            f"{name}={_literal(value, whole=name == 'columns') or self.origins[name]}"
            for name, value in (self.options | controls).items()
            if value is not None and not _is_default(name, value)
        ]
        return f"bw.explore({', '.join(arguments)})"

    def _source(self, argument: str, source: Population | None) -> str:
        self_contained = source is not None and source.truth is None and source.table is None
        return repr(source) if self_contained else self.origins[argument]


def _is_default(name: str, value: object) -> bool:
    return isinstance(value, str | int | float) and value == DEFAULTS.get(name)


def _literal(value: object, *, whole: bool = False) -> str | None:
    """None for a column of values, which is too long to write out unless `whole`."""
    if isinstance(value, date | timedelta | np.datetime64 | np.timedelta64):
        return f'"{value}"'
    value = value.item() if isinstance(value, np.generic) else value
    if isinstance(value, list | tuple) and (whole or len(value) <= _LONGEST_LIST):
        items = [text for text in map(_literal, value) if text]
        return f"[{', '.join(items)}]" if len(items) == len(value) else None
    if isinstance(value, str):
        return json.dumps(value, ensure_ascii=False)
    return None if pd.api.types.is_list_like(value) else repr(value)
