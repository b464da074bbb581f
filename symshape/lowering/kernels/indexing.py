"""Ops that pick elements by position: slices and gathers."""

from typing import Any

import numpy as np

from symshape.dims import MAX_SIZE
from symshape.lowering.codegen.code import Code, fill, listed
from symshape.lowering.codegen.inline import Use
from symshape.lowering.codegen.kernel_lookup import ANY_DTYPE, implements
from symshape.lowering.kernels.arrays import Array, xp
from symshape.lowering.kernels.checks import checked_indices, require


def _inline_slice(use: Use) -> Code | None:
    """Python clamps a backward slice's start in another way, so only forward ones are written so."""
    if not use.has_known_sizes:
        return None
    starts, ends, axes, steps = map(use.elements_at, range(1, 5))
    cuts = {}
    for position, (start, end) in enumerate(zip(starts, ends, strict=True)):
        axis = axes[position] if axes else position
        step = steps[position] if steps else 1
        if not isinstance(axis, int) or not isinstance(step, int) or step < 1:
            return None
        first = "" if start == 0 else use.sizes.size(start)
        last = "" if end == MAX_SIZE else use.sizes.size(end)
        cuts[axis % use.result.rank] = fill("{}:{}{}", first, last, "" if step == 1 else f":{step}")
    return _subscript(use.x.code, cuts) if cuts else None


def _subscript(array: Code, by_axis: dict[int, Code]) -> Code:
    return fill("{}[{}]", array, listed(by_axis.get(axis, ":") for axis in range(max(by_axis) + 1)))


@implements("slice", host=["starts", "ends", "axes", "steps"], extra_dtypes=ANY_DTYPE, inline_view=_inline_slice)
def slice_(x: Array, starts: Array, ends: Array, axes: Array | None = None, steps: Array | None = None) -> Array:
    sliced = range(starts.size) if axes is None else axes.ravel().tolist()
    strides = [1] * starts.size if steps is None else steps.ravel().tolist()
    cuts: list[Any] = [slice(None)] * x.ndim
    for axis, start, end, step in zip(sliced, starts.ravel().tolist(), ends.ravel().tolist(), strides, strict=True):
        # A backward slice that starts before the first element still takes that one, unlike Python's.
        cuts[axis] = slice(max(start, -x.shape[axis]), end, step)
    return x[(*cuts, ...)]


def _inline_gather(use: Use) -> Code | None:
    indices = use.operands[1]
    if indices is None or indices.elements is None or indices.dims != () or not use.result.rank:
        return None
    axis = use.attributes["axis"] % (use.result.rank + 1)
    return _subscript(use.x.code, {axis: use.sizes.size(indices.elements[0])})


@implements("gather", indices="indices", fresh=True, extra_dtypes=ANY_DTYPE, inline_view=_inline_gather)
def gather(x: Array, indices: Array, *, axis: int = 0) -> Array:
    return xp.asarray(x.take(checked_indices(indices, x.shape[axis]), axis=axis), dtype=x.dtype)


@implements("gather_elements", indices="indices", fresh=True, extra_dtypes=ANY_DTYPE)
def gather_elements(x: Array, indices: Array, *, axis: int = 0) -> Array:
    require(x.ndim == indices.ndim, f"indices of rank {indices.ndim} cannot pick from a tensor of rank {x.ndim}")
    positions = _open_grid(indices.shape, indices.ndim)
    positions[axis] = checked_indices(indices, x.shape[axis])
    return x[tuple(positions)]


@implements("gather_nd", indices="indices", extra_dtypes=ANY_DTYPE)
def gather_nd(x: Array, indices: Array, *, batch_dims: int = 0, spread_indices: bool = True) -> Array:
    if indices.shape[-1] == 0:  # each tuple picks all of its batch
        batch = np.broadcast_shapes(x.shape[:batch_dims], indices.shape[:batch_dims])
        spread = xp.expand_dims(x, tuple(range(batch_dims, indices.ndim - 1)))
        return xp.broadcast_to(spread, batch + indices.shape[batch_dims:-1] + x.shape[batch_dims:]).copy()
    columns = [checked_indices(indices[..., at], x.shape[batch_dims + at]) for at in range(indices.shape[-1])]
    positions: tuple[Any, ...] = (*_open_grid(x.shape[:batch_dims], indices.ndim - 1), *columns, ...)
    picked: Array = x[positions]
    return picked


def _open_grid(shape: tuple[int, ...], rank: int) -> list[Array]:
    """The positions along each of the first axes of a tensor of this rank, shaped to broadcast."""
    return [xp.arange(size).reshape(size, *[1] * (rank - axis - 1)) for axis, size in enumerate(shape)]
