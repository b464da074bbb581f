"""An ONNX node, and the table of ONNX's translators."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Protocol, TypeVar

from onnx import NodeProto
from xdsl.ir import SSAValue

from symshape.errors import InputError
from symshape.importers import kit
from symshape.importers.digests import digest_of
from symshape.importers.kit import Outputs, Translators
from symshape.importers.kit.node import REQUIRED
from symshape.importers.onnx.element_types import dtype_name
from symshape.importers.onnx.outlines import Outline, Surroundings
from symshape.ir import Type
from symshape.ir.dtypes import FLOATS
from symshape.ir.types import UNKNOWN

__all__ = ["MICROSOFT", "ML", "TRANSLATORS", "Node", "Outputs", "plain", "shape_rule", "translates"]

T = TypeVar("T")


class Graph(Surroundings, Protocol):
    channel_block: int | None

    def outer_values(self, names: Sequence[str]) -> list[SSAValue]:
        """Return the values that have these names, as far as there are any."""


class Node(kit.Node):
    __slots__ = ("declared", "domain", "graph", "proto")

    domain: str
    proto: NodeProto
    graph: Graph
    declared: Mapping[str, Type]
    """The types that the node's graph declares, by name."""

    def stand_in(self, why: str = "") -> Sequence[SSAValue]:
        name = f"{self.domain}.{self.op_type}" if self.domain else self.op_type
        types = tuple(self.declared.get(output, UNKNOWN) for output in self.outputs)
        outline = Outline(self.proto, self.graph)
        operands = [*filter(None, self.inputs), *self.graph.outer_values(outline.outer_names)]
        digest = digest_of(outline.attributes)
        return self.emitter.add("unknown_op", *operands, kind=f"{name} {why}".strip(), types=types, digest=digest)

    def dtype(self, name: str, default: T = REQUIRED) -> str | T:
        """Read an element type's code as a dtype's name. The code 0, for "undefined", counts as absent."""
        if default is not REQUIRED and not self.attributes.get(name):
            return default
        return dtype_name(self.attribute(name, kind=int))

    def input_or_attribute(self, position: int, name: str, dtype: str = "int64") -> SSAValue | None:
        """Return what newer opsets pass as an input and older ones as an attribute, if the node has either."""
        if name not in self.attributes:
            return self.optional(position)
        value = self.attributes[name]
        kind = int | float if dtype in FLOATS else int
        if not all(isinstance(item, kind) for item in (value if isinstance(value, tuple) else [value])):
            raise InputError(f"the attribute {name!r} must hold {dtype} numbers, not {value!r:.60}")
        return self.constant(value, dtype)


MICROSOFT = "com.microsoft"
ML = "ai.onnx.ml"

TRANSLATORS: Translators[Node] = Translators("onnx")
translates = TRANSLATORS.translates
plain = TRANSLATORS.plain
shape_rule = TRANSLATORS.shape_rule
