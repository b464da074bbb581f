"""Appending ops for a model, whose thousands of nodes have only a few distinct attributes and constants."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from typing import NamedTuple

from numpy.typing import ArrayLike
from onnx import NodeProto
from xdsl.ir import Attribute, Operation, SSAValue

from symshape.ir import REGISTRY, Builder, Payload
from symshape.ir.literals import Literal
from symshape.ir.xdsl_private import operands_of

_MAX_KEY_BYTES = 4096


class Recipe(NamedTuple):
    """The one op that a kind of node turns into."""

    op_class: type[Operation]
    properties: dict[str, Attribute]
    results: int


def kind_of(node: NodeProto, op_type: str, inputs: int, outputs: int) -> Hashable | None:
    """Return a key that nodes share if they differ only in names, or None if the node holds weights."""
    if not (attributes := node.attribute):
        return op_type, node.domain, inputs, outputs
    encoded = [attribute.SerializeToString() for attribute in attributes[:]]
    return (op_type, node.domain, inputs, outputs, *encoded) if sum(map(len, encoded)) <= _MAX_KEY_BYTES else None


class Emitter(Builder):
    """A Builder that shares equal constants, and remembers translations."""

    def __init__(self) -> None:
        super().__init__()
        self.recipes: dict[Hashable, Recipe] = {}
        self._payloads: dict[Hashable, Payload] = {}

    def constant(self, value: Payload | ArrayLike, dtype: str | None = None) -> SSAValue:
        payload = value if isinstance(value, Payload) else self._payload(value, dtype)
        (result,) = self.append(REGISTRY["constant"].op_class, (), {"value": Literal(payload)}, 1).results
        return result

    def _payload(self, value: ArrayLike, dtype: str | None) -> Payload:
        if not isinstance(value, int | float | tuple | list):
            return Payload.of(value, dtype)
        key = dtype, repr(value)  # the text tells 1 from 1.0 and True, and 0.0 from -0.0
        if (payload := self._payloads.get(key)) is None:
            payload = self._payloads[key] = Payload.of(value, dtype)
        return payload

    def remember(
        self, kind: Hashable, before: Operation | None, inputs: Sequence[object], outputs: Sequence[object]
    ) -> None:
        """Keep a recipe, if all that came after the op `before` is one op from these inputs to these outputs."""
        op = self.block.last_op
        if op is None or op is before or op.prev_op is not before or op.regions or op.name == "sym.unknown_op":
            return
        if list(operands_of(op)) == inputs and list(op.results) == list(outputs):
            self.recipes[kind] = Recipe(type(op), op.properties, len(outputs))
