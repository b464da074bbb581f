"""Dims that choose among others: minimum, maximum, broadcast and select."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import combinations

from symshape.dims.conditions import all_of, any_of, eq, negate, truth
from symshape.dims.intervals import bounds
from symshape.dims.nodes import (
    AtLeast,
    AtMost,
    Broadcast,
    Dim,
    Equal,
    Expr,
    Maximum,
    Minimum,
    NotEqual,
    Select,
    memoised,
    order_of,
)
from symshape.dims.polynomial import split_core, terms_of

_Extremum = type[Minimum] | type[Maximum]


@memoised
def minimum(*sizes: Dim) -> Dim:
    return _extremum(Minimum, sizes)


@memoised
def maximum(*sizes: Dim) -> Dim:
    return _extremum(Maximum, sizes)


def _arms(kind: _Extremum, dim: Dim) -> tuple[Dim, ...]:
    """Return dims whose extremum of this kind is `dim`: `min(a, b) - 1` is the minimum of `a - 1` and `b - 1`."""
    terms, _ = terms_of(dim)
    nested = [monomial for monomial in terms if isinstance(monomial, Minimum | Maximum)]
    if len(nested) != 1 or (type(node := nested[0]) is kind) != (terms[node] > 0):
        return (dim,)
    rest = dim - terms[node] * node
    return tuple(terms[node] * operand + rest for operand in node.operands)


def _beats(kind: _Extremum, a: Dim, b: Dim) -> bool:
    """Whether `a` is always at least as extreme as `b`."""
    if kind is Maximum:
        a, b = b, a
    if isinstance(a, Expr) and isinstance(b, Expr) and not a.symbols.isdisjoint(b.symbols) and bounds(b - a)[0] >= 0:
        return True
    return bounds(a)[1] <= bounds(b)[0]


def _extremum(kind: _Extremum, sizes: Sequence[Dim]) -> Dim:
    if len(sizes) == 1:
        return sizes[0]
    kept: list[Dim] = []
    for arm in sorted({arm for dim in sizes for arm in _arms(kind, dim)}, key=order_of):
        if not any(_beats(kind, other, arm) for other in kept):
            kept = [other for other in kept if not _beats(kind, arm, other)] + [arm]
    if len(kept) == 1:
        return kept[0]
    if len(kept) == 2:
        for arm, other in (kept, reversed(kept)):
            if (bare := _unclamp(kind, arm, other)) is not arm:
                return _extremum(kind, (bare, other))
    return kind.of(*kept)


def _unclamp(kind: _Extremum, arm: Dim, other: Dim) -> Dim:
    """Drop what `other` makes pointless in `arm`: `max(min(max(a, 0), b), 0)` is `max(min(a, b), 0)`."""
    opposite: _Extremum = Minimum if kind is Maximum else Maximum
    inner = _arms(opposite, arm)
    if len(inner) == 1:
        return arm
    if any(_beats(kind, other, part) for part in inner):
        return other
    choices = [_arms(kind, part) for part in inner]
    pruned = [tuple(choice for choice in part if not _beats(kind, other, choice)) for part in choices]
    if pruned == choices:
        return arm
    return _extremum(opposite, [_extremum(kind, part) for part in pruned]) if all(pruned) else other


@memoised
def broadcast(*sizes: Dim) -> Dim:
    """Return the common size. It means something only where `broadcastable` holds."""
    flat = {part for dim in sizes for part in (dim.operands if type(dim) is Broadcast else (dim,))}
    parts = sorted(flat - {1}, key=order_of)
    for part in reversed(parts):
        low, high = bounds(part)
        if not low <= 1 <= high:
            return part
    if len(parts) > 1:
        return Broadcast.of(*parts)
    return parts[0] if parts else 1


def broadcastable(*sizes: Dim) -> Dim:
    """Return the condition that these sizes broadcast."""
    return all_of(*(any_of(eq(a, b), eq(a, 1), eq(b, 1)) for a, b in combinations(sizes, 2)))


@memoised
def select(condition: Dim, then: Dim, otherwise: Dim) -> Dim:
    condition = truth(condition)
    if isinstance(condition, int) or then == otherwise:
        return otherwise if condition == 0 else then
    if isinstance(condition, NotEqual | AtMost):
        return select(negate(condition), otherwise, then)
    if (then, otherwise) in ((1, 0), (0, 1)):
        return condition if then == 1 else negate(condition)
    then = _arm(condition, then, 1)
    otherwise = _arm(condition, otherwise, 2)
    if isinstance(gap := then - otherwise, Expr) and isinstance(condition, Equal | AtLeast):
        scale, core, constant = split_core(gap)
        at_limit = scale * condition.limit + constant
        if core is condition.core and isinstance(condition, Equal) and at_limit == 0:
            return otherwise
        if core is condition.core and isinstance(condition, AtLeast) and at_limit * (at_limit - scale) <= 0:
            return (maximum if scale > 0 else minimum)(then, otherwise)  # the arms cross where the condition turns
    return then if gap == 0 else Select.of(condition, then, otherwise)


def _arm(condition: Dim, dim: Dim, position: int) -> Dim:
    return dim.operands[position] if type(dim) is Select and dim.operands[0] is condition else dim
