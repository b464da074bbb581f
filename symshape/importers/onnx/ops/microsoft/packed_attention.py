"""Shape rules for attention on batches without padding, on paged caches, and on selected keys."""

from symshape.dims import Dim, eq
from symshape.importers.onnx.composing import leave_unchecked, rule_on
from symshape.importers.onnx.node import MICROSOFT, shape_rule
from symshape.ir import Context, Tensor
from symshape.rules.attention import head_size
from symshape.rules.packed import count_sequences
from symshape.rules.support.expectations import expect_shape


@shape_rule("RemovePadding", domain=MICROSOFT)
def remove_padding(cx: Context, x: Tensor, lengths: Tensor) -> tuple[Tensor, Tensor, Tensor, Tensor]:
    batch, steps, hidden = cx.shape(x, 3, "the input")
    expect_shape(cx, lengths, (batch,), "the lengths")
    tokens = Tensor(x.dtype, (cx.fresh("tokens", at_most=batch * steps), hidden))
    return tokens, Tensor("int32", (batch, steps)), Tensor("int32", (batch + 1,)), Tensor("int32", (1,))


@shape_rule("RestorePadding", domain=MICROSOFT)
def restore_padding(cx: Context, x: Tensor, places: Tensor) -> Tensor:
    return Tensor(x.dtype, (*cx.shape(places, 2, "the tokens' places"), cx.shape(x, 2, "the input")[1]))


def _check_packing(cx: Context, places: Tensor, offsets: Tensor, bias: Tensor | None, heads: int) -> None:
    batch, steps = cx.shape(places, 2, "the tokens' places")
    expect_shape(cx, offsets, (batch + 1,), "the sequences' offsets")
    if bias is not None:
        leading = cx.shape(bias, 4, "the attention bias")[:2]
        cx.broadcast_to(leading, (batch, heads))
        expect_shape(cx, bias, (*leading, steps, steps), "the attention bias")


@shape_rule("PackedAttention", domain=MICROSOFT)
def packed_attention(
    cx: Context,
    x: Tensor,
    weight: Tensor,
    bias: Tensor,
    places: Tensor,
    offsets: Tensor,
    score_bias: Tensor | None = None,
    *,
    num_heads: int,
    qkv_hidden_sizes: tuple[int, ...] = (),
) -> Tensor:
    tokens, hidden = cx.shape(x, 2, "the input")
    (projected,) = cx.shape(bias, 1, "the bias")
    widths: tuple[Dim, ...] = qkv_hidden_sizes or (projected // 3,) * 3
    cx.equal(projected, sum(widths), "widths of the projection")
    expect_shape(cx, weight, (hidden, projected), "the weight")
    for width in widths:
        head_size(cx, width, num_heads, "the projection")
    _check_packing(cx, places, offsets, score_bias, num_heads)
    return Tensor(x.dtype, (tokens, widths[-1]))


@rule_on("PackedMultiHeadAttention", domain=MICROSOFT, inputs=(0, 4, 5, 1, 2, 3, 6))
def packed_multi_head_attention(
    cx: Context,
    query: Tensor,
    places: Tensor,
    offsets: Tensor,
    key: Tensor | None = None,
    value: Tensor | None = None,
    bias: Tensor | None = None,
    score_bias: Tensor | None = None,
    *,
    num_heads: int,
) -> Tensor:
    if value is None:
        tokens, _, _, width = cx.shape(query, 4, "the packed query")
        expect_shape(cx, query, (tokens, num_heads, 3, width), "the packed query")
        hidden = result = num_heads * width
    else:
        tokens, hidden = cx.shape(query, 2, "the query")
        result = cx.shape(value, 2, "the value")[1]
        expect_shape(cx, key, (tokens, hidden), "the key")
        expect_shape(cx, value, (tokens, result), "the value")
        head_size(cx, hidden, num_heads, "the query")
        head_size(cx, result, num_heads, "the value")
    expect_shape(cx, bias, (2 * hidden + result,), "the bias")
    _check_packing(cx, places, offsets, score_bias, num_heads)
    return Tensor(query.dtype, (tokens, result))


@rule_on("PagedAttention", "SparsePagedAttention", domain=MICROSOFT, inputs=(0, 3, 5, 6, 7, 1, 2, 4))
def paged_attention(
    cx: Context,
    query: Tensor,
    keys: Tensor,
    offsets: Tensor,
    past_lengths: Tensor,
    pages: Tensor,
    key: Tensor | None = None,
    value: Tensor | None = None,
    values: Tensor | None = None,
    *_others: Tensor,
    num_heads: int,
    kv_num_heads: int,
    v_head_size: int = 0,
) -> tuple[Tensor, Tensor, Tensor]:
    tokens, packed = cx.shape(query, 2, "the query")
    width = head_size(cx, packed, num_heads + 2 * kv_num_heads * (key is None), "the query")
    batch = count_sequences(cx, offsets, tokens)
    expect_shape(cx, key, (tokens, kv_num_heads * width), "the key")
    expect_shape(cx, value, (tokens, kv_num_heads * width), "the value")
    expect_shape(cx, past_lengths, (batch,), "the past's lengths")
    cx.equal(cx.shape(pages, 2, "the table of pages")[0], batch, "batch sizes")
    cx.unchecked("the pages must suit the device, and hold the tokens")
    return Tensor(query.dtype, (tokens, num_heads * (v_head_size or width))), keys.like(), (values or keys).like()


@rule_on("DynamicSparseAttention", domain=MICROSOFT, inputs=(0, 10, 1, 3))
def dynamic_sparse_attention(
    cx: Context,
    query: Tensor,
    total_length: Tensor,
    key: Tensor | None = None,
    past: Tensor | None = None,
    *others: Tensor,
    num_heads: int,
    kv_num_heads: int,
    output_bf16: int = 0,
) -> tuple[Tensor, Tensor, Tensor, Tensor]:
    batch, steps, packed = cx.shape(query, 3, "the query")
    width = head_size(cx, packed, num_heads + 2 * kv_num_heads * (key is None), "the query")
    cx.check(total_length.count == 1, "the total length must have one element")
    expect_shape(cx, key, (batch, steps, kv_num_heads * width), "the key")
    room = cx.sizes(total_length)[0] if past is None else cx.shape(past, 4, "the past")[2]
    present = Tensor((past or query).dtype, (batch, kv_num_heads, room, width))
    expect_shape(cx, past, present.shape, "the past")
    leave_unchecked(cx, others)
    y = Tensor("bfloat16" if output_bf16 else query.dtype, (batch, steps, num_heads * width))
    return y, present, present, Tensor("int32")


@rule_on("LongformerAttention", domain=MICROSOFT, inputs=(0, 1, 3, 6))
@rule_on("QOrderedLongformerAttention", domain=MICROSOFT, inputs=(0, 2, 7, 12))
def longformer_attention(
    cx: Context,
    x: Tensor,
    weight: Tensor,
    mask: Tensor,
    is_global: Tensor,
    *others: Tensor,
    num_heads: int,
    window: int,
) -> Tensor:
    batch, steps, hidden = cx.shape(x, 3, "the input")
    cx.check(window > 0, f"the window must be at least 1, not {window}")
    cx.require(eq(steps % (2 * window), 0), f"{steps} steps must divide into spans of {2 * window}")
    head_size(cx, hidden, num_heads, "the input")
    cx.equal(weight.count, 3 * hidden * hidden, "given and needed numbers of weights")
    expect_shape(cx, mask, (batch, steps), "the mask")
    expect_shape(cx, is_global, (batch, steps), "the global tokens' mask")
    leave_unchecked(cx, others)
    return x.like()


@rule_on("QOrderedAttention", domain=MICROSOFT, inputs=(0, 7))
def ordered_attention(cx: Context, x: Tensor, value_weight: Tensor, *others: Tensor) -> Tensor:
    batch, steps, hidden = cx.shape(x, 3, "the input")
    inner, width = cx.shape(value_weight, 2, "the values' weight")
    cx.equal(hidden, inner, "inner sizes")
    leave_unchecked(cx, others)
    return Tensor(x.dtype, (batch, steps, width))


@shape_rule("RelativePositionBias", domain=MICROSOFT)
def relative_position_bias(cx: Context, table: Tensor, queries: Tensor, keys: Tensor) -> Tensor:
    cx.check(queries.count == 1 and keys.count == 1, "each length must have one element")
    steps = cx.equal(cx.sizes(queries)[0], cx.sizes(keys)[0], "numbers of queries and keys")
    return Tensor(table.dtype, (1, cx.shape(table, 2, "the table")[1], steps, steps))


@rule_on("GatedRelativePositionBias", domain=MICROSOFT, inputs=(0, 2, 6))
def gated_relative_position_bias(
    cx: Context, query: Tensor, bias: Tensor, places: Tensor | None = None, *others: Tensor, num_heads: int
) -> Tensor:
    batch, steps = cx.shape(query, 3, "the query")[:2] if places is None else cx.shape(places, 2, "the tokens' places")
    expect_shape(cx, bias, (1, num_heads, steps, steps), "the bias")
    leave_unchecked(cx, others)
    return Tensor(query.dtype, (batch, num_heads, steps, steps))
