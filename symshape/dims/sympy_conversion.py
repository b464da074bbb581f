"""Between dims and stock sympy expressions."""

from __future__ import annotations

import operator
from collections.abc import Callable, Sequence
from functools import reduce
from typing import Any

import sympy

from symshape.dims import conditions, nodes
from symshape.dims.division import floordiv, mod
from symshape.dims.extrema import maximum, minimum, select
from symshape.dims.nodes import Comparison, Dim, Expr, Polynomial, Symbol
from symshape.dims.parser import parse
from symshape.dims.polynomial import power, product, total
from symshape.errors import InputError


def _absolute(size: Dim) -> Dim:
    return maximum(size, -size)


_FROM_SYMPY: dict[type, Callable[..., Dim]] = {
    sympy.Add: lambda *terms: total(terms),
    sympy.Mul: lambda *factors: product(factors),
    sympy.Pow: power,
    sympy.Mod: mod,
    sympy.Min: minimum,
    sympy.Max: maximum,
    sympy.Abs: _absolute,
    sympy.Eq: conditions.eq,
    sympy.Ne: conditions.ne,
    sympy.Lt: conditions.lt,
    sympy.Le: conditions.le,
    sympy.Gt: conditions.gt,
    sympy.Ge: conditions.ge,
    sympy.And: conditions.all_of,
    sympy.Or: conditions.any_of,
    sympy.Not: conditions.negate,
    sympy.Implies: conditions.implies,
    sympy.ITE: select,
}
_RELATIONS = {nodes.AtLeast: sympy.Ge, nodes.AtMost: sympy.Le, nodes.Equal: sympy.Eq, nodes.NotEqual: sympy.Ne}


def as_dim(value: Any) -> Dim:
    """Normalise what a user hands in: an integer, an expression's text, or any integer-valued sympy expression."""
    if type(value) is int or isinstance(value, Expr):
        return value
    if isinstance(value, str):
        return parse(value)
    if value is sympy.true or value is sympy.false:
        return int(bool(value))
    if isinstance(value, sympy.Symbol) and not isinstance(value, sympy.Dummy):
        return Symbol(value.name)
    if isinstance(value, sympy.floor | sympy.ceiling):
        sign = 1 if isinstance(value, sympy.floor) else -1
        top, bottom = map(as_dim, value.args[0].as_numer_denom())
        return sign * floordiv(sign * top, bottom)
    if isinstance(value, sympy.Piecewise):
        *cases, (last, otherwise) = [tuple(map(as_dim, case.args)) for case in value.args]
        if otherwise == 1:
            return reduce(lambda later, case: select(case[1], case[0], later), reversed(cases), last)
    if isinstance(value, sympy.core.relational.Relational):  # sympy moves fractions around in these
        top, bottom = (value.lhs - value.rhs).as_numer_denom()
        if bottom.is_Integer:
            return _FROM_SYMPY[type(value)](as_dim(top), 0)
    if type(value) in _FROM_SYMPY:
        return _FROM_SYMPY[type(value)](*map(as_dim, value.args))
    try:
        return int(operator.index(value))
    except TypeError:
        raise InputError(f"{value!r} is not a size: expected an integer or an integer expression") from None


def as_expr(dim: Dim) -> sympy.Expr:
    """Return the dim as users get it, where a constant is a sympy expression too."""
    return sympy.Integer(dim) if isinstance(dim, int) else dim


def to_sympy(dim: Any) -> sympy.Basic:
    """Return a stock expression that equals the dim at every size, in symbols that are nonnegative integers.

    A condition becomes one of sympy's. Nothing is evaluated on the way, as some of sympy's rewrites of `floor` and
    `Mod` are wrong on integers. For that reason too, a remainder is written with a `floor`.
    """
    size = as_dim(dim)
    if isinstance(size, int):
        return sympy.Integer(size)
    if isinstance(size, Symbol):
        return sympy.Symbol(size.name, integer=True, nonnegative=True)
    return stock_node(size, list(map(to_sympy, size.args)))


def stock_node(node: Expr, arguments: Sequence[sympy.Basic]) -> sympy.Basic:
    """Return sympy's own form of a node, with these in place of its `args`."""
    if isinstance(node, nodes.AllOf | nodes.AnyOf):
        return (sympy.And if isinstance(node, nodes.AllOf) else sympy.Or)(*arguments)
    if isinstance(node, nodes.Select):
        return _either(arguments[0], *map(_number, arguments[1:]))
    parts = list(map(_number, arguments))
    if isinstance(node, Comparison):
        return _RELATIONS[type(node)](*parts, evaluate=bool(parts[0].is_number))
    if isinstance(node, Polynomial | nodes.Monomial):
        return (sympy.Add if node.is_sum else sympy.Mul)(*parts)
    if isinstance(node, nodes.FloorDiv | nodes.Remainder):
        return (stock_quotient if isinstance(node, nodes.FloorDiv) else stock_remainder)(*parts)
    if isinstance(node, nodes.Broadcast):
        return reduce(lambda a, b: _either(sympy.Eq(a, 1, evaluate=False), b, a), parts)
    return (sympy.Min if isinstance(node, nodes.Minimum) else sympy.Max)(*parts, evaluate=False)


def stock_quotient(top: sympy.Expr, bottom: sympy.Expr) -> sympy.Expr:
    """The one place that builds sympy's `floor`, for callers outside the engine. Only numbers are evaluated."""
    return sympy.floor(sympy.Mul(top, 1 / bottom), evaluate=bool(top.is_number and bottom.is_number))


def stock_remainder(top: sympy.Expr, bottom: sympy.Expr) -> sympy.Expr:
    return top - bottom * stock_quotient(top, bottom)


def _number(value: sympy.Basic) -> sympy.Expr:
    """sympy's conditions are no numbers."""
    return value if isinstance(value, sympy.Expr) else _either(value, sympy.S.One, sympy.S.Zero)


def _either(condition: sympy.Basic, then: sympy.Expr, otherwise: sympy.Expr) -> sympy.Expr:
    return sympy.Piecewise((then, condition), (otherwise, True), evaluate=False)
