"""A record of changes to dicts, by which the fact store steps back in the time that the changes took."""

from __future__ import annotations

from typing import Any, TypeVar

K = TypeVar("K")
V = TypeVar("V")

_ABSENT = object()


class Trail:
    def __init__(self) -> None:
        self._changes: list[tuple[dict[Any, Any], Any, Any]] = []

    def set(self, table: dict[K, V], key: K, value: V) -> None:
        self._changes.append((table, key, table.get(key, _ABSENT)))
        table[key] = value

    def delete(self, table: dict[K, V], key: K) -> None:
        self._changes.append((table, key, table.pop(key)))

    def mark(self) -> int:
        return len(self._changes)

    def undo(self, mark: int) -> None:
        while len(self._changes) > mark:
            table, key, old = self._changes.pop()
            if old is _ABSENT:
                del table[key]
            else:
                table[key] = old
