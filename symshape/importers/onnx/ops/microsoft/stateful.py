"""Layers that carry a state of a fixed size from call to call: linear attention and short convolutions."""

from xdsl.ir import SSAValue

from symshape.errors import InputError
from symshape.importers.onnx.composing import (
    as_standard,
    choice,
    demand,
    expect,
    plus,
    shaped_like,
    sizes,
    split_last,
    without_kernel,
)
from symshape.importers.onnx.node import MICROSOFT, Node, Outputs, translates
from symshape.importers.onnx.ops.attention import UPDATE_RULES
from symshape.importers.onnx.ops.microsoft.timelines import Timelines, capture_capacity

_GATES = {"none": "none", "softplus": "softplus", "qwen": "softplus", "sigmoid": "sigmoid", "kda": "sigmoid"}
_with_dynamic_weights = without_kernel(
    f"{MICROSOFT}.VarlenCausalConvWithState with kernel_delta",
    unchecked="the deltas and their mask must fit the tokens",
)
_windowed = without_kernel(f"{MICROSOFT} layers with a state_window")


def _latest_state(node: Node) -> SSAValue | None:
    """With `state_window`, the past stacks the states after each of the last few tokens."""
    past = node.optional(3)
    if past and (window := node.integer("state_window", 0)):
        demand(node, node.size(past, 0), "equal", window, "the past must have a state for each step of the window")
        return node.one("gather", past, window - 1)
    return past


def _present(node: Node, state: SSAValue) -> SSAValue:
    if not (window := node.integer("state_window", 0)):
        return state
    return _windowed(node, node.one("expand", state, sizes(node, window, node.one("shape_of", state))))


@translates("LinearAttention", domain=MICROSOFT)
def linear_attention(node: Node) -> Outputs:
    """There may be more states than heads of queries, and fewer heads of keys than either."""
    query, _, value, _, decay, rate = node.padded(6)
    heads = node.integer("q_num_heads")
    states = node.integer("kv_num_heads")
    queries = split_last(node, node.input(0), parts=heads)
    width = node.size(queries, -1)

    def repeated(by_head: SSAValue) -> SSAValue:
        """Return one head for each state."""
        count = node.size(by_head, 2)
        node.add("demand", node.one("equal", node.one("mod", states, count), 0), what="the heads must share the states")
        each = node.one("tile", by_head, sizes(node, 1, 1, 1, node.one("floor_div", states, count)))
        return node.one("flatten", each, start=2)

    key = repeated(split_last(node, node.input(1), width=width))
    if heads < states:
        query = repeated(queries)
    operands = query, key, value, _latest_state(node), decay, rate
    y, state = as_standard(node, "LinearAttention", *operands, q_num_heads=max(heads, states))[:2]
    return [y, _present(node, state)]


@translates("LinearAttentionGate", domain=MICROSOFT)
def linear_attention_gate(node: Node) -> Outputs:
    x, bias, scale = map(node.input, range(3))
    rate = node.input(3) if node.wants(1) else node.optional(3)
    expect(node, {"decay: *rows heads": x, "bias: heads": bias, "scale: heads": scale, "rate: *rows heads": rate})
    decay = node.one("mul", node.one("softplus", node.one("add", node.one("cast_like", x, bias), bias)), scale)
    return [node.one("cast_like", decay, x), rate and node.one("sigmoid", rate)]


@translates("CausalConvWithState", domain=MICROSOFT)
def causal_conv_with_state(node: Node) -> Outputs:
    extended = ("state_length", "state_update_capacity", "input_channels", "input_channel_offset")
    is_last = node.flag("channels_last")
    if any(map(node.flag, extended)) or node.integer("state_channels_last", -1) not in (-1, is_last):
        node.unknown("with a state or a choice of channels in an extended form")
    if node.integer("ndim", 1) != 1:
        node.unknown("over several axes")
    x = node.input(0)
    _, weight, bias, _ = node.padded(4)
    state = _latest_state(node)
    if not is_last:
        y, state = as_standard(node, "CausalConvWithState", x, weight, bias, state)
        return [y, _present(node, state)]

    def planes(x: SSAValue) -> SSAValue:
        return node.one("transpose_matrices", node.one("flatten", x, start=2))

    y, state = as_standard(node, "CausalConvWithState", planes(x), weight, bias, state and planes(state))
    state_shape = sizes(node, node.size(x, 0), node.size(state, 2), node.one("shape_of", x, start=2))
    state = node.one("reshape", node.one("transpose_matrices", state), state_shape)
    return [shaped_like(node, node.one("transpose_matrices", y), x), _present(node, state)]


@translates("VarlenCausalConvWithState", domain=MICROSOFT)
def packed_causal_conv(node: Node) -> Outputs:
    x, weight, offsets, state = map(node.input, (0, 1, 2, 4))
    bias = node.optional(3)
    if (dilation := node.integer("dilation", 1)) < 1:
        raise InputError(f"dilation must be at least 1, not {dilation}")
    timelines = Timelines(node, x, offsets, shortest=0)
    operands = {"input: _ channels": x, "weight: channels 1 _": weight, "bias: channels": bias}
    expect(node, operands | {"sequences: batch": timelines.starts, "state: batch channels _": state})
    demand(node, node.size(x, 1), "greater", 0, "there must be a channel")
    history = node.one("mul", node.one("sub", node.size(weight, 2), 1), dilation)
    demand(node, node.size(state, 2), "equal", history, "the state must reach as far back as the kernel")

    past = node.one("transpose_matrices", state)
    lags = node.one("sub", history, node.one("mul", node.one("arange", 0, node.size(weight, 2), 1), dilation))
    windows = timelines.windows(past, x, lags)
    y = plus(node, node.one("einsum", windows, node.one("squeeze", weight, [1]), equation="tkc,ck->tc"), bias)
    if choice(node, "activation", "none", {"none": False, "silu": True, "swish": True}):
        y = node.one("silu", y)
    if node.has(6) or node.has(7):
        y = _with_dynamic_weights(node, y)
    is_used, steps = timelines.captured(node.optional(5))
    captured = node.one("where", is_used, timelines.read(past, x, timelines.every_sequence([1]), steps), 0)
    return [y, node.one("transpose_matrices", timelines.present(past, x)), captured]


@translates("GatedDeltaNet", domain=MICROSOFT)
def gated_delta_net(node: Node) -> Outputs:
    query, key, value, offsets, decay, rate, state, log_slopes, decay_bias, counts, is_active = node.padded(11)
    if choice(node, "update_rule", "gated_delta", UPDATE_RULES) != (node.has(4), node.has(5)):
        raise InputError("the update rule must take a decay and a beta just where they are given")
    if choice(node, "beta_activation", "none", {"none": False, "sigmoid": True}) and rate:
        rate = node.one("sigmoid", node.one("cast", rate, to="float32"))
    expect(node, {"switch for capturing: 1": is_active})
    if counts and is_active:
        expect(node, {"counts to capture: _": counts})
        counts = node.one("where", node.one("equal", is_active, 0), 0, counts)
    gate = choice(node, "gate_activation", "none", _GATES)
    epsilon = 1e-6 if gate == "sigmoid" else 1e-12
    return node.add(
        "gated_delta_net",
        *(query, key, value, offsets, decay, rate, state, log_slopes, decay_bias, counts),
        scale=node.number("scale", 0.0) or None,
        gate=gate,
        least_decay=node.number("gate_lower_bound", -5.0),
        epsilon=epsilon if node.flag("qk_l2_norm") else None,
        capacity=capture_capacity(node, counts),
    )
