"""Fitting a tensor to a shape, into a slice, or into sliding blocks."""

from __future__ import annotations

import math
from collections.abc import Sequence

from symshape.lowering.kernels.arrays import Array, Fresh, Host, ReadOnly, xp
from symshape.lowering.kernels.windows import pad_for_windows, plan_windows, window_view


def broadcast_to(x: Array, shape: Host) -> ReadOnly:
    sizes = shape.reshape(-1).tolist()
    kept = [x.shape[axis] if size == -1 else size for axis, size in enumerate(sizes, -len(sizes))]
    return xp.broadcast_to(x, kept)


def squeeze_ones(x: Array, *, axes: Sequence[int]) -> Array:
    return x.squeeze(tuple({axis % x.ndim for axis in axes if x.ndim and x.shape[axis] == 1}))


def set_slice(
    x: Array, value: Array, starts: Host, ends: Host, steps: Host, *, axes: Sequence[int], dropped: Sequence[int] = ()
) -> Fresh:
    indexed = {axis % x.ndim for axis in dropped}
    region: list[slice | int] = [slice(None)] * x.ndim
    for axis, start, end, step in zip(axes, starts.tolist(), ends.tolist(), steps.tolist(), strict=True):
        if step < 0:
            start = max(start, -x.shape[axis])  # as in `slice`, a start before the first element is that element
        region[axis] = start if axis % x.ndim in indexed else slice(start, end, step)
    out = x.copy()
    out[*region, ...] = value
    return out


def im2col(
    x: Array,
    *,
    kernel: Sequence[int],
    stride: Sequence[int] = (),
    padding: Sequence[int] = (),
    dilation: Sequence[int] = (),
) -> Array:
    plan = plan_windows(x.shape[2:], kernel, stride, padding, dilation)
    blocks = window_view(pad_for_windows(x, plan), plan)
    return blocks.reshape(len(x), x.shape[1] * math.prod(kernel), math.prod(axis.windows for axis in plan))
