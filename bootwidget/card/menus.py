"""The card's menus, and the line of code that they amount to.

The browser sends only the place of an entry in a list made here.
"""

import json
import re
from collections.abc import Hashable, Sequence
from datetime import date, timedelta
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from bootwidget.analysis.request import DEFAULTS, Request
from bootwidget.basics.checks import MAX_GROUPS
from bootwidget.basics.seeds import Purpose, stream
from bootwidget.card.settings import Settings
from bootwidget.data.sample import ROLES
from bootwidget.data.table import Table, read_table
from bootwidget.data.values import Kind, is_missing, kind_of
from bootwidget.plots.figure import Json
from bootwidget.populations import POPULATIONS, Population
from bootwidget.statistics import STATISTICS, Statistic, as_statistic
from bootwidget.statistics.order import quantile, trimmed_mean

_PROBED_ROWS = 20_000
_MOST_ARMS = 20
_EXTRA_STATISTICS = (*map(quantile, (0.25, 0.75, 0.9, 0.95, 0.99)), trimmed_mean(0.1))
_SAFE_IN_FORMULA = re.compile(r"[\w .-]+")


class Menu(NamedTuple):
    """One drop-down list and the entry that is chosen in it."""

    label: str
    options: Sequence[Any]
    chosen: Any


def _kinds(table: Table) -> dict[Hashable, Kind]:
    return {name: kind_of(values[:_PROBED_ROWS]) for name, values in table.columns.items()}


def _statistics_for(kinds: Sequence[Kind]) -> list[Statistic]:
    return [each for each in (*STATISTICS, *_EXTRA_STATISTICS) if each.suits(kinds)]


def _text(option: object) -> str:
    if isinstance(option, Statistic | Population):
        label = str(getattr(option, "formula", option.label))
        own_words = isinstance(option, Statistic) and isinstance(option.reads, str)
        return label if own_words else label[0].upper() + label[1:]
    return "None" if option is None else str(option)


def _as_code(value: object) -> str:
    value = value.item() if isinstance(value, np.generic) else value
    if isinstance(value, list | tuple) and len(value) <= 20:
        return f"[{', '.join(map(_as_code, value))}]"
    if isinstance(value, str):
        return json.dumps(value, ensure_ascii=False)
    if isinstance(value, date | timedelta):
        return f'"{value}"'
    return "..." if pd.api.types.is_list_like(value) else repr(value)


class Menus:
    """For data whose columns were named: the statistic and, for a population, which one."""

    def __init__(self, request: Request, name: str, *, offered: bool) -> None:
        self.request = request
        self._name, self._offered = name, offered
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

    def code(self, settings: Settings, usable_rows: int | None) -> str:
        """The call that opens the card as it now is."""
        request = settings.request
        sources = [repr(each) for each in request.populations] or [self._name]
        if request.data and request.data.versus:
            sources.append("versus")
        given = {name: getattr(request, name, None) for name in DEFAULTS} | request.roles
        given |= {"contrast": request.contrast.name, "workers": None, "executor": None}
        given |= {"scheme": "iid" if request.scheme.name == "iid" else request.scheme}
        if request.n == usable_rows:
            given["n"] = None
        given |= {"term": settings.term, "null": settings.null}
        changed = {k: v for k, v in given.items() if v is not None and not _is_default(k, v)}
        arguments = [sources[0], repr(request.statistic), *(f"versus={s}" for s in sources[1:])]
        arguments += [f"{name}={_as_code(value)}" for name, value in changed.items()]
        return f"bw.explore({', '.join(arguments)})"


def _is_default(name: str, value: object) -> bool:
    return isinstance(value, str | int | float) and value == DEFAULTS.get(name)


class TableMenus(Menus):
    """For a table given alone: the columns and the design are chosen in the card too."""

    _ROLES = {"compare": "Compare", "by": "Group by", "cluster": "Cluster"}  # noqa: RUF012

    def __init__(
        self, table: Table, statistic: Statistic, options: Json, name: str, *, offered: bool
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
        column = next((n for n in fitting if self._table.columns[n].dtype.kind == "f"), fitting[0])
        roles = {role: options.get(role) for role in self._ROLES}
        request = Request.make(self._table, statistic, **options | {"columns": column})
        super().__init__(request, name, offered=offered)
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
        limits = {"compare": _MOST_ARMS, "by": MAX_GROUPS // 10, "cluster": np.inf}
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
        values = self._table.columns[name][:_PROBED_ROWS]
        return values.dtype.kind != "f" or bool((values[~is_missing(values)] % 1 == 0).all())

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

    def analysis(self) -> Request:
        columns, statistic = self._columns(), self._chosen["statistic"]
        options = self._options | {role: self._chosen[role] for role in self._ROLES}
        if statistic.reads != "formula":
            options["columns"] = columns[0] if len(columns) == 1 else columns
        if options["compare"] != self._options.get("compare"):
            options["baseline"] = None
        if options["compare"] is None:
            options["contrast"] = "difference"
        return Request.make(self._table, statistic, **options)


def _distinct(values: Any) -> int:
    try:
        return int(pd.Series(values[:_PROBED_ROWS]).nunique())
    except TypeError:  # a column of lists
        return 0
