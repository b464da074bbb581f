"""Translating graphs and function bodies, node by node."""

from __future__ import annotations

from collections.abc import Container, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, filterfalse
from typing import Any

from onnx import AttributeProto, FunctionProto, GraphProto, NodeProto
from xdsl.ir import SSAValue

from symshape.errors import InputError
from symshape.importers.kit import Emitter
from symshape.importers.kit.recipes import Recipe, recipe_of
from symshape.importers.onnx.attributes import attribute_value
from symshape.importers.onnx.defaults import required_inputs
from symshape.importers.onnx.functions import FunctionKey, check_call_depth, opset_versions, schema_function
from symshape.importers.onnx.node import TRANSLATORS, Node
from symshape.importers.onnx.ordering import in_order, needed_names
from symshape.importers.onnx.signature import Signature
from symshape.importers.onnx.tensors import Tensors
from symshape.ir import Type
from symshape.ir.provenance import name_of, node_label, set_name
from symshape.ir.xdsl_private import set_type

_GRAPH = AttributeProto.GRAPH
_MAX_KIND_BYTES = 512


class Values(dict[str, SSAValue | None]):
    """A graph's own values by name. Those of the graphs around it are found too, and the empty name gives None."""

    def __init__(self, outer: Values | None = None) -> None:
        super().__init__({"": None})
        self.outer = outer

    def __missing__(self, name: str) -> SSAValue | None:
        if self.outer is None:
            raise KeyError(name)
        return self.outer[name]

    def has(self, name: str) -> bool:
        return name in self or (self.outer is not None and self.outer.has(name))


@dataclass(frozen=True, eq=False, repr=False)
class Subgraph:
    """A graph attribute, with the translator of the graph whose values it may use."""

    proto: GraphProto
    outer: GraphTranslator

    def __call__(self, *arguments: SSAValue) -> list[SSAValue]:
        """Translate the graph into the current block, and return its outputs."""
        graph = self.proto
        inner = replace(self.outer, values=Values(self.outer.values), hints={})
        names = [value.name for value in required_inputs(graph)]
        if len(graph.input) == len(arguments):
            names = [value.name for value in graph.input]
        if len(names) != len(arguments):
            raise InputError(f"its subgraph takes {len(names)} inputs, but must take {len(arguments)}")
        return inner.translate_graph(graph, zip(names, arguments, strict=True))


def origin(node: NodeProto) -> str:
    return _origin(node.op_type, node.name, node.output, "")


def _origin(op_type: str, name: str, outputs: Sequence[str], prefix: str) -> str:
    """A node without a name goes by its first output's. Formatting makes text of names that are not UTF-8."""
    return node_label(op_type, f"{prefix}{name or (outputs[0] if outputs else '')}")


def _kind_of(
    op_type: str, node: NodeProto, attributes: Sequence[AttributeProto], inputs: int, outputs: int
) -> Hashable:
    """Return a key that nodes share if they differ only in names, or None for one that holds weights."""
    kind = op_type, node.domain, node.overload, inputs, outputs
    if not attributes:
        return kind
    encoded = [*map(AttributeProto.SerializeToString, attributes[:])]
    return (*kind, *encoded) if sum(map(len, encoded)) <= _MAX_KIND_BYTES else None


@dataclass(slots=True)
class GraphTranslator:
    """Translates one graph or function body."""

    emitter: Emitter
    tensors: Tensors
    signature: Signature
    functions: Mapping[FunctionKey, FunctionProto]
    opsets: Mapping[str, int]
    channel_block: int | None
    """The block size of the model's NCHWc ops, if it is known."""
    values: Values = field(default_factory=Values)
    hints: dict[str, Type] = field(default_factory=dict)
    recipes: dict[Hashable, Recipe] = field(default_factory=dict)
    """Only for nodes outside functions, which have opsets and attributes of their own."""
    calls: int = 0
    """How many function calls lead here."""
    call_attributes: Mapping[str, Any] = field(default_factory=dict)
    prefix: str | None = ""
    """Goes before the names of values and nodes. Inside a schema's body it is None, and they stay anonymous."""

    def translate_graph(
        self, graph: GraphProto, arguments: Iterable[tuple[str, SSAValue]], defaults: Container[str] = ()
    ) -> list[SSAValue]:
        """`defaults` names the initializers that arguments take the place of."""
        emitter = self.emitter
        outer = emitter.location
        if not self.calls:
            declared = chain(graph.value_info, graph.output)
            self.hints = {value.name: self.signature.hint(value.type) for value in declared}
        for name, argument in arguments:
            self._define(name, argument)
        for name, payload in self.tensors.initializers(graph):
            if name in defaults:
                continue
            names = () if self.prefix is None else (f"{self.prefix}{name}",)
            emitter.location = node_label("initializer", name), names
            self._bind(name, emitter.constant(payload))
        emitter.location = outer
        self._translate_nodes(graph.node)
        return [self._output(value.name) for value in graph.output]

    def outer_values(self, names: Sequence[str]) -> list[SSAValue]:
        found = (self.values[name] for name in names if self.values.has(name))
        return [value for value in found if value is not None]

    def _output(self, name: str) -> SSAValue:
        if not self.values.has(name) or (value := self.values[name]) is None:
            raise InputError(f"nothing defines the output {name!r}")
        return value

    def _translate_nodes(self, nodes: Sequence[NodeProto]) -> None:
        """Most graphs are in order, so they are sorted only once a node turns out to come too early.

        Each node's Python object is dropped before the next is made, which is faster than listing them.
        """
        outer = self.emitter.location
        for position, node in enumerate(nodes):
            if self._translate_node(node) is not None:
                for later in in_order(nodes[position:]):
                    if (missing := self._translate_node(later)) is not None:
                        raise InputError(f"{origin(later)}: nothing defines the value {missing!r}")
                break
        self.emitter.location = outer

    def _translate_node(self, proto: NodeProto) -> str | None:
        """Translate a node, or else return the name of a value that it needs and that is not there."""
        values = self.values
        try:
            inputs: list[Any] = list(map(values.__getitem__, proto.input[:]))
        except KeyError as error:
            return str(error.args[0])
        outputs = proto.output[:]
        op_type = proto.op_type
        label = _origin(op_type, proto.name, outputs, self.prefix or "")
        attributes = proto.attribute
        is_ordinary = not self.calls and all(inputs) and all(outputs)
        kind = _kind_of(op_type, proto, attributes, len(inputs), len(outputs)) if is_ordinary else None
        emitter = self.emitter
        try:
            if recipe := self.recipes.get(kind):
                unwanted = (None,) * (recipe.result_count - len(outputs))
                emitter.location = label, tuple(outputs) + unwanted
                op = emitter.append(recipe.op_class, inputs, recipe.properties.copy(), recipe.result_count)
                results = iter(op.results)
                for name in outputs:
                    self._bind(name, next(results))
                return None
            if self.prefix is not None:
                emitter.stand_for(label)
            node = self._node(proto, inputs, outputs, self._attributes(attributes))
            if Subgraph in map(type, node.attributes.values()):
                node.is_particular = True
                if missing := next(filterfalse(values.has, needed_names(proto)), None):
                    return missing
            self._define_outputs(outputs, self._translate(node, proto, kind))
        except InputError as error:
            raise type(error)(f"{origin(proto)}: {error}") from None
        return None

    def _node(self, proto: NodeProto, inputs: list[Any], outputs: list[str], attributes: dict[str, Any]) -> Node:
        domain = "" if proto.domain == "ai.onnx" else proto.domain
        node = Node(self.emitter, proto.op_type, self.opsets.get(domain, 1), inputs, outputs, attributes)
        node.domain = domain
        node.declared = self.hints
        node.proto = proto
        node.graph = self
        return node

    def _translate(self, node: Node, proto: NodeProto, kind: Hashable) -> Sequence[Any]:
        if self.functions and (function := self.functions.get((node.domain, node.op_type, proto.overload))):
            return self._inline(function, node, named=self.prefix is not None)
        if translator := TRANSLATORS.find(node.op_type, node.domain, node.opset):
            previous = self.emitter.block.last_op
            outputs = node.translate(translator)
            if kind is not None and (recipe := recipe_of(node, previous, outputs)):
                self.recipes[kind] = recipe
            return outputs
        if function := schema_function(node.domain, node.op_type, node.opset):
            return self._inline(function, node, named=False)
        return node.stand_in()

    def _attributes(self, protos: Iterable[AttributeProto]) -> dict[str, Any]:
        attributes = {}
        for proto in protos:
            if self.calls and (reference := proto.ref_attr_name):
                if reference in self.call_attributes:
                    attributes[proto.name] = self.call_attributes[reference]
            elif (kind := proto.type) == _GRAPH:
                attributes[proto.name] = Subgraph(proto.g, self)
            else:
                attributes[proto.name] = attribute_value(proto, kind, self.tensors)
        return attributes

    def _define_outputs(self, names: Sequence[str], results: Sequence[SSAValue | None]) -> None:
        for position, name in enumerate(names):
            if name:
                if position >= len(results) or (result := results[position]) is None:
                    raise InputError(f"the op has no output {position}, which the model calls {name!r}")
                self._define(name, result)

    def _define(self, name: str, value: SSAValue) -> None:
        self._bind(name, value if self.prefix is None else self._named(value, f"{self.prefix}{name}"))

    def _bind(self, name: str, value: SSAValue) -> None:
        """Let later nodes find a value that has its name already."""
        if type(name) is not str:
            raise InputError(f"the name {name!r} is not UTF-8 text")
        if name in self.values:
            raise InputError(f"the value {name!r} is defined twice" if name else "a value has no name")
        if name in self.hints and hasattr(value, "op"):
            set_type(value, self.hints[name])
        self.values[name] = value

    def _named(self, value: SSAValue, name: str) -> SSAValue:
        if name_of(value) not in (None, name):
            value = self.emitter.one("identity", value)
        set_name(value, name)
        return value

    def _inline(self, function: FunctionProto, call: Node, *, named: bool) -> list[SSAValue | None]:
        check_call_depth(self.calls)
        inner = replace(
            self,
            opsets={**self.opsets, **opset_versions(function.opset_import)},
            values=Values(),
            hints={},
            calls=self.calls + 1,
            call_attributes=self._attributes(function.attribute_proto) | dict(call.attributes),
            prefix=f"{self.prefix}{next(filter(None, call.outputs), call.op_type)}/" if named else None,
        )
        inner.values.update(zip(function.input, call.padded(len(function.input)), strict=True))
        inner._translate_nodes(function.node)
        return [inner._output(name) if call.wants(index) else None for index, name in enumerate(function.output)]
