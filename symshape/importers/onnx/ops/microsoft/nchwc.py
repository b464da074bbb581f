"""The ops of `com.microsoft.nchwc`, on images whose channels lie in blocks.

Such an image has the shape [N, C, H, W], with C padded to whole blocks, but its elements are in the order
[N, C / block, H, W, block]. The standard ops between these rely on that order, so each op here keeps it.
"""

from xdsl.ir import SSAValue

from symshape.dims import any_of, ceildiv, eq
from symshape.errors import InputError
from symshape.importers.onnx.channel_blocks import BLOCK_SIZES, METADATA_KEY, NCHWC
from symshape.importers.onnx.composing import (
    as_standard,
    by_rule,
    demand,
    expect,
    plus_residual,
    shaped_like,
    sizes,
    without_kernel,
)
from symshape.importers.onnx.node import Node, Outputs, shape_rule, translates
from symshape.importers.onnx.ops.microsoft.fused import activated, channels_first
from symshape.importers.onnx.ops.pooling import pool_attributes
from symshape.ir import Context, Tensor

_in_unknown_order = without_kernel(f"{NCHWC} ops, unless the model's metadata has a {METADATA_KEY} of 8 or 16")


def _demand_blocks(node: Node, x: SSAValue, block: SSAValue | int, axis: int) -> None:
    expect(node, {"operand: _ _ _ _": x})
    demand(node, node.one("mod", node.size(x, axis), block), "equal", 0, "the channels must fill whole blocks")


def _planes(node: Node, x: SSAValue, block: SSAValue | int | None) -> SSAValue:
    """Put a blocked image in the usual order."""
    _demand_blocks(node, x, block or min(BLOCK_SIZES), 1)
    if block is None:
        return _in_unknown_order(node, x)
    count = node.one("floor_div", node.size(x, 1), block)
    blocks = node.one("reshape", x, sizes(node, node.size(x, 0), count, node.one("shape_of", x, start=2), block))
    return shaped_like(node, node.one("move_axis", blocks, source=-1, destination=2), x)


def _blocked(node: Node, x: SSAValue) -> SSAValue:
    if (block := node.graph.channel_block) is None:
        return _in_unknown_order(node, x)
    count = node.one("floor_div", node.size(x, 1), block)
    blocks = node.one("reshape", x, sizes(node, node.size(x, 0), count, block, node.one("shape_of", x, start=2)))
    return shaped_like(node, node.one("move_axis", blocks, source=2, destination=-1), x)


@shape_rule("ReorderInput", domain=NCHWC, translated=False)
def padded_to_either_block(cx: Context, x: Tensor, *, channels_last: int = 0) -> Tensor:
    batch, channels, *sides = x.shape
    if channels_last:
        batch, *sides, channels = x.shape
    fewer, more = (ceildiv(channels, block) * block for block in BLOCK_SIZES)
    if cx.prove(eq(fewer, more)):
        return Tensor(x.dtype, (batch, fewer, *sides))
    padded = cx.unknown("the padding hangs on the block size, which the model does not settle")
    cx.bound(any_of(eq(padded, fewer), eq(padded, more)))
    return Tensor(x.dtype, (batch, padded, *sides))


@translates("ReorderInput", domain=NCHWC)
def reorder_input(node: Node) -> Outputs:
    x = node.input(0)
    expect(node, {"input: _ _ _ _": x})
    if node.flag("channels_last"):
        x = channels_first(node, x)
    channels = node.size(x, 1)
    demand(node, node.one("mod", channels, 4), "equal", 0, "the channels must come in fours")
    if (block := node.graph.channel_block) is None:
        return _in_unknown_order(node, by_rule(node, 0)[0])
    missing = node.one("mod", node.one("neg", channels), block)
    return _blocked(node, node.one("pad", x, sizes(node, 0, missing), None, [1]))


@translates("ReorderOutput", domain=NCHWC)
def reorder_output(node: Node) -> Outputs:
    block = node.graph.channel_block
    x = _planes(node, node.input(0), block)
    channels = node.integer("channels")
    padding = node.one("sub", node.size(x, 1), channels)
    demand(node, padding, "greater_equal", 0, f"there must be {channels} channels")
    demand(node, padding, "less", block or max(BLOCK_SIZES), "the padding must be less than a block")
    y = node.one("slice", x, [0], [channels], [1])
    return node.one("move_axis", y, source=1, destination=-1) if node.flag("channels_last") else y


def _filters(node: Node, weight: SSAValue, block: int, channel_block: SSAValue) -> SSAValue:
    """The elements come as [filter blocks, channel blocks, H, W, channel in its block, filter in its block]."""
    _demand_blocks(node, weight, block, 0)
    _demand_blocks(node, weight, channel_block, 1)
    counts = node.one("floor_div", node.one("shape_of", weight, end=2), sizes(node, block, channel_block))
    shape = sizes(node, counts, node.one("shape_of", weight, start=2), channel_block, block)
    blocks = node.one("reshape", weight, shape)
    return shaped_like(node, node.one("transpose", blocks, perm=(0, 5, 1, 4, 2, 3)), weight)


@translates("Conv", domain=NCHWC)
def conv(node: Node) -> Outputs:
    x, weight = map(node.input, range(2))
    expect(node, {"input: _ _ _ _": x, "weight: _ _ _ _": weight})
    if block := node.graph.channel_block:
        # Channels that fill less than a block are not blocked. So the first layer reads a plain image.
        channel_block = node.one("where", node.one("less", node.size(weight, 1), block), 1, block)
        x = _planes(node, x, block if node.integer("group", 1) > 1 else channel_block)
        weight = _filters(node, weight, block, channel_block)
    y = _blocked(node, as_standard(node, "Conv", x, weight, node.optional(2))[0])
    return activated(node, plus_residual(node, y, node.optional(3)))


@translates("MaxPool", "GlobalMaxPool", "GlobalAveragePool", domain=NCHWC)
def pool(node: Node) -> Outputs:
    x = _planes(node, node.input(0), node.graph.channel_block)
    return _blocked(node, as_standard(node, node.op_type, x)[0])


@translates("AveragePool", domain=NCHWC)
def average_pool(node: Node) -> Outputs:
    """Where the padding counts, so does all of a window that hangs over it."""
    x = _planes(node, node.input(0), node.graph.channel_block)
    counts = node.flag("count_include_pad")
    y = node.one("average_pool", x, count_padding=counts, count_overhang=counts, **pool_attributes(node))
    return _blocked(node, y)


@translates("Upsample", domain=NCHWC)
def upsample(node: Node) -> Outputs:
    scales = node.integers("scales")
    if len(scales) != 4 or scales[:2] != (1, 1) or min(scales) < 1:
        raise InputError(f"the scales must enlarge only the two sides of an image, and cannot be {list(scales)}")
    x = _planes(node, node.input(0), node.graph.channel_block)
    sides = node.one("mul", node.one("shape_of", x, start=2), scales[2:])
    mode = node.string("mode", "nearest")
    coordinates = node.string("coordinate_transformation_mode", "asymmetric")
    y = node.one("resize", x, None, None, sides, mode=mode, coordinates=coordinates, rounding="floor", axes=(2, 3))
    return _blocked(node, y)
