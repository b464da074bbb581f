"""Ops that sample images at computed places, and the decoder of images."""

from typing import Literal

from symshape.dims import all_of, eq, ge, product
from symshape.ir import Context, Tensor, op
from symshape.ir.dtypes import FLOATS, INDICES
from symshape.rules.convolution import conv_macs
from symshape.rules.support.demands import on_axis, require_elements
from symshape.rules.support.windows import Ints, sliding_windows


@op(keeps_dtype=True)
def grid_sample(
    cx: Context,
    x: Tensor,
    grid: Tensor,
    *,
    mode: Literal["linear", "nearest", "cubic"] = "linear",
    outside: Literal["zeros", "border", "reflection"] = "zeros",
    align_corners: bool = False,
) -> Tensor:
    """Interpolate at a grid's points, whose coordinates run from -1 to 1 and are listed from the last axis on."""
    cx.dtype(grid, among=FLOATS)
    rank = grid.rank if x.dims is None else x.rank
    cx.check(rank >= 3, f"the operand must have rank 3 or more, not {rank}")
    batch, channels, *_ = cx.shape(x, rank)
    grid_batch, *points, coordinates = cx.shape(grid, rank, "the grid")
    cx.require(eq(coordinates, rank - 2), f"a point must have {rank - 2} coordinates")
    return Tensor(x.dtype, (cx.equal(batch, grid_batch, "batch sizes"), channels, *points))


@op(keeps_dtype=True)
def affine_grid(cx: Context, theta: Tensor, shape: Tensor, *, align_corners: bool = False) -> Tensor:
    """The grid for `grid_sample` into which a batch of affine matrices takes the pixels of images of this shape."""
    cx.dtype(theta, among=FLOATS)
    sizes = cx.sizes(shape)
    cx.check(len(sizes) in (4, 5), f"the images' shape must have 4 or 5 sizes, not {len(sizes)}")
    (batch, rows, columns) = cx.shape(theta, 3, "theta")
    points = sizes[2:]
    cx.same_shape((rows, columns), (len(points), len(points) + 1), "sizes of an affine matrix")
    return Tensor(theta.dtype, (cx.equal(batch, sizes[0], "batch sizes"), *points, len(points)))


def _pooled_regions(cx: Context, x: Tensor, regions: Tensor, fields: int, size: tuple[int, int]) -> Tensor:
    dtype = cx.dtype(x, regions, among=FLOATS)
    cx.check(min(size) > 0, f"the pooled size must be positive, not {list(size)}")
    channels = cx.shape(x, 4, "the images")[1]
    (count, given) = cx.shape(regions, 2, "the regions")
    cx.require(eq(given, fields), f"a region must have {fields} numbers")
    return Tensor(dtype, (count, channels, *size))


@op(keeps_dtype=True)
def roi_align(
    cx: Context,
    x: Tensor,
    regions: Tensor,
    images: Tensor,
    *,
    size: tuple[int, int] = (1, 1),
    scale: float = 1,
    samples: int = 0,
    mode: Literal["avg", "max"] = "avg",
    half_pixel: bool = True,
) -> Tensor:
    """Pool interpolated samples of each region, which is x1, y1, x2, y2 in the image that `images` names."""
    cx.dtype(images, among=INDICES)
    cx.check(samples >= 0, f"the number of samples cannot be {samples}")
    result = _pooled_regions(cx, x, regions, 4, size)
    count = cx.equal(result.shape[0], cx.shape(images, 1, "the images' numbers")[0], "numbers of regions")
    if x.dims is not None:
        require_elements(cx, images, on_axis(x.shape[0], from_end=False))
    return Tensor(result.dtype, (count, *result.shape[1:]))


@op(keeps_dtype=True)
def max_roi_pool(cx: Context, x: Tensor, regions: Tensor, *, size: tuple[int, int], scale: float = 1) -> Tensor:
    """The largest pixel in each cell of each region, which is an image's number and then x1, y1, x2, y2."""
    cx.unchecked("each region must name an image of the batch", unless_data=regions)
    return _pooled_regions(cx, x, regions, 5, size)


@op(keeps_dtype=True)
def deform_conv(
    cx: Context,
    x: Tensor,
    weight: Tensor,
    offsets: Tensor,
    bias: Tensor | None = None,
    mask: Tensor | None = None,
    *,
    kernel: Ints = (),
    stride: Ints = (),
    padding: Ints = (),
    dilation: Ints = (),
    groups: int = 1,
    offset_groups: int = 1,
) -> Tensor:
    """Convolve with taps that are moved by `offsets`, and weighted by `mask`, anew at each place."""
    dtype = cx.dtype(x, weight, offsets, bias, mask, among=FLOATS)
    rank = next((operand for operand in (x, weight, offsets) if operand.dims is not None), x).rank
    cx.check(rank >= 3, f"the operand must have rank 3 or more, not {rank}")
    cx.check(groups > 0 and offset_groups > 0, "the numbers of groups must be positive")
    (batch, channels, *sizes) = cx.shape(x, rank)
    (filters, depth, *taps) = cx.shape(weight, rank, "the weight")
    taps = list(cx.same_shape(taps, kernel or taps, "kernel sizes"))
    cx.equal(channels, depth * groups, "channels of the operand and the weight")
    cx.require(eq(filters % groups, 0), f"the {filters} filters must divide into {groups} groups")
    cx.require(eq(channels % offset_groups, 0), f"the {channels} channels must divide into {offset_groups} groups")
    windows = sliding_windows(cx, taps, stride, padding, dilation)
    places = [window.count(size) for window, size in zip(windows, sizes, strict=True)]
    cx.require(all_of(*(ge(count, 0) for count in places)), "the kernel must fit")
    moved_taps = offset_groups * product(taps)
    cx.same_shape(cx.shape(offsets, rank, "the offsets"), (batch, moved_taps * len(taps), *places), "offsets' sizes")
    if mask is not None:
        cx.same_shape(cx.shape(mask, rank, "the mask"), (batch, moved_taps, *places), "mask's sizes")
    if bias is not None:
        cx.equal(cx.shape(bias, 1, "the bias")[0], filters, "numbers of biases and filters")
    return Tensor(dtype, (batch, filters, *places))


@op
def decode_image(cx: Context, encoded: Tensor, *, pixels: Literal["RGB", "BGR", "Grayscale"] = "RGB") -> Tensor:
    """Decode an image file's bytes to rows, columns and channels."""
    cx.dtype(encoded, among=frozenset({"uint8"}))
    cx.shape(encoded, 1, "the file's bytes")
    return Tensor("uint8", (cx.fresh("image_height"), cx.fresh("image_width"), 1 if pixels == "Grayscale" else 3))


deform_conv.macs(conv_macs)
