"""The custom forms of `linalg`. A named op comes without the region that its name implies."""

from __future__ import annotations

import re

from symshape.importers.mlir.records import Block, Operation, Value
from symshape.importers.mlir.syntax.common import terminator
from symshape.importers.mlir.syntax.reader import Reader, custom_form
from symshape.importers.mlir.syntax.upstream.control import results
from symshape.importers.mlir.syntax.upstream.tensor import INDEX
from symshape.ir.declared import Declared

_KEY = re.compile(r"(\w+)\s*=")
_DICTIONARY = re.compile(r'\{\s*("?[\w.$]+"?\s*=|\})')

custom_form("linalg.yield")(terminator)


def _attributes(reader: Reader, op: Operation) -> None:
    """Read any number of `key = value` and dictionaries, but no region."""
    while True:
        if reader.take("attrs"):
            reader.expect("=")
            op.attributes |= reader.dictionary()
        elif key := reader.match(_KEY):
            op.attributes[key[1]] = reader.attribute()
        elif _DICTIONARY.match(reader.text, reader.at):
            op.attributes |= reader.dictionary()
        else:
            return


def _group(reader: Reader, keyword: str) -> list[Value]:
    """Read `ins(%a, %b : A, B)`."""
    if not reader.take(keyword):
        return []
    reader.expect("(")
    if reader.take(")"):
        return []
    values = reader.separated(reader.operand)
    reader.expect(":")
    start = reader.at
    reader.check_types(values, reader.types(), start)
    reader.expect(")")
    return values


def _operands(reader: Reader, op: Operation) -> list[Value]:
    """Read the operands and the attributes around them, and return the outputs."""
    _attributes(reader, op)
    inputs = _group(reader, "ins")
    outputs = _group(reader, "outs") or reader.fail(f"expected 'outs', or else print {op.name} in generic form")
    op.operands = inputs + outputs
    op.attributes["operandSegmentSizes"] = (len(inputs), len(outputs))
    _attributes(reader, op)
    return outputs


@custom_form("linalg.*")
def _structured(reader: Reader, op: Operation) -> None:
    _operands(reader, op)
    if op.name == "linalg.generic":
        op.regions = [reader.region()]
    results(reader, op)  # an op on buffers has none
    _attributes(reader, op)


@custom_form("linalg.elementwise")
def _elementwise(reader: Reader, op: Operation) -> None:
    if reader.sees("<"):
        op.attributes["kind"] = reader.bracketed().strip()
    _structured(reader, op)


@custom_form("linalg.softmax")
def _softmax(reader: Reader, op: Operation) -> None:
    op.attributes = reader.more_attributes()
    reader.expect("dimension", "(")
    op.attributes["dimension"] = reader.integer()
    reader.expect(")")
    _structured(reader, op)


@custom_form("linalg.index")
def _index(reader: Reader, op: Operation) -> None:
    op.attributes = {"dim": reader.integer()} | reader.more_attributes()
    reader.expect(":", "index")
    op.gives(INDEX)


@custom_form("linalg.transpose", "linalg.broadcast")
def _rearranging(reader: Reader, op: Operation) -> None:
    op.gives(*(output.type for output in _operands(reader, op)))


@custom_form("linalg.map", "linalg.reduce")
def _with_payload(reader: Reader, op: Operation) -> None:
    """The body is a region with its arguments before it, or only the name of an op: `{ arith.addf }`."""
    payload = None
    if reader.take("{"):
        payload = Operation(reader.word(), attributes=reader.more_attributes(), position=reader.position(reader.at))
        reader.expect("}")
    outputs = _operands(reader, op)
    op.gives(*(output.type for output in outputs))
    if payload is None:
        op.regions = [reader.region(reader.listed("()", reader.argument))]
        return
    arguments = [Value("", Declared(operand.type.dtype, ())) for operand in op.operands]
    payload.operands = arguments[:-1] if op.name == "linalg.map" else [arguments[-1], *arguments[:-1]]
    payload.gives(arguments[-1].type)
    op.regions = [Block(arguments, [payload, Operation("linalg.yield", payload.results)])]
