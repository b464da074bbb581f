"""Keeping one object for each value, for as long as anything uses it."""

from __future__ import annotations

import threading
import weakref
from typing import Any, Generic, TypeVar

T = TypeVar("T")
Key = tuple[Any, ...]


class _Entry(weakref.ref[Any]):
    __slots__ = ("key",)
    key: Key


class Interner(Generic[T]):
    """A thread-safe `WeakValueDictionary` with the two operations that interning needs, at a third of the cost."""

    def __init__(self) -> None:
        self._entries: dict[Key, _Entry] = {}
        self._lock = threading.RLock()  # reentrant, as the collector may call `_drop` at any point
        self._on_death = self._drop  # bound once, and not for each entry

    def find(self, key: Key) -> T | None:
        entry = self._entries.get(key)
        return None if entry is None else entry()

    def keep(self, key: Key, new: T) -> T:
        """Return the object for this key, which is `new` unless another thread was faster."""
        entry = _Entry(new, self._on_death)
        entry.key = key
        if self._entries.setdefault(key, entry) is entry:
            return new
        with self._lock:  # the other entry may be dead, and about to be dropped
            if (kept := self._entries.setdefault(key, entry)()) is None:
                self._entries[key] = entry
        return new if kept is None else kept

    def _drop(self, entry: _Entry) -> None:
        with self._lock:
            if self._entries.get(entry.key) is entry:
                del self._entries[entry.key]
