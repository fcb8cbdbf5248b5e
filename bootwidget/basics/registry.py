"""Named, ordered collections of statistics, schemes, methods and populations."""

import difflib
import importlib
import pkgutil
from collections.abc import Iterable, Iterator
from typing import Generic, Protocol, TypeVar


class Named(Protocol):
    """Anything that a registry can hold."""

    @property
    def name(self) -> str: ...


Entry = TypeVar("Entry", bound=Named)


def suggest(given: object, choices: Iterable[object]) -> str:
    """The end of an error message: the nearest choice, if one is near, and the list."""
    listed = list(choices)
    by_text = {str(choice).lower(): choice for choice in listed}
    near = difflib.get_close_matches(str(given).lower(), by_text, n=1, cutoff=0.7)
    hint = f"Did you mean {by_text[near[0]]!r}? " if near else ""
    shown = listed if len(listed) <= 35 else listed[:25]
    more = f" and {len(listed) - len(shown):,} more" if len(shown) < len(listed) else ""
    return f"{hint}Choose from {', '.join(map(repr, shown))}{more}."


class Registry(Generic[Entry]):
    """Entries by name, in menu order. An unknown name gets an error that lists the choices."""

    def __init__(self, argument: str, also: str = "") -> None:
        self._argument = argument
        self._also = also
        self._entries: dict[str, tuple[int, Entry]] = {}

    def add(self, entry: Entry, position: int = 100) -> Entry:
        """Register `entry`. Menus and messages list entries by `position`."""
        self._entries[entry.name] = (position, entry)
        self._entries = dict(sorted(self._entries.items(), key=lambda item: item[1][0]))
        return entry

    def __getitem__(self, name: str) -> Entry:
        if name not in self._entries:
            advice = f"{suggest(name, self._entries)} {self._also}".strip()
            raise ValueError(f"Unknown {self._argument} {name!r}. {advice}")
        return self._entries[name][1]

    def __contains__(self, name: object) -> bool:
        return name in self._entries

    def __iter__(self) -> Iterator[Entry]:
        return (entry for _, entry in self._entries.values())


def import_modules(package: str, path: Iterable[str]) -> None:
    """Import every module of a package, so that a new file registers what it defines."""
    for module in pkgutil.iter_modules(path):
        importlib.import_module(f"{package}.{module.name}")
