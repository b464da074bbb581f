"""Dims as a table of nodes, which formulas.js evaluates."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from symshape.dims import Dim, Expr, Symbol, nodes

_OPERATORS: Mapping[type[Expr], str] = {
    nodes.Monomial: "product",
    nodes.FloorDiv: "floordiv",
    nodes.Remainder: "mod",
    nodes.Minimum: "min",
    nodes.Maximum: "max",
    nodes.Broadcast: "broadcast",
    nodes.Select: "select",
    nodes.AtLeast: "ge",
    nodes.AtMost: "le",
    nodes.Equal: "eq",
    nodes.NotEqual: "ne",
    nodes.AllOf: "min",
    nodes.AnyOf: "max",
}

Node = tuple[str | int, ...]


class Formulas:
    """A node is an operator with its operands' rows, `integer` with its digits, or `input` with its symbol's number.

    Every other symbol is `open`: the page has no size for it.
    """

    def __init__(self, inputs: Sequence[Symbol]) -> None:
        self._rows: dict[Node, int] = {}
        self._known: dict[Dim, int] = {symbol: self._add(("input", number)) for number, symbol in enumerate(inputs)}

    @property
    def table(self) -> list[Node]:
        return list(self._rows)

    def row_of(self, dim: Dim) -> int:
        if dim not in self._known:
            self._known[dim] = self._add(self._node(dim))
        return self._known[dim]

    def _add(self, node: Node) -> int:
        return self._rows.setdefault(node, len(self._rows))

    def _node(self, dim: Dim) -> Node:
        if isinstance(dim, int):
            return "integer", str(int(dim))  # JavaScript would round a number
        if isinstance(dim, Symbol):
            return ("open",)
        if isinstance(dim, nodes.Polynomial):
            terms = [self._add(("product", self.row_of(part), self.row_of(own))) for part, own in dim.terms.items()]
            return "sum", *terms, self.row_of(dim.constant)
        return _OPERATORS[type(dim)], *map(self.row_of, dim.operands)
