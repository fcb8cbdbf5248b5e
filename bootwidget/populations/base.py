"""Populations whose truth is known, for teaching and for measuring coverage."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from bootwidget.basics.checks import MAX_POPULATION_SAMPLE, check_seed, check_whole
from bootwidget.basics.keywords import explains_keywords
from bootwidget.basics.registry import Registry
from bootwidget.basics.seeds import Purpose, stream
from bootwidget.data.intake import read_table
from bootwidget.data.table import Table
from bootwidget.populations.tables import TableDraws


@dataclass(frozen=True, eq=False, kw_only=True)
class Population:
    """A source of samples whose truth is known. `population` makes one.

    Example:
        >>> bw.population("normal").sample(5, seed=1).shape
        (5,)
    """

    name: str
    label: str
    draw: Callable[[np.random.Generator, int], Any]
    distribution: Callable[[], Any] | None = None
    """Gives the frozen SciPy distribution of a population of one column."""
    table: Table | None = None
    truth: Any = None
    """As the user gave it, for whichever statistic they use."""
    known: Mapping[str, Any] = field(default_factory=dict)
    """True values by a statistic's name or unspaced formula, where no distribution gives them."""
    statistic: str = "mean"
    """One that suits the population, for menus."""
    independent_rows: bool = True
    spelling: str = ""

    def __repr__(self) -> str:
        return f"bw.population({self.spelling or repr(self.name)})"

    def __dir__(self) -> list[str]:
        """The fields are for the package's own use, so completion offers only `sample`."""
        return [name for name in super().__dir__() if name == "sample" or name.startswith("_")]

    @explains_keywords()
    def sample(self, n: int, seed: int | np.random.Generator | None = None) -> Any:
        """The `n` rows that `bootstrap` draws with this seed. A larger `n` extends the sample.

        Example:
            >>> bw.population("normal").sample(5, seed=1).shape
            (5,)
        """
        n = check_whole("n", n, 1, MAX_POPULATION_SAMPLE)
        data = self.rows(stream(check_seed(seed), Purpose.POPULATION).spawn(1)[0], n)
        if isinstance(data, Table):
            data = data.columns[data.names[0]] if data.form == "column" else data.columns
        return pd.DataFrame(data) if isinstance(data, dict) else data

    def rows(self, rng: np.random.Generator, n: int, roles: Mapping[str, Any] | None = None) -> Any:
        """As `sample`, but under a table's design, and without conversion for display."""
        if self.table is not None and any(given is not None for given in (roles or {}).values()):
            return TableDraws(self.table, roles or {}).draw(rng, n)
        return self.draw(rng if self.independent_rows else _CallByCall(rng), n)


class _CallByCall(np.random.Generator):
    """Starts a new stream at each call, so a function's second column does not shift with n."""

    def __init__(self, parent: np.random.Generator) -> None:
        super().__init__(np.random.SFC64(0))
        self._parent = parent

    def __getattribute__(self, name: str) -> Any:
        if name.startswith("_"):
            return super().__getattribute__(name)
        return getattr(self._parent.spawn(1)[0], name)


def _draw_rows(table: Table, rng: np.random.Generator, n: int) -> Table:
    return table.take(rng.integers(len(table), size=n))


def _by_inversion(distribution: Any, rng: np.random.Generator, n: int) -> Any:
    return distribution.ppf(rng.random(n))


@explains_keywords()
def population(source: Any, truth: Any = None) -> Population:
    """A population to draw samples from, in which the statistic's true value is known.

    `source` is a name, a frozen SciPy distribution, a table to sample rows from, or a function
    `(rng, n) -> data`. A function needs `truth`: a number, or a dict or list with one per term.

    Returns:
        A `Population`, to pass in place of data.

    Example:
        >>> bw.bootstrap(bw.population("exponential"), n=200, seed=1).n
        200
    """
    if isinstance(source, Population | str):
        chosen = POPULATIONS[source] if isinstance(source, str) else source
        return chosen if truth is None else replace(chosen, truth=truth)
    if (hasattr(source, "ppf") or hasattr(source, "icdf")) and not hasattr(source, "dist"):
        raise TypeError(
            "A SciPy source must be a frozen distribution: a family called with its parameters, as "
            "in scipy.stats.gamma(2) or scipy.stats.norm()."
        )
    if hasattr(source, "ppf"):
        given = [*map(repr, source.args), *(f"{key}={v!r}" for key, v in source.kwds.items())]
        label = f"{source.dist.name}({', '.join(given)})"
        return Population(
            name=label,
            label=label,
            spelling=f"scipy.stats.{label}",
            draw=partial(_by_inversion, source),
            distribution=lambda: source,
            truth=truth,
        )
    if callable(source):
        if truth is None:
            raise ValueError(
                "A population made by a function needs the statistic's true value, as in "
                "bw.population(function, truth=0.0)."
            )
        return Population(
            name="function",
            label="simulated",
            spelling=f"function, truth={truth!r}",
            draw=source,
            truth=truth,
            independent_rows=False,
        )
    table = read_table(source).snapshot()
    if not len(table):
        raise ValueError("The table to sample from is empty. Pass at least 2 rows.")
    return Population(
        name="table",
        label=f"{len(table):,}-row",
        spelling="table",
        draw=partial(_draw_rows, table),
        table=table,
        truth=truth,
    )


POPULATIONS = Registry[Population](
    "population", also="Or pass a frozen SciPy distribution, a table or a function."
)
