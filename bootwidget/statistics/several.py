"""Several statistics in one call, and the metrics that a statistic and some columns make."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, NoReturn

from bootwidget.basics.arrays import Columns
from bootwidget.basics.wording import listed
from bootwidget.data.table import UNNAMED, Name, Table, names_in
from bootwidget.data.values import Kind
from bootwidget.statistics.base import Statistic
from bootwidget.statistics.shares import categories, share_of

MOST_METRICS = 1_000


class Entry(NamedTuple):
    """One item of the user's list or dict."""

    statistic: Statistic
    name: str | None = None
    columns: object = None
    """None for those of the call."""
    x: float | None = None
    key: Name | None = None
    """Its key in a dict, which may name its column, as in pandas' `agg`."""


def _no_fit(columns: Columns) -> NoReturn:
    raise NotImplementedError("Each metric is fitted on its own.")


@dataclass(frozen=True, kw_only=True, repr=False)
class Several(Statistic):
    """Stands for its entries until the data are known. Then each gives one metric or more."""

    entries: tuple[Entry, ...]

    def __hash__(self) -> int:
        return hash(self.spelling)

    def suits(self, kinds: Sequence[Kind]) -> bool:
        return all(entry.statistic.suits(kinds) for entry in self.entries)

    def inputs(self, table: Table, columns: list[Name] | None, design: list[Name]) -> list[Name]:
        entries = (_with_key_as_column(entry, table, columns) for entry in self.entries)
        wanted = (
            entry.statistic.inputs(table, _columns_of(entry, table, columns), design)
            for entry in entries
        )
        return list(dict.fromkeys(name for names in wanted for name in names))

    def takes_lone_column(self, *, named: bool) -> bool:
        return False

    def in_comparison(self) -> "Several":
        entries = (e._replace(statistic=e.statistic.in_comparison()) for e in self.entries)
        return replace(self, entries=tuple(entries))


def several(entries: Sequence[Entry], spelling: str, label: str = "") -> Several:
    if not entries:
        raise ValueError('The list of statistics is empty. Pass one or more, such as ["mean"].')
    return Several(
        name="several",
        label=label,
        entries=tuple(entries),
        spelling=spelling,
        fit=_no_fit,
        reads="anything",
        black_box=any(entry.statistic.black_box for entry in entries),
    )


def _with_key_as_column(entry: Entry, table: Table, columns: object) -> Entry:
    """`{"tip": "mean"}` is the mean of tip, and not every column's mean under that name."""
    key = entry.key
    if entry.columns is not None or key not in table.names:
        return entry
    offered = table.names if columns is None else names_in(columns, table.columns)
    if key not in offered:
        return entry
    if entry.statistic.black_box and len(offered) > 1:
        raise ValueError(
            f"The key {key!r} is also a column, so its function could be meant for that column or "
            f"for the table. For the column write {key!r}: ({key!r}, function). For the table, "
            "choose another key."
        )
    return entry._replace(columns=key) if entry.statistic.reads == 1 else entry


def _columns_of(entry: Entry, table: Table, columns: list[Name] | None) -> list[Name] | None:
    return columns if entry.columns is None else table.find(f"{entry.name!r}", entry.columns)


@dataclass(frozen=True, eq=False)
class Metric:
    """One statistic of some columns, among others in the same call."""

    name: str
    statistic: Statistic
    reads: list[Name]
    columns: object
    """The `columns=` of a call for it alone."""
    x: float | None = None
    """Its place along a curve."""
    curve: str = ""
    """The name of that curve, if the call has several."""
    topic: str = ""
    """What all the call's metrics are, to follow "difference in": "mean of each column"."""
    points: int = 0
    """How many points each curve of the call has."""


def metrics_of(
    statistic: Statistic, table: Table, columns: object, design: list[Name]
) -> list[Metric]:
    """Empty if the statistic takes the table as it is. `table` holds only the columns in use."""
    entries = statistic.entries if isinstance(statistic, Several) else (Entry(statistic),)
    alone = not isinstance(statistic, Several)
    if alone and statistic.reads != 1:
        return []
    found = [
        metric
        for entry, name in zip(entries, [""] if alone else _names(entries), strict=True)
        for metric in _expanded(entry, name, table, columns, design)
    ]
    if not found[0].name and len(found) == 1:
        return []
    if len(found) > MOST_METRICS:
        raise ValueError(
            f"This call has {len(found):,} metrics; the limit is {MOST_METRICS:,}. "
            "Choose fewer with columns=."
        )
    name, count = Counter(metric.name for metric in found).most_common(1)[0]
    if count > 1:
        raise ValueError(f"Two metrics would be named {name!r}. Rename a column or a key.")
    topic = _topic(statistic, table, found)
    if any(entry.x is None or entry.name for entry in entries):
        found = [replace(metric, x=None) for metric in found]
    return [replace(metric, topic=topic, points=len(entries)) for metric in found]


def _names(entries: Sequence[Entry]) -> list[str]:
    """Two lambdas have one name, so they are numbered."""
    names = [e.name or getattr(e.statistic, "formula", e.statistic.name) for e in entries]
    return [
        f"{name} {names[: place + 1].count(name)}" if names.count(name) > 1 else name
        for place, name in enumerate(names)
    ]


def _expanded(
    entry: Entry, name: str, table: Table, columns: object, design: list[Name]
) -> Iterator[Metric]:
    """A statistic of one column gives a metric for each column, and for each category of text."""
    entry = _with_key_as_column(entry, table, columns)
    statistic, given = entry.statistic, columns if entry.columns is None else entry.columns
    reads = table.names  # a lone column may have lost its name to `versus`
    if len(reads) > 1:
        reads = statistic.inputs(
            table, None if given is None else table.find("columns", given), design
        )
    if statistic.reads != 1:
        yield Metric(name, statistic, reads, given, entry.x)
        return
    for column in reads:
        own = given if len(reads) == 1 else [column]
        label = str(column) if len(reads) > 1 else ""
        parts = (name, label) if entry.name else (label, name)
        levels = []
        if statistic.name in ("mean", "proportion"):
            levels = categories(table, column, codes=statistic.name == "proportion")
        for level in levels:
            share = share_of(level)
            yield Metric(joined(*parts, share.name), share, [column], own)
        if not levels:
            yield Metric(joined(*parts), statistic, [column], own, entry.x, label)


def _topic(statistic: Statistic, table: Table, metrics: list[Metric]) -> str:
    column = table.names[0] if len(table.names) == 1 else None
    of_column = "" if column in (None, UNNAMED) else f" of {column}"
    if not isinstance(statistic, Several):
        if column is None:
            return f"{statistic.label} of each column"
        return f"share of each category{of_column}"
    if statistic.label:
        return statistic.label + of_column
    labels = list(dict.fromkeys(e.name or e.statistic.label for e in statistic.entries))
    if len(labels) > 4:
        return f"{len(metrics)} metrics"
    words = " and ".join(filter(None, [listed(labels[:-1]), labels[-1]]))
    return words + of_column * (statistic.entries[0].name is None)


def joined(*parts: str) -> str:
    """The name of a term, from those of its metric, group, arms and value that it has."""
    return ": ".join(filter(None, parts))
