"""Walks over a dim: rebuilding it from new parts, substituting, and evaluating."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Mapping, Sequence

from symshape.dims import conditions, division, extrema, nodes
from symshape.dims.nodes import Dim, Expr, Polynomial, Select, Symbol
from symshape.dims.polynomial import product, weighted_sum

_MANY_OPERANDS = 8

CONSTRUCTORS: Mapping[type[Expr], Callable[..., Dim]] = {
    nodes.Monomial: lambda *factors: product(factors),
    nodes.FloorDiv: division.floordiv,
    nodes.Remainder: division.mod,
    nodes.Minimum: extrema.minimum,
    nodes.Maximum: extrema.maximum,
    nodes.Broadcast: extrema.broadcast,
    nodes.Select: extrema.select,
    nodes.AtLeast: conditions.ge,
    nodes.AtMost: conditions.le,
    nodes.Equal: conditions.eq,
    nodes.NotEqual: conditions.ne,
    nodes.AllOf: conditions.all_of,
    nodes.AnyOf: conditions.any_of,
}

_MEANINGS: Mapping[type[Expr], Callable[..., int]] = {
    nodes.Monomial: lambda *factors: math.prod(factors),
    nodes.FloorDiv: lambda a, b: a // b if b else 0,
    nodes.Remainder: lambda a, b: a % b if b else a,
    nodes.Minimum: min,
    nodes.Maximum: max,
    nodes.Broadcast: lambda *sizes: max({*sizes} - {1}, default=1),
    nodes.AtLeast: operator.ge,
    nodes.AtMost: operator.le,
    nodes.Equal: operator.eq,
    nodes.NotEqual: operator.ne,
    nodes.AllOf: min,
    nodes.AnyOf: max,
}
_BINARY = frozenset({nodes.FloorDiv, nodes.Remainder, *nodes.Comparison.kinds()})


def rebuild(node: Expr, operands: Sequence[Dim]) -> Dim:
    """Return the normal form of `node` with other operands."""
    if tuple(operands) == node.operands:
        return node
    if type(node) is Polynomial:
        return weighted_sum(zip(operands, node.terms.values(), strict=True), node.constant)
    return CONSTRUCTORS[type(node)](*operands)


def substitute(dim: Dim, replacements: Mapping[Symbol, Dim]) -> Dim:
    """Replace symbols, all at once."""
    done: dict[Expr, Dim] = {}

    def visit(part: Dim) -> Dim:
        if isinstance(part, int) or replacements.keys().isdisjoint(part.symbols):
            return part
        if type(part) is Symbol:
            return replacements[part]
        if part not in done:
            done[part] = rebuild(part, [visit(operand) for operand in part.operands])
        return done[part]

    return visit(dim)


def evaluate(dim: Dim, sizes: Mapping[Symbol, int], memo: dict[Expr, int] | None = None) -> int:
    """Return the dim's value. `sizes` must have each of its symbols, and `memo` keeps the values of large parts."""
    if type(dim) is Symbol:
        return sizes[dim]
    if isinstance(dim, int):
        return dim
    if type(dim) is Polynomial:
        value = dim.constant
        for monomial, own in dim.terms.items():
            value += own * (sizes[monomial] if type(monomial) is Symbol else evaluate(monomial, sizes, memo))
        return value
    if type(dim) in _BINARY:
        left, right = dim.operands
        right = right if type(right) is int else evaluate(right, sizes, memo)
        return int(_MEANINGS[type(dim)](evaluate(left, sizes, memo), right))
    if type(dim) is Select:
        return evaluate(dim.operands[1 if evaluate(dim.operands[0], sizes, memo) else 2], sizes, memo)
    if memo and dim in memo:
        return memo[dim]
    parts = [sizes[part] if type(part) is Symbol else evaluate(part, sizes, memo) for part in dim.operands]
    value = int(_MEANINGS[type(dim)](*parts))
    if memo is not None and len(parts) > _MANY_OPERANDS:
        memo[dim] = value
    return value
