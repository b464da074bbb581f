"""Normalisations that are fused with residuals, gates and embeddings."""

from xdsl.ir import SSAValue

from symshape.importers.onnx.composing import (
    choice,
    demand,
    expect,
    expect_rank_2_or_3,
    plus,
    shaped_like,
    sizes,
    split_last,
)
from symshape.importers.onnx.node import MICROSOFT, Node, Outputs, translates
from symshape.importers.onnx.ops.microsoft.fused import in_layout
from symshape.importers.onnx.ops.microsoft.qlinear import dequantized


def _inverse_rms(node: Node, x: SSAValue, axis: int, epsilon: float) -> SSAValue:
    """The mean square is the variance plus the square of the mean."""
    _, mean, inverse_deviation = node.add("layer_norm", x, axis=axis, epsilon=epsilon)
    variance = node.one("reciprocal", node.one("square", inverse_deviation))
    return node.one("rsqrt", node.one("add", variance, node.one("square", mean)))


def _demand_features(node: Node, x: SSAValue, axis: int) -> None:
    demand(node, node.one("shape_of", x, start=axis), "greater", 0, "there must be an element to normalise")


@translates("SimplifiedLayerNormalization")
def simplified_layer_normalization(node: Node) -> Outputs:
    """onnxruntime declares this one in the default domain."""
    axis = node.integer("axis", -1)
    epsilon = node.number("epsilon", 1e-5)
    x = node.input(0)
    y = node.one("cast_like", node.one("rms_norm", *node.inputs, axis=axis, epsilon=epsilon), node.input(1))
    _demand_features(node, x, axis)
    if not node.wants(1):
        return y
    return [y, node.one("cast", _inverse_rms(node, x, axis, epsilon), to=node.dtype("stash_type", "float32"))]


def _with_skip(node: Node, beta: SSAValue | None, bias: SSAValue | None) -> SSAValue:
    """The CPU kernel goes round the skip's rows, whatever its batch size."""
    x, skip, gamma = map(node.input, range(3))
    vectors = {"gamma: hidden": gamma, "beta: hidden": beta, "bias: hidden": bias}
    expect(node, {"input: *_ steps hidden": x, "skip: *_ steps hidden": skip, **vectors})
    expect_rank_2_or_3(node, x, "input")
    demand(
        node, node.count_axes(skip), "less_equal", node.count_axes(x), "the skip cannot have more axes than the input"
    )
    _demand_features(node, x, -1)
    rows = node.one("flatten", skip, end=-2)
    missing = node.one("sub", node.one("reduce_prod", node.one("shape_of", x, end=-1)), node.size(rows, 0))
    cycled = node.one("pad", rows, sizes(node, 0, missing), None, [0], mode="wrap")
    return plus(node, node.one("add", x, shaped_like(node, cycled, x)), bias)


@translates("SkipLayerNormalization", domain=MICROSOFT)
def skip_layer_normalization(node: Node) -> Outputs:
    total = _with_skip(node, node.optional(3), node.optional(4))
    normalized = node.add("layer_norm", total, node.input(2), node.optional(3), epsilon=node.number("epsilon", 1e-12))
    return [*normalized, total]


@translates("SkipSimplifiedLayerNormalization", domain=MICROSOFT)
def skip_simplified_layer_normalization(node: Node) -> Outputs:
    epsilon = node.number("epsilon", 1e-12)
    total = _with_skip(node, None, node.optional(3))
    y = node.one("rms_norm", total, node.input(2), epsilon=epsilon)
    if not node.wants(1) and not node.wants(2):
        return [y, None, None, total]
    inverse = _inverse_rms(node, total, -1, epsilon)
    return [y, node.one("mul", inverse, 0.0), inverse, total]


def _group_norm(node: Node, x: SSAValue) -> SSAValue:
    gamma, beta = map(node.input, (1, 2))

    def normalize(planes: SSAValue) -> list[SSAValue]:
        expect(node, {"input: _ channels _ _": planes, "gamma: channels": gamma, "beta: channels": beta})
        epsilon = node.number("epsilon", 1e-5)
        return [node.one("group_norm", planes, gamma, beta, groups=node.integer("groups"), epsilon=epsilon)]

    y = in_layout(node, x, node.flag("channels_last", True), normalize)
    return node.one("silu", y) if node.integer("activation") else y


@translates("GroupNorm", domain=MICROSOFT)
def group_norm(node: Node) -> Outputs:
    return _group_norm(node, node.input(0))


@translates("SkipGroupNorm", domain=MICROSOFT)
def skip_group_norm(node: Node) -> Outputs:
    if not node.flag("channels_last", True):
        node.unknown("with channels first")
    x = node.input(0)
    skip = node.input(3)
    bias = node.optional(4)
    # A skip of [N, C] becomes [N, 1, 1, C], and one of rank 4 stays as it is.
    sides = node.one("slice", sizes(node, node.one("shape_of", skip, start=1, end=-1), 1, 1), [0], [2])
    skip = node.one("reshape", skip, sizes(node, node.size(skip, 0), sides, node.size(skip, -1)))
    expect(node, {"input: n h w c": x, "skip: n h|1 w|1 c": skip, "bias: c": bias})
    total = plus(node, node.one("add", x, skip), bias)
    return [_group_norm(node, total), total]


@translates("GatedRMSNorm", domain=MICROSOFT)
def gated_rms_norm(node: Node) -> Outputs:
    x, scale, gate = map(node.input, range(3))
    activation = choice(node, "activation", "silu", {"silu": "silu", "swish": "silu", "sigmoid": "sigmoid"})
    expect(node, {"input: *all": x, "scale: _": scale, "gate: *all": gate})
    groups = split_last(node, x, width=node.size(scale, 0))
    y = node.one("rms_norm", groups, scale, epsilon=node.number("epsilon", 1e-5))
    return node.one("mul", shaped_like(node, y, x), node.one(activation, gate))


@translates("BranchwiseRMSNorm", domain=MICROSOFT)
def branchwise_rms_norm(node: Node) -> Outputs:
    x = node.input(0)
    count = node.integer("num_branches", 0)
    branches = split_last(node, x, parts=count) if count else x
    if scale := node.optional(1):
        scale = node.one("reshape", scale, sizes(node, -1, node.size(branches, -1)))
    expect(node, {"input: *_ branches hidden": branches, "scale: branches|1 hidden": scale})
    return shaped_like(node, node.one("rms_norm", branches, scale, epsilon=node.number("epsilon", 1e-5)), x)


@translates("EngramGate", domain=MICROSOFT)
def engram_gate(node: Node) -> Outputs:
    key, query, value, key_scale, query_scale = map(node.input, range(5))
    last_scale = node.input(5) if node.wants(1) else node.optional(5)
    scales = {"key's scale: c h": key_scale, "query's scale: c h": query_scale, "result's scale: c h": last_scale}
    expect(node, {"key: b s c h": key, "query: b s c h": query, "value: b s h": value, **scales})

    def normalized(x: SSAValue, scale: SSAValue | None) -> SSAValue:
        return node.one("rms_norm", x, scale, epsilon=node.number("epsilon", 1e-5))

    products = node.one("mul", normalized(key, key_scale), normalized(query, query_scale))
    width = node.one("cast_like", node.size(key, -1), key)
    dot = node.one("div", node.one("reduce_sum", products, [-1], keepdims=True), node.one("sqrt", width))
    root = node.one("sqrt", node.one("maximum", node.one("abs", dot), 1e-6))
    gate = node.one("sigmoid", node.one("mul", node.one("sign", dot), root))
    y = node.one("mul", gate, node.one("unsqueeze", value, [2]))
    return [y, normalized(y, last_scale) if node.wants(1) else None]


@translates("EmbedLayerNormalization", "QEmbedLayerNormalization", domain=MICROSOFT)
def embed_layer_normalization(node: Node) -> Outputs:
    is_quantized = node.op_type.startswith("Q")
    ids = node.input(0)
    segment_ids = node.optional(1)
    mask = node.optional(7)
    positions = None if is_quantized else node.optional(8)

    def floats(position: int, rows: SSAValue | None = None) -> SSAValue:
        x = node.input(position) if rows is None else node.one("gather", node.input(position), rows)
        return dequantized(node, x, node.input(position + 6), node.input(position + 11)) if is_quantized else x

    patterns = (
        "ids: batch steps", "segment ids: batch steps", "word table: _ hidden", "position table: _ hidden",
        "segment table: _ hidden", "gamma: hidden", "beta: hidden", "mask: batch steps",
    )  # fmt: skip
    expect(node, {**dict(zip(patterns, node.tensors(), strict=False)), "position ids: batch|1 steps": positions})
    if positions is None:
        steps = node.size(ids, 1)
        demand(
            node, steps, "less_equal", node.size(node.input(3), 0), "the position table must have a row for each step"
        )
        positions = node.one("arange", 0, steps, 1)
    total = node.one("add", floats(2, ids), floats(3, positions))
    if segment_ids is not None:
        total = node.one("add", total, floats(4, segment_ids))
    y = node.one("layer_norm", total, floats(5), floats(6), epsilon=node.number("epsilon", 1e-12))
    if mask is None:
        return [y, node.one("full", node.one("shape_of", ids, end=1), node.constant(0, "int32")), total]
    return [y, node.one("reduce_sum", node.one("cast", node.one("equal", mask, 1), to="int32"), [1]), total]
