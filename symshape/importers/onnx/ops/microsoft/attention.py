"""Multi-head attention, with or without its projections."""

from xdsl.ir import SSAValue

from symshape.errors import InputError
from symshape.importers.onnx.composing import demand, expect, plus, shaped_like, sizes, without_kernel
from symshape.importers.onnx.node import MICROSOFT, Node, Outputs, translates
from symshape.importers.onnx.ops.microsoft.attending import Past, attend, split_heads
from symshape.importers.onnx.ops.microsoft.quantized_weights import scaled_product

_rotated = without_kernel(f"{MICROSOFT}.Attention with do_rotary")
_uneven = without_kernel(f"{MICROSOFT}.Attention with a present, and values that differ from the keys in width")
_reordered = without_kernel(f"{MICROSOFT}.DecoderMaskedSelfAttention, which reorders its cache")


def _unstacked(node: Node, position: int, length: SSAValue | None = None) -> Past | None:
    """The past stacks the keys on the values."""
    if (past := node.optional(position)) is None:
        return None
    expect(node, {"past: 2 _ _ _ _": past})
    return Past(node.one("gather", past, 0), node.one("gather", past, 1), length)


def _self_attention(
    node: Node, projected: SSAValue, padding: SSAValue | None, bias: SSAValue | None, past: Past | None
) -> Outputs:
    expect(node, {"projection: _ _ features": projected, "bias: features": node.optional(2)})
    widths = node.integers("qkv_hidden_sizes", ()) or None
    parts = node.add("split", plus(node, projected, node.optional(2)), widths, parts=3, axis=2)
    y, keys, values, _ = attend(node, [split_heads(node, part) for part in parts], padding, bias, past)
    if not node.wants(1):
        return y
    if widths and len(set(widths)) > 1:
        keys = _uneven(node, values)
    return [y, node.one("stack", keys, values)]


@translates("Attention", domain=MICROSOFT)
@translates("DecoderMaskedSelfAttention", domain=MICROSOFT, lowers=False)
def self_attention(node: Node) -> Outputs:
    is_decoding = node.op_type != "Attention"
    expect(node, {f"input: _ {1 if is_decoding else '_'} _": node.input(0), "weight: _ _": node.input(1)})
    if node.has(4) and node.has(5) and not is_decoding:
        raise InputError("there cannot be both a past and an attention bias")
    projected = node.one("matmul", node.input(0), node.input(1))
    if is_decoding:
        projected = _reordered(node, projected)
    elif node.flag("do_rotary"):
        projected = _rotated(node, projected)
    padding = node.optional(3)
    length = node.input(6) if node.has(4) and node.flag("past_present_share_buffer") else None
    if length and padding:
        has_fewer_axes = node.one("less", node.count_axes(padding), 4)
        fits = node.one("equal", node.size(padding, -1), node.size(node.input(4), 3))
        node.add("demand", node.one("logical_or", has_fewer_axes, fits), what="a square mask must match the cache")
    return _self_attention(node, projected, padding, node.optional(5), _unstacked(node, 4, length))


@translates("QAttention", domain=MICROSOFT)
def quantized_self_attention(node: Node) -> Outputs:
    """onnxruntime ignores the attribute `do_rotary`."""
    if node.has(8) and node.flag("past_present_share_buffer"):
        raise InputError("a past that shares its buffer needs a length, for which this op has no input")
    expect(node, {"weight: _ _": node.input(1)})
    demand(node, node.size(node.input(0), 0), "greater", 0, "the batch cannot be empty")
    for grid in filter(None, map(node.optional, (3, 4, 6, 7))):
        demand(node, node.count_axes(grid), "less", 2, "each scale and zero point must be a scalar or a vector")
    for grid in filter(None, map(node.optional, (3, 6))):
        demand(node, node.one("element_count", grid), "equal", 1, "the input must have one scale and one zero point")
    sums = node.one("matmul_integer", node.input(0), node.input(1), node.optional(6), node.optional(7))
    projected = scaled_product(node, sums, node.input(3), node.input(4))
    return _self_attention(node, projected, node.optional(5), None, _unstacked(node, 8))


def _unpacked(node: Node, packed: SSAValue, count: int, what: str) -> list[SSAValue]:
    expect(node, {f"{what}: _ _ {node.integer('num_heads')} {count} _": packed})
    return [node.one("flatten", node.one("gather", packed, index, axis=3), start=2) for index in range(count)]


def _by_head(node: Node, parts: list[SSAValue], bias: SSAValue | None) -> list[SSAValue]:
    """Keys and values may be split by head already. They then take no bias, and have one shape."""
    query, key, value = parts
    expect(node, {"query: _ _ _": query, "key: *rows _": key, "value: *rows _": value})
    is_unsplit = node.one("equal", node.count_axes(key), 3)
    is_even = node.one("equal", node.size(key, -1), node.size(value, -1))
    node.add("demand", node.one("logical_or", is_unsplit, is_even), what="split keys and values must have one width")
    if bias is None:
        return [split_heads(node, part) for part in parts]
    width = node.size(query, 2)
    rest = node.one("sub", node.size(bias, 0), node.one("mul", width, 2))
    biases = node.add("split", bias, sizes(node, width, width, rest), parts=3)
    return [split_heads(node, *pair) for pair in zip(parts, biases, strict=True)]


def _past(node: Node, first: int, value: SSAValue, beams: SSAValue | None) -> Past | None:
    """The keys, the values and their length are the inputs from `first` on."""
    if not node.has(first) and not node.has(first + 1):
        return None
    keys = node.input(first)
    values = node.input(first + 1)
    expect(node, {"past keys: batch heads room width": keys, "past values: batch heads room width": values})
    # onnxruntime wants the past values as wide as the keys, and reads them as if they were as wide as the new ones.
    shape = sizes(node, node.one("shape_of", values, end=3), node.size(value, 3))
    read = node.one("take_block", node.one("flatten", values), [0], node.one("reduce_prod", shape, keepdims=True), [1])
    return Past(keys, node.one("reshape", read, shape), node.optional(first + 2), beams)


@translates("MultiHeadAttention", domain=MICROSOFT)
def multi_head_attention(node: Node) -> Outputs:
    if node.has(2):
        parts = list(map(node.input, range(3)))
    elif not node.has(1):
        parts = _unpacked(node, node.input(0), 3, "packed query, key and value")
    elif node.has(3):
        raise InputError("a packed key and value can have no bias")
    else:
        parts = [node.input(0), *_unpacked(node, node.input(1), 2, "packed key and value")]
    heads = _by_head(node, parts, node.optional(3))
    return attend(node, heads, node.optional(4), node.optional(5), _past(node, 6, heads[2], node.optional(9)))


@translates("DecoderMaskedMultiHeadAttention", domain=MICROSOFT)
def decoder_masked_multi_head_attention(node: Node) -> Outputs:
    if node.has(5) and not node.has(7):
        raise InputError("a past needs its length")
    parts = list(map(node.input, range(3)) if node.has(1) else node.add("split", node.input(0), parts=3, axis=2))
    query, key, value = _by_head(node, parts, node.optional(10))
    padding = node.optional(3)
    expect(node, {"query: _ _ 1 width": query, "value: _ _ _ width": value, "mask: _ _": padding})
    if past := _past(node, 5, value, node.optional(9)):
        demand(node, node.size(key, 2), "equal", 1, "it adds one token at a time")
    else:  # onnxruntime takes the keys and values to be split by head, whatever their rank
        key = shaped_like(node, parts[1], key)
        value = shaped_like(node, parts[2], value)
    return attend(node, [query, key, value], padding, node.optional(4), past)
