"""Kernels of windows whose geometry is computed."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

from symshape.lowering.codegen.kernel_lookup import implements
from symshape.lowering.kernels.arrays import Array, xp
from symshape.lowering.kernels.convolution import conv
from symshape.lowering.kernels.precision import in_working_precision
from symshape.lowering.kernels.windows import WindowAxis, window_span, window_view

MOST_TAPS_IN_TURN = 16
"""Up to here a pass for each tap is faster than a reduction over a strided view."""


def _plan_sliding(
    sizes: Sequence[int],
    window: Sequence[int],
    stride: Sequence[int],
    dilation: Sequence[int],
    spacing: Sequence[int],
    padding: Array,
) -> list[WindowAxis]:
    """Each axis's size is the one that it has when it is spread out."""
    if min([1, *window, *stride, *dilation, *spacing]) < 1:
        raise ValueError("a window's sizes, strides, dilations and spacings must be at least 1")
    plan = []
    for size, taps, step, gap, space, pads in zip(
        sizes, window, stride, dilation, spacing, padding.tolist(), strict=True
    ):
        spread = max((size - 1) * space + 1, 0)
        count = max((spread + sum(pads) - window_span(taps, gap)) // step + 1, 0)
        plan.append(WindowAxis(spread, taps, step, gap, pads[0], pads[1], count))
    return plan


def _spread_for_windows(x: Array, plan: Sequence[WindowAxis], spacing: Sequence[int], fill: Array | float) -> Array:
    """Spread, pad and crop the trailing axes to what the windows cover. Gives a view if nothing is to be filled in."""
    lead = x.ndim - len(plan)
    sources = [slice(None)] * lead
    targets = [slice(None)] * lead
    for axis, size, space in zip(plan, x.shape[lead:], spacing, strict=True):
        # The element `i` lands on `before + i * space`, which must lie in `[0, reach)`.
        first = max(-(axis.before // space), 0)
        stop = max(min(-((axis.before - axis.reach) // space), size), first)
        sources.append(slice(first, stop))
        targets.append(slice(axis.before + first * space, axis.before + stop * space, space))
    kept = xp.asarray(x[tuple(sources)])
    shape = (*x.shape[:lead], *(axis.reach for axis in plan))
    if kept.shape == shape:
        return kept
    spread = xp.full(shape, fill, x.dtype)
    spread[tuple(targets)] = kept
    return spread


def _neutral_element(reduction: str, x: Array) -> float:
    if reduction in ("add", "mul"):
        return int(reduction == "mul")
    if x.dtype == bool:
        return reduction == "min"
    if x.dtype.kind in "iu":
        return np.iinfo(x.dtype).max if reduction == "min" else np.iinfo(x.dtype).min
    return math.inf if reduction == "min" else -math.inf


@implements("reduce_window", host=["window", "stride", "dilation", "spacing", "padding"], fresh=True)
def reduce_window(
    x: Array, window: Array, stride: Array, dilation: Array, spacing: Array, padding: Array, *, reduction: str = "add"
) -> Array:
    """A box is reduced one axis at a time."""
    plan = _plan_sliding(x.shape, window.tolist(), stride.tolist(), dilation.tolist(), spacing.tolist(), padding)
    shape = tuple(axis.windows for axis in plan)
    if 0 in shape:
        return xp.empty(shape, x.dtype)
    y = in_working_precision(x)
    for position, (axis, space) in enumerate(zip(plan, spacing.tolist(), strict=True)):
        y = _reduce_last_axis(y.swapaxes(position, -1), axis, space, reduction).swapaxes(position, -1)
    return y.astype(x.dtype, copy=all(axis.taps == 1 for axis in plan))


def _reduce_last_axis(x: Array, axis: WindowAxis, spacing: int, reduction: str) -> Array:
    if axis.taps == axis.size > 1 and axis.stride == axis.dilation == spacing == 1:
        if (axis.before, axis.after) == (axis.size - 1, 0):
            return _running_totals(x, reduction)
        if (axis.before, axis.after) == (0, axis.size - 1):
            return _running_totals(x[..., ::-1], reduction)[..., ::-1]
    taps = window_view(_spread_for_windows(x, [axis], [spacing], _neutral_element(reduction, x)), [axis])
    if axis.taps > MOST_TAPS_IN_TURN:
        reduce = getattr(xp, {"add": "sum", "mul": "prod"}.get(reduction, reduction))
        return xp.asarray(reduce(taps, axis=-2), x.dtype)
    totals = taps[..., 0, :]
    for tap in range(1, axis.taps):
        totals = _combined_by(reduction, totals, taps[..., tap, :])
    return totals


def _combined_by(reduction: str, a: Array, b: Array) -> Array:
    combined: Array = getattr(xp, {"mul": "multiply", "max": "maximum", "min": "minimum"}.get(reduction, reduction))(
        a, b
    )
    return combined


def _running_totals(x: Array, reduction: str) -> Array:
    """Extremes are scanned by doubling, as CuPy's `maximum` cannot accumulate."""
    if reduction in ("add", "mul"):
        return (xp.cumsum if reduction == "add" else xp.cumprod)(x, axis=-1).astype(x.dtype, copy=False)
    totals = x.copy()
    reach = 1
    while reach < x.shape[-1]:
        totals[..., reach:] = _combined_by(reduction, totals[..., reach:], totals[..., :-reach])
        reach *= 2
    return totals


@implements("unfold_windows", host=["window", "stride", "dilation", "spacing", "padding"], fresh=True)
def unfold_windows(
    x: Array, fill: Array, window: Array, stride: Array, dilation: Array, spacing: Array, padding: Array
) -> Array:
    plan = _plan_sliding(x.shape, window.tolist(), stride.tolist(), dilation.tolist(), spacing.tolist(), padding)
    shape = (math.prod(window.tolist()), *(axis.windows for axis in plan))
    if 0 in shape:
        return xp.empty(shape, x.dtype)
    return window_view(_spread_for_windows(x, plan, spacing.tolist(), fill), plan).copy().reshape(shape)


@implements("conv_general", host=["padding"], fresh=True)
def conv_general(
    x: Array,
    weight: Array,
    padding: Array,
    *,
    stride: Sequence[int] = (),
    dilation: Sequence[int] = (),
    spacing: Sequence[int] = (),
    groups: int = 1,
    batch_groups: int = 1,
) -> Array:
    batch = len(x) // batch_groups
    channels, *sizes = x.shape[1:]
    ones = (1,) * len(sizes)
    plan = _plan_sliding(sizes, weight.shape[2:], stride or ones, dilation or ones, spacing or ones, padding)
    shape = (batch, len(weight), *(axis.windows for axis in plan))
    if 0 in shape:
        return xp.empty(shape, x.dtype)
    if batch_groups > 1:
        x = x.reshape(batch_groups, batch, channels, *sizes).swapaxes(0, 1)
        x = x.reshape(batch, batch_groups * channels, *sizes)
        groups = batch_groups
    if not sizes:
        return conv(x[..., None], weight[..., None], groups=groups)[..., 0]
    return conv(
        _spread_for_windows(x, plan, spacing or ones, 0), weight, stride=stride, dilation=dilation, groups=groups
    )
