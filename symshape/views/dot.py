"""The constraint graph in Graphviz's language."""

from __future__ import annotations

from typing import TYPE_CHECKING

from symshape.wording import printable

if TYPE_CHECKING:
    import networkx

_STYLES = {
    "input": 'shape=ellipse, fillcolor="#d6e9ff"',
    "data": 'shape=ellipse, fillcolor="#ffe8c2"',
    "unknown": 'shape=ellipse, fillcolor="#ffd0d0"',
    "required": 'shape=box, fillcolor="#dff3dc"',
    "assumed": 'shape=box, fillcolor="#fff6bf"',
    "bound": 'shape=box, fillcolor="#eeeeee"',
    "op": 'shape=plain, fillcolor="white", fontcolor="#555555"',
}


def to_dot(graph: networkx.DiGraph) -> str:
    """Draw the symbols, the facts and their ops. The ties between axes are too many for a picture."""
    numbers = {node: number for number, (node, kind) in enumerate(graph.nodes(data="kind")) if kind in _STYLES}
    lines = ["digraph constraints {", "  rankdir=LR;", '  node [style=filled, fontname="Helvetica", fontsize=11];']
    for node, number in numbers.items():
        details = graph.nodes[node]
        lines.append(f"  n{number} [label={_quote(details['label'])}, {_STYLES[details['kind']]}];")
    for tail, head in graph.edges(numbers):
        lines.append(f"  n{numbers[tail]} -> n{numbers[head]};")
    return "\n".join([*lines, "}"]) + "\n"


def _quote(label: str) -> str:
    """Names stay text: DOT would read backslashes and character entities in them."""
    return '"' + printable(label).replace("\\", "\\\\").replace('"', '\\"').replace("&", "&amp;") + '"'
