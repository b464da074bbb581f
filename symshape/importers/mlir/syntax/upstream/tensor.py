"""The custom forms of `tensor`."""

from __future__ import annotations

from xdsl.dialects.builtin import DYNAMIC_INDEX

from symshape.importers.mlir.records import Operation
from symshape.importers.mlir.syntax.common import operands_and_keys, result_types, terminator, usual
from symshape.importers.mlir.syntax.reader import Reader, custom_form
from symshape.ir.declared import Declared

INDEX = Declared("int64", ())

custom_form("tensor.cast", "tensor.bitcast", "tensor.from_elements")(usual)
custom_form("tensor.yield")(terminator)


def _finish(reader: Reader, op: Operation) -> None:
    op.attributes |= reader.more_attributes()
    result_types(reader, op)


def _mixed(reader: Reader, op: Operation, key: str) -> None:
    """Read `[1, %n]`. The values become operands, and leave a mark among the numbers."""

    def entry() -> int:
        if not reader.sees("%"):
            return reader.integer()
        op.operands.append(reader.operand())
        return DYNAMIC_INDEX

    op.attributes[key] = tuple(reader.listed("[]", entry))


@custom_form("tensor.dim", "tensor.rank")
def _measure(reader: Reader, op: Operation) -> None:
    op.attributes = reader.more_attributes()
    usual(reader, op)
    op.gives(INDEX)


@custom_form("tensor.empty")
def _empty(reader: Reader, op: Operation) -> None:
    op.operands += reader.listed("()", reader.operand)
    _finish(reader, op)


@custom_form("tensor.reshape")
def _reshape(reader: Reader, op: Operation) -> None:
    op.operands = [reader.operand()]
    _empty(reader, op)


@custom_form("tensor.splat", "tensor.insert", "tensor.extract")
def _subscripted(reader: Reader, op: Operation) -> None:
    op.operands = [reader.operand()]
    if reader.take("into"):
        op.operands.append(reader.operand())
    if reader.sees("["):
        op.operands += reader.listed("[]", reader.operand)
    _finish(reader, op)
    if op.name == "tensor.extract":
        op.gives(Declared(op.results[0].type.dtype, ()))


@custom_form("tensor.generate")
def _generate(reader: Reader, op: Operation) -> None:
    if reader.sees("%"):
        op.operands = reader.separated(reader.operand)
    op.regions = [reader.region()]
    _finish(reader, op)


@custom_form("tensor.concat")
def _concat(reader: Reader, op: Operation) -> None:
    reader.expect("dim", "(")
    op.attributes["dim"] = reader.integer()
    reader.expect(")")
    operands_and_keys(reader, op)
    result_types(reader, op)


@custom_form("tensor.collapse_shape", "tensor.expand_shape")
def _regrouping(reader: Reader, op: Operation) -> None:
    op.operands = [reader.operand()]
    op.attributes["reassociation"] = reader.attribute()
    if reader.take("output_shape"):
        _mixed(reader, op, "static_output_shape")
    _finish(reader, op)


@custom_form("tensor.pad")
def _pad(reader: Reader, op: Operation) -> None:
    op.operands = [reader.operand()]
    reader.take("nofold")
    for side in ("low", "high"):
        reader.expect(side)
        _mixed(reader, op, f"static_{side}")
    op.regions = [reader.region()]
    _finish(reader, op)


@custom_form("tensor.extract_slice", "tensor.insert_slice")
def _slice(reader: Reader, op: Operation) -> None:
    op.operands = [reader.operand()]
    if reader.take("into"):
        op.operands.append(reader.operand())
    for part in ("offsets", "sizes", "strides"):
        _mixed(reader, op, f"static_{part}")
    _finish(reader, op)
