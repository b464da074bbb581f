"""The attributes and subgraphs of a node that has no translation, as plain values without the file's names."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, Protocol, runtime_checkable

from onnx import AttributeProto, FunctionProto, GraphProto, NodeProto

from symshape.errors import LimitError
from symshape.importers.onnx.attributes import attribute_value
from symshape.importers.onnx.functions import FunctionKey
from symshape.importers.onnx.signature import plain_type
from symshape.importers.onnx.tensors import Tensors
from symshape.limits import MAX_REGION_DEPTH


class Surroundings(Protocol):
    """The graph or function body in which a node stands."""

    tensors: Tensors
    functions: Mapping[FunctionKey, FunctionProto]
    call_attributes: Mapping[str, Any]


@runtime_checkable
class _PassedGraph(Protocol):
    """A graph that a call hands to its function as an attribute."""

    proto: GraphProto
    outer: Surroundings


class Outline:
    """A value inside is known by the order in which the names first appear."""

    def __init__(self, node: NodeProto, around: Surroundings) -> None:
        self._tensors = around.tensors
        self._functions = around.functions
        self._numbers = {"": 0}
        self._defined = {""}
        self._called: list[FunctionKey] = []
        self._depth = 0
        self.attributes = self._attributes(node, around.call_attributes)
        self.outer_names = [name for name in self._numbers if name not in self._defined]
        """The values from outside that its subgraphs use."""
        for number, key in enumerate(self._called):  # the list grows as functions call others
            self.attributes[f"function {number}"] = self._function(self._functions[key])

    def _attributes(self, node: NodeProto, passed: Mapping[str, Any]) -> dict[str, object]:
        in_order = sorted(node.attribute, key=lambda proto: str(proto.name))
        return {proto.name: self._attribute(proto, passed) for proto in in_order}

    def _attribute(self, proto: AttributeProto, passed: Mapping[str, Any]) -> object:
        if reference := proto.ref_attr_name:
            value = passed.get(reference, ("reference", reference))
            return self._graph(value.proto, value.outer.call_attributes) if isinstance(value, _PassedGraph) else value
        match proto.type:
            case AttributeProto.GRAPH:
                return self._graph(proto.g, passed)
            case AttributeProto.GRAPHS:
                return [self._graph(graph, passed) for graph in proto.graphs]
            case AttributeProto.SPARSE_TENSORS:
                return list(map(self._tensors.sparse, proto.sparse_tensors))
            case AttributeProto.TYPE_PROTOS:
                return list(map(plain_type, proto.type_protos))
        return attribute_value(proto, proto.type, self._tensors)

    def _graph(self, graph: GraphProto, passed: Mapping[str, Any]) -> object:
        if self._depth >= MAX_REGION_DEPTH:
            raise LimitError(f"subgraphs may nest {MAX_REGION_DEPTH} deep at most")
        self._depth += 1
        inputs = [(self._define(value.name), plain_type(value.type)) for value in graph.input]
        constants = [(self._define(name), payload) for name, payload in self._tensors.initializers(graph)]
        nodes = [self._node(node, passed) for node in graph.node]
        outputs = [self._number(value.name) for value in graph.output]
        self._depth -= 1
        return inputs, constants, nodes, outputs

    def _function(self, function: FunctionProto) -> object:
        self._numbers = {"": 0}
        inputs = list(map(self._number, function.input))
        defaults = {proto.name: self._attribute(proto, {}) for proto in function.attribute_proto}
        nodes = [self._node(node, {}) for node in function.node]
        return inputs, defaults, nodes, list(map(self._number, function.output))

    def _node(self, node: NodeProto, passed: Mapping[str, Any]) -> object:
        key = node.domain, node.op_type, node.overload
        if key in self._functions and key not in self._called:
            self._called.append(key)
        inputs = list(map(self._number, node.input))
        return key, inputs, self._attributes(node, passed), list(map(self._define, node.output))

    def _define(self, name: str) -> int:
        self._defined.add(name)
        return self._number(name)

    def _number(self, name: str) -> int:
        return self._numbers.setdefault(name, len(self._numbers))
