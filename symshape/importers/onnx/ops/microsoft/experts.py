"""Mixtures of experts."""

from xdsl.ir import SSAValue

from symshape.importers.onnx.composing import choice, expect, shaped_like, sizes, split_last, without_kernel
from symshape.importers.onnx.node import MICROSOFT, Node, Outputs, translates
from symshape.importers.onnx.ops.microsoft.quantized_weights import unpacked

_in_another_form = without_kernel(
    f"{MICROSOFT}.MoE or QMoE in a form beyond one plain or interleaved projection", "the weights must fit the input"
)

_ACTIVATIONS = {"relu": "relu", "gelu": "gelu", "silu": "silu", "identity": "identity", "swiglu": "", "geglu": ""}


def _tokens(node: Node, first: SSAValue, second: SSAValue) -> SSAValue:
    """Return the input as a matrix, once it fits the router and the experts' two weights."""
    tokens = node.one("as_matrix", node.input(0), axis=-1)
    weights = {"first weight: experts _ _": first, "second weight: experts _ _": second}
    expect(node, {"input: tokens _": tokens, "router's scores: tokens experts": node.input(1), **weights})
    return tokens


def _has_kernel(node: Node) -> bool:
    activation = choice(node, "activation_type", "relu", _ACTIVATIONS)
    is_interleaved = node.string("activation_type", "") == "swiglu" and node.integer("swiglu_fusion", 0) == 1
    is_plain = not node.flag("use_sparse_mixer") and not node.flag("swiglu_limit_after_activation")
    return is_plain and (bool(activation) or is_interleaved)


def _activated(node: Node, x: SSAValue) -> SSAValue:
    if (activation := node.string("activation_type", "relu")) == "gelu":
        return node.one("gelu", x, approximate=True)
    if activation != "swiglu":
        return node.one(activation, x)
    pairs = split_last(node, x, width=2)
    gate, linear = (node.one("gather", pairs, index, axis=-1) for index in range(2))
    if (limit := node.number("swiglu_limit", None)) is not None:
        gate = node.one("minimum", gate, limit)
        linear = node.one("clip", linear, -limit, limit)
    linear = node.one("add", linear, node.number("activation_beta", 0.0))
    return node.one("swiglu", gate, linear, alpha=node.number("activation_alpha", 1.0))


def _mixed(
    node: Node, first: SSAValue, first_bias: SSAValue | None, second: SSAValue, second_bias: SSAValue | None
) -> SSAValue:
    tokens = _tokens(node, first, second)
    k = node.integer("k", 1)
    is_normalized = node.flag("normalize_routing_weights") or node.op_type == "QMoE"
    shares, chosen = node.add("top_k", node.input(1) if is_normalized else node.one("softmax", node.input(1)), [k])
    if is_normalized:
        shares = node.one("softmax", shares)
    # Old files give each matrix the shape of its transpose, with the same order of elements.
    first = node.one("reshape", first, sizes(node, node.size(first, 0), -1, node.size(tokens, 1)))
    second = node.one("reshape", second, sizes(node, node.size(second, 0), node.size(tokens, 1), -1))
    inner = _activated(node, node.one("grouped_matmul", tokens, first, chosen, first_bias, transpose=True))
    rows = node.one("flatten", inner, end=1)
    results = node.one(
        "grouped_matmul", rows, second, node.one("reshape", chosen, [-1, 1]), second_bias, transpose=True
    )
    results = node.one("reshape", results, sizes(node, node.size(tokens, 0), k, node.size(tokens, 1)))
    y = node.one("reduce_sum", node.one("mul", results, node.one("unsqueeze", shares, [2])), [1])
    return shaped_like(node, y, node.input(0))


def _shape_only(node: Node, first: SSAValue, second: SSAValue) -> SSAValue:
    _tokens(node, first, second)
    return _in_another_form(node, node.input(0))


@translates("MoE", domain=MICROSOFT)
def mixture_of_experts(node: Node) -> Outputs:
    if node.has(6) or not _has_kernel(node):
        return _shape_only(node, node.input(2), node.input(4))
    return _mixed(node, node.input(2), node.optional(3), node.input(4), node.optional(5))


@translates("QMoE", domain=MICROSOFT)
def quantized_mixture_of_experts(node: Node) -> Outputs:
    is_symmetric = node.string("quant_type", "int") == "int" and not any(node.inputs[8:])
    if not is_symmetric or node.integer("weights_prepacked", -1) == 1 or not _has_kernel(node):
        return _shape_only(node, node.input(2), node.input(5))

    def weight(position: int, layer: str) -> SSAValue:
        """The scales are per row, or per block of a row."""
        bits = node.integer(f"{layer}_expert_weight_bits", node.integer("expert_weight_bits", 4))
        codes = node.one("cast_like", unpacked(node, node.input(position), bits), node.input(0))
        scales = node.one("cast_like", node.input(position + 1), codes)
        scales = node.one("reshape", scales, sizes(node, node.one("shape_of", scales, end=2), -1, 1))
        blocks = node.one("reshape", codes, sizes(node, node.one("shape_of", scales, end=3), -1))
        return shaped_like(node, node.one("mul", node.one("sub", blocks, 2 ** (bits - 1)), scales), codes)

    return _mixed(node, weight(2, "fc1"), node.optional(4), weight(5, "fc2"), node.optional(7))
