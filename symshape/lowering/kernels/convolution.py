"""Dense convolutions of any rank, as matrix products over cache-sized tiles of the unfolded input."""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterator, Sequence

import numpy as np

from symshape.lowering.codegen.kernel_lookup import implements
from symshape.lowering.kernels.arrays import Array, xp
from symshape.lowering.kernels.direct_convolution import (
    conv_depthwise,
    conv_pointwise,
    suits_depthwise,
    suits_pointwise,
)
from symshape.lowering.kernels.precision import in_working_precision
from symshape.lowering.kernels.windows import (
    WindowAxis,
    explicit_padding,
    pad_for_windows,
    plan_windows,
    split_same_padding,
    unpadded_part,
    window_span,
    window_view,
)

CONV_TILE_VALUES = 1 << 17
"""The size of an unfolded tile, which should stay in cache until the matrix product has read it."""

CONV_TILE_LEAST_COLUMNS = 512
"""Each product packs the weights anew, which narrower tiles would not repay."""

CONV_SLAB = (16, 180)
"""The planes, and the most columns of each, that a volume unfolds at a time."""

CONV_SLAB_MOST_WEIGHTS = 1 << 17
"""Slabs are narrow, so a larger weight costs more to pack than they save."""


@implements("conv", fresh=True)
def conv(
    x: Array,
    weight: Array,
    bias: Array | None = None,
    *,
    stride: Sequence[int] = (),
    padding: Sequence[int] | str = (),
    dilation: Sequence[int] = (),
    groups: int = 1,
    channels_last: bool = False,
    onnxruntime: bool = False,
) -> Array:
    """Cross-correlate `x` with a weight of `[filters, channels / groups, taps...]`."""
    source = _grouped_channels(in_working_precision(x), groups, channels_last)
    filters = weight.shape[0]
    rank = x.ndim - 2
    plan = plan_windows(source.shape[3:], weight.shape[2:], stride, padding, dilation)
    out = _empty_feature_map(x.shape[0], filters, [axis.windows for axis in plan], source, channels_last)
    target = _grouped_channels(out, groups, channels_last)

    weight = in_working_precision(weight)
    if not channels_last and suits_pointwise(source, plan):
        conv_pointwise(source, weight, out)
    elif suits_depthwise(source, weight, plan):
        conv_depthwise(source, weight, plan, target)
    elif groups == 1 and not channels_last and _suits_slabs(plan, weight):
        _conv_by_slabs(pad_for_windows(source, plan)[0], weight, plan, out)
    else:
        _conv_by_tiles(pad_for_windows(source, plan), weight, plan, target)
    if (offsets := _grouped_bias(bias, groups, rank)) is not None:
        target += offsets
    return out.astype(x.dtype, copy=False)


def _conv_by_tiles(padded: Array, weight: Array, plan: list[WindowAxis], target: Array) -> None:
    groups = len(padded)
    depth = math.prod(weight.shape[1:])
    matrices = weight.reshape(groups, len(weight) // groups, depth)
    windows = xp.moveaxis(window_view(padded, plan), 2, 2 + len(plan))  # [group, channel, taps..., batch, windows...]
    all_taps = [slice(None)] * len(plan)
    for group, *positions in _conv_tiles((groups, *target.shape[2:]), _tile_columns(matrices)):
        tile = target[group, :, *positions]
        unfolded = xp.ascontiguousarray(windows[group, :, *all_taps, *positions])
        columns = unfolded.reshape(len(tile), depth, math.prod(tile.shape[2:]))
        if tile.size and tile[0, 0].flags.c_contiguous:  # so the reshape is a view, which BLAS can write to
            xp.matmul(matrices[group], columns, out=tile.reshape(*tile.shape[:2], -1))
        else:
            tile[...] = xp.matmul(matrices[group], columns).reshape(tile.shape)


def _suits_slabs(plan: list[WindowAxis], weight: Array) -> bool:
    """Whether it is a volume whose windows share most of their planes, with a weight that stays in cache."""
    if len(plan) != 3 or not 0 < weight.size <= CONV_SLAB_MOST_WEIGHTS:
        return False
    deep, high, wide = plan
    return (
        deep.stride == deep.dilation == 1 < min(deep.taps, deep.windows) and high.windows * wide.windows >= CONV_SLAB[1]
    )


def _conv_by_slabs(padded: Array, weight: Array, plan: list[WindowAxis], out: Array) -> None:
    """Unfold each plane once, rather than for each tap in depth: neighbouring planes then form one matrix."""
    (deep, *flat) = plan
    (planes, width) = CONV_SLAB
    depth = math.prod(weight.shape[1:])
    matrix = xp.moveaxis(weight, 2, 1).reshape(len(weight), depth)
    windows = xp.moveaxis(window_view(padded, flat), 0, 2)  # [batch, plane, channel, taps..., windows...]
    for image, first in itertools.product(range(len(out)), range(0, deep.windows, planes)):
        count = min(planes, deep.windows - first)
        reached = windows[image, first : first + count - 1 + deep.taps]
        for rows, across in _conv_tiles(out.shape[3:], width):
            slab = xp.ascontiguousarray(reached[..., rows, across])
            columns = math.prod(slab.shape[-2:])
            slab = slab.reshape(len(slab), depth // deep.taps, columns)
            overlapping = xp.lib.stride_tricks.as_strided(slab, (count, depth, columns), slab.strides)
            # A tile is whole rows or part of one, so this reshape is a view.
            tile = out[image, :, first : first + count, rows, across].reshape(len(matrix), count, columns)
            xp.matmul(matrix, overlapping, out=tile.swapaxes(0, 1))


@implements("conv_transpose", fresh=True)
def conv_transpose(
    x: Array,
    weight: Array,
    bias: Array | None = None,
    *,
    stride: Sequence[int] = (),
    padding: Sequence[int] | str = (),
    dilation: Sequence[int] = (),
    groups: int = 1,
    output_padding: Sequence[int] = (),
    output_size: Sequence[int] = (),
    channels_last: bool = False,
    onnxruntime: bool = False,
) -> Array:
    """The adjoint of `conv`, with a weight of `[channels, filters / groups, taps...]`."""
    source = _grouped_channels(in_working_precision(x), groups, channels_last)
    batch = x.shape[0]
    (group_filters, *kernel) = weight.shape[1:]
    plan = _plan_transposed_windows(source.shape[3:], kernel, stride, padding, dilation, output_padding, output_size)
    extents = (max(axis.reach, axis.before + axis.size) for axis in plan)
    padded = xp.zeros((groups, group_filters, batch, *extents), source.dtype)

    depth = math.prod(weight.shape[1:])
    matrices = in_working_precision(weight).reshape(groups, source.shape[1], depth).swapaxes(1, 2)
    windows = window_view(padded, plan)  # [group, filter, batch, taps..., windows...]
    for group, images, *positions in _conv_tiles((groups, *source.shape[2:]), _tile_columns(matrices)):
        tile = source[group, :, images, *positions]
        columns = xp.ascontiguousarray(tile).reshape(*tile.shape[:2], math.prod(tile.shape[2:]))
        product = xp.matmul(matrices[group], columns).reshape(len(tile), group_filters, *kernel, *tile.shape[2:])
        # Windows overlap, but the elements under one tap are distinct.
        for tap in np.ndindex(*kernel):
            reached = windows[group, :, images, *tap, *positions]
            reached += product[:, :, *tap]

    out = _empty_feature_map(batch, groups * group_filters, [axis.size for axis in plan], source, channels_last)
    offsets = _grouped_bias(bias, groups, len(plan))
    target = _grouped_channels(out, groups, channels_last)
    xp.add(unpadded_part(padded, plan), 0 if offsets is None else offsets, out=target)
    return out.astype(x.dtype, copy=False)


def _plan_transposed_windows(
    sizes: Sequence[int],
    kernel: Sequence[int],
    stride: Sequence[int],
    padding: Sequence[int] | str,
    dilation: Sequence[int],
    output_padding: Sequence[int],
    output_size: Sequence[int],
) -> list[WindowAxis]:
    """Each element of a transposed convolution's input is a window on its output."""
    ones = (1,) * len(sizes)
    plan = []
    for axis, (windows, taps, step, gap) in enumerate(
        zip(sizes, kernel, stride or ones, dilation or ones, strict=True)
    ):
        full = (windows - 1) * step + window_span(taps, gap) + (output_padding[axis] if output_padding else 0)
        if output_size or isinstance(padding, str):
            size = output_size[axis] if output_size else min(windows * step, full)
            before, after = split_same_padding(full - size, padding)
        else:
            before, after = explicit_padding(padding, axis)
            size = full - before - after
        if size < 0:
            raise ValueError(f"the padding leaves spatial axis {axis} of the transposed convolution a size of {size}")
        plan.append(WindowAxis(size, taps, step, gap, before, after, windows))
    return plan


def _grouped_channels(x: Array, groups: int, channels_last: bool) -> Array:
    """View a feature map of either layout as `[group, channel, batch, spatial...]`."""
    moved = xp.moveaxis(x, -1 if channels_last else 1, 0)
    return moved.reshape(groups, len(moved) // groups, *moved.shape[1:])


def _grouped_bias(bias: Array | None, groups: int, rank: int) -> Array | None:
    if bias is None:
        return None
    return in_working_precision(bias).reshape(groups, bias.size // groups, 1, *(1,) * rank)


def _empty_feature_map(batch: int, channels: int, sizes: Sequence[int], like: Array, channels_last: bool) -> Array:
    return xp.empty((batch, *sizes, channels) if channels_last else (batch, channels, *sizes), like.dtype)


def _tile_columns(matrices: Array) -> int:
    return max(CONV_TILE_VALUES // max(1, *matrices.shape[1:]), CONV_TILE_LEAST_COLUMNS)


def _conv_tiles(shape: Sequence[int], room: int) -> Iterator[tuple[slice, ...]]:
    """Cut a grid into even tiles of about `room` points at most, which keep the trailing axes whole."""
    if 0 in shape:
        return iter(())
    cuts = []
    for size in reversed(shape):
        pieces = -(-size // max(room, 1))
        cuts.append([slice(size * piece // pieces, size * (piece + 1) // pieces) for piece in range(pieces)])
        room //= size
    return itertools.product(*reversed(cuts))
