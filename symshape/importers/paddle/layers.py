"""Convolutions and normalizations."""

from __future__ import annotations

from typing import Any

from xdsl.ir import SSAValue

from symshape.importers.paddle.node import Node, Results, translates


def padding_of(node: Node, rank: int) -> list[int] | str:
    """Return every spatial axis's amount before and then those after, or the automatic padding."""
    algorithm, amounts = node.attribute("padding_algorithm", str, "EXPLICIT"), node.integers("paddings")
    if algorithm != "EXPLICIT":
        automatic: dict[str, list[int] | str] = {"SAME": "same_upper", "VALID": [0] * 2 * rank}
        return automatic[algorithm]
    return amounts * 2 if len(amounts) == rank else amounts[::2] + amounts[1::2]


def _geometry(node: Node) -> dict[str, Any]:
    stride = node.integers("strides")
    padding = padding_of(node, len(stride))
    return {
        "stride": stride,
        "padding": padding,
        "dilation": [] if isinstance(padding, str) else node.integers("dilations"),  # Paddle's SAME ignores it
        "groups": node.attribute("groups", int),
        "channels_last": node.channels_last,
    }


@translates("conv2d", "depthwise_conv2d", "conv3d")
def _conv(node: Node) -> Results:
    return node.emit("conv", node[0], node[1], **_geometry(node))


@translates("conv2d_transpose", "depthwise_conv2d_transpose", "conv3d_transpose")
def _conv_transpose(node: Node) -> Results:
    geometry = _geometry(node)
    stride, same = geometry["stride"], isinstance(geometry["padding"], str)
    axes = [axis + (1 if node.channels_last else 2) for axis in range(len(stride))]
    wanted = node.vector(2) if node.has(2) and node.known(2) != [] else node.integers("output_size") or None
    # A size that is asked for lies within one stride of the natural one, so the largest result holds it.
    extra = node.integers("output_padding") if wanted is None else [step - 1 for step in stride]
    geometry |= {"padding": []} if same else {}
    result = node.emit("conv_transpose", node[0], node[1], output_padding=extra, **geometry)
    if same:
        result = node.emit("pad", result, node.emit("neg", _same_padding(node, stride, axes)), None, axes)
    return result if wanted is None else node.emit("slice", result, [0] * len(axes), wanted, axes)


def _same_padding(node: Node, stride: list[int], axes: list[int]) -> SSAValue:
    """Paddle crops a transposed convolution by what a forward one would pad its input with."""
    sizes, kernel = node.emit("gather", node.emit("shape_of", node[0]), axes), node.emit("shape_of", node[1], start=2)
    in_last_stride = node.emit("add", node.emit("mod", node.emit("sub", sizes, 1), stride), 1)
    total = node.emit("maximum", node.emit("sub", kernel, in_last_stride), 0)
    before = node.emit("floor_div", total, 2)
    return node.emit("concat", before, node.emit("sub", total, before))


def _block_geometry(node: Node) -> dict[str, list[int]]:
    """These ops list their padding as we do: the amounts before, then those after."""
    names = {"stride": "strides", "padding": "paddings", "dilation": "dilations"}
    return {ours: node.integers(theirs) for ours, theirs in names.items()}


@translates("unfold")
def _unfold(node: Node) -> Results:
    return node.emit("im2col", node[0], kernel=node.integers("kernel_sizes"), **_block_geometry(node))


@translates("fold")
def _fold(node: Node) -> Results:
    sizes, kernel = node.integers("output_sizes"), node.integers("kernel_sizes")
    return node.emit("col2im", node[0], sizes, kernel, **_block_geometry(node))


@translates("softmax", "log_softmax")
def _softmax(node: Node) -> Results:
    return node.emit(node.name, node[0], axis=node.attribute("axis", int))


def batch_normalized(node: Node, x: SSAValue) -> SSAValue:
    """Apply the node's statistics, scale and bias to `x`."""
    mean, variance, epsilon = node[1], node[2], node.attribute("epsilon", float)
    scale = node[3] if node.has(3) else node.filled_like(mean, 1)
    bias = node[4] if node.has(4) else node.filled_like(mean, 0)
    if node.flag("use_global_stats") or (node.flag("is_test") and not node.flag("trainable_statistics")):
        return node.emit(
            "batch_norm", x, scale, bias, mean, variance, epsilon=epsilon, channels_last=node.channels_last
        )
    x = node.channels_first(x)
    return node.in_own_layout(node.emit("batch_norm_training", x, scale, bias, mean, variance, epsilon=epsilon))


@translates("batch_norm", "sync_batch_norm")
def _batch_norm(node: Node) -> Results:
    return batch_normalized(node, node[0])


@translates("layer_norm")
def _layer_norm(node: Node) -> Results:
    """The scale and the bias are flat, however many axes they cover."""
    axis, affine = node.attribute("begin_norm_axis", int), [node.optional(1), node.optional(2)]
    if axis not in (-1, node.rank(0) - 1):
        shape = node.emit("shape_of", node[0], start=axis)
        affine = [None if flat is None else node.emit("reshape", flat, shape) for flat in affine]
    return node.emit("layer_norm", node[0], *affine, axis=axis, epsilon=node.attribute("epsilon", float))


@translates("group_norm", "instance_norm")
def _channel_norm(node: Node) -> Results:
    settings: dict[str, float] = {"epsilon": node.attribute("epsilon", float)}
    if node.name == "group_norm":
        settings["groups"] = node.attribute("groups", int)
    x = node.channels_first(node[0])
    return node.in_own_layout(node.emit(node.name, x, node.optional(1), node.optional(2), **settings))
