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

DEPTHWISE_MOST_POINTS = 1000
DEPTHWISE_MOST_WIDTH = 32
"""Larger planes and longer rows unfold in less time than they take to transpose."""

DEPTHWISE_BLOCK_VALUES = 1 << 17
"""The size of a block of images, which should stay in cache between its two transposes."""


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
    """Whether there are many channels with a filter each, and small planes."""
    groups, channels = source.shape[:2]
    if channels != 1 or len(weight) != groups or groups < DEPTHWISE_LEAST_CHANNELS:
        return False
    if not plan or any(axis.before < 0 for axis in plan):
        return False
    points = math.prod(axis.size for axis in plan)
    return points <= DEPTHWISE_MOST_POINTS and plan[-1].size <= DEPTHWISE_MOST_WIDTH


def conv_depthwise(source: Array, weight: Array, plan: Sequence[WindowAxis], target: Array) -> None:
    """Pad into a buffer that has the channels last in memory, so that `einsum` runs along them."""
    channels, _, batch = source.shape[:3]
    extents = [max(axis.reach, axis.before + axis.size) for axis in plan]
    step = max(DEPTHWISE_BLOCK_VALUES // max(channels * math.prod(extents), 1), 1)
    buffer = xp.moveaxis(xp.zeros((min(step, batch), *extents, channels), source.dtype), -1, 0)
    filters = xp.ascontiguousarray(xp.moveaxis(weight[:, 0], 0, -1))

    # For `einsum`, the axes are numbered: channel, image, taps, windows.
    taps = range(2, 2 + len(plan))
    windows = range(taps.stop, taps.stop + len(plan))
    for first in range(0, batch, step):
        images = source[:, 0, first : first + step]
        padded = buffer[:, : images.shape[1]]
        unpadded_part(padded, plan)[...] = images
        sums = xp.einsum(window_view(padded, plan), [0, 1, *taps, *windows], filters, [*taps, 0], [0, 1, *windows])
        target[:, 0, first : first + step] = sums
