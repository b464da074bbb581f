"""The ops that give a program its structure: functions, calls, branches, loops and assumptions."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from xdsl import irdl, traits
from xdsl.dialects.builtin import ModuleOp, StringAttr, SymbolRefAttr
from xdsl.ir import Block, SSAValue

from symshape.dims import Dim, as_dim
from symshape.errors import InputError
from symshape.ir.literals import Literal, Payload, value_of
from symshape.ir.operation import DialectOp
from symshape.ir.provenance import name_of, names_of, set_names, values_defined_by
from symshape.wording import counted

ENTRY = "main"


class StructureOp(DialectOp):
    def note(self, name: str, default: Any = None) -> Any:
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
    defaults = irdl.opt_prop_def(Literal)
    """Arrays for the last parameters, which a caller of the lowered program may leave out."""
    body = irdl.region_def("single_block")
    traits = irdl.traits_def(traits.IsolatedFromAbove(), traits.SymbolOpInterface())

    @property
    def original_names(self) -> Mapping[str, str]:
        return dict(self.note("renamed", ()))


@irdl.irdl_op_definition
class ReturnOp(StructureOp):
    name = "sym.return"
    values = irdl.var_operand_def()
    traits = irdl.traits_def(traits.IsTerminator(), traits.HasParent(FuncOp))

    def keep_names(self) -> None:
        """Note the outputs' names here, so that they outlast a rewrite that replaces their values."""
        set_names(self, [name_of(value) for value in self.values])

    def output_names(self) -> list[str | None]:
        """An output has its value's name, unless a rewrite erased the value that had the name noted for it."""
        own = [name_of(value) for value in self.values]
        noted = list(names_of(self))
        if noted == own or len(noted) != len(own) or (function := self.parent_op()) is None:
            return own
        in_use = {name_of(value) for op in function.walk() for value in values_defined_by(op)} | {None}
        return [name if old in in_use else old for name, old in zip(own, noted, strict=True)]


@irdl.irdl_op_definition
class CallOp(StructureOp):
    name = "sym.call"
    callee = irdl.prop_def(SymbolRefAttr)
    arguments = irdl.var_operand_def()
    outputs = irdl.var_result_def()

    def check(self) -> None:
        function = traits.SymbolTable.lookup_symbol(self, self.callee)
        if function is None or not function.regions:
            raise InputError(f"there is no function {self.callee}")
        if len(blocks := function.regions[0].blocks) != 1:
            return
        if len(blocks[0].args) != len(self.arguments):
            raise InputError(f"the callee takes {counted(len(blocks[0].args), 'argument')}, not {len(self.arguments)}")
        if (count := len(yielded(blocks[0]))) != len(self.outputs):
            raise InputError(f"it gives {counted(count, 'result')}, not {len(self.outputs)}")


@irdl.irdl_op_definition
class IfOp(StructureOp):
    """Runs one of two regions, by a condition with one element, and gives what that region yields."""

    name = "sym.if"
    condition = irdl.operand_def()
    outputs = irdl.var_result_def()
    then = irdl.region_def("single_block")
    otherwise = irdl.region_def("single_block")

    def check(self) -> None:
        first, second = (len(yielded(region.block)) for region in self.regions)
        if first != second:
            raise InputError(f"its branches yield {first} and {second} values")
        if first != len(self.outputs):
            raise InputError(f"it gives {counted(first, 'result')}, not {len(self.outputs)}")
        if any(region.block.args for region in self.regions):
            raise InputError("its branches take no arguments")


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

    def check(self) -> None:
        block = self.body.block
        carried = len(self.carried)
        if len(block.args) != 1 + carried:
            raise InputError(f"its body must take the iteration's number and {counted(carried, 'carried value')}")
        if len(yielded(block)) <= carried:
            raise InputError(f"its body must yield a condition and {counted(carried, 'carried value')}")
        if (count := len(yielded(block)) - 1) != len(self.outputs):
            raise InputError(f"it gives {counted(count, 'result')}, not {len(self.outputs)}")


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


def defaults_of(body: Block) -> dict[SSAValue, Payload]:
    """Return the default of each of a function's parameters that has one."""
    function = body.parent_op()
    defaults = function.note("defaults", ()) if isinstance(function, FuncOp) else ()
    is_list = isinstance(defaults, tuple) and all(isinstance(default, Payload) for default in defaults)
    if not is_list or len(defaults) > len(body.args):
        raise InputError("a function's defaults must list an array for each of its last parameters")
    return dict(zip(body.args[len(body.args) - len(defaults) :], defaults, strict=True))
