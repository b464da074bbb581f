"""What a `loc(...)` says: a name, and a place in the source that the program was made from."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import NamedTuple

_PART = re.compile(r'"((?:[^"\\]++|\\.)*+)"(:\d+(?::\d+)?)?|#[\w$.-]+')
_MAX_DEPTH = 32


class Source(NamedTuple):
    name: str = ""
    place: str = ""


class Locations:
    def __init__(self, aliases: Mapping[str, str]) -> None:
        self._aliases = aliases
        self._sources: dict[str, Source] = {}

    def source(self, location: str, depth: int = 0) -> Source:
        """Take the first name and the first place, which in a stack of calls are the innermost."""
        if location not in self._sources and depth < _MAX_DEPTH:
            self._sources[location] = Source()  # an alias may lead back to itself
            parts = [self._part(part, depth) for part in _PART.finditer(location)]
            name = next((part.name for part in parts if part.name), "")
            self._sources[location] = Source(name, next((part.place for part in parts if part.place), ""))
        return self._sources.get(location, Source())

    def _part(self, part: re.Match[str], depth: int) -> Source:
        if part[1] is None:
            return self.source(self._aliases.get(part[0], ""), depth + 1)
        return Source(place=part[1] + part[2]) if part[2] else Source(part[1])
