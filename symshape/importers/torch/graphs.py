"""Walking a graph: its values and their names, views, ops that work in place, and ops that are not known."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from xdsl.ir import OpResult, SSAValue

from symshape.errors import InputError
from symshape.importers.kit import Emitter
from symshape.importers.torch.asserts import asserted_sizes, without_asserts_on_layouts
from symshape.importers.torch.inputs import Inputs
from symshape.importers.torch.memory import Memory, Slot
from symshape.importers.torch.node import TRANSLATORS, Node
from symshape.importers.torch.saved import Reference, SavedGraph, SavedNode, SavedType, names_in
from symshape.importers.torch.schemas import POINTWISE
from symshape.ir.provenance import name_of, node_label, set_name
from symshape.ir.xdsl_private import set_type

_IN_PLACE = re.compile(r"(?:__i(?P<operator>and|or|xor|[lr]shift)__|(?P<op>.*[^_])_)(?P<overload>\.\w+)")
_TWINS = {
    "pow_.Tensor": "pow.Tensor_Tensor",
    "floor_divide_.Tensor": "floor_divide.default",
    "transpose_.default": "transpose.int",
}
"""The ops in place whose overloads are not named as those of their twins."""
_AUTOCAST_DTYPES = frozenset({"float16", "bfloat16", "float32"})


@dataclass
class Walk:
    """The translation of one graph. That of a graph in it is a copy, with values of its own."""

    emitter: Emitter
    memory: Memory
    inputs: Inputs
    graph: SavedGraph
    prefix: str = ""
    autocasts: bool = False
    slots: dict[str, Slot] = field(default_factory=dict)
    prefixes: Counter[str] = field(default_factory=Counter)

    def run(self) -> list[Any]:
        """Translate the nodes, once the inputs have their slots. Return the outputs."""
        used = names_in(self.graph.outputs).union(*(node.read for node in self.graph.nodes))
        sizes = asserted_sizes(self.graph)
        for saved in without_asserts_on_layouts(self.graph):
            origin = node_label(saved.target.removesuffix(".default"), self.prefix + saved.name, saved.position)
            self.emitter.stand_for(origin)
            try:
                self._translate(saved, used, sizes)
            except InputError as error:
                raise type(error)(f"{origin}: {error}") from None
        return list(map(self._resolved, self.graph.outputs))

    def saved_type(self, name: str) -> SavedType:
        return self.graph.types.get(name, SavedType())

    def define(self, name: str, slot: Slot) -> None:
        if name in self.slots:
            raise InputError(f"the value {name!r} is defined twice")
        self.slots[name] = slot

    def _resolved(self, argument: Any) -> Any:
        if isinstance(argument, Reference):
            if argument.name not in self.slots:
                raise InputError(f"the value {argument.name!r} is used where it is not defined")
            return self.memory.read(self.slots[argument.name])
        if isinstance(argument, SavedGraph):
            return Subgraph(self, argument)
        return list(map(self._resolved, argument)) if isinstance(argument, list) else argument

    def _translate(self, saved: SavedNode, used: set[str], sizes: set[str]) -> None:
        arguments = [(name, self._resolved(given)) for name, given in saved.arguments]
        op_type, written = _out_of_place(saved.target, arguments)
        types = list(map(self.saved_type, saved.outputs))
        if op_type in POINTWISE and written:
            arguments = self._broadcast_to(written, arguments)
        if self.autocasts and not written and types and not op_type.startswith("higher_order."):
            arguments = [(name, self._autocast(given, types[0].dtype)) for name, given in arguments]
        wanted = [name if name in used else "" for name in saved.outputs]
        node = Node(self.emitter, self.memory, op_type, arguments, wanted, types)
        node.gives_size = not sizes.isdisjoint(saved.outputs)
        for name, result in zip(saved.outputs, self._results_of(node), strict=True):
            if not name or result is None:
                continue
            if written and not node.viewed and len(saved.outputs) == 1:
                slot = self.memory.slots[written]
                self.memory.write(slot, self._named(node.one("cast_like", result, written), name))
            else:
                slot = self._new_slot(node, result, name)
            self.define(name, slot)
            if written and node.viewed:  # as `squeeze_` does, it changes how the tensor sees its memory
                self.slots[saved.arguments[0][1].name] = slot

    def _broadcast_to(self, written: SSAValue, arguments: list[tuple[str, Any]]) -> list[tuple[str, Any]]:
        for position, (name, given) in enumerate(arguments):
            if isinstance(given, SSAValue) and given is not written and (saved := self.memory.slots[given].saved).sizes:
                spread = self.emitter.one("broadcast_to", given, self.emitter.one("shape_of", written))
                self.memory.allocate(spread, saved._replace(sizes=self.memory.slots[written].saved.sizes))
                arguments[position] = name, spread
        return arguments

    def _autocast(self, given: Any, dtype: str | None) -> Any:
        """The graph shows no casts, but each op's recorded result is of the dtype that autocast ran it in."""
        if isinstance(given, list):
            return [self._autocast(item, dtype) for item in given]
        if not isinstance(given, SSAValue):
            return given
        saved = self.memory.slots[given].saved
        if saved.dtype == dtype or not {saved.dtype, dtype} <= _AUTOCAST_DTYPES:
            return given
        return self.memory.allocate(self.emitter.one("cast", given, to=dtype), saved._replace(dtype=dtype)).value

    def _results_of(self, node: Node) -> list[SSAValue | None]:
        translator = TRANSLATORS.find(node.op_type)
        types = [*map(node.saved, node.values()), *(saved for saved in node.result_types if saved.sizes)]
        given: Sequence[Any]
        if translator is None:
            given = node.stand_in()
        elif not all(saved.dtype for saved in types):
            given = node.stand_in("on a tensor of this dtype or layout")
        else:
            given = node.translate(translator)
        results: list[Any] = []
        for number, saved in enumerate(node.result_types):
            result = given[number] if number < len(given) else None
            if result is None and node.wants(number):
                (result,) = node.unknown_results(f"result {number + 1} of {node.op_type}", [saved])
            results.append(result)
        return results

    def _new_slot(self, node: Node, result: SSAValue, name: str) -> Slot:
        saved = self.saved_type(name)
        viewed = result if node.forwards and result in self.memory.slots else node.viewed
        value = self._named(result, name)
        if viewed and (slot := self.memory.add_view(value, saved, viewed)):
            return slot
        return self.memory.allocate(value, saved, [viewed] if viewed else node.may_share)

    def _named(self, value: SSAValue, name: str) -> SSAValue:
        if value in self.memory.slots or name_of(value) is not None or not isinstance(value, OpResult):
            value = self.emitter.one("identity", value)
        set_name(value, self.prefix + name)
        if not self.prefix and (saved := self.saved_type(name)).dtype:
            set_type(value, self.inputs.recorded_type(saved))
        return value


def _out_of_place(target: str, arguments: list[tuple[str, Any]]) -> tuple[str, SSAValue | None]:
    """Return the op that computes what a node writes, and the operand that it writes to, if any."""
    written = dict(arguments).get("out")
    if (parts := _IN_PLACE.fullmatch(target)) and arguments and not target.startswith("_operator."):
        twin = _TWINS.get(target) or (parts["op"] or f"__{parts['operator']}__") + parts["overload"]
        target = twin if TRANSLATORS.find(twin) and not TRANSLATORS.find(target) else target
        written = arguments[0][1]
    return target, written if isinstance(written, SSAValue) else None


@dataclass
class Subgraph:
    """A graph that is an argument. It is closed, and takes its inputs by position."""

    outer: Walk
    graph: SavedGraph

    def inline(self, name: str, operands: Sequence[Any], *, autocasts: bool | None = None) -> list[SSAValue]:
        """Translate it on the operands themselves, so that what it writes to them stays."""
        prefix = f"{self.outer.prefix}{name}"
        self.outer.prefixes[prefix] += 1
        if (count := self.outer.prefixes[prefix]) > 1:
            prefix += f"_{count}"
        walk = replace(self.outer, graph=self.graph, prefix=f"{prefix}/", slots={})
        walk.autocasts = walk.autocasts if autocasts is None else autocasts
        for parameter, given in self._paired(operands):
            walk.define(parameter, walk.memory.slots[given])
        location = walk.emitter.location
        outputs = list(map(self._as_value, walk.run()))
        walk.emitter.location = location
        return outputs

    def in_region(self, name: str, operands: Sequence[Any]) -> list[SSAValue]:
        """Translate it as a branch or a loop's body."""
        memory = self.outer.memory
        borrowed = list(operands)
        for position, parameter in enumerate(self.graph.inputs[: len(operands)]):
            if isinstance(parameter, Reference):
                given = self._as_value(operands[position])
                saved = self.graph.types.get(parameter.name, SavedType())
                borrowed[position] = self.outer.emitter.one("identity", given)
                slot = memory.allocate(borrowed[position], saved, [given] if given in memory.slots else ())
                slot.storage.is_borrowed = True
        return self.inline(name, borrowed)

    def _paired(self, operands: Sequence[Any]) -> list[tuple[str, SSAValue]]:
        if len(operands) != len(self.graph.inputs):
            raise InputError(f"its graph takes {len(self.graph.inputs)} inputs, not {len(operands)}")
        pairs = zip(self.graph.inputs, operands, strict=True)
        return [(parameter.name, given) for parameter, given in pairs if isinstance(parameter, Reference)]

    def _as_value(self, given: Any) -> SSAValue:
        """An output that is None has no name, so any value may keep its place."""
        return given if isinstance(given, SSAValue) else self.outer.emitter.constant(0 if given is None else given)
