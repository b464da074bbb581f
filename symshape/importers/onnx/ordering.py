"""Which values a node needs, and an order of the nodes in which each comes after those that it needs."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from onnx import AttributeProto, GraphProto, NodeProto

from symshape.errors import InputError, LimitError
from symshape.limits import MAX_REGION_DEPTH


def subgraphs(node: NodeProto, depth: int = 0) -> list[GraphProto]:
    """Return the graphs in a node that lies inside `depth` others."""
    found = [a.g for a in node.attribute if a.type == AttributeProto.GRAPH and not a.ref_attr_name]
    if found and depth >= MAX_REGION_DEPTH:
        raise LimitError(f"subgraphs may nest {MAX_REGION_DEPTH} deep at most")
    return found


def needed_names(node: NodeProto, depth: int = 0) -> list[str]:
    """Return the node's inputs, and the outer values that its subgraphs use."""
    names: list[str] = node.input[:]
    for graph in subgraphs(node, depth):
        own = {value.name for value in graph.input} | {tensor.name for tensor in graph.initializer}
        own.update(tensor.values.name for tensor in graph.sparse_initializer)
        own.update(name for inner in graph.node for name in inner.output)
        used = [name for inner in graph.node for name in needed_names(inner, depth + 1)]
        names += [name for name in (*used, *(value.name for value in graph.output)) if name not in own]
    return names


def in_order(nodes: Sequence[NodeProto]) -> list[NodeProto]:
    """Sort nodes, moving each no further forward than it must.

    This is a depth-first search without recursion. `path` is its stack, and has the needs that each node has left.
    """
    makers = {name: index for index, node in enumerate(nodes) for name in node.output if name}
    done: dict[int, NodeProto] = {}

    def needs(index: int) -> Iterator[str]:
        return (name for name in needed_names(nodes[index]) if name in makers)

    for root in range(len(nodes)):
        if root in done:
            continue
        path = {root: needs(root)}
        while path:
            index, remaining = path.popitem()
            name = next((name for name in remaining if makers[name] not in done), None)
            if name is None:
                done[index] = nodes[index]
                continue
            path[index] = remaining
            if makers[name] in path:
                raise InputError(f"the graph has a cycle: the value {name!r} depends on itself")
            path[makers[name]] = needs(makers[name])
    return list(done.values())
