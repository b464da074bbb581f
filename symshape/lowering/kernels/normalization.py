"""Softmax and the normalisations. Those that work along rows make all their passes over one cached block at a time."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence

import numpy as np

from symshape.lowering.codegen.kernel_lookup import implements
from symshape.lowering.kernels.arrays import Array, xp
from symshape.lowering.kernels.pooling import window_sums
from symshape.lowering.kernels.precision import in_working_precision
from symshape.lowering.kernels.reductions import reduce_mean
from symshape.lowering.kernels.windows import plan_windows

NORM_BLOCK_VALUES = 1 << 17
"""The size of a block of rows, which should stay in cache together with its result."""


@implements("softmax", fresh=True)
def softmax(x: Array, *, axis: int = -1) -> Array:
    lanes = _softmax_lanes(x, axis)
    out = xp.empty(lanes.shape, lanes.dtype)
    for block in _row_blocks(lanes):
        weights = xp.subtract(lanes[block], _lane_maxima(lanes[block]), out=out[block])
        xp.exp(weights, out=weights)
        weights *= 1 / _lane_sums(weights)
    return out.reshape(x.shape).astype(x.dtype, copy=False)


@implements("log_softmax", fresh=True)
def log_softmax(x: Array, *, axis: int = -1) -> Array:
    lanes = _softmax_lanes(x, axis)
    out = xp.empty(lanes.shape, lanes.dtype)
    for block in _row_blocks(lanes):
        shifted = xp.subtract(lanes[block], _lane_maxima(lanes[block]), out=out[block])
        shifted -= xp.log(_lane_sums(xp.exp(shifted)))
    return out.reshape(x.shape).astype(x.dtype, copy=False)


@implements("hardmax", fresh=True)
def hardmax(x: Array, *, axis: int = -1) -> Array:
    """1 at the first maximum along the axis, and 0 elsewhere."""
    if x.size == 0:
        return xp.zeros_like(x)
    lanes = _softmax_lanes(x, axis)
    is_first = xp.arange(lanes.shape[1])[:, None] == xp.argmax(lanes, axis=1)[:, None]
    return xp.asarray(is_first.reshape(x.shape), dtype=x.dtype)


@implements("layer_norm", fresh=True)
def layer_norm(
    x: Array, scale: Array | None = None, bias: Array | None = None, *, axis: int = -1, epsilon: float = 1e-5
) -> tuple[Array, Array, Array]:
    """Standardise over the axes from `axis` on. The mean and the inverse deviation stay in working precision."""
    y, mean, inverse_std = _standardize_rows(_rows_from(x, axis), epsilon)
    kept = (*x.shape[:axis], *(1,) * len(x.shape[axis:]))
    y = _scale_and_shift(y.reshape(x.shape), scale, bias)
    return y.astype(x.dtype, copy=False), mean.reshape(kept), inverse_std.reshape(kept)


@implements("rms_norm", fresh=True)
def rms_norm(x: Array, scale: Array | None = None, *, axis: int = -1, epsilon: float = 1e-5) -> Array:
    rows = _rows_from(x, axis)
    y = xp.empty(rows.shape, rows.dtype)
    for block in _row_blocks(rows):
        xp.multiply(rows[block], _inverse_rms(rows[block], epsilon), out=y[block])
    return _scale_and_shift(y.reshape(x.shape), scale, None).astype(x.dtype, copy=False)


@implements("batch_norm", fresh=True)
def batch_norm(
    x: Array,
    scale: Array,
    bias: Array,
    mean: Array,
    variance: Array,
    *,
    epsilon: float = 1e-5,
    channels_last: bool = False,
) -> Array:
    shape = (-1,) if channels_last else _channel_shape(x)
    scale, bias, mean, variance = (in_working_precision(v).reshape(shape) for v in (scale, bias, mean, variance))
    factor = scale / xp.sqrt(variance + epsilon)
    y: Array = in_working_precision(x) * factor
    y += bias - mean * factor
    return y.astype(x.dtype, copy=False)


@implements("batch_norm_training")
def batch_norm_training(
    x: Array, scale: Array, bias: Array, mean: Array, variance: Array, *, epsilon: float = 1e-5, momentum: float = 0.9
) -> tuple[Array, Array, Array]:
    """Normalise by the batch's own statistics, and blend those into the running mean and variance."""
    source = in_working_precision(x)
    axes = np.array([0, *range(2, x.ndim)])
    batch_mean = reduce_mean(source, axes, keepdims=True)
    centred = source - batch_mean
    batch_variance = reduce_mean(xp.square(centred), axes)

    def blend(running: Array, current: Array) -> Array:
        return xp.asarray(
            momentum * in_working_precision(running) + (1 - momentum) * current.ravel(), dtype=running.dtype
        )

    y = batch_norm(centred, scale, bias, xp.zeros_like(batch_mean), batch_variance, epsilon=epsilon)
    return y.astype(x.dtype, copy=False), blend(mean, batch_mean), blend(variance, batch_variance)


@implements("instance_norm", fresh=True)
def instance_norm(x: Array, scale: Array | None = None, bias: Array | None = None, *, epsilon: float = 1e-5) -> Array:
    return group_norm(x, scale, bias, groups=max(x.shape[1], 1), epsilon=epsilon)


@implements("group_norm", fresh=True)
def group_norm(
    x: Array, scale: Array | None = None, bias: Array | None = None, *, groups: int, epsilon: float = 1e-5
) -> Array:
    """Standardise each group of channels. `scale` and `bias` hold a value per channel, or one per group."""
    if x.size == 0:
        return xp.empty_like(x)
    y, _, _ = _standardize_rows(in_working_precision(x).reshape(x.shape[0] * groups, -1), epsilon)
    scale, bias = (
        None if v is None else xp.repeat(v, x.shape[1] // v.size).reshape(_channel_shape(x)) for v in (scale, bias)
    )
    return _scale_and_shift(y.reshape(x.shape), scale, bias).astype(x.dtype, copy=False)


@implements("lp_norm", fresh=True)
def lp_norm(x: Array, *, axis: int = -1, p: float = 2) -> Array:
    """Divide by the p-norm along the axis. A vector of zeros stays as it is."""
    source = in_working_precision(x)
    norms = xp.sum(xp.abs(source) ** p, axis=axis, keepdims=True) ** (1 / p)
    return xp.asarray(source / xp.where(norms == 0, 1, norms), dtype=x.dtype)


@implements("local_response_norm", fresh=True)
def local_response_norm(x: Array, *, size: int, alpha: float = 1e-4, beta: float = 0.75, bias: float = 1.0) -> Array:
    source = in_working_precision(x)
    planes = source.reshape(*x.shape[:2], math.prod(x.shape[2:]))
    neighbours = plan_windows(planes.shape[1:], (size, 1), (), "same_upper", ())
    energy = window_sums(xp.square(planes), neighbours).reshape(x.shape)
    return xp.asarray(source * (bias + alpha / size * energy) ** -beta, dtype=x.dtype)


@implements("standardize", fresh=True)
def standardize(x: Array, *, axes: Sequence[int], epsilon: float = 1e-9) -> Array:
    source = in_working_precision(x)
    centred = source - reduce_mean(source, np.array(axes), keepdims=True)
    deviation = xp.sqrt(reduce_mean(xp.asarray(centred * centred), np.array(axes), keepdims=True))
    return xp.asarray(centred / (deviation + epsilon), dtype=x.dtype)


def _row_blocks(rows: Array) -> Iterator[slice]:
    if rows.size:
        step = max(NORM_BLOCK_VALUES * len(rows) // rows.size, 1)
        yield from (slice(start, start + step) for start in range(0, len(rows), step))


def _rows_from(x: Array, axis: int) -> Array:
    return in_working_precision(x).reshape(math.prod(x.shape[:axis]), math.prod(x.shape[axis:]))


def _softmax_lanes(x: Array, axis: int) -> Array:
    """`x` as `[before, axis, after]`."""
    length, *after = x.shape[axis:]
    return in_working_precision(x).reshape(math.prod(x.shape[:axis]), length, math.prod(after))


def _lane_maxima(lanes: Array) -> Array:
    if lanes.shape[2] > 1:
        return xp.asarray(lanes.max(axis=1, keepdims=True))
    # On short rows argmax costs a fraction of max, whose loop is slow to start.
    rows = lanes[:, :, 0]
    return xp.asarray(rows[xp.arange(len(rows)), rows.argmax(axis=1)][:, None, None])


def _lane_sums(lanes: Array) -> Array:
    if lanes.shape[2] > 1:
        return xp.asarray(lanes.sum(axis=1, keepdims=True))
    return _row_sums(lanes[:, :, 0])[:, :, None]


def _row_sums(rows: Array) -> Array:
    """As a column. A matrix product is several times faster than `sum` on short rows."""
    return xp.asarray(xp.matmul(rows, xp.ones((rows.shape[1], 1), rows.dtype)))


def _inverse_rms(rows: Array, epsilon: float) -> Array:
    squares = xp.matmul(rows[:, None, :], rows[:, :, None])[:, 0]
    return xp.asarray(1 / xp.sqrt(squares / rows.shape[1] + epsilon))


def _standardize_rows(rows: Array, epsilon: float) -> tuple[Array, Array, Array]:
    """The rows at mean 0 and variance 1, with the mean and the inverse deviation that each had."""
    y = xp.empty(rows.shape, rows.dtype)
    mean, inverse_std = (xp.full((len(rows), 1), math.nan, rows.dtype) for _ in range(2))
    for block in _row_blocks(rows):
        mean[block] = _row_sums(rows[block]) / rows.shape[1]
        centred = xp.subtract(rows[block], mean[block], out=y[block])
        inverse_std[block] = _inverse_rms(centred, epsilon)
        centred *= inverse_std[block]
    return y, mean, inverse_std


def _scale_and_shift(y: Array, scale: Array | None, bias: Array | None) -> Array:
    """Update `y` in place."""
    if scale is not None:
        y *= in_working_precision(scale)
    if bias is not None:
        y += in_working_precision(bias)
    return y


def _channel_shape(x: Array) -> tuple[int, ...]:
    """The shape in which one value per channel broadcasts against `[batch, channel, spatial...]`."""
    return (-1, *(1,) * (x.ndim - 2))
