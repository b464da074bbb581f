"""Sizes at which every fact holds. One that breaks a claim spares the solver, and any at all shows the facts agree."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator
from heapq import nsmallest
from itertools import islice
from zlib import crc32

from symshape.constraints.trail import Trail
from symshape.dims import MAX_SIZE, Dim, Expr, Symbol, negate
from symshape.dims.nodes import Comparison, Remainder
from symshape.dims.traversal import evaluate

FactsAbout = Callable[[Symbol], Collection[Expr]]

_SPREADS = ((1, 1), (11, 89), (6720, 1), (0, 1), (1009, 3001), (0, 4))
"""Each witness draws a new symbol's size from `range(start, start + width)`."""
_MAX_MOVED_SYMBOLS = 4
_MAX_STEPS = 64
_CHECKED_AT_EACH_END = 16


class Witness(dict[Symbol, int]):
    def __init__(self, start: int, width: int) -> None:
        self.start = start
        self.width = width
        self.memo: dict[Expr, int] = {}

    def __missing__(self, symbol: Symbol) -> int:
        size = self[symbol] = self.start + crc32(symbol.name.encode()) % self.width
        return size

    def value(self, dim: Dim) -> int:
        return evaluate(dim, self, self.memo)

    def move(self, symbol: Symbol, size: int) -> None:
        self[symbol] = size
        if self.memo:
            self.memo = {node: value for node, value in self.memo.items() if symbol not in node.symbols}

    def find_repair(self, broken: Expr, facts_about: FactsAbout) -> tuple[Symbol, int] | None:
        """Find one symbol's new size at which a condition holds, and no fact is broken. Nothing is moved yet."""
        movable: Collection[Symbol] = broken.symbols
        if len(movable) > 1:
            movable = nsmallest(_MAX_MOVED_SYMBOLS, movable, key=lambda s: (len(facts_about(s)), s.name))
        for symbol in movable:
            before = self[symbol]
            try:
                for size in self._candidates(broken, symbol, before):
                    self.move(symbol, size)
                    if 0 <= size <= MAX_SIZE and self.value(broken) and all(map(self.value, facts_about(symbol))):
                        return symbol, size
            finally:
                self.move(symbol, before)
        return None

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
    def __init__(self, trail: Trail, facts_about: Callable[[Symbol], dict[Expr, None]]) -> None:
        self._trail = trail
        self._facts_about = facts_about
        self._all = [Witness(*spread) for spread in _SPREADS]
        self._dead: dict[int, None] = {}

    def _alive(self) -> list[Witness]:
        return [witness for number, witness in enumerate(self._all) if number not in self._dead]

    def __bool__(self) -> bool:
        return len(self._dead) < len(self._all)

    def forget(self) -> None:
        for witness in self._all:
            witness.memo.clear()

    def refute(self, claim: Expr) -> bool:
        """Whether the claim is false at some witness, or at a neighbour of one."""
        alive = self._alive()
        if not all(witness.value(claim) for witness in alive):
            return True
        opposite = negate(claim)
        return isinstance(opposite, Expr) and any(w.find_repair(opposite, self._some_about) for w in alive[:3])

    def _some_about(self, symbol: Symbol) -> Collection[Expr]:
        """A false refutation only costs a proof. The oldest facts tend to be the user's, and the newest to matter."""
        facts = self._facts_about(symbol)
        if len(facts) <= 2 * _CHECKED_AT_EACH_END:
            return facts
        return [*islice(facts, _CHECKED_AT_EACH_END), *islice(reversed(facts), _CHECKED_AT_EACH_END)]

    def admit(self, fact: Expr) -> None:
        """Move each witness that breaks a new fact, or else drop it."""
        for number, witness in enumerate(self._all):
            witness.memo.clear()
            if number in self._dead or witness.value(fact):
                continue
            if repair := witness.find_repair(fact, self._facts_about):
                self._trail.set(witness, *repair)
                witness.memo.clear()
            else:
                self._trail.set(self._dead, number, None)
