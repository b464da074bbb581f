"""The text of functions, calls, branches, loops and assumptions."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING, Any, TypeVar

from xdsl.dialects.builtin import SymbolRefAttr
from xdsl.ir import BlockArgument, Operation, Region, SSAValue

from symshape.dims import show
from symshape.dims.parser import DimParser
from symshape.ir import op_syntax as syntax
from symshape.ir.literal_syntax import in_brackets, read_string
from symshape.ir.literals import Literal, value_of
from symshape.ir.provenance import set_name
from symshape.ir.structure import AssumeOp, CallOp, FuncOp, IfOp, LoopOp
from symshape.ir.type_syntax import embedded
from symshape.ir.types import UNKNOWN

if TYPE_CHECKING:
    from xdsl.parser import Parser
    from xdsl.printer import Printer

OpT = TypeVar("OpT", bound=Operation)
_Parameters = list[tuple["Parser.Argument", str]]


def read_structure_op(parser: Parser, op_class: type[OpT]) -> OpT:
    names = syntax.bound_names(parser)
    parts: dict[str, Any] = {}
    if issubclass(op_class, FuncOp):
        properties, parameters = {"sym_name": parser.parse_symbol_name()}, _read_parameters(parser)
        notes = syntax.read_settings(parser) if parser.parse_optional_keyword("with") else {}
        parts = {"properties": properties | notes, "regions": [_read_region(parser, parameters)]}
    elif issubclass(op_class, CallOp):
        parts["properties"] = {"callee": SymbolRefAttr(parser.parse_symbol_name())}
        parts["operands"] = _read_values(parser, parser.Delimiter.PAREN)
    elif issubclass(op_class, IfOp):
        parts["operands"], then = [syntax.read_operand(parser)], _read_region(parser, [])
        parser.parse_keyword("else")
        parts["regions"] = [then, _read_region(parser, [])]
    elif issubclass(op_class, LoopOp):
        start, parts["operands"] = parser.pos, _read_values(parser, parser.Delimiter.NONE)
        if len(parts["operands"]) < 2:
            parser.raise_error("a loop needs a limit and a condition", start)
        parts["regions"] = [_read_region(parser, _read_parameters(parser))]
    elif issubclass(op_class, AssumeOp):
        parts["properties"] = {"that": Literal(embedded(parser, partial(in_brackets, read=DimParser.expression)))}
    else:
        parts["operands"] = [value for value in syntax.read_operands(parser) if value is not None]
    return syntax.read_ending(parser, op_class, names, len(names), **parts)


def _read_values(parser: Parser, delimiter: Parser.Delimiter) -> list[SSAValue]:
    return parser.parse_comma_separated_list(delimiter, partial(syntax.read_operand, parser))


def _read_parameters(parser: Parser) -> _Parameters:
    def read_parameter() -> tuple[Parser.Argument, str]:
        unresolved = parser.parse_argument(expect_type=False)
        name = read_string(parser) if parser.parse_optional_keyword("as") else unresolved.name.text[1:]
        return unresolved.resolve(
            syntax.read_any_type(parser) if parser.parse_optional_punctuation(":") else UNKNOWN
        ), name

    return parser.parse_comma_separated_list(parser.Delimiter.PAREN, read_parameter)


def _read_region(parser: Parser, parameters: _Parameters) -> Region:
    start, region = parser.pos, parser.parse_region([argument for argument, _ in parameters])
    if len(region.blocks) != 1:
        parser.raise_error("a region must have one block", start)
    for value, (_, name) in zip(region.block.args, parameters, strict=True):
        set_name(value, name)
    return region


def write_structure_op(printer: Printer, op: Operation) -> None:
    if isinstance(op, FuncOp):
        printer.print_string(" ")
        printer.print_symbol_name(op.sym_name.data)
        _write_parameters(printer, op.body)
        if notes := {name: value_of(note) for name, note in op.properties.items() if name != "sym_name"}:
            printer.print_string(" with")
            syntax.write_settings(printer, notes)
    elif isinstance(op, CallOp):
        printer.print_string(" ")
        printer.print_attribute(op.callee)
        with printer.in_parens():
            syntax.write_operands(printer, op.operands)
    elif isinstance(op, AssumeOp):
        printer.print_string(f"({show(op.condition, mlir=True)})")
    elif op.operands:
        printer.print_string(" ")
        syntax.write_operands(printer, op.operands)
    if isinstance(op, LoopOp):
        printer.print_string(" ")
        _write_parameters(printer, op.body)
    for position, region in enumerate(op.regions):
        printer.print_string(" else " if position else " ")
        printer.print_region(region, print_entry_block_args=False)
    syntax.write_ending(printer, op)


def _write_parameters(printer: Printer, region: Region) -> None:
    def write_parameter(value: BlockArgument) -> None:
        printer.print_ssa_value(value)
        syntax.write_true_names(printer, [value])
        if value.type is not UNKNOWN:
            printer.print_string(": ")
            syntax.write_any_type(printer, value.type)

    with printer.in_parens():
        printer.print_list(region.block.args, write_parameter)
