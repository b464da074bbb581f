"""Translating one op of a user's xDSL module, which stays as it is, into a function of its own."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from xdsl import ir
from xdsl.dialects import builtin

from symshape.errors import InputError
from symshape.importers.mlir.node import TRANSLATORS
from symshape.importers.mlir.records import Block, Module, Operation, Value
from symshape.importers.mlir.syntax import Reader
from symshape.importers.mlir.translation import Translation
from symshape.inference.dialects import Expansion, Passed
from symshape.ir import Payload
from symshape.ir.declared import OTHER, Declared, declared_by
from symshape.ir.provenance import describe, full_name
from symshape.ir.structure import entry_of
from symshape.ir.types import UNKNOWN


def expand(op: ir.Operation, passed: Sequence[Passed], functions: dict[str, ir.Operation]) -> Expansion | None:
    """Return None for an op without a translator. `passed` has its operands, and then what its regions capture."""
    if TRANSLATORS.find(full_name(op)) is None:
        return None
    recorder = _Recorder(functions)
    parameters = [Value("", given.type) for given in passed]
    recorder.values.update(zip((given.value for given in passed), parameters, strict=True))
    record = recorder.record(op)
    translation = Translation(recorder.module, describe(op))
    emitter = translation.emitter
    emitter.stand_for(describe(op))
    inputs = [emitter.block.insert_arg(UNKNOWN, position) for position in range(len(passed))]
    arguments = [
        value if given.elements is None else emitter.constant(_payload(given))
        for given, value in zip(passed, inputs, strict=True)
    ]
    results = translation.run(Block(parameters, [record, Operation("func.return", record.results)]), arguments)
    inner = {theirs: translation.values[ours] for theirs, ours in recorder.values.items() if ours in translation.values}
    return Expansion(entry_of(emitter.finish(results)).regions[0].block, inner)


def _payload(given: Passed) -> Payload:
    flat = Payload.of(given.elements or (), given.type.dtype)
    return Payload.of(flat.load().reshape([size or 0 for size in given.type.sizes or ()]))


class _Recorder:
    def __init__(self, functions: dict[str, ir.Operation]) -> None:
        self.values: dict[ir.SSAValue, Value] = {}
        self.module = Module({})
        self._functions = functions

    def record(self, op: ir.Operation) -> Operation:
        given = op.attributes | op.properties
        attributes = {name: self._plain(value) for name, value in given.items() if not name.startswith("sym.")}
        if not all(value in self.values for value in op.operands):
            raise InputError("an operand is used before it is defined")
        record = Operation(full_name(op), [self.values[value] for value in op.operands], [], attributes)
        record.regions = [self._block(block) for region in op.regions if (block := region.first_block) is not None]
        record.gives(*(_declared(result.type) for result in op.results))
        self.values.update(zip(op.results, record.results, strict=True))
        return record

    def _block(self, block: ir.Block) -> Block:
        arguments = [Value("", _declared(argument.type)) for argument in block.args]
        self.values.update(zip(block.args, arguments, strict=True))
        return Block(arguments, [self.record(op) for op in block.ops])

    def _plain(self, attribute: ir.Attribute) -> Any:
        """Its text is the one form of an attribute that every dialect has."""
        if isinstance(attribute, builtin.ArrayAttr):
            return tuple(map(self._plain, attribute.data))
        plain = Reader(str(attribute), "an attribute").attribute()
        if isinstance(attribute, builtin.SymbolRefAttr) and plain in self._functions.keys() - self.module.functions:
            self.module.functions[plain] = Operation("func.func")  # it may call itself
            self.module.functions[plain] = self.record(self._functions[plain])
        return plain


def _declared(given: ir.Attribute) -> Declared:
    return declared_by(given) or (Reader(str(given), "a type").type() if str(given).startswith("!") else OTHER)
