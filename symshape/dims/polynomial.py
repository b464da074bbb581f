"""Sums and products, over a monomial-to-coefficient view of a dim."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from functools import reduce
from math import gcd
from typing import cast

from symshape.dims.nodes import (
    MAX_SIZE,
    Condition,
    Dim,
    Expr,
    FloorDiv,
    Monomial,
    Polynomial,
    Remainder,
    Symbol,
    TooComplexError,
    memoised,
    order_of,
)
from symshape.errors import LimitError
from symshape.limits import MAX_EXPONENT, MAX_EXPRESSION_SIZE, MAX_INTEGER_BITS

Terms = Mapping[Expr, int]
_NO_TERMS: Terms = {}
_MAX_FACTORISED_TERMS = 32


def terms_of(dim: Dim) -> tuple[Terms, int]:
    """Return the coefficient of each monomial, in normal order, and the constant."""
    if isinstance(dim, int):
        return _NO_TERMS, int(dim)
    if type(dim) is Polynomial:
        return dim.terms, dim.constant
    return {dim: 1}, 0


def from_terms(terms: Terms, constant: int = 0) -> Dim:
    """The inverse of `terms_of`. It rewrites nothing."""
    kept = [term for term in terms.items() if term[1]]
    if not kept:
        return constant
    if len(kept) > 1:
        kept.sort(key=lambda term: term[0].order)
    elif kept[0][1] == 1 and not constant:
        return kept[0][0]
    return Polynomial.of_terms(tuple(kept), constant)


def factors_of(monomial: Expr) -> tuple[Expr, ...]:
    return cast("tuple[Expr, ...]", monomial.operands) if type(monomial) is Monomial else (monomial,)


def from_factors(factors: Iterable[Expr]) -> Dim:
    ordered = sorted(factors, key=order_of)
    if len(ordered) > MAX_EXPONENT:
        raise TooComplexError(f"a product may have {MAX_EXPONENT} symbolic factors at most")
    if len(ordered) > 1:
        return Monomial.of(*ordered)
    return ordered[0] if ordered else 1


def _accumulate(terms: dict[Expr, int], dim: Dim, coefficient: int) -> int:
    """Add `coefficient * dim` to `terms`, and return its constant part."""
    added, constant = terms_of(dim)
    for monomial, own in added.items():
        if summed := terms.get(monomial, 0) + own * coefficient:
            terms[monomial] = summed
        else:
            terms.pop(monomial, None)
    return constant * coefficient


def weighted_sum(parts: Iterable[tuple[Dim, int]], constant: int = 0) -> Dim:
    """Return `constant + sum(weight * dim)`."""
    terms: dict[Expr, int] = {}
    for dim, weight in parts:
        constant += _accumulate(terms, dim, weight)
    while len(terms) > 1 and (shorter := _trade_division(terms)) is not None:
        terms, offset = shorter
        constant += offset
    return from_terms(terms, constant)


def _trade_division(terms: dict[Expr, int]) -> tuple[dict[Expr, int], int] | None:
    """Use `x == c*(x//c) + x%c` where that leaves fewer terms: `n + (-n)%7` is `7*((n + 6)//7)`."""
    for monomial, coefficient in terms.items():
        if type(monomial) not in (FloorDiv, Remainder) or not isinstance(divisor := monomial.operands[1], int):
            continue
        if not any(other is not monomial and other.symbols & monomial.symbols for other in terms):
            continue
        for parts in _equivalents(monomial, coefficient, divisor):
            traded = {other: own for other, own in terms.items() if other is not monomial}
            constant = sum(_accumulate(traded, dim, weight) for dim, weight in parts)
            if len(traded) < len(terms):
                return traded, constant
    return None


def _equivalents(division: Expr, coefficient: int, divisor: int) -> Iterator[tuple[tuple[Dim, int], ...]]:
    """Yield weighted sums that equal `coefficient * division`."""
    x = division.operands[0]
    if type(division) is Remainder:
        for top in (x, -x) if divisor == 2 else (x,):
            yield (top, coefficient), (top // divisor, -coefficient * divisor)
    elif (common := gcd(coefficient, divisor)) > 1:
        x = x // (divisor // common)
        yield (x, coefficient // common), (x % common, -coefficient // common)


def _shifted(dim: Dim, offset: int) -> Dim:
    if not offset:
        return dim
    terms, constant = terms_of(dim)
    constant += offset
    return Polynomial.of_terms(tuple(terms.items()), constant) if terms and constant else from_terms(terms, constant)


@memoised
def add(a: Dim, b: Dim) -> Dim:
    return _shifted(a, b) if isinstance(b, int) else weighted_sum(((a, 1), (b, 1)))


@memoised
def sub(a: Dim, b: Dim) -> Dim:
    return _shifted(a, -b) if isinstance(b, int) else weighted_sum(((a, 1), (b, -1)))


def total(sizes: Iterable[Dim]) -> Dim:
    return weighted_sum((dim, 1) for dim in sizes)


@memoised
def mul(a: Dim, b: Dim) -> Dim:
    if a == 1 or b == 1:
        return b if a == 1 else a
    if isinstance(a, Symbol | Monomial) and type(b) is int and 0 < b <= MAX_SIZE:  # most element counts
        return Polynomial.of_terms(((a, b),), 0)
    left, left_constant = terms_of(a)
    right, right_constant = terms_of(b)
    if len(left) * len(right) > MAX_EXPRESSION_SIZE:
        raise TooComplexError(f"a product may expand to {MAX_EXPRESSION_SIZE:,} terms at most")
    if _bits(left, left_constant) + _bits(right, right_constant) > MAX_INTEGER_BITS:
        raise TooComplexError(f"an integer may have {MAX_INTEGER_BITS} bits at most")
    parts = [(_monomial_product(x, y), p * q) for x, p in left.items() for y, q in right.items()]
    for terms, factor in ((left, right_constant), (right, left_constant)):
        if factor:
            parts += [(monomial, own * factor) for monomial, own in terms.items()]
    return weighted_sum(parts, left_constant * right_constant)


def _bits(terms: Terms, constant: int) -> int:
    return max(map(int.bit_length, (constant, *terms.values())))


def _monomial_product(x: Expr, y: Expr) -> Dim:
    return x if x is y and isinstance(x, Condition) else from_factors(factors_of(x) + factors_of(y))


def product(sizes: Iterable[Dim]) -> Dim:
    constant = 1
    symbolic = []
    for size in sizes:
        if isinstance(size, int) and abs(constant) <= MAX_SIZE:
            constant *= size
        else:
            symbolic.append(size)
    return mul(reduce(mul, symbolic), constant) if symbolic else constant


def power(base: Dim, exponent: Dim) -> Dim:
    if not isinstance(exponent, int) or not 0 <= exponent <= MAX_EXPONENT:
        raise LimitError(f"an exponent must be an integer from 0 to {MAX_EXPONENT}")
    return product([base] * exponent)


def common_factor(*sizes: Dim) -> Dim:
    """Return the greatest monomial that divides every term of these dims, or 1."""
    shared: tuple[Expr, ...] | None = None
    for dim in sizes:
        terms, constant = terms_of(dim)
        if constant:
            return 1
        for monomial in terms:
            factors = factors_of(monomial)
            shared = factors if shared is None else _intersection(shared, factors)
            if not shared:
                return 1
    return from_factors(shared or ())


def _intersection(a: tuple[Expr, ...], b: tuple[Expr, ...]) -> tuple[Expr, ...]:
    return tuple(factor for position, factor in enumerate(a) if a[:position].count(factor) < b.count(factor))


def content(*sizes: Dim) -> int:
    """Return the greatest integer that divides every coefficient and constant of these dims."""
    return gcd(*(value for terms, constant in map(terms_of, sizes) for value in (constant, *terms.values())))


@memoised
def exact_quotient(dividend: Dim, divisor: Dim) -> Dim | None:
    """Return `q` with `q * divisor == dividend` as polynomials, if there is one, by long division."""
    if divisor == 0:
        return None
    if divisor is dividend or divisor == 1:
        return 1 if divisor is dividend else dividend
    rest = _by_factors(dividend)
    divisor_terms = _by_factors(divisor)
    lead = max(divisor_terms, key=_graded)
    quotient: list[tuple[Dim, int]] = []
    while rest:
        head = max(rest, key=_graded)
        remaining = _without(head, lead)
        coefficient, remainder = divmod(rest[head], divisor_terms[lead])
        if remaining is None or remainder:
            return None
        quotient.append((from_factors(remaining), coefficient))
        for factors, own in divisor_terms.items():
            key = tuple(sorted(factors + remaining, key=order_of))
            rest[key] = rest.get(key, 0) - coefficient * own
            if not rest[key]:
                del rest[key]
    return weighted_sum(quotient)


def divide_out(dim: Dim, factor: Dim) -> Dim:
    """Return the cofactor of something that is known to be a factor."""
    quotient = exact_quotient(dim, factor)
    assert quotient is not None
    return quotient


def _without(factors: tuple[Expr, ...], removed: tuple[Expr, ...]) -> tuple[Expr, ...] | None:
    left = list(factors)
    for factor in removed:
        if factor not in left:
            return None
        left.remove(factor)
    return tuple(left)


def _by_factors(dim: Dim) -> dict[tuple[Expr, ...], int]:
    terms, constant = terms_of(dim)
    return {factors_of(monomial): own for monomial, own in terms.items()} | ({(): constant} if constant else {})


def _graded(factors: tuple[Expr, ...]) -> tuple[object, ...]:
    """A monomial order that multiplication preserves, as long division needs."""
    return len(factors), [factor.order for factor in reversed(factors)]


def factorise(dim: Dim) -> list[Dim]:
    """Split a polynomial into the factors that a product of sizes has: `b*h + b*w` into `b` and `h + w`."""
    terms, _ = terms_of(dim)
    if len(terms) > _MAX_FACTORISED_TERMS or type(dim) is not Polynomial:
        return [dim]
    for atom in dict.fromkeys(atom for monomial in terms if type(monomial) is Monomial for atom in monomial.operands):
        with_atom = from_terms({monomial: own for monomial, own in terms.items() if atom in factors_of(monomial)})
        cofactor = divide_out(with_atom, atom * content(with_atom))
        for factor in (cofactor, common_factor(cofactor)):
            if isinstance(factor, Expr) and isinstance(rest := exact_quotient(dim, factor), Expr):
                return factorise(factor) + factorise(rest)
    return [dim]


@memoised
def split_core(dim: Expr) -> tuple[int, Expr, int]:
    """Return `(scale, core, constant)`: the form in which comparisons and known ranges are kept."""
    if type(dim) is not Polynomial:
        return 1, dim, 0
    scale = gcd(*dim.terms.values()) * (1 if next(iter(dim.terms.values())) > 0 else -1)
    core = from_terms({monomial: own // scale for monomial, own in dim.terms.items()})
    return scale, cast("Expr", core), dim.constant
