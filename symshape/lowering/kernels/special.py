"""The error function and GELU, from plain arithmetic on cache-sized blocks."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence

import numpy as np

from symshape.lowering.codegen.kernel_lookup import implements
from symshape.lowering.kernels.arrays import Array, xp
from symshape.lowering.kernels.precision import in_working_precision

SPECIAL_BLOCK_VALUES = 1 << 16
"""The size of a block, of which the input, the result and two temporaries should stay in cache."""

# A minimax fit of erf(x) / x by a ratio of polynomials in x**2, highest power first. Evaluated in float32 it is within
# 5e-7 of erf, and exactly 1 at the limit.
_ERF_NUMERATOR = (0.05399683, 7.4487715, 97.68587, 1376.2362, 4956.09, 29484.832)
_ERF_DENOMINATOR = (1.0, 30.242966, 389.7177, 2974.1375, 13102.29, 26130.254)
_ERF_SINGLE_LIMIT = 3.8640625

# In float64, a short Taylor series around the nearest point of a table.
_ERF_DOUBLE_LIMIT = 6
_ERF_POINTS_PER_UNIT = 128
_ERF_TAYLOR_TERMS = 7
_ERF_TABLE = np.array([math.erf(i / _ERF_POINTS_PER_UNIT) for i in range(_ERF_DOUBLE_LIMIT * _ERF_POINTS_PER_UNIT + 1)])

# Beyond this either form of GELU is 0 or the identity, in any precision.
_GELU_LIMIT = 10.0


@implements("erf", fresh=True)
def erf(x: Array) -> Array:
    return _map_blocks(_erf_block, x)


@implements("gelu", fresh=True)
def gelu(x: Array, *, approximate: bool = False) -> Array:
    """`x` times the normal distribution function, or times its approximation by tanh."""

    def gelu_block(block: Array, out: Array, first: Array, second: Array) -> None:
        if approximate:
            _gelu_tanh(block, out, first)
        else:
            _erf_block(xp.multiply(block, math.sqrt(0.5), out=out), out, first, second)
        out += 1
        out *= 0.5
        # Without the floor, -inf would meet a factor of 0.
        out *= xp.clip(block, -_GELU_LIMIT, math.inf, out=first)

    return _map_blocks(gelu_block, x)


def _map_blocks(function: Callable[[Array, Array, Array, Array], None], x: Array) -> Array:
    """Call `function(block, out, first, second)` on each block, where the last two are scratch space."""
    values = (x.astype(np.float64) if x.dtype.kind in "iu" else in_working_precision(x)).reshape(-1)
    out = xp.empty(values.shape, values.dtype)
    first, second = xp.empty((2, min(values.size, SPECIAL_BLOCK_VALUES)), values.dtype)
    for start in range(0, values.size, SPECIAL_BLOCK_VALUES):
        block = values[start : start + SPECIAL_BLOCK_VALUES]
        function(block, out[start : start + block.size], first[: block.size], second[: block.size])
    return out.reshape(x.shape).astype(x.dtype, copy=False)


def _gelu_tanh(x: Array, out: Array, scratch: Array) -> None:
    slope = math.sqrt(2 / math.pi)
    xp.clip(x, -_GELU_LIMIT, _GELU_LIMIT, out=out)
    xp.square(out, out=scratch)
    scratch *= 0.044715 * slope
    scratch += slope
    out *= scratch
    xp.tanh(out, out=out)


def _erf_block(x: Array, out: Array, first: Array, second: Array) -> None:
    """`out` may be `x`."""
    if x.dtype == np.float64:
        out[...] = _erf_double(x)
        return
    xp.clip(x, -_ERF_SINGLE_LIMIT, _ERF_SINGLE_LIMIT, out=out)
    squares = xp.square(out, out=first)
    out *= _horner(_ERF_NUMERATOR, squares, second)
    out /= _horner(_ERF_DENOMINATOR, squares, second)
    # Rounding can overshoot by an ulp or two.
    xp.clip(out, -1.0, 1.0, out=out)


def _horner(coefficients: Sequence[float], x: Array, out: Array) -> Array:
    leading, following, *rest = coefficients
    xp.add(x if leading == 1 else xp.multiply(x, leading, out=out), following, out=out)
    for coefficient in rest:
        out *= x
        out += coefficient
    return out


def _erf_double(x: Array) -> Array:
    magnitude = xp.minimum(xp.abs(x), _ERF_DOUBLE_LIMIT)
    # fmin drops NaN, which is no index. It reaches the result through the step.
    index = xp.rint(xp.fmin(magnitude, _ERF_DOUBLE_LIMIT) * _ERF_POINTS_PER_UNIT)
    point = index / _ERF_POINTS_PER_UNIT
    step = magnitude - point
    # The Taylor terms of erf' / erf'(point) follow Hermite's recurrence. Integrating divides each by its order.
    drift = -2 * point * step
    decay = -2 * step * step
    previous = xp.ones_like(x)
    term = drift
    series = 1 + term / 2
    for order in range(2, _ERF_TAYLOR_TERMS):
        previous, term = term, (drift * term + decay * previous) / order
        series += term / (order + 1)
    rise = 2 / math.sqrt(math.pi) * xp.exp(-point * point) * step * series
    return xp.asarray(xp.copysign(xp.asarray(_ERF_TABLE)[index.astype(np.int64)] + rise, x))
