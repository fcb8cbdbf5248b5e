"""Spares the card from computing again what has not changed since the last frame."""

from collections.abc import Callable
from typing import Any, TypeVar

Value = TypeVar("Value")


class Cache:
    """The last value computed for each purpose."""

    def __init__(self) -> None:
        self._kept: dict[object, tuple[object, Any]] = {}

    def __call__(self, purpose: object, key: object, compute: Callable[[], Value]) -> Value:
        if purpose not in self._kept or self._kept[purpose][0] != key:
            self._kept[purpose] = key, compute()
        value: Value = self._kept[purpose][1]
        return value
