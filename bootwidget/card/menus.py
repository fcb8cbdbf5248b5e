"""The card's menus.

The browser sends only the place of an entry in a list made here.
"""

import re
from collections.abc import Hashable, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from bootwidget.analysis.request import DEFAULTS, Request
from bootwidget.basics.checks import MAX_GROUPS
from bootwidget.basics.seeds import Purpose, stream
from bootwidget.card.call import Call
from bootwidget.card.origins import Origins
from bootwidget.data.sample import ROLES
from bootwidget.data.table import Table, read_table
from bootwidget.data.values import Kind, is_missing, kind_of, plain
from bootwidget.plots.figure import Json
from bootwidget.populations import POPULATIONS, Population
from bootwidget.statistics import STATISTICS, Statistic, as_statistic
from bootwidget.statistics.order import quantile, trimmed_mean

_FIRST_ROWS = 20_000
"""Most questions about a column are settled by this many rows, which spares reading the rest."""
_MOST_GROUPS = MAX_GROUPS // 10
_MOST_ARMS = 20
_EXTRA_STATISTICS = (*map(quantile, (0.25, 0.75, 0.9, 0.95, 0.99)), trimmed_mean(0.1))
_SAFE_IN_FORMULA = re.compile(r"[\w .-]+")


class Menu(NamedTuple):
    """One drop-down list and the entry that is chosen in it."""

    label: str
    options: Sequence[Any]
    chosen: Any


def _kinds(table: Table) -> dict[Hashable, Kind]:
    return {name: _kind(values) for name, values in table.columns.items()}


def _kind(values: Any) -> Kind:
    """A column that cannot be read counts as categories, so that it does not block the others."""
    first = values[:_FIRST_ROWS]
    try:
        kind = kind_of(first)
        return kind_of(values) if kind == "binary" or is_missing(first).all() else kind
    except (TypeError, ValueError, OverflowError):
        return "category"


def _statistics_for(kinds: Sequence[Kind]) -> list[Statistic]:
    return [each for each in (*STATISTICS, *_EXTRA_STATISTICS) if each.suits(kinds)]


def _text(option: object) -> str:
    if isinstance(option, Statistic | Population):
        label = str(getattr(option, "formula", option.label))
        own_words = isinstance(option, Statistic) and isinstance(option.reads, str)
        return label if own_words else label[0].upper() + label[1:]
    return "None" if option is None else str(option)


class Menus:
    """For data whose columns were named: the statistic and, for a population, which one."""

    def __init__(self, request: Request, origins: Origins, *, offered: bool) -> None:
        self.request = request
        self._origins, self._offered = origins, offered
        self._chosen: dict[str, Any] = {"statistic": request.statistic}
        self._chosen |= {"population": request.populations[0]} if request.populations else {}

    def _population_menus(self) -> dict[str, Menu]:
        request, chosen = self.request, self._chosen["population"]
        if any(each.truth is not None for each in request.populations):
            return {}  # a truth that the user gave holds for one statistic only
        designed = request.columns is not None or request.has_design
        rng = stream(0, Purpose.POPULATION)
        if designed or len(request.populations) > 1:
            return self._statistic_menu(request.draw(rng, 200).table)
        options = list(dict.fromkeys([*POPULATIONS, request.populations[0]]))
        table = read_table(chosen.rows(rng, 200)).snapshot()
        own = request.statistic if chosen is request.populations[0] else chosen.statistic
        menu = Menu("Population", options, chosen)
        return {"population": menu, **self._statistic_menu(table, as_statistic(own))}

    def _statistic_menu(self, table: Table, own: Statistic | None = None) -> dict[str, Menu]:
        own = own or self.request.statistic
        options = _statistics_for(list(_kinds(table).values()))
        return self._offer(options if own in options else [own, *options])

    def _offer(self, statistics: list[Statistic]) -> dict[str, Menu]:
        if self._chosen["statistic"] not in statistics:
            self._chosen["statistic"] = statistics[0]
        return {"statistic": Menu("Statistic", statistics, self._chosen["statistic"])}

    def _menus(self) -> dict[str, Menu]:
        data = self.request.data
        return self._population_menus() if data is None else self._statistic_menu(data.table)

    def to_json(self) -> list[Json]:
        return [
            {
                "name": name,
                "label": menu.label,
                "options": list(map(_text, menu.options)),
                "chosen": menu.options.index(menu.chosen),
                "unset": menu.chosen is None,
            }
            for name, menu in (self._menus() if self._offered else {}).items()
            if len(menu.options) > 1
        ]

    def choose(self, name: str, index: int) -> bool:
        """Returns whether there is such an entry."""
        menu = self._menus().get(name) if self._offered else None
        if menu is None or not 0 <= index < len(menu.options):
            return False
        self._chosen[name] = menu.options[index]
        self._menus()  # lets the other menus follow
        return True

    def analysis(self) -> Request:
        """What the menus now say."""
        request = self.request.replace(statistic=self._chosen["statistic"])
        if len(request.populations) == 1:
            return request.replace(populations=(self._chosen["population"],))
        return request

    def _arguments(self) -> Json:
        """The keyword arguments of `explore` that the menus now amount to."""
        request = self.request
        given = {name: getattr(request, name, None) for name in DEFAULTS} | request.roles
        given["versus"] = request.beside
        given |= {"contrast": request.contrast.name, "workers": None, "executor": None}
        return given | {"scheme": "iid" if request.scheme.name == "iid" else request.scheme}

    def call(self) -> Call | None:
        """None if no call of `explore` gives this analysis, as for one made by `derive`."""
        request = self.request
        if request.views or request.stored:
            return None
        sources: tuple[Population | None, ...] = request.populations
        if request.data:
            sources = (None, None) if request.data.versus and request.beside is None else (None,)
        elif len(sources) == 1:
            sources = (self._chosen["population"],)
        return Call(self._origins, sources, self._chosen["statistic"], self._arguments())


class TableMenus(Menus):
    """For a table given alone: the columns and the design are chosen in the card too."""

    _ROLES = {"compare": "Compare", "by": "Group by", "cluster": "Cluster"}  # noqa: RUF012

    def __init__(
        self, table: Table, statistic: Statistic, options: Json, origins: Origins, *, offered: bool
    ) -> None:
        self._table = table.select([n for n in table.names if n not in table.repeated]).snapshot()
        self._options = options
        self._kinds = _kinds(self._table)
        self._distinct = {name: _distinct(values) for name, values in self._table.columns.items()}
        design = [options.get(role) for role in ROLES]
        fitting = [n for n, kind in self._kinds.items() if statistic.suits([kind])]
        fitting = [n for n in fitting if n not in design and self._distinct[n]]
        if not fitting:
            raise TypeError(
                f"No column suits the {statistic.label}. Convert one to numbers, as with "
                'pd.to_numeric(df["column"]), or pass a comparison such as df["column"] == "yes".'
            )
        # Counts and identifiers often come first, and are seldom what is of interest.
        fitting.sort(key=lambda name: self._table.columns[name].dtype.kind != "f")
        column = next((n for n in fitting if _is_usable(self._table.columns[n])), fitting[0])
        roles = {role: options.get(role) for role in self._ROLES}
        request = Request.make(self._table, statistic, **options | {"columns": column})
        super().__init__(request, origins, offered=offered)
        self._chosen |= {"column": column, "second": None, **roles}

    @staticmethod
    def wanted(table: Table | Population, statistic: Statistic, options: Json) -> Table | None:
        """The table, if the arguments leave open which of its columns to read."""
        named = options.get("columns") is not None or options.get("versus") is not None
        if named or statistic.reads != 1 or isinstance(table, Population):
            return None
        design = [options[role] for role in ROLES if options.get(role) is not None]
        by_name = all(isinstance(given, str | int) for given in design)
        unclear = table.form == "frame" and len(table) and len(table.columns) - len(design) > 1
        return table if by_name and unclear else None

    def _menus(self) -> dict[str, Menu]:
        picks = self._chosen
        numeric = [name for name, kind in self._kinds.items() if kind != "category"]
        others = [name for name in numeric if name != picks["column"]]
        picks["second"] = picks["second"] if picks["second"] in others else None
        columns = self._columns()
        statistics = _statistics_for([self._kinds[name] for name in columns])
        if len(columns) == 1 and self.request.statistic.suits([self._kinds[columns[0]]]):
            statistics = list(dict.fromkeys([*statistics, self.request.statistic]))
        elif self._can_regress(columns):
            y, x = (name if name.isidentifier() else f"`{name}`" for name in columns)
            statistics.append(as_statistic(f"{y} ~ {x}"))
        menus = {
            "column": Menu("Column", numeric, picks["column"]),
            "second": Menu("Second column", [None, *others], picks["second"]),
            **self._offer(statistics),
        }
        limits = {"compare": _MOST_ARMS, "by": _MOST_GROUPS, "cluster": np.inf}
        for role, label in self._ROLES.items():
            options = [
                name
                for name, count in self._distinct.items()
                if name not in columns
                and (name == picks[role] or 1 < count <= limits[role])
                and (name == picks[role] or count <= _MOST_ARMS or self._is_label(name))
            ]
            picks[role] = picks[role] if picks[role] in options else None
            menus[role] = Menu(label, [None, *options], picks[role])
        return menus

    def _is_label(self, name: Hashable) -> bool:
        values = self._table.columns[name]
        parts = (values[:_FIRST_ROWS], values) if values.dtype.kind == "f" else ()
        present = (plain(part[~is_missing(part)]) for part in parts)
        return all((np.floor(part) == part).all() for part in present)

    def _can_regress(self, columns: list[Any]) -> bool:
        """A column's name becomes part of the formula, so it must be one that is only a name."""
        return len(columns) == 2 and all(
            self._kinds[name] in ("number", "binary")
            and isinstance(name, str)
            and _SAFE_IN_FORMULA.fullmatch(name)
            for name in columns
        )

    def _columns(self) -> list[Any]:
        return [self._chosen[key] for key in ("column", "second") if self._chosen[key] is not None]

    def _design(self) -> Json:
        """The arguments that the menus set."""
        columns = self._columns()
        design = {role: self._chosen[role] for role in self._ROLES} | {"columns": None}
        if self._chosen["statistic"].reads != "formula":
            design["columns"] = columns[0] if len(columns) == 1 else columns
        if design["compare"] != self._options.get("compare"):
            design["baseline"] = None
        if design["compare"] is None:
            design["contrast"] = "difference"
        return design

    def _arguments(self) -> Json:
        return super()._arguments() | self._design()

    def analysis(self) -> Request:
        options = self._options | self._design()
        return Request.make(self._table, self._chosen["statistic"], **options)


def _is_usable(values: Any) -> bool:
    """Whether a column can be the first to be shown."""
    present = plain(values[~is_missing(values)])
    return len(present) > 1 and (present.dtype.kind != "f" or bool(np.isfinite(present).all()))


def _distinct(values: Any) -> int:
    """The number of distinct values: exact, unless it is more than any menu allows."""
    try:
        count = int(pd.Series(values[:_FIRST_ROWS]).nunique())
        settled = count > _MOST_GROUPS or len(values) <= _FIRST_ROWS
        return count if settled else int(pd.Series(values).nunique())
    except (TypeError, ValueError):  # a column of lists, or a matrix
        return 0
