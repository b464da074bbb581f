"""The text of a declared op, and the pieces that every op of the dialect shares.

%y = sym.conv %x, %w {stride = [2]} : float32[N, 8, L] as "conv/out:0" loc("Conv 'stem'")
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any, TypeVar

from xdsl.ir import Attribute, Operation, SSAValue

from symshape.errors import InputError
from symshape.ir import xdsl_private
from symshape.ir.declaration import SKIPPED, SymOp
from symshape.ir.literals import Literal, value_of
from symshape.ir.operation import Syntax
from symshape.ir.provenance import name_of, names_of, origin_of, set_names, set_origin
from symshape.ir.syntax.literals import read_list, read_literal, read_string, write_literal
from symshape.ir.syntax.result_names import binding_ahead, names_behind
from symshape.ir.syntax.types import embedded, read_type
from symshape.ir.types import UNKNOWN, Type
from symshape.wording import counted, did_you_mean

if TYPE_CHECKING:
    from xdsl.parser import Parser
    from xdsl.printer import Printer

OpT = TypeVar("OpT", bound=Operation)
SymOpT = TypeVar("SymOpT", bound=SymOp)

_NAMED_LOCATION = re.compile(r'loc\("(\\.|[^"\\])*"\)')
_XDSL_TYPE = re.compile(r"!|(tensor|memref|vector|index|[su]?i\d+|b?f\d+)(?![\w\[])")
_MAX_UNNAMED_RESULTS = 64


def read_operand(parser: Parser) -> SSAValue:
    operand = parser.parse_unresolved_operand("expected an operand, such as %x")
    defined = xdsl_private.defined_values(parser)
    if (values := defined.get(operand.operand_name)) is None:
        hint = did_you_mean(operand.span.text, (f"%{name}" for name in defined))
        parser.raise_error(f"{operand.span.text} is not defined{hint}", operand.span)
    if operand.index >= len(values):
        parser.raise_error(f"{operand.span.text} has only {counted(len(values), 'value')}", operand.span)
    value: SSAValue = values[operand.index]
    return value


def read_operands(parser: Parser) -> list[SSAValue | None]:
    """Read operands up to the first with no comma after it. `_` stands for one that is left out."""
    if xdsl_private.next_text(parser) == "(":
        parser.raise_error("operands are written without brackets")
    if not _is_at_operand(parser):
        return []
    operands = parser.parse_comma_separated_list(
        parser.Delimiter.NONE, lambda: None if parser.parse_optional_keyword("_") else read_operand(parser)
    )
    if _is_at_operand(parser):
        parser.raise_error("expected ',' between operands, or '=' after a result")
    return operands


def _is_at_operand(parser: Parser) -> bool:
    """With no types or brackets to end a list of operands, the results of the next op look like more of them."""
    word = xdsl_private.next_text(parser)
    return word == "_" or (word.startswith("%") and not binding_ahead(parser))


def write_operands(printer: Printer, operands: Iterable[SSAValue | None]) -> None:
    printer.print_list(
        operands, lambda value: printer.print_string("_") if value is None else printer.print_operand(value)
    )


def read_any_type(parser: Parser) -> Attribute:
    """Read a type of ours without its `!sym.tensor<...>`, or any type in full."""
    if _XDSL_TYPE.match(xdsl_private.source_text(parser), parser.pos):
        return parser.parse_type()
    return embedded(parser, read_type)


def write_any_type(printer: Printer, given: Attribute) -> None:
    if isinstance(given, Type):
        printer.print_string(given.text(mlir=True))
    else:
        printer.print_attribute(given)


def read_attributes(parser: Parser) -> dict[str, Attribute]:
    attributes: dict[str, Attribute] = {}

    def read_entry() -> None:
        start = parser.pos
        name = parser.expect(parser.parse_optional_identifier, "expected the name of an attribute")
        if name in attributes:
            parser.raise_error(f"the attribute {name!r} is given twice", start)
        if xdsl_private.next_text(parser) == ":":
            parser.raise_error("expected '=' after an attribute's name")
        attributes[name] = Literal(read_literal(parser) if parser.parse_optional_punctuation("=") else True)

    if xdsl_private.next_text(parser) == "{":
        read_list(parser, "{", read_entry, "}")
    return attributes


def write_attributes(printer: Printer, attributes: dict[str, Any]) -> None:
    def write_entry(entry: tuple[str, Any]) -> None:
        printer.print_string(f"{entry[0]} = ")
        write_literal(printer, entry[1])

    if attributes:
        printer.print_string(" ")
        with printer.in_braces():
            printer.print_list(attributes.items(), write_entry)


def read_ending(parser: Parser, op_class: type[OpT], names: list[str], count: int, **parts: Any) -> OpT:
    """Read the optional result types, true names, attributes and origin, and create the op."""
    types: list[Attribute] = [UNKNOWN] * count
    start = parser.pos
    true_names = None
    if parser.parse_optional_punctuation(":"):
        if not count:
            parser.raise_error("only results have their types written, and this op has none", start)
        types = parser.parse_comma_separated_list(parser.Delimiter.NONE, partial(read_any_type, parser))
        if len(types) != count:
            parser.raise_error(f"expected {counted(count, 'type')}, one for each result, not {len(types)}", start)
    if parser.parse_optional_keyword("as"):
        true_names = parser.parse_comma_separated_list(parser.Delimiter.NONE, partial(read_string, parser))
    discardable = parser.parse_optional_attr_dict() if parser.parse_optional_keyword("attributes") else {}
    op = op_class.create(result_types=types, attributes=discardable, **parts)
    if _NAMED_LOCATION.match(xdsl_private.source_text(parser), parser.pos) and parser.parse_keyword("loc"):
        with parser.in_parens():
            set_origin(op, read_string(parser))
    elif (location := parser.parse_optional_location()) is not None:
        op.location = location
    if origin_of(op) is not None:  # numbers stand for the values that an importer added, which have no names
        names = ["" if name.isdigit() else name for name in names]
    if not names_of(op) and (given := true_names or names):
        set_names(op, [name or None for name in given])
    return op


def write_ending(printer: Printer, op: Operation) -> None:
    if any(result.type is not UNKNOWN for result in op.results):
        printer.print_string(" : ")
        printer.print_list(op.result_types, partial(write_any_type, printer))
    write_true_names(printer, op.results)
    printer.print_op_attributes(op.attributes, print_keyword=True)
    if (origin := origin_of(op)) is not None and not printer.print_debuginfo:
        printer.print_string(" loc(")
        printer.print_string_literal(origin)
        printer.print_string(")")


def write_true_names(printer: Printer, values: Sequence[SSAValue]) -> None:
    """Keep the names that an SSA name cannot spell."""
    printed = xdsl_private.printed_names(printer)
    if any(name_of(value) not in (None, printed[value]) for value in values):
        write_names(printer, map(name_of, values))


def write_names(printer: Printer, names: Iterable[str | None]) -> None:
    printer.print_string(" as ")
    printer.print_list(names, lambda name: printer.print_string_literal(name or ""))


def _read_declared_op(parser: Parser, op_class: type[SymOpT]) -> SymOpT:
    names = names_behind(parser)
    start = parser.pos
    arguments = read_operands(parser)
    properties = read_attributes(parser)
    operands = [value for value in arguments if value is not None]
    while arguments and arguments[-1] is None:
        arguments.pop()
    attributes = {name: value_of(attribute) for name, attribute in properties.items()}
    declaration = op_class.declaration
    try:
        declaration.check_operands(arguments)
        declaration.check_attributes(attributes)
        count = declaration.result_count(len(operands), attributes)
    except InputError as error:
        parser.raise_error(str(error), start)
    if count != len(names) and (names or count > _MAX_UNNAMED_RESULTS):
        parser.raise_error(f"{declaration.name} has {counted(count, 'result')}, not {len(names)}", start)
    if skipped := tuple(position for position, value in enumerate(arguments) if value is None):
        properties[SKIPPED] = Literal(skipped)
    return read_ending(parser, op_class, names, count, operands=operands, properties=properties)


def _write_declared_op(printer: Printer, op: SymOp) -> None:
    if op.operands:
        printer.print_string(" ")
        write_operands(printer, op.arguments)
    write_attributes(printer, op.given_attributes)
    write_ending(printer, op)


SymOp.SYNTAX = Syntax(_read_declared_op, _write_declared_op)
