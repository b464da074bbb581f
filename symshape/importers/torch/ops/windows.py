"""Convolutions, pools and patches. The batch axis may be absent, and no other may be empty."""

import re
from collections.abc import Sequence
from math import prod
from typing import TypeAlias

from symshape.importers.kit import Outputs
from symshape.importers.torch.node import Node, Size, Value
from symshape.importers.torch.schemas import aten
from symshape.ir.dtypes import FLOATS

Ints: TypeAlias = int | Sequence[int]
"""A value for each spatial axis, or one for all."""


def _each_rank(*patterns: str) -> list[str]:
    return [pattern.format(rank) for pattern in patterns for rank in (1, 2, 3)]


def _spatial_rank(node: Node) -> int:
    return int(re.findall(r"(\d)d", node.op_type)[0])


def _per_axis(given: Ints, count: int) -> list[int]:
    listed = [given] if isinstance(given, int) else list(given)
    return listed * count if len(listed) == 1 else listed


@aten("convolution")
def _convolution(
    node: Node,
    x: Value,
    weight: Value,
    bias: Value | None,
    stride: Ints,
    padding: Ints | str,
    dilation: Ints,
    transposed: bool,
    output_padding: Ints,
    groups: int,
) -> Outputs:
    count = node.rank(weight) - 2
    attributes: dict[str, object] = {"stride": _per_axis(stride, count), "dilation": _per_axis(dilation, count)}
    if not isinstance(padding, str):
        attributes["padding"] = _per_axis(padding, count) * 2
    elif padding == "same":
        attributes["padding"] = "same_upper"
    if transposed:
        attributes["output_padding"] = _per_axis(output_padding, count)

    def convolve(images: Value) -> list[Value]:
        node.require_filled(node.joined(node.shape(images, 1), node.shape(weight)), "a convolved tensor")
        y = node.one("conv_transpose" if transposed else "conv", images, weight, bias, groups=groups, **attributes)
        if transposed:
            node.require_filled(node.shape(y, 2), "the result")
        return [y]

    return node.batched(x, count + 2, convolve)


@aten(*_each_rank("conv{}d.default|padding"), "conv_transpose1d", "conv_transpose2d.input", "conv_transpose3d.input")
def _conv(
    node: Node,
    x: Value,
    weight: Value,
    bias: Value | None = None,
    stride: Ints = 1,
    padding: Ints | str = 0,
    dilation: Ints = 1,
    output_padding: Ints = 0,
    groups: int = 1,
) -> Outputs:
    transposed = "transpose" in node.op_type
    return _convolution(node, x, weight, bias, stride, padding, dilation, transposed, output_padding, groups)


def _pool(
    node: Node, op: str, x: Value, kernel: Ints, stride: Ints, padding: Ints, **attributes: object
) -> Sequence[Value]:
    count = _spatial_rank(node)
    attributes["kernel"] = _per_axis(kernel, count)
    attributes["stride"] = _per_axis(stride or kernel, count)
    attributes["padding"] = _per_axis(padding, count) * 2

    def pool(images: Value) -> Sequence[Value]:
        node.require_filled(node.shape(images, 1), "a pooled tensor")
        values, *indices = node.add(op, images, **attributes)
        node.require_filled(node.shape(values, 2), "the result of a pool")
        # ATen counts positions within each channel.
        return [values, *(node.one("mod", found, node.one("reduce_prod", node.shape(images, 2))) for found in indices)]

    return node.batched(x, count + 2, pool)


@aten(*_each_rank("max_pool{}d", "max_pool{}d_with_indices"))
def _max_pool(
    node: Node,
    x: Value,
    kernel: Ints,
    stride: Ints = (),
    padding: Ints = 0,
    dilation: Ints = 1,
    ceil_mode: bool = False,
) -> Outputs:
    op = "max_pool_with_indices" if len(node.outputs) > 1 else "max_pool"
    gaps = _per_axis(dilation, _spatial_rank(node))
    return _pool(node, op, x, kernel, stride, padding, dilation=gaps, ceil_mode=bool(ceil_mode))


@aten(*_each_rank("avg_pool{}d"))
def _avg_pool(
    node: Node,
    x: Value,
    kernel: Ints,
    stride: Ints = (),
    padding: Ints = 0,
    ceil_mode: bool = False,
    count_include_pad: bool = True,
    divisor_override: int | None = None,
) -> Outputs:
    if node.dtype(x) not in FLOATS:
        node.unknown("on integers")
    count = _spatial_rank(node)
    if count == 3:
        node.require(node.shape(x, -3), "greater_equal", node.vector(_per_axis(kernel, 3)), "the kernel must fit")
    counted = {"count_overhang": True} if divisor_override else {"count_padding": bool(count_include_pad)}
    (means,) = _pool(node, "average_pool", x, kernel, stride, padding, ceil_mode=bool(ceil_mode), **counted)
    return node.scaled(means, prod(_per_axis(kernel, count)) / divisor_override) if divisor_override else means


@aten(*_each_rank("adaptive_avg_pool{}d", "adaptive_max_pool{}d"), "_adaptive_avg_pool2d", "_adaptive_avg_pool3d")
def _adaptive_pool(node: Node, x: Value, sizes: Sequence[Size]) -> Outputs:
    count = _spatial_rank(node)
    is_mean = "avg" in node.op_type
    if node.op_type.startswith("adaptive_avg") and sizes == [1] * count:
        return node.one("reduce_mean", x, range(-count, 0), keepdims=True)
    node.require_filled(node.shape(x, -count if is_mean and count < 3 else 1), "a pooled tensor")
    if all(isinstance(size, int) for size in sizes):
        op = "adaptive_average_pool" if is_mean else "adaptive_max_pool_with_indices"
        return node.batched(x, count + 2, lambda images: node.add(op, images, size=sizes))
    if not is_mean:
        shape = node.joined(node.shape(x, 0, -count), sizes)
        return node.uncomputed(shape, node.dtype(x)), node.uncomputed(shape, "int64")
    for axis, size in enumerate(sizes, -count):
        x = _means_of_bins(node, x, axis, size)
    return x


def _means_of_bins(node: Node, x: Value, axis: int, count: Size) -> Value:
    """For a number of bins that is computed. Bin i has each position j with `i*n < (j + 1)*m` and `j*m < (i + 1)*n`."""
    length = node.size(x, axis)
    starts = node.one("mul", node.one("unsqueeze", node.count_up(count), [1]), length)
    offsets = node.one("sub", node.one("mul", node.count_up(length), count), starts)
    is_inside = node.one(
        "logical_and", node.one("greater", node.one("add", offsets, count), 0), node.one("less", offsets, length)
    )
    lanes = node.one("unsqueeze", node.one("move_axis", x, source=axis, destination=-1), [-2])
    sums = node.one("reduce_sum", node.one("where", is_inside, lanes, 0), [-1])
    means = node.one("div", sums, node.one("reduce_sum", node.one("cast_like", is_inside, x), [-1]))
    return node.one("move_axis", means, source=-1, destination=axis)


@aten("max_unpool2d", "max_unpool3d")
def _max_unpool(
    node: Node, x: Value, indices: Value, sizes: Sequence[Size], stride: Ints = (), padding: Ints = ()
) -> Outputs:
    """The indices count within each channel, so the geometry does not matter."""
    node.require_filled(node.shape(x, 1), "a pooled tensor")
    node.require_shape(indices, node.shape(x), "there must be an index for each value")
    zeros = node.full(node.joined(node.shape(x, 0, -len(sizes)), sizes), 0, node.dtype(x))
    planes, positions, values = (node.one("flatten", y, start=-len(sizes)) for y in (zeros, indices, x))
    node.add("demand_indices", planes, positions, axis=-1)
    return node.one("reshape", node.one("scatter_elements", planes, positions, values, axis=-1), node.shape(zeros))


@aten("im2col")
def _im2col(node: Node, x: Value, kernel: Ints, dilation: Ints, padding: Ints, stride: Ints) -> Outputs:
    node.require_filled(node.shape(x, -3), "an image")
    geometry = _geometry(dilation, padding, stride)
    return node.batched(x, 4, lambda images: node.add("im2col", images, kernel=_per_axis(kernel, 2), **geometry))


@aten("col2im")
def _col2im(
    node: Node, x: Value, sizes: Sequence[Size], kernel: Ints, dilation: Ints, padding: Ints, stride: Ints
) -> Outputs:
    node.require_filled(node.shape(x, -2), "the columns")
    geometry = _geometry(dilation, padding, stride)
    return node.batched(
        x, 3, lambda columns: node.add("col2im", columns, node.vector(sizes), _per_axis(kernel, 2), **geometry)
    )


def _geometry(dilation: Ints, padding: Ints, stride: Ints) -> dict[str, list[int]]:
    return {"dilation": _per_axis(dilation, 2), "padding": _per_axis(padding, 2) * 2, "stride": _per_axis(stride, 2)}
