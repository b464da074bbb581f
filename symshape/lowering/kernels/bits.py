"""Kernels that read a tensor's bits in another way."""

from __future__ import annotations

import numpy as np

from symshape.lowering.codegen.kernel_lookup import implements
from symshape.lowering.kernels.arrays import Array, xp


@implements("bit_cast", extra_dtypes=["float8"])
def bit_cast(x: Array, *, dtype: str) -> Array:
    return x.view(dtype)


@implements("pack")
def pack(x: Array, *, radix: int, group_size: int = 1, axis: int = -1, dtype: str = "uint8") -> Array:
    groups = _from_digits(xp.moveaxis(x, axis, -1), radix, group_size)
    stream = _to_digits(groups, 2, (radix**group_size - 1).bit_length())
    return xp.moveaxis(_from_digits(stream, 2, 8 * np.dtype(dtype).itemsize), -1, axis).astype(dtype)


@implements("unpack", host=["count"])
def unpack(x: Array, count: Array, *, radix: int, group_size: int = 1, axis: int = -1) -> Array:
    stream = _to_digits(xp.moveaxis(x, axis, -1).astype(np.int64), 2, 8 * x.dtype.itemsize)
    codes = _to_digits(_from_digits(stream, 2, (radix**group_size - 1).bit_length()), radix, group_size)
    if not 0 <= count.item() <= codes.shape[-1]:
        raise ValueError(f"{x.shape[axis]} words do not hold {count.item()} codes")
    return xp.moveaxis(codes[..., : count.item()], -1, axis)


def _from_digits(digits: Array, radix: int, length: int) -> Array:
    """Read each run of digits along the last axis as a number, least digit first. The last run may be short."""
    numbers = xp.zeros((*digits.shape[:-1], -(-digits.shape[-1] // length)), np.int64)
    for place in range(length):
        column = digits[..., place::length].astype(np.int64)
        numbers[..., : column.shape[-1]] += column * radix**place
    return numbers


def _to_digits(numbers: Array, radix: int, length: int) -> Array:
    digits = xp.empty((*numbers.shape[:-1], numbers.shape[-1] * length), np.uint8)
    for place in range(length):
        digits[..., place::length] = numbers // radix**place % radix
    return digits
