"""Attention in groups on a cache, and rotary embeddings: the core of what onnxruntime-genai builds."""

from xdsl.ir import SSAValue

from symshape.dims import le
from symshape.errors import InputError
from symshape.importers.onnx.composing import by_rule, demand, expect, rule_on, sizes
from symshape.importers.onnx.node import MICROSOFT, Node, Outputs, shape_rule, translates
from symshape.ir import Context, Tensor
from symshape.rules.fused_attention import cached_attention
from symshape.rules.support.expectations import expect_shape


def _rotate(node: Node, cos: SSAValue, sin: SSAValue, positions: SSAValue | None) -> SSAValue:
    """onnxruntime ignores the attribute `scale`."""
    x = node.input(0)
    if not node.flag("is_packed_batching"):
        rows = node.size(node.input(2), 0)
        demand(node, node.size(x, -2), "less_equal", rows, "the rotary tables must have a row for each step")
    return node.one(
        "rotary_embedding",
        *(x, cos, sin, positions),
        heads=node.integer("num_heads", 0),
        rotated=node.integer("rotary_embedding_dim", 0),
        interleaved=node.flag("interleaved"),
        onnxruntime=True,
    )


@translates("RotaryEmbedding", domain=MICROSOFT)
def rotary_embedding(node: Node) -> Outputs:
    return _rotate(node, node.input(2), node.input(3), node.input(1))


@translates("MRotaryEmbedding", domain=MICROSOFT)
def multimodal_rotary_embedding(node: Node) -> Outputs:
    """Each pair of features takes its angle from one of three positions: in time, in height or in width."""
    sections = node.integers("mrope_section")
    if len(sections) != 3 or min(sections) < 0:
        raise InputError(f"mrope_section must list three sizes, not {list(sections)}")
    x, positions, cos, sin = map(node.input, range(4))
    expect(node, {"positions: 3 _ _": positions, "cosines: *all": cos, "sines: *all": sin})
    pairs = node.one("arange", 0, sum(sections), 1)
    if node.flag("mrope_layout"):
        streams = node.one("mod", pairs, 3)
        limits = node.one("gather", [3 * section for section in sections], streams)
        streams = node.one("where", node.one("less", pairs, limits), streams, 0)
    else:
        passed = [node.one("greater_equal", pairs, end) for end in (sections[0], sections[0] + sections[1])]
        streams = node.one("add", *(node.one("cast", is_past, to="int64") for is_past in passed))
    tokens = sizes(node, 1, node.size(x, 0), node.size(x, -2), sum(sections))

    def angles(table: SSAValue) -> SSAValue:
        picked = node.one("gather_elements", node.one("gather", table, positions), node.one("expand", streams, tokens))
        return node.one("squeeze", picked, [0])

    demand(node, node.size(positions, 1), "equal", node.size(x, 0), "each item must have its positions")
    demand(node, node.size(positions, 2), "equal", node.size(x, -2), "each step must have its positions")
    return _rotate(node, angles(cos), angles(sin), None)


@translates("GroupQueryAttention", domain=MICROSOFT)
def group_query_attention(node: Node) -> Outputs:
    if any(node.inputs[12:]) or node.wants(3) or node.flag("sliding_window_cache"):
        return by_rule(node, 0, 5, 6, 1, 2, 3, 4, 7, 8, 9, 10, 11)
    heads = node.integer("num_heads")
    key_heads = node.integer("kv_num_heads")
    query = node.input(0)
    if node.has(3):
        past = list(map(node.input, (3, 4)))
    else:
        width = node.one("floor_div", node.size(query, -1), heads if node.has(1) else heads + 2 * key_heads)
        past = [
            node.one("full", sizes(node, node.size(query, 0), key_heads, 0, width), node.constant_like(0, query))
        ] * 2
    rotation = [node.input(7), node.input(8), node.optional(9)] if node.flag("do_rotary") else [None] * 3
    sinks = node.optional(11)
    if sinks is None and node.integer("smooth_softmax", 0) == 1:
        sinks = node.one("full", [heads], node.constant_like(0, query))
    return node.add(
        "cached_attention",
        *(query, *past, node.input(5), node.input(6), node.optional(1), node.optional(2)),
        *(*rotation, node.optional(10), sinks),
        heads=heads,
        key_heads=key_heads,
        scale=node.number("scale", 0.0) or None,
        window=node.integer("local_window_size", -1),
        softcap=node.number("softcap", 0.0),
        interleaved=node.flag("rotary_interleaved"),
        causal=node.flag("causal", True),
        onnxruntime=True,
    )


@shape_rule("GroupQueryAttention", domain=MICROSOFT, translated=False)
def group_query_attention_without_kernel(
    cx: Context,
    query: Tensor,
    last_positions: Tensor,
    total_length: Tensor,
    key: Tensor | None = None,
    value: Tensor | None = None,
    past_key: Tensor | None = None,
    past_value: Tensor | None = None,
    cos: Tensor | None = None,
    sin: Tensor | None = None,
    positions: Tensor | None = None,
    bias: Tensor | None = None,
    sinks: Tensor | None = None,
    *_others: Tensor,
    num_heads: int,
    kv_num_heads: int,
    sliding_window_cache: int = 0,
    kv_cache_bit_width: int = 0,
) -> tuple[Tensor, Tensor, Tensor, Tensor]:
    """For a cache that is quantised or keeps only a window, normalised heads, padded queries, or wanted scores."""
    cx.check(min(num_heads, kv_num_heads) > 0, "the numbers of heads must be above 0")
    cx.check(total_length.count == 1, "the total length must have one element")
    batch, steps, packed = cx.shape(query, 3, "the query")
    width = packed // (num_heads + 2 * kv_num_heads * (key is None))
    stored = width // 2 if kv_cache_bit_width == 4 else width
    total = cx.sizes(total_length)[0]
    room = 0 if past_key is None else cx.shape(past_key, 4, "the past keys")[2]
    for past in (past_key, past_value):
        expect_shape(cx, past, (batch, kv_num_heads, room, stored), "the past")
    if sliding_window_cache or _others:
        cx.unchecked("the window, the scales and the queries' lengths must suit the cache")
    plain = Tensor(query.dtype, (batch, kv_num_heads, total if sliding_window_cache else room, width))
    y, grown, _ = cached_attention(
        *(cx, query, plain, plain, last_positions, total_length, key, value, cos, sin, positions, bias, sinks),
        heads=num_heads,
        key_heads=kv_num_heads,
        onnxruntime=not (sliding_window_cache or _others),
    )
    dtype = query.dtype if past_key is None else past_key.dtype
    present = Tensor(dtype, (batch, kv_num_heads, room if sliding_window_cache else grown.shape[2], stored))
    if past_key is None and _others:
        present = Tensor(None, present.dims)  # the scales may quantise it
    return y, present, present, Tensor(y.dtype, (batch, num_heads, steps, total))


@rule_on("SparseAttention", domain=MICROSOFT, inputs=(0, 3, 4, 8, 7, 5, 1, 2, 9, 10))
def sparse_attention(
    cx: Context,
    query: Tensor,
    past_key: Tensor,
    past_value: Tensor,
    lengths: Tensor,
    total_length: Tensor,
    row_starts: Tensor,
    key: Tensor | None = None,
    value: Tensor | None = None,
    cos: Tensor | None = None,
    sin: Tensor | None = None,
    *_columns: Tensor,
    num_heads: int,
    kv_num_heads: int,
    sparse_block_size: int,
) -> tuple[Tensor, Tensor, Tensor]:
    operands = query, past_key, past_value, lengths.like(), total_length, key, value, cos, sin
    y, *_ = cached_attention(cx, *operands, heads=num_heads, key_heads=kv_num_heads)
    total = cx.sizes(total_length)[0]
    covered = (cx.shape(row_starts, 2, "the layouts' rows")[1] - 1) * sparse_block_size
    cx.require(le(total, covered), f"the layouts cover {covered} tokens, and must cover {total}")
    cx.require(le(total, past_key.shape[2]), f"the cache must hold {total} tokens")
    cx.unchecked("the layouts must suit the heads and the cache")
    return y, past_key.like(), past_value.like()
