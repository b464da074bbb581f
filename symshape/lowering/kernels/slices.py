"""Kernels of the general gather and scatter."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

from symshape.lowering.codegen.kernel_lookup import implements
from symshape.lowering.kernels.arrays import Array, xp
from symshape.lowering.kernels.scattering import _CUPY_LIMITS, scatter_elements


def _slice_starts(
    indices: Array, index_axis: int, index_map: Sequence[int], batch_axes: Sequence[int], partners: Sequence[int]
) -> tuple[dict[int, Array], tuple[int, ...]]:
    """Return a vector of the slices' starts for each axis that has some, and the shape in which the slices lie."""
    if indices.dtype == np.uint64:
        indices = xp.asarray(xp.minimum(indices, 2**63 - 1))
    if index_axis == indices.ndim:
        indices = indices[..., None]
    columns = xp.moveaxis(indices.astype(np.int64, copy=False), index_axis, 0)
    shape = columns.shape[1:]
    starts = dict(zip(index_map, columns.reshape(len(columns), math.prod(shape)), strict=True))
    for axis, partner in zip(batch_axes, partners, strict=True):
        along = partner - (partner > index_axis)
        positions = xp.arange(shape[along]).reshape((shape[along],) + (1,) * (len(shape) - along - 1))
        starts[axis] = xp.broadcast_to(positions, shape).ravel()
    return starts, shape


@implements("gather_slices", host=["sizes"], fresh=True)
def gather_slices(
    x: Array,
    indices: Array,
    sizes: Array,
    *,
    index_map: Sequence[int],
    index_axis: int,
    slice_axes: Sequence[int] = (),
    collapsed: Sequence[int] = (),
    batch_axes: Sequence[int] = (),
    index_batch_axes: Sequence[int] = (),
) -> Array:
    lengths = sizes.tolist()
    if not all(0 <= length <= size for length, size in zip(lengths, x.shape, strict=True)):
        raise ValueError(f"a slice of {lengths} does not fit into {list(x.shape)}")
    starts, shape = _slice_starts(indices, index_axis, index_map, batch_axes, index_batch_axes)
    spanned = [axis for axis in range(x.ndim) if axis not in (*collapsed, *batch_axes)]
    slice_shape = [lengths[axis] for axis in spanned]
    taken: Array
    if x.size:
        # A view of every slice that fits, so that one index copies a whole slice.
        places = {axis: x.shape[axis] - max(lengths[axis], 1) + 1 for axis in starts}
        strides = [x.strides[axis] for axis in (*starts, *spanned)]
        every_slice = xp.lib.stride_tricks.as_strided(x, (1, *places.values(), *slice_shape), (0, *strides))
        clamped = [xp.clip(starts[axis], 0, count - 1) for axis, count in places.items()]
        taken = every_slice[xp.zeros(math.prod(shape), np.int64), *clamped].reshape((*shape, *slice_shape))
    else:
        taken = xp.zeros((*shape, *slice_shape), x.dtype)
    return xp.moveaxis(taken, tuple(range(len(shape), taken.ndim)), tuple(slice_axes))


@implements("scatter_slices", fresh=True, refuses=_CUPY_LIMITS)
def scatter_slices(
    x: Array,
    indices: Array,
    updates: Array,
    *,
    index_map: Sequence[int],
    index_axis: int,
    slice_axes: Sequence[int] = (),
    collapsed: Sequence[int] = (),
    batch_axes: Sequence[int] = (),
    index_batch_axes: Sequence[int] = (),
    reduction: str = "none",
) -> Array:
    starts, shape = _slice_starts(indices, index_axis, index_map, batch_axes, index_batch_axes)
    spanned = [axis for axis in range(x.ndim) if axis not in (*collapsed, *batch_axes)]
    slices = xp.moveaxis(updates, tuple(slice_axes), tuple(range(len(shape), updates.ndim)))
    lengths = dict(zip(spanned, slices.shape[len(shape) :], strict=True))
    if slices.shape[: len(shape)] != shape or any(length > x.shape[axis] for axis, length in lengths.items()):
        raise ValueError(f"updates of {list(updates.shape)} do not suit {list(x.shape)} and {list(indices.shape)}")
    # Each update goes to its slice's corner plus its offset in the slice, both counted in the flattened result.
    corners = xp.zeros(math.prod(shape), np.int64)
    fits = xp.full(len(corners), x.size > 0)
    offsets = xp.zeros(1, np.int64)
    for axis, size in enumerate(x.shape):
        length = lengths.get(axis, 1)
        offsets = (offsets[:, None] * size + xp.arange(length)).ravel()
        corners *= size
        if axis in starts:
            corners += starts[axis]
            fits &= (starts[axis] >= 0) & (starts[axis] <= size - length)
    # Dropped slices go to a spare element. Leaving them out would make the host wait for a GPU to count them.
    positions = xp.where(fits[:, None], corners[:, None] + offsets, x.size)
    flat = xp.concatenate([x.ravel(), xp.zeros(1, x.dtype)])
    return scatter_elements(flat, positions.ravel(), slices.ravel(), reduction=reduction)[:-1].reshape(x.shape)
