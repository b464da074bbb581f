"""Rewriting dims by what is known: solved symbols, ranges, remainders, and choices that facts decide."""

from __future__ import annotations

from collections.abc import Callable, Container
from itertools import permutations
from math import gcd

from symshape.constraints.equations import Bindings
from symshape.constraints.ranges import Ranges
from symshape.dims import Dim, Expr, Symbol, any_of, eq, ge, le, mod, ne, negate, total
from symshape.dims.nodes import (
    AtLeast,
    AtMost,
    Broadcast,
    Comparison,
    Condition,
    Equal,
    FloorDiv,
    Maximum,
    Minimum,
    Monomial,
    NotEqual,
    Polynomial,
    Remainder,
)
from symshape.dims.polynomial import divide_out, exact_quotient, factors_of, terms_of
from symshape.dims.traversal import CONSTRUCTORS, rebuild

_MAX_ARMS = 4
"""Choices among more operands are not worth a proof for each pair."""


class Simplifier:
    """With a `prover`, it also decides what ranges alone cannot."""

    def __init__(
        self, bindings: Bindings, ranges: Ranges, held: Container[Dim], prover: Callable[[Dim], bool] | None = None
    ) -> None:
        self._bindings = bindings
        self._ranges = ranges
        self._held = held
        self._prover = prover
        self._memo: dict[Expr, Dim] = {}
        self.forget = self._memo.clear

    def __call__(self, dim: Dim) -> Dim:
        if isinstance(dim, int):
            return dim
        if (done := self._memo.get(dim)) is None:
            done = self._memo[dim] = self._visit(dim)
        return done

    def _visit(self, node: Expr) -> Dim:
        if type(node) is Symbol:
            return self(self._bindings.current(node)) if node in self._bindings else node
        if node in self._held:
            return 1
        untouched = self._ranges.symbols.isdisjoint(node.symbols) and self._bindings.keys().isdisjoint(node.symbols)
        if untouched and (self._prover is None or not node.depth or len(node.symbols) > 4 * _MAX_ARMS):
            return node
        rebuilt = rebuild(node, [self(operand) for operand in node.operands])
        if rebuilt is node:
            rebuilt = self._reduce(node)
        return node if rebuilt is node else self._settle(node, rebuilt)

    def _settle(self, node: Expr, rebuilt: Dim) -> Dim:
        self._memo[node] = rebuilt  # the constructors may lead back to `node`
        return self(rebuilt)

    def _reduce(self, node: Expr) -> Dim:
        """Simplify a node whose operands are simplified."""
        if isinstance(node, Condition):
            return self._condition(node)
        low, high = self._ranges.bounds(node)
        if low == high:
            return low
        if not node.depth:  # a polynomial of symbols
            return node
        if isinstance(node, Minimum | Maximum | Broadcast):
            return self._choice(node)
        if isinstance(node, FloorDiv | Remainder):
            return self._division(node)
        if isinstance(node, Polynomial | Monomial):
            terms, constant = terms_of(node)
            exact = [self._undo_division(monomial, own) for monomial, own in terms.items()]
            if any(term is not None for term in exact):
                pairs = zip(exact, terms.items(), strict=True)
                return total([constant, *(own * old if new is None else new for new, (old, own) in pairs)])
        return node

    def _holds(self, condition: Dim) -> bool:
        return self._prover(condition) if self._prover else self(condition) == 1

    def _condition(self, node: Condition) -> Dim:
        if isinstance(node, Comparison):
            low, high = self._ranges.bounds(node.core)
            limit = node.limit
            if isinstance(node, AtLeast) and not low < limit <= high:
                return int(limit <= low)
            if isinstance(node, AtMost) and not low <= limit < high:
                return int(high <= limit)
            if isinstance(node, Equal | NotEqual) and (not low <= limit <= high or low == high):
                return int((low == limit == high) == isinstance(node, Equal))
            if negate(node) in self._held:
                return 0
            if (lifted := self._ranges.lifted(node)) is not None:
                return lifted
        if self._prover is None:
            return node
        return 1 if self._prover(node) else 0 if self._prover(negate(node)) else node

    def _choice(self, node: Minimum | Maximum | Broadcast) -> Dim:
        if isinstance(node, Broadcast):
            for size in node.operands:
                if not self._ranges.bounds(size)[0] <= 1 <= self._ranges.bounds(size)[1]:
                    return size
        if len(node.operands) > _MAX_ARMS:
            return node
        for a, b in permutations(node.operands, 2):
            if isinstance(node, Broadcast):
                b_is_needless = any_of(ne(a, 1), eq(b, 1))
            else:
                b_is_needless = le(a, b) if isinstance(node, Minimum) else ge(a, b)
            if self._holds(b_is_needless):
                return CONSTRUCTORS[type(node)](*(arm for arm in node.operands if arm is not b))
        return node

    def _division(self, node: FloorDiv | Remainder) -> Dim:
        top, divisor = node.operands
        if isinstance(divisor, Expr):
            if self._ranges.bounds(top)[0] >= 0 and self._ranges.bounds(divisor - top)[0] > 0:
                return top if isinstance(node, Remainder) else 0
            return node
        if (quotient := self._ranges.fixed_quotient(top, divisor)) is not None:
            return quotient if isinstance(node, FloorDiv) else top - divisor * quotient
        if (remainder := self._ranges.residue(top, divisor)) is None:
            return node
        if isinstance(node, Remainder):
            return remainder
        offset = terms_of(top)[1]
        return (top - offset) // divisor + ((remainder - offset) % divisor + offset) // divisor

    def _undo_division(self, monomial: Expr, coefficient: int) -> Dim | None:
        """Cancel a division whose remainder is known: given `h % 4 == 0`, `2*(h//4)` is `h//2`."""
        for factor in factors_of(monomial):
            if type(factor) is not FloorDiv or self._ranges.symbols.isdisjoint(factor.symbols):
                continue
            top, divisor = factor.operands
            rest = divide_out(coefficient * monomial, factor)
            if isinstance(divisor, int):
                common = gcd(coefficient, divisor)
                if common > 1 and (left := self._ranges.residue(top, divisor)) is not None:
                    return rest // common * ((top - left) // (divisor // common))
            elif self._ranges.bounds(mod(top, divisor)) == (0, 0):
                cofactor = exact_quotient(rest, divisor)
                if cofactor is not None:
                    return cofactor * top
        return None
