"""Multi-head attention, with or without its projections."""

from collections.abc import Sequence
from typing import NamedTuple

from xdsl.ir import SSAValue

from symshape.dims import le
from symshape.errors import InputError
from symshape.importers.onnx.composing import demand, expect, plus, sizes, without_kernel
from symshape.importers.onnx.node import MICROSOFT, TRANSLATORS, Node, Outputs, shape_rule, translates
from symshape.importers.onnx.ops.microsoft.quantized_weights import scaled_product
from symshape.ir import Context, Tensor
from symshape.rules.attention import attention
from symshape.rules.support.expectations import expect_shape

_SHARED_CACHE = f"{MICROSOFT} attention whose past and present share a buffer"
_rotated = without_kernel(f"{MICROSOFT}.Attention with do_rotary")


class _Extras(NamedTuple):
    padding: SSAValue | None = None
    score_bias: SSAValue | None = None
    past_key: SSAValue | None = None
    past_value: SSAValue | None = None
    past_length: SSAValue | None = None
    """How much of the past is in use, if the present is to take its place."""


@shape_rule(_SHARED_CACHE, translated=False)
def on_a_shared_cache(
    cx: Context,
    query: Tensor,
    key: Tensor,
    value: Tensor,
    past_key: Tensor,
    past_value: Tensor,
    past_length: Tensor,
    *_others: Tensor,
) -> tuple[Tensor, Tensor, Tensor, Tensor]:
    y, *_ = attention(cx, query, key, value, None, past_key, past_value)
    cx.check(past_length.count == 1, "the past's length must have one element")
    total = cx.sizes(past_length)[0] + key.shape[2]
    room = past_key.shape[2]
    cx.require(le(total, room), f"a cache of {room} must hold {total} tokens")
    expect_shape(cx, past_value, past_key.shape, "the past values")
    if _others:
        cx.unchecked("its masks must fit the cache")
    return y, past_key.like(), past_value.like(), Tensor(y.dtype, (*y.shape[:3], total))


def _attend(
    node: Node, parts: Sequence[SSAValue], biases: Sequence[SSAValue | None], extras: _Extras
) -> list[SSAValue]:
    """Return the result, the present keys and values, and the scores. `parts` are the query, the key and the value."""
    heads = node.integer("num_heads")
    query, key, value = (node.one("split_heads", *pair, heads=heads) for pair in zip(parts, biases, strict=True))
    padding, bias, past_key, past_value, past_length = extras
    if past_key and past_length:
        operands = query, key, value, past_key, past_value, past_length, *filter(None, (padding, bias))
        y, *others = TRANSLATORS.by_shape_rule(node, _SHARED_CACHE, *operands)
    else:
        mask = None
        if padding or bias or node.flag("unidirectional"):
            mask = node.one(
                "score_bias",
                *(query, key, past_key, padding, bias),
                penalty=node.number("mask_filter_value", -10000.0),
                causal=node.flag("unidirectional"),
                more_forms="MultiHead" not in node.op_type,
            )
        scores = "masked" if node.wants(3) else "softmax"
        scale = node.number("scale", 0.0) or None
        y, *others = node.add("attention", query, key, value, mask, past_key, past_value, scale=scale, scores=scores)
    return [node.one("flatten", node.one("transpose", y, perm=(0, 2, 1, 3)), start=2), *others]


def _self_attention(node: Node, projected: SSAValue, past: SSAValue | None, extras: _Extras) -> Outputs:
    """The past and the present stack the keys on the values."""
    expect(node, {"projection: _ _ features": projected, "bias: features": node.optional(2), "past: 2 _ _ _ _": past})
    if node.flag("do_rotary"):
        projected = _rotated(node, projected)
    widths = node.integers("qkv_hidden_sizes", ()) or None
    parts = node.add("split", plus(node, projected, node.optional(2)), widths, parts=3, axis=2)
    if past is not None:
        extras = extras._replace(past_key=node.one("gather", past, 0), past_value=node.one("gather", past, 1))
    y, keys, values, _ = _attend(node, parts, [None] * 3, extras)
    return [y, node.one("stack", keys, values) if node.wants(1) else None]


@translates("Attention", domain=MICROSOFT)
@translates("DecoderMaskedSelfAttention", domain=MICROSOFT, lowers=False)
def self_attention(node: Node) -> Outputs:
    is_decoding = node.op_type != "Attention"
    expect(node, {f"input: _ {1 if is_decoding else '_'} _": node.input(0), "weight: _ _": node.input(1)})
    past_length = node.input(6) if node.flag("past_present_share_buffer") else None
    extras = _Extras(node.optional(3), node.optional(5), past_length=past_length)
    return _self_attention(node, node.one("matmul", node.input(0), node.input(1)), node.optional(4), extras)


@translates("QAttention", domain=MICROSOFT)
def quantized_self_attention(node: Node) -> Outputs:
    if node.flag("past_present_share_buffer"):
        node.unknown("whose past and present share a buffer")
    demand(node, node.size(node.input(0), 0), "greater", 0, "the batch cannot be empty")
    sums = node.one("matmul_integer", node.input(0), node.input(1), node.optional(6), node.optional(7))
    projected = scaled_product(node, sums, node.input(3), node.input(4))
    return _self_attention(node, projected, node.optional(8), _Extras(node.optional(5)))


def _unpacked(node: Node, packed: SSAValue, count: int, what: str) -> list[SSAValue]:
    expect(node, {f"{what}: _ _ {node.integer('num_heads')} {count} _": packed})
    return [node.one("flatten", node.one("gather", packed, index, axis=3), start=2) for index in range(count)]


def _split_bias(node: Node, query: SSAValue, bias: SSAValue | None) -> Sequence[SSAValue | None]:
    if bias is None:
        return [None] * 3
    width = node.size(query, 2)
    rest = node.one("sub", node.size(bias, 0), node.one("mul", width, 2))
    return node.add("split", bias, sizes(node, width, width, rest), parts=3)


@translates("MultiHeadAttention", domain=MICROSOFT)
def multi_head_attention(node: Node) -> Outputs:
    parts = [node.input(0)]
    if not node.has(1):
        parts = _unpacked(node, node.input(0), 3, "packed query, key and value")
    elif not node.has(2):
        parts += _unpacked(node, node.input(1), 2, "packed key and value")
    else:
        parts += map(node.input, (1, 2))
    expect(node, {"query: _ _ _": parts[0]})
    extras = _Extras(*map(node.optional, range(4, 9)))
    return _attend(node, parts, _split_bias(node, parts[0], node.optional(3)), extras)


@translates("DecoderMaskedMultiHeadAttention", domain=MICROSOFT)
def decoder_masked_multi_head_attention(node: Node) -> Outputs:
    if node.has(5) and not node.has(7):
        raise InputError("a past needs its length")
    parts = list(map(node.input, range(3))) if node.has(1) else node.add("split", node.input(0), parts=3, axis=2)
    demand(node, node.size(parts[0], 1), "equal", 1, "it decodes one token at a time")
    extras = _Extras(*map(node.optional, range(3, 8)))
    return _attend(node, parts, _split_bias(node, parts[0], node.optional(10)), extras)
