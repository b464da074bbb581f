"""The Kronecker product and its gradient."""

import itertools

import numpy as np

from symshape.lowering.codegen.kernel_lookup import implements
from symshape.lowering.kernels.arrays import Array, xp

_KRON_SHORT_LOOP = 64  # below this many values, starting an inner loop costs more than running it
_KRON_LONG_LOOP = 512  # from this many, starting it costs next to nothing
_KRON_BLOCK = 4096  # values too few to be worth rearranging, and enough for a pattern that is reused


def kron_operands(x: Array, y: Array) -> tuple[Array, Array]:
    """Both operands at one rank of at least 1, padded with leading 1s."""
    rank = max(x.ndim, y.ndim, 1)
    return x.reshape((1,) * (rank - x.ndim) + x.shape), y.reshape((1,) * (rank - y.ndim) + y.shape)


def kron_shape(x: Array, y: Array) -> tuple[int, ...]:
    sizes = itertools.zip_longest(reversed(x.shape), reversed(y.shape), fillvalue=1)
    return tuple(m * n for m, n in sizes)[::-1]


def _spread_kron_operands(x: Array, y: Array) -> tuple[Array, Array]:
    """Views that broadcast to `[x0, y0, x1, y1, ...]`."""
    return x[(slice(None), None) * x.ndim], y[(None, slice(None)) * y.ndim]


@implements("kron")
def kron(x: Array, y: Array) -> Array:
    """Plain broadcasting has an inner loop as short as a row of `y`, so a narrow `y` is tiled to lengthen it."""
    shape = kron_shape(x, y)
    x, y = kron_operands(x, y)
    if x.size * y.size > _KRON_BLOCK:
        x_width = x.shape[-1]
        y_width = y.shape[-1]
        x_rows = x.size // x_width
        y_rows = y.size // y_width
        small_period = 1 < y.size < _KRON_SHORT_LOOP and x[0].size * y.size <= _KRON_BLOCK
        if small_period and (y_rows == 1 or x_width * y_width < _KRON_SHORT_LOOP):
            return _kron_by_pattern(x, y)
        if (y_width if y_width > 1 else x_width) >= _KRON_LONG_LOOP:
            return _kron_unbuffered(x, y).reshape(shape)
        # Widening costs 1/x_rows + 1/y_rows of the result, which a loop of middling length repays only if small.
        worth_widening = y_rows > 1 if y_width < _KRON_SHORT_LOOP else min(x_rows, y_rows) >= 4
        if worth_widening and min(x_width, y_width) > 1:
            return _kron_by_rows(x, y).reshape(shape)
    return np.multiply(*_spread_kron_operands(x, y), order="C").reshape(shape)


def _kron_unbuffered(x: Array, y: Array) -> Array:
    """NumPy copies rows into a buffer to lengthen its loop, which for long rows costs more than it saves."""
    with np.errstate():  # restores the buffer size
        np.setbufsize(_KRON_LONG_LOOP)
        return np.multiply(*_spread_kron_operands(x, y), order="C")


def _kron_by_rows(x: Array, y: Array) -> Array:
    """Widen both operands to the result's rows; each row of the result is then the product of two of theirs."""
    left, right = _spread_kron_operands(x, y)
    repeated = left[..., 0].repeat(y.shape[-1], axis=-1)
    tiled = right.repeat(x.shape[-1], axis=-2).reshape(*right.shape[:-2], -1)
    in_place = x.size == x.shape[-1] and tiled.dtype == repeated.dtype  # for one row, `tiled` is as large as the result
    return np.multiply(repeated, tiled, out=tiled if in_place else None, order="C")


def _kron_by_pattern(x: Array, y: Array) -> Array:
    """For a tall `x`: repeat it to the result's shape, then multiply in place by a long, flat tiling of `y`."""
    out = x.astype(np.result_type(x, y), copy=False)
    for axis in reversed(range(y.ndim)):
        if y.shape[axis] > 1:
            out = out.repeat(y.shape[axis], axis=axis)
    pattern = np.tile(y, (_KRON_BLOCK // (x[0].size * y.size), *x.shape[1:])).reshape(-1)
    flat = out.reshape(-1)
    whole = out.size - out.size % pattern.size
    flat[:whole].reshape(-1, pattern.size)[...] *= pattern
    flat[whole:] *= pattern[: out.size - whole]
    return out


@implements("kron_grad")
def kron_grad(x: Array, y: Array, out_grad: Array) -> tuple[Array, Array]:
    """The gradients for `x` and `y`, by batched matrix-vector products that read `out_grad` where it lies."""
    if out_grad.shape != kron_shape(x, y):
        raise ValueError(f"the gradient of kron must have shape {kron_shape(x, y)}, not {out_grad.shape}")
    dtype = np.result_type(x.dtype, y.dtype, out_grad.dtype)
    if dtype.kind not in "iu":
        dtype = np.promote_types(dtype, np.float32)
    left, right = _spread_kron_operands(*kron_operands(x.astype(dtype, copy=False), y.astype(dtype, copy=False)))
    if dtype.kind == "c":
        left = left.conj()
        right = right.conj()
    sizes = tuple(m * n for m, n in zip(left.shape, right.shape, strict=True))
    blocks = out_grad.astype(dtype, copy=False).reshape(sizes)
    batch_rank = len(sizes) - 2
    x_grad = xp.matmul(blocks, right.swapaxes(-1, -2)).sum(axis=tuple(range(1, batch_rank, 2)))
    y_grad = xp.matmul(left.swapaxes(-1, -2), blocks).sum(axis=tuple(range(0, batch_rank, 2)))
    return _as_gradient_of(x, x_grad), _as_gradient_of(y, y_grad)


def _as_gradient_of(operand: Array, gradient: Array) -> Array:
    if operand.dtype.kind != "c":
        gradient = gradient.real
    return gradient.astype(operand.dtype, copy=False).reshape(operand.shape)
