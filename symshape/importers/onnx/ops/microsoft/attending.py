"""What the multi-head attention ops share once they have their queries, keys and values."""

from typing import NamedTuple

import numpy as np
from xdsl.ir import SSAValue

from symshape.importers.onnx.composing import demand, expect, sizes
from symshape.importers.onnx.node import Node


class Past(NamedTuple):
    keys: SSAValue
    values: SSAValue
    length: SSAValue | None = None
    """How much of it is in use, if the present is to take its place."""
    beams: SSAValue | None = None
    """For each request, beam and token, the beam that has that token in its past."""


def as_size(node: Node, length: SSAValue) -> SSAValue:
    """Return a tensor's one element as a size, so that a demand on it is a constraint even if it is data."""
    shape = node.one("cast", node.one("reshape", length, [1]), to="int64")
    return node.size(node.one("full", shape, node.constant(False)), 0)


def split_heads(node: Node, x: SSAValue, bias: SSAValue | None = None) -> SSAValue:
    by_head = node.one("split_heads", x, bias, heads=node.integer("num_heads"))
    demand(node, node.size(by_head, 3), "greater", 0, "a head cannot be empty")
    return by_head


def attend(
    node: Node, heads: list[SSAValue], padding: SSAValue | None, bias: SSAValue | None, past: Past | None = None
) -> list[SSAValue]:
    """Return the result, the present keys and values, and the scores. `heads` are the query, the key and the value."""
    query, key, value = heads
    earlier = _in_use(node, past, query) if past else [None, None]
    is_causal = node.flag("unidirectional")
    mask = None
    if padding or bias or is_causal:
        mask = node.one(
            "score_bias",
            *(query, key, earlier[0], padding, bias),
            penalty=node.number("mask_filter_value", -10000.0),
            causal=is_causal,
            more_forms="MultiHead" not in node.op_type,
        )
    stage = "masked" if node.wants(3) else "softmax"
    scale = node.number("scale", 0.0) or None
    y, keys, values, scores = node.add("attention", query, key, value, mask, *earlier, scale=scale, scores=stage)
    if past and past.length:
        starts = sizes(node, 0, 0, node.one("sub", node.size(keys, 2), node.size(key, 2)), 0)
        demand(node, node.size(keys, 2), "less_equal", node.size(past.keys, 2), "the cache must hold the tokens")
        keys = node.one("clamped_update", past.keys, key, starts)
        values = node.one("clamped_update", past.values, value, starts)
    if is_causal and node.wants(3):  # onnxruntime hides a later key by the least float, and not by minus infinity
        scores = node.one("maximum", scores, float(np.finfo(np.float32).min))
    return [node.one("flatten", node.one("transpose", y, perm=(0, 2, 1, 3)), start=2), keys, values, scores]


def _in_use(node: Node, past: Past, query: SSAValue) -> list[SSAValue]:
    """Return those of the past's keys and values that are attended to."""
    caches = [past.keys, past.values]
    if past.length is None:
        return caches
    demand(node, node.count_axes(past.length), "less", 2, "the past's length must be a scalar or a vector")
    length = as_size(node, past.length)
    demand(node, length, "less", node.size(past.keys, 2), "the cache must have room left")
    owners = None
    if past.beams:
        expect(node, {"cache: _ _ room _": past.keys, "beams: _ _ room": past.beams})
        owners = node.one("unsqueeze", _owners(node, past.beams, length, query), [1, 3])
    used = []
    for cache in caches:
        shape = sizes(node, node.one("shape_of", cache, end=2), length, node.size(cache, 3))
        front = node.one("take_block", cache, [0, 0, 0, 0], shape, [1, 1, 1, 1])
        used.append(node.one("gather_elements", front, node.one("expand", owners, shape)) if owners else front)
    return used


def _owners(node: Node, beams: SSAValue, length: SSAValue, query: SSAValue) -> SSAValue:
    """Return, for each item and earlier token, the item whose cache has it. Beams count only for one new token."""
    batch = node.size(query, 0)
    width = node.size(beams, 1)
    beams = node.one("cast", node.one("flatten", beams, end=1), to="int64")
    demand(node, node.size(beams, 0), "equal", batch, "each item of the batch must be a beam")
    beams = node.one("take_block", beams, [0, 0], sizes(node, batch, length), [1, 1])
    items = node.one("unsqueeze", node.one("arange", 0, batch, 1), [1])
    first_beams = node.one("sub", items, node.one("mod", items, width))
    is_decoding = node.one("equal", node.size(query, 2), 1)
    return node.one("where", is_decoding, node.one("add", first_beams, beams), items)
