"""Solving equalities for a symbol, and keeping the solutions."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping

from symshape.constraints.symbols import SymbolInfo
from symshape.constraints.trail import Trail
from symshape.dims import Dim, Expr, Symbol
from symshape.dims.nodes import Equal
from symshape.dims.polynomial import from_terms, terms_of
from symshape.dims.traversal import substitute


def solve(equation: Dim, symbols: Mapping[Symbol, SymbolInfo]) -> tuple[Symbol, Dim] | None:
    """Return the symbol that best gives way, with its value: `total` for `past + seq`, never the other way round."""
    if not isinstance(equation, Equal):
        return None
    if isinstance(equation.core, Symbol):
        return equation.core, equation.limit
    terms, _ = terms_of(equation.core)
    mentions = Counter(symbol for monomial in terms for symbol in monomial.symbols)
    solvable = [s for s, own in terms.items() if isinstance(s, Symbol) and abs(own) == 1 and mentions[s] == 1]
    latest = max(mentions, key=lambda symbol: symbols[symbol].expendability)
    if symbols[latest].kind != "input":
        # A data symbol must stay a whole dim where it first appears, so it is never written with a later one.
        solvable = [symbol for symbol in solvable if symbol is latest]
    if not solvable:
        return None

    def merit(symbol: Symbol) -> tuple[object, ...]:
        is_a_sum = all(own * terms[symbol] < 0 for other, own in terms.items() if other is not symbol)
        return is_a_sum and equation.limit * terms[symbol] >= 0, is_a_sum, symbols[symbol].expendability

    symbol = max(solvable, key=merit)
    sign = terms[symbol]
    others = {monomial: -sign * own for monomial, own in terms.items() if monomial is not symbol}
    return symbol, from_terms(others, sign * equation.limit)


class Bindings(dict[Symbol, Dim]):
    """Solved symbols. A value may mention symbols that were solved later: `current` catches up on read."""

    def __init__(self, trail: Trail) -> None:
        self._trail = trail

    def bind(self, symbol: Symbol, value: Dim) -> None:
        if self.get(symbol) is not value:
            self._trail.set(self, symbol, value)

    def current(self, symbol: Symbol) -> Dim:
        stack = [symbol]
        while stack:
            if deeper := [inner for inner in self._solved_in(stack[-1]) if self._solved_in(inner)]:
                stack += deeper
            else:
                top = stack.pop()
                self.bind(top, substitute(self[top], self))
        return self[symbol]

    def _solved_in(self, symbol: Symbol) -> list[Symbol]:
        value = self[symbol]
        return [inner for inner in value.symbols if inner in self] if isinstance(value, Expr) else []
