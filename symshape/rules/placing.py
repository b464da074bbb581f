"""Ops on a block whose place may come from the data though its shape does not, and padding between elements."""

from symshape.dims import Dim, eq, ge, le, maximum, minimum
from symshape.ir import Context, Tensor, op
from symshape.rules.indexing import strided_slice
from symshape.rules.support.no_ops import every_element, keeps_shape
from symshape.rules.support.tracking import vector_of


def _require_fit(cx: Context, x: Tensor, starts: Tensor, block: tuple[Dim, ...]) -> None:
    cx.check(len(cx.integers(starts)) == len(block), f"a block of rank {len(block)} needs as many starts")
    for length, size in zip(block, cx.shape(x, len(block)), strict=True):
        cx.agree(le(length, size), "a block of size {} must fit into {}", length, size)


@op(keeps_dtype=True, moves=["x"], view=True, no_op_if=keeps_shape)
def clamped_slice(cx: Context, x: Tensor, starts: Tensor, shape: Tensor) -> Tensor:
    """The block of this shape at `starts`, which are moved as little as makes it fit."""
    block = cx.sizes(shape)
    _require_fit(cx, x, starts, block)
    known = [start for start in cx.integers(starts) if start is not None]
    if len(known) < len(block) or (x.contents is None and x.pattern is None):
        return Tensor(x.dtype, block)
    begins = [minimum(maximum(start, 0), size - n) for start, size, n in zip(known, x.shape, block, strict=True)]
    ends = [begin + length for begin, length in zip(begins, block, strict=True)]
    taken = strided_slice(cx, x, vector_of(*begins), vector_of(*ends))
    return taken if taken.dims == block else Tensor(x.dtype, block)


@op(keeps_dtype=True, moves=["x", "block"], dtype_peers=[("x", "block")])
def clamped_update(cx: Context, x: Tensor, block: Tensor, starts: Tensor) -> Tensor:
    """A copy of `x` with a block at `starts`, which are moved as little as makes it fit."""
    _require_fit(cx, x, starts, block.shape)
    return Tensor(cx.dtype(x, block), x.dims)


def _has_no_gaps(_result: Tensor, _x: Tensor, gaps: Tensor, _value: Tensor) -> Dim:
    return every_element(gaps, lambda gap: eq(gap, 0))


@op(keeps_dtype=True, dtype_peers=[("x", "value")], no_op_if=_has_no_gaps)
def pad_between(cx: Context, x: Tensor, gaps: Tensor, value: Tensor) -> Tensor:
    """Put copies of a scalar between all neighbours, as many as `gaps` has for their axis."""
    cx.shape(value, 0, "the value")
    widths = cx.sizes(gaps)
    pairs = zip(cx.shape(x, len(widths)), widths, strict=True)
    shape = [size + cx.choose(ge(size, 1), size - 1, 0) * width for size, width in pairs]
    return Tensor(cx.dtype(x, value), shape)
