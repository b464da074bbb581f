"""Reading recorded sizes, which are sympy's `srepr`, and guards, which are Python. Both are parsed, and never run.

Floats are followed as fractions: `0.7` is 7/10.
"""

from __future__ import annotations

import ast
from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from functools import reduce
from itertools import pairwise
from typing import NamedTuple

from symshape import dims
from symshape.dims import Dim, Symbol
from symshape.errors import InputError
from symshape.importers.torch.saved import MALFORMED
from symshape.limits import MAX_EXPONENT, MAX_INTEGER_BITS

Sources = Mapping[tuple[str, int | None], Dim]
"""The inputs' sizes, by path and axis. An integer input has no axis."""


class _Number(NamedTuple):
    top: Dim
    bottom: Dim = 1
    """It is taken to be positive, as sizes are."""


def read_formula(text: str, sources: Sources | None = None) -> Dim:
    """Return a size or a condition, with the file's names for its symbols. Only a guard has `sources`."""
    try:
        return _whole(_Reader(sources).read(ast.parse(text.strip(), mode="eval").body))
    except (MemoryError, SyntaxError, *MALFORMED) as error:
        raise InputError(f"cannot read the formula {text!r:.80}: {error}") from None


def _whole(number: _Number) -> Dim:
    if number.bottom != 1:
        raise ValueError("it is no integer")
    return number.top


def _on_integers(function: Callable[..., Dim]) -> Callable[..., _Number]:
    return lambda *numbers: _Number(function(*map(_whole, numbers)))


def _cross_multiplied(function: Callable[[Dim, Dim], Dim]) -> Callable[..., _Number]:
    return lambda a, b: _Number(function(a.top * b.bottom, b.top * a.bottom))


def _on_common_bottom(function: Callable[[Dim, Dim], Dim]) -> Callable[..., _Number]:
    def combine(a: _Number, b: _Number) -> _Number:
        return _Number(function(a.top * b.bottom, b.top * a.bottom), a.bottom * b.bottom)

    return lambda *numbers: reduce(combine, numbers)


def _multiply(*numbers: _Number) -> _Number:
    return _Number(dims.product(number.top for number in numbers), dims.product(number.bottom for number in numbers))


def _divide(a: _Number, b: _Number) -> _Number:
    sign = -1 if isinstance(b.top, int) and b.top < 0 else 1
    return _multiply(a, _Number(sign * b.bottom, sign * b.top))


def _power(base: _Number, exponent: _Number) -> _Number:
    count = _whole(exponent)
    bits = max(part.bit_length() if isinstance(part, int) else 1 for part in base)
    if not isinstance(count, int) or abs(count) > MAX_EXPONENT or abs(count) * bits > MAX_INTEGER_BITS:
        raise ValueError("its exponent is no small constant")
    power = _multiply(*[base] * abs(count))
    return power if count >= 0 else _divide(_Number(1), power)


def _truncate(top: Dim, bottom: Dim) -> Dim:
    return dims.select(dims.ge(top, 0), dims.floordiv(top, bottom), dims.ceildiv(top, bottom))


_SPELLINGS: dict[str, Callable[..., _Number]] = {
    "Add": _on_common_bottom(dims.add),
    "Sub": _on_common_bottom(dims.sub),
    "Mod PythonMod": _on_common_bottom(dims.mod),
    "Max max torch.sym_max": _on_common_bottom(dims.maximum),
    "Min min torch.sym_min": _on_common_bottom(dims.minimum),
    "Mul Mult": _multiply,
    "Div Rational IntTrueDiv FloatTrueDiv": _divide,
    "Pow PowByNatural FloatPow": _power,
    "USub": lambda a: _Number(-a.top, a.bottom),
    "Abs abs": lambda a: _Number(dims.maximum(a.top, -a.top), a.bottom),
    "Integer Float ToFloat Identity UAdd float torch.sym_float cast_symbool_to_symint_guardless": lambda a: a,
    "floor FloorToInt math.floor": lambda a: _Number(dims.floordiv(*a)),
    "ceiling CeilToInt math.ceil": lambda a: _Number(dims.ceildiv(*a)),
    "TruncToInt TruncToFloat int math.trunc torch.sym_int": lambda a: _Number(_truncate(*a)),
    "FloorDiv CleanDiv": _cross_multiplied(dims.floordiv),
    "CeilDiv": _cross_multiplied(dims.ceildiv),
    "Eq": _cross_multiplied(dims.eq),
    "NotEq": _cross_multiplied(dims.ne),
    "Lt": _cross_multiplied(dims.lt),
    "LtE": _cross_multiplied(dims.le),
    "Gt": _cross_multiplied(dims.gt),
    "GtE": _cross_multiplied(dims.ge),
    "And": _on_integers(dims.all_of),
    "Or": _on_integers(dims.any_of),
    "Not torch.sym_not": _on_integers(dims.negate),
    "IfExp torch.sym_ite": _on_integers(dims.select),
}
_FUNCTIONS = {name: function for names, function in _SPELLINGS.items() for name in names.split()}
"""By sympy's and PyTorch's names, and by those that `ast` has for Python's operators."""


class _Reader:
    def __init__(self, sources: Sources | None) -> None:
        self._sources = sources

    def read(self, node: ast.expr) -> _Number:
        match node:
            case ast.Constant(int(number)):
                return _Number(int(number))
            case ast.Constant(float(given)) | ast.Call(ast.Name("Float"), [ast.Constant(str(given))]):
                return _Number(*Fraction(float(given)).limit_denominator(10**9).as_integer_ratio())
            case ast.Name(name) | ast.Call(ast.Name("Symbol"), [ast.Constant(str(name))]) if self._sources is None:
                return _Number(Symbol(name))
            case ast.Subscript(ast.Call(ast.Attribute(tensor, "size"), []), ast.Constant(int(axis))):
                return self._source(tensor, axis)
            case ast.Subscript() | ast.Attribute():
                return self._source(node, None)
            case ast.Call(function, operands):
                return self._apply(ast.unparse(function), operands)
            case ast.BinOp(left, operator, right):
                return self._apply(type(operator).__name__, [left, right])
            case ast.UnaryOp(sign, operand):
                return self._apply(type(sign).__name__, [operand])
            case ast.BoolOp(connective, operands):
                return self._apply(type(connective).__name__, operands)
            case ast.IfExp(test, then, otherwise):
                return self._apply("IfExp", [test, then, otherwise])
            case ast.Compare(first, relations, others):
                links = zip(relations, pairwise([first, *others]), strict=True)
                return _FUNCTIONS["And"](*(self._apply(type(relation).__name__, pair) for relation, pair in links))
        raise ValueError(f"{ast.unparse(node):.40} is no size")

    def _apply(self, name: str, operands: Sequence[ast.expr]) -> _Number:
        if name not in _FUNCTIONS:
            raise ValueError(f"the function {name:.40} is not followed")
        return _FUNCTIONS[name](*map(self.read, operands))

    def _source(self, node: ast.expr, axis: int | None) -> _Number:
        if (size := (self._sources or {}).get((_path(node), axis))) is None:
            raise ValueError(f"{ast.unparse(node):.40} is no input with that size")
        return _Number(size)


def _path(node: ast.expr) -> str:
    match node:
        case ast.Subscript(ast.Name("L"), ast.Constant(str(name))):
            return name
        case ast.Subscript(container, ast.Constant(key)) | ast.Attribute(container, key):
            return f"{_path(container)}_{key!s}"
    return "?"
