"""Layers on packed batches, whose sequences lie one after another along an axis of tokens."""

from collections.abc import Sequence
from itertools import pairwise
from math import prod
from typing import Any, Literal

from symshape.dims import Dim, all_of, any_of, eq, ge, le
from symshape.ir import Context, Shape, Tensor, op
from symshape.ir.dtypes import FLOATS, INDICES
from symshape.rules.support.expectations import expect_shape
from symshape.rules.support.patterns import listed


def count_sequences(cx: Context, offsets: Tensor, tokens: Dim, shortest: int = 0) -> Dim:
    """Return the number of sequences, given where each starts and the last ends."""
    cx.dtype(offsets, among=INDICES)
    (count,) = cx.shape(offsets, 1, "the sequences' offsets")
    cx.require(ge(count, 2), "there must be a sequence")
    what = "the offsets must cut the tokens into sequences"
    if (known := listed(offsets)) is None:
        cx.unchecked(what, unless_data=offsets)
    else:
        rises = [le(start + shortest, end) for start, end in pairwise(known)]
        cx.require(all_of(eq(known[0], 0), eq(known[-1], tokens), *rises), what)
    return count - 1


@op(shape_only=["x"])
def locate_tokens(cx: Context, x: Tensor, offsets: Tensor, *, shortest: int = 0) -> tuple[Tensor, Tensor]:
    """The sequence of each row of `x`, and its step in that. `offsets` has each sequence's start, and then the end."""
    cx.check(x.rank > 0, "the tokens must have an axis")
    count_sequences(cx, offsets, x.shape[0], shortest)
    return Tensor("int64", x.shape[:1]), Tensor("int64", x.shape[:1])


@op
def gated_delta_net(
    cx: Context,
    query: Tensor,
    key: Tensor | None = None,
    value: Tensor | None = None,
    offsets: Tensor | None = None,
    decay: Tensor | None = None,
    rate: Tensor | None = None,
    state: Tensor | None = None,
    log_slopes: Tensor | None = None,
    decay_bias: Tensor | None = None,
    captured: Tensor | None = None,
    *,
    scale: float | None = None,
    gate: Literal["none", "softplus", "sigmoid"] = "none",
    least_decay: float = -5.0,
    epsilon: float | None = None,
    capacity: int = 0,
) -> tuple[Tensor, Tensor, Tensor]:
    """`linear_attention` on `[*tokens, head, feature]`, with a state of `[sequence, head, value, key]`.

    Without `key` and `value`, the query packs all three. One axis of tokens is cut at `offsets`, or else evenly among
    the states. The `gate` makes a decay's logarithm from `decay`, its bias and its slope. With `epsilon`, queries and
    keys are normalised. The last result has the decays, the keys and the changes of each sequence's first `captured`
    steps, with room for `capacity` of each.
    """
    dtype = cx.dtype(query, key, value, among=FLOATS)
    for operand in (decay, rate, state, log_slopes, decay_bias):
        cx.dtype(operand, among=FLOATS)
    cx.dtype(captured, among=INDICES)
    cx.check((key is None) == (value is None), "keys and values must come together")
    cx.check(capacity >= 0 and (captured is None) == (capacity == 0), "counts to capture and a capacity come together")
    cx.check(
        all((x is None) == (gate == "none") for x in (log_slopes, decay_bias)), "a gate comes with slopes and bias"
    )
    tokens, heads, width, value_heads, value_width = _layout(cx, query, key, value, state)
    cx.require(ge(prod(tokens), 1), "there must be a token")
    cx.require(eq(value_heads % heads, 0), f"{value_heads} heads of values must divide among {heads} of keys")

    if offsets is not None:
        cx.check(len(tokens) == 1, "offsets cut only one axis of tokens")
        batch = count_sequences(cx, offsets, tokens[0])
    elif len(tokens) == 2:
        batch = tokens[0]
    elif state is not None:
        batch = cx.shape(state, 4, "the state")[0]
        cx.require(all_of(ge(batch, 1), eq(tokens[0] % batch, 0)), f"the tokens must divide among {batch} states")
    else:
        cx.fail("one axis of tokens needs offsets or a state")
    matrices = (batch, value_heads, value_width, width)
    expect_shape(cx, state, matrices, "the state")
    expect_shape(cx, captured, (batch,), "the counts to capture")

    decays = (value_heads, width) if decay is not None and decay.rank == len(tokens) + 2 else (value_heads,)
    _expect_per_token(cx, decay, tokens, decays, "the decay")
    _expect_per_token(cx, rate, tokens, (value_heads,), "the rate")
    expect_shape(cx, log_slopes, (value_heads,), "the slopes")
    if decay_bias is not None and decay_bias.rank == 1:
        fits = any_of(eq(decay_bias.count, value_heads), eq(decay_bias.count, prod(decays)))
        cx.require(fits, "the decay must have a bias for each head, or for each of its elements")
    else:
        expect_shape(cx, decay_bias, decays, "the decay's bias")
    y = Tensor(dtype, (*tokens, value_heads, value_width))
    record = capacity * (prod(decays) + heads * width + value_heads * value_width)
    return y, Tensor("float32", matrices), Tensor("float32", (batch, record))


def _layout(
    cx: Context, query: Tensor, key: Tensor | None, value: Tensor | None, state: Tensor | None
) -> tuple[Shape, Dim, Dim, Dim, Dim]:
    """Return the sizes of the tokens' axes, and the number and the width of the keys' heads and of the values'."""
    tokens = query.shape[: -1 if value is None else -2]
    cx.check(len(tokens) in (1, 2), f"the query must have 1 or 2 axes of tokens, not {len(tokens)}")
    if value is not None:
        heads, width = query.shape[-2:]
        value_heads, value_width = cx.shape(value, query.rank, "the value")[-2:]
        _expect_per_token(cx, key, tokens, (heads, width), "the key")
        _expect_per_token(cx, value, tokens, (value_heads, value_width), "the value")
    elif state is not None:
        _, value_heads, value_width, width = cx.shape(state, 4, "the state")
        cx.require(ge(width, 1), "a head cannot be empty")
        heads = (query.shape[-1] - value_heads * value_width) // (2 * width)
        cx.equal(query.shape[-1], 2 * heads * width + value_heads * value_width, "packed widths")
    else:
        cx.fail("a packed query needs a state")
    sizes = heads, width, value_heads, value_width
    cx.require(all_of(*(ge(size, 1) for size in sizes)), "there must be heads, and none can be empty")
    return tokens, *sizes


def _expect_per_token(cx: Context, x: Tensor | None, tokens: Shape, each: Shape, what: str) -> None:
    """Only the number of tokens must agree, and not how two axes divide them."""
    if x is not None:
        own_tokens = cx.shape(x, len(tokens) + len(each), what)[: len(tokens)]
        cx.equal(prod(own_tokens), prod(tokens), "numbers of tokens")
        expect_shape(cx, x, (*own_tokens, *each), what)


@gated_delta_net.macs
def _gated_delta_net_macs(results: Sequence[Tensor], *operands: Tensor | None, **_attributes: Any) -> Dim:
    """Each step writes to the state and reads it. The delta rule reads it once more."""
    output, state, _ = results
    has_rate = len(operands) > 5 and operands[5] is not None
    return (2 + has_rate) * output.count * state.shape[3]
