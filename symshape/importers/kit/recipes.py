"""Translating each kind of node once. A large model has thousands of nodes, and only dozens of kinds.

Nodes are of one kind if they differ only in their names and in which values they take. A translation serves for the
whole kind if it is one op on the node's inputs, in their order, and the translator asked nothing about those inputs.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

from xdsl.ir import Attribute, Operation

from symshape.importers.kit.node import Node
from symshape.ir import SymOp
from symshape.ir.xdsl_private import operands_of


class Recipe(NamedTuple):
    op_class: type[Operation]
    properties: dict[str, Attribute]
    result_count: int


def recipe_of(node: Node, previous: Operation | None, outputs: Sequence[Any]) -> Recipe | None:
    """Return the recipe that a node's translation gives, if any. `previous` was the block's last op before it."""
    op = node.emitter.block.last_op
    if node.is_particular or not isinstance(op, SymOp) or op.prev_op is not previous or op.declaration.traits.opaque:
        return None
    shows_order = len(set(node.inputs)) == len(node.inputs)
    if not shows_order or list(operands_of(op)) != list(node.inputs) or list(op.results) != list(outputs):
        return None
    return Recipe(type(op), op.properties.copy(), len(op.results))
