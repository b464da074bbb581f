"""Dense convolutions of any rank."""

from collections.abc import Iterable

from symshape.dims import Dim, eq, ge
from symshape.ir import Context, Shape, Tensor, op
from symshape.ir.dtypes import NUMBERS
from symshape.rules.support.windows import Ints, Padding, per_axis, sliding_windows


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
) -> Tensor:
    """Cross-correlate with a weight of `[filters, channels / groups, taps...]`."""
    dtype = cx.dtype(x, weight, bias, among=NUMBERS)
    (batch, channels, *sizes), (filters, group_channels, *kernel) = _shapes(cx, x, weight, groups, channels_last)
    windows = sliding_windows(cx, kernel, stride, padding, dilation)
    cx.equal(channels, group_channels * groups, "input's and the weight's channels")
    cx.require(eq(filters % groups, 0), f"{filters} filters must divide into {groups} groups")
    counts = [window.count(size) for window, size in zip(windows, sizes, strict=True)]
    for window, size in zip(windows, sizes, strict=True):
        if window.padding is not None:
            padded = size + sum(window.padding)
            cx.require(ge(padded, window.span), f"a kernel that spans {window.span} must fit the padded size {padded}")
    return _feature_map(dtype, batch, _biased(cx, filters, bias), counts, channels_last)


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
) -> Tensor:
    """The adjoint of `conv`, with a weight of `[channels, filters / groups, taps...]`."""
    dtype = cx.dtype(x, weight, bias, among=NUMBERS)
    (batch, channels, *counts), (weight_channels, group_filters, *kernel) = _shapes(
        cx, x, weight, groups, channels_last
    )
    windows = sliding_windows(cx, kernel, stride, padding, dilation)
    extras = per_axis(cx, "output_padding", output_padding, len(kernel), least=0)
    channels = cx.equal(channels, weight_channels, "input's and the weight's channels")
    cx.require(eq(channels % groups, 0), f"{channels} channels must divide into {groups} groups")
    sizes: Iterable[Dim] = [
        window.covered(count, extra) for window, count, extra in zip(windows, counts, extras, strict=True)
    ]
    if output_size:
        sizes = per_axis(cx, "output_size", output_size, len(kernel), least=0)
    for size in sizes:
        cx.require(ge(size, 0), "the padding cannot remove more than there is")
    return _feature_map(dtype, batch, _biased(cx, group_filters * groups, bias), sizes, channels_last)


def _shapes(cx: Context, x: Tensor, weight: Tensor, groups: int, channels_last: bool) -> tuple[Shape, Shape]:
    """Return the input's shape with its channels second, and the weight's."""
    cx.check(groups > 0, f"groups must be at least 1, not {groups}")
    rank = (x if weight.dims is None else weight).rank
    cx.check(rank >= 3, f"the input and the weight must have rank 3 or more, not {rank}")
    shape = cx.shape(x, rank, "like the weight, the input")
    return (shape[0], shape[-1], *shape[1:-1]) if channels_last else shape, cx.shape(weight, rank)


def _biased(cx: Context, filters: Dim, bias: Tensor | None) -> Dim:
    if bias is None or bias.dims is None:
        return filters
    return cx.equal(filters, cx.shape(bias, 1, "the bias")[0], "numbers of filters and of biases")


def _feature_map(dtype: str | None, batch: Dim, channels: Dim, sizes: Iterable[Dim], channels_last: bool) -> Tensor:
    return Tensor(dtype, (batch, *sizes, channels) if channels_last else (batch, channels, *sizes))
