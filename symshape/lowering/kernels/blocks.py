"""Reading and writing at positions that must all be there."""

from typing import Any

from symshape.lowering.codegen.kernel_lookup import ANY_DTYPE, implements
from symshape.lowering.kernels.arrays import Array, xp
from symshape.lowering.kernels.checks import require


@implements("gather_at", extra_dtypes=ANY_DTYPE)
def gather_at(x: Array, *indices: Array) -> Array:
    for index, size in zip(indices, x.shape, strict=True):
        require(bool(((index >= 0) & (index < size)).all()), f"the indices must lie on an axis of size {size}")
    return xp.asarray(x[indices])


def _block_cuts(x: Array, offsets: Array, lengths: list[int], strides: Array) -> tuple[Any, ...]:
    """A stride of 0 gives one element, which is still to be broadcast."""
    cuts = []
    for size, first, length, step in zip(x.shape, offsets.tolist(), lengths, strides.tolist(), strict=True):
        last = first + (length - 1) * step
        is_inside = length > 0 and 0 <= first < size and 0 <= last < size
        require(is_inside or length == 0, f"the slice must lie on an axis of size {size}")
        stop = last + 1 if step >= 0 else last - 1
        cuts.append(slice(first, None if stop < 0 else stop, step or 1) if length else slice(0))
    return (*cuts, ...)


@implements("take_block", host=["offsets", "sizes", "strides"], extra_dtypes=ANY_DTYPE)
def take_block(x: Array, offsets: Array, sizes: Array, strides: Array) -> Array:
    shape = sizes.tolist()
    block = x[_block_cuts(x, offsets, shape, strides)]
    return block if list(block.shape) == shape else xp.broadcast_to(block, shape).copy()


@implements("put_block", host=["offsets", "strides"], fresh=True, extra_dtypes=ANY_DTYPE)
def put_block(x: Array, block: Array, offsets: Array, strides: Array) -> Array:
    result = x.copy()
    result[_block_cuts(x, offsets, list(block.shape), strides)] = block
    return result
