"""Mixtures of experts."""

from typing import NamedTuple

from xdsl.ir import SSAValue

from symshape.importers.onnx.composing import (
    choice,
    expect,
    expect_rank_2_or_3,
    shaped_like,
    sizes,
    split_last,
    without_kernel,
)
from symshape.importers.onnx.node import MICROSOFT, Node, Outputs, translates
from symshape.importers.onnx.ops.microsoft.activations import clamped_swiglu

_in_another_form = without_kernel(
    f"{MICROSOFT}.MoE or QMoE in a form that is meant for a GPU", "the weights must fit the input"
)

_RUNS_ON_A_CPU = {
    "relu": True,
    "gelu": True,
    "silu": True,
    "identity": True,
    "swiglu": True,
    "geglu": False,
    "relu2": False,
}


class Layer(NamedTuple):
    weights: SSAValue
    """By expert, output and input."""
    bias: SSAValue | None


def check_routing(node: Node, first: SSAValue, second: SSAValue) -> None:
    """Demand that the input fits the router, and the router the experts' two weights."""
    expect_rank_2_or_3(node, node.input(0), "input")
    tokens = node.one("as_matrix", node.input(0), axis=-1)
    weights = {"first weight: experts _ _": first, "second weight: experts _ _": second}
    expect(node, {"input: tokens _": tokens, "router's scores: tokens experts": node.input(1), **weights})


def has_kernel(node: Node) -> bool:
    if not choice(node, "activation_type", "relu", _RUNS_ON_A_CPU) or node.flag("swiglu_limit_after_activation"):
        return False
    return not _is_gated(node) or node.integer("swiglu_fusion", 0) == 1


def shape_only(node: Node) -> SSAValue:
    return _in_another_form(node, node.input(0))


def _is_gated(node: Node) -> bool:
    return node.string("activation_type", "relu") == "swiglu"


def as_matrices(node: Node, first: SSAValue, second: SSAValue, *, may_mix: bool = False) -> list[SSAValue]:
    """Give both weights their outputs on axis 1. Old files shape both like their transposes, in the same order."""
    experts = node.size(second, 0)
    hidden = node.size(node.input(0), -1)
    inner = node.size(split_last(node, node.one("flatten", second, start=1), parts=hidden), -1)
    projected = node.one("mul", inner, 2 if _is_gated(node) else 1)
    rows = sizes(node, node.size(first, 1), node.size(second, 1))
    is_new = node.one("equal", rows, sizes(node, projected, hidden))
    is_old = node.one("equal", rows, sizes(node, hidden, inner))
    if not may_mix:
        is_new = node.one("reduce_all", is_new)
        is_old = node.one("reduce_all", is_old)
    node.add("demand", node.one("logical_or", is_new, is_old), what="the weights must fit the input and each other")
    first = node.one("reshape", first, sizes(node, experts, projected, hidden))
    return [first, node.one("reshape", second, sizes(node, experts, hidden, inner))]


def routed(node: Node, *, normalize: bool) -> tuple[SSAValue, SSAValue]:
    """Return the shares of each token's experts, and their numbers."""
    if node.flag("use_sparse_mixer"):
        node.add("warn", text="onnxruntime ignores use_sparse_mixer on a CPU, and so does a lowered module")
    scores = node.input(1)
    shares, chosen = node.add("top_k", scores if normalize else node.one("softmax", scores), [node.integer("k", 1)])
    return node.one("softmax", shares) if normalize else shares, chosen


def _activated(node: Node, x: SSAValue) -> SSAValue:
    if (activation := node.string("activation_type", "relu")) == "gelu":
        return node.one("gelu", x, approximate=True)
    if activation != "swiglu":
        return node.one(activation, x)
    pairs = split_last(node, x, width=2)
    gate, linear = (node.one("gather", pairs, index, axis=-1) for index in range(2))
    return clamped_swiglu(node, gate, linear, node.number("swiglu_limit", None))


def mixed(node: Node, first: Layer, second: Layer, shares: SSAValue, chosen: SSAValue) -> SSAValue:
    tokens = node.one("as_matrix", node.input(0), axis=-1)
    inner = _activated(node, node.one("grouped_matmul", tokens, first.weights, chosen, first.bias, transpose=True))
    rows = node.one("flatten", inner, end=1)
    choices = node.one("reshape", chosen, [-1, 1])
    results = node.one("grouped_matmul", rows, second.weights, choices, second.bias, transpose=True)
    results = node.one("reshape", results, sizes(node, node.one("shape_of", chosen), node.size(tokens, 1)))
    y = node.one("reduce_sum", node.one("mul", results, node.one("unsqueeze", shares, [2])), [1])
    return shaped_like(node, y, node.input(0))


@translates("MoE", domain=MICROSOFT)
def mixture_of_experts(node: Node) -> Outputs:
    check_routing(node, node.input(2), node.input(4))
    if node.has(6) or not has_kernel(node):
        return shape_only(node)
    first, second = as_matrices(node, node.input(2), node.input(4))
    shares, chosen = routed(node, normalize=node.flag("normalize_routing_weights"))
    return mixed(node, Layer(first, node.optional(3)), Layer(second, node.optional(5)), shares, chosen)
