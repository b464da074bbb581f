"""Python's operators on dims. They are set here, as they build on everything that builds on the nodes."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import sympy

from symshape.dims import conditions, division, polynomial
from symshape.dims.nodes import Dim, Expr
from symshape.dims.printer import show
from symshape.dims.sympy_conversion import as_dim, as_expr, stock_quotient, stock_remainder
from symshape.errors import InputError

_Build = Callable[[Dim, Dim], Dim]
_Stock = Callable[[Any, Any], Any]


class _Decided(int):
    """A comparison that its form decides. `sympy.Max` asks this of whatever a comparison gives."""

    is_Relational = False


def _arithmetic(build: _Build, stock: _Stock, *, reflected: bool = False) -> Callable[[Expr, Any], Any]:
    """With one of sympy's expressions the result is one too, and stock sympy where it is no dim, as `n/2` is not."""

    def apply(self: Expr, other: Any) -> Any:
        if type(other) is int or isinstance(other, Expr):
            return build(other, self) if reflected else build(self, other)
        operands = (other, self) if reflected else (self, other)
        if not isinstance(other, sympy.Basic):
            return build(*map(as_dim, operands))
        try:
            return as_expr(build(*map(as_dim, operands)))
        except InputError:
            return stock(*operands)

    return apply


def _comparison(build: _Build, stock: _Stock) -> Callable[[Expr, Any], Any]:
    compare = _arithmetic(build, stock)

    def apply(self: Expr, other: Any) -> Any:
        result = compare(self, other)
        return _Decided(result) if isinstance(result, int | sympy.Integer) else result

    return apply


def _stock_difference(a: Any, b: Any) -> Any:
    return sympy.Add(a, sympy.Mul(-1, b))


Expr.__add__ = Expr.__radd__ = _arithmetic(polynomial.add, sympy.Add)
Expr.__mul__ = Expr.__rmul__ = _arithmetic(polynomial.mul, sympy.Mul)
Expr.__sub__ = _arithmetic(polynomial.sub, _stock_difference)
Expr.__rsub__ = _arithmetic(polynomial.sub, _stock_difference, reflected=True)
Expr.__floordiv__ = _arithmetic(division.floordiv, stock_quotient)
Expr.__rfloordiv__ = _arithmetic(division.floordiv, stock_quotient, reflected=True)
Expr.__mod__ = _arithmetic(division.mod, stock_remainder)
Expr.__rmod__ = _arithmetic(division.mod, stock_remainder, reflected=True)
Expr.__pow__ = _arithmetic(polynomial.power, sympy.Pow)
Expr.__lt__ = _comparison(conditions.lt, sympy.Lt)
Expr.__le__ = _comparison(conditions.le, sympy.Le)
Expr.__gt__ = _comparison(conditions.gt, sympy.Gt)
Expr.__ge__ = _comparison(conditions.ge, sympy.Ge)
Expr.__neg__ = lambda self: polynomial.mul(self, -1)
Expr.__format__ = lambda self, style: format(str(self), style)  # type: ignore[method-assign]
Expr.__str__ = Expr.__repr__ = show  # type: ignore[method-assign, assignment]
