"""Pooling of any rank over `[batch, channel, spatial...]`. Maxima and sums separate, so axes are pooled in turn."""

from __future__ import annotations

import functools
import math
from collections.abc import Callable, Sequence

import numpy as np

from symshape.lowering.codegen.kernel_lookup import Refusal, implements
from symshape.lowering.kernels.arrays import Array, xp
from symshape.lowering.kernels.checks import checked_indices
from symshape.lowering.kernels.precision import in_working_precision
from symshape.lowering.kernels.reductions import reduce_max, reduce_mean
from symshape.lowering.kernels.scattering import store_at
from symshape.lowering.kernels.windows import WindowAxis, explicit_padding, pad_for_windows, plan_windows, window_view


@implements("max_pool", fresh=True)
def max_pool(
    x: Array,
    *,
    kernel: Sequence[int],
    stride: Sequence[int] = (),
    padding: Sequence[int] | str = (),
    dilation: Sequence[int] = (),
    ceil_mode: bool = False,
    onnxruntime: bool = False,
) -> Array:
    plan = plan_windows(x.shape[2:], kernel, stride, padding, dilation, ceil_mode, onnxruntime)
    return _window_maxima(in_working_precision(x), plan).astype(x.dtype, copy=False)


@implements("max_pool_with_indices")
def max_pool_with_indices(
    x: Array,
    *,
    kernel: Sequence[int],
    stride: Sequence[int] = (),
    padding: Sequence[int] | str = (),
    dilation: Sequence[int] = (),
    ceil_mode: bool = False,
    column_major: bool = False,
    onnxruntime: bool = False,
) -> tuple[Array, Array]:
    """The maxima, and where in the flattened input each first occurs. `column_major` orders the spatial axes."""
    sizes = x.shape[2:]
    plan = plan_windows(sizes, kernel, stride, padding, dilation, ceil_mode, onnxruntime)
    source = in_working_precision(x)
    maxima = _window_maxima(source, plan)

    plane = xp.arange(math.prod(sizes), dtype=np.int64)
    numbered = plane.reshape(sizes[::-1]).T if column_major else plane.reshape(sizes)
    places = window_view(pad_for_windows(numbered, plan, -1), plan)
    values = window_view(pad_for_windows(source, plan), plan)
    indices = xp.zeros(maxima.shape, np.int64)
    for tap in reversed(list(np.ndindex(*kernel))):
        candidates = values[:, :, *tap]
        wins = ((candidates == maxima) | xp.isnan(candidates)) & (places[tap] >= 0)
        xp.copyto(indices, places[tap], where=wins)
    planes = xp.arange(x.shape[0] * x.shape[1], dtype=np.int64).reshape(*x.shape[:2], *(1,) * len(sizes))
    indices += planes * plane.size
    return maxima.astype(x.dtype, copy=False), indices


# ONNX leaves open whether ceil mode's overhang counts as padding, and defers to PyTorch, where it does not. PyTorch
# has no dilation, though, and there ONNX's own example and onnxruntime disagree.
@implements(
    "average_pool",
    fresh=True,
    refuses=[
        Refusal(
            "dilation, ceil_mode and count_padding together",
            when=lambda dilation, ceil_mode, count_padding: (
                max(dilation, default=1) > 1 and ceil_mode and count_padding
            ),
        )
    ],
)
def average_pool(
    x: Array,
    *,
    kernel: Sequence[int],
    stride: Sequence[int] = (),
    padding: Sequence[int] | str = (),
    dilation: Sequence[int] = (),
    ceil_mode: bool = False,
    count_padding: bool = False,
    count_overhang: bool = False,
    onnxruntime: bool = False,
) -> Array:
    plan = plan_windows(x.shape[2:], kernel, stride, padding, dilation, ceil_mode, onnxruntime)
    sums = window_sums(in_working_precision(x), plan)
    if count_overhang:
        sums /= math.prod(kernel)
        return sums.astype(x.dtype, copy=False)
    counts = functools.reduce(np.multiply.outer, [_counted_taps(axis, count_padding) for axis in plan])
    sums /= xp.asarray(np.maximum(counts, 1), dtype=sums.dtype)
    return sums.astype(x.dtype, copy=False)


@implements("lp_pool", fresh=True)
def lp_pool(
    x: Array,
    *,
    kernel: Sequence[int],
    stride: Sequence[int] = (),
    padding: Sequence[int] | str = (),
    dilation: Sequence[int] = (),
    ceil_mode: bool = False,
    p: float = 2,
    onnxruntime: bool = False,
) -> Array:
    plan = plan_windows(x.shape[2:], kernel, stride, padding, dilation, ceil_mode, onnxruntime)
    sums = window_sums(xp.abs(in_working_precision(x)) ** p, plan)
    sums **= 1 / p
    return sums.astype(x.dtype, copy=False)


@implements("adaptive_average_pool", fresh=True)
def adaptive_average_pool(x: Array, *, size: Sequence[int]) -> Array:
    return _pool_adaptively(x, size, xp.mean)


@implements("adaptive_max_pool", fresh=True)
def adaptive_max_pool(x: Array, *, size: Sequence[int]) -> Array:
    return _pool_adaptively(x, size, xp.max)


@implements("global_average_pool", fresh=True)
def global_average_pool(x: Array, *, onnxruntime: bool = False) -> Array:
    return reduce_mean(x, np.arange(2, x.ndim), keepdims=True, empty_is_noop=True)


@implements("global_max_pool", fresh=True)
def global_max_pool(x: Array, *, onnxruntime: bool = False) -> Array:
    return reduce_max(x, np.arange(2, x.ndim), keepdims=True, empty_is_noop=True)


@implements("global_lp_pool", fresh=True)
def global_lp_pool(x: Array, *, p: float = 2, onnxruntime: bool = False) -> Array:
    sums = (xp.abs(in_working_precision(x)) ** p).sum(axis=tuple(range(2, x.ndim)), keepdims=True)
    return xp.asarray(sums ** (1 / p), dtype=x.dtype)


@implements("max_unpool", host=["output_shape"], indices="indices", fresh=True)
def max_unpool(
    x: Array,
    indices: Array,
    output_shape: Array | None = None,
    *,
    kernel: Sequence[int],
    stride: Sequence[int] = (),
    padding: Sequence[int] = (),
) -> Array:
    """Put each value at its index in the flattened result, among zeros."""
    if output_shape is None:
        steps = stride or (1,) * len(kernel)
        sizes = (
            (windows - 1) * step + taps - sum(explicit_padding(padding, axis))
            for axis, (windows, taps, step) in enumerate(zip(x.shape[2:], kernel, steps, strict=True))
        )
        shape = [*x.shape[:2], *sizes]
    else:
        shape = [int(size) for size in output_shape]
    out = xp.zeros(shape, x.dtype)
    store_at(out.reshape(-1), (checked_indices(indices.reshape(-1), out.size),), x.reshape(-1))
    return out


def window_sums(x: Array, plan: Sequence[WindowAxis]) -> Array:
    """Sum each window on the trailing axes, into a new array."""
    return _fold_windows(pad_for_windows(x, plan), plan, xp.add, xp.sum)


def _window_maxima(x: Array, plan: Sequence[WindowAxis]) -> Array:
    lowest = np.iinfo(x.dtype).min if x.dtype.kind in "iu" else -math.inf
    return _fold_windows(pad_for_windows(x, plan, lowest), plan, xp.maximum, xp.max)


def _fold_windows(
    padded: Array, plan: Sequence[WindowAxis], combine: Callable[..., Array], reduce: Callable[..., Array]
) -> Array:
    """Fold tap by tap with `combine`, or window by window with `reduce` where that makes the longer loops."""
    folded = padded
    for position, axis in enumerate(plan, start=padded.ndim - len(plan)):
        windows = window_view(xp.moveaxis(folded, position, -1), [axis])
        taps = xp.moveaxis(windows, (-2, -1), (0, position + 1))
        if axis.taps == 1 or axis.taps > 4 * axis.windows:
            folded = reduce(taps, axis=0)
        else:
            folded = combine(taps[0], taps[1])
            for tap in taps[2:]:
                combine(folded, tap, out=folded)
    return folded


def _counted_taps(axis: WindowAxis, count_padding: bool) -> Array:
    """How many taps of each window count towards its mean. Ceil mode's overhang never does."""
    places = np.add.outer(np.arange(axis.windows) * axis.stride, np.arange(axis.taps) * axis.dilation) - axis.before
    low, high = (-axis.before, axis.size + axis.after) if count_padding else (0, axis.size)
    return np.asarray(((low <= places) & (places < high)).sum(axis=1))


def _pool_adaptively(x: Array, size: Sequence[int], reduce: Callable[..., Array]) -> Array:
    pooled = in_working_precision(x)
    if 0 in size:
        return xp.empty((*x.shape[:2], *size), x.dtype)
    if all(bins == 1 for bins in size):
        return reduce(pooled, axis=tuple(range(2, x.ndim)), keepdims=True).astype(x.dtype, copy=False)
    for axis, bins in enumerate(size, start=2):
        length = x.shape[axis]
        lead = (slice(None),) * axis
        spans = (slice(index * length // bins, -(-(index + 1) * length // bins)) for index in range(bins))
        pooled = xp.stack([reduce(pooled[*lead, span], axis=axis) for span in spans], axis=axis)
    return pooled.astype(x.dtype, copy=False)
