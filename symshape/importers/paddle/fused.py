"""Attention, and the other layers that Paddle fuses into one op."""

from __future__ import annotations

import math

from xdsl.ir import SSAValue

from symshape.importers.paddle.node import Node, Outputs, translates

_GATE_FUNCTIONS = ("identity", "sigmoid", "tanh", "relu")


def _visible(node: Node, queries: SSAValue, keys: SSAValue) -> SSAValue:
    """Return the causal mask in which the last query sees the last key."""
    everything = node.one("full", node.shape(queries, keys), node.constant(True, "bool"))
    return node.one("trilu", everything, node.one("sub", keys, queries), upper=False)


@translates("flash_attn")
def _flash_attention(node: Node) -> Outputs:
    """The operands are `[batch, step, head, feature]`."""
    query, key, value = (node.one("transpose", node.input(position), perm=(0, 2, 1, 3)) for position in range(3))
    mask = node.optional(4)
    if (node.number("dropout") and not node.flag("is_test")) or (mask and node.flag("causal")):
        node.unknown("with dropout, or with two masks")
    if node.flag("causal"):
        mask = _visible(node, node.size(query, 2), node.size(key, 2))
    return node.one("transpose", node.one("attention", query, key, value, mask), perm=(0, 2, 1, 3))


@translates("fused_softmax_mask")
def _masked_softmax(node: Node) -> Outputs:
    x = node.input(0)
    shape = node.shape(node.size(x, 0), 1, node.size(x, 2), node.size(x, 3))
    node.demand_shape(node.input(1), shape, "the mask must have the shape of one head's scores")
    return node.one("softmax", node.one("add", x, node.one("cast_like", node.input(1), x)), axis=-1)


@translates("fused_softmax_mask_upper_triangle")
def _causal_softmax(node: Node) -> Outputs:
    x = node.input(0)
    steps = node.size(x, 3)
    node.demand_equal(node.size(x, 2), steps, "there must be as many queries as keys")
    return node.one("softmax", node.one("where", _visible(node, steps, steps), x, -math.inf), axis=-1)


@translates("rms_norm")
def _rms_norm(node: Node) -> Outputs:
    x = node.input(0)
    shape = node.integer_list("normalized_shape")
    node.demand_equal(node.one("shape_of", x, start=-len(shape)), shape, "the last sizes must be the normalized shape")
    scale = node.one("reshape", node.one("cast_like", node.input(1), x), shape) if node.has(1) else None
    return node.one("rms_norm", x, scale, axis=-len(shape), epsilon=node.number("epsilon"))


@translates("gru_unit")
def _gru_unit(node: Node) -> Outputs:
    """The weight's memory holds the matrix of the two gates, and then the candidate's."""
    x = node.input(0)
    hidden = node.input(1)
    width = node.size(hidden, 1)
    three = node.one("mul", width, 3)
    node.demand_shape(x, node.shape(node.size(hidden, 0), three), "the input must have three parts like the state")
    node.demand_shape(node.input(2), node.shape(width, three), "the weight must have three square parts")
    if node.has(3):
        x = node.one("add", x, node.one("reshape", node.input(3), node.shape(three)))
    *gate_inputs, candidate = node.add("split", x, parts=3, axis=1)
    *gate_weights, weight = node.add("split", node.one("reshape", node.input(2), node.shape(three, width)), parts=3)
    gate_weight = node.one("reshape", node.one("concat", *gate_weights), node.shape(width, node.one("mul", width, 2)))
    gates = node.one("gemm", hidden, gate_weight, node.one("concat", *gate_inputs, axis=1))
    gates = node.one(_GATE_FUNCTIONS[node.integer("gate_activation")], gates)
    update, reset = node.add("split", gates, parts=2, axis=1)
    kept = node.one("mul", reset, hidden)
    candidate = node.one(_GATE_FUNCTIONS[node.integer("activation")], node.one("gemm", kept, weight, candidate))
    start, end = (candidate, hidden) if node.flag("origin_mode") else (hidden, candidate)
    state = node.one("add", start, node.one("mul", update, node.one("sub", end, start)))
    return [node.one("concat", gates, candidate, axis=1), kept, state]
