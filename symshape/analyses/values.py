"""A program's named values with their ops, as a person browses them."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

from xdsl.ir import Operation, SSAValue

from symshape.findings import Constraint
from symshape.inference import Analysis, Demand
from symshape.ir import SymOp, Type
from symshape.ir.provenance import describe, node_name_of


class Listed(NamedTuple):
    name: str
    type: Type
    source: str
    """Its op, or nothing for an input."""
    is_bookkeeping: bool
    """Whether it is computed from constants and shapes alone."""


class SourceNode(NamedTuple):
    """One node of the source, which may have become several ops."""

    source: str
    operands: list[tuple[str, Type]]
    results: list[tuple[str, Type]]
    demands: list[Constraint]
    """Those too that earlier ops made already."""


def list_values(analysis: Analysis) -> list[Listed]:
    bookkeeping = bookkeeping_in(analysis)
    listed = []
    for name, found in analysis.types().items():
        value = analysis.value(name)
        op = getattr(value, "op", None)
        listed.append(Listed(name, found, describe(op) if op else "", value in bookkeeping))
    return listed


def bookkeeping_in(analysis: Analysis) -> set[SSAValue]:
    found: set[SSAValue] = set()
    for op in analysis.program.walk():
        if isinstance(op, SymOp) and not (op.declaration.traits.random or op.declaration.traits.opaque):
            unread = op.operands_named(op.declaration.traits.shape_only) if op.declaration.traits.shape_only else ()
            if all(operand in found or operand in unread for operand in op.operands):
                found.update(op.results)
    return found


def node_names(analysis: Analysis) -> dict[str, list[Operation]]:
    """Return the ops that stand for each node that has a name in the source."""
    nodes: dict[str, list[Operation]] = {}
    for op in analysis.program.walk():
        if name := node_name_of(describe(op)):
            nodes.setdefault(name, []).append(op)
    return nodes


def source_node(analysis: Analysis, ops: list[Operation]) -> SourceNode:
    names = {analysis.value(name): name for name in analysis.types()}

    def named(values: Iterable[SSAValue]) -> list[tuple[str, Type]]:
        return [(names[value], analysis.type(names[value])) for value in values if value in names]

    operands = [operand for op in ops for operand in op.operands if operand.owner not in ops]
    demands = dict.fromkeys(_as_constraint(demand) for op in ops for demand in analysis.demands(op))
    results = [result for op in ops for result in op.results]
    return SourceNode(describe(ops[0]), named(dict.fromkeys(operands)), named(results), list(demands))


def _as_constraint(demand: Demand) -> Constraint:
    return Constraint(str(demand.condition), demand.kind, demand.source, demand.reason)
