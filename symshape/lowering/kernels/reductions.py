"""Reductions and running totals. Narrow floats accumulate in float32."""

from __future__ import annotations

import math
from collections.abc import Callable

import numpy as np

from symshape.lowering.kernels.arrays import Array, Fresh, Host, xp
from symshape.lowering.kernels.precision import in_working_precision

Reduction = Callable[[Array, tuple[int, ...]], Array]
"""Folds these axes of an array, and keeps them with a size of 1."""


def _reduce_with(reduction: Reduction, x: Array, axes: Host | None, keepdims: bool, empty_is_noop: bool) -> Array:
    listed = [] if axes is None else axes.ravel().tolist()
    folded = tuple(sorted({axis % x.ndim for axis in listed}) if listed or empty_is_noop else range(x.ndim))
    with np.errstate(divide="ignore", invalid="ignore"):
        y = xp.asarray(reduction(in_working_precision(x), folded)).astype(x.dtype, copy=False)
    return y if keepdims else y.squeeze(folded)


def _sum_over(x: Array, axes: tuple[int, ...]) -> Array:
    return xp.asarray(x.sum(axis=axes, keepdims=True))


def _mean_over(x: Array, axes: tuple[int, ...]) -> Array:
    totals, count = _sum_over(x, axes), math.prod(x.shape[axis] for axis in axes)
    # Integers round toward 0, and stay exact beyond float64's 53 bits.
    return xp.sign(totals) * (xp.abs(totals) // max(count, 1)) if x.dtype.kind in "iu" else totals / count


def _extreme_over(x: Array, axes: tuple[int, ...], greatest: bool) -> Array:
    if x.size:
        return xp.asarray((xp.max if greatest else xp.min)(x, axis=axes, keepdims=True))
    low, high = -math.inf, math.inf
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


def reduce_sum(x: Array, axes: Host | None = None, *, keepdims: bool = False, empty_is_noop: bool = False) -> Fresh:
    return _reduce_with(_sum_over, x, axes, keepdims, empty_is_noop)


def reduce_mean(x: Array, axes: Host | None = None, *, keepdims: bool = False, empty_is_noop: bool = False) -> Fresh:
    return _reduce_with(_mean_over, x, axes, keepdims, empty_is_noop)


def reduce_prod(x: Array, axes: Host | None = None, *, keepdims: bool = False, empty_is_noop: bool = False) -> Fresh:
    return _reduce_with(lambda v, over: v.prod(axis=over, keepdims=True), x, axes, keepdims, empty_is_noop)


def reduce_max(x: Array, axes: Host | None = None, *, keepdims: bool = False, empty_is_noop: bool = False) -> Fresh:
    return _reduce_with(lambda v, over: _extreme_over(v, over, True), x, axes, keepdims, empty_is_noop)


def reduce_min(x: Array, axes: Host | None = None, *, keepdims: bool = False, empty_is_noop: bool = False) -> Fresh:
    return _reduce_with(lambda v, over: _extreme_over(v, over, False), x, axes, keepdims, empty_is_noop)


def reduce_any(x: Array, axes: Host | None = None, *, keepdims: bool = False, empty_is_noop: bool = False) -> Fresh:
    return reduce_max(x, axes, keepdims=keepdims, empty_is_noop=empty_is_noop)


def reduce_all(x: Array, axes: Host | None = None, *, keepdims: bool = False, empty_is_noop: bool = False) -> Fresh:
    return reduce_min(x, axes, keepdims=keepdims, empty_is_noop=empty_is_noop)


def reduce_l1(x: Array, axes: Host | None = None, *, keepdims: bool = False, empty_is_noop: bool = False) -> Fresh:
    return _reduce_with(lambda v, over: _sum_over(xp.abs(v), over), x, axes, keepdims, empty_is_noop)


def reduce_l2(x: Array, axes: Host | None = None, *, keepdims: bool = False, empty_is_noop: bool = False) -> Fresh:
    return _reduce_with(
        lambda v, over: xp.sqrt(_sum_over(xp.square(_as_inexact(v)), over)), x, axes, keepdims, empty_is_noop
    )


def reduce_sum_square(
    x: Array, axes: Host | None = None, *, keepdims: bool = False, empty_is_noop: bool = False
) -> Fresh:
    return _reduce_with(lambda v, over: _sum_over(xp.square(v), over), x, axes, keepdims, empty_is_noop)


def reduce_log_sum(x: Array, axes: Host | None = None, *, keepdims: bool = False, empty_is_noop: bool = False) -> Fresh:
    return _reduce_with(lambda v, over: xp.log(_sum_over(_as_inexact(v), over)), x, axes, keepdims, empty_is_noop)


def reduce_log_sum_exp(
    x: Array, axes: Host | None = None, *, keepdims: bool = False, empty_is_noop: bool = False
) -> Fresh:
    return _reduce_with(_log_sum_exp_over, x, axes, keepdims, empty_is_noop)


def _position_by(find: Callable[..., Array], x: Array, axis: int, keepdims: bool, last: bool) -> Array:
    source = in_working_precision(x)
    found = find(xp.flip(source, axis) if last else source, axis=axis, keepdims=keepdims)
    return xp.asarray(x.shape[axis] - 1 - found if last else found, dtype=np.int64)


def argmax(x: Array, *, axis: int = 0, keepdims: bool = False, last: bool = False) -> Fresh:
    return _position_by(xp.argmax, x, axis, keepdims, last)


def argmin(x: Array, *, axis: int = 0, keepdims: bool = False, last: bool = False) -> Fresh:
    return _position_by(xp.argmin, x, axis, keepdims, last)


def _running(scan: Callable[..., Array], neutral: int, x: Array, axis: int, exclusive: bool, reverse: bool) -> Array:
    lanes = xp.moveaxis(in_working_precision(x), axis, -1)[..., :: -1 if reverse else 1]
    if exclusive:
        lanes = xp.concatenate([xp.full_like(lanes[..., :1], neutral), lanes[..., :-1]], axis=-1)
    totals = scan(lanes, axis=-1, dtype=lanes.dtype)[..., :: -1 if reverse else 1]
    return xp.ascontiguousarray(xp.moveaxis(totals, -1, axis), dtype=x.dtype)


def cumsum(x: Array, axis: Host, *, exclusive: bool = False, reverse: bool = False) -> Fresh:
    return _running(xp.cumsum, 0, x, axis.item(), exclusive, reverse)


def cumprod(x: Array, axis: Host, *, exclusive: bool = False, reverse: bool = False) -> Fresh:
    return _running(xp.cumprod, 1, x, axis.item(), exclusive, reverse)


def logcumsumexp(x: Array, *, axis: int = 0) -> Fresh:
    """A scan by doubling, as CuPy's `logaddexp` cannot accumulate."""
    totals = in_working_precision(x).copy()
    lanes, reach = xp.moveaxis(totals, axis, 0), 1
    with np.errstate(invalid="ignore"):
        while reach < len(lanes):
            lanes[reach:] = xp.logaddexp(lanes[reach:], lanes[:-reach])
            reach *= 2
    return totals.astype(x.dtype, copy=False)
