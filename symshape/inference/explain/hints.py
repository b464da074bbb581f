"""The sizes that a contradiction recommends in place of those that the user bound.

Candidates come from the facts of a walk in which the sizes are left free. Each is recommended only after a walk with
it, and with all the other bound sizes, has met no contradiction and left no demand unchecked.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import cached_property
from itertools import chain

from symshape.constraints import Fact, Facts
from symshape.constraints.claims import USER, Claim, read_binding
from symshape.dims import Symbol, eq
from symshape.dims.nodes import Equal
from symshape.findings import Contradiction
from symshape.inference.giving_way import walk_giving_way
from symshape.inference.notes import surely_runs
from symshape.inference.program import Request
from symshape.inference.walk.walker import Walker

_MAX_DISTANCE = 512
Sizes = Mapping[Symbol, int]


class Hints:
    def __init__(self, request: Request) -> None:
        self._request = replace(request, may_assume=None)
        self._bound = dict(filter(None, map(_binding_in, request.assumptions)))
        self._others = [claim for claim in request.assumptions if _binding_in(claim) is None]
        self._alone: dict[Symbol, list[int]] = {}

    def added_to(self, contradiction: Contradiction, causes: list[Fact]) -> Contradiction:
        claims = [self._request.assumptions[fact.number] for fact in causes if fact.source == USER]
        blamed = dict(filter(None, map(_binding_in, claims)))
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
            sides = [] if free.failures else _admitted_sides(free.facts, symbol, self._bound[symbol])
            self._alone[symbol] = [size for size in sides if self._runs({**self._bound, symbol: size})]
        return self._alone[symbol]

    @cached_property
    def _together(self) -> Sizes:
        """Move one size after another, each as little as those before it allow."""
        free = self._walk({})
        if free.failures:
            return {}
        chosen = {}
        for symbol, size in self._bound.items():
            if symbol not in free.symbols:
                return {}
            near = [size] if free.facts.admits(eq(symbol, size)) else _admitted_sides(free.facts, symbol, size)
            if not near:
                return {}
            chosen[symbol] = min(near, key=lambda other, size=size: abs(other - size))  # type: ignore[misc]
            free.facts.add(Fact(eq(symbol, chosen[symbol]), "assumed", USER))
        return chosen if self._runs(chosen) else {}

    def _walk(self, sizes: Sizes) -> Walker:
        bindings = [read_binding(symbol.name, size) for symbol, size in sizes.items()]
        return walk_giving_way(replace(self._request, assumptions=[*self._others, *bindings]))[1]

    def _runs(self, sizes: Sizes) -> bool:
        return surely_runs(self._walk(sizes))


def _binding_in(claim: Claim) -> tuple[Symbol, int] | None:
    condition = claim.value
    if isinstance(condition, Equal) and isinstance(condition.core, Symbol):
        return condition.core, condition.limit
    return None


def _admitted_sides(facts: Facts, symbol: Symbol, size: int) -> list[int]:
    """Return the nearest size below, and the nearest above, that the facts admit."""

    def first_of(sizes: range) -> Iterator[int]:
        for candidate in sizes[:_MAX_DISTANCE]:
            if facts.admits(eq(symbol, candidate)):
                yield candidate
                return

    if symbol not in facts.symbols:
        return []
    low, high = facts.bounds(symbol)
    below = range(min(size - 1, high), low - 1, -1)
    above = range(max(size + 1, low), high + 1)
    return list(chain(first_of(below), first_of(above)))
