"""The constraint graph in three columns: symbols, facts and ops."""

from __future__ import annotations

from collections.abc import Mapping
from statistics import fmean
from typing import TYPE_CHECKING, Any

from symshape.constraints.graph import constraint_graph
from symshape.ir.provenance import describe_source

if TYPE_CHECKING:
    from symshape.inference import Analysis

_Node = tuple[str, str]


def laid_out_graph(analysis: Analysis) -> dict[str, Any]:
    """Give each fact a row, near others about the same symbols. A symbol or an op stands level with its facts."""
    graph = constraint_graph(analysis.symbols, analysis.reduced_facts, describe_source)
    order = {("symbol", symbol.name): number for number, symbol in enumerate(analysis.symbols)}
    facts = [node for node in graph if node[0] == "fact"]
    facts.sort(key=lambda fact: fmean([order[symbol] for symbol in graph.successors(fact)] or [0]))

    symbols: dict[_Node, list[int]] = {}
    ops: dict[_Node, list[int]] = {}
    for row, fact in enumerate(facts):
        for symbol in graph.successors(fact):
            symbols.setdefault(symbol, []).append(row)
        for op in graph.predecessors(fact):
            ops.setdefault(op, []).append(row)

    def column(neighbours: Mapping[_Node, list[int]]) -> list[dict[str, Any]]:
        rows = _rows_near(neighbours, len(facts))
        return [
            {"label": node[1], "kind": graph.nodes[node]["kind"], "row": row, "facts": neighbours[node]}
            for node, row in rows.items()
        ]

    return {"symbols": column(symbols), "facts": [text for _, text in facts], "ops": column(ops)}


def _rows_near(neighbours: Mapping[_Node, list[int]], height: int) -> dict[_Node, float]:
    """Put each node at the mean of its neighbours' rows, as far as that leaves room for the others."""
    height = max(height, len(neighbours))
    rows: dict[_Node, float] = {}
    first_free = 0.0
    for node in sorted(neighbours, key=lambda node: fmean(neighbours[node])):
        last_free = height - (len(neighbours) - len(rows))
        rows[node] = min(max(fmean(neighbours[node]), first_free), last_free)
        first_free = rows[node] + 1
    return rows
