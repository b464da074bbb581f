"""Attention, and the other layers that language models are built from."""

from collections.abc import Sequence
from typing import Any, Literal

from symshape.dims import Dim, all_of, any_of, eq, ge, le, maximum
from symshape.ir import Context, Shape, Tensor, op
from symshape.ir.dtypes import BOOL, FLOATS, INDICES, REALS
from symshape.rules.linalg import product_macs
from symshape.rules.support.demands import on_axis, require_between, require_elements
from symshape.rules.support.expectations import expect_one_element, expect_shape


def head_size(cx: Context, packed: Dim, heads: int, what: str) -> Dim:
    cx.check(heads > 0, f"{what} packs its heads, so their number must be given, and above 0")
    cx.require(eq(packed % heads, 0), f"{what}'s {packed} features must divide into {heads} heads")
    return packed // heads


def by_head(cx: Context, x: Tensor, rank: int, heads: int, what: str) -> Shape:
    """Return `[batch, head, step, feature]`, for a tensor of that shape or of `[batch, step, head * feature]`."""
    cx.check(rank in (3, 4), f"{what} must have rank 3 or 4, not {rank}")
    if rank == 4:
        return cx.shape(x, 4, what)
    batch, steps, packed = cx.shape(x, 3, what)
    return batch, heads, steps, head_size(cx, packed, heads, what)


@op
def attention(
    cx: Context,
    query: Tensor,
    key: Tensor,
    value: Tensor,
    mask: Tensor | None = None,
    past_key: Tensor | None = None,
    past_value: Tensor | None = None,
    key_lengths: Tensor | None = None,
    *,
    heads: int = 0,
    key_heads: int = 0,
    scale: float | None = None,
    causal: bool = False,
    window: tuple[int, int] = (-1, -1),
    softcap: float = 0.0,
    scores: Literal["scaled", "capped", "masked", "softmax"] = "softmax",
) -> tuple[Tensor, Tensor, Tensor, Tensor]:
    """Scaled dot-product attention. Also gives all keys and values so far, and the scores after the named step."""
    dtype = cx.dtype(query, key, past_key, among=FLOATS)
    value_dtype = cx.dtype(value, past_value, among=FLOATS)
    cx.dtype(mask, among=REALS | BOOL)
    cx.dtype(key_lengths, among=INDICES)
    cx.check((past_key is None) == (past_value is None), "past keys and past values must come together")
    cx.check(min(window) >= -1, f"each side of the window must be at least 0, or -1 for no limit, not {list(window)}")
    rank = next((x for x in (query, key, value) if x.dims is not None), query).rank
    batch, query_heads, queries, width = by_head(cx, query, rank, heads, "the query")
    _, groups, keys, _ = key_shape = by_head(cx, key, rank, key_heads, "the key")
    *_, value_width = value_shape = by_head(cx, value, rank, key_heads, "the value")
    expect_shape(cx, Tensor(dtype, key_shape), (batch, groups, keys, width), "the key, split by head,")
    expect_shape(cx, Tensor(dtype, value_shape), (batch, groups, keys, value_width), "the value, split by head,")
    cx.require(ge(groups, 1), "there must be at least one head of keys")
    cx.require(eq(query_heads % groups, 0), f"{query_heads} heads must divide among {groups} heads of keys")
    expect_shape(cx, key_lengths, (batch,), "the key lengths")
    if past_key is not None:
        past = cx.shape(past_key, 4, "the past keys")[2]
        expect_shape(cx, past_key, (batch, groups, past, width), "the past keys")
        expect_shape(cx, past_value, (batch, groups, past, value_width), "the past values")
        keys += past
    require_between(cx, key_lengths, 0, keys, "the key lengths")
    if mask is not None and mask.dims:
        cx.broadcast_to(mask.dims[:-1], (batch, query_heads, queries))
        covered = mask.dims[-1]
        cx.agree(any_of(le(covered, keys), eq(covered, 1)), "the mask covers {} keys, but there are {}", covered, keys)
    shape = (batch, query_heads, queries, value_width) if rank == 4 else (batch, queries, query_heads * value_width)
    return (
        Tensor(dtype, shape),
        Tensor(dtype, (batch, groups, keys, width)),
        Tensor(value_dtype, (batch, groups, keys, value_width)),
        Tensor(dtype, (batch, query_heads, queries, keys)),
    )


@op(keeps_dtype=True)
def rotary_embedding(
    cx: Context,
    x: Tensor,
    cos: Tensor,
    sin: Tensor,
    positions: Tensor | None = None,
    *,
    heads: int = 0,
    rotated: int = 0,
    interleaved: bool = False,
    onnxruntime: bool = False,
) -> Tensor:
    """Rotate pairs among the first `rotated` features of each head, or among all, by each token's angles.

    With `positions`, the angles are rows of tables. A vector of one position is that of the first token. As
    `onnxruntime` has it, positions do not broadcast, a table may have room for rotating the whole head, and an odd
    feature is left over.
    """
    dtype = cx.dtype(x, cos, sin, among=FLOATS)
    cx.dtype(positions, among=INDICES)
    cx.check(rotated >= 0, f"rotated cannot be {rotated}")
    *tokens, pairs = cx.shape(cos, 3 if positions is None else 2, "the cosines")
    if x.rank == 3 and not heads and not rotated:
        batch, steps, packed = x.shape
        has_heads = any_of(ge(pairs, 1), eq(steps * packed, 0)) if onnxruntime else ge(pairs, 1)
        divides = eq(packed % (maximum(2 * pairs, 1) if onnxruntime else 2 * pairs), 0)
        cx.require(all_of(has_heads, divides), f"{packed} features must divide into heads of {2 * pairs}")
    else:
        batch, count, steps, width = by_head(cx, x, x.rank, heads, "the input")
        features = rotated or width
        cx.require(le(features, width), f"a head of {width} has no {features} features to rotate")
        if onnxruntime:
            is_void = all_of(eq(width, 0), eq(batch * count * steps, 0))
            fits = any_of(eq(pairs, features // 2), eq(pairs, width // 2), is_void)
            cx.agree(fits, "the cosines have {} columns for {} features in heads of {}", pairs, features, width)
        else:
            cx.require(eq(features % 2, 0), "the rotated features must pair up")
            expect_shape(cx, cos, (*tokens, features // 2), "the cosines")
    expect_shape(cx, sin, (*tokens, pairs), "the sines")
    if positions is None:
        cx.broadcast_to(tokens, (batch, steps))
    elif positions.dims is not None and positions.rank < 2:
        expect_one_element(cx, positions, "a first position")
        require_between(cx, positions, 0, tokens[0] - steps, "the first position")
    elif positions.dims is not None:
        if onnxruntime:
            expect_shape(cx, positions, (batch, steps), "the positions")
        cx.broadcast_to(positions.dims, (batch, steps))
        require_elements(cx, positions, on_axis(tokens[0], from_end=False))
    return Tensor(dtype, x.dims)


@op(results=lambda _operands, attributes: 3 if attributes["every_state"] else 2)
def linear_attention(
    cx: Context,
    query: Tensor,
    key: Tensor,
    value: Tensor,
    state: Tensor | None = None,
    decay: Tensor | None = None,
    rate: Tensor | None = None,
    *,
    heads: int,
    key_heads: int,
    value_heads: int = 0,
    scale: float | None = None,
    every_state: bool = False,
) -> list[Tensor]:
    """Attend through a state matrix, gated if there is a `decay` and by the delta rule if there is a `rate`."""
    dtype = cx.dtype(query, key, value, decay, rate, among=FLOATS)
    state_dtype = dtype if state is None else cx.dtype(state, among=FLOATS)
    state_heads = value_heads or key_heads
    batch, _, steps, width = by_head(cx, query, 3, heads, "the query")
    value_width = by_head(cx, value, 3, state_heads, "the value")[3]
    result_heads = max(heads, state_heads)
    cx.check(key_heads > 0 and heads % key_heads == 0, f"{heads} heads must divide among {key_heads} heads of keys")
    cx.check(state_heads % key_heads == 0, f"{state_heads} heads of values must divide among {key_heads} of keys")
    cx.check(not value_heads or heads == key_heads, "with value_heads, there must be as many heads of keys as heads")
    cx.require(all_of(ge(width, 1), ge(value_width, 1)), "a head cannot be empty")
    expect_shape(cx, key, (batch, steps, key_heads * width), "the key")
    expect_shape(cx, value, (batch, steps, state_heads * value_width), "the value")
    matrices = (state_heads, width, value_width)
    expect_shape(cx, state, (batch, *matrices), "the state")
    for gate, other_size, what in ((decay, state_heads * width, "the decay"), (rate, 1, "the rate")):
        if gate is not None and gate.dims is not None:
            size = cx.shape(gate, 3, what)[2]
            expect_shape(cx, gate, (batch, steps, size), what)
            problem = f"{what} has {{}} values for each token, but must have {{}} or {{}}"
            cx.agree(any_of(eq(size, state_heads), eq(size, other_size)), problem, size, state_heads, other_size)
    results = [Tensor(dtype, (batch, steps, result_heads * value_width)), Tensor(state_dtype, (batch, *matrices))]
    return [*results, Tensor(state_dtype, (batch, steps, *matrices))] if every_state else results


@op(keeps_dtype=True)
def causal_conv(
    cx: Context,
    x: Tensor,
    weight: Tensor,
    bias: Tensor | None = None,
    state: Tensor | None = None,
    *,
    dilation: int = 1,
) -> tuple[Tensor, Tensor]:
    """Convolve each channel of `[batch, channel, step]` with its past. Also gives the past of the next call."""
    dtype = cx.dtype(x, weight, bias, state, among=FLOATS)
    cx.check(dilation > 0, f"dilation must be at least 1, not {dilation}")
    (batch, channels, steps) = cx.shape(x, 3, "the input")
    taps = cx.shape(weight, 3, "the weight")[2]
    cx.require(ge(taps, 1), "the kernel cannot be empty")
    history = (batch, channels, (taps - 1) * dilation)
    expect_shape(cx, weight, (channels, 1, taps), "the weight")
    expect_shape(cx, bias, (channels,), "the bias")
    expect_shape(cx, state, history, "the state")
    return Tensor(dtype, (batch, channels, steps)), Tensor(dtype, history)


@op(keeps_dtype=True)
def grouped_matmul(
    cx: Context, x: Tensor, weights: Tensor, choices: Tensor, bias: Tensor | None = None, *, transpose: bool = False
) -> Tensor:
    """Multiply each row of a matrix by each of the weight matrices that its row of `choices` names."""
    dtype = cx.dtype(x, weights, bias, among=FLOATS)
    cx.dtype(choices, among=INDICES)
    (rows, inner) = cx.shape(x, 2, "the input")
    (groups, *matrix) = cx.shape(weights, 3, "the weights")
    weight_inner, columns = matrix[::-1] if transpose else matrix
    chosen = cx.shape(choices, 2, "the choices")[1]
    cx.equal(inner, weight_inner, "inner sizes")
    expect_shape(cx, choices, (rows, chosen), "the choices")
    require_elements(cx, choices, on_axis(groups))
    expect_shape(cx, bias, (groups, columns), "the bias")
    return Tensor(dtype, (rows, chosen, columns))


@attention.macs
def _attention_macs(results: Sequence[Tensor], *_operands: Any, **_attributes: Any) -> Dim:
    """A causal mask is not taken to save any."""
    _, keys, values, scores = results
    return scores.count * (keys.shape[-1] + values.shape[-1])


@linear_attention.macs
def _linear_attention_macs(
    results: Sequence[Tensor], _query: Tensor, *operands: Tensor | None, **_attributes: Any
) -> Dim:
    """Each step writes to the state and reads it. The delta rule reads it once more."""
    output, state = results[:2]
    has_rate = len(operands) > 4 and operands[4] is not None
    return (1 + has_rate) * state.count * output.shape[1] + output.count * state.shape[2]


@causal_conv.macs
def _causal_conv_macs(_results: Any, x: Tensor, weight: Tensor, *_operands: Any, **_attributes: Any) -> Dim:
    return x.count * weight.shape[2]


grouped_matmul.macs(product_macs)
