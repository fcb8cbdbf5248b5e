"""The menus of a table that was given alone, where the columns and the design are chosen too."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import count, islice, takewhile
from typing import Any

from bootwidget.analysis.planning import MAKE_NEW_DATA
from bootwidget.analysis.request import DEFAULTS, Request
from bootwidget.basics.contrasts import CONTRASTS
from bootwidget.card.columns import TableColumns
from bootwidget.card.menus import CURVES, Menu, Menus, reads_each_column, statistics_for
from bootwidget.card.origins import Origins
from bootwidget.data.sample import ROLES
from bootwidget.data.table import Name, Table
from bootwidget.data.values import label_of
from bootwidget.engine.schemes import as_scheme
from bootwidget.plots.figure import Json
from bootwidget.populations import Population
from bootwidget.statistics import Statistic, as_statistic
from bootwidget.statistics.several import Several

_MOST_COLUMNS = 50
_SAFE_IN_FORMULA = re.compile(r"[\w .-]+")
_ROLE_LABELS = {
    "compare": "Compare",
    "by": "Group by",
    "pair": "Pair",
    "cluster": "Cluster",
    "strata": "Strata",
    "weights": "Weights",
    "counts": "Counts",
}
_MAY_BE_STRATA = ("compare", "by")


@dataclass(frozen=True)
class _Entry:
    """One that is not a name in the table, whatever its text."""

    text: str

    def __str__(self) -> str:
        return self.text


_FIRST_ARM = _Entry("The first in order")
_EVERY_COLUMN = _Entry("every usable column")
_FIRST_COLUMNS = _Entry(f"the first {_MOST_COLUMNS} usable columns")


class TableMenus(Menus):
    """Each menu offers what makes sense after those before it, and drops a choice that does not."""

    def __init__(
        self, table: Table, statistic: Statistic, options: Json, origins: Origins, *, offered: bool
    ) -> None:
        self._table = table.select([n for n in table.names if n not in table.repeated]).snapshot()
        self._options, self._given = DEFAULTS | options, statistic
        self._facts = TableColumns(self._table)
        self._takes_several = as_scheme(self._options["scheme"]).name not in MAKE_NEW_DATA
        self._every = _EVERY_COLUMN if len(self._informative()) <= _MOST_COLUMNS else _FIRST_COLUMNS
        design = {name: self._options[name] for name in (*ROLES, "contrast", "baseline")}
        self._chosen = design | {"statistic": statistic, "column": self._every, "versus": None}
        if design["baseline"] is not None:
            self._chosen["baseline"] = label_of(design["baseline"])
        if len(self._columns()) < 2 or not self._takes_several or _is_curve(statistic):
            self._chosen["column"] = self._first_column()
        chosen, options = self._chosen, self._options | {"columns": self._named_columns()}
        super().__init__(Request.make(self._table, statistic, **options), origins, offered=offered)
        self._chosen = chosen | {"contrast": self.request.contrast.name}

    @staticmethod
    def wanted(table: Table | Population, statistic: Statistic, options: Json) -> Table | None:
        """The table, if the arguments leave open which of its columns to read."""
        named = options.get("columns") is not None or options.get("versus") is not None
        if named or statistic.reads != 1 or isinstance(table, Population):
            return None
        design = [options[role] for role in ROLES if options.get(role) is not None]
        if table.form != "frame" or not all(isinstance(given, str | int) for given in design):
            return None
        return table if len(table) and len(table.columns) - len(set(design)) > 1 else None

    def _suits(self, statistic: Statistic, name: Name) -> bool:
        return reads_each_column(statistic, [self._facts.kinds[name]])

    def _informative(self) -> list[Name]:
        """One more than is ever shown, so that a very wide table is not read to its end."""
        found = filter(self._facts.is_informative, self._table.names)
        return list(islice(found, _MOST_COLUMNS + 1))

    def _unused(self, names: Sequence[Name]) -> list[Name]:
        design = [self._chosen[role] for role in ROLES]
        return [name for name in names if name not in design]

    def _first_column(self) -> Name:
        readable = (name for name in self._facts.readable() if self._facts.distinct[name])
        fitting = self._unused([name for name in readable if self._suits(self._given, name)])
        if not fitting:
            raise TypeError(
                f"No column suits the {self._given.label}. Convert one to numbers, as with "
                'pd.to_numeric(df["column"]), or pass a comparison such as df["column"] == "yes".'
            )
        return next(iter(self._summarized([self._given])), fitting[0])

    def _summarized(self, statistics: Sequence[Statistic]) -> list[Name]:
        """The columns that "every usable column" stands for: the numbers, then the categories."""
        names = self._unused(self._informative()[:_MOST_COLUMNS])
        fitting = (n for n in names if all(self._suits(each, n) for each in statistics))
        return sorted(fitting, key=lambda name: self._facts.kinds[name] == "category")

    def _listed(self, name: str) -> list[Any]:
        """The choices in a menu and in those that extend it: "column", "column 2" and so on."""
        keys = takewhile(self._chosen.__contains__, (f"{name} {place}" for place in count(2)))
        picks = [self._chosen[key] for key in (name, *keys)]
        return [pick for pick in picks if pick is not None]

    def _columns(self) -> list[Any]:
        if self._chosen["column"] is self._every:
            return self._summarized(self._listed("statistic"))
        return self._listed("column")

    def _named_columns(self) -> Any:
        columns = self._columns()
        return columns[0] if len(columns) == 1 else columns

    def _statistic(self) -> Statistic:
        statistics = self._listed("statistic")
        return as_statistic(statistics) if len(statistics) > 1 else self._chosen["statistic"]

    def _menu(self, name: str, label: str, options: Sequence[Any]) -> dict[str, Menu]:
        """One that need not be used, which its first entry stands for."""
        if self._chosen[name] not in options:
            self._chosen[name] = options[0]
        return {name: Menu(label, options, self._chosen[name], self._chosen[name] == options[0])}

    def _extensions(self, name: str, fitting: Callable[[list[Any]], list[Any]]) -> dict[str, Menu]:
        """A menu for each further choice, and one more. `fitting` gives what may follow others."""
        first, *wanted = self._listed(name)
        self._chosen = {k: v for k, v in self._chosen.items() if not k.startswith(f"{name} ")}
        picks, menus = [first], dict[str, Menu]()
        for pick in (*wanted, None):
            options = [None, *(each for each in fitting(picks) if each not in picks)]
            if pick in options:
                place = len(picks) + 1
                label = f"Second {name}" if place == 2 else f"{name.capitalize()} {place}"
                self._chosen[f"{name} {place}"] = pick
                menus |= self._menu(f"{name} {place}", label, options)
                picks.append(pick)
        return menus

    def _menus(self) -> dict[str, Menu]:
        menus = self._column_menus() | self._role_menus()
        if self._chosen["column"] is self._every and not self._unused(self._informative()):
            self._chosen["column"] = self._informative()[0]
            return self._menus()
        return menus | self._statistic_menus() | self._comparison_menus()

    def _column_menus(self) -> dict[str, Menu]:
        readable, chosen = self._facts.readable(), self._chosen["column"]
        summary = self._takes_several and len(self._unused(self._informative())) > 1
        options = [*[self._every] * (summary or chosen is self._every), *readable]
        further = [] if chosen is self._every else readable
        return {"column": Menu("Column", options, chosen)} | self._extensions(
            "column", lambda _: further
        )

    def _role_menus(self) -> dict[str, Menu]:
        facts, chosen, read = self._facts, self._chosen, self._listed("column")
        for role in ROLES:
            chosen[role] = None if chosen[role] in read else chosen[role]
        if chosen["compare"] is None:
            chosen["pair"] = None
        arms = tuple(chosen[role] for role in ("compare", "by") if chosen[role] is not None)
        pairs = chosen["compare"] is not None and chosen["counts"] is None
        fits: dict[str, Callable[[Name], bool]] = {
            "compare": lambda name: chosen["versus"] is None and facts.can_be_arms(name),
            "by": facts.can_be_groups,
            "pair": lambda name: pairs and facts.can_be_pairs(name, arms),
            "cluster": facts.can_be_clusters,
            "strata": facts.can_be_groups,
            "weights": facts.can_be_weights,
            "counts": lambda name: chosen["pair"] is None and facts.can_be_counts(name),
        }
        menus: dict[str, Menu] = {}
        for role, label in _ROLE_LABELS.items():
            taken = [*read, chosen["versus"], *(chosen[r] for r in ROLES if _clash(role, r))]
            options = [
                name
                for name in self._table.names
                if name == chosen[role] or (name not in taken and fits[role](name))
            ]
            menus |= self._menu(role, label, [None, *options])
        return menus

    def _statistic_menus(self) -> dict[str, Menu]:
        chosen, every = self._chosen, self._chosen["column"] is self._every
        named = [] if every else self._listed("column")
        compared = chosen["compare"] is not None or chosen["versus"] is not None
        if every:
            known = [*statistics_for(["binary"], compared=compared), self._given]
            options = [each for each in known if not _is_curve(each) and self._summarized([each])]
        else:
            kinds = [self._facts.kinds[name] for name in named]
            options = statistics_for(
                kinds, compared=compared, each=self._takes_several or len(kinds) == 1
            )
            if "category" not in kinds:
                options += [self._given] * reads_each_column(self._given, kinds)
                options += self._formulas(named)
            elif len(named) == 2 and not self._facts.are_alike(*named):
                options = [each for each in options if each.reads == 1]
        if not compared:
            options = [each for each in options if each.samples == 1]
        # With nothing to offer, the analysis says what is wrong with these columns.
        options = list(dict.fromkeys(options)) or [chosen["statistic"]]
        menus = self._offer(options)

        def fitting(picks: list[Statistic]) -> list[Statistic]:
            if not self._takes_several or not _can_be_listed(picks[0]):
                return []
            alike = (s for s in options if _can_be_listed(s) and s.reads == picks[0].reads)
            return [each for each in alike if not every or self._summarized([*picks, each])]

        return menus | self._extensions("statistic", fitting)

    def _formulas(self, columns: list[Any]) -> list[Statistic]:
        """A column's name becomes part of the formula, so it must be one that is only a name."""
        safe = all(
            self._facts.kinds[name] in ("number", "binary")
            and isinstance(name, str)
            and _SAFE_IN_FORMULA.fullmatch(name)
            for name in columns
        )
        if len(columns) < 2 or not safe:
            return []
        y, *xs = (name if name.isidentifier() else f"`{name}`" for name in columns)
        return [as_statistic(f"{y} ~ {' + '.join(xs)}")]

    def _comparison_menus(self) -> dict[str, Menu]:
        chosen, columns, others = self._chosen, self._listed("column"), []
        one_reading = len(columns) == 1 or chosen["statistic"].reads == 2
        if one_reading and columns[0] is not self._every and chosen["compare"] is None:
            unused = (n for n in self._unused(self._facts.readable()) if n not in columns)
            alike = [name for name in unused if self._facts.are_alike(columns[-1], name)]
            # `versus` reads anything but text as a second sample.
            others = [n for n in alike if all(isinstance(x, str) for x in (n, *columns[:-1]))]
        was_versus = chosen["versus"]
        menus = self._menu("versus", "Versus", [None, *others])
        if chosen["versus"] != was_versus:  # that frees a column, and may rule out the statistic
            return self._menus()
        compare = chosen["compare"]
        arms = [] if compare is None else self._facts.arms(compare)
        menus |= self._menu("baseline", "Baseline", [_FIRST_ARM, *arms])
        compared = compare is not None or chosen["versus"] is not None
        dates = any(self._facts.kinds[name] == "date" for name in self._columns())
        effect = any(each.samples == 2 for each in self._listed("statistic"))
        divisible = compared and not dates and not effect
        contrasts = [each.name for each in CONTRASTS if divisible or not each.relative]
        return menus | self._menu("contrast", "Contrast", contrasts)

    def _design(self) -> Json:
        """The arguments that the menus set."""
        design = {name: self._chosen[name] for name in (*ROLES, "versus", "baseline", "contrast")}
        if design["baseline"] is _FIRST_ARM:
            design["baseline"] = None
        formula = self._chosen["statistic"].reads == "formula"
        design["columns"] = None if formula else self._named_columns()
        if design["versus"] is not None and len(columns := self._columns()) > 1:
            design["versus"] = [*columns[:-1], design["versus"]]  # two models share the truth
        return design

    def _arguments(self) -> Json:
        return super()._arguments() | self._design()

    def analysis(self) -> Request:
        return Request.make(self._table, self._statistic(), **self._options | self._design())


def _clash(role: str, other: str) -> bool:
    """Whether one column cannot have both roles."""
    both = {role, other}
    return len(both) == 2 and not ("strata" in both and both & set(_MAY_BE_STRATA))


def _is_curve(statistic: Statistic) -> bool:
    return any(statistic.name == curve.name for curve in CURVES)


def _can_be_listed(statistic: Statistic) -> bool:
    plain = not isinstance(statistic, Several) and not _is_curve(statistic)
    return plain and statistic.reads != "formula"
