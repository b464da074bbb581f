"""What makes our nodes honest sympy expressions: sympy can walk, rebuild and print them, and is never wrong about them.

To sympy's algebra a node would be an unknown function, of which it assumes too much: that `2*n - 12` has no root, say.
So where that algebra starts, a sum or a product turns into sympy's own. A node that it cannot treat rightly raises.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import reduce
from typing import Any, NoReturn

import sympy
from sympy.printing.precedence import PRECEDENCE

from symshape.dims import nodes
from symshape.dims.nodes import Condition, Expr, Monomial, Polynomial, Symbol
from symshape.dims.polynomial import mul, product, total
from symshape.dims.sympy_conversion import as_dim, as_expr, stock_node, to_sympy
from symshape.dims.traversal import CONSTRUCTORS
from symshape.errors import InputError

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


_ALGEBRA = """
    as_numer_denom as_coefficients_dict coeff is_polynomial is_constant
    _eval_derivative _eval_nseries _eval_as_leading_term
"""
"""The methods that sympy would get wrong for our sums and products."""


def _arguments(node: Expr) -> tuple[sympy.Expr, ...]:
    """Return sympy's `args`: a polynomial is a sum of terms, or the product of a number and a monomial."""
    if type(node) is not Polynomial:
        return tuple(map(as_expr, node.operands))
    if not node.is_sum:
        return sympy.Integer(*node.terms.values()), *node.operands
    terms = [mul(own, monomial) for monomial, own in node.terms.items()]
    return tuple(map(as_expr, [node.constant, *terms] if node.constant else terms))


def _rebuilder(node: Expr) -> Callable[..., sympy.Expr]:
    """Return sympy's `func`, which rebuilds a node from its `args`."""

    def rebuild(*arguments: Any) -> sympy.Expr:
        try:
            operands = list(map(as_dim, arguments))
        except InputError:  # such as a fraction, which only sympy's own nodes can hold
            return stock_node(node, arguments)
        if isinstance(node, Polynomial | Monomial):
            return as_expr(total(operands) if node.is_sum else product(operands))
        return as_expr(CONSTRUCTORS[type(node)](*operands))

    return Symbol if type(node) is Symbol else rebuild


def _python_code(node: Expr, printer: Any) -> str:
    """Return the code that `sympy.lambdify` runs."""
    if type(node) is Symbol:
        return node.name
    parts = [f"({printer._print(argument)})" for argument in node.args]
    if type(node) is Polynomial:
        return f"({(' + ' if node.is_sum else '*').join(parts)})"
    if type(node) is nodes.Select:
        return "(lambda c, a, b: b + (a - b)*c)({}, {}, {})".format(*parts)
    return reduce(_CODE[type(node)].format, parts)


def _refusal(what: str) -> Callable[..., NoReturn]:
    def refuse(node: Expr, *_arguments: Any, **_options: Any) -> NoReturn:
        raise TypeError(f"sympy cannot {what} {node}; convert it with symshape.dims.to_sympy first")

    return refuse


def _in_stock_algebra(node: Any, **_hints: Any) -> sympy.Expr:
    """Return a polynomial as sympy's own sums and products."""
    if not isinstance(node, Polynomial | Monomial):
        return node
    return stock_node(node, list(map(_in_stock_algebra, node.args)))


def _delegated(method: str) -> Callable[..., Any]:
    return lambda node, *arguments, **options: getattr(_in_stock_algebra(node), method)(*arguments, **options)


def _as_independent(node: Expr, *symbols: Any, as_Add: bool = False, **hints: Any) -> Any:
    """Callers take the two parts for factors unless the node `is_Add`, which ours never is."""
    return _in_stock_algebra(node).as_independent(*symbols, as_Add=bool(as_Add), **hints)


def _has_free(node: Expr, *patterns: Any) -> bool:
    """sympy asks this of a factor that it takes for a coefficient, or of a side that it would solve."""
    if not node.symbols.isdisjoint(patterns):
        _refusal("solve for, or take as a polynomial in, a symbol of")(node)
    return False


def _printed_as_stock(node: Expr, printer: Any) -> Any:
    return printer.parenthesize(to_sympy(node), PRECEDENCE["Mul"], True)


def _set(kind: type[Expr], names: str, method: Any) -> None:
    for name in names.split():
        setattr(kind, name, method)


_set(Expr, "_args", property(_arguments))
_set(Expr, "func", property(_rebuilder))
_set(Expr, "_sympystr _sympyrepr", lambda node, _printer: f"({node})")
_set(Expr, "_pythoncode _numpycode _cupycode _mpmathcode _lambdacode", _python_code)
_set(Expr, "_latex _ccode _cxxcode", _printed_as_stock)

for _kind in set(Expr.kinds()) - {Expr, Symbol}:
    _set(_kind, "is_Function", True)  # `sympy.solve` takes anything else for a constant
    _set(_kind, "series", _refusal("expand"))

for _kind in (Polynomial, Monomial):
    _set(_kind, "_eval_expand_basic", _in_stock_algebra)
    _set(_kind, "as_independent", _as_independent)
    for _name in _ALGEBRA.split():
        _set(_kind, _name, _delegated(_name))

for _kind in set(Expr.kinds()) - {Expr, Symbol, Polynomial, Monomial}:
    _set(_kind, "has_free", _has_free)
    _set(_kind, "_eval_derivative", _refusal("differentiate"))
    _set(_kind, "_eval_nseries _eval_as_leading_term", _refusal("expand"))

# `sympy.Max` must see that a comparison of its arguments is open. What sympy wants of its own ones is refused.
_set(Condition, "is_Relational", True)
_set(Condition, "canonical negated lhs rhs", property(_refusal("reason with")))
