"""Reading and writing at positions that must all be there: nothing is clamped, and nothing counts from the end."""

from collections.abc import Sequence

from symshape.dims import Dim, all_of, any_of, eq, ge, lt, maximum
from symshape.ir import Context, Tensor, op
from symshape.ir.dtypes import INDICES
from symshape.rules.binary import broadcast_shape
from symshape.rules.indexing import gather
from symshape.rules.support.demands import on_axis, require_elements, require_range
from symshape.rules.support.patterns import value_range
from symshape.rules.support.tracking import as_array, is_small


@op(keeps_dtype=True, moves=["x"])
def gather_at(cx: Context, x: Tensor, *indices: Tensor) -> Tensor:
    """Take single elements, with a tensor of indices for each axis. Those broadcast, and none is negative."""
    cx.dtype(*indices, among=INDICES)
    for index, size in zip(indices, cx.shape(x, len(indices), "the tensor"), strict=True):
        test = on_axis(size, from_end=False)
        if index.contents is None:  # the axis of 1 says that there is no batch, for which a demand would stand
            require_range(cx, index, value_range(cx, index), (1, *index.shape), test)
        else:
            require_elements(cx, index, test)
        if value_range(cx, index) is None:
            cx.require(any_of(ge(size, 1), *(eq(length, 0) for length in index.shape)), "the element must be there")
    if x.contents is None or any(index.dims != () for index in indices):
        return Tensor(x.dtype, broadcast_shape(cx, *indices) if indices else ())
    for index in indices:
        x = gather(cx, x, index)
    return x


def _require_block(cx: Context, x: Tensor, offsets: Tensor, lengths: Sequence[Dim], strides: Tensor) -> None:
    firsts = cx.integers(offsets)
    steps = cx.integers(strides)
    cx.check(len(firsts) == len(lengths) == len(steps), "each axis needs an offset, a size and a stride")
    for size, first, length, step in zip(cx.shape(x, len(lengths)), firsts, lengths, steps, strict=True):
        what = f"the slice must lie on an axis of size {size}"
        reach = (length - 1) * (step or 0)
        if first is None or step is None:
            cx.unchecked(f"{what}, but its place is not known", unless_data=offsets if first is None else strides)
        ends = (0, maximum(reach, -reach)) if first is None else (first, first + reach)
        cx.require(any_of(eq(length, 0), all_of(*(all_of(ge(end, 0), lt(end, size)) for end in ends))), what)


def _cuts(x: Tensor, offsets: Tensor, lengths: Sequence[Dim], strides: Tensor) -> tuple[slice, ...] | None:
    """Return the slices that make up a fixed block inside a small tensor."""
    if offsets.contents is None or strides.contents is None or x.dims is None or not is_small(x.dims):
        return None
    cuts = []
    for size, first, length, step in zip(x.dims, offsets.contents, lengths, strides.contents, strict=True):
        if not (isinstance(size, int) and isinstance(first, int) and isinstance(length, int) and isinstance(step, int)):
            return None
        if step < 1 or length < 1 or not 0 <= first < size - (length - 1) * step:
            return None
        cuts.append(slice(first, first + length * step, step))
    return tuple(cuts) or None


@op(keeps_dtype=True, moves=["x"], view=True)
def take_block(cx: Context, x: Tensor, offsets: Tensor, sizes: Tensor, strides: Tensor) -> Tensor:
    """The block that has `sizes` elements along the axes, `strides` apart, from `offsets` on. It must lie inside."""
    lengths = cx.sizes(sizes)
    _require_block(cx, x, offsets, lengths, strides)
    if x.contents is None or (cuts := _cuts(x, offsets, lengths, strides)) is None:
        return Tensor(x.dtype, lengths)
    return Tensor(x.dtype, lengths, as_array(x)[cuts].ravel().tolist())


@op(keeps_dtype=True, moves=["x", "block"])
def put_block(cx: Context, x: Tensor, block: Tensor, offsets: Tensor, strides: Tensor) -> Tensor:
    """A copy of `x` with a block written where `take_block` would read it."""
    dtype = cx.dtype(x, block)
    _require_block(cx, x, offsets, block.shape, strides)
    if not (x.contents or block.contents) or (cuts := _cuts(x, offsets, block.shape, strides)) is None:
        return Tensor(dtype, x.dims)
    array = as_array(x).copy()
    array[cuts] = as_array(block)
    return Tensor(dtype, x.dims, array.ravel().tolist())
