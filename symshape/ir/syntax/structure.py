"""The text of functions, calls, branches, loops and assumptions."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any, TypeVar

from xdsl.dialects.builtin import SymbolRefAttr
from xdsl.ir import BlockArgument, Operation, Region

from symshape.dims import show
from symshape.dims.parser import DimParser
from symshape.ir import xdsl_private
from symshape.ir.literals import Literal, value_of
from symshape.ir.operation import Syntax
from symshape.ir.provenance import name_of, names_of, set_name
from symshape.ir.structure import AssumeOp, CallOp, FuncOp, IfOp, LoopOp, ReturnOp, StructureOp, YieldOp
from symshape.ir.syntax import ops as syntax
from symshape.ir.syntax.literals import in_brackets, read_list, read_string
from symshape.ir.syntax.result_names import names_behind
from symshape.ir.syntax.types import embedded
from symshape.ir.types import UNKNOWN

if TYPE_CHECKING:
    from xdsl.parser import Parser
    from xdsl.printer import Printer

OpT = TypeVar("OpT", bound=Operation)
_Parameters = list[tuple["Parser.Argument", str]]
_Parts = dict[str, Any]
"""What an op is created from: its operands, properties and regions."""


def _read_structure_op(parser: Parser, op_class: type[OpT]) -> OpT:
    names = names_behind(parser)
    op = syntax.read_ending(parser, op_class, names, len(names), **_READERS[op_class](parser))
    if isinstance(op, ReturnOp) and not names_of(op):
        op.keep_names()
    return op


def _read_function(parser: Parser) -> _Parts:
    name = parser.expect(parser.parse_optional_symbol_name, "expected the function's name, such as @main")
    parameters = _read_parameters(parser)
    if xdsl_private.next_text(parser) == "->":
        parser.raise_error("a function's result types are inferred: leave out the '->' and what follows it")
    notes = syntax.read_attributes(parser) if parser.parse_optional_keyword("with") else {}
    return {"properties": {"sym_name": name} | notes, "regions": [_read_region(parser, parameters, ReturnOp)]}


def _read_call(parser: Parser) -> _Parts:
    callee = parser.expect(parser.parse_optional_symbol_name, "expected a function's name, such as @f")
    operands = read_list(parser, "(", partial(syntax.read_operand, parser), ")")
    return {"properties": {"callee": SymbolRefAttr(callee)}, "operands": operands}


def _read_branch(parser: Parser) -> _Parts:
    condition = syntax.read_operand(parser)
    then = _read_region(parser, [], YieldOp)
    parser.parse_keyword("else")
    return {"operands": [condition], "regions": [then, _read_region(parser, [], YieldOp)]}


def _read_loop(parser: Parser) -> _Parts:
    start = parser.pos
    operands = parser.parse_comma_separated_list(parser.Delimiter.NONE, partial(syntax.read_operand, parser))
    if len(operands) < 2:
        parser.raise_error("a loop needs a limit and a condition", start)
    return {"operands": operands, "regions": [_read_region(parser, _read_parameters(parser), YieldOp)]}


def _read_assumption(parser: Parser) -> _Parts:
    return {"properties": {"that": Literal(embedded(parser, partial(in_brackets, read=DimParser.expression)))}}


def _read_terminator(parser: Parser) -> _Parts:
    return {"operands": [value for value in syntax.read_operands(parser) if value is not None]}


_READERS: dict[type[Operation], Callable[[Parser], _Parts]] = {
    FuncOp: _read_function,
    CallOp: _read_call,
    IfOp: _read_branch,
    LoopOp: _read_loop,
    AssumeOp: _read_assumption,
    ReturnOp: _read_terminator,
    YieldOp: _read_terminator,
}


def _read_parameters(parser: Parser) -> _Parameters:
    def read_parameter() -> tuple[Parser.Argument, str]:
        if not xdsl_private.next_text(parser).startswith("%"):
            parser.raise_error("expected a parameter, such as %x: float32[N, 3]")
        unresolved = parser.parse_argument(expect_type=False)
        name = read_string(parser) if parser.parse_optional_keyword("as") else unresolved.name.text[1:]
        declared = syntax.read_any_type(parser) if parser.parse_optional_punctuation(":") else UNKNOWN
        return unresolved.resolve(declared), name

    return read_list(parser, "(", read_parameter, ")")


def _read_region(parser: Parser, parameters: _Parameters, terminator: type[ReturnOp | YieldOp]) -> Region:
    start = parser.pos
    region = parser.parse_region([argument for argument, _ in parameters])
    if len(region.blocks) > 1:
        parser.raise_error("a region must have one block", start)
    if not region.blocks or not isinstance(region.block.last_op, terminator):
        owner = "a function" if terminator is ReturnOp else "a branch or a loop's body"
        parser.raise_error(f"{owner} must end in {terminator.name}", start)
    for value, (_, name) in zip(region.block.args, parameters, strict=True):
        set_name(value, name)
    return region


def _write_structure_op(printer: Printer, op: Operation) -> None:
    if isinstance(op, FuncOp):
        printer.print_string(" ")
        printer.print_symbol_name(op.sym_name.data)
        _write_parameters(printer, op.body)
        if notes := {name: value_of(note) for name, note in op.properties.items() if name != "sym_name"}:
            printer.print_string(" with")
            syntax.write_attributes(printer, notes)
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
    if isinstance(op, ReturnOp) and any(names := op.output_names()) and names != list(map(name_of, op.values)):
        syntax.write_names(printer, names)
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


StructureOp.SYNTAX = Syntax(_read_structure_op, _write_structure_op)
