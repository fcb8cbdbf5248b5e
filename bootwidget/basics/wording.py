"""Small pieces of English that messages share."""

from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from typing import TypeVar

Name = TypeVar("Name", bound=Hashable)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def listed(names: Sequence[str], most: int = 3) -> str:
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(names[:most]) + more


def told_apart(names: Iterable[Name]) -> list[Name | str]:
    """With a number after each repeat: "date", "date (2)"."""
    seen: Counter[Name] = Counter()
    distinct: list[Name | str] = []
    for name in names:
        seen[name] += 1
        distinct.append(name if seen[name] == 1 else f"{name} ({seen[name]})")
    return distinct
