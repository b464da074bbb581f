"""The custom forms of `arith`, `math` and `complex`."""

from __future__ import annotations

import re

from symshape.importers.mlir.records import Operation
from symshape.importers.mlir.syntax.common import result_types
from symshape.importers.mlir.syntax.reader import Reader, custom_form
from symshape.importers.mlir.syntax.scanner import WORD
from symshape.ir.declared import Declared

_PREDICATES = {
    "arith.cmpi": "eq ne slt sle sgt sge ult ule ugt uge",
    "arith.cmpf": "false oeq ogt oge olt ole one ord ueq ugt uge ult ule une uno true",
}
PREDICATES = {name: words.split() for name, words in _PREDICATES.items()}
"""The generic form has their positions."""

_ROUNDINGS = ("to_nearest_even", "downward", "upward", "toward_zero", "to_nearest_away")
_LITERAL = re.compile(r"[\w.+-]+")
_USUAL = {
    "arith": """addf addi andi bitcast ceildivsi ceildivui divf divsi divui extf extsi extui floordivsi fptosi fptoui
        index_cast index_castui maximumf maxnumf maxsi maxui minimumf minnumf minsi minui mulf muli negf ori remf remsi
        remui select shli shrsi shrui sitofp subf subi truncf trunci uitofp xori""",
    "math": """absf absi acos acosh asin asinh atan atan2 atanh cbrt ceil copysign cos cosh ctlz ctpop cttz erf erfc exp
        exp2 expm1 floor fma ipowi log log10 log1p log2 powf round roundeven rsqrt sin sinh sqrt tan tanh trunc""",
    "complex": "add conj create div exp log mul neg sub",
}


def _operands(reader: Reader, op: Operation) -> None:
    """Flags such as `overflow<nsw>` and `fastmath<fast>` only allow an op more, so they are dropped."""
    op.operands = reader.separated(reader.operand)
    while flag := reader.match(WORD):
        if flag[0] in _ROUNDINGS:
            op.attributes["roundingmode"] = _ROUNDINGS.index(flag[0])
        if reader.sees("<"):
            reader.bracketed()
    op.attributes |= reader.more_attributes()


def _types(reader: Reader, op: Operation) -> list[Declared]:
    _operands(reader, op)
    reader.expect(":")
    return reader.types()


@custom_form(*(f"{dialect}.{name}" for dialect, names in _USUAL.items() for name in names.split()))
def _usual(reader: Reader, op: Operation) -> None:
    _operands(reader, op)
    result_types(reader, op)


@custom_form("arith.constant")
def _constant(reader: Reader, op: Operation) -> None:
    op.attributes = reader.more_attributes()
    start = reader.at
    declared = Declared("bool", ())
    reader.match(_LITERAL)
    if reader.sees("<"):
        reader.bracketed()
    if reader.take(":"):
        declared = reader.type()
    reader.at = start  # the type is part of the attribute too
    op.attributes["value"] = reader.attribute()
    op.gives(declared)


@custom_form("math.isfinite", "math.isinf", "math.isnan", "complex.eq", "complex.neq")
def _test(reader: Reader, op: Operation) -> None:
    op.gives(Declared("bool", _types(reader, op)[0].sizes))


@custom_form(*PREDICATES)
def _comparison(reader: Reader, op: Operation) -> None:
    start = reader.at
    if (predicate := reader.word()) not in PREDICATES[op.name]:
        reader.fail(f"{op.name} has no such predicate", start)
    op.attributes["predicate"] = PREDICATES[op.name].index(predicate)
    reader.expect(",")
    _test(reader, op)


@custom_form("math.fpowi")
def _like_first(reader: Reader, op: Operation) -> None:
    op.gives(_types(reader, op)[0])


@custom_form("arith.addui_extended", "arith.mulsi_extended", "arith.mului_extended", "math.sincos")
def _pair(reader: Reader, op: Operation) -> None:
    types = _types(reader, op)
    op.gives(types[0], types[-1])


@custom_form("complex.abs", "complex.im", "complex.re")
def _real(reader: Reader, op: Operation) -> None:
    parts = {"complex64": "float32", "complex128": "float64"}
    op.gives(Declared(parts.get(_types(reader, op)[0].dtype or ""), ()))
