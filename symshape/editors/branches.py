"""Putting the side that an If always takes in its place."""

from __future__ import annotations

from onnx import GraphProto, helper

from symshape.editors.draft import Draft, graphs_in


def inline_side(draft: Draft, results: list[str], is_then: bool) -> None:
    """Replace the If that has these outputs. The side's values keep their names where those are free."""
    wanted = "then_branch" if is_then else "else_branch"
    position, node = next(entry for entry in enumerate(draft.graph.node) if list(entry[1].output) == results)
    side = GraphProto()
    side.CopyFrom(next(attribute.g for attribute in node.attribute if attribute.name == wanted))
    del draft.graph.node[position]

    elsewhere = {*results}.union(*map(_values_of, graphs_in(draft.graph)))
    renamed = {name: draft.new_name(name) for name in sorted(_values_of(side) & elsewhere)}
    for graph in graphs_in(side):
        for entry in (*graph.initializer, *graph.output, *graph.value_info, *graph.input):
            entry.name = renamed.get(entry.name, entry.name)
        for inner in graph.node:
            inner.input[:] = [renamed.get(name, name) for name in inner.input]
            inner.output[:] = [renamed.get(name, name) for name in inner.output]
    node_names = {other.name for other in draft.graph.node}
    for inner in side.node:
        if inner.name and inner.name in node_names:
            inner.name = draft.new_name(inner.name)
    for tensor in side.initializer:
        draft.add_initializer(tensor)
    draft.graph.sparse_initializer.extend(side.sparse_initializer)
    draft.graph.node.extend(side.node)
    for value, result in zip(side.output, results, strict=False):
        if result:
            draft.graph.node.append(helper.make_node("Identity", [value.name], [result]))


def _values_of(graph: GraphProto) -> set[str]:
    names = {value.name for value in (*graph.input, *graph.initializer)}
    return names.union(*(node.output for node in graph.node)) - {""}
