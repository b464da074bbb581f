"""The ops that give a program its structure: functions, calls, branches, loops and assumptions."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Self

from xdsl import irdl, traits
from xdsl.dialects.builtin import ModuleOp, StringAttr, SymbolRefAttr
from xdsl.ir import Block, SSAValue

from symshape.dims import Dim, as_dim
from symshape.errors import InputError
from symshape.ir.literals import Literal, value_of

if TYPE_CHECKING:
    from xdsl.parser import Parser
    from xdsl.printer import Printer

ENTRY = "main"


class StructureOp(irdl.IRDLOperation):
    """Keeps these ops' syntax, which few runs need, in a module of its own."""

    @classmethod
    def parse(cls, parser: Parser) -> Self:
        from symshape.ir.structure_syntax import read_structure_op

        return read_structure_op(parser, cls)

    def print(self, printer: Printer) -> None:
        from symshape.ir.structure_syntax import write_structure_op

        write_structure_op(printer, self)

    def setting(self, name: str, default: Any = None) -> Any:
        return value_of(self.properties[name]) if name in self.properties else default


@irdl.irdl_op_definition
class FuncOp(StructureOp):
    """A function. The symbols in its parameters' types are its own, and each call binds them anew."""

    name = "sym.func"
    sym_name = irdl.prop_def(StringAttr)
    renamed = irdl.opt_prop_def(Literal)
    """Pairs of a symbol and its name in the source file, where that is no identifier."""
    unnamed = irdl.opt_prop_def(Literal)
    """The symbols that an importer made up for dims without a name. Users' names win over them."""
    body = irdl.region_def("single_block")
    traits = irdl.traits_def(traits.IsolatedFromAbove(), traits.SymbolOpInterface())

    @property
    def original_names(self) -> Mapping[str, str]:
        return dict(self.setting("renamed", ()))


@irdl.irdl_op_definition
class ReturnOp(StructureOp):
    name = "sym.return"
    values = irdl.var_operand_def()
    traits = irdl.traits_def(traits.IsTerminator(), traits.HasParent(FuncOp))


@irdl.irdl_op_definition
class CallOp(StructureOp):
    name = "sym.call"
    callee = irdl.prop_def(SymbolRefAttr)
    arguments = irdl.var_operand_def()
    outputs = irdl.var_result_def()


@irdl.irdl_op_definition
class IfOp(StructureOp):
    """Runs one of two regions, by a condition with one element, and gives what that region yields."""

    name = "sym.if"
    condition = irdl.operand_def()
    outputs = irdl.var_result_def()
    then = irdl.region_def("single_block")
    otherwise = irdl.region_def("single_block")


@irdl.irdl_op_definition
class LoopOp(StructureOp):
    """Runs its body while `condition` holds, and at most `limit` times.

    The body takes the iteration's number and the carried values. It yields the next condition, the next carried
    values, and any values to stack. The results are the last carried values, then the stacks.
    """

    name = "sym.loop"
    limit = irdl.operand_def()
    condition = irdl.operand_def()
    carried = irdl.var_operand_def()
    outputs = irdl.var_result_def()
    body = irdl.region_def("single_block")


@irdl.irdl_op_definition
class YieldOp(StructureOp):
    name = "sym.yield"
    values = irdl.var_operand_def()
    traits = irdl.traits_def(traits.IsTerminator(), traits.HasParent(IfOp, LoopOp))


@irdl.irdl_op_definition
class AssumeOp(StructureOp):
    """The author's promise about sizes."""

    name = "sym.assume"
    that = irdl.prop_def(Literal)

    @property
    def condition(self) -> Dim:
        return as_dim(self.that.data)

    @property
    def reason(self) -> str:
        """A pass that removes the op behind one of the engine's assumptions leaves it here, with its reason."""
        return str(value_of(self.attributes["reason"])) if "reason" in self.attributes else "user"


STRUCTURE_OPS = (FuncOp, ReturnOp, CallOp, IfOp, LoopOp, YieldOp, AssumeOp)


def yielded(block: Block) -> tuple[SSAValue, ...]:
    """Return the operands of the block's terminator."""
    if block.last_op is None or not block.last_op.has_trait(traits.IsTerminator):
        raise InputError("a function must end in a return, and a region in a yield")
    return tuple(block.last_op.operands)


def functions_of(module: ModuleOp) -> dict[str, Any]:
    """Return the module's functions, of this dialect or of `func`, by name."""
    functions: dict[str, Any] = {}
    for op in module.ops:
        if op.regions and isinstance(name := op.get_attr_or_prop("sym_name"), StringAttr):
            if name.data in functions:
                raise InputError(f"the function @{name.data} is defined twice")
            functions[name.data] = op
    return functions


def entry_of(module: ModuleOp) -> Any:
    """Return the function that is the program: `@main`, or else the only one that nothing calls."""
    functions = {name: function for name, function in functions_of(module).items() if function.regions[0].blocks}
    if ENTRY in functions:
        return functions[ENTRY]
    callees = (op.get_attr_or_prop("callee") for op in module.walk())
    called = {callee.root_reference.data for callee in callees if isinstance(callee, SymbolRefAttr)}
    roots = [name for name in functions if name not in called]
    if len(roots) != 1:
        found = f"none of @{', @'.join(functions)} stands out" if functions else "there is no function"
        raise InputError(f"cannot tell which function is the program, as {found}: name one @{ENTRY}")
    return functions[roots[0]]
