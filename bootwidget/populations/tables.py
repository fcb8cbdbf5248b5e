"""Samples from a table that stands for a population, drawn as the design says that they were."""

from collections.abc import Mapping, Sized
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import is_hashable

from bootwidget.basics.arrays import Floats, Ints, spans
from bootwidget.data.design import cluster_factors
from bootwidget.data.factor import factor_of
from bootwidget.data.table import Name, Table, names_in


def _covers(table: Table, given: object) -> bool:
    """Whether it has a value for each row of the table, or lists something that has."""
    if table.takes_as_names(given):
        return isinstance(given, list | tuple) and any(_covers(table, one) for one in given)
    return isinstance(given, Sized) and len(given) == len(table)


def _named_roles(table: Table, roles: Mapping[str, Any]) -> dict[str, list[Name]]:
    """The others have a value for each row of the sample, and say nothing of the table."""
    for role, given in roles.items():
        if _covers(table, given):
            raise ValueError(
                f"{role} has a value for each row of the population, which would not follow the "
                "rows as they are drawn. Make it a column of the table, and pass its name."
            )
    listed = {role: names_in(given, table.columns) for role, given in roles.items()}
    return {
        role: names
        for role, names in listed.items()
        if names and all(is_hashable(x) and x in table.columns for x in names)
    }


def _in_proportion(rng: np.random.Generator, shares: Floats, count: int) -> Ints:
    """The stratum of each draw. Each has its share of any first few, give or take one."""
    turns = np.ceil((count + len(shares)) * shares).astype(np.intp) + 1
    strata = np.repeat(np.arange(len(shares)), turns)
    due = spans(np.zeros_like(turns), turns) + rng.random(len(shares))[strata]
    return np.asarray(strata[np.argsort(due / shares[strata], kind="stable")[:count]])


class TableDraws:
    """Rows, pairs or whole clusters, within any strata. A row with a count is that many rows."""

    def __init__(self, table: Table, roles: Mapping[str, Any]) -> None:
        self._table = table
        self._named = named = _named_roles(table, {k: v for k, v in roles.items() if v is not None})
        self._copies = np.ones(len(table))
        if "counts" in named:
            self._copies = np.asarray(table.columns[named["counts"][0]], dtype=np.float64)
            if not (self._copies >= 0).all() or not 0 < self._copies.sum() < np.inf:
                raise ValueError("counts must be whole numbers, 0 or more, with none missing.")
        self._clusters: Ints | None = None
        if drawn_whole := named.get("cluster") or named.get("pair"):
            columns = named | {"cluster": drawn_whole}
            outer, *crossed = cluster_factors({k: table.select(v) for k, v in columns.items()})
            if crossed:
                raise ValueError(
                    "A table with crossed clusters cannot serve as a population. Pass the table "
                    "itself, or a function that simulates one."
                )
            self._clusters = pd.factorize(outer.codes)[0]

    @property
    def _units(self) -> float:
        return float(self._copies.sum() if self._clusters is None else self._clusters.max() + 1)

    def _units_for(self, n: int) -> int:
        return n if self._clusters is None else max(2, round(n * self._units / self._copies.sum()))

    def share(self, n: int) -> float:
        """The expected size of a sample of about `n` rows, over that of the table."""
        return self._units_for(n) / self._units

    def _pick(self, rng: np.random.Generator, count: int, rows: Ints, chances: Floats) -> Ints:
        """Places among `rows`, which has one row for each unit."""
        if "strata" not in self._named and (chances == 1).all():
            return rng.integers(len(rows), size=count)
        strata = np.zeros(len(rows), dtype=np.intp)
        if "strata" in self._named:
            strata = factor_of(self._table.select(self._named["strata"])).codes[rows]
        order = np.flatnonzero(chances)
        order = order[np.argsort(strata[order], kind="stable")]
        sizes = np.bincount(pd.factorize(strata[order])[0], chances[order])
        own = _in_proportion(rng, sizes / sizes.sum(), count)
        spots = (sizes.cumsum() - sizes)[own] + np.floor(rng.random(count) * sizes[own])
        return np.asarray(order[np.searchsorted(chances[order].cumsum(), spots, side="right")])

    def draw(self, rng: np.random.Generator, n: int) -> Table:
        """About `n` rows, if there are clusters. A cluster that is drawn twice becomes two."""
        table, named = self._table, self._named
        if self._clusters is None:
            rows = table.take(self._pick(rng, n, np.arange(len(table)), self._copies))
            return _with(rows, dict.fromkeys(named.get("counts", ()), np.ones(n, dtype=np.int64)))
        order, sizes = np.argsort(self._clusters, kind="stable"), np.bincount(self._clusters)
        starts = np.cumsum(sizes) - sizes
        drawn = self._pick(rng, self._units_for(n), order[starts], np.ones(len(sizes)))
        rows = table.take(order[spans(starts[drawn], sizes[drawn])])
        copy = np.repeat(np.arange(len(drawn)), sizes[drawn])
        others = [name for role in ("by", "compare", "strata") for name in named.get(role, ())]
        labels = {
            name: pd.factorize(copy * len(copy) + pd.factorize(rows.columns[name])[0])[0]
            for name in (*named.get("cluster", ()), *named.get("pair", ()))
            if name not in others
        }
        return _with(rows, labels)


def _with(table: Table, columns: Mapping[Name, Any]) -> Table:
    foreign = {name: series for name, series in table.foreign.items() if name not in columns}
    return replace(table, columns=table.columns | dict(columns), foreign=foreign)
