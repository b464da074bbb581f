"""Sizes at which every fact holds. One that breaks a claim spares the solver, and any at all shows the facts agree."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator, Mapping
from zlib import crc32

from symshape.dims import MAX_SIZE, Dim, Expr, Symbol, evaluate
from symshape.dims.nodes import Comparison, Remainder

_SPREADS = ((1, 1), (0, 1), (11, 89), (1009, 3001), (6720, 1), (0, 4))
"""Each witness draws a new symbol's size from `range(start, start + width)`."""
_MAX_MOVED_SYMBOLS = 4
_MAX_STEPS = 64


class Witness(dict[Symbol, int]):
    def __init__(self, start: int, width: int, sizes: Mapping[Symbol, int] | None = None) -> None:
        super().__init__(sizes or {})
        self.start, self.width = start, width

    def __missing__(self, symbol: Symbol) -> int:
        size = self[symbol] = self.start + crc32(symbol.name.encode()) % self.width
        return size

    def repair(self, broken: Expr, facts_about: Callable[[Symbol], Collection[Expr]]) -> bool:
        """Try to satisfy a new fact by moving one symbol, without breaking the others."""
        movable = sorted(broken.symbols, key=lambda symbol: (len(facts_about(symbol)), symbol.order))
        for symbol in movable[:_MAX_MOVED_SYMBOLS]:
            before = self[symbol]
            for size in self._candidates(broken, symbol, before):
                self[symbol] = size
                if not 0 <= size <= MAX_SIZE or not evaluate(broken, self):
                    continue
                if all(evaluate(fact, self) for fact in facts_about(symbol)):
                    return True
            self[symbol] = before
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
        self[symbol] = size + stride
        far = evaluate(condition.core, self)
        self[symbol] = size
        here = evaluate(condition.core, self)
        rise = far - here
        if type(condition.core) is Remainder:
            modulus = abs(evaluate(condition.core.operands[1], self)) or 1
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
        other._alive = [Witness(witness.start, witness.width, witness) for witness in self._alive]
        return other

    def __bool__(self) -> bool:
        return bool(self._alive)

    def refute(self, claim: Expr) -> bool:
        return not all(evaluate(claim, witness) for witness in self._alive)

    def admit(self, fact: Expr, facts_about: Callable[[Symbol], Collection[Expr]]) -> None:
        self._alive = [w for w in self._alive if evaluate(fact, w) or w.repair(fact, facts_about)]
