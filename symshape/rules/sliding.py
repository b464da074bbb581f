"""Windows whose geometry is computed, and which give an empty result where they do not fit.

An axis is first spread out by its `spacing`, which leaves gaps between the elements, and is then padded. `padding` has
a row of the amounts before and after for each axis, and a negative amount crops.
"""

from collections.abc import Sequence
from typing import Literal

from symshape.dims import Dim, eq, ge, maximum, product
from symshape.ir import Context, Shape, Tensor, op
from symshape.ir.dtypes import BOOL, NUMBERS
from symshape.rules.convolution import conv_macs
from symshape.rules.support.windows import Ints, per_axis


def _count(cx: Context, size: Dim, taps: Dim, stride: Dim, dilation: Dim, spacing: Dim, padding: Dim) -> Dim:
    for what, value in (("window", taps), ("stride", stride), ("dilation", dilation), ("spacing", spacing)):
        cx.require(ge(value, 1), f"a {what} of {value} must be at least 1")
    spread = cx.simplify(maximum((size - 1) * spacing + 1, 0))
    span = (taps - 1) * dilation + 1
    return cx.simplify(maximum((spread + padding - span) // stride + 1, 0))


def _listed(cx: Context, x: Tensor, rank: int, what: str) -> Shape:
    listed = cx.sizes(x)
    cx.check(x.dims == (rank,), f"{what} must have the shape [{rank}]")
    return listed


def _total_padding(cx: Context, padding: Tensor, rank: int) -> list[Dim]:
    amounts = cx.integers(padding)
    cx.check(padding.dims == (rank, 2), f"the padding must have the shape [{rank}, 2]")
    totals: list[Dim] = []
    for before, after in zip(amounts[::2], amounts[1::2], strict=True):
        if before is None or after is None:
            totals.append(cx.untracked(padding) - cx.untracked(padding))  # a difference, as it may be negative
        else:
            totals.append(before + after)
    return totals


def _counts(cx: Context, x: Tensor, geometry: Sequence[Tensor], padding: Tensor) -> list[Dim]:
    names = "the window", "the stride", "the dilation", "the spacing"
    lists = [_listed(cx, given, x.rank, name) for given, name in zip(geometry, names, strict=True)]
    return [_count(cx, *axis) for axis in zip(x.shape, *lists, _total_padding(cx, padding, x.rank), strict=True)]


@op(keeps_dtype=True)
def reduce_window(
    cx: Context,
    x: Tensor,
    window: Tensor,
    stride: Tensor,
    dilation: Tensor,
    spacing: Tensor,
    padding: Tensor,
    *,
    reduction: Literal["add", "mul", "max", "min"] = "add",
) -> Tensor:
    """Combine the elements of each window, which slides along every axis. Padding and gaps do not count."""
    dtype = cx.dtype(x, among=NUMBERS | BOOL)
    return Tensor(dtype, _counts(cx, x, (window, stride, dilation, spacing), padding))


@op(keeps_dtype=True, moves=["x", "fill"], dtype_peers=[("x", "fill")])
def unfold_windows(
    cx: Context,
    x: Tensor,
    fill: Tensor,
    window: Tensor,
    stride: Tensor,
    dilation: Tensor,
    spacing: Tensor,
    padding: Tensor,
) -> Tensor:
    """List the elements of each window of `reduce_window` along a new first axis, with `fill` for padding and gaps."""
    dtype = cx.dtype(x, fill)
    cx.shape(fill, 0, "the fill")
    counts = _counts(cx, x, (window, stride, dilation, spacing), padding)
    return Tensor(dtype, (product(cx.sizes(window)), *counts))


@op(keeps_dtype=True)
def conv_general(
    cx: Context,
    x: Tensor,
    weight: Tensor,
    padding: Tensor,
    *,
    stride: Ints = (),
    dilation: Ints = (),
    spacing: Ints = (),
    groups: int = 1,
    batch_groups: int = 1,
) -> Tensor:
    """`conv` with a computed padding. With `batch_groups`, each group of filters reads its own part of the batch."""
    dtype = cx.dtype(x, weight, among=NUMBERS)
    cx.check(min(groups, batch_groups) == 1, "one number of groups must be 1, and the other at least 1")
    cx.check(x.rank >= 2, f"the input must have rank 2 or more, not {x.rank}")
    batch, channels, *sizes = x.shape
    filters, group_channels, *kernel = cx.shape(weight, x.rank, "like the input, the weight")
    cx.equal(channels, group_channels * groups, "input's and the weight's channels")
    parts = groups * batch_groups
    cx.require(eq(filters % parts, 0), f"{filters} filters must divide into {parts} groups")
    cx.require(eq(batch % batch_groups, 0), f"a batch of {batch} must divide into {batch_groups} groups")
    named = {"stride": stride, "dilation": dilation, "spacing": spacing}
    lists = [per_axis(cx, name, values, len(sizes), least=1) for name, values in named.items()]
    totals = _total_padding(cx, padding, len(sizes))
    counts = [_count(cx, *axis) for axis in zip(sizes, kernel, *lists, totals, strict=True)]
    return Tensor(dtype, (batch // batch_groups, filters, *counts))


conv_general.macs(conv_macs)
