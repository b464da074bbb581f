"""The ties as a graph, whose paths say how one axis comes to equal another."""

from __future__ import annotations

from collections.abc import Hashable, Iterable
from typing import Any

import networkx

from symshape.constraints import Fact
from symshape.dims import eq, symbols_of
from symshape.findings import Link
from symshape.inference.names import Located
from symshape.inference.ties.collect import End, Ties
from symshape.inference.walk.walker import Walker
from symshape.ir.provenance import describe_source

Node = tuple[Any, ...]


class TieGraph:
    """Edges run from each `("tie", number)` to its ends: `("axis", name, axis)` and `("element", name, position)`.

    A value that an importer added has a number for a name.
    """

    def __init__(self, walker: Walker, named: dict[str, Located]) -> None:
        self.graph = networkx.DiGraph()
        self._undirected = self.graph.to_undirected(as_view=True)
        self._names: dict[Located, str | int] = {located: name for name, located in reversed(named.items())}
        self._tie_count = 0
        ties = Ties(walker)
        for tie in ties.all:
            self._add(tie.source, tie.ends)
        for fact in walker.facts.log:
            self._add_equality(fact, ties)

    def _node(self, end: End) -> Node:
        name = self._names.setdefault((end.frame, end.value), len(self._names))
        kind = "element" if end.is_element else "axis"
        node = kind, name, end.position
        self.graph.add_node(node, kind=kind, label=_label(node))
        return node

    def _add(self, source: Hashable, ends: Iterable[End]) -> None:
        tie = "tie", self._tie_count
        self._tie_count += 1
        self.graph.add_node(tie, kind="tie", label=describe_source(source))
        self.graph.add_edges_from([(tie, self._node(end)) for end in ends])

    def _add_equality(self, fact: Fact, ties: Ties) -> None:
        """Two symbols may be equal though no op passes one to the other, as where the user says so."""
        symbols = symbols_of([fact.condition])
        if len(symbols) == 2 and fact.condition == eq(*symbols) and all(map(ties.origins.__contains__, symbols)):
            ends = [ties.origins[symbol] for symbol in symbols]
            if not networkx.has_path(self._undirected, *map(self._node, ends)):
                self._add(fact.source, ends)

    def tied_to(self, end: End) -> set[tuple[str, int]]:
        component = networkx.node_connected_component(self._undirected, self._node(end))
        return {node[1:] for node in component if node[0] == "axis" and isinstance(node[1], str)}

    def chain(self, start: End, end: End) -> tuple[Link, ...] | None:
        """Return the path through the fewest named values, so that ops count as the source has them."""

        def weight(_tail: Node, head: Node, _details: object) -> int:
            return int(isinstance(head[1], str))

        try:
            path = networkx.dijkstra_path(self._undirected, self._node(start), self._node(end), weight)
        except networkx.NetworkXNoPath:
            return None
        steps = zip(path[1::2], path[2::2], strict=True)
        links = [(self.graph.nodes[tie]["label"], node) for tie, node in steps]
        return tuple(
            Link(source, _label(node)) for source, node in links if isinstance(node[1], str) or node == path[-1]
        )


def _label(node: Node) -> str:
    kind, name, position = node
    return f"{name}:{position}" if kind == "axis" else f"{name}[{position}]"
