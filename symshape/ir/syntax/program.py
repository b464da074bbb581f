"""Reading and printing whole programs."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Sequence
from io import StringIO

from xdsl.context import Context
from xdsl.dialects import get_all_dialects
from xdsl.dialects.builtin import FileLineColLoc, IntAttr, ModuleOp, StringAttr, UnknownLoc
from xdsl.ir import Block, Operation, SSAValue
from xdsl.parser import Parser
from xdsl.printer import Printer
from xdsl.utils.exceptions import ParseError

from symshape.errors import InputError, LimitError, SymshapeError
from symshape.ir import xdsl_private
from symshape.ir.declaration import SymOp
from symshape.ir.dialect import USER_OPS, sym_dialect
from symshape.ir.provenance import name_of, names_of, origin_of, position_of, set_names, set_position, values_defined_by
from symshape.ir.registry import BUILT_IN, HIDDEN_PREFIX
from symshape.ir.syntax.familiar_lines import FamiliarLines
from symshape.ir.syntax.result_names import binding_ahead, names_in
from symshape.limits import MAX_OPS, MAX_REGION_DEPTH
from symshape.wording import did_you_mean

_PLAINER_WORDS = {
    " in block definition": "expected an op or '}'",
    "Could not parse entire input!": "expected a function, such as sym.func @main(...) { ... }",
    "Expected region!": "expected '{'",
    "Expected suffix identifier after {first_char}": "expected a name straight after this sign",
    "Operation  is not registered": "expected an op",
}
"""For those of xDSL's messages that say nothing to whoever typed the text."""

_FOREIGN_GENERIC_OP = re.compile(r'\s*"(?!sym\.)')


class _ProgramContext(Context):
    def get_optional_op(self, name: str, *, dialect_stack: Sequence[str] = ()) -> type[Operation] | None:
        """A built-in op is found by its longer name, whether or not the plugin that hid it is loaded."""
        if name.startswith(HIDDEN_PREFIX) and (hidden := BUILT_IN.get(name.removeprefix(HIDDEN_PREFIX))):
            return hidden.op_class
        return super().get_optional_op(name, dialect_stack=dialect_stack)


class _ProgramParser(xdsl_private.BlockReader, Parser):
    """Also keeps each op's position and each value's name, which xDSL's parser drops."""

    def __init__(self, context: Context, text: str, filename: str) -> None:
        super().__init__(context, text, filename)
        xdsl_private.mend_lexer(self)
        xdsl_private.mend_dense_floats(self)
        self._filename = StringAttr(filename)
        self._line_starts = [0, *(match.end() for match in re.finditer("\n", text))]
        self._depth = self._ops = 0
        self._familiar = FamiliarLines(text)

    def read_ops(self, block: Block) -> None:
        while (op := self.parse_optional_operation()) is not None:
            block.add_op(op)
            if isinstance(op, SymOp) and not self.forward_ssa_references:
                end, count = self._familiar.read(self.pos, block, xdsl_private.defined_values(self))
                self._ops += count
                xdsl_private.resume(self, end)

    def parse_operation(self) -> Operation:
        start = self.pos
        binding = binding_ahead(self)
        names = names_in(binding)
        text = xdsl_private.source_text(self)
        # Another dialect's op in generic form needs no definition, while a misspelt op of ours stays an error.
        self.ctx.allow_unregistered = bool(_FOREIGN_GENERIC_OP.match(text, start + len(binding)))
        self._depth = self._depth + 1
        self._ops = self._ops + 1
        if self._depth > MAX_REGION_DEPTH + 3 or self._ops > MAX_OPS:  # the module, the function and the innermost op
            self.raise_error(f"a program may have {MAX_OPS:,} ops, in regions {MAX_REGION_DEPTH} deep, at most", start)
        op = super().parse_operation()
        self._depth -= 1
        self._familiar.learn(start, op)
        if origin_of(op) is None and isinstance(position_of(op), UnknownLoc):
            line = bisect_right(self._line_starts, start)
            column = start - self._line_starts[line - 1] + 1
            set_position(op, FileLineColLoc(self._filename, IntAttr(line), IntAttr(column)))
        if names and not names_of(op) and origin_of(op) is None:
            set_names(op, names)
        return op


def parse_program(text: str, filename: str = "<text>") -> ModuleOp:
    """Read a program in the `sym` dialect, or in xDSL's own."""
    context = _ProgramContext()
    dialect = sym_dialect()
    for name, load in get_all_dialects().items():
        context.register_dialect(name, load)
    context.load_dialect(dialect)
    for op_class in USER_OPS.values():
        if context.get_optional_op(op_class.name) is None:
            context.load_op(op_class)
    parser = None
    try:
        parser = _ProgramParser(context, text, filename)
        return parser.parse_module()
    except ParseError as error:
        problem, position = _reword(error, text, [op.name for op in dialect.operations])
    except RecursionError:
        raise LimitError(f"{filename}: its brackets nest too deeply") from None
    except Exception as error:  # other dialects' parsers raise what they like on malformed text
        problem = str(error) if isinstance(error, SymshapeError) else f"malformed op ({type(error).__name__}: {error})"
        position = 0 if parser is None else parser.pos
    raise InputError(point_at(text, filename, position, problem))


def _reword(error: ParseError, text: str, op_names: list[str]) -> tuple[str, int]:
    position = error.span.start
    if unregistered := re.fullmatch(r"Operation (\S+) is not registered", error.msg):
        name = unregistered[1]
        position = max(text.rfind(name, 0, position + len(name)), 0)
        if text[position + len(name) :].lstrip().startswith("="):
            return f"a value's name starts with %, as in %{name}", position
        return f"there is no op {name}{did_you_mean(name, op_names)}", position
    if text.startswith(("# ", "/*"), position):
        return "a comment starts with //", position
    return _PLAINER_WORDS.get(error.msg, error.msg), position


def point_at(text: str, filename: str, position: int, problem: str) -> str:
    start = text.rfind("\n", 0, position) + 1
    line = text[start:].partition("\n")[0].expandtabs(1)
    column = position - start
    skipped = max(column - 80, 0)
    place = f"{filename}:{text.count(chr(10), 0, start) + 1}:{column + 1}"
    return f"{place}: {problem}\n  {line[skipped : skipped + 160].rstrip()}\n  {' ' * (column - skipped)}^"


def print_program(module: ModuleOp) -> str:
    """Return text that `parse_program` reads back as the same program."""
    stream = StringIO()
    printer = Printer(stream)
    for function in module.ops:
        xdsl_private.printed_names(printer).update(_ssa_names(function))
    is_implied = bool(module.ops) and not module.attributes and module.sym_name is None
    for op in module.ops if is_implied else [module]:
        printer.print_op(op)
        printer.print_string("\n")
    return stream.getvalue()


def _ssa_names(function: Operation) -> dict[SSAValue, str]:
    """Spell each value as nearly by its name as MLIR allows. Those without one are numbered."""
    spellings: dict[SSAValue, str] = {}
    counts: dict[str, int] = {}
    for value in (value for op in function.walk() for value in values_defined_by(op)):
        name = name_of(value) or value.name_hint or ""
        stem = re.sub(r"[^A-Za-z0-9_$.-]+", "_", name.lstrip("/"))
        spelling = stem = f"v{stem}" if name and not re.match(r"[A-Za-z_$.-]", stem) else stem
        while not spelling or spelling in counts:
            counts[stem] = counts.get(stem, 0) + 1
            spelling = f"{stem}_{counts[stem]}" if stem else str(counts[stem] - 1)
        spellings[value] = spelling
        counts[spelling] = 0
    return spellings
