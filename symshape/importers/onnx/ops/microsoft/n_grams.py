"""Hashes of the n-grams that end at each token, by which Engram layers look up their embeddings."""

from itertools import accumulate

from xdsl.ir import SSAValue

from symshape.errors import InputError
from symshape.importers.onnx.composing import demand, expect, plus, sizes
from symshape.importers.onnx.node import MICROSOFT, Node, Outputs, translates
from symshape.importers.onnx.ops.microsoft.timelines import Timelines, pick_rows


def _history(node: Node) -> int:
    """Return how many earlier ids the longest n-gram has."""
    if node.integer("max_ngram_size") < 2 or node.integer("n_head_per_ngram") < 1:
        raise InputError("there must be n-grams of 2 ids or more, and a head for each")
    return node.integer("max_ngram_size") - 1


def _filler(node: Node, end: SSAValue | None) -> SSAValue:
    """Return the id that stands for what came before a text."""
    expect(node, {"id that ends a text:": end})
    return end or node.constant_like(node.integer("pad_id"), node.input(0))


def _past(node: Node, given: SSAValue | None, batch: SSAValue, filler: SSAValue) -> SSAValue:
    if given is None:
        return node.one("full", sizes(node, batch, _history(node)), filler)
    expect(node, {f"past: _ {_history(node)}": given})
    demand(node, node.size(given, 0), "equal", batch, "each sequence must have a past")
    return given


def _hashes(
    node: Node, windows: SSAValue, segments: SSAValue | None, head_offsets: SSAValue | None, end: SSAValue | None
) -> SSAValue:
    """The last axis of `windows` and `segments` runs from each token back to the start of its longest n-gram."""
    history = _history(node)
    heads = node.integer("n_head_per_ngram")
    multipliers = node.input(1)
    vocabularies = node.input(2)
    count = history * heads
    expect(node, {"multipliers: _": multipliers, f"sizes: {count}": vocabularies, f"offsets: {count}": head_offsets})
    demand(node, node.size(multipliers, 0), "greater", history, "each id must have a multiplier")
    demand(node, vocabularies, "greater", 0, "a vocabulary cannot be empty")

    ids = [node.one("gather", windows, lag, axis=-1) for lag in range(history + 1)]
    filler = _filler(node, end)
    is_cut = node.constant(False)
    for lag in range(1, history + 1):
        if end and node.flag("reset_on_eos"):
            is_cut = node.one("logical_or", is_cut, node.one("equal", ids[lag], end))
        if segments:
            neighbours = [node.one("gather", segments, at, axis=-1) for at in (lag - 1, lag)]
            is_cut = node.one("logical_or", is_cut, node.one("not_equal", *neighbours))
        ids[lag] = node.one("where", is_cut, filler, ids[lag])
    products = [node.one("mul", x, node.one("gather", multipliers, lag)) for lag, x in enumerate(ids)]
    _, *mixes = accumulate(products, lambda mix, product: node.one("bitwise_xor", mix, product))
    by_head = node.one("gather", node.one("stack", *mixes, axis=-1), [head // heads for head in range(count)], axis=-1)
    return plus(node, node.one("mod", by_head, vocabularies), head_offsets)


@translates("NGramHashMapping", domain=MICROSOFT)
def n_gram_hashes(node: Node) -> Outputs:
    ids = node.input(0)
    past, head_offsets, end, segments = node.padded(7)[3:]
    expect(node, {"ids: batch steps": ids, "segments: batch steps": segments})
    history = _history(node)
    batch = node.size(ids, 0)
    steps = node.size(ids, 1)

    def windows(timeline: SSAValue) -> SSAValue:
        shape = node.one("shape_of", ids)
        lagging = [node.one("take_block", timeline, [0, history - lag], shape, [1, 1]) for lag in range(history + 1)]
        return node.one("stack", *lagging, axis=-1)

    timeline = node.one("concat", _past(node, past, batch, _filler(node, end)), ids, axis=1)
    if segments:  # the past counts as part of the first segment
        lagging = node.one("sub", node.one("unsqueeze", node.one("arange", 0, steps, 1), [1]), range(history + 1))
        segments = node.one("gather", segments, node.one("maximum", lagging, 0), axis=1)
    present = node.one("take_block", timeline, sizes(node, 0, steps), sizes(node, batch, history), [1, 1])
    return [_hashes(node, windows(timeline), segments, head_offsets, end), present]


@translates("VarlenNGramHashMapping", domain=MICROSOFT)
def packed_n_gram_hashes(node: Node) -> Outputs:
    ids = node.input(0)
    past, head_offsets, end, segments, past_segments, counts = node.padded(10)[4:]
    expect(node, {"ids: tokens": ids, "segments: tokens": segments})
    if segments is None and (past_segments or node.wants(2)):
        raise InputError("past and present segments need the tokens' segments")
    timelines = Timelines(node, ids, node.input(3), shortest=1)
    past = _past(node, past, timelines.batch, _filler(node, end))
    lags = node.one("arange", 0, _history(node) + 1, 1)
    present_segments = None
    if segments:
        firsts = node.one("unsqueeze", pick_rows(node, segments, timelines.starts), [1])
        past_segments = past_segments or node.one("expand", firsts, node.one("shape_of", past))
        expect(node, {"past: batch history": past, "past segments: batch history": past_segments})
        present_segments = timelines.present(past_segments, segments)
        segments = timelines.windows(past_segments, segments, lags)
    hashes = _hashes(node, timelines.windows(past, ids, lags), segments, head_offsets, end)

    is_used, steps = timelines.captured(counts)
    steps = node.one("add", node.one("unsqueeze", node.one("add", steps, 1), [1]), timelines.past_steps(past))
    states = timelines.read(past, ids, timelines.every_sequence([1, 2]), steps)
    states = node.one("where", is_used, states, node.integer("pad_id"))
    return [hashes, timelines.present(past, ids), present_segments, states]
