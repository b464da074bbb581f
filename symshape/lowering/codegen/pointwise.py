"""The elementwise ops that are written inline and can be fused, each as NumPy ufuncs and as a CUDA expression."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

from symshape.ir import Tensor
from symshape.lowering.codegen.spelling import number_code
from symshape.lowering.codegen.statements import Value

_FLOATS = frozenset({"float32", "float64"})
_NUMBERS = _FLOATS | {"int32", "int64"}
_BOOL = frozenset({"bool"})

_CUDA_CLIP = "{0} != {0} ? {0} : {1} != {1} ? {1} : {0} > {2} || {1} > {2} || {2} != {2} ? {2} : {0} < {1} ? {1} : {0}"


class Form(NamedTuple):
    dtypes: frozenset[str]
    cuda: str
    ufuncs: tuple[str, ...]
    """Calls without their closing bracket. After the first, `{0}` is the result so far."""

    @property
    def arity(self) -> int:
        return self.ufuncs[0].count("{")


def _unary(dtypes: frozenset[str], cuda: str, ufunc: str) -> Form:
    return Form(dtypes, f"{cuda}({{0}})", (f"{ufunc}({{0}}",))


def _binary(dtypes: frozenset[str], cuda: str, ufunc: str) -> Form:
    return Form(dtypes, cuda if "{" in cuda else f"{{0}} {cuda} {{1}}", (f"{ufunc}({{0}}, {{1}}",))


FORMS = {
    "add": _binary(_NUMBERS, "+", "add"),
    "sub": _binary(_NUMBERS, "-", "subtract"),
    "mul": _binary(_NUMBERS, "*", "multiply"),
    "div": _binary(_FLOATS, "/", "divide"),
    "pow": _binary(_FLOATS, "pow({0}, {1})", "power"),
    "minimum": _binary(_NUMBERS, "{0} < {1} || {0} != {0} ? {0} : {1}", "minimum"),
    "maximum": _binary(_NUMBERS, "{0} > {1} || {0} != {0} ? {0} : {1}", "maximum"),
    "clip": Form(_NUMBERS, _CUDA_CLIP, ("clip({0}, {1}, {2}",)),
    "equal": _binary(_NUMBERS, "==", "equal"),
    "not_equal": _binary(_NUMBERS, "!=", "not_equal"),
    "less": _binary(_NUMBERS, "<", "less"),
    "less_equal": _binary(_NUMBERS, "<=", "less_equal"),
    "greater": _binary(_NUMBERS, ">", "greater"),
    "greater_equal": _binary(_NUMBERS, ">=", "greater_equal"),
    "logical_and": _binary(_BOOL, "&&", "logical_and"),
    "logical_or": _binary(_BOOL, "||", "logical_or"),
    "logical_xor": _binary(_BOOL, "!=", "logical_xor"),
    "logical_not": _unary(_BOOL, "!", "logical_not"),
    "neg": _unary(_NUMBERS, "-", "negative"),
    "abs": _unary(_FLOATS, "fabs", "abs"),
    "round": _unary(_FLOATS, "rint", "rint"),
    "square": Form(_NUMBERS, "{0} * {0}", ("square({0}",)),
    "relu": Form(_NUMBERS, "{0} < 0 ? 0 : {0}", ("maximum({0}, 0",)),
    "isnan": Form(_FLOATS, "{0} != {0}", ("isnan({0}",)),
    "reciprocal": Form(_FLOATS, "1 / {0}", ("reciprocal({0}",)),
    "rsqrt": Form(_FLOATS, "1 / sqrt({0})", ("sqrt({0}", "reciprocal({0}")),
    "sigmoid": Form(_FLOATS, "1 / (1 + exp(-{0}))", ("negative({0}", "exp({0}", "add({0}, 1", "reciprocal({0}")),
    **{
        name: _unary(_FLOATS, name, name)
        for name in ("floor", "ceil", "sqrt", "exp", "expm1", "log", "log1p", "sin", "cos", "tan", "tanh")
    },
}


def is_pointwise(op: str, operands: Sequence[Value]) -> bool:
    if op not in FORMS or len(operands) != FORMS[op].arity:
        return False
    if not all(isinstance(x.type, Tensor) and x.type.layout == "dense" for x in operands):
        return False
    return operands[0].dtype in FORMS[op].dtypes and all(x.dtype == operands[0].dtype for x in operands)


def plain_numbers(operands: Sequence[Value]) -> list[str | None]:
    """Spell the operands that can be Python numbers, which take their dtype from the array beside them."""
    usable = [x.scalar is not None and math.isfinite(x.scalar) and abs(x.scalar) < 2**31 for x in operands]
    if len(operands) == FORMS["clip"].arity:
        usable[0] = False  # clip is no ufunc, and would make a float64 array of it
    return [
        number_code(x.scalar, x.dtype) if x.scalar is not None and is_usable and not all(usable) else None
        for x, is_usable in zip(operands, usable, strict=True)
    ]
