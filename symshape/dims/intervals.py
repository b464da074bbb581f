"""Interval bounds of a dim: cheap, sound and not always tight."""

from __future__ import annotations

from collections.abc import Callable
from functools import reduce
from itertools import groupby
from math import lcm

from symshape.dims.nodes import (
    Broadcast,
    Dim,
    Expr,
    FloorDiv,
    Maximum,
    Minimum,
    Monomial,
    Polynomial,
    Remainder,
    Select,
)
from symshape.dims.polynomial import Terms, terms_of

Interval = tuple[int, int]
BoundsOf = Callable[[Dim], Interval]


def bounds(dim: Dim) -> Interval:
    """Return a least and a greatest value that hold at every size."""
    if isinstance(dim, int):
        return dim, dim
    if dim.interval is None:
        dim.interval = bounds_from_operands(dim, bounds)
    return dim.interval


def intersect(a: Interval, b: Interval) -> Interval:
    return max(a[0], b[0]), min(a[1], b[1])


def bounds_from_operands(node: Expr, bounds_of: BoundsOf) -> Interval:
    """Bound a node, given a way to bound its parts."""
    if type(node) is Polynomial:
        return _polynomial(node, bounds_of)
    if type(node) is Monomial:
        powers = (_power(bounds_of(factor), len(list(repeats))) for factor, repeats in groupby(node.operands))
        return reduce(_product, powers)
    if type(node) is FloorDiv:
        return _quotient(*map(bounds_of, node.operands))
    if type(node) is Remainder:
        return _remainder(*map(bounds_of, node.operands))
    if type(node) not in (Minimum, Maximum, Broadcast, Select):
        return bounds(node)
    arms = node.operands[1:] if type(node) is Select else node.operands
    lows, highs = zip(*map(bounds_of, arms), strict=True)
    if type(node) is Maximum or (type(node) is Broadcast and max(lows) > 1):
        return max(lows), max(highs)
    if type(node) is Minimum:
        return min(lows), min(highs)
    return min(lows), max(highs)


def _linear(terms: Terms, constant: int, bounds_of: BoundsOf) -> Interval:
    low = high = constant
    for monomial, coefficient in terms.items():
        least, greatest = bounds_of(monomial)
        low += coefficient * (least if coefficient > 0 else greatest)
        high += coefficient * (greatest if coefficient > 0 else least)
    return low, high


def _polynomial(node: Polynomial, bounds_of: BoundsOf) -> Interval:
    """Also take each `x // c` as `x/c` less a fraction, so that `n - n//2` is seen not to be negative."""
    plain = _linear(node.terms, node.constant, bounds_of)
    divisors = {m: c for m in node.terms if type(m) is FloorDiv and isinstance(c := m.operands[1], int)}
    if not divisors or len(node.terms) == 1:
        return plain
    scale = lcm(*divisors.values())
    relaxed: dict[Expr, int] = {}
    constant = node.constant * scale
    below = above = 0  # how far the dropped fractions can move the scaled sum
    for monomial, coefficient in node.terms.items():
        divisor = divisors.get(monomial, 1)
        weight = coefficient * scale // divisor
        terms, offset = terms_of(monomial.operands[0] if divisor > 1 else monomial)
        for inner, own in terms.items():
            relaxed[inner] = relaxed.get(inner, 0) + weight * own
        constant += weight * offset
        below += max(weight, 0) * (divisor - 1)
        above -= min(weight, 0) * (divisor - 1)
    low, high = _linear(relaxed, constant, bounds_of)
    return intersect(plain, (-((below - low) // scale), (high + above) // scale))


def _product(a: Interval, b: Interval) -> Interval:
    corners = [x * y for x in a for y in b]
    return min(corners), max(corners)


def _power(base: Interval, exponent: int) -> Interval:
    low, high = sorted(end**exponent for end in base)
    return (0 if exponent % 2 == 0 and base[0] < 0 < base[1] else low), high


def _quotient(a: Interval, b: Interval) -> Interval:
    divisors = [divisor for divisor in (*b, -1, 1) if divisor and b[0] <= divisor <= b[1]]
    corners = [x // divisor for x in a for divisor in divisors] + [0] * (b[0] <= 0 <= b[1])
    return min(corners, default=0), max(corners, default=0)


def _remainder(a: Interval, b: Interval) -> Interval:
    if b[0] == b[1] > 0 and a[0] // b[0] == a[1] // b[0]:
        return a[0] % b[0], a[1] % b[0]
    low = min(b[0] + 1, 0)
    high = max(b[1] - 1, 0)
    if b[0] <= 0 <= b[1]:
        low = min(low, a[0])
        high = max(high, a[1])
    return low, (min(high, a[1]) if a[0] >= 0 else high)
