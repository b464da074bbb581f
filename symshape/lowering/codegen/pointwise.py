"""How an elementwise op is written inline and fused: as NumPy's ufuncs, and as a CUDA expression."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from symshape.ir import Tensor
from symshape.lowering.codegen.code import Code, Part, call
from symshape.lowering.codegen.spelling import number_code
from symshape.lowering.codegen.values import Value

Ufunc = str | tuple[str, int]
"""A ufunc's name, perhaps with a constant for its last argument."""


class Form(NamedTuple):
    dtypes: tuple[str, ...]
    cuda: str
    """An expression of the operands `{0}`, `{1}` and so on."""
    ufuncs: tuple[Ufunc, ...]
    """The first takes the operands, and each of the others the result so far."""

    def takes(self, operands: Sequence[Value]) -> bool:
        if not all(isinstance(x.type, Tensor) and x.type.layout == "dense" for x in operands):
            return False
        return operands[0].dtype in self.dtypes and all(x.dtype == operands[0].dtype for x in operands)


def on_floats(cuda: str, *ufuncs: Ufunc) -> Form:
    return Form(("float32", "float64"), cuda, ufuncs)


def on_numbers(cuda: str, *ufuncs: Ufunc) -> Form:
    return Form(("float32", "float64", "int32", "int64"), cuda, ufuncs)


def on_bools(cuda: str, *ufuncs: Ufunc) -> Form:
    return Form(("bool",), cuda, ufuncs)


def ufunc_call(xp: str, ufunc: Ufunc, arguments: Sequence[Part], **keywords: Part) -> Code:
    name, *constants = (ufunc,) if isinstance(ufunc, str) else ufunc
    return call(f"{xp}.{name}", *arguments, *map(str, constants), **keywords)


class Pointwise:
    """One use of a form."""

    def __init__(self, op_name: str, form: Form, operands: Sequence[Value], result: Value) -> None:
        self.op_name = op_name
        self.form = form
        self.result = result
        self.arguments = _with_plain_numbers(form, operands)
        self.arrays = [x for x in self.arguments if isinstance(x, Value)]

    def code(self, xp: str, **keywords: Part) -> Code:
        """The keywords go to the last ufunc."""
        arguments: list[Part] = [x.code if isinstance(x, Value) else x.text for x in self.arguments]
        for ufunc in self.form.ufuncs[:-1]:
            arguments = [ufunc_call(xp, ufunc, arguments)]
        return ufunc_call(xp, self.form.ufuncs[-1], arguments, **keywords)


class Number(NamedTuple):
    text: str
    dtype: str | None


def _with_plain_numbers(form: Form, operands: Sequence[Value]) -> list[Value | Number]:
    """Write scalars as Python's numbers, which take their dtype from the array beside them. So one array must stay."""
    arguments = [_plain_number(x) or x for x in operands]
    if all(isinstance(x, Number) for x in arguments):
        return list(operands)
    if getattr(np, str(form.ufuncs[0]), None) is np.clip:  # no true ufunc: it would make a float64 array of a number
        arguments[0] = operands[0]
    return arguments


def _plain_number(x: Value) -> Number | None:
    if x.scalar is None or not math.isfinite(x.scalar) or abs(x.scalar) >= 2**31:
        return None
    return Number(number_code(x.scalar, x.dtype), x.dtype)
