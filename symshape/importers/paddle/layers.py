"""Convolutions and normalizations."""

from __future__ import annotations

from typing import Any

from xdsl.ir import SSAValue

from symshape.importers.kit import Operand
from symshape.importers.paddle.node import Node, Outputs, plain, translates

# This op lists its padding as we do: the amounts before, then those after.
plain("unfold", "im2col", kernel="kernel_sizes", stride="strides", padding="paddings", dilation="dilations")


def padding_of(node: Node, rank: int) -> list[int] | str:
    """Return every spatial axis's amount before and then those after, or the automatic padding."""
    algorithm = node.string("padding_algorithm", "EXPLICIT")
    if algorithm != "EXPLICIT":
        automatic: dict[str, list[int] | str] = {"SAME": "same_upper", "VALID": [0] * 2 * rank}
        return automatic[algorithm]
    amounts = node.integer_list("paddings")
    return amounts * 2 if len(amounts) == rank else amounts[::2] + amounts[1::2]


def _geometry(node: Node) -> dict[str, Any]:
    stride = node.integer_list("strides")
    padding = padding_of(node, len(stride))
    return {
        "stride": stride,
        "padding": padding,
        "dilation": [] if isinstance(padding, str) else node.integer_list("dilations"),  # Paddle's SAME ignores it
        "groups": node.integer("groups"),
        "channels_last": node.channels_last,
    }


@translates("conv2d", "depthwise_conv2d", "conv3d")
def _conv(node: Node) -> Outputs:
    return node.one("conv", node.input(0), node.input(1), **_geometry(node))


@translates("conv2d_transpose", "depthwise_conv2d_transpose", "conv3d_transpose")
def _conv_transpose(node: Node) -> Outputs:
    geometry = _geometry(node)
    stride = geometry["stride"]
    axes = node.spatial_axes(len(stride))
    is_same = isinstance(geometry["padding"], str)
    if is_same:
        geometry["padding"] = []
    wanted = _output_size(node)
    # A size that is asked for lies within one stride of the natural one, so the largest result holds it.
    extra = node.integer_list("output_padding") if wanted is None else [step - 1 for step in stride]
    result = node.one("conv_transpose", node.input(0), node.input(1), output_padding=extra, **geometry)
    if is_same:
        result = node.one("pad", result, node.one("neg", _same_padding(node, stride, axes)), None, axes)
    return result if wanted is None else node.one("slice", result, [0] * len(axes), wanted, axes)


def _output_size(node: Node) -> Operand:
    if node.has(2) and node.elements(2) != []:
        return node.vector(2)
    return node.integer_list("output_size") or None


def _same_padding(node: Node, stride: list[int], axes: range) -> SSAValue:
    """Paddle crops a transposed convolution by what a forward one would pad its input with."""
    sizes = node.one("gather", node.one("shape_of", node.input(0)), axes)
    kernel = node.one("shape_of", node.input(1), start=2)
    in_last_stride = node.one("add", node.one("mod", node.one("sub", sizes, 1), stride), 1)
    total = node.one("maximum", node.one("sub", kernel, in_last_stride), 0)
    before = node.one("floor_div", total, 2)
    return node.one("concat", before, node.one("sub", total, before))


@translates("fold")
def _fold(node: Node) -> Outputs:
    return node.one(
        "col2im",
        node.input(0),
        node.integer_list("output_sizes"),
        node.integer_list("kernel_sizes"),
        stride=node.integer_list("strides"),
        padding=node.integer_list("paddings"),
        dilation=node.integer_list("dilations"),
    )


@translates("softmax", "log_softmax")
def _softmax(node: Node) -> Outputs:
    return node.along_axis(lambda x: node.add(node.op_type, x, axis=node.integer("axis")))


def batch_normalized(node: Node, x: SSAValue) -> SSAValue:
    """Apply the node's statistics, scale and bias to `x`."""
    mean = node.input(1)
    variance = node.input(2)
    epsilon = node.number("epsilon")
    scale = node.input(3) if node.has(3) else node.filled_like(mean, 1)
    bias = node.input(4) if node.has(4) else node.filled_like(mean, 0)
    if node.flag("use_global_stats") or (node.flag("is_test") and not node.flag("trainable_statistics")):
        return node.one("batch_norm", x, scale, bias, mean, variance, epsilon=epsilon, channels_last=node.channels_last)
    x = node.channels_first(x)
    return node.in_own_layout(node.one("batch_norm_training", x, scale, bias, mean, variance, epsilon=epsilon))


@translates("batch_norm", "sync_batch_norm")
def _batch_norm(node: Node) -> Outputs:
    return batch_normalized(node, node.input(0))


@translates("lrn")
def _lrn(node: Node) -> Outputs:
    """Paddle does not divide `alpha` by the window's size."""
    size = node.integer("n")
    attributes = {"alpha": node.number("alpha") * size, "beta": node.number("beta"), "bias": node.number("k")}
    x = node.channels_first(node.input(0))
    return node.in_own_layout(node.one("local_response_norm", x, size=size, **attributes))


@translates("spectral_norm")
def _spectral_norm(node: Node) -> Outputs:
    def unit(vector: SSAValue) -> SSAValue:
        return node.one("div", vector, node.one("add", node.one("reduce_l2", vector), node.number("eps")))

    weight = node.input(0)
    matrix = node.one("as_matrix", node.one("move_axis", weight, source=node.integer("dim"), destination=0), axis=1)
    u = node.one("flatten", node.input(1))
    v = node.one("flatten", node.input(2))
    node.demand_shape(matrix, node.shape(node.size(u, 0), node.size(v, 0)), "u and v must suit the weight")
    for _ in range(node.integer("power_iters")):
        v = unit(node.one("matmul", u, matrix))
        u = unit(node.one("matmul", matrix, v))
    return node.one("div", weight, node.one("matmul", u, node.one("matmul", matrix, v)))


@translates("layer_norm")
def _layer_norm(node: Node) -> Outputs:
    """The scale and the bias are flat, however many axes they cover."""
    axis = node.integer("begin_norm_axis")
    affine = [node.optional(1), node.optional(2)]
    if axis != -1 and not node.has_rank(0, axis + 1):
        shape = node.one("shape_of", node.input(0), start=axis)
        affine = [None if flat is None else node.one("reshape", flat, shape) for flat in affine]
    return node.one("layer_norm", node.input(0), *affine, axis=axis, epsilon=node.number("epsilon"))


@translates("group_norm", "instance_norm")
def _channel_norm(node: Node) -> Outputs:
    attributes: dict[str, float] = {"epsilon": node.number("epsilon")}
    if node.op_type == "group_norm":
        attributes["groups"] = node.integer("groups")
    x = node.channels_first(node.input(0))
    return node.in_own_layout(node.one(node.op_type, x, node.optional(1), node.optional(2), **attributes))
