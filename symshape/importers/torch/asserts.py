"""What a graph's run-time asserts say, before it is translated."""

from __future__ import annotations

from symshape.importers.torch.saved import Reference, SavedGraph, SavedNode, names_in

_ASSERT = "_assert_scalar.default"
_LAYOUT_OPS = ("sym_storage_offset.default", "sym_stride.int")


def asserted_sizes(graph: SavedGraph) -> set[str]:
    """Return the integers that are asserted not to be negative."""
    asserted = {name for node in graph.nodes if node.target == _ASSERT for name in node.read}
    sizes = set()
    for node in graph.nodes:
        match node.target, *(given for _, given in node.arguments):
            case ("_operator.ge", Reference(name), int(least)) | ("_operator.le", int(least), Reference(name)):
                if least >= 0 and not asserted.isdisjoint(node.outputs):
                    sizes.add(name)
    return sizes


def without_asserts_on_layouts(graph: SavedGraph) -> list[SavedNode]:
    """A slice whose ends depend on data brings asserts on its strides and offset, which say nothing of sizes."""
    needed = names_in(graph.outputs)
    for node in reversed(graph.nodes):
        only_feeds_asserts = node.target.startswith("_operator.") and needed.isdisjoint(node.outputs)
        if not only_feeds_asserts and node.target != _ASSERT:
            needed |= node.read
    kept = []
    dropped: set[str] = set()
    for node in graph.nodes:
        if (node.target in _LAYOUT_OPS and needed.isdisjoint(node.outputs)) or dropped & node.read:
            dropped.update(node.outputs)
        else:
            kept.append(node)
    return kept
