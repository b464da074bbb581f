"""The convolutions that are faster without unfolding. Feature maps come as `[group, channel, batch, spatial...]`."""

from __future__ import annotations

import math
from collections.abc import Sequence

from symshape.lowering.kernels.arrays import Array, xp
from symshape.lowering.kernels.windows import WindowAxis, unpadded_part, window_view

POINTWISE_LEAST_POINTS = 128
"""Each image's product packs the weights anew, so a batch of smaller images is better joined into tiles."""

DEPTHWISE_LEAST_CHANNELS = 64
"""The channels are the inner loop, which fewer would not repay."""

DEPTHWISE_MOST_WIDTH = 32
"""Longer rows of windows unfold as fast, and need no transposes."""


def suits_pointwise(source: Array, plan: Sequence[WindowAxis]) -> bool:
    """Whether each window is one point, and each image makes a product of its own."""
    is_pointwise = all(axis.taps == axis.stride == 1 and axis.before == axis.after == 0 for axis in plan)
    return is_pointwise and (source.shape[2] == 1 or math.prod(source.shape[3:]) >= POINTWISE_LEAST_POINTS)


def conv_pointwise(source: Array, weight: Array, out: Array) -> None:
    """`out` is contiguous, as `[batch, filters, spatial...]`."""
    groups, channels, batch = source.shape[:3]
    points = math.prod(source.shape[3:])
    filters = len(weight) // groups
    images = source.reshape(groups, channels, batch, points).transpose(2, 0, 1, 3)
    matrices = weight.reshape(groups, filters, channels)
    xp.matmul(matrices, xp.ascontiguousarray(images), out=out.reshape(batch, groups, filters, points))


def suits_depthwise(source: Array, weight: Array, plan: Sequence[WindowAxis]) -> bool:
    """Whether there are many channels with a filter each, whose rows of windows are short or strided."""
    groups, channels = source.shape[:2]
    if channels != 1 or len(weight) != groups or groups < DEPTHWISE_LEAST_CHANNELS:
        return False
    if not plan or any(axis.before < 0 for axis in plan):
        return False
    return plan[-1].windows <= DEPTHWISE_MOST_WIDTH or plan[-1].stride > 1


def conv_depthwise(source: Array, weight: Array, plan: Sequence[WindowAxis], target: Array) -> None:
    """Pad into a buffer that has the channels last in memory, so that `einsum` runs along them."""
    channels, _, batch = source.shape[:3]
    extents = [max(axis.reach, axis.before + axis.size) for axis in plan]
    padded = xp.moveaxis(xp.zeros((batch, *extents, channels), source.dtype), -1, 0)
    unpadded_part(padded, plan)[...] = source[:, 0]
    filters = xp.ascontiguousarray(xp.moveaxis(weight[:, 0], 0, -1))

    taps = range(2, 2 + len(plan))
    windows = range(taps.stop, taps.stop + len(plan))
    view = window_view(padded, plan)  # its axes are numbered: channel, batch, taps, windows
    target[:, 0] = xp.einsum(view, [0, 1, *taps, *windows], filters, [*taps, 0], [0, 1, *windows])
