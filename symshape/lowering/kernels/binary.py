"""Ops on the matching elements of tensors that broadcast."""

from typing import Any

import numpy as np

from symshape.lowering.codegen.code import Code, fill
from symshape.lowering.codegen.inline import Use
from symshape.lowering.codegen.kernel_lookup import ANY_DTYPE, implements
from symshape.lowering.codegen.pointwise import on_bools, on_floats, on_numbers
from symshape.lowering.kernels.arrays import Array, xp
from symshape.lowering.kernels.precision import in_working_precision

_CUDA_CLIP = "{0} != {0} ? {0} : {1} != {1} ? {1} : {0} > {2} || {1} > {2} || {2} != {2} ? {2} : {0} < {1} ? {1} : {0}"


def _map_binary(function: Any, x: Array, y: Array) -> Array:
    return xp.asarray(function(in_working_precision(x), in_working_precision(y)), dtype=x.dtype)


def _compare(function: Any, x: Array, y: Array) -> Array:
    return xp.asarray(function(in_working_precision(x), in_working_precision(y)))


@implements("add", fresh=True, pointwise=on_numbers("{0} + {1}", "add"))
def add(x: Array, y: Array) -> Array:
    return _map_binary(xp.add, x, y)


@implements("sub", fresh=True, pointwise=on_numbers("{0} - {1}", "subtract"))
def sub(x: Array, y: Array) -> Array:
    return _map_binary(xp.subtract, x, y)


@implements("mul", fresh=True, pointwise=on_numbers("{0} * {1}", "multiply"))
def mul(x: Array, y: Array) -> Array:
    return _map_binary(xp.multiply, x, y)


@implements("floor_div", fresh=True)
def floor_div(x: Array, y: Array) -> Array:
    return _map_binary(xp.floor_divide, x, y)


@implements("mod", fresh=True)
def mod(x: Array, y: Array) -> Array:
    return _map_binary(xp.mod, x, y)


@implements("fmod", fresh=True)
def fmod(x: Array, y: Array) -> Array:
    return _map_binary(xp.fmod, x, y)


@implements("minimum", fresh=True, pointwise=on_numbers("{0} < {1} || {0} != {0} ? {0} : {1}", "minimum"))
def minimum(x: Array, y: Array) -> Array:
    return _map_binary(xp.minimum, x, y)


@implements("maximum", fresh=True, pointwise=on_numbers("{0} > {1} || {0} != {0} ? {0} : {1}", "maximum"))
def maximum(x: Array, y: Array) -> Array:
    return _map_binary(xp.maximum, x, y)


@implements("logical_and", fresh=True, pointwise=on_bools("{0} && {1}", "logical_and"))
def logical_and(x: Array, y: Array) -> Array:
    return _map_binary(xp.logical_and, x, y)


@implements("logical_or", fresh=True, pointwise=on_bools("{0} || {1}", "logical_or"))
def logical_or(x: Array, y: Array) -> Array:
    return _map_binary(xp.logical_or, x, y)


@implements("logical_xor", fresh=True, pointwise=on_bools("{0} != {1}", "logical_xor"))
def logical_xor(x: Array, y: Array) -> Array:
    return _map_binary(xp.logical_xor, x, y)


@implements("bitwise_and", fresh=True)
def bitwise_and(x: Array, y: Array) -> Array:
    return _map_binary(xp.bitwise_and, x, y)


@implements("bitwise_or", fresh=True)
def bitwise_or(x: Array, y: Array) -> Array:
    return _map_binary(xp.bitwise_or, x, y)


@implements("bitwise_xor", fresh=True)
def bitwise_xor(x: Array, y: Array) -> Array:
    return _map_binary(xp.bitwise_xor, x, y)


@implements("equal", fresh=True, extra_dtypes=["object"], pointwise=on_numbers("{0} == {1}", "equal"))
def equal(x: Array, y: Array) -> Array:
    return _compare(xp.equal, x, y)


@implements("not_equal", fresh=True, extra_dtypes=["object"], pointwise=on_numbers("{0} != {1}", "not_equal"))
def not_equal(x: Array, y: Array) -> Array:
    return _compare(xp.not_equal, x, y)


@implements("less", fresh=True, pointwise=on_numbers("{0} < {1}", "less"))
def less(x: Array, y: Array) -> Array:
    return _compare(xp.less, x, y)


@implements("less_equal", fresh=True, pointwise=on_numbers("{0} <= {1}", "less_equal"))
def less_equal(x: Array, y: Array) -> Array:
    return _compare(xp.less_equal, x, y)


@implements("greater", fresh=True, pointwise=on_numbers("{0} > {1}", "greater"))
def greater(x: Array, y: Array) -> Array:
    return _compare(xp.greater, x, y)


@implements("greater_equal", fresh=True, pointwise=on_numbers("{0} >= {1}", "greater_equal"))
def greater_equal(x: Array, y: Array) -> Array:
    return _compare(xp.greater_equal, x, y)


@implements("div", fresh=True, pointwise=on_floats("{0} / {1}", "divide"))
def div(x: Array, y: Array) -> Array:
    if x.dtype.kind not in "iu":
        return _map_binary(xp.divide, x, y)
    return xp.asarray((x - fmod(x, y)) // y)


@implements("pow", fresh=True, pointwise=on_floats("pow({0}, {1})", "power"))
def pow_(x: Array, y: Array) -> Array:
    if x.dtype.kind not in "iu" or y.dtype.kind not in "iu":
        return _map_binary(xp.power, x, y)
    # A negative power rounds toward 0, which leaves something only of 1 and -1. Unsigned powers wrap as signed ones do.
    powers = xp.power(x.astype(np.uint64), xp.where(y < 0, y % 2, y).astype(np.uint64))
    return xp.where((y < 0) & (xp.abs(x) != 1), 0, powers).astype(x.dtype)


@implements("shift_left", fresh=True)
def shift_left(x: Array, y: Array) -> Array:
    return xp.where(_is_within_width(y), xp.left_shift(x, y), xp.zeros((), x.dtype))


@implements("shift_right", fresh=True)
def shift_right(x: Array, y: Array) -> Array:
    return xp.where(_is_within_width(y), xp.right_shift(x, y), -(x < 0).astype(x.dtype))


def _is_within_width(shift: Array) -> Array:
    """CUDA leaves other shifts undefined."""
    return (shift >= 0) & (shift < 8 * shift.itemsize)


def _inline_where(use: Use) -> Code | None:
    if use.result.dtype in (None, "bfloat16"):
        return None
    return fill("{}.where({})", use.xp, use.listed_operands)


@implements("where", fresh=True, extra_dtypes=ANY_DTYPE, inline_copy=_inline_where)
def where(condition: Array, x: Array, y: Array) -> Array:
    """CuPy's `where` widens bfloat16."""
    return xp.where(condition, x, y).astype(x.dtype, copy=False)


@implements("clip", pointwise=on_numbers(_CUDA_CLIP, "clip"))
def clip(x: Array, low: Array | None = None, high: Array | None = None) -> Array:
    if low is not None:
        x = maximum(x, low)
    return x if high is None else minimum(x, high)


@implements("broadcast_tensors", read_only=True, extra_dtypes=ANY_DTYPE)
def broadcast_tensors(*xs: Array) -> list[Array]:
    shape = np.broadcast_shapes(*(x.shape for x in xs))
    return [xp.broadcast_to(x, shape) for x in xs]
