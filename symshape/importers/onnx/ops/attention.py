"""Attention, and the other layers that language models are built from."""

from symshape.errors import InputError
from symshape.importers.onnx.node import Node, Outputs, plain, translates

plain("RotaryEmbedding", "rotary_embedding", "interleaved", heads="num_heads", rotated="rotary_embedding_dim")
plain("GroupedMatMul", "grouped_matmul", transpose="transB")

_SCORES = {0: "scaled", 1: "capped", 2: "masked", 3: "softmax"}
UPDATE_RULES = {"linear": (False, False), "gated": (True, False), "delta": (False, True), "gated_delta": (True, True)}
"""Whether each takes a decay, and whether it takes a beta."""


@translates("Attention")
def attention(node: Node) -> Outputs:
    if (mode := node.integer("qk_matmul_output_mode", 0)) not in _SCORES:
        raise InputError(f"qk_matmul_output_mode must be from 0 to 3, not {mode}")
    return node.add(
        "attention",
        *node.inputs,
        heads=node.integer("q_num_heads", 0),
        key_heads=node.integer("kv_num_heads", 0),
        scale=node.number("scale", None),
        causal=node.flag("is_causal"),
        window=(node.integer("left_window_size", -1), node.integer("right_window_size", -1)),
        softcap=node.number("softcap", 0.0),
        scores=_SCORES[mode] if node.wants(3) else "softmax",
    )


@translates("LinearAttention")
def linear_attention(node: Node) -> Outputs:
    if (rule := node.string("update_rule", "gated_delta")) not in UPDATE_RULES:
        raise InputError(f"update_rule must be one of {', '.join(UPDATE_RULES)}, not {rule!r}")
    for position, name, needed in zip((4, 5), ("decay", "beta"), UPDATE_RULES[rule], strict=True):
        if needed != (node.optional(position) is not None):
            raise InputError(f"the update rule {rule!r} {'needs a' if needed else 'takes no'} {name}")
    return node.add(
        "linear_attention",
        *node.inputs,
        heads=node.integer("q_num_heads"),
        key_heads=node.integer("kv_num_heads"),
        value_heads=node.integer("v_num_heads", 0),
        scale=node.number("scale", 0.0) or None,
        every_state=node.wants(2),
    )


@translates("CausalConvWithState")
def causal_conv_with_state(node: Node) -> Outputs:
    if (activation := node.string("activation", "none")) not in ("none", "silu", "swish"):
        raise InputError(f"activation must be 'none', 'silu' or 'swish', not {activation!r}")
    y, state = node.add("causal_conv", *node.inputs, dilation=node.integer("dilation", 1))
    return [y if activation == "none" else node.one("silu", y), state]
