"""Sizes at which every fact holds. One that breaks a claim spares the solver, and any at all shows the facts agree."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator, Mapping
from heapq import nsmallest
from zlib import crc32

from symshape.dims import MAX_SIZE, Dim, Expr, Symbol, evaluate, negate
from symshape.dims.nodes import Comparison, Remainder

FactsAbout = Callable[[Symbol], Collection[Expr]]

_SPREADS = ((1, 1), (11, 89), (6720, 1), (0, 1), (1009, 3001), (0, 4))
"""Each witness draws a new symbol's size from `range(start, start + width)`."""
_MAX_MOVED_SYMBOLS = 4
_MAX_STEPS = 64


class Witness(dict[Symbol, int]):
    def __init__(self, start: int, width: int, sizes: Mapping[Symbol, int] | None = None) -> None:
        super().__init__(sizes or {})
        self.start, self.width = start, width
        self.memo: dict[Expr, int] = {}

    def __missing__(self, symbol: Symbol) -> int:
        size = self[symbol] = self.start + crc32(symbol.name.encode()) % self.width
        return size

    def copy(self) -> Witness:
        return Witness(self.start, self.width, self)

    def value(self, dim: Dim) -> int:
        return evaluate(dim, self, self.memo)

    def move(self, symbol: Symbol, size: int) -> None:
        self[symbol] = size
        if self.memo:
            self.memo = {node: value for node, value in self.memo.items() if symbol not in node.symbols}

    def repair(self, broken: Expr, facts_about: FactsAbout) -> bool:
        """Try to satisfy a condition by moving one symbol, without breaking any fact."""
        movable = nsmallest(_MAX_MOVED_SYMBOLS, broken.symbols, key=lambda s: (len(facts_about(s)), s.name))
        for symbol in movable:
            before = self[symbol]
            for size in self._candidates(broken, symbol, before):
                self.move(symbol, size)
                if 0 <= size <= MAX_SIZE and self.value(broken) and all(map(self.value, facts_about(symbol))):
                    return True
            self.move(symbol, before)
        return False

    def _candidates(self, condition: Dim, symbol: Symbol, size: int) -> Iterator[int]:
        """Yield sizes near where the condition turns true, as the symbol moves from `size`."""
        if not isinstance(condition, Expr) or symbol not in condition.symbols:
            return
        if not isinstance(condition, Comparison):
            for part in condition.operands:
                yield from self._candidates(part, symbol, size)
            return
        if condition.core is symbol:
            yield condition.limit
        stride = 1 << 20
        self.move(symbol, size + stride)
        far = self.value(condition.core)
        self.move(symbol, size)
        here = self.value(condition.core)
        rise = far - here
        if type(condition.core) is Remainder:
            modulus = abs(self.value(condition.core.operands[1])) or 1
            yield size + -size % modulus
            yield from range(size + 1, size + _MAX_STEPS)
        elif rise:
            crossing = size + (condition.limit - here) * stride // rise
            yield from (crossing + step for step in (0, 1, -1, 2, -2, 3, 4, 8))
        yield from (1, 0)


class Witnesses:
    def __init__(self) -> None:
        self._alive = [Witness(*spread) for spread in _SPREADS]

    def copy(self) -> Witnesses:
        other = Witnesses()
        other._alive = [witness.copy() for witness in self._alive]
        return other

    def __bool__(self) -> bool:
        return bool(self._alive)

    def refute(self, claim: Expr, facts_about: FactsAbout) -> bool:
        """Whether the claim is false at some witness, or at a neighbour of one."""
        if not all(witness.value(claim) for witness in self._alive):
            return True
        opposite = negate(claim)
        return isinstance(opposite, Expr) and any(w.copy().repair(opposite, facts_about) for w in self._alive[:3])

    def admit(self, fact: Expr, facts_about: FactsAbout) -> None:
        for witness in self._alive:
            witness.memo.clear()
        self._alive = [witness for witness in self._alive if witness.value(fact) or witness.repair(fact, facts_about)]
