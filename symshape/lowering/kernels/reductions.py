"""Reductions and running totals. Narrow floats accumulate in float32."""

from __future__ import annotations

import math
from collections.abc import Callable

import numpy as np

from symshape.lowering.codegen.kernel_lookup import implements
from symshape.lowering.kernels.arrays import Array, xp
from symshape.lowering.kernels.precision import in_working_precision

Reduction = Callable[[Array, tuple[int, ...]], Array]
"""Folds these axes of an array, and keeps them with a size of 1."""


def _reduce_with(reduction: Reduction, x: Array, axes: Array | None, keepdims: bool, empty_is_noop: bool) -> Array:
    listed = [] if axes is None else axes.ravel().tolist()
    folded = tuple(sorted({axis % x.ndim for axis in listed}) if listed or empty_is_noop else range(x.ndim))
    with np.errstate(divide="ignore", invalid="ignore"):
        y = xp.asarray(reduction(in_working_precision(x), folded)).astype(x.dtype, copy=False)
    return y if keepdims else y.squeeze(folded)


def _sum_over(x: Array, axes: tuple[int, ...]) -> Array:
    return xp.asarray(x.sum(axis=axes, keepdims=True))


def _mean_over(x: Array, axes: tuple[int, ...]) -> Array:
    totals = _sum_over(x, axes)
    count = math.prod(x.shape[axis] for axis in axes)
    # Integers round toward 0, and stay exact beyond float64's 53 bits.
    return xp.sign(totals) * (xp.abs(totals) // max(count, 1)) if x.dtype.kind in "iu" else totals / count


def _extreme_over(x: Array, axes: tuple[int, ...], greatest: bool) -> Array:
    if x.size:
        return xp.asarray((xp.max if greatest else xp.min)(x, axis=axes, keepdims=True))
    low = -math.inf
    high = math.inf
    if x.dtype.kind in "biu":
        low, high = (0, 1) if x.dtype == bool else (np.iinfo(x.dtype).min, np.iinfo(x.dtype).max)
    return xp.full(
        [1 if axis in axes else size for axis, size in enumerate(x.shape)], low if greatest else high, x.dtype
    )


def _as_inexact(x: Array) -> Array:
    return x.astype(np.float64) if x.dtype.kind in "iu" else x


def _log_sum_exp_over(x: Array, axes: tuple[int, ...]) -> Array:
    x = _as_inexact(x)
    peaks = _extreme_over(x, axes, True)
    shifts = xp.where(xp.isfinite(peaks), peaks, 0)
    return xp.asarray(xp.log(_sum_over(xp.exp(x - shifts), axes)) + shifts)


@implements("reduce_sum", host=["axes"], fresh=True)
def reduce_sum(x: Array, axes: Array | None = None, *, keepdims: bool = False, empty_is_noop: bool = False) -> Array:
    return _reduce_with(_sum_over, x, axes, keepdims, empty_is_noop)


@implements("reduce_mean", host=["axes"], fresh=True)
def reduce_mean(x: Array, axes: Array | None = None, *, keepdims: bool = False, empty_is_noop: bool = False) -> Array:
    return _reduce_with(_mean_over, x, axes, keepdims, empty_is_noop)


@implements("reduce_prod", host=["axes"], fresh=True)
def reduce_prod(x: Array, axes: Array | None = None, *, keepdims: bool = False, empty_is_noop: bool = False) -> Array:
    return _reduce_with(lambda v, over: v.prod(axis=over, keepdims=True), x, axes, keepdims, empty_is_noop)


@implements("reduce_max", host=["axes"], fresh=True)
def reduce_max(x: Array, axes: Array | None = None, *, keepdims: bool = False, empty_is_noop: bool = False) -> Array:
    return _reduce_with(lambda v, over: _extreme_over(v, over, True), x, axes, keepdims, empty_is_noop)


@implements("reduce_min", host=["axes"], fresh=True)
def reduce_min(x: Array, axes: Array | None = None, *, keepdims: bool = False, empty_is_noop: bool = False) -> Array:
    return _reduce_with(lambda v, over: _extreme_over(v, over, False), x, axes, keepdims, empty_is_noop)


@implements("reduce_any", host=["axes"], fresh=True)
def reduce_any(x: Array, axes: Array | None = None, *, keepdims: bool = False, empty_is_noop: bool = False) -> Array:
    return reduce_max(x, axes, keepdims=keepdims, empty_is_noop=empty_is_noop)


@implements("reduce_all", host=["axes"], fresh=True)
def reduce_all(x: Array, axes: Array | None = None, *, keepdims: bool = False, empty_is_noop: bool = False) -> Array:
    return reduce_min(x, axes, keepdims=keepdims, empty_is_noop=empty_is_noop)


@implements("reduce_l1", host=["axes"], fresh=True)
def reduce_l1(x: Array, axes: Array | None = None, *, keepdims: bool = False, empty_is_noop: bool = False) -> Array:
    return _reduce_with(lambda v, over: _sum_over(xp.abs(v), over), x, axes, keepdims, empty_is_noop)


@implements("reduce_l2", host=["axes"], fresh=True)
def reduce_l2(x: Array, axes: Array | None = None, *, keepdims: bool = False, empty_is_noop: bool = False) -> Array:
    return _reduce_with(
        lambda v, over: xp.sqrt(_sum_over(xp.square(_as_inexact(v)), over)), x, axes, keepdims, empty_is_noop
    )


@implements("reduce_sum_square", host=["axes"], fresh=True)
def reduce_sum_square(
    x: Array, axes: Array | None = None, *, keepdims: bool = False, empty_is_noop: bool = False
) -> Array:
    return _reduce_with(lambda v, over: _sum_over(xp.square(v), over), x, axes, keepdims, empty_is_noop)


@implements("reduce_log_sum", host=["axes"], fresh=True)
def reduce_log_sum(
    x: Array, axes: Array | None = None, *, keepdims: bool = False, empty_is_noop: bool = False
) -> Array:
    return _reduce_with(lambda v, over: xp.log(_sum_over(_as_inexact(v), over)), x, axes, keepdims, empty_is_noop)


@implements("reduce_log_sum_exp", host=["axes"], fresh=True)
def reduce_log_sum_exp(
    x: Array, axes: Array | None = None, *, keepdims: bool = False, empty_is_noop: bool = False
) -> Array:
    return _reduce_with(_log_sum_exp_over, x, axes, keepdims, empty_is_noop)


def _position_by(find: Callable[..., Array], x: Array, axis: int, keepdims: bool, last: bool) -> Array:
    source = in_working_precision(x)
    found = find(xp.flip(source, axis) if last else source, axis=axis, keepdims=keepdims)
    return xp.asarray(x.shape[axis] - 1 - found if last else found, dtype=np.int64)


@implements("argmax", fresh=True)
def argmax(x: Array, *, axis: int = 0, keepdims: bool = False, last: bool = False) -> Array:
    return _position_by(xp.argmax, x, axis, keepdims, last)


@implements("argmin", fresh=True)
def argmin(x: Array, *, axis: int = 0, keepdims: bool = False, last: bool = False) -> Array:
    return _position_by(xp.argmin, x, axis, keepdims, last)


def _running(scan: Callable[..., Array], neutral: int, x: Array, axis: int, exclusive: bool, reverse: bool) -> Array:
    lanes = xp.moveaxis(in_working_precision(x), axis, -1)[..., :: -1 if reverse else 1]
    if exclusive:
        lanes = xp.concatenate([xp.full_like(lanes[..., :1], neutral), lanes[..., :-1]], axis=-1)
    totals = scan(lanes, axis=-1, dtype=lanes.dtype)[..., :: -1 if reverse else 1]
    return xp.ascontiguousarray(xp.moveaxis(totals, -1, axis), dtype=x.dtype)


@implements("cumsum", host=["axis"], fresh=True)
def cumsum(x: Array, axis: Array, *, exclusive: bool = False, reverse: bool = False) -> Array:
    return _running(xp.cumsum, 0, x, axis.item(), exclusive, reverse)


@implements("cumprod", host=["axis"], fresh=True)
def cumprod(x: Array, axis: Array, *, exclusive: bool = False, reverse: bool = False) -> Array:
    return _running(xp.cumprod, 1, x, axis.item(), exclusive, reverse)


@implements("logcumsumexp", fresh=True)
def logcumsumexp(x: Array, *, axis: int = 0) -> Array:
    """A scan by doubling, as CuPy's `logaddexp` cannot accumulate."""
    totals = in_working_precision(x).copy()
    lanes = xp.moveaxis(totals, axis, 0)
    reach = 1
    with np.errstate(invalid="ignore"):
        while reach < len(lanes):
            lanes[reach:] = xp.logaddexp(lanes[reach:], lanes[:-reach])
            reach *= 2
    return totals.astype(x.dtype, copy=False)
