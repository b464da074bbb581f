"""Symbolic sizes: integers, or sympy expressions made of our own nodes and kept in a normal form.

Python's operators build the normal form, so a rule writes `(n + 2 * pad - k) // stride + 1`. A condition is a dim
that is 0 or 1. `==` compares forms, as in sympy: the condition that two dims are equal is `eq(a, b)`.

The functions here also take NumPy's and sympy's integers, and stock sympy expressions. Those in the submodules take
dims alone, and remember their results, so nothing else may reach them.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from functools import wraps
from typing import Any, cast

from symshape.dims import (  # noqa: F401  (the last two complete the nodes)
    conditions,
    division,
    extrema,
    intervals,
    operators,
    polynomial,
    printer,
    sympy_protocol,
    traversal,
)
from symshape.dims.nodes import MAX_SIZE, Dim, Expr, FunctionT, Symbol, symbols_of
from symshape.dims.parser import is_symbol_name, parse
from symshape.dims.sympy_conversion import as_dim, as_expr, to_sympy

__all__ = [
    "MAX_SIZE", "Dim", "Expr", "Symbol", "add", "all_of", "any_of", "as_dim", "as_expr", "bounds", "broadcast",
    "broadcastable", "ceildiv", "eq", "evaluate", "floordiv", "ge", "gt", "implies", "is_symbol_name", "le", "lt",
    "maximum", "minimum", "mod", "mul", "ne", "negate", "parse", "product", "select", "show", "sub", "substitute",
    "symbols_of", "to_sympy", "total",
]  # fmt: skip

_DIM_TYPES = frozenset({int, *Expr.kinds()})
_are_dims = _DIM_TYPES.issuperset


def _on_any_integers(function: FunctionT) -> FunctionT:
    @wraps(function)
    def checked(*sizes: Any, **options: Any) -> Any:
        return function(*(sizes if _are_dims(map(type, sizes)) else map(as_dim, sizes)), **options)

    return cast("FunctionT", checked)


def _on_any_pair(function: FunctionT) -> FunctionT:
    """The same for two arguments, at a third of the cost."""

    @wraps(function)
    def checked(a: Any, b: Any) -> Any:
        if type(a) in _DIM_TYPES and type(b) in _DIM_TYPES:
            return function(a, b)
        return function(as_dim(a), as_dim(b))

    return cast("FunctionT", checked)


add = _on_any_integers(polynomial.add)
sub = _on_any_integers(polynomial.sub)
mul = _on_any_integers(polynomial.mul)
floordiv = _on_any_integers(division.floordiv)
ceildiv = _on_any_integers(division.ceildiv)
mod = _on_any_integers(division.mod)
minimum = _on_any_integers(extrema.minimum)
maximum = _on_any_integers(extrema.maximum)
broadcast = _on_any_integers(extrema.broadcast)
broadcastable = _on_any_integers(extrema.broadcastable)
select = _on_any_integers(extrema.select)
eq = _on_any_pair(conditions.eq)
ne = _on_any_pair(conditions.ne)
ge = _on_any_pair(conditions.ge)
gt = _on_any_pair(conditions.gt)
le = _on_any_pair(conditions.le)
lt = _on_any_pair(conditions.lt)
all_of = _on_any_integers(conditions.all_of)
any_of = _on_any_integers(conditions.any_of)
negate = _on_any_integers(conditions.negate)
implies = _on_any_integers(conditions.implies)
bounds = _on_any_integers(intervals.bounds)
show = _on_any_integers(printer.show)


def _as_dims(sizes: Iterable[Any]) -> tuple[Dim, ...]:
    given = tuple(sizes)
    return given if _are_dims(map(type, given)) else tuple(map(as_dim, given))


def product(sizes: Iterable[Dim]) -> Dim:
    return polynomial.product(_as_dims(sizes))


def total(sizes: Iterable[Dim]) -> Dim:
    return polynomial.total(_as_dims(sizes))


def substitute(dim: Dim, replacements: Mapping[Symbol, Dim]) -> Dim:
    """Replace symbols, all at once."""
    size = as_dim(dim)
    used = {symbol: as_dim(replacements[symbol]) for symbol in symbols_of([size]) if symbol in replacements}
    return traversal.substitute(size, used)


def evaluate(dim: Dim, sizes: Mapping[Symbol, int]) -> int:
    """Return the dim's value. `sizes` must have each of its symbols."""
    size = as_dim(dim)
    return traversal.evaluate(size, {symbol: int(sizes[symbol]) for symbol in symbols_of([size])})
