"""Ops that pick elements by position: slices and gathers."""

from typing import Any

import numpy as np

from symshape.lowering.kernels.arrays import Array, Fresh, Host, also_takes, xp
from symshape.lowering.kernels.checks import require


@also_takes("")
def slice_(x: Array, starts: Host, ends: Host, axes: Host | None = None, steps: Host | None = None) -> Array:
    sliced = range(starts.size) if axes is None else axes.ravel().tolist()
    strides = [1] * starts.size if steps is None else steps.ravel().tolist()
    cuts: list[Any] = [slice(None)] * x.ndim
    for axis, start, end, step in zip(sliced, starts.ravel().tolist(), ends.ravel().tolist(), strides, strict=True):
        # A backward slice that starts before the first element still takes that one, unlike Python's.
        cuts[axis] = slice(max(start, -x.shape[axis]), end, step)
    return x[(*cuts, ...)]


@also_takes("")
def gather(x: Array, indices: Array, *, axis: int = 0) -> Fresh:
    return xp.asarray(x.take(indices, axis=axis), dtype=x.dtype)


@also_takes("")
def gather_elements(x: Array, indices: Array, *, axis: int = 0) -> Fresh:
    require(x.ndim == indices.ndim, f"indices of rank {indices.ndim} cannot pick from a tensor of rank {x.ndim}")
    positions = _open_grid(indices.shape, indices.ndim)
    positions[axis] = indices
    return x[tuple(positions)]


@also_takes("")
def gather_nd(x: Array, indices: Array, *, batch_dims: int = 0) -> Array:
    if indices.shape[-1] == 0:  # each tuple picks all of its batch
        batch = np.broadcast_shapes(x.shape[:batch_dims], indices.shape[:batch_dims])
        spread = xp.expand_dims(x, tuple(range(batch_dims, indices.ndim - 1)))
        return xp.broadcast_to(spread, batch + indices.shape[batch_dims:-1] + x.shape[batch_dims:]).copy()
    columns = [indices[..., column] for column in range(indices.shape[-1])]
    positions: tuple[Any, ...] = (*_open_grid(x.shape[:batch_dims], indices.ndim - 1), *columns, ...)
    picked: Array = x[positions]
    return picked


def _open_grid(shape: tuple[int, ...], rank: int) -> list[Array]:
    """The positions along each of the first axes of a tensor of this rank, shaped to broadcast."""
    return [xp.arange(size).reshape(size, *[1] * (rank - axis - 1)) for axis, size in enumerate(shape)]
