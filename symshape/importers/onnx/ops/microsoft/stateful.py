"""Layers that carry a state of a fixed size from call to call: linear attention, short convolutions, n-grams."""

from xdsl.ir import SSAValue

from symshape.dims import Dim, eq, ge
from symshape.importers.onnx.composing import (
    as_standard,
    expect,
    leave_unchecked,
    rule_on,
    shaped_like,
    sizes,
    split_last,
)
from symshape.importers.onnx.node import MICROSOFT, Node, Outputs, translates
from symshape.ir import Context, Tensor
from symshape.rules.support.expectations import expect_shape


@translates("LinearAttention", domain=MICROSOFT)
def linear_attention(node: Node) -> Outputs:
    """There may be more states than heads of queries, and fewer heads of keys than either."""
    if node.integer("state_window", 0):
        node.unknown("with a window of states")
    query, key, *others = node.padded(6)
    heads = node.integer("q_num_heads")
    states = node.integer("kv_num_heads")
    queries = split_last(node, node.input(0), parts=heads)
    width = node.size(queries, -1)

    def repeated(by_head: SSAValue) -> SSAValue:
        """Return one head for each state."""
        count = node.size(by_head, 2)
        node.add("demand", node.one("equal", node.one("mod", states, count), 0), what="the heads must share the states")
        each = node.one("tile", by_head, sizes(node, 1, 1, 1, node.one("floor_div", states, count)))
        return node.one("flatten", each, start=2)

    key = repeated(split_last(node, node.input(1), width=width))
    if heads < states:
        query = repeated(queries)
    return as_standard(node, "LinearAttention", query, key, *others, q_num_heads=max(heads, states))


@translates("LinearAttentionGate", domain=MICROSOFT)
def linear_attention_gate(node: Node) -> Outputs:
    x, bias, scale = map(node.input, range(3))
    rate = node.input(3) if node.wants(1) else node.optional(3)
    expect(node, {"decay: *rows heads": x, "bias: heads": bias, "scale: heads": scale, "rate: *rows heads": rate})
    decay = node.one("mul", node.one("softplus", node.one("add", node.one("cast_like", x, bias), bias)), scale)
    return [node.one("cast_like", decay, x), rate and node.one("sigmoid", rate)]


@translates("CausalConvWithState", domain=MICROSOFT)
def causal_conv_with_state(node: Node) -> Outputs:
    extended = ("state_window", "state_length", "state_update_capacity", "input_channels", "input_channel_offset")
    is_last = node.flag("channels_last")
    if any(map(node.flag, extended)) or node.integer("state_channels_last", -1) not in (-1, is_last):
        node.unknown("with a state or a choice of channels in an extended form")
    if node.integer("ndim", 1) != 1:
        node.unknown("over several axes")
    if not is_last:
        return as_standard(node, "CausalConvWithState", *node.tensors())
    _, weight, bias, state = node.padded(4)

    def planes(x: SSAValue) -> SSAValue:
        return node.one("transpose_matrices", node.one("flatten", x, start=2))

    x = node.input(0)
    y, state = as_standard(node, "CausalConvWithState", planes(x), weight, bias, state and planes(state))
    state_shape = sizes(node, node.size(x, 0), node.size(state, 2), node.one("shape_of", x, start=2))
    state = node.one("reshape", node.one("transpose_matrices", state), state_shape)
    return [shaped_like(node, node.one("transpose_matrices", y), x), state]


def requests(cx: Context, offsets: Tensor) -> Dim:
    """Return the number of sequences in a packed batch, given where each starts and the last ends."""
    (count,) = cx.shape(offsets, 1, "the sequences' offsets")
    cx.require(ge(count, 2), "there must be a sequence")
    cx.unchecked("the offsets must cut the tokens into sequences", unless_data=offsets)
    return count - 1


@rule_on("VarlenCausalConvWithState", domain=MICROSOFT, inputs=(0, 1, 2, 4, 3))
def packed_causal_conv(
    cx: Context,
    x: Tensor,
    weight: Tensor,
    offsets: Tensor,
    state: Tensor,
    bias: Tensor | None = None,
    *others: Tensor,
    dilation: int = 1,
    state_update_capacity: int = 0,
) -> tuple[Tensor, Tensor, Tensor]:
    tokens, channels = cx.shape(x, 2, "the input")
    batch = requests(cx, offsets)
    taps = cx.shape(weight, 3, "the weight")[2]
    cx.require(ge(tokens, batch), "each sequence must have a token")
    expect_shape(cx, weight, (channels, 1, taps), "the weight")
    expect_shape(cx, bias, (channels,), "the bias")
    expect_shape(cx, state, (batch, channels, (taps - 1) * dilation), "the state")
    leave_unchecked(cx, others)
    return x.like(), state.like(), Tensor(x.dtype, (batch, state_update_capacity, channels))


@rule_on("GatedDeltaNet", domain=MICROSOFT, inputs=(0, 1, 2, 3, 4, 6))
def gated_delta_net(
    cx: Context,
    query: Tensor,
    key: Tensor | None = None,
    value: Tensor | None = None,
    offsets: Tensor | None = None,
    decay: Tensor | None = None,
    state: Tensor | None = None,
    *others: Tensor,
    state_update_capacity: int = 0,
) -> tuple[Tensor, Tensor, Tensor]:
    if value is not None:
        *tokens, heads, width = cx.shape(query, max(query.rank, 3), "the query")
        *_, value_heads, value_width = cx.shape(value, query.rank, "the value")
        expect_shape(cx, key, query.shape, "the key")
        expect_shape(cx, value, (*tokens, value_heads, value_width), "the value")
    elif state is not None:
        *tokens, packed = cx.shape(query, max(query.rank, 2), "the query")
        _, value_heads, value_width, width = cx.shape(state, 4, "the state")
        cx.require(ge(width, 1), "a head cannot be empty")
        heads = (packed - value_heads * value_width) // (2 * width)
        cx.equal(packed, 2 * heads * width + value_heads * value_width, "packed widths")
    else:
        cx.fail("a packed query needs a state")
    cx.require(ge(heads, 1), "there must be a head")
    cx.require(eq(value_heads % heads, 0), f"{value_heads} heads of values must divide among {heads} of keys")
    if offsets is not None:
        batch = requests(cx, offsets)
    elif len(tokens) == 2:
        batch = tokens[0]
    else:
        batch = 1 if state is None else cx.shape(state, 4, "the state")[0]
        cx.unchecked("the tokens must divide among the states")
    matrices = (batch, value_heads, value_width, width)
    expect_shape(cx, state, matrices, "the state")
    decays = value_heads
    if decay is not None:
        is_per_feature = decay.rank == len(tokens) + 2
        expect_shape(cx, decay, (*tokens, value_heads, *[width] * is_per_feature), "the decay")
        decays *= width if is_per_feature else 1
    leave_unchecked(cx, others)
    update = state_update_capacity * (decays + heads * width + value_heads * value_width)
    y = Tensor(query.dtype, (*tokens, value_heads, value_width))
    return y, Tensor("float32", matrices), Tensor("float32", (batch, update))


@rule_on("NGramHashMapping", domain=MICROSOFT, inputs=(0, 1, 2, 3))
def n_gram_hashes(
    cx: Context,
    ids: Tensor,
    multipliers: Tensor,
    vocabularies: Tensor,
    past: Tensor | None = None,
    *others: Tensor,
    max_ngram_size: int,
    n_head_per_ngram: int,
) -> tuple[Tensor, Tensor]:
    batch, steps = cx.shape(ids, 2, "the ids")
    history = max_ngram_size - 1
    cx.check(history > 0 and n_head_per_ngram > 0, "there must be n-grams of 2 ids or more, and a head for each")
    cx.require(ge(cx.shape(multipliers, 1, "the multipliers")[0], max_ngram_size), "each id must have a multiplier")
    expect_shape(cx, vocabularies, (history * n_head_per_ngram,), "the vocabularies' sizes")
    expect_shape(cx, past, (batch, history), "the past ids")
    leave_unchecked(cx, others)
    return Tensor(ids.dtype, (batch, steps, history * n_head_per_ngram)), Tensor(ids.dtype, (batch, history))


@rule_on("VarlenNGramHashMapping", domain=MICROSOFT, inputs=(0, 1, 2, 3, 4))
def packed_n_gram_hashes(
    cx: Context,
    ids: Tensor,
    multipliers: Tensor,
    vocabularies: Tensor,
    offsets: Tensor,
    past: Tensor | None = None,
    *others: Tensor,
    max_ngram_size: int,
    n_head_per_ngram: int,
    state_update_capacity: int = 0,
) -> tuple[Tensor, Tensor, Tensor, Tensor]:
    (tokens,) = cx.shape(ids, 1, "the ids")
    batch = requests(cx, offsets)
    cx.require(ge(tokens, batch), "each sequence must have a token")
    operands = Tensor(ids.dtype, (batch, tokens)), multipliers, vocabularies, past
    hashes, present = n_gram_hashes(cx, *operands, max_ngram_size=max_ngram_size, n_head_per_ngram=n_head_per_ngram)
    leave_unchecked(cx, others)
    update = Tensor(ids.dtype, (batch, state_update_capacity, max_ngram_size - 1))
    return Tensor(ids.dtype, hashes.shape[1:]), present, present.like("int32"), update
