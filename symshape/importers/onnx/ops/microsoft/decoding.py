"""Attention in groups on a cache: the core of what onnxruntime-genai builds."""

import math

from xdsl.ir import SSAValue

from symshape.errors import InputError
from symshape.importers.onnx.composing import choice, demand, expect, sizes, without_kernel
from symshape.importers.onnx.node import MICROSOFT, Node, Outputs, translates
from symshape.importers.onnx.ops.microsoft.attending import as_size

_normalized = without_kernel(f"{MICROSOFT}.GroupQueryAttention with normalised heads")
_SCORES = {0: "masked", 1: "masked", 2: "softmax"}
"""By `qk_output`. With 0, onnxruntime leaves the output unwritten."""


def _head_size(node: Node) -> SSAValue:
    heads = node.integer("num_heads")
    if not node.has(1):
        heads += 2 * node.integer("kv_num_heads")
    return node.one("floor_div", node.size(node.input(0), -1), heads)


def _past(node: Node) -> list[SSAValue]:
    if node.has(3) or node.has(4) or node.has(16):
        return [node.input(3), node.input(4)]
    query = node.input(0)
    shape = sizes(node, node.size(query, 0), node.integer("kv_num_heads"), 0, _head_size(node))
    return [node.one("full", shape, node.constant_like(0, query))] * 2


def _scales(node: Node, position: int, name: str) -> SSAValue | None:
    """Only the number of scales counts, and not their shape."""
    shapes = {"NONE": None, "PER_TENSOR": [], "PER_CHANNEL": [node.integer("kv_num_heads"), -1]}
    if (shape := choice(node, name, "NONE", shapes)) is None:
        return None
    return node.one("reshape", node.input(position), shape)


@translates("GroupQueryAttention", domain=MICROSOFT)
def group_query_attention(node: Node) -> Outputs:
    heads = node.integer("num_heads")
    query = node.input(0)
    if node.has(14) or node.has(15):
        weight = node.input(14)
        expect(node, {"queries' weight: width": weight, "keys' weight: width": node.input(15)})
        demand(node, node.size(weight, 0), "equal", _head_size(node), "each feature of a head must have a weight")
        query = _normalized(node, query)
    sinks = node.optional(11)
    if sinks is None and node.integer("smooth_softmax", 0) == 1:
        sinks = node.one("full", [heads], node.constant_like(0, query))
    if (stage := node.integer("qk_output", 0)) not in _SCORES:
        raise InputError(f"qk_output must be from 0 to 2, not {stage}")
    if node.flag("do_rotary") and not node.has(7):
        raise InputError("a rotation needs cosines and sines")
    return node.add(
        "cached_attention",
        *(query, *_past(node), node.input(5), node.input(6), node.optional(1), node.optional(2)),
        *(node.optional(7), node.optional(8), node.optional(9), node.optional(10), sinks),
        *(_scales(node, 12, "k_quant_type"), _scales(node, 13, "v_quant_type"), node.optional(16)),
        heads=heads,
        key_heads=node.integer("kv_num_heads"),
        scale=node.number("scale", 0.0) or None,
        window=node.integer("local_window_size", -1),
        softcap=max(node.number("softcap", 0.0), 0.0),
        rotate=node.flag("do_rotary"),
        interleaved=node.flag("rotary_interleaved"),
        causal=node.flag("causal", True),
        sliding=node.flag("sliding_window_cache"),
        bits=node.integer("kv_cache_bit_width", 0),
        scores=_SCORES[stage] if node.wants(3) else "none",
        onnxruntime=True,
    )


def _allowed_blocks(node: Node, row_starts: SSAValue, columns: SSAValue) -> SSAValue:
    """Expand layouts in CSR form to `[layout, row * column]`. Their padding is written past the end."""
    layouts = node.size(row_starts, 0)
    blocks = node.one("sub", node.size(row_starts, 1), 1)
    area = node.one("mul", blocks, blocks)
    demand(node, layouts, "greater", 0, "there must be a layout")
    demand(node, node.one("mod", node.integer("num_heads"), layouts), "equal", 0, "the heads must share the layouts")
    demand(node, node.size(columns, 1), "less_equal", area, "a layout cannot list more blocks than there are")
    entries = node.one("expand", node.one("arange", 0, node.size(columns, 1), 1), node.one("shape_of", columns))
    rows = node.one("sub", node.one("searchsorted", node.one("cast", row_starts, to="int64"), entries, right=True), 1)
    places = node.one("add", node.one("mul", rows, blocks), node.one("cast", columns, to="int64"))
    places = node.one("where", node.one("less", rows, blocks), places, area)
    nothing = node.one("full", sizes(node, layouts, node.one("add", area, 1)), node.constant(False))
    marks = node.one("full", node.one("shape_of", columns), node.constant(True))
    return node.one("scatter_elements", nothing, places, marks, axis=1)


def _layout_bias(node: Node, starts: SSAValue, total: SSAValue) -> SSAValue:
    """Return `[batch, head, query, key]`, which hides the keys outside the blocks of each head's layout."""
    query, row_starts, columns = map(node.input, (0, 5, 6))
    expect(node, {"layouts' rows: layouts _": row_starts, "layouts' columns: layouts _": columns})
    if (block := node.integer("sparse_block_size")) < 1:
        raise InputError(f"sparse_block_size must be at least 1, not {block}")
    blocks = node.one("sub", node.size(row_starts, 1), 1)
    demand(node, total, "less_equal", node.one("mul", blocks, block), "the layouts must cover the tokens")
    positions = node.one("add", node.one("unsqueeze", starts, [1]), node.one("arange", 0, node.size(query, 1), 1))
    rows = node.one("unsqueeze", node.one("floor_div", positions, block), [1, 3])
    key_blocks = node.one("floor_div", node.one("arange", 0, total, 1), block)
    layouts = node.one("mod", node.one("arange", 0, node.integer("num_heads"), 1), node.size(row_starts, 0))
    places = node.one("add", node.one("mul", rows, blocks), key_blocks)
    allowed = _allowed_blocks(node, row_starts, columns)
    is_allowed = node.one("gather_at", allowed, node.one("unsqueeze", layouts, [1, 2]), places)
    return node.one("where", is_allowed, node.constant_like(0, query), node.constant_like(-math.inf, query))


@translates("SparseAttention", domain=MICROSOFT)
def sparse_attention(node: Node) -> Outputs:
    """It writes to its cache in place, so the rows after the new tokens stay as they were."""
    query, past_key, past_value = map(node.input, (0, 3, 4))
    key = node.optional(1)
    lengths = node.one("cast", node.input(8), to="int64")
    expect(node, {"query: batch steps _": query, "key: batch steps _": key, "lengths: batch": lengths})
    steps = node.size(query, 1)
    room = node.size(past_key, 2)
    total = as_size(node, node.input(7))
    demand(node, total, "less_equal", room, "the cache must hold the tokens")
    demand(node, steps, "greater", 0, "there must be a token")
    demand(node, steps, "less_equal", total, "the total length must include the new tokens")
    tables = [node.input(9), node.input(10)] if node.flag("do_rotary") else [None, None]
    multiple = 16 if tables[0] else 8
    demand(node, node.one("mod", _head_size(node), multiple), "equal", 0, f"a head must be a multiple of {multiple}")
    if tables[0]:
        demand(node, node.one("mod", node.size(tables[0], 1), 8), "equal", 0, "a table's width must be a multiple of 8")

    starts = node.one("where", node.one("equal", steps, total), 0, node.one("sub", lengths, steps))
    y, keys, values = node.add(
        "cached_attention",
        *(query, past_key, past_value, node.one("sub", lengths, 1), node.input(7), key, node.optional(2)),
        *(*tables, None, _layout_bias(node, starts, total)),
        heads=node.integer("num_heads"),
        key_heads=node.integer("kv_num_heads"),
        scale=node.number("scale", 0.0) or None,
        interleaved=node.flag("rotary_interleaved"),
    )
    ends = node.one("unsqueeze", node.one("add", starts, steps), [1, 2, 3])
    is_used = node.one("less", node.one("unsqueeze", node.one("arange", 0, room, 1), [1]), ends)
    return [y, node.one("where", is_used, keys, past_key), node.one("where", is_used, values, past_value)]
