"""The general gather and scatter, which read and write a slice at each tuple of starts.

The tuples lie along `index_axis` of the indices, which may be one past their last axis, and `index_map` names the axis
of `x` that each start is for. Other axes start at 0, but each of `batch_axes` takes its position from its partner in
`index_batch_axes`. The slices have no axis for `collapsed` and batch axes. Their other axes are the `slice_axes` of the
result or the updates, whose remaining axes are those of the indices.
"""

from typing import Literal

from symshape.dims import Dim, le
from symshape.ir import Context, Shape, Tensor, op
from symshape.ir.dtypes import ALL, BOOL, INTEGERS, NUMBERS
from symshape.rules.joining import replaced
from symshape.rules.support.windows import Ints

Combination = Literal["none", "add", "mul", "max", "min"]
"""How an element is combined with the updates that reach it. With "none" it is replaced."""


def _check_axes(cx: Context, axes: Ints, rank: int) -> None:
    cx.check(min(axes, default=0) >= 0, f"the axes {list(axes)} cannot be negative")
    cx.axes(axes, rank)


def _tuples_shape(
    cx: Context, x: Tensor, indices: Tensor, index_axis: int, index_map: Ints, batch_axes: Ints, index_batch_axes: Ints
) -> Shape:
    """Check the indices, and return their shape without the axis of the tuples."""
    cx.dtype(indices, among=INTEGERS)
    _check_axes(cx, (*index_map, *batch_axes), x.rank)
    _check_axes(cx, index_batch_axes, indices.rank)
    _check_axes(cx, (index_axis, *index_batch_axes), indices.rank + 1)
    cx.check(len(batch_axes) == len(index_batch_axes), "the data and the indices must have as many batch axes")
    shape = [*indices.shape, 1]
    cx.equal(shape[index_axis], len(index_map), "numbers of starts and of the axes that they are for")
    for axis, partner in zip(batch_axes, index_batch_axes, strict=True):
        shape[partner] = cx.equal(x.shape[axis], shape[partner], "batch sizes of the data and the indices")
    return replaced(tuple(shape[:-1]), index_axis)


def _spanned_axes(cx: Context, x: Tensor, dropped: Ints, slice_axes: Ints, tuples: Shape) -> list[int]:
    """Return the axis of `x` that each of the slice axes stands for."""
    _check_axes(cx, dropped, x.rank)
    _check_axes(cx, slice_axes, len(tuples) + len(slice_axes))
    cx.check(list(slice_axes) == sorted(slice_axes), "the slice axes must be in order")
    spanned = [axis for axis in range(x.rank) if axis not in dropped]
    cx.check(len(spanned) == len(slice_axes), f"the slices have {len(spanned)} axes, not {len(slice_axes)}")
    return spanned


@op(keeps_dtype=True)
def gather_slices(
    cx: Context,
    x: Tensor,
    indices: Tensor,
    sizes: Tensor,
    *,
    index_map: Ints,
    index_axis: int,
    slice_axes: Ints = (),
    collapsed: Ints = (),
    batch_axes: Ints = (),
    index_batch_axes: Ints = (),
) -> Tensor:
    """Take a slice of these sizes at each tuple of starts, which are clamped so that it fits. An empty `x` gives 0."""
    tuples = _tuples_shape(cx, x, indices, index_axis, index_map, batch_axes, index_batch_axes)
    spanned = _spanned_axes(cx, x, (*collapsed, *batch_axes), slice_axes, tuples)
    lengths = cx.sizes(sizes)
    cx.check(len(lengths) == x.rank, f"a slice needs {x.rank} sizes, not {len(lengths)}")
    for axis, (length, size) in enumerate(zip(lengths, x.shape, strict=True)):
        cx.require(le(length, size), f"a slice of {length} must fit an axis of size {size}")
        if axis not in spanned:
            cx.require(le(length, 1), f"a slice of {length} cannot be collapsed")
    shape: list[Dim] = list(tuples)
    for position, axis in zip(slice_axes, spanned, strict=True):
        shape.insert(position, lengths[axis])
    return Tensor(x.dtype, shape)


@op(keeps_dtype=True, dtype_peers=[("x", "updates")])
def scatter_slices(
    cx: Context,
    x: Tensor,
    indices: Tensor,
    updates: Tensor,
    *,
    index_map: Ints,
    index_axis: int,
    slice_axes: Ints = (),
    collapsed: Ints = (),
    batch_axes: Ints = (),
    index_batch_axes: Ints = (),
    reduction: Combination = "none",
) -> Tensor:
    """Write a slice of updates at each tuple of starts. A slice that does not fit there is dropped as a whole."""
    dtype = cx.dtype(x, updates, among=ALL if reduction == "none" else NUMBERS | BOOL)
    tuples = _tuples_shape(cx, x, indices, index_axis, index_map, batch_axes, index_batch_axes)
    spanned = _spanned_axes(cx, x, (*collapsed, *batch_axes), slice_axes, tuples)
    shape = cx.shape(updates, len(tuples) + len(slice_axes), "the updates")
    counts = [size for position, size in enumerate(shape) if position not in slice_axes]
    cx.same_shape(tuples, counts, "sizes of the indices and the updates")
    for position, axis in zip(slice_axes, spanned, strict=True):
        length = shape[position]
        cx.require(le(length, x.shape[axis]), f"a slice of {length} must fit an axis of size {x.shape[axis]}")
    return Tensor(dtype, x.shape)
