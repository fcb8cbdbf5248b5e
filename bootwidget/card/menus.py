"""The card's menus.

The browser sends only the place of an entry in a list made here.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

from bootwidget.analysis.request import DEFAULTS, Request
from bootwidget.basics.seeds import Purpose, stream
from bootwidget.card.call import Call
from bootwidget.card.columns import kind_in_menus
from bootwidget.card.origins import Origins
from bootwidget.data.intake import read_table
from bootwidget.data.table import Table
from bootwidget.data.values import Kind
from bootwidget.plots.figure import Json
from bootwidget.populations import POPULATIONS, Population
from bootwidget.statistics import STATISTICS, Statistic, as_statistic
from bootwidget.statistics.ecdf import ecdf
from bootwidget.statistics.order import quantile, trimmed_mean
from bootwidget.statistics.roc import roc
from bootwidget.statistics.several import Several

CURVES = {ecdf(): "Cumulative distribution", roc(): "ROC curve"}
_QUANTILE_LISTS = {
    quantile([0.25, 0.5, 0.75]): "Quartiles",
    quantile([tenths / 10 for tenths in range(1, 10)]): "Deciles",
}
_EXTRA_STATISTICS = (
    *map(quantile, (0.25, 0.75, 0.9, 0.95, 0.99)),
    *_QUANTILE_LISTS,
    trimmed_mean(0.1),
    *CURVES,
)


class Menu(NamedTuple):
    """One drop-down list and the entry that is chosen in it."""

    label: str
    options: Sequence[Any]
    chosen: Any
    unset: bool = False
    """Whether that entry leaves the menu out of the analysis."""


def reads_each_column(statistic: Statistic, kinds: Sequence[Kind]) -> bool:
    """Whether it gives a metric for each of such columns, or a share for each of their labels."""
    shares = statistic.name in ("mean", "proportion")
    return all(shares if kind == "category" else statistic.suits([kind]) for kind in kinds)


def statistics_for(kinds: Sequence[Kind], *, compared: bool, each: bool = True) -> list[Statistic]:
    """Those that read such columns together and, with `each`, those that read them one by one."""
    known = [s for s in (*STATISTICS, *_EXTRA_STATISTICS) if compared or s.samples == 1]
    apart = [s for s in known if each and s not in CURVES and reads_each_column(s, kinds)]
    if set(kinds) == {"category"}:
        apart = [s for s in apart if s.name == "proportion"]  # which is what the mean would be
    together = [s for s in known if s.suits(kinds)]
    return list(dict.fromkeys([*together, *apart]))


def _text(option: object) -> str:
    if isinstance(option, Statistic) and (name := (_QUANTILE_LISTS | CURVES).get(option)):
        return name
    if isinstance(option, Statistic | Population):
        label = str(getattr(option, "formula", option.label)) or "several"
        own_words = isinstance(option, Statistic) and isinstance(option.reads, str)
        keeps_case = own_words and not isinstance(option, Several)
        return label if keeps_case else label[0].upper() + label[1:]
    return str(option)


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
        if isinstance(own, Several) and any(entry.columns is not None for entry in own.entries):
            return {}  # each metric has columns of its own
        request, kinds = self.request, list(map(kind_in_menus, table.columns.values()))
        compared = request.data is not None and "compare" in request.data.roles
        options = statistics_for(
            kinds, compared=compared and not request.contrast.relative, each=not request.populations
        )
        return self._offer(options if own in options else [own, *options])

    def _offer(self, statistics: list[Statistic]) -> dict[str, Menu]:
        if self._chosen["statistic"] not in statistics:
            self._chosen["statistic"] = statistics[0]
        return {"statistic": Menu("Statistic", statistics, self._chosen["statistic"])}

    def _statistic(self) -> Statistic:
        return as_statistic(self._chosen["statistic"])

    def _menus(self) -> dict[str, Menu]:
        data = self.request.data
        return self._population_menus() if data is None else self._statistic_menu(data.table)

    def to_json(self) -> list[Json]:
        menus = self._menus() if self._offered else {}
        return [
            {
                "name": name,
                "label": menu.label,
                "options": list(map(_text, menu.options)),
                "chosen": menu.options.index(menu.chosen),
                "unset": menu.unset,
            }
            for name, menu in menus.items()
            if len(menu.options) > 1 or (name in ("statistic", "column") and "column" in menus)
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
        table = request.data.table if request.data and request.columns is None else None
        if table and table.form == "frame" and self._statistic() != request.statistic:
            given["columns"] = table.names  # those that the first statistic chose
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
        return Call(self._origins, sources, self._statistic(), self._arguments())
