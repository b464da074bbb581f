"""Showing that a polynomial of rounded sizes is never negative, which is beyond a solver of linear arithmetic.

Its atoms, such as `(H + 7) // 8`, mostly depend on one symbol each. Every `period` sizes each of those rises by a fixed
amount. So along `H = start + period*t` the polynomial is one in `t`, and its values are averages of its Bernstein
coefficients. If none of those is negative, from any start, then no value is. With several symbols the coefficients
are taken along each in turn. An atom of several symbols counts as a variable of its own, which only loses precision.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from math import comb, factorial, lcm, prod
from typing import NamedTuple

import numpy as np

from symshape.constraints import presburger
from symshape.dims import Dim, Expr, Symbol, all_of, evaluate, ge, ne, substitute
from symshape.dims.intervals import Interval
from symshape.dims.nodes import FloorDiv, Remainder
from symshape.dims.polynomial import factors_of, terms_of

_MAX_SIZES = 4096
"""Of one symbol, at which the atoms are evaluated."""
_MAX_COEFFICIENTS = 400_000

Product = tuple[Expr, ...]
Vector = tuple[int, ...]


class Domain(NamedTuple):
    """The values that a variable may take."""

    bounds: Interval
    modulus: int = 1
    remainder: int = 0


def is_never_negative(dim: Dim, domain_of: Callable[[Expr], Domain]) -> bool:
    terms, constant = terms_of(dim)
    by_factors = {factors_of(monomial): own for monomial, own in terms.items()} | {(): constant}
    variables = list(dict.fromkeys(_variable_of(atom) for factors in by_factors for atom in factors))
    parts = [[_part_in(variable, factors) for factors in by_factors] for variable in variables]
    products = [list(dict.fromkeys(column)) for column in parts]
    if prod(map(len, products)) > _MAX_COEFFICIENTS:
        return False

    coefficients = np.zeros(tuple(map(len, products)), object)
    for term, own in enumerate(by_factors.values()):
        place = tuple(distinct.index(column[term]) for distinct, column in zip(products, parts, strict=True))
        coefficients[place] = own
    for variable, distinct in zip(variables, products, strict=True):
        vectors = _spanning_vectors(variable, distinct, domain_of(variable))
        if not vectors or coefficients.size // len(distinct) * len(vectors) > _MAX_COEFFICIENTS:
            return False
        coefficients = np.tensordot(coefficients, np.array(vectors, object), axes=(0, 1))
    return bool((coefficients >= 0).all())


def _variable_of(atom: Expr) -> Expr:
    return next(iter(atom.symbols)) if len(atom.symbols) == 1 else atom


def _part_in(variable: Expr, factors: Product) -> Product:
    return tuple(atom for atom in factors if _variable_of(atom) is variable)


def _spanning_vectors(variable: Expr, products: Sequence[Product], domain: Domain) -> list[Vector] | None:
    """Return vectors of which the products' values, at each size, are a sum with no negative weight."""
    atoms = list({atom: None for product in products for atom in product})
    degree = max(map(len, products))

    def values_at(size: int) -> Vector:
        value = {atom: evaluate(atom, {variable: size}) if isinstance(variable, Symbol) else size for atom in atoms}
        return tuple(prod(value[atom] for atom in product) for product in products)

    low, high = domain.bounds
    low += (domain.remainder - low) % domain.modulus
    period = 1
    start: int | None = low
    if isinstance(variable, Symbol):
        period = lcm(domain.modulus, *map(_period_of, atoms))
        start = _start_of_steady_rise(atoms, variable, low, period)
    if start is None or start + period * (degree + 1) > high:
        start = high + 1  # every size is listed
    if (min(start + period, high) - low) // domain.modulus > _MAX_SIZES:
        return None

    vectors = set(map(values_at, range(low, start, domain.modulus)))
    for first in range(start, start + period, domain.modulus) if start <= high else ():
        samples = [values_at(first + period * step) for step in range(degree + 1)]
        vectors.update(_bernstein_coefficients(samples, (high - first) // period))
    return list(vectors)


def _period_of(dim: Dim) -> int:
    if isinstance(dim, int):
        return 1
    period = lcm(*map(_period_of, dim.operands))
    if isinstance(dim, FloorDiv | Remainder) and isinstance(divisor := dim.operands[1], int):
        return period * abs(divisor)
    return period


def _start_of_steady_rise(atoms: Sequence[Expr], symbol: Symbol, low: int, period: int) -> int | None:
    """Return a size from which each atom rises by the same amount in each period. A `max` or a `min` delays it."""
    rises = [substitute(atom, {symbol: symbol + period}) - atom for atom in atoms]
    for periods in (0, 1, 8, 64, 1024):
        start = low + period * periods
        changes = (all_of(ge(symbol, start), ne(rise, evaluate(rise, {symbol: start}))) for rise in rises)
        if all(change == 0 or (isinstance(change, Expr) and presburger.impossible(change)) for change in changes):
            return start
    return None


def _bernstein_coefficients(samples: Sequence[Vector], last: int) -> Iterator[Vector]:
    """Take polynomials by their values at 0, 1, ... Yield their discrete coefficients on 0 to `last`, scaled."""
    degree = len(samples) - 1
    table = np.array(samples, object)
    differences = np.array([np.diff(table, order, axis=0)[0] for order in range(degree + 1)], object)
    scales = [comb(last, order) * factorial(order) * factorial(degree - order) for order in range(degree + 1)]
    for index in range(degree + 1):
        weights = np.array([comb(index, order) * scale for order, scale in enumerate(scales)], object)
        yield tuple(weights @ differences)
