"""The constraint graph: ops bring facts, and facts tie symbols together."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable
from typing import TYPE_CHECKING

from symshape.constraints.facts import Fact
from symshape.constraints.symbols import SymbolTable
from symshape.dims import show, symbols_of

if TYPE_CHECKING:
    import networkx


def constraint_graph(
    symbols: SymbolTable, facts: Iterable[Fact], describe: Callable[[Hashable], str]
) -> networkx.DiGraph:
    """Return a graph whose nodes are `("symbol", name)`, `("fact", text)` and `("op", source)`.

    Edges run from an op to its facts and new symbols, and from a fact to its symbols. Nodes have `kind` and `label`.
    """
    import networkx

    graph = networkx.DiGraph()

    def brought_by(source: Hashable, node: tuple[str, str]) -> None:
        graph.add_node(("op", describe(source)), kind="op", label=describe(source))
        graph.add_edge(("op", describe(source)), node)

    for symbol, info in symbols.items():
        graph.add_node(("symbol", symbol.name), kind=info.kind, label=symbol.name)
        if info.source is not None:
            brought_by(info.source, ("symbol", symbol.name))
    for fact in facts:
        node = "fact", show(fact.condition)
        graph.add_node(node, kind=fact.kind, label=node[1], condition=fact.condition)
        brought_by(fact.source, node)
        graph.add_edges_from((node, ("symbol", symbol.name)) for symbol in symbols_of([fact.condition]))
    return graph
