"""Hyper-connections, which keep several residual streams side by side."""

from xdsl.ir import SSAValue

from symshape.importers.onnx.composing import expect, rule_on, shaped_like, sizes, split_last
from symshape.importers.onnx.node import MICROSOFT, Node, Outputs, translates
from symshape.ir import Context, Tensor
from symshape.limits import MAX_RANK
from symshape.rules.attention import head_size
from symshape.rules.support.expectations import expect_shape


def _streams(node: Node) -> SSAValue:
    count = node.integer("num_branches", 0)
    return split_last(node, node.input(0), parts=count) if count else node.input(0)


def _gated(node: Node, x: SSAValue, gates: SSAValue, streams: SSAValue) -> SSAValue:
    """There is a gate for each stream, or for each of its features."""
    rows = node.one("shape_of", streams, end=-2)
    depth = node.one("shape_of", rows)
    shape = node.one("shape_of", gates)
    per_row = node.one("reduce_prod", node.one("slice", shape, depth, [MAX_RANK]))
    gates = node.one("reshape", gates, sizes(node, node.one("slice", shape, [0], depth), per_row))
    gates = split_last(node, node.one("cast_like", gates, x), parts=node.size(streams, -2))
    expect(node, {"streams: *rows c h": streams, "gates: *rows c h|1": gates})
    return node.one("mul", x, gates)


@translates("HyperConnectionPreMix", domain=MICROSOFT)
def pre_mix(node: Node) -> Outputs:
    streams = _streams(node)
    total = node.one("reduce_sum", _gated(node, streams, node.input(1), streams), [-2])
    return node.one("mul", total, node.number("reduction_scale", 1.0))


@translates("HyperConnectionPostMix", domain=MICROSOFT)
def post_mix(node: Node) -> Outputs:
    streams = _streams(node)
    mixing = node.optional(3)
    expect(node, {"streams: *rows c h": streams, "block's result: *rows h": node.input(1), "mixing: *rows c c": mixing})
    injected = _gated(node, node.one("unsqueeze", node.input(1), [-2]), node.input(2), streams)
    if mixing is not None:
        streams = node.one("matmul", node.one("transpose_matrices", node.one("cast_like", mixing, streams)), streams)
    return shaped_like(node, node.one("add", streams, injected), node.input(0))


@rule_on("HyperConnectionLowRankMix", domain=MICROSOFT, inputs=range(7))
def low_rank_mix(
    cx: Context,
    streams: Tensor,
    scale: Tensor,
    down: Tensor,
    up: Tensor,
    inject: Tensor,
    previous: Tensor | None = None,
    previous_gates: Tensor | None = None,
    *,
    num_branches: int,
) -> tuple[Tensor, Tensor, Tensor]:
    *rows, packed = cx.shape(streams, max(streams.rank, 1), "the streams")
    features = Tensor(streams.dtype, (*rows, head_size(cx, packed, num_branches, "the streams")))
    gates = Tensor(streams.dtype, (*rows, num_branches))
    rank = cx.shape(down, 2, "the weight down")[1]
    expect_shape(cx, scale, (packed,), "the scale")
    expect_shape(cx, down, (packed, rank), "the weight down")
    expect_shape(cx, up, (rank, packed), "the weight up")
    expect_shape(cx, inject, (packed, num_branches), "the gates' weight")
    expect_shape(cx, previous, features.shape, "the previous result")
    expect_shape(cx, previous_gates, gates.shape, "the previous gates")
    return features, gates, streams.like()
