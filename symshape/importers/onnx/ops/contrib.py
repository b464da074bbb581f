"""The fused ops that onnxruntime's optimisers and quantisers put into models most, taken apart again."""

from xdsl.ir import SSAValue

from symshape.importers.onnx.node import Node, Outputs, plain, translates

MICROSOFT = "com.microsoft"

plain("Gelu", "gelu", domain=MICROSOFT)
plain("QuantizeLinear", "quantize", "axis", domain=MICROSOFT)
plain("DequantizeLinear", "dequantize", "axis", domain=MICROSOFT)


def _plus(node: Node, x: SSAValue, addend: SSAValue | None) -> SSAValue:
    return x if addend is None else node.one("add", x, addend)


@translates("BiasGelu", "FastGelu", domain=MICROSOFT)
def biased_gelu(node: Node) -> Outputs:
    return node.one("gelu", _plus(node, node.input(0), node.optional(1)), approximate=node.op_type == "FastGelu")


@translates("QuickGelu", domain=MICROSOFT)
def quick_gelu(node: Node) -> Outputs:
    return node.one("silu", *node.inputs, alpha=node.number("alpha", 1.702))


@translates("FusedMatMul", domain=MICROSOFT)
def fused_matmul(node: Node) -> Outputs:
    def operand(position: int, letter: str) -> SSAValue:
        x = node.input(position)
        if node.flag(f"transBatch{letter}"):
            x = node.one("move_axis", x, source=0, destination=-2)
        return node.one("transpose_matrices", x) if node.flag(f"trans{letter}") else x

    product = node.one("matmul", operand(0, "A"), operand(1, "B"))
    alpha = node.number("alpha", 1.0)
    return product if alpha == 1 else node.one("mul", product, alpha)


@translates("SimplifiedLayerNormalization")
def simplified_layer_normalization(node: Node) -> Outputs:
    """onnxruntime declares this one in the default domain. Its second output serves only training."""
    if node.wants(1):
        node.unknown()
    y = node.one("rms_norm", *node.inputs, axis=node.integer("axis", -1), epsilon=node.number("epsilon", 1e-5))
    return node.one("cast_like", y, node.input(1))


@translates("SkipLayerNormalization", domain=MICROSOFT)
def skip_layer_normalization(node: Node) -> Outputs:
    total = _plus(node, node.one("add", node.input(0), node.input(1)), node.optional(4))
    normalized = node.add("layer_norm", total, node.input(2), node.optional(3), epsilon=node.number("epsilon", 1e-12))
    return [*normalized, total]


@translates("SkipSimplifiedLayerNormalization", domain=MICROSOFT)
def skip_simplified_layer_normalization(node: Node) -> Outputs:
    if node.wants(1) or node.wants(2):
        node.unknown()
    total = _plus(node, node.one("add", node.input(0), node.input(1)), node.optional(3))
    return [node.one("rms_norm", total, node.input(2), epsilon=node.number("epsilon", 1e-12)), None, None, total]


@translates("MatMulNBits", domain=MICROSOFT)
def matmul_n_bits(node: Node) -> Outputs:
    x, weight, scales, zeros, regrouping, bias = node.padded(6)
    if regrouping is not None or node.flag("weight_prepacked") or node.integer("bits", 4) not in (2, 4, 8):
        node.unknown()
    product = node.one(
        "matmul_packed",
        x,
        weight,
        scales,
        zeros,
        inner=node.integer("K"),
        columns=node.integer("N"),
        bits=node.integer("bits", 4),
        block_size=node.integer("block_size"),
    )
    return _plus(node, product, bias)


def _scaled_product(node: Node, sums: SSAValue, x_scale: SSAValue, y_scale: SSAValue) -> SSAValue:
    scale = node.one("mul", node.one("cast", x_scale, to="float32"), node.one("cast", y_scale, to="float32"))
    return node.one("cast_like", node.one("mul", node.one("cast", sums, to="float32"), scale), y_scale)


@translates("MatMulIntegerToFloat", domain=MICROSOFT)
def matmul_integer_to_float(node: Node) -> Outputs:
    sums = node.one("matmul_integer", node.input(0), node.input(1), node.optional(4), node.optional(5))
    return _plus(node, _scaled_product(node, sums, node.input(2), node.input(3)), node.optional(6))


@translates("DynamicQuantizeMatMul", domain=MICROSOFT)
def dynamic_quantize_matmul(node: Node) -> Outputs:
    x, scale, zero = node.add("dynamic_quantize", node.input(0))
    sums = node.one("matmul_integer", x, node.input(1), zero, node.optional(3))
    return _plus(node, _scaled_product(node, sums, scale, node.input(2)), node.optional(4))


@translates("RotaryEmbedding", domain=MICROSOFT)
def rotary_embedding(node: Node) -> Outputs:
    if node.flag("is_packed_batching") or node.number("scale", 1.0) != 1:
        node.unknown()
    x, positions, cos, sin = map(node.input, range(4))
    heads = node.integer("num_heads", 0)
    rotated = node.integer("rotary_embedding_dim", 0)
    interleaved = node.flag("interleaved")
    return node.one("rotary_embedding", x, cos, sin, positions, heads=heads, rotated=rotated, interleaved=interleaved)


@translates("GroupQueryAttention", domain=MICROSOFT)
def group_query_attention(node: Node) -> Outputs:
    """Only the usual form: a cache of floats, and none of the later operands."""
    has_extras = any(node.inputs[9:]) or node.wants(3) or node.optional(3) is None or not node.flag("causal", True)
    if has_extras or node.integer("smooth_softmax", 0) == 1 or node.flag("sliding_window_cache"):
        node.unknown()
    tables = (node.input(7), node.input(8)) if node.flag("do_rotary") else ()
    return node.add(
        "cached_attention",
        *map(node.input, (0, 3, 4, 5, 6)),
        *map(node.optional, (1, 2)),
        *tables,
        heads=node.integer("num_heads"),
        key_heads=node.integer("kv_num_heads"),
        scale=node.number("scale", 0.0) or None,
        window=node.integer("local_window_size", -1),
        softcap=node.number("softcap", 0.0),
        interleaved=node.flag("rotary_interleaved"),
    )
