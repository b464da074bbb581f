"""Conversions between our nodes and the rest of sympy."""

from __future__ import annotations

import operator
from collections.abc import Callable
from functools import reduce
from typing import Any

import sympy

from symshape.dims import conditions, nodes
from symshape.dims.division import floordiv, mod
from symshape.dims.extrema import maximum, minimum
from symshape.dims.nodes import Dim, Expr, Polynomial, Symbol
from symshape.dims.parser import parse
from symshape.dims.polynomial import mul, power, product, total
from symshape.dims.traversal import CONSTRUCTORS
from symshape.errors import InputError

_FROM_SYMPY: dict[type, Callable[..., Dim]] = {
    sympy.Add: lambda *terms: total(terms),
    sympy.Mul: lambda *factors: product(factors),
    sympy.Pow: power,
    sympy.Mod: mod,
    sympy.Min: minimum,
    sympy.Max: maximum,
    sympy.Eq: conditions.eq,
    sympy.Ne: conditions.ne,
    sympy.Lt: conditions.lt,
    sympy.Le: conditions.le,
    sympy.Gt: conditions.gt,
    sympy.Ge: conditions.ge,
    sympy.And: conditions.all_of,
    sympy.Or: conditions.any_of,
    sympy.Not: conditions.negate,
}

# Choices are spelt as arithmetic, so that lambdified code takes arrays as well as integers.
_CODE: dict[type[Expr], str] = {
    nodes.Monomial: "({}*{})",
    nodes.FloorDiv: "({}//{})",
    nodes.Remainder: "({}%{})",
    nodes.Minimum: "(lambda a, b: a + (b - a)*(b < a))({}, {})",
    nodes.Maximum: "(lambda a, b: a + (b - a)*(b > a))({}, {})",
    nodes.Broadcast: "(lambda a, b: a + (b - a)*(a == 1))({}, {})",
    nodes.AtLeast: "(1*({} >= {}))",
    nodes.AtMost: "(1*({} <= {}))",
    nodes.Equal: "(1*({} == {}))",
    nodes.NotEqual: "(1*({} != {}))",
    nodes.AllOf: "({} & {})",
    nodes.AnyOf: "({} | {})",
}


def as_dim(value: Any) -> Dim:
    """Normalise what a user hands in: an integer, an expression's text, or any integer-valued sympy expression."""
    if isinstance(value, Expr):
        return value
    if isinstance(value, str):
        return parse(value)
    if value is sympy.true or value is sympy.false:
        return int(bool(value))
    if isinstance(value, sympy.Symbol):
        return Symbol(value.name)
    if isinstance(value, sympy.floor | sympy.ceiling):
        sign = 1 if isinstance(value, sympy.floor) else -1
        top, bottom = map(as_dim, value.args[0].as_numer_denom())
        return sign * floordiv(sign * top, bottom)
    if type(value) in _FROM_SYMPY:
        return _FROM_SYMPY[type(value)](*map(as_dim, value.args))
    try:
        return int(operator.index(value))
    except TypeError:
        raise InputError(f"{value!r} is not a size: expected an integer or an integer expression") from None


def to_sympy(dim: Dim) -> sympy.Expr:
    return sympy.Integer(dim) if isinstance(dim, int) else dim


def arguments(node: Expr) -> tuple[sympy.Expr, ...]:
    """Return sympy's `args`: a polynomial is a sum of terms, or the product of a number and a monomial."""
    if type(node) is not Polynomial:
        return tuple(map(to_sympy, node.operands))
    if _is_one_term(node):
        return sympy.Integer(*node.terms.values()), *node.operands
    terms = [mul(own, monomial) for monomial, own in node.terms.items()]
    return tuple(map(to_sympy, [*terms, node.constant] if node.constant else terms))


def _is_one_term(node: Polynomial) -> bool:
    return len(node.terms) == 1 and not node.constant


def rebuilder(node: Expr) -> Callable[..., sympy.Expr]:
    """Return sympy's `func`, which rebuilds a node from its `args`."""
    if type(node) is Symbol:
        return Symbol
    if type(node) is Polynomial:
        build = _FROM_SYMPY[sympy.Mul if _is_one_term(node) else sympy.Add]
    else:
        build = CONSTRUCTORS[type(node)]
    return lambda *args: to_sympy(build(*map(as_dim, args)))


def python_code(node: Expr, printer: Any) -> str:
    """Return the code that `sympy.lambdify` runs."""
    if type(node) is Symbol:
        return node.name
    parts = [f"({printer._print(argument)})" for argument in arguments(node)]
    if type(node) is Polynomial:
        return f"({('*' if _is_one_term(node) else ' + ').join(parts)})"
    if type(node) is nodes.Select:
        return "(lambda c, a, b: b + (a - b)*c)({}, {}, {})".format(*parts)
    return reduce(_CODE[type(node)].format, parts)
