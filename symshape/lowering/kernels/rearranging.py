"""Kernels that move elements within and between axes."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

from symshape.lowering.codegen.kernel_lookup import ANY_DTYPE, implements
from symshape.lowering.kernels.arrays import Array, xp
from symshape.lowering.kernels.windows import pad_for_windows, plan_windows, unpadded_part, window_view


@implements("roll", host=["shifts"], extra_dtypes=ANY_DTYPE)
def roll(x: Array, shifts: Array, *, axes: Sequence[int] | None = None) -> Array:
    if axes is None:
        return xp.roll(x.ravel(), shifts.item()).reshape(x.shape)
    return xp.roll(x, tuple(shifts.ravel().tolist()), tuple(axes))


@implements("reverse_sequence", host=["lengths"], extra_dtypes=ANY_DTYPE)
def reverse_sequence(x: Array, lengths: Array, *, batch_axis: int = 1, time_axis: int = 0) -> Array:
    sequences = xp.moveaxis(x, (batch_axis, time_axis), (0, 1))
    steps = np.arange(sequences.shape[1])
    ends = lengths[:, None]
    if ((ends < 0) | (ends > steps.size)).any():
        raise ValueError(f"a sequence's length must be from 0 to {steps.size}")
    sources = xp.asarray(np.where(steps < ends, ends - 1 - steps, steps))
    reordered: Array = sequences[xp.arange(len(lengths))[:, None], sources]
    return xp.moveaxis(reordered, (0, 1), (batch_axis, time_axis))


@implements("depth_to_space", extra_dtypes=ANY_DTYPE)
def depth_to_space(x: Array, *, block: int, order: str = "DCR") -> Array:
    batch, channels, height, width = x.shape
    depth = channels // block**2
    if order == "DCR":
        blocks = x.reshape(batch, block, block, depth, height, width).transpose(0, 3, 4, 1, 5, 2)
    else:
        blocks = x.reshape(batch, depth, block, block, height, width).transpose(0, 1, 4, 2, 5, 3)
    return blocks.reshape(batch, depth, height * block, width * block)


@implements("space_to_depth", extra_dtypes=ANY_DTYPE)
def space_to_depth(x: Array, *, block: int, order: str = "DCR") -> Array:
    batch, channels, height, width = x.shape
    blocks = x.reshape(batch, channels, height // block, block, width // block, block)
    moved = blocks.transpose((0, 3, 5, 1, 2, 4) if order == "DCR" else (0, 1, 3, 5, 2, 4))
    return moved.reshape(batch, channels * block**2, height // block, width // block)


@implements("center_crop_pad", host=["sizes"], fresh=True)
def center_crop_pad(x: Array, sizes: Array, *, axes: Sequence[int] | None = None) -> Array:
    shape = list(x.shape)
    for axis, size in zip(range(x.ndim) if axes is None else axes, sizes.ravel().tolist(), strict=True):
        shape[axis] = size
    result = xp.zeros(shape, x.dtype)
    result[_central_part(shape, x.shape)] = x[_central_part(x.shape, shape)]
    return result


def _central_part(shape: Sequence[int], at_most: Sequence[int]) -> tuple[slice, ...]:
    margins = (max(size - most, 0) // 2 for size, most in zip(shape, at_most, strict=True))
    return tuple(slice(margin, margin + most) for margin, most in zip(margins, at_most, strict=True))


@implements("col2im", host=["image_shape", "block_shape"])
def col2im(
    x: Array,
    image_shape: Array,
    block_shape: Array,
    *,
    stride: Sequence[int] = (),
    padding: Sequence[int] = (),
    dilation: Sequence[int] = (),
) -> Array:
    image = image_shape.ravel().tolist()
    block = block_shape.ravel().tolist()
    plan = plan_windows(image, block, stride, padding, dilation)
    padded = pad_for_windows(xp.zeros((x.shape[0], x.shape[1] // math.prod(block), *image), x.dtype), plan)
    windows = window_view(padded, plan)
    blocks = x.reshape(windows.shape)
    for tap in np.ndindex(*block):  # one tap's windows never overlap
        windows[:, :, *tap] += blocks[:, :, *tap]
    return unpadded_part(padded, plan)


@implements("im2col")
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
