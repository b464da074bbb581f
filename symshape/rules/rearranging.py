"""Ops that move elements within and between axes: rolls, reversals, blocks and patches."""

from typing import Literal

import numpy as np

from symshape.dims import all_of, eq, ge, product
from symshape.ir import Context, Tensor, op
from symshape.ir.dtypes import INDICES, INTEGERS
from symshape.rules.support.demands import between, require_elements
from symshape.rules.support.tracking import moved
from symshape.rules.support.windows import Ints, sliding_windows

BlockOrder = Literal["DCR", "CRD"]
"""Whether a block's offset is the slowest part of a channel's number (DCR), or the fastest (CRD)."""


@op(keeps_dtype=True, moves=["x"], moves_all=True)
def roll(cx: Context, x: Tensor, shifts: Tensor, *, axes: tuple[int, ...] | None = None) -> Tensor:
    """Shift the elements cyclically along the axes, or else in row-major order."""
    cx.dtype(shifts, among=INTEGERS)
    cx.check(axes != (), "a list of axes cannot be empty")
    if shifts.dims is not None:
        cx.equal(shifts.count, 1 if axes is None else len(axes), "numbers of shifts and axes")
    if x.dims is None:
        return x.like()
    rolled = None if axes is None else [cx.axis(axis, x.rank) for axis in axes]
    amounts = [shift for shift in shifts.contents or () if isinstance(shift, int)]
    known = len(amounts) == len(rolled or [None])
    contents = moved(x.shape, lambda array: np.roll(array, amounts, rolled), x) if known else None
    return Tensor(x.dtype, x.shape, contents)


@op(keeps_dtype=True, moves=["x"], moves_all=True)
def reverse_sequence(cx: Context, x: Tensor, lengths: Tensor, *, batch_axis: int = 1, time_axis: int = 0) -> Tensor:
    """Reverse the first steps of each sequence in a batch, as many as its length."""
    cx.dtype(lengths, among=INDICES)
    (batch,) = cx.shape(lengths, 1, "the lengths")
    if x.dims is not None:
        batch_axis, time_axis = cx.axes((batch_axis, time_axis), x.rank)
        cx.equal(x.shape[batch_axis], batch, "batch sizes")
        require_elements(cx, lengths, between(0, x.shape[time_axis], "the lengths{} must fit the sequences"))
    return x.like()


@op(keeps_dtype=True, moves=["x"], moves_all=True)
def depth_to_space(cx: Context, x: Tensor, *, block: int, order: BlockOrder = "DCR") -> Tensor:
    """Turn groups of an NCHW image's channels into square blocks of pixels."""
    cx.check(block > 0, f"the block size must be positive, not {block}")
    batch, channels, height, width = cx.shape(x, 4)
    cx.require(eq(channels % block**2, 0), f"the {channels} channels must divide into blocks of {block**2}")
    return Tensor(x.dtype, (batch, channels // block**2, height * block, width * block))


@op(keeps_dtype=True, moves=["x"], moves_all=True)
def space_to_depth(cx: Context, x: Tensor, *, block: int, order: BlockOrder = "DCR") -> Tensor:
    """Turn square blocks of an NCHW image's pixels into channels."""
    cx.check(block > 0, f"the block size must be positive, not {block}")
    batch, channels, height, width = cx.shape(x, 4)
    for size in (height, width):
        cx.require(eq(size % block, 0), f"the size {size} must divide into blocks of {block}")
    return Tensor(x.dtype, (batch, channels * block**2, height // block, width // block))


@op(keeps_dtype=True)
def center_crop_pad(cx: Context, x: Tensor, sizes: Tensor, *, axes: tuple[int, ...] | None = None) -> Tensor:
    """Crop the axes, or all of them, about their centres, or pad them with zeros, to the given sizes."""
    wanted = cx.sizes(sizes)
    if axes is None:
        cx.check(x.dims is None or x.rank == len(wanted), f"there must be a size for each axis, not {len(wanted)}")
        return Tensor(x.dtype, wanted)
    cx.check(len(axes) == len(wanted), f"there are {len(wanted)} sizes for {len(axes)} axes")
    changed = dict(zip(cx.axes(axes, x.rank), wanted, strict=True))
    return Tensor(x.dtype, [changed.get(axis, size) for axis, size in enumerate(x.shape)])


@op(keeps_dtype=True)
def col2im(
    cx: Context,
    x: Tensor,
    image_shape: Tensor,
    block_shape: Tensor,
    *,
    stride: Ints = (),
    padding: Ints = (),
    dilation: Ints = (),
) -> Tensor:
    """Add sliding blocks, one in each column, up into an image."""
    batch, rows, columns = cx.shape(x, 3)
    image = cx.sizes(image_shape)
    block = cx.sizes(block_shape)
    cx.check(len(image) == len(block), f"the image has {len(image)} axes, but the block has {len(block)}")
    windows = sliding_windows(cx, block, stride, padding, dilation)
    counts = [window.count(size) for window, size in zip(windows, image, strict=True)]
    cx.require(all_of(*(ge(count, 0) for count in counts)), "a block must fit into the image")
    cx.equal(columns, product(counts), "numbers of blocks")
    cx.require(eq(rows % product(block), 0), f"the {rows} rows must divide into blocks of {product(block)}")
    return Tensor(x.dtype, (batch, rows // product(block), *image))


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
