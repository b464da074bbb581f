"""Shape rules for the ops that choose which keys a sparse attention reads.

The policy `qsa` chooses tokens, by blocks. The policy `csa` compresses each window of tokens, and chooses among those.
"""

from typing import Literal, NamedTuple

from symshape.dims import Dim, all_of, eq, ge, le, lt
from symshape.importers.onnx.composing import leave_unchecked, rule_on
from symshape.importers.onnx.node import MICROSOFT, shape_rule
from symshape.ir import Context, Shape, Tensor
from symshape.rules.packed import count_sequences
from symshape.rules.support.expectations import expect_one_element, expect_shape


class _Projections(NamedTuple):
    query: Tensor
    key: Tensor | None
    query_weight: Tensor
    key_weight: Tensor
    gate: Tensor | None
    gate_bias: Tensor | None
    head_weights: Tensor | None
    positions: Tensor | None


def _count_chosen(cx: Context, is_compressed: bool, ratio: int, token_budget: int, index_topk: int) -> int:
    cx.check(ratio > 0, f"compress_ratio must be at least 1, not {ratio}")
    if is_compressed:
        cx.check(index_topk > 0, "the policy csa needs an index_topk above 0")
        return index_topk
    cx.check(token_budget > 0 and token_budget % ratio == 0, "the policy qsa needs a token_budget of whole blocks")
    return token_budget + ratio - 1  # the last block, which is not whole, is always chosen


def _head_size(cx: Context, given: _Projections, tokens: Shape, is_compressed: bool, ratio: int) -> Dim:
    """Check what both indexers take for each token."""
    (width,) = cx.shape(given.query_weight, 1, "the queries' weight")
    packed = given.query.shape[-1]
    cx.require(ge(width, 1), "a head cannot be empty")
    cx.require(eq(packed % width, 0), f"the query's {packed} features must divide into heads of {width}")
    heads = packed // width - (given.key is None)
    cx.require(ge(heads, 1), "there must be a head of queries")
    only_for_csa = given.gate, given.gate_bias, given.head_weights, given.positions
    cx.check(given.key is not None or not is_compressed, "the policy csa needs a key")
    cx.check(all((x is not None) == is_compressed for x in only_for_csa), "the gate and its kin belong to csa")
    expect_shape(cx, given.key, (*tokens, 2 * width if is_compressed else width), "the key")
    expect_shape(cx, given.key_weight, (width,), "the keys' weight")
    expect_shape(cx, given.gate, (*tokens, 2 * width), "the gate")
    expect_shape(cx, given.gate_bias, (ratio, 2 * width), "the gate's bias")
    expect_shape(cx, given.head_weights, (*tokens, heads), "the heads' weights")
    expect_shape(cx, given.positions, tokens, "the positions")
    return width


def _check_tables(cx: Context, cos: Tensor, sin: Tensor, batch: Dim, width: Dim, is_compressed: bool) -> None:
    *items, rows, columns = cx.shape(cos, 3 if cos.rank == 3 else 2, "the cosines")
    for count in items:
        cx.equal(count, batch, "batch sizes")
    expect_shape(cx, sin, cos.shape, "the sines")
    rotated = 2 * columns if is_compressed else columns
    cx.require(all_of(ge(rows, 1), ge(columns, 1)), "the rotary tables cannot be empty")
    cx.require(all_of(le(rotated, width), eq(rotated % 2, 0)), f"{rotated} features must pair up in a head of {width}")


@rule_on("SparseAttentionIndexer", domain=MICROSOFT, inputs=(0, 2, 3, 4, 5, 7, 1, 8, 9, 10, 11, 6, 12, 13))
def indexer(
    cx: Context,
    query: Tensor,
    query_weight: Tensor,
    key_weight: Tensor,
    cos: Tensor,
    sin: Tensor,
    past: Tensor,
    key: Tensor | None = None,
    gate: Tensor | None = None,
    gate_bias: Tensor | None = None,
    head_weights: Tensor | None = None,
    positions: Tensor | None = None,
    mask: Tensor | None = None,
    past_length: Tensor | None = None,
    waiting: Tensor | None = None,
    *,
    policy_mode: Literal["qsa", "csa"],
    compress_ratio: int,
    token_budget: int = 0,
    index_topk: int = 0,
) -> tuple[Tensor, Tensor, Tensor]:
    """`waiting` has the last whole window, if there was one, and the tokens since."""
    is_compressed = policy_mode == "csa"
    cx.check((waiting is not None) == is_compressed, "the buffer of projections belongs to csa")
    cx.check(mask is None or not is_compressed, "the mask belongs to qsa")
    chosen = _count_chosen(cx, is_compressed, compress_ratio, token_budget, index_topk)
    batch, steps, _ = cx.shape(query, 3, "the query")
    given = _Projections(query, key, query_weight, key_weight, gate, gate_bias, head_weights, positions)
    width = _head_size(cx, given, (batch, steps), is_compressed, compress_ratio)
    _check_tables(cx, cos, sin, batch, width, is_compressed)

    added = steps
    still_waiting: Dim = 0
    if waiting is not None:
        count = cx.shape(waiting, 4, "the buffer of projections")[2]
        expect_shape(cx, waiting, (2, batch, count, 2 * width), "the buffer of projections")
        cx.require(lt(count, 2 * compress_ratio), "the buffer of projections must hold less than two windows")
        added = (count % compress_ratio + steps) // compress_ratio
        tokens = count + steps
        still_waiting = cx.choose(lt(tokens, compress_ratio), tokens, compress_ratio + tokens % compress_ratio)

    room = cx.shape(past, 3, "the past")[1]
    expect_shape(cx, past, (batch, room, width), "the past")
    if past_length is None:
        room += added
        total = room
    else:
        expect_one_element(cx, past_length, "the past's length")
        total = cx.sizes(past_length)[0] + added
        cx.require(le(total, room), f"a cache of {room} must hold {total} keys")
    expect_shape(cx, mask, (batch, total), "the mask")
    present = Tensor(query.dtype, (batch, room, width))
    return Tensor("int32", (batch, steps, chosen)), present, Tensor(query.dtype, (2, batch, still_waiting, 2 * width))


@rule_on(
    "PackedSparseAttentionIndexer",
    domain=MICROSOFT,
    inputs=(0, 2, 3, 4, 5, 6, 7, 12, 13, 15, 1, 8, 9, 10, 11, 14, 16, 17, 18),
)
def packed_indexer(
    cx: Context,
    query: Tensor,
    query_weight: Tensor,
    key_weight: Tensor,
    cos: Tensor,
    sin: Tensor,
    offsets: Tensor,
    past_lengths: Tensor,
    past: Tensor,
    waiting: Tensor,
    counts: Tensor,
    key: Tensor | None = None,
    gate: Tensor | None = None,
    gate_bias: Tensor | None = None,
    head_weights: Tensor | None = None,
    positions: Tensor | None = None,
    waiting_gates: Tensor | None = None,
    captured: Tensor | None = None,
    is_capturing: Tensor | None = None,
    is_reusing: Tensor | None = None,
    *earlier_choice: Tensor,
    policy_mode: Literal["qsa", "csa"],
    compress_ratio: int,
    state_capacity: int,
    token_budget: int = 0,
    index_topk: int = 0,
    state_update_capacity: int = 0,
    max_output_entries: int = 0,
) -> tuple[Tensor, Tensor, Tensor, Tensor, Tensor, Tensor, Tensor, Tensor, Tensor]:
    """Its states have fixed sizes. It may pass on an earlier choice, and both kinds are then padded to one width."""
    is_compressed = policy_mode == "csa"
    chosen = _count_chosen(cx, is_compressed, compress_ratio, token_budget, index_topk)
    if is_reusing is not None:
        cx.check(max_output_entries >= chosen, f"max_output_entries must be at least {chosen}")
        chosen = max_output_entries
    tokens, _ = cx.shape(query, 2, "the query")
    batch = count_sequences(cx, offsets, tokens)
    given = _Projections(query, key, query_weight, key_weight, gate, gate_bias, head_weights, positions)
    width = _head_size(cx, given, (tokens,), is_compressed, compress_ratio)
    _check_tables(cx, cos, sin, batch, width, is_compressed)
    keys = (batch, state_capacity, width)
    buffer = (batch, 2 * compress_ratio - 1, 2 * width if is_compressed else width)
    expect_shape(cx, past_lengths, (batch,), "the past's lengths")
    expect_shape(cx, past, keys, "the past")
    expect_shape(cx, waiting, buffer, "the buffer of keys")
    expect_shape(cx, waiting_gates, buffer, "the buffer of gates")
    expect_shape(cx, counts, (batch, 2), "the states' lengths")
    expect_shape(cx, captured, (batch,), "the counts to capture")
    expect_shape(cx, is_capturing, (1,), "the switch for capturing")
    expect_shape(cx, is_reusing, (1,), "the switch for reusing")
    leave_unchecked(cx, earlier_choice)
    per_token = Tensor("int32", (tokens,))
    return (
        Tensor("int32", (tokens, chosen)),
        per_token,
        Tensor(past.dtype, keys),
        Tensor(query.dtype, buffer),
        Tensor(query.dtype, buffer),
        Tensor("int32", (batch, 2)),
        Tensor(query.dtype, (batch, state_update_capacity, width)),
        per_token,
        Tensor("int32", (batch,)),
    )


@shape_rule("PackedSparseAttentionIndexerMerge", domain=MICROSOFT)
def merged_choices(
    cx: Context,
    base: Tensor,
    base_counts: Tensor,
    rows: Tensor,
    starts: Tensor | None = None,
    ends: Tensor | None = None,
    more: Tensor | None = None,
    more_counts: Tensor | None = None,
    *,
    max_output_entries: int,
) -> tuple[Tensor, Tensor, Tensor]:
    cx.check(max_output_entries > 0, f"max_output_entries must be at least 1, not {max_output_entries}")
    (tokens,) = cx.shape(rows, 1, "the rows")
    expect_shape(cx, base_counts, cx.shape(base, 2, "the earlier choices")[:1], "their counts")
    for per_token, what in ((starts, "the starts"), (ends, "the ends"), (more_counts, "the further counts")):
        expect_shape(cx, per_token, (tokens,), what)
    if more is not None:
        cx.equal(cx.shape(more, 2, "the further choices")[0], tokens, "numbers of tokens")
    return Tensor("int32", (tokens, max_output_entries)), Tensor("int32", (tokens,)), Tensor("int32", (tokens,))
