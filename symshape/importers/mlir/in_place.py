"""Translating one op of a user's xDSL module, which stays as it is, into a function of its own."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

from xdsl import ir
from xdsl.dialect_interfaces.op_asm import OpAsmDialectInterface
from xdsl.dialects import builtin

from symshape.errors import InputError
from symshape.importers.mlir.node import TRANSLATORS
from symshape.importers.mlir.records import Block, Module, Operation, Value
from symshape.importers.mlir.syntax import Reader
from symshape.importers.mlir.translation import Translation
from symshape.inference.dialects import Passed, RegionOp
from symshape.inference.dialects.regions import read_from_outside
from symshape.ir import Payload, Type
from symshape.ir.declared import OTHER, Declared, declared_by
from symshape.ir.literals import Literal
from symshape.ir.provenance import describe, full_name
from symshape.ir.structure import CallOp, entry_of, yielded
from symshape.ir.types import UNKNOWN

_Values = dict[ir.SSAValue, Value]
_NO_PART_OF_AN_OP = ("sym.", "op_name__")
"""Our annotations, and the attribute in which xDSL keeps the name of an op that it does not know."""
_RESOURCES = builtin.Builtin.get_interface(OpAsmDialectInterface)
"""xDSL keeps the blobs of all modules in one place."""


def expand(op: ir.Operation, passed: Sequence[Passed], functions: Mapping[str, ir.Operation]) -> ir.Block | None:
    """Return None for an op without a translator. `passed` has its operands, and then what its regions capture."""
    if TRANSLATORS.find(full_name(op)) is None:
        return None
    values = {given.value: Value("", given.type) for given in passed}
    parameters = list(values.values())
    record = _recorded(op, values)
    callees = {name: Operation("func.func", regions=_blocks(function, values)) for name, function in functions.items()}
    translation = _InPlace(op, Module(callees))
    emitter = translation.emitter
    emitter.stand_for(describe(op))
    inputs = [emitter.block.insert_arg(UNKNOWN, position) for position in range(len(passed))]
    arguments = [
        value if given.elements is None else emitter.constant(_payload(given))
        for given, value in zip(passed, inputs, strict=True)
    ]
    results = translation.run(Block(parameters, [record, Operation("func.return", record.results)]), arguments)
    body: ir.Block = entry_of(emitter.finish(results)).regions[0].block
    return body


def _payload(given: Passed) -> Payload:
    flat = Payload.of(given.elements or (), given.type.dtype)
    return Payload.of(flat.load().reshape([size or 0 for size in given.type.sizes or ()]))


class _InPlace(Translation):
    """Where a translator inlines the op's region or its callee, this calls it."""

    def __init__(self, op: ir.Operation, module: Module) -> None:
        super().__init__(module, describe(op))
        self._op = op

    def inline(self, block: Block, arguments: Sequence[ir.SSAValue]) -> list[ir.SSAValue]:
        if isinstance(block, _RecordedBlock) and block.original.parent_op() is self._op:
            return self._call_region(block, arguments)
        if full_name(self._op) == "func.call":
            callee = {"callee": (self._op.attributes | self._op.properties)["callee"]}
            return [*self.emitter.append(CallOp, arguments, callee, len(self._op.results)).results]
        return super().inline(block, arguments)

    def _call_region(self, block: _RecordedBlock, arguments: Sequence[ir.SSAValue]) -> list[ir.SSAValue]:
        original = block.original
        captures = tuple(read_from_outside(list(original.walk()), original.args))
        operands = [*self._as_arguments(block, arguments), *(self.values[block.values[value]] for value in captures)]
        properties: dict[str, ir.Attribute] = {"block": Literal(original), "captures": Literal(captures)}
        return [*self.emitter.append(RegionOp, operands, properties, len(yielded(original))).results]


class _RecordedBlock(Block):
    """Its ops are recorded only if a translator looks at them."""

    def __init__(self, original: ir.Block, values: _Values) -> None:
        self.original = original
        self.values = values
        self.arguments = [Value("", _declared(argument.type)) for argument in original.args]
        values.update(zip(original.args, self.arguments, strict=True))

    @cached_property
    def ops(self) -> list[Operation]:  # type: ignore[override]
        return [_recorded(op, self.values) for op in self.original.ops]


def _recorded(op: ir.Operation, values: _Values) -> Operation:
    if not all(value in values for value in op.operands):
        raise InputError("an operand is used before it is defined")
    given = op.attributes | op.properties
    attributes = {name: _plain(value) for name, value in given.items() if not name.startswith(_NO_PART_OF_AN_OP)}
    record = Operation(full_name(op), [values[value] for value in op.operands], [], attributes, _blocks(op, values))
    if _has_several_blocks(op):
        record.name += " with several blocks"  # which no translator takes
    record.gives(*(_declared(result.type) for result in op.results))
    values.update(zip(op.results, record.results, strict=True))
    return record


def _blocks(op: ir.Operation, values: _Values) -> list[Block]:
    """Return a block for each region. There are none for a function that is only declared."""
    if _has_several_blocks(op) or not any(region.blocks for region in op.regions):
        return []
    return [_RecordedBlock(region.block, values) if region.blocks else Block([], []) for region in op.regions]


def _has_several_blocks(op: ir.Operation) -> bool:
    return any(len(region.blocks) > 1 for region in op.regions)


def _plain(attribute: ir.Attribute) -> Any:
    """Its text is the one form of an attribute that every dialect has."""
    if isinstance(attribute, builtin.ArrayAttr):
        return tuple(map(_plain, attribute.data))
    if isinstance(attribute, Literal):
        return attribute.data
    reader = Reader(str(attribute), "an attribute")
    if isinstance(attribute, builtin.DenseResourceAttr) and _RESOURCES:
        reader.blobs = _RESOURCES.build_resources([attribute.resource_handle.data])
    return reader.attribute()


def _declared(given: ir.Attribute) -> Declared:
    is_of_a_dialect = not isinstance(given, Type) and str(given).startswith("!")
    return declared_by(given) or (Reader(str(given), "a type").type() if is_of_a_dialect else OTHER)
