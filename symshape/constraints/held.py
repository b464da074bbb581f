"""The facts that solve no symbol, indexed by the symbols in them."""

from __future__ import annotations

from itertools import islice

from symshape.constraints.trail import Trail
from symshape.dims import Dim, Expr, Symbol
from symshape.dims.nodes import AnyOf, AtLeast, AtMost, Equal, Remainder, order_of

MAX_CONSULTED_SIZE = 200
"""A longer fact is kept, but nothing is concluded from it."""
_MAX_NEIGHBOURS = 64

_Index = dict[Symbol, dict[Expr, None]]


class HeldFacts:
    def __init__(self, trail: Trail) -> None:
        self._trail = trail
        self.all: dict[Expr, None] = {}
        self._about: _Index = {}
        self._revisable_about: _Index = {}
        self._by_family: dict[tuple[object, ...], Expr] = {}

    def add(self, fact: Expr) -> None:
        """Hold a fact, in place of one that differs only in having weaker limits. So a run of bounds stays one fact."""
        family = _family_of(fact)
        if (earlier := self._by_family.get(family)) in self.all and _is_stronger(fact, earlier):
            self.remove(earlier)
        self._trail.set(self._by_family, family, fact)
        self._trail.set(self.all, fact, None)
        for index in self._indexes_of(fact):
            for symbol in fact.symbols:
                self._trail.set(index.setdefault(symbol, {}), fact, None)

    def remove(self, fact: Expr) -> None:
        self._trail.delete(self.all, fact)
        for index in self._indexes_of(fact):
            for symbol in fact.symbols:
                self._trail.delete(index[symbol], fact)

    def about(self, symbol: Symbol) -> dict[Expr, None]:
        return self._about.get(symbol, {})

    def near(self, condition: Expr) -> list[Expr]:
        """Return the facts that share a symbol with the condition. Of very many, only the first and the last."""
        found: dict[Expr, None] = {}
        for symbol in sorted(condition.symbols, key=order_of):
            facts = self._about.get(symbol, {})
            found |= dict.fromkeys(islice(facts, _MAX_NEIGHBOURS))
            found |= dict.fromkeys(islice(reversed(facts), _MAX_NEIGHBOURS))
        return list(found)

    def revisable_near(self, condition: Expr) -> list[Expr]:
        """Return the choices and remainders that share a symbol with the condition, and that it may sharpen."""
        symbols = sorted(condition.symbols, key=order_of)
        return list(dict.fromkeys(fact for symbol in symbols for fact in self._revisable_about.get(symbol, ())))

    def _indexes_of(self, fact: Expr) -> list[_Index]:
        if type(fact) is AnyOf:
            return [self._about, self._revisable_about] if fact.size <= MAX_CONSULTED_SIZE else []
        if type(fact) is Equal and type(fact.core) is Remainder:
            return [self._about, self._revisable_about]
        return [self._about]


def _options_of(fact: Expr) -> tuple[Dim, ...]:
    return fact.operands if type(fact) is AnyOf else (fact,)


def _family_of(fact: Expr) -> tuple[object, ...]:
    """The fact without the limits of its bounds."""
    return tuple((type(part), part.core) if isinstance(part, AtLeast | AtMost) else part for part in _options_of(fact))


def _is_stronger(fact: Expr, other: Expr) -> bool:
    """Compare two facts of one family."""
    for mine, theirs in zip(_options_of(fact), _options_of(other), strict=True):
        if isinstance(mine, AtLeast) and isinstance(theirs, AtLeast) and mine.limit < theirs.limit:
            return False
        if isinstance(mine, AtMost) and isinstance(theirs, AtMost) and mine.limit > theirs.limit:
            return False
    return True
