"""The custom form that most ops share, and those of modules and functions."""

from __future__ import annotations

import re
from collections.abc import Mapping

from symshape.importers.mlir.records import Operation, Value
from symshape.importers.mlir.syntax.reader import Reader, custom_form

_KEY = re.compile(r"(\w+)\s*=")
_NEXT_OP = re.compile(r"%[\w$.-]+(\s*:\s*\d+)?(\s*,\s*%[\w$.-]+(\s*:\s*\d+)?)*\s*=")


def sees_operand(reader: Reader) -> bool:
    """Whether a value stands here that is not the next op's result."""
    return reader.sees("%") and not _NEXT_OP.match(reader.text, reader.at)


def operands_and_keys(reader: Reader, op: Operation, renamed: Mapping[str, str] | None = None) -> None:
    """Read `%a, %b, key = value {attributes}`. `renamed` has the generic form's names for the keys."""
    while True:
        if sees_operand(reader):
            op.operands.append(reader.operand())
        elif key := reader.match(_KEY):
            op.attributes[(renamed or {}).get(key[1], key[1])] = reader.attribute(typed=False)
        else:
            break
        reader.take(",")
    op.attributes |= reader.more_attributes()


def result_types(reader: Reader, op: Operation) -> None:
    """Read `: (a, b) -> c`, `: a -> c`, `: a to c`, or `: c` where the result has the last type that is given."""
    reader.expect(":")
    if reader.sees("("):
        reader.typed_by_signature(op)
        return
    given = reader.types()
    is_apart = reader.take("->") or reader.take("to") or reader.take("into")
    op.gives(*(reader.types() if is_apart else given[-1:]))


def usual(reader: Reader, op: Operation, renamed: Mapping[str, str] | None = None) -> None:
    operands_and_keys(reader, op, renamed)
    result_types(reader, op)


@custom_form("func.return")
def terminator(reader: Reader, op: Operation) -> None:
    operands_and_keys(reader, op)
    if op.operands:
        reader.expect(":")
        start = reader.at
        reader.check_types(op.operands, reader.signature()[0] if reader.sees("(") else reader.types(), start)


@custom_form("builtin.module")
def _module(reader: Reader, op: Operation) -> None:
    if reader.sees("@"):
        reader.symbol()
    if reader.take("attributes"):
        op.attributes = reader.dictionary()
    op.regions = [reader.region()]


@custom_form("func.func")
def _function(reader: Reader, op: Operation) -> None:
    def parameter() -> Value:
        return reader.argument() if reader.sees("%") else result()

    def result() -> Value:
        return Value("", reader.type(), None, reader.more_attributes(), reader.location())

    if not reader.sees("@"):
        op.attributes["sym_visibility"] = reader.word()
    op.attributes["sym_name"] = reader.symbol()
    parameters = reader.listed("()", parameter)
    if reader.take("->"):
        _ = reader.listed("()", result) if reader.sees("(") else reader.type()
    if reader.take("attributes"):
        op.attributes |= reader.dictionary()
    if reader.sees("{") and not reader.sees("{-#"):
        op.regions = [reader.region(parameters)]


def call(reader: Reader, op: Operation, key: str = "callee") -> None:
    op.attributes[key] = reader.symbol()
    op.operands = reader.listed("()", reader.operand)
    op.attributes |= reader.more_attributes()
    result_types(reader, op)


custom_form("func.call")(call)
