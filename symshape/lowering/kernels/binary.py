"""Ops on the matching elements of tensors that broadcast."""

from typing import Any

import numpy as np

from symshape.lowering.kernels.arrays import Array, Fresh, ReadOnly, also_takes, xp
from symshape.lowering.kernels.precision import in_working_precision


def _map_binary(function: Any, x: Array, y: Array) -> Fresh:
    return xp.asarray(function(in_working_precision(x), in_working_precision(y)), dtype=x.dtype)


def _compare(function: Any, x: Array, y: Array) -> Fresh:
    return xp.asarray(function(in_working_precision(x), in_working_precision(y)))


def add(x: Array, y: Array) -> Fresh:
    return _map_binary(xp.add, x, y)


def sub(x: Array, y: Array) -> Fresh:
    return _map_binary(xp.subtract, x, y)


def mul(x: Array, y: Array) -> Fresh:
    return _map_binary(xp.multiply, x, y)


def floor_div(x: Array, y: Array) -> Fresh:
    return _map_binary(xp.floor_divide, x, y)


def mod(x: Array, y: Array) -> Fresh:
    return _map_binary(xp.mod, x, y)


def fmod(x: Array, y: Array) -> Fresh:
    return _map_binary(xp.fmod, x, y)


def minimum(x: Array, y: Array) -> Fresh:
    return _map_binary(xp.minimum, x, y)


def maximum(x: Array, y: Array) -> Fresh:
    return _map_binary(xp.maximum, x, y)


def logical_and(x: Array, y: Array) -> Fresh:
    return _map_binary(xp.logical_and, x, y)


def logical_or(x: Array, y: Array) -> Fresh:
    return _map_binary(xp.logical_or, x, y)


def logical_xor(x: Array, y: Array) -> Fresh:
    return _map_binary(xp.logical_xor, x, y)


def bitwise_and(x: Array, y: Array) -> Fresh:
    return _map_binary(xp.bitwise_and, x, y)


def bitwise_or(x: Array, y: Array) -> Fresh:
    return _map_binary(xp.bitwise_or, x, y)


def bitwise_xor(x: Array, y: Array) -> Fresh:
    return _map_binary(xp.bitwise_xor, x, y)


@also_takes("object")
def equal(x: Array, y: Array) -> Fresh:
    return _compare(xp.equal, x, y)


@also_takes("object")
def not_equal(x: Array, y: Array) -> Fresh:
    return _compare(xp.not_equal, x, y)


def less(x: Array, y: Array) -> Fresh:
    return _compare(xp.less, x, y)


def less_equal(x: Array, y: Array) -> Fresh:
    return _compare(xp.less_equal, x, y)


def greater(x: Array, y: Array) -> Fresh:
    return _compare(xp.greater, x, y)


def greater_equal(x: Array, y: Array) -> Fresh:
    return _compare(xp.greater_equal, x, y)


def div(x: Array, y: Array) -> Fresh:
    if x.dtype.kind not in "iu":
        return _map_binary(xp.divide, x, y)
    return xp.asarray((x - xp.fmod(x, y)) // y)


def pow_(x: Array, y: Array) -> Fresh:
    if x.dtype.kind not in "iu" or y.dtype.kind not in "iu":
        return _map_binary(xp.power, x, y)
    # A negative power rounds toward 0, which leaves something only of 1 and -1. Unsigned powers wrap as signed ones do.
    powers = xp.power(x.astype(np.uint64), xp.where(y < 0, y % 2, y).astype(np.uint64))
    return xp.where((y < 0) & (xp.abs(x) != 1), 0, powers).astype(x.dtype)


def shift_left(x: Array, y: Array) -> Fresh:
    return xp.where(_is_within_width(y), xp.left_shift(x, y), xp.zeros((), x.dtype))


def shift_right(x: Array, y: Array) -> Fresh:
    return xp.where(_is_within_width(y), xp.right_shift(x, y), -(x < 0).astype(x.dtype))


def _is_within_width(shift: Array) -> Array:
    """CUDA leaves other shifts undefined."""
    return (shift >= 0) & (shift < 8 * shift.itemsize)


@also_takes("")
def where(condition: Array, x: Array, y: Array) -> Fresh:
    return xp.where(condition, x, y)


def clip(x: Array, low: Array | None = None, high: Array | None = None) -> Array:
    if low is not None:
        x = maximum(x, low)
    return x if high is None else minimum(x, high)


@also_takes("")
def broadcast_tensors(*xs: Array) -> list[ReadOnly]:
    shape = np.broadcast_shapes(*(x.shape for x in xs))
    return [xp.broadcast_to(x, shape) for x in xs]
