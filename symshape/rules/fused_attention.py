"""What runtimes' fused attention layers need besides `attention`: caches, and operands of many forms."""

from collections.abc import Sequence
from typing import Any

from symshape.dims import Dim, all_of, any_of, eq, ge, le, maximum
from symshape.ir import Context, Tensor, op
from symshape.ir.dtypes import FLOATS, INDICES
from symshape.rules.attention import by_head
from symshape.rules.support.demands import require_between
from symshape.rules.support.expectations import expect_shape


@op(keeps_dtype=True)
def split_heads(cx: Context, x: Tensor, bias: Tensor | None = None, *, heads: int) -> Tensor:
    """Add a bias to `[batch, step, head * feature]`, and give `[batch, head, step, feature]`. Rank 4 stays as it is."""
    dtype = cx.dtype(x, bias, among=FLOATS)
    batch, given_heads, steps, width = by_head(cx, x, x.rank, heads, "the operand")
    cx.equal(given_heads, heads, "numbers of heads")
    expect_shape(cx, bias, (heads * width,), "the bias")
    return Tensor(dtype, (batch, heads, steps, width))


@op(shape_only=["query", "key", "past_key"])
def score_bias(
    cx: Context,
    query: Tensor,
    key: Tensor,
    past_key: Tensor | None = None,
    padding: Tensor | None = None,
    bias: Tensor | None = None,
    *,
    penalty: float = -10000.0,
    causal: bool = False,
    more_forms: bool = False,
) -> Tensor:
    """A `mask` for `attention`: the bias, plus a penalty for padding. If `causal`, only the last query sees ahead.

    `padding` is 0 at padded keys, for each item or each query. As a vector it starts with the items' lengths, and has
    `batch` or `3 * batch + 2` elements. `more_forms` adds lengths followed by starts, and a column that pads nothing.
    """
    cx.dtype(padding, among=INDICES)
    cx.dtype(bias, among=FLOATS)
    batch, heads, queries, _ = cx.shape(query, 4, "the query")
    keys = cx.shape(key, 4, "the key")[2]
    if past_key is not None:
        keys += cx.shape(past_key, 4, "the past keys")[2]
    if padding is not None and padding.dims is not None:
        _check_padding(cx, padding, batch, queries, keys, more_forms)
    bias_heads = 1 if bias is None else _check_bias(cx, bias, batch, heads, queries, keys)
    return Tensor("float32", (batch, bias_heads, queries, keys))


def _check_padding(cx: Context, padding: Tensor, batch: Dim, queries: Dim, keys: Dim, more_forms: bool) -> None:
    match padding.shape:
        case (length,):
            lengths = [batch, 3 * batch + 2, 2 * batch] if more_forms else [batch, 3 * batch + 2]
            fits = any_of(*(eq(length, allowed) for allowed in lengths))
            cx.agree(fits, "the mask has {} lengths for a batch of {}", length, batch)
        case (rows, columns) if more_forms:
            is_column = all_of(eq(columns, 1), any_of(eq(rows, batch), eq(rows, 1)))
            fits = any_of(all_of(eq(rows, batch), eq(columns, keys)), is_column)
            cx.agree(fits, "the mask is {} by {}, but must be {} by {}", rows, columns, batch, keys)
        case (_, _):
            expect_shape(cx, padding, (batch, keys), "the mask")
        case (rows, _, side, _) if more_forms:
            expect_shape(cx, padding, (batch, 1, side, side), "the mask")
            cx.require(ge(side, keys), f"a mask of side {side} must cover {keys} keys")
        case _:
            expect_shape(cx, padding, (batch, queries, keys), "the mask")


def _check_bias(cx: Context, bias: Tensor, batch: Dim, heads: Dim, queries: Dim, keys: Dim) -> Dim:
    """Return the bias's number of heads."""
    own_batch, own_heads, *_ = cx.shape(bias, 4, "the attention bias")
    cx.broadcast_to((own_batch, own_heads), (batch, heads))
    expect_shape(cx, bias, (own_batch, own_heads, queries, keys), "the attention bias")
    return own_heads


@op(keeps_dtype=True)
def cached_attention(
    cx: Context,
    query: Tensor,
    past_key: Tensor,
    past_value: Tensor,
    last_positions: Tensor,
    total_length: Tensor,
    key: Tensor | None = None,
    value: Tensor | None = None,
    cos: Tensor | None = None,
    sin: Tensor | None = None,
    positions: Tensor | None = None,
    bias: Tensor | None = None,
    sinks: Tensor | None = None,
    *,
    heads: int,
    key_heads: int,
    scale: float | None = None,
    window: int = -1,
    softcap: float = 0.0,
    interleaved: bool = False,
    causal: bool = True,
    onnxruntime: bool = False,
) -> tuple[Tensor, Tensor, Tensor]:
    """Attention on a cache that may have spare room, and which grows to `total_length` where it has none.

    Without `key` and `value`, the query packs all three. With `cos` and `sin`, queries and new keys are rotated, by
    default at their places in the cache. Each head's sink is one more score, which has no value.
    """
    dtype = cx.dtype(query, key, value, past_key, past_value, cos, sin, bias, sinks, among=FLOATS)
    cx.dtype(last_positions, among=INDICES)
    cx.check((key is None) == (value is None), "keys and values must come together")
    cx.check((cos is None) == (sin is None), "cosines and sines must come together")
    cx.check(
        heads > 0 and key_heads > 0 and heads % key_heads == 0,
        f"{heads} heads must divide among {key_heads} heads of keys",
    )
    batch, _, steps, width = by_head(cx, query, 3, heads + 2 * key_heads * (key is None), "the query")
    room = cx.shape(past_key, 4, "the past keys")[2]
    added = steps if key is None else cx.shape(key, 3, "the key")[1]
    cx.agree(any_of(eq(added, steps), eq(added, 0)), "there are {} new keys, but must be {} or none", added, steps)
    for new, past, what in ((key, past_key, "key"), (value, past_value, "value")):
        expect_shape(cx, new, (batch, added, key_heads * width), f"the {what}")
        expect_shape(cx, past, (batch, key_heads, room, width), f"the past {what}s")
    cx.check(total_length.count == 1, "the total length must have one element")
    total = cx.sizes(total_length)[0]
    cx.agree(eq(last_positions.count, batch), "there are {} lengths for a batch of {}", last_positions.count, batch)
    expect_shape(cx, sinks, (heads,), "the sinks")
    if bias is not None:
        _check_bias(cx, bias, batch, heads, steps, total)
    if cos is not None:
        _check_rotation(cx, cos, sin, positions, (batch, steps, width), total)
    if onnxruntime:
        _require_what_onnxruntime_does(cx, cos, (batch, steps, width), room, added, total)
    length = cx.simplify(maximum(room, total))
    require_between(cx, last_positions, 0, length - 1, "the last positions")
    cx.unchecked("the new tokens must continue the cache at their positions", unless_data=last_positions)
    cache = Tensor(dtype, (batch, key_heads, length, width))
    return Tensor(dtype, (batch, steps, heads * width)), cache, cache


def _check_rotation(
    cx: Context, cos: Tensor, sin: Tensor | None, positions: Tensor | None, head: tuple[Dim, Dim, Dim], total: Dim
) -> None:
    batch, steps, width = head
    rows, pairs = cx.shape(cos, 2, "the cosines")
    cx.require(le(2 * pairs, width), f"a head of {width} has no {pairs} pairs to rotate")
    cx.require(le(total, rows), f"the rotary tables have {rows} positions for {total} tokens")
    if sin is not None:
        sine_rows, sine_pairs = cx.shape(sin, 2, "the sines")
        cx.equal(sine_pairs, pairs, "widths of the rotary tables")
        cx.require(le(total, sine_rows), f"the rotary tables have {sine_rows} positions for {total} tokens")
    if positions is not None:
        cx.dtype(positions, among=INDICES)
        items, count = cx.shape(positions, 2, "the positions")
        cx.equal(items, batch, "batch sizes")
        cx.require(ge(count, steps), f"there are {count} positions for {steps} tokens")
        cx.unchecked("the positions that are read must lie in the rotary tables", unless_data=positions)


def _require_what_onnxruntime_does(
    cx: Context, cos: Tensor | None, head: tuple[Dim, Dim, Dim], room: Dim, added: Dim, total: Dim
) -> None:
    batch, steps, width = head
    multiple = 8 if cos is None else 16
    cx.require(eq(width % multiple, 0), f"the size of a head, {width}, must be a multiple of {multiple}")
    if cos is not None and cos.dims is not None:
        cx.require(eq(cos.shape[1] % 8, 0), "the width of the rotary tables must be a multiple of 8")
    cx.require(all_of(ge(batch, 1), ge(steps, 1), ge(total, 1)), "there must be a token")
    cx.require(ge(total, added), f"the total length {total} must include the {added} new tokens")
    cx.require(le(steps, maximum(room, total)), f"the cache must hold the keys of {steps} queries")
    fits = any_of(eq(total, room + added), le(total, room))
    cx.require(fits, f"{total} tokens must fit a cache of {room}, or else be {added} more")
    is_simple = any_of(eq(steps, 1), eq(batch, 1))
    if cx.depends_on_data(total):  # what the next demand leaves of the inputs' sizes, whatever the total
        cx.require(any_of(is_simple, le(steps, room), eq(room, 0)), "a batch's prompts must fit a cache that has room")
    cx.require(any_of(is_simple, eq(total, steps)), "only a batch of 1 may add several tokens to earlier ones")


@cached_attention.macs
def _cached_attention_macs(results: Sequence[Tensor], *_operands: Any, **_attributes: Any) -> Dim:
    """As if the cache were full."""
    output, keys, _ = results
    return 2 * output.count * keys.shape[2]
