"""Activations and dropout, with the biases, gates and residuals that are fused into them."""

from xdsl.ir import SSAValue

from symshape.importers.onnx.composing import (
    demand,
    expect,
    plus_per_column,
    plus_residual,
    shaped_like,
    split_last,
)
from symshape.importers.onnx.node import MICROSOFT, Node, Outputs, plain, translates

plain("Gelu", "gelu", domain=MICROSOFT)


@translates("BiasGelu", "FastGelu", domain=MICROSOFT)
def biased_gelu(node: Node) -> Outputs:
    x = node.input(0)
    expect(node, {"input: *_ _": x})
    return node.one("gelu", plus_per_column(node, x, node.optional(1)), approximate=node.op_type == "FastGelu")


@translates("GemmFastGelu", domain=MICROSOFT)
def gemm_fast_gelu(node: Node) -> Outputs:
    product = node.one("matmul", node.input(0), node.input(1))
    return node.one("gelu", plus_per_column(node, product, node.optional(2)), approximate=True)


@translates("QuickGelu", domain=MICROSOFT)
def quick_gelu(node: Node) -> Outputs:
    return node.one("silu", *node.inputs, alpha=node.number("alpha", 1.702))


@translates("BiasSplitGelu", domain=MICROSOFT)
def bias_split_gelu(node: Node) -> Outputs:
    x, bias = map(node.input, range(2))
    expect(node, {"input: _ _ features": x, "bias: features": bias})
    left, right = node.add("split", node.one("add", x, bias), parts=2, axis=-1)
    return node.one("geglu", right, left)


@translates("BiasAdd", domain=MICROSOFT)
def bias_add(node: Node) -> Outputs:
    x, bias, skip = map(node.input, range(3))
    expect(node, {"input: batch steps features": x, "bias: features": bias, "skip: batch steps features": skip})
    return node.one("add", node.one("add", x, bias), skip)


@translates("ScaledSiLU", domain=MICROSOFT)
def scaled_silu(node: Node) -> Outputs:
    x = node.input(0)
    scale = node.one("reshape", node.input(1), []) if node.has(1) else node.constant(node.number("alpha", 1.0))
    return node.one("silu", node.one("mul", x, node.one("cast_like", scale, x)))


@translates("GatedAdd", domain=MICROSOFT)
def gated_add(node: Node) -> Outputs:
    x, y, gate = map(node.input, range(3))
    if weight := node.optional(3):
        expect(node, {"gate's weight: _ 1": weight})
        gate = node.one("sigmoid", node.one("matmul", gate, weight))
    expect(node, {"input: *rows features": x, "gated input: *rows features": y, "gate: *rows 1": gate})
    return node.one("add", x, node.one("mul", y, gate))


def clamped_swiglu(node: Node, gate: SSAValue, linear: SSAValue, limit: float | None) -> SSAValue:
    if limit is not None:
        gate = node.one("minimum", gate, limit)
        linear = node.one("clip", linear, -limit, limit)
    linear = node.one("add", linear, node.number("activation_beta", 0.0))
    return node.one("swiglu", gate, linear, alpha=node.number("activation_alpha", 1.0))


@translates("SwiGLU", domain=MICROSOFT)
def swiglu(node: Node) -> Outputs:
    gate = node.input(0)
    linear = node.optional(1)
    if linear is None:
        gate, linear = node.add("split", gate, parts=2, axis=-1)
    expect(node, {"gate: *all": gate, "linear half: *all": linear})
    limit = node.number("limit", 0.0)
    return clamped_swiglu(node, gate, linear, limit if limit > 0 else None)


@translates("BiasSoftmax", domain=MICROSOFT)
def bias_softmax(node: Node) -> Outputs:
    """Each of the bias's rows serves a run of the input's rows, or else they are used in turn."""
    x, bias = map(node.input, range(2))
    rows = node.one("as_matrix", x, axis=node.integer("axis", 1))
    biases = split_last(node, node.one("reshape", bias, [-1]), width=node.size(rows, 1))
    columns = node.one("transpose", rows)
    biases = node.one("transpose", biases)
    if node.integer("is_inner_broadcast"):
        columns = split_last(node, columns, parts=node.size(biases, 1))
        biases = node.one("unsqueeze", biases, [2])
    else:
        columns = split_last(node, columns, width=node.size(biases, 1))
        biases = node.one("unsqueeze", biases, [1])
    total = node.one("move_axis", node.one("add", columns, biases), source=0, destination=-1)
    return shaped_like(node, node.one("softmax", total), x)


@translates("BiasDropout", domain=MICROSOFT)
def bias_dropout(node: Node) -> Outputs:
    x, bias = map(node.input, range(2))
    expect(node, {"input: *rows features": x, "bias: *rows|1 features": bias})
    is_vector = node.one("equal", node.count_axes(bias), 1)
    needed = node.one("where", is_vector, node.size(x, -1), node.one("element_count", x))
    demand(node, node.one("element_count", bias), "equal", needed, "the bias must be a vector, or the input's size")
    y, mask = node.add("dropout", node.one("add", x, bias), node.optional(3), node.optional(4))
    return [plus_residual(node, y, node.optional(2)), mask]
