"""Ops that fit a tensor to a shape, into a slice, or into sliding blocks."""

from symshape.dims import Dim, all_of, eq, ge, lt, ne, product
from symshape.ir import Context, Tensor, UnresolvedError, op
from symshape.rules.indexing import strided_slice
from symshape.rules.reshaping import expand, squeeze
from symshape.rules.windows import Ints, sliding_windows


def _listing(*elements: Dim) -> Tensor:
    return Tensor("int64", [len(elements)], elements)


@op(keeps_dtype=True)
def broadcast_to(cx: Context, x: Tensor, shape: Tensor) -> Tensor:
    """Broadcast to a shape, in which -1 keeps the operand's size."""
    wanted, sizes = cx.integers(shape), []
    cx.check(x.rank <= len(wanted), f"rank {x.rank} does not broadcast to rank {len(wanted)}")
    for size, own in zip(wanted, [None] * (len(wanted) - x.rank) + list(x.shape), strict=True):
        if size is None:
            size = cx.untracked(shape)
        sizes.append(size if own is None else cx.choose(eq(size, -1), own, size))
        cx.require(ge(sizes[-1], 0), f"a size cannot be {size}")
    cx.broadcast_to(x.shape, sizes)
    if x.contents is None and x.pattern is None:
        return Tensor(x.dtype, sizes)
    return expand(cx, x, _listing(*sizes)).replace(dims=sizes)


@op(keeps_dtype=True)
def squeeze_ones(cx: Context, x: Tensor, *, axes: Ints) -> Tensor:
    """Drop those of the axes that have size 1, and leave the others."""
    if x.rank == 0:
        return x
    dropped = [axis for axis in axes if not cx.prove(ne(x.shape[cx.axis(axis, x.rank)], 1))]
    if not all(cx.prove(eq(x.shape[axis], 1)) for axis in dropped):
        raise UnresolvedError("the rank depends on which sizes are 1")
    return squeeze(cx, x, _listing(*dropped))


@op(keeps_dtype=True)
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
    dtype, indexed = cx.dtype(x, value), cx.axes(dropped, x.rank)
    cx.check(set(indexed) <= set(cx.axes(axes, x.rank)), "only an axis that is sliced can be dropped")
    for axis, start in zip(axes, cx.integers(starts), strict=True):
        if start is not None and axis % x.rank in indexed:
            size = x.shape[axis]
            cx.require(
                all_of(ge(start, -size), lt(start, size)), f"the index {start} must lie on an axis of size {size}"
            )
    if value.dims is not None and any(size != 1 for size in value.dims):
        cut = strided_slice(cx, Tensor(dtype, x.dims), starts, ends, _listing(*axes), steps).shape
        region = [size for axis, size in enumerate(cut) if axis not in indexed]
        cx.broadcast_to(value.dims, [1] * (value.rank - len(region)) + region)
    return Tensor(dtype, x.dims)


@op(keeps_dtype=True)
def im2col(
    cx: Context, x: Tensor, *, kernel: Ints, stride: Ints = (), padding: Ints = (), dilation: Ints = ()
) -> Tensor:
    """Lay each sliding block of an image out as a column: `[batch, channels * taps, blocks]`."""
    windows = sliding_windows(cx, kernel, stride, padding, dilation)
    batch, channels, *sizes = cx.shape(x, 2 + len(kernel), f"for a kernel of {list(kernel)}, the input")
    counts = [window.count(size) for window, size in zip(windows, sizes, strict=True)]
    for count in counts:
        cx.require(ge(count, 1), "a block must fit into the image")
    return Tensor(x.dtype, (batch, channels * product(kernel), product(counts)))
