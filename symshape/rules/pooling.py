"""Pooling of any rank over `[batch, channel, spatial...]`.

With `onnxruntime`, an op follows that runtime in the corners that `support/runtimes.py` describes.
"""

from symshape.dims import ge
from symshape.ir import Context, Shape, Tensor, op
from symshape.ir.dtypes import FLOATS, INDICES, REALS
from symshape.rules.support.pooled_sizes import onnxruntime_count, specified_count
from symshape.rules.support.runtimes import onnxruntime_needs, onnxruntime_needs_elements
from symshape.rules.support.windows import Ints, Padding, per_axis, sliding_windows


def _pooled(
    cx: Context,
    x: Tensor,
    kernel: Ints,
    stride: Ints,
    padding: Padding,
    dilation: Ints,
    ceil_mode: bool,
    onnxruntime: bool,
) -> Shape:
    windows = sliding_windows(cx, kernel, stride, padding, dilation)
    batch, channels, *sizes = cx.shape(x, 2 + len(kernel), f"for a kernel of {list(kernel)}, the input")
    counts = []
    for window, taps, size in zip(windows, kernel, sizes, strict=True):
        if onnxruntime:
            counts.append(onnxruntime_count(cx, window, taps, size, ceil_mode))
        else:
            counts.append(specified_count(cx, window, size, ceil_mode))
    if onnxruntime:
        onnxruntime_needs_elements(cx, (channels, *sizes), "to pool an empty input")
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
    onnxruntime: bool = False,
) -> Tensor:
    """The greatest element of each window."""
    dtype = cx.dtype(x, among=REALS)
    return Tensor(dtype, _pooled(cx, x, kernel, stride, padding, dilation, ceil_mode, onnxruntime))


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
    onnxruntime: bool = False,
) -> tuple[Tensor, Tensor]:
    """The greatest element of each window, and where in the flattened input it first occurs."""
    dtype = cx.dtype(x, among=REALS)
    shape = _pooled(cx, x, kernel, stride, padding, dilation, ceil_mode, onnxruntime)
    return Tensor(dtype, shape), Tensor("int64", shape)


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
    count_overhang: bool = False,
    onnxruntime: bool = False,
) -> Tensor:
    """The mean of each window. With `count_padding`, padding counts as zeros, and with `count_overhang` all taps do."""
    dtype = cx.dtype(x, among=FLOATS)
    return Tensor(dtype, _pooled(cx, x, kernel, stride, padding, dilation, ceil_mode, onnxruntime))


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
    onnxruntime: bool = False,
) -> Tensor:
    """The p-norm of each window."""
    cx.check(p > 0, f"p must be above 0, not {p}")
    dtype = cx.dtype(x, among=FLOATS)
    return Tensor(dtype, _pooled(cx, x, kernel, stride, padding, dilation, ceil_mode, onnxruntime))


def _binned(cx: Context, x: Tensor, size: Ints) -> Shape:
    batch, channels, *lengths = cx.shape(x, 2 + len(size), f"for a size of {list(size)}, the input")
    bins = per_axis(cx, "size", size, len(size), least=0)
    if 0 not in bins:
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


def _one_per_channel(cx: Context, x: Tensor, onnxruntime: bool) -> Shape:
    cx.check(x.rank >= 2, f"the input must have rank 2 or more, not {x.rank}")
    if onnxruntime:
        onnxruntime_needs(cx, int(x.rank >= 3), "to pool an input of rank 2")
        onnxruntime_needs_elements(cx, x.shape[1:], "to pool an empty input")
    return x.shape[:2] + (1,) * (x.rank - 2)


@op(keeps_dtype=True)
def global_average_pool(cx: Context, x: Tensor, *, onnxruntime: bool = False) -> Tensor:
    """The mean of each channel."""
    return Tensor(cx.dtype(x, among=FLOATS), _one_per_channel(cx, x, onnxruntime))


@op(keeps_dtype=True)
def global_max_pool(cx: Context, x: Tensor, *, onnxruntime: bool = False) -> Tensor:
    """The greatest element of each channel."""
    return Tensor(cx.dtype(x, among=REALS), _one_per_channel(cx, x, onnxruntime))


@op(keeps_dtype=True)
def global_lp_pool(cx: Context, x: Tensor, *, p: float = 2, onnxruntime: bool = False) -> Tensor:
    """The p-norm of each channel."""
    cx.check(p > 0, f"p must be above 0, not {p}")
    return Tensor(cx.dtype(x, among=FLOATS), _one_per_channel(cx, x, onnxruntime))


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
    dtype = cx.dtype(x, among=REALS)
    windows = sliding_windows(cx, kernel, stride, padding, ())
    cx.dtype(indices, among=INDICES)
    shape = cx.shape(x, 2 + len(kernel), f"for a kernel of {list(kernel)}, the input")
    indices_shape = cx.shape(indices, len(shape), "the indices")
    batch, channels, *counts = cx.same_shape(shape, indices_shape)
    if output_shape is not None:
        wanted = cx.sizes(output_shape)
        cx.check(len(wanted) == len(shape), f"output_shape needs {len(shape)} sizes, not {len(wanted)}")
        return Tensor(dtype, wanted)
    sizes = [window.covered(count) for window, count in zip(windows, counts, strict=True)]
    for size in sizes:
        cx.require(ge(size, 0), "the padding cannot remove more than there is")
    return Tensor(dtype, (batch, channels, *sizes))
