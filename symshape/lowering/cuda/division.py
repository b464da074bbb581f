"""Exact remainders and floored quotients, from the two that CuPy computes exactly: `fmod` of floats, `mod` of integers.

Its `fmod` of integers goes through doubles, and its `mod` and `floor_divide` of floats floor a rounded quotient.
"""

import cupy

from symshape.lowering.kernels.arrays import Array
from symshape.lowering.kernels.precision import in_working_precision


def fmod(x: Array, y: Array) -> Array:
    if x.dtype.kind not in "iu":
        return _narrowed_like(cupy.fmod(in_working_precision(x), in_working_precision(y)), x)
    remainder = cupy.mod(x, y)
    return _narrowed_like(cupy.where(_differs_in_sign(remainder, x), remainder - y, remainder), x)


def mod(x: Array, y: Array) -> Array:
    if x.dtype.kind in "iu":
        return _narrowed_like(cupy.mod(x, y), x)
    divisor = in_working_precision(y)
    remainder = cupy.fmod(in_working_precision(x), divisor)
    remainder = cupy.where(_differs_in_sign(remainder, divisor), remainder + divisor, remainder)
    return _narrowed_like(cupy.copysign(remainder, divisor), x)


def floor_div(x: Array, y: Array) -> Array:
    """Without its remainder the dividend is a multiple of the divisor, so the quotient is nearly whole."""
    if x.dtype.kind in "iu":
        return _narrowed_like(cupy.floor_divide(x, y), x)
    dividend = in_working_precision(x)
    divisor = in_working_precision(y)
    remainder = cupy.fmod(dividend, divisor)
    quotient = (dividend - remainder) / divisor - _differs_in_sign(remainder, divisor)
    whole = cupy.floor(quotient)
    whole = whole + (quotient - whole > 0.5)
    rounded = dividend / divisor
    return _narrowed_like(cupy.where(divisor == 0, rounded, cupy.copysign(whole, rounded)), x)


def _differs_in_sign(remainder: Array, other: Array) -> Array:
    differs: Array = (remainder != 0) & ((remainder < 0) != (other < 0))
    return differs


def _narrowed_like(result: Array, x: Array) -> Array:
    narrowed: Array = cupy.asarray(result, dtype=x.dtype)
    return narrowed
