"""Floor division and remainder, as in Python.

A formula means something only where its divisors are not 0; whoever divides demands that. So that substitution never
fails, `x // 0` is 0 and `x % 0` is `x`.
"""

from __future__ import annotations

from math import gcd

from symshape.dims.intervals import bounds
from symshape.dims.nodes import Dim, Expr, FloorDiv, Polynomial, Remainder, memoised
from symshape.dims.polynomial import (
    common_factor,
    content,
    divide_out,
    exact_quotient,
    from_terms,
    mul,
    terms_of,
    total,
)


@memoised
def floordiv(a: Dim, b: Dim) -> Dim:
    if isinstance(b, Expr):
        return _divide_by_formula(a, b)
    if b <= 0:
        return floordiv(-a, -b) if b else 0
    if isinstance(a, int):
        return a // b
    terms, constant = terms_of(a)
    whole = from_terms({monomial: own // b for monomial, own in terms.items() if own % b == 0}, constant // b)
    rest = from_terms({monomial: own for monomial, own in terms.items() if own % b}, constant % b)
    return whole + _divide_reduced(rest, b) if isinstance(rest, Expr) else whole


def _divide_reduced(a: Expr, b: int) -> Dim:
    """Divide where `b` divides no coefficient and the constant is below it."""
    terms, constant = terms_of(a)
    low, high = bounds(a)
    if low // b == high // b:
        return low // b
    if (common := gcd(b, *terms.values())) > 1:
        scaled = from_terms({monomial: own // common for monomial, own in terms.items()}, constant // common)
        return floordiv(scaled, b // common)
    if next(iter(terms.values())) < 0:
        return -floordiv(b - 1 - a, b)
    if type(a) is FloorDiv and isinstance(a.operands[1], Expr):
        return floordiv(a.operands[0], a.operands[1] * b)
    for inner, own in terms.items():
        if own == 1 and type(inner) is FloorDiv and isinstance(inner_divisor := inner.operands[1], int):
            return floordiv(inner.operands[0] + inner_divisor * (a - inner), inner_divisor * b)
    return FloorDiv.of(a, b)


def _cancel(a: Dim, b: Expr) -> tuple[Dim, Dim, Dim]:
    """Return a common factor of `a` and `b`, and what is left of each."""
    for factor in (mul(common_factor(a, b), content(a, b)), _primitive_part(b)):
        if factor != 1 and (top := exact_quotient(a, factor)) is not None:
            return factor, top, divide_out(b, factor)
    return 1, a, b


def _primitive_part(b: Expr) -> Dim:
    return exact_quotient(b, mul(common_factor(b), content(b))) or 1


def _is_proper_fraction(a: Dim, b: Expr) -> bool:
    return bounds(a)[0] >= 0 and bounds(b - a)[0] > 0


def _divide_by_formula(a: Dim, b: Expr) -> Dim:
    if a == 0 or _is_proper_fraction(a, b):
        return 0
    factor, top, bottom = _cancel(a, b)
    if factor != 1:
        return floordiv(top, bottom)
    if type(a) is FloorDiv and bounds(b)[0] >= 0:
        return floordiv(a.operands[0], a.operands[1] * b)
    whole = _whole_multiples(a, b)
    return FloorDiv.of(a, b) if whole == 0 else whole + floordiv(a - whole * b, b)


def _whole_multiples(a: Dim, b: Expr) -> Dim:
    """Return the quotient of those terms of `a` that a one-term divisor divides: `n` for `(n*k + r) // k`."""
    if type(b) is Polynomial and (len(b.terms) > 1 or b.constant):
        return 0
    quotients = (exact_quotient(own * monomial, b) for monomial, own in terms_of(a)[0].items())
    return total(quotient for quotient in quotients if quotient is not None)


@memoised
def mod(a: Dim, b: Dim) -> Dim:
    if isinstance(b, Expr):
        return _remainder_by_formula(a, b)
    if b <= 0:
        return -mod(-a, -b) if b else a
    if isinstance(a, int):
        return a % b
    terms, constant = terms_of(a)
    for inner, own in terms.items():
        if type(inner) is Remainder and isinstance(modulus := inner.operands[1], int) and own * modulus % b == 0:
            others = from_terms({**terms, inner: 0}, constant)
            return mod(others + own * inner.operands[0], b)
    # The residue nearest to 0 keeps `-n % 7` from becoming `6*n % 7`.
    terms = {monomial: own % b - (b if 2 * (own % b) > b else 0) for monomial, own in terms.items()}
    a = from_terms(terms, constant % b)
    low, high = bounds(a)
    if low // b == high // b:
        return a - low // b * b
    if (common := gcd(b, *terms.values())) > 1:
        return common * mod(floordiv(a, common), b // common) + constant % common
    return Remainder.of(a, b)


def _remainder_by_formula(a: Dim, b: Expr) -> Dim:
    if a == 0 or _is_proper_fraction(a, b):
        return a
    factor, top, bottom = _cancel(a, b)
    if factor != 1:
        return factor * mod(top, bottom)
    whole = _whole_multiples(a, b)
    return Remainder.of(a, b) if whole == 0 else mod(a - whole * b, b)


def ceildiv(a: Dim, b: Dim) -> Dim:
    """Divide and round up."""
    return floordiv(a + b - 1, b) if bounds(b)[0] >= 0 else -floordiv(-a, b)
