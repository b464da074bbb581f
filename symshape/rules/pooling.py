"""Pooling of any rank over `[batch, channel, spatial...]`."""

from symshape.dims import ge
from symshape.ir import Context, Shape, Tensor, op
from symshape.ir.dtypes import FLOATS, INDICES, REALS
from symshape.rules.support.windows import Ints, Padding, per_axis, sliding_windows


def _pooled(
    cx: Context, x: Tensor, kernel: Ints, stride: Ints, padding: Padding, dilation: Ints, ceil_mode: bool
) -> Shape:
    """Unlike a convolution, a pooling may find no place for its window and give an empty result."""
    windows = sliding_windows(cx, kernel, stride, padding, dilation)
    batch, channels, *sizes = cx.shape(x, 2 + len(kernel), f"for a kernel of {list(kernel)}, the input")
    counts = [window.count(size, ceil_mode=ceil_mode) for window, size in zip(windows, sizes, strict=True)]
    for window, size, count in zip(windows, sizes, counts, strict=True):
        cx.require(ge(count, 0), f"a window that spans {window.span} must suit the size {size}")
    return (batch, channels, *counts)


@op(keeps_dtype=True)
def max_pool(
    cx: Context,
    x: Tensor,
    *,
    kernel: Ints,
    stride: Ints = (),
    padding: Padding = (),
    dilation: Ints = (),
    ceil_mode: bool = False,
) -> Tensor:
    """The greatest element of each window."""
    return Tensor(cx.dtype(x, among=REALS), _pooled(cx, x, kernel, stride, padding, dilation, ceil_mode))


@op
def max_pool_with_indices(
    cx: Context,
    x: Tensor,
    *,
    kernel: Ints,
    stride: Ints = (),
    padding: Padding = (),
    dilation: Ints = (),
    ceil_mode: bool = False,
    column_major: bool = False,
) -> tuple[Tensor, Tensor]:
    """The greatest element of each window, and where in the flattened input it first occurs."""
    maxima = max_pool(cx, x, kernel=kernel, stride=stride, padding=padding, dilation=dilation, ceil_mode=ceil_mode)
    return maxima, maxima.like("int64")


@op(keeps_dtype=True)
def average_pool(
    cx: Context,
    x: Tensor,
    *,
    kernel: Ints,
    stride: Ints = (),
    padding: Padding = (),
    dilation: Ints = (),
    ceil_mode: bool = False,
    count_padding: bool = False,
) -> Tensor:
    """The mean of each window. With `count_padding`, padding counts as zeros."""
    return Tensor(cx.dtype(x, among=FLOATS), _pooled(cx, x, kernel, stride, padding, dilation, ceil_mode))


@op(keeps_dtype=True)
def lp_pool(
    cx: Context,
    x: Tensor,
    *,
    kernel: Ints,
    stride: Ints = (),
    padding: Padding = (),
    dilation: Ints = (),
    ceil_mode: bool = False,
    p: float = 2,
) -> Tensor:
    """The p-norm of each window."""
    cx.check(p > 0, f"p must be above 0, not {p}")
    return Tensor(cx.dtype(x, among=FLOATS), _pooled(cx, x, kernel, stride, padding, dilation, ceil_mode))


def _binned(cx: Context, x: Tensor, size: Ints) -> Shape:
    batch, channels, *lengths = cx.shape(x, 2 + len(size), f"for a size of {list(size)}, the input")
    if all(per_axis(cx, "size", size, len(size), least=0)):
        for length in lengths:
            cx.require(ge(length, 1), "a bin cannot be empty")
    return (batch, channels, *size)


@op(keeps_dtype=True)
def adaptive_average_pool(cx: Context, x: Tensor, *, size: Ints) -> Tensor:
    """Cut each spatial axis into `size` bins, and take the mean of each."""
    return Tensor(cx.dtype(x, among=FLOATS), _binned(cx, x, size))


@op(keeps_dtype=True)
def adaptive_max_pool(cx: Context, x: Tensor, *, size: Ints) -> Tensor:
    """Cut each spatial axis into `size` bins, and take the greatest element of each."""
    return Tensor(cx.dtype(x, among=REALS), _binned(cx, x, size))


def _one_per_channel(cx: Context, x: Tensor) -> Shape:
    cx.check(x.rank >= 2, f"the input must have rank 2 or more, not {x.rank}")
    return x.shape[:2] + (1,) * (x.rank - 2)


@op(keeps_dtype=True)
def global_average_pool(cx: Context, x: Tensor) -> Tensor:
    """The mean of each channel."""
    return Tensor(cx.dtype(x, among=FLOATS), _one_per_channel(cx, x))


@op(keeps_dtype=True)
def global_max_pool(cx: Context, x: Tensor) -> Tensor:
    """The greatest element of each channel."""
    return Tensor(cx.dtype(x, among=REALS), _one_per_channel(cx, x))


@op(keeps_dtype=True)
def global_lp_pool(cx: Context, x: Tensor, *, p: float = 2) -> Tensor:
    """The p-norm of each channel."""
    cx.check(p > 0, f"p must be above 0, not {p}")
    return Tensor(cx.dtype(x, among=FLOATS), _one_per_channel(cx, x))


@op(keeps_dtype=True)
def max_unpool(
    cx: Context,
    x: Tensor,
    indices: Tensor,
    output_shape: Tensor | None = None,
    *,
    kernel: Ints,
    stride: Ints = (),
    padding: Ints = (),
) -> Tensor:
    """Put each value at its index in the flattened result, among zeros."""
    dtype, windows = cx.dtype(x, among=REALS), sliding_windows(cx, kernel, stride, padding, ())
    cx.dtype(indices, among=INDICES)
    shape = cx.shape(x, 2 + len(kernel), f"for a kernel of {list(kernel)}, the input")
    batch, channels, *counts = cx.same_shape(shape, cx.shape(indices, len(shape), "the indices"))
    if output_shape is not None:
        wanted = cx.sizes(output_shape)
        cx.check(len(wanted) == len(shape), f"output_shape needs {len(shape)} sizes, not {len(wanted)}")
        return Tensor(dtype, wanted)
    sizes = [window.covered(count) for window, count in zip(windows, counts, strict=True)]
    for size in sizes:
        cx.require(ge(size, 0), "the padding cannot remove more than there is")
    return Tensor(dtype, (batch, channels, *sizes))
