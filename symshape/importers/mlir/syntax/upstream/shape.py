"""The custom forms of `shape`."""

from __future__ import annotations

from functools import partial

from symshape.importers.mlir.records import Operation
from symshape.importers.mlir.syntax.common import operands_and_keys, terminator, usual
from symshape.importers.mlir.syntax.reader import Reader, custom_form
from symshape.importers.mlir.syntax.upstream.control import results
from symshape.importers.mlir.syntax.upstream.tensor import INDEX
from symshape.ir.declared import OTHER, Declared

_SHAPE = Declared("int64", (None,))
_USUAL = "add any broadcast concat dim div get_extent max meet min mul num_elements rank shape_of to_extent_tensor"
_IMPLIED_RESULTS = {
    _SHAPE: "from_extents from_extent_tensor",
    INDEX: "index_to_size size_to_index",
    Declared("bool", ()): "shape_eq",
    OTHER: "assuming_all cstr_broadcastable cstr_eq",
}

custom_form(*(f"shape.{name}" for name in _USUAL.split()))(usual)
custom_form("shape.assuming_yield")(terminator)


def _with_implied_result(reader: Reader, op: Operation, result: Declared) -> None:
    operands_and_keys(reader, op)
    if reader.take(":"):
        reader.types()
    op.gives(result)


for _result, _names in _IMPLIED_RESULTS.items():
    custom_form(*(f"shape.{name}" for name in _names.split()))(partial(_with_implied_result, result=_result))


@custom_form("shape.const_shape")
def _const_shape(reader: Reader, op: Operation) -> None:
    op.attributes = reader.more_attributes() | {"shape": reader.attribute()}
    reader.expect(":")
    op.gives(reader.type())


@custom_form("shape.const_size")
def _const_size(reader: Reader, op: Operation) -> None:
    op.attributes["value"] = reader.integer()
    op.gives(INDEX)


@custom_form("shape.const_witness")
def _const_witness(reader: Reader, op: Operation) -> None:
    op.attributes["passing"] = reader.attribute()
    op.gives(OTHER)


@custom_form("shape.cstr_require")
def _require(reader: Reader, op: Operation) -> None:
    op.operands = [reader.operand()]
    reader.expect(",")
    op.attributes["msg"] = reader.string()
    op.gives(OTHER)


@custom_form("shape.assuming")
def _assuming(reader: Reader, op: Operation) -> None:
    op.operands = [reader.operand()]
    results(reader, op)
    op.regions = [reader.region()]
