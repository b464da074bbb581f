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
    """Spread the facts evenly, each near others about its symbols. A symbol or an op stands level with its facts."""
    graph = constraint_graph(analysis.symbols, analysis.reduced_facts, describe_source)
    order = {("symbol", symbol.name): number for number, symbol in enumerate(analysis.symbols)}
    facts = [node for node in graph if node[0] == "fact"]
    facts.sort(key=lambda fact: fmean([order[symbol] for symbol in graph.successors(fact)] or [0]))

    symbols: dict[_Node, list[int]] = {}
    ops: dict[_Node, list[int]] = {}
    for number, fact in enumerate(facts):
        for symbol in graph.successors(fact):
            symbols.setdefault(symbol, []).append(number)
        for op in graph.predecessors(fact):
            ops.setdefault(op, []).append(number)

    height = max(len(symbols), len(facts), len(ops))
    fact_rows = [(number + 0.5) * height / len(facts) - 0.5 for number in range(len(facts))]

    def column(neighbours: Mapping[_Node, list[int]]) -> list[dict[str, Any]]:
        wanted = {node: fmean(fact_rows[number] for number in numbers) for node, numbers in neighbours.items()}
        return [
            {"label": node[1], "kind": graph.nodes[node]["kind"], "row": row, "facts": neighbours[node]}
            for node, row in _apart(wanted, height).items()
        ]

    middle = [{"label": text, "row": row} for (_, text), row in zip(facts, fact_rows, strict=True)]
    return {"symbols": column(symbols), "facts": middle, "ops": column(ops), "rows": height}


def _apart(wanted: Mapping[_Node, float], height: int) -> dict[_Node, float]:
    """Put each node at its wanted row, as far as that leaves room for the others."""
    rows: dict[_Node, float] = {}
    first_free = 0.0
    for node in sorted(wanted, key=wanted.__getitem__):
        last_free = height - (len(wanted) - len(rows))
        rows[node] = min(max(wanted[node], first_free), last_free)
        first_free = rows[node] + 1
    return rows
