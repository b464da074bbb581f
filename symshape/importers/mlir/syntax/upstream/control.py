"""The custom forms of `scf`, `cf`, `affine`, `ml_program` and `tosa`."""

from __future__ import annotations

from collections.abc import Sequence

from xdsl.ir.affine import AffineMap

from symshape.importers.mlir.records import Block, Operation, Value
from symshape.importers.mlir.syntax.common import operands_and_keys, terminator
from symshape.importers.mlir.syntax.reader import Reader, custom_form
from symshape.importers.mlir.syntax.scanner import WORD
from symshape.importers.mlir.syntax.upstream.tensor import INDEX


@custom_form("scf.yield", "affine.yield", "tosa.yield")
def _yield(reader: Reader, op: Operation) -> None:
    op.attributes = reader.more_attributes()
    terminator(reader, op)


@custom_form("tosa.*")
def _tosa(reader: Reader, op: Operation) -> None:
    """The newest form has `axis(1)` and `mode<BILINEAR>`, where older ones have a dictionary."""
    operands_and_keys(reader, op)
    while key := reader.match(WORD):
        (op.attributes[key[0]],) = reader.listed("()" if reader.sees("(") else "<>", reader.attribute)
    op.attributes |= reader.more_attributes()
    reader.expect(":")
    reader.typed_by_signature(op)


@custom_form("ml_program.global")
def _global(reader: Reader, op: Operation) -> None:
    """torch-mlir may declare a random seed that nothing uses."""
    while reader.match(WORD):
        pass
    op.attributes["sym_name"] = reader.symbol()
    if reader.sees("("):
        reader.bracketed()
    reader.expect(":")
    reader.type()


@custom_form("cf.assert")
def _assert(reader: Reader, op: Operation) -> None:
    op.operands = [reader.operand()]
    reader.expect(",")
    op.attributes = {"msg": reader.string()} | reader.more_attributes()


def results(reader: Reader, op: Operation) -> None:
    """Read `-> types`, if that stands here."""
    if reader.take("->"):
        op.gives(*reader.types())


def _bindings(reader: Reader, op: Operation) -> list[Value]:
    """Read `(%a = %x, ...)`. The values become operands, and the names a region's arguments."""

    def binding() -> Value:
        name = reader.new_name()
        reader.expect("=")
        op.operands.append(reader.operand())
        return Value(name, op.operands[-1].type)

    return reader.listed("()", binding) if reader.sees("(") else []


def _branches(reader: Reader, op: Operation, arguments: Sequence[Value] = ()) -> None:
    op.regions = [reader.region(arguments)]
    op.regions.append(reader.region(arguments) if reader.take("else") else Block([], []))
    op.attributes |= reader.more_attributes()


@custom_form("scf.if")
def _if(reader: Reader, op: Operation) -> None:
    op.operands = [reader.operand()]
    results(reader, op)
    _branches(reader, op)


@custom_form("tosa.cond_if")
def _cond_if(reader: Reader, op: Operation) -> None:
    op.operands = [reader.operand()]
    arguments = _bindings(reader, op)
    if reader.take(":"):
        reader.type()
    if reader.sees("("):
        reader.types()
    results(reader, op)
    _branches(reader, op, arguments)


@custom_form("scf.index_switch")
def _switch(reader: Reader, op: Operation) -> None:
    op.operands = [reader.operand()]
    op.attributes = reader.more_attributes()
    results(reader, op)
    cases = []
    while reader.take("case"):
        cases.append(reader.integer())
        op.regions.append(reader.region())
    reader.expect("default")
    op.regions.insert(0, reader.region())
    op.attributes["cases"] = tuple(cases)


@custom_form("scf.execute_region")
def _execute_region(reader: Reader, op: Operation) -> None:
    results(reader, op)
    reader.take("no_inline")
    op.regions = [reader.region()]
    op.attributes = reader.more_attributes()


def _loop_body(reader: Reader, op: Operation, counter: str) -> None:
    carried = _bindings(reader, op) if reader.take("iter_args") else []
    results(reader, op)
    declared = reader.type() if reader.take(":") else INDEX
    op.regions = [reader.region([Value(counter, declared), *carried])]
    op.attributes |= reader.more_attributes()


@custom_form("scf.for")
def _for(reader: Reader, op: Operation) -> None:
    if reader.take("unsigned"):
        op.attributes["unsignedCmp"] = True
    counter = reader.new_name()
    for keyword in ("=", "to", "step"):
        reader.expect(keyword)
        op.operands.append(reader.operand())
    _loop_body(reader, op, counter)


@custom_form("scf.while", "tosa.while_loop")
def _while(reader: Reader, op: Operation) -> None:
    arguments = _bindings(reader, op)
    reader.expect(":")
    reader.typed_by_signature(op)
    op.regions = [reader.region(arguments)]
    reader.expect("do")
    op.regions.append(reader.region())
    if reader.take("attributes"):
        op.attributes = reader.dictionary()


@custom_form("scf.condition")
def _condition(reader: Reader, op: Operation) -> None:
    condition = reader.listed("()", reader.operand)
    _yield(reader, op)
    op.operands[:0] = condition


def _applied_map(reader: Reader, op: Operation) -> object:
    """Read `#map(%dims)[%symbols]`, and return the map."""
    affine_map = reader.attribute()
    op.operands += reader.listed("()", reader.operand)
    if reader.sees("["):
        op.operands += reader.listed("[]", reader.operand)
    return affine_map


@custom_form("affine.apply", "affine.min", "affine.max")
def _affine(reader: Reader, op: Operation) -> None:
    op.attributes = {"map": _applied_map(reader, op)} | reader.more_attributes()
    op.gives(INDEX)


@custom_form("affine.for")
def _affine_for(reader: Reader, op: Operation) -> None:
    counter = reader.new_name()
    for keyword, extreme, key in (("=", "max", "lowerBoundMap"), ("to", "min", "upperBoundMap")):
        reader.expect(keyword)
        reader.take(extreme)
        if reader.sees("%"):
            op.operands.append(reader.operand())
            op.attributes[key] = AffineMap.identity(0, 1)
        elif reader.sees("#") or reader.sees("affine_map"):
            op.attributes[key] = _applied_map(reader, op)
        else:
            op.attributes[key] = AffineMap.constant_map(reader.integer())
    op.attributes["step"] = reader.integer() if reader.take("step") else 1
    _loop_body(reader, op, counter)
