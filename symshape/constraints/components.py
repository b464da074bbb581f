"""The components of the constraint graph: symbols that facts join. No fact in one says anything about another."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable

from symshape.dims import Dim, Symbol, symbols_of


class Components:
    def __init__(self, conditions: Iterable[Dim] = ()) -> None:
        self._neighbours: defaultdict[Symbol, set[Symbol]] = defaultdict(set)
        for condition in conditions:
            self.add(condition)

    def add(self, condition: Dim) -> None:
        symbols = symbols_of([condition])
        for symbol in symbols:
            self._neighbours[symbol].update(symbols)

    def around(self, conditions: Iterable[Dim]) -> set[Symbol]:
        """Return the symbols of every component in which these conditions have one."""
        work = list(symbols_of(conditions))
        found = set(work)
        while work:
            new = self._neighbours[work.pop()] - found
            found |= new
            work += new
        return found
