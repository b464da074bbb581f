"""The sizes that a contradiction recommends in place of those that the user bound.

Candidates come from the facts of a walk in which the sizes are left free. Each is recommended only after a walk with
it, and with all the other bound sizes, has met no contradiction and left no demand unchecked.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property

from symshape.constraints import Fact
from symshape.constraints.claims import USER, read_binding
from symshape.constraints.nearest import nearest_sizes
from symshape.dims import Dim, Symbol, gt, lt, symbols_of
from symshape.findings import Contradiction
from symshape.inference.giving_way import walk_giving_way
from symshape.inference.notes import surely_runs
from symshape.inference.program import Request
from symshape.inference.walk.walker import Walker

Sizes = Mapping[Symbol, int]


class Hints:
    def __init__(self, request: Request) -> None:
        self._request = replace(request, may_assume=None)
        self._bound = dict(filter(None, (claim.binding for claim in request.assumptions)))
        self._others = [claim for claim in request.assumptions if claim.binding is None]
        self._alone: dict[Symbol, list[int]] = {}

    def added_to(self, contradiction: Contradiction, causes: list[Fact]) -> Contradiction:
        claims = [self._request.assumptions[fact.number] for fact in causes if fact.source == USER]
        blamed = dict(filter(None, (claim.binding for claim in claims)))
        nearest = {
            symbol.name: (size, *self._nearest(symbol)) for symbol, size in blamed.items() if self._nearest(symbol)
        }
        if nearest or not blamed:
            return replace(contradiction, nearest=nearest)
        return replace(contradiction, together={symbol.name: size for symbol, size in self._together.items()})

    def _nearest(self, symbol: Symbol) -> list[int]:
        """Return the nearest sizes below and above that run, while the other bound sizes stay as they are."""
        if symbol not in self._alone:
            others = {other: size for other, size in self._bound.items() if other is not symbol}
            free = self._walk(others)
            size = self._bound[symbol]
            sides = [_nearest_in(free, {symbol: size}, side) for side in (lt(symbol, size), gt(symbol, size))]
            self._alone[symbol] = [side[symbol] for side in sides if side and self._runs({**self._bound, **side})]
        return self._alone[symbol]

    @cached_property
    def _together(self) -> Sizes:
        chosen = _nearest_in(self._walk({}), self._bound)
        return chosen if chosen and self._runs(chosen) else {}

    def _walk(self, sizes: Sizes) -> Walker:
        bindings = [read_binding(symbol.name, size) for symbol, size in sizes.items()]
        return walk_giving_way(replace(self._request, assumptions=[*self._others, *bindings]))[1]

    def _runs(self, sizes: Sizes) -> bool:
        return surely_runs(self._walk(sizes))


def _nearest_in(free: Walker, sizes: Sizes, also: Dim = 1) -> Sizes | None:
    """Return the nearest sizes that a walk's facts admit. A bound element of an input counts as a size."""
    if free.failures or not all(symbol in free.symbols for symbol in sizes):
        return None
    unbound = {symbol for symbol, info in free.symbols.items() if info.kind != "input" and symbol not in sizes}
    conditions = [fact.condition for fact in free.facts.log if unbound.isdisjoint(symbols_of([fact.condition]))]
    return nearest_sizes(free.symbols, [*conditions, also], sizes)
