"""Rotary embeddings."""

from xdsl.ir import SSAValue

from symshape.errors import InputError
from symshape.importers.onnx.composing import demand, expect, sizes
from symshape.importers.onnx.node import MICROSOFT, Node, Outputs, translates


def _rotate(node: Node, cos: SSAValue, sin: SSAValue, positions: SSAValue | None) -> SSAValue:
    """onnxruntime ignores the attribute `scale`."""
    x = node.input(0)
    if not node.flag("is_packed_batching"):
        rows = node.size(node.input(2), 0)
        demand(node, node.size(x, -2), "less_equal", rows, "the rotary tables must have a row for each step")
    return node.one(
        "rotary_embedding",
        *(x, cos, sin, positions),
        heads=node.integer("num_heads", 0),
        rotated=node.integer("rotary_embedding_dim", 0),
        interleaved=node.flag("interleaved"),
        onnxruntime=True,
    )


@translates("RotaryEmbedding", domain=MICROSOFT)
def rotary_embedding(node: Node) -> Outputs:
    return _rotate(node, node.input(2), node.input(3), node.input(1))


@translates("MRotaryEmbedding", domain=MICROSOFT)
def multimodal_rotary_embedding(node: Node) -> Outputs:
    """Each pair of features takes its angle from one of three positions: in time, in height or in width."""
    sections = node.integers("mrope_section")
    if len(sections) != 3 or min(sections) < 0:
        raise InputError(f"mrope_section must list three sizes, not {list(sections)}")
    x, positions, cos, sin = map(node.input, range(4))
    if node.integer("rotary_embedding_dim", 0) not in (0, 2 * sum(sections)):
        raise InputError("mrope_section must add up to half of rotary_embedding_dim")
    expect(
        node,
        {"positions: 3 _ _": positions, f"cosines: rows {sum(sections)}": cos, f"sines: rows {sum(sections)}": sin},
    )
    if not node.integer("num_heads", 0):
        expect(node, {"input without num_heads: _ _ _ _": x})
    pairs = node.one("arange", 0, sum(sections), 1)
    if node.flag("mrope_layout"):
        streams = node.one("mod", pairs, 3)
        limits = node.one("gather", [3 * section for section in sections], streams)
        streams = node.one("where", node.one("less", pairs, limits), streams, 0)
    else:
        passed = [node.one("greater_equal", pairs, end) for end in (sections[0], sections[0] + sections[1])]
        streams = node.one("add", *(node.one("cast", is_past, to="int64") for is_past in passed))
    tokens = sizes(node, 1, node.size(x, 0), node.size(x, -2), sum(sections))

    def angles(table: SSAValue) -> SSAValue:
        picked = node.one("gather_elements", node.one("gather", table, positions), node.one("expand", streams, tokens))
        return node.one("squeeze", picked, [0])

    demand(node, node.size(positions, 1), "equal", node.size(x, 0), "each item must have its positions")
    demand(node, node.size(positions, 2), "equal", node.size(x, -2), "each step must have its positions")
    return _rotate(node, angles(cos), angles(sin), None)


@translates("GemmaRotaryEmbedding", domain=MICROSOFT)
def gemma_rotary_embedding(node: Node) -> Outputs:
    """The queries and the keys each come twice, the second time with their halves turned."""
    angles, query, turned_query, key, turned_key = map(node.input, range(5))
    parts = {"query": query, "turned query": turned_query, "key": key, "turned key": turned_key}
    expect(
        node,
        {"angles: batch steps width": angles} | {f"{name}: batch heads steps width": x for name, x in parts.items()},
    )
    angles = node.one("unsqueeze", angles, [1])
    cos = node.one("cast_like", node.one("cos", angles), query)
    sin = node.one("cast_like", node.one("sin", angles), query)

    def rotated(x: SSAValue, turned: SSAValue) -> SSAValue:
        return node.one("add", node.one("mul", x, cos), node.one("mul", turned, sin))

    return [rotated(query, turned_query), rotated(key, turned_key)]
