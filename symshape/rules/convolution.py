"""Dense convolutions of any rank.

With `onnxruntime`, an op follows that runtime in the corners that `support/runtimes.py` describes.
"""

from collections.abc import Sequence
from typing import Any

from symshape.dims import Dim, eq, ge, lt, product
from symshape.ir import Context, Shape, Tensor, op
from symshape.ir.dtypes import NUMBERS
from symshape.rules.support.runtimes import onnxruntime_needs, onnxruntime_needs_elements
from symshape.rules.support.windows import Ints, Padding, Window, per_axis, sliding_windows


@op(keeps_dtype=True)
def conv(
    cx: Context,
    x: Tensor,
    weight: Tensor,
    bias: Tensor | None = None,
    *,
    stride: Ints = (),
    padding: Padding = (),
    dilation: Ints = (),
    groups: int = 1,
    channels_last: bool = False,
    onnxruntime: bool = False,
) -> Tensor:
    """Cross-correlate with a weight of `[filters, channels / groups, taps...]`."""
    dtype = cx.dtype(x, weight, bias, among=NUMBERS)
    shape, weight_shape = _shapes(cx, x, weight, groups, channels_last)
    batch, channels, *sizes = shape
    filters, group_channels, *kernel = weight_shape
    windows = sliding_windows(cx, kernel, stride, padding, dilation)
    cx.equal(channels, group_channels * groups, "input's and the weight's channels")
    cx.require(eq(filters % groups, 0), f"{filters} filters must divide into {groups} groups")
    counts = [window.count(size) for window, size in zip(windows, sizes, strict=True)]
    for window, size in zip(windows, sizes, strict=True):
        if window.padding is not None:
            padded = size + sum(window.padding)
            cx.require(ge(padded, window.span), f"a kernel that spans {window.span} must fit the padded size {padded}")
    if onnxruntime and isinstance(padding, str):
        onnxruntime_needs_elements(cx, sizes, "an automatic padding of an empty axis")
        onnxruntime_needs(cx, int(max(dilation, default=1) == 1), "an automatic padding with a dilation")
    filters = _biased(cx, filters, bias)
    return _feature_map(dtype, batch, filters, counts, channels_last)


@op(keeps_dtype=True)
def conv_transpose(
    cx: Context,
    x: Tensor,
    weight: Tensor,
    bias: Tensor | None = None,
    *,
    stride: Ints = (),
    padding: Padding = (),
    dilation: Ints = (),
    groups: int = 1,
    output_padding: Ints = (),
    output_size: Ints = (),
    channels_last: bool = False,
    onnxruntime: bool = False,
) -> Tensor:
    """The adjoint of `conv`, with a weight of `[channels, filters / groups, taps...]`."""
    dtype = cx.dtype(x, weight, bias, among=NUMBERS)
    shape, weight_shape = _shapes(cx, x, weight, groups, channels_last)
    batch, channels, *counts = shape
    weight_channels, group_filters, *kernel = weight_shape
    windows = sliding_windows(cx, kernel, stride, padding, dilation)
    extras = per_axis(cx, "output_padding", output_padding, len(kernel), least=0)
    channels = cx.equal(channels, weight_channels, "input's and the weight's channels")
    cx.require(eq(channels % groups, 0), f"{channels} channels must divide into {groups} groups")
    sizes: Sequence[Dim]
    if output_size:
        sizes = per_axis(cx, "output_size", output_size, len(kernel), least=0)
    else:
        sizes = list(map(Window.covered, windows, counts, extras))
    for size in sizes:
        cx.require(ge(size, 0), "the padding cannot remove more than there is")
    if onnxruntime:
        onnxruntime_needs_elements(cx, sizes, "an empty result")
        for window, count, extra, size in zip(windows, counts, extras, sizes, strict=True):
            onnxruntime_needs(cx, int(extra < window.stride), "an output_padding as large as the stride")
            if output_size or extra:
                onnxruntime_needs(cx, ge(count, 1), "an empty input")
            if output_size:
                _assume_filled(cx, window, count, size)
    filters = _biased(cx, group_filters * groups, bias)
    return _feature_map(dtype, batch, filters, sizes, channels_last)


def _assume_filled(cx: Context, window: Window, count: Dim, size: Dim) -> None:
    """onnxruntime crops a result to any size, but extends it only by less than a stride."""
    reach = (count - 1) * window.stride + window.span
    onnxruntime_needs(cx, lt(size, reach + window.stride), "an output_shape that is too large for the input")


def _shapes(cx: Context, x: Tensor, weight: Tensor, groups: int, channels_last: bool) -> tuple[Shape, Shape]:
    """Return the input's shape with its channels second, and the weight's."""
    cx.check(groups > 0, f"groups must be at least 1, not {groups}")
    rank = x.rank if weight.dims is None else weight.rank
    cx.check(rank >= 3, f"the input and the weight must have rank 3 or more, not {rank}")
    shape = cx.shape(x, rank, "like the weight, the input")
    if channels_last:
        shape = (shape[0], shape[-1], *shape[1:-1])
    return shape, cx.shape(weight, rank)


def _biased(cx: Context, filters: Dim, bias: Tensor | None) -> Dim:
    if bias is None or bias.dims is None:
        return filters
    (biases,) = cx.shape(bias, 1, "the bias")
    return cx.equal(filters, biases, "numbers of filters and of biases")


def _feature_map(dtype: str | None, batch: Dim, channels: Dim, sizes: Sequence[Dim], channels_last: bool) -> Tensor:
    if channels_last:
        return Tensor(dtype, (batch, *sizes, channels))
    return Tensor(dtype, (batch, channels, *sizes))


@conv.macs
def conv_macs(result: Tensor, _x: Tensor, weight: Tensor, *_operands: Any, **_attributes: Any) -> Dim:
    return result.count * product(weight.shape[1:])


@conv_transpose.macs
def _transposed_macs(_result: Tensor, x: Tensor, weight: Tensor, *_operands: Any, **_attributes: Any) -> Dim:
    return x.count * product(weight.shape[1:])
