"""Ops that write updates into a copy of a tensor."""

from typing import Literal

import numpy as np

from symshape.dims import all_of, eq, ge, le, lt
from symshape.ir import Context, Tensor, op
from symshape.ir.dtypes import ALL, BOOL, INDICES, NUMBERS, REALS
from symshape.rules.indexing import along_axis, constant_indices, index_depth, strided_slice
from symshape.rules.joining import replaced
from symshape.rules.support.demands import between, on_axis, require_elements, without_zero
from symshape.rules.support.patterns import mixture
from symshape.rules.support.tracking import Objects, moved, vector_of
from symshape.rules.support.windows import Ints

Reduction = Literal["none", "add", "mul", "max", "min", "mean"]
"""How an element is combined with the updates that reach it. With "none" it is replaced."""


def _dtype(cx: Context, x: Tensor, indices: Tensor, updates: Tensor, reduction: Reduction) -> str | None:
    cx.dtype(indices, among=INDICES)
    return cx.dtype(x, updates, among={"none": ALL, "mean": REALS}.get(reduction, NUMBERS | BOOL))


def _updated(x: Tensor, where: tuple[np.ndarray, ...], updates: Tensor) -> Tensor:
    """Follow the contents through `x[where] = updates`, which is how exporters edit pads and shapes."""

    def write(array: Objects, values: Objects) -> Objects:
        array[where] = values if values.ndim else values.item()  # NumPy would store the array that holds a lone update
        return array

    return Tensor(x.dtype, x.shape, moved(x.shape, write, x, updates))


@op(keeps_dtype=True, dtype_peers=[("x", "updates")])
def scatter_elements(
    cx: Context, x: Tensor, indices: Tensor, updates: Tensor, *, axis: int = 0, reduction: Reduction = "none"
) -> Tensor:
    """Write one update along an axis for each index, as `numpy.put_along_axis` does."""
    dtype = _dtype(cx, x, indices, updates, reduction)
    rank = next((operand.rank for operand in (x, indices, updates) if operand.dims is not None), None)
    if rank is None or indices.dims is None or updates.dims is None:
        return Tensor(dtype, x.dims if rank is None else cx.shape(x, rank))
    shape = cx.shape(x, indices.rank, "the data, like the indices,")
    axis = cx.axis(axis, rank)
    counts = cx.same_shape(indices.shape, updates.shape, "sizes of the indices and the updates")
    for count, size in zip(replaced(counts, axis), replaced(shape, axis), strict=True):
        cx.require(le(count, size), "the indices cannot outsize the data off the scattered axis")
    require_elements(cx, indices, on_axis(shape[axis]))
    if reduction != "none" or x.dims is None or (positions := constant_indices(indices)) is None:
        return Tensor(dtype, shape, None, mixture(cx, x, updates) if reduction == "none" else None)
    return _updated(x, along_axis(positions, axis), updates)


@op(keeps_dtype=True, dtype_peers=[("x", "updates")])
def scatter_nd(cx: Context, x: Tensor, indices: Tensor, updates: Tensor, *, reduction: Reduction = "none") -> Tensor:
    """Write updates to the slices that tuples of indices point to."""
    dtype = _dtype(cx, x, indices, updates, reduction)
    if x.dims is None or indices.dims is None or updates.dims is None:
        return Tensor(dtype, x.dims)
    cx.check(indices.rank > 0, "the indices need an axis for their tuples")
    # The ranks fix the tuples' length, even where it is a symbol.
    depth = x.rank + indices.rank - 1 - updates.rank
    cx.check(0 <= depth <= x.rank, f"updates of rank {updates.rank} fit no tuples of indices into rank {x.rank}")
    cx.require(eq(indices.shape[-1], depth), f"updates of rank {updates.rank} need tuples of {depth} indices")
    index_depth(cx, x, indices.replace(dims=(*indices.shape[:-1], depth)))
    cx.same_shape(updates.shape, indices.shape[:-1] + x.shape[depth:], "sizes of the updates and their targets")
    if reduction != "none" or (positions := constant_indices(indices)) is None or not positions.size:
        return Tensor(dtype, x.shape, None, mixture(cx, x, updates) if reduction == "none" else None)
    return _updated(x, tuple(np.moveaxis(positions, -1, 0)), updates)


@op(keeps_dtype=True, moves=["cache", "update"])
def tensor_scatter(
    cx: Context,
    cache: Tensor,
    update: Tensor,
    starts: Tensor | None = None,
    *,
    axis: int = -2,
    mode: Literal["linear", "circular"] = "linear",
) -> Tensor:
    """Write an update into a cache along an axis, from a start for each item of the batch."""
    dtype = cx.dtype(cache, update)
    rank = update.rank if cache.dims is None else cache.rank
    shape = cx.shape(cache, rank)
    written = cx.shape(update, rank, "the update, like the cache,")
    axis = cx.axis(axis, rank)
    cx.check(axis != 0, "axis 0 is the batch, and cannot be written along")
    cx.same_shape(replaced(shape, axis), replaced(written, axis), "sizes off the written axis")
    cx.require(le(written[axis], shape[axis]), "the update must fit into the cache")
    if starts is not None:
        cx.dtype(starts, among=INDICES)
        cx.equal(shape[0], cx.shape(starts, 1, "the starts")[0], "batch sizes")
        if mode == "linear":
            what = "the update must fit into the cache from the starts{}"
            require_elements(cx, starts, between(0, shape[axis] - written[axis], what))
    return Tensor(dtype, shape)


@op(keeps_dtype=True, moves=["x", "value"], dtype_peers=[("x", "value")])
def set_slice(
    cx: Context,
    x: Tensor,
    value: Tensor,
    starts: Tensor,
    ends: Tensor,
    steps: Tensor,
    *,
    axes: Ints,
    dropped: Ints = (),
) -> Tensor:
    """A copy of `x` with `value` broadcast into a slice. The `dropped` axes are indexed by their starts alone."""
    dtype = cx.dtype(x, value)
    indexed = cx.axes(dropped, x.rank)
    cx.check(set(indexed) <= set(cx.axes(axes, x.rank)), "only an axis that is sliced can be dropped")
    for axis, start in zip(axes, cx.integers(starts), strict=True):
        if axis % x.rank not in indexed:
            continue
        size = x.shape[axis]
        if start is None:
            cx.unchecked(f"an index that is not known must lie on an axis of size {size}", unless_data=starts)
        else:
            inside = all_of(ge(start, -size), lt(start, size))
            cx.require(inside, f"the index {start} must lie on an axis of size {size}")
    require_elements(cx, steps, without_zero("the steps"))
    if value.dims is not None and any(size != 1 for size in value.dims):
        cut = strided_slice(cx, Tensor(dtype, x.dims), starts, ends, vector_of(*axes), steps).shape
        region = [size for axis, size in enumerate(cut) if axis not in indexed]
        cx.broadcast_to(value.dims, [1] * (value.rank - len(region)) + region)
    return Tensor(dtype, x.dims)
