"""Attention on a cache of keys and values that may have spare room, hold codes, or keep only a window."""

from collections.abc import Sequence
from typing import Any, Literal, NamedTuple

from symshape.dims import MAX_SIZE, Dim, all_of, any_of, eq, ge, le, maximum
from symshape.ir import Context, Tensor, op
from symshape.ir.dtypes import FLOATS, INDICES
from symshape.rules.attention import by_head
from symshape.rules.fused_attention import check_bias
from symshape.rules.support.demands import require_between
from symshape.rules.support.expectations import expect_shape

_CODES = {4: frozenset({"uint8"}), 8: frozenset({"int8", "float8_e4m3fn"})}


class _Call(NamedTuple):
    batch: Dim
    steps: Dim
    width: Dim
    room: Dim
    """How many tokens the past can hold."""
    added: Dim
    total: Dim


@op(results=lambda _operands, attributes: 3 if attributes["scores"] == "none" else 4)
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
    key_scale: Tensor | None = None,
    value_scale: Tensor | None = None,
    query_lengths: Tensor | None = None,
    *,
    heads: int,
    key_heads: int,
    scale: float | None = None,
    window: int = -1,
    softcap: float = 0.0,
    rotate: bool = True,
    interleaved: bool = False,
    causal: bool = True,
    sliding: bool = False,
    bits: int = 0,
    scores: Literal["none", "masked", "softmax"] = "none",
    onnxruntime: bool = False,
) -> list[Tensor]:
    """Attention on a cache that may have spare room, and which grows to `total_length` where it has none.

    Without `key` and `value`, the query packs all three. `cos` and `sin` turn queries and new keys, by default at their
    places in the cache. Without `rotate`, they only limit the length. A `window` of 0 is none, except in `onnxruntime`.
    Each head's sink is one more score, which has no value. Queries past `query_lengths` are padding. A `sliding` cache
    never grows, and drops tokens that have left the window. With `bits`, the cache holds codes, which have one scale,
    or one for each feature of each head. The `scores` of hidden keys are 0.
    """
    dtype = cx.dtype(query, key, value, cos, sin, bias, sinks, among=FLOATS)
    cx.dtype(last_positions, query_lengths, among=INDICES)
    cx.check((key is None) == (value is None), "keys and values must come together")
    cx.check((cos is None) == (sin is None), "cosines and sines must come together")
    cx.check(causal or (window < 0 and query_lengths is None), "only causal attention has a window or padded queries")
    cx.check(window > 0 or not sliding, "a sliding cache needs a window")
    cx.check(bits in (0, *_CODES), f"codes must have 4 or 8 bits, not {bits}")
    cx.check(
        heads > 0 and key_heads > 0 and heads % key_heads == 0,
        f"{heads} heads must divide among {key_heads} heads of keys",
    )
    cx.check(total_length.count == 1, "the total length must have one element")
    batch, _, steps, width = by_head(cx, query, 3, heads + 2 * key_heads * (key is None), "the query")
    room = cx.shape(past_key, 4, "the past keys")[2]
    added = steps if key is None else cx.shape(key, 3, "the key")[1]
    total = cx.sizes(total_length)[0]
    call = _Call(batch, steps, width, room, added, total)

    if sliding:
        cx.require(ge(room, window), f"a cache of {room} must hold the window of {window}")
    if sliding or query_lengths is not None:
        cx.equal(added, steps, "numbers of new keys and of queries")
    cx.agree(any_of(eq(added, steps), eq(added, 0)), "there are {} new keys, but must be {} or none", added, steps)
    stored = width
    if bits == 4:
        cx.require(eq(width % 2, 0), "codes of 4 bits must pair up")
        stored = width // 2
    for new, past, scales, what in ((key, past_key, key_scale, "key"), (value, past_value, value_scale, "value")):
        expect_shape(cx, new, (batch, added, key_heads * width), f"the {what}")
        expect_shape(cx, past, (batch, key_heads, room, stored), f"the past {what}s")
        cx.check((scales is not None) == (bits > 0), f"codes and the {what}s' scales must come together")
        cx.dtype(scales, among=FLOATS)
        if scales is not None and scales.dims:
            expect_shape(cx, scales, (key_heads, width), f"the {what}s' scales")
    cache_dtype = cx.dtype(past_key, past_value, among=_CODES[bits]) if bits else cx.dtype(query, past_key, past_value)
    cx.agree(eq(last_positions.count, batch), "there are {} lengths for a batch of {}", last_positions.count, batch)
    expect_shape(cx, query_lengths, (batch,), "the queries' lengths")
    expect_shape(cx, sinks, (heads,), "the sinks")
    if bias is not None:
        check_bias(cx, bias, batch, heads, steps, total)
    _check_rotation(cx, call, cos, sin, positions, last_positions)
    if onnxruntime:
        cx.check(last_positions.dims != () and len(total_length.dims or ()) < 2, "the lengths must be vectors")
        for size in last_positions.dims or ():
            cx.require(any_of(eq(size, 1), eq(size, batch)), "the last positions must lie along one axis")
        _require_onnxruntimes_widths(cx, width, cos, bits if sliding else 0)
        _require_onnxruntimes_lengths(cx, call, sliding, is_padded=query_lengths is not None)

    length = room if sliding else cx.simplify(maximum(room, total))
    if query_lengths is not None:
        require_between(cx, last_positions, 0, total - 1, "the last positions")
    elif sliding:
        require_between(cx, last_positions, steps - 1, MAX_SIZE if bias is None else total - 1, "the last positions")
    else:
        earliest = cx.choose(eq(steps, total), 0, steps - 1)  # only a prompt may be padded
        require_between(cx, last_positions, earliest, length - 1, "the last positions")
    cx.unchecked("the new tokens must continue the cache at their positions", unless_data=last_positions)
    if query_lengths is not None:
        cx.unchecked("the queries' lengths must suit the cache", unless_data=query_lengths)
    if rotate and cos is not None and positions is not None:
        cx.unchecked("the positions that are read must lie in the rotary tables", unless_data=positions)
    cache = Tensor(cache_dtype, (batch, key_heads, length, stored))
    results = [Tensor(dtype, (batch, steps, heads * width)), cache, cache]
    return results if scores == "none" else [*results, Tensor(dtype, (batch, heads, steps, total))]


def _check_rotation(
    cx: Context, call: _Call, cos: Tensor | None, sin: Tensor | None, positions: Tensor | None, last_positions: Tensor
) -> None:
    if cos is not None:
        rows, pairs = _as_matrix(cx, cos, "the cosines")
        expect_shape(cx, sin, cos.dims or (rows, pairs), "the sines")
        cx.require(le(2 * pairs, call.width), f"a head of {call.width} has no {pairs} pairs to rotate")
        cx.require(le(call.total, rows), f"the rotary tables have {rows} positions for {call.total} tokens")
        require_between(cx, last_positions, 0, rows - 1, "the last positions in the rotary tables")
    if positions is not None:
        cx.dtype(positions, among=INDICES)
        items, count = _as_matrix(cx, positions, "the positions")
        cx.equal(items, call.batch, "batch sizes")
        cx.require(ge(count, call.steps), f"there are {count} positions for {call.steps} tokens")


def _as_matrix(cx: Context, x: Tensor, what: str) -> Sequence[Dim]:
    """Return the first two sizes. There may be further axes, as the elements are read in the order they lie in."""
    shape = cx.shape(x, max(len(x.dims or ()), 2), what)
    cx.require(all_of(*(ge(size, 1) for size in shape[2:])), f"{what} cannot have further axes that are empty")
    return shape[:2]


def _require_onnxruntimes_widths(cx: Context, width: Dim, cos: Tensor | None, moved_bits: int) -> None:
    """Codes that slide are moved 16 bytes at a time."""
    multiple = 8 if cos is None else 16
    if moved_bits:
        multiple = 128 // moved_bits
    cx.require(ge(width, 1), "a head cannot be empty")
    cx.require(eq(width % multiple, 0), f"the size of a head, {width}, must be a multiple of {multiple}")
    if cos is not None and cos.dims is not None:
        cx.require(eq(cos.shape[1] % 8, 0), "the width of the rotary tables must be a multiple of 8")


def _require_onnxruntimes_lengths(cx: Context, call: _Call, sliding: bool, *, is_padded: bool) -> None:
    batch, steps, _, room, added, total = call
    cx.require(all_of(ge(batch, 1), ge(steps, 1), ge(total, 1)), "there must be a token")
    if not sliding:
        cx.require(ge(total, added), f"the total length {total} must include the {added} new tokens")
        cx.require(le(steps, maximum(room, total)), f"the cache must hold the keys of {steps} queries")
    if is_padded:  # the total is then only a bound
        return
    is_simple = any_of(eq(steps, 1), eq(batch, 1))
    if not sliding:
        fits = any_of(eq(total, room + added), le(total, room))
        cx.require(fits, f"{total} tokens must fit a cache of {room}, or else be {added} more")
    if not sliding and cx.depends_on_data(total):  # what the next demand leaves of the sizes, whatever the total
        cx.require(any_of(is_simple, le(steps, room), eq(room, 0)), "a batch's prompts must fit a cache that has room")
    cx.require(any_of(is_simple, eq(total, steps)), "only a batch of 1 may add several tokens to earlier ones")


@cached_attention.macs
def _cached_attention_macs(results: Sequence[Tensor], *_operands: Any, **_attributes: Any) -> Dim:
    """As if the cache were full."""
    output, keys = results[:2]
    return 2 * output.count * keys.shape[2]
