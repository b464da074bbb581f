"""Dense convolutions of any rank."""

from collections.abc import Iterable
from typing import Literal

from symshape.dims import Dim, eq, ge
from symshape.ir import Context, Shape, Tensor, op
from symshape.ir.dtypes import NUMBERS
from symshape.rules.windows import Ints, Padding, per_axis, sliding_windows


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
        window.covered(count) + (0 if window.padding is None else extra)
        for window, count, extra in zip(windows, counts, extras, strict=True)
    ]
    if output_size:
        sizes = per_axis(cx, "output_size", output_size, len(kernel), least=0)
    for size in sizes:
        cx.require(ge(size, 0), "the padding cannot remove more than there is")
    return _feature_map(dtype, batch, _biased(cx, group_filters * groups, bias), sizes, channels_last)


@op(keeps_dtype=True)
def conv3d(
    cx: Context,
    x: Tensor,
    weight: Tensor,
    bias: Tensor | None = None,
    *,
    stride: int | Ints = 1,
    padding: int | str | Ints | tuple[tuple[int, int], ...] = 0,
    dilation: int | Ints = 1,
    groups: int = 1,
    data_format: Literal["NCDHW", "NDHWC"] = "NCDHW",
) -> Tensor:
    """`conv` in three dimensions, with Paddle's forms of padding. "SAME" ignores the dilation, as it does there."""
    channels_last = data_format == "NDHWC"
    weight = Tensor(weight.dtype, cx.shape(weight, 5, "the weight"))
    cx.require(ge(weight.shape[0], 1), "there must be at least one filter")
    pads = _paddle_padding(cx, padding, channels_last)
    gaps = per_axis(cx, "dilation", _triple(dilation), 3, least=1)
    return conv(
        cx,
        Tensor(x.dtype, cx.shape(x, 5, "the input")),
        weight,
        bias,
        stride=_triple(stride),
        padding=pads,
        dilation=() if isinstance(pads, str) else gaps,
        groups=groups,
        channels_last=channels_last,
    )


def _triple(setting: int | Ints) -> Ints:
    return (setting,) * 3 if isinstance(setting, int) else setting


def _paddle_padding(
    cx: Context, padding: int | str | tuple[int | tuple[int, int], ...], channels_last: bool
) -> Padding:
    if isinstance(padding, str):
        cx.check(padding.upper() in ("SAME", "VALID"), f'padding must be "SAME" or "VALID", not {padding!r}')
        return "same_upper" if padding.upper() == "SAME" else ()
    if isinstance(padding, int):
        return (padding,) * 6
    if pairs := [pair for pair in padding if isinstance(pair, tuple)]:
        cx.check(len(pairs) == 5, f"padding needs a pair for each of the 5 axes, not {len(pairs)} pairs")
        unpadded = pairs.pop(-1 if channels_last else 1) + pairs.pop(0)
        cx.check(not any(unpadded), "the batch and the channels cannot be padded")
        return tuple(pair[side] for side in (0, 1) for pair in pairs)
    amounts = tuple(amount for amount in padding if isinstance(amount, int))
    cx.check(len(amounts) in (3, 6), f"padding needs 3 or 6 values, not {len(amounts)}")
    return amounts * 2 if len(amounts) == 3 else amounts[::2] + amounts[1::2]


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
