"""Walking a whole program: its inputs, the user's facts, and then its ops."""

from __future__ import annotations

from collections.abc import Container, Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Block, Operation

import symshape.rules  # noqa: F401  (declares the ops)
from symshape.constraints import Fact, SymbolInfo, SymbolTable
from symshape.constraints.claims import Claim, read_expression
from symshape.dims import Dim, ge, show, substitute, symbols_of
from symshape.errors import InputError
from symshape.inference.control_flow.branches import infer_branch
from symshape.inference.control_flow.calls import infer_call
from symshape.inference.control_flow.loops import infer_sym_loop
from symshape.inference.walk.context import RuleContext
from symshape.inference.walk.state import Outcome
from symshape.inference.walk.walker import HANDLERS, Walker
from symshape.ir import Tensor, Type
from symshape.ir.provenance import name_of
from symshape.ir.structure import AssumeOp, CallOp, FuncOp, IfOp, LoopOp, entry_of
from symshape.wording import did_you_mean


@dataclass
class Request:
    """All that decides a walk's result."""

    module: ModuleOp
    assumptions: Sequence[Claim] = ()
    overrides: Mapping[str, Sequence[Dim]] = field(default_factory=dict)
    """Shapes that replace those of inputs, by name."""
    preferred_names: Mapping[str, str] = field(default_factory=dict)
    """The author's names for data symbols, by the names that they would get otherwise."""
    outcomes: dict[Hashable, Outcome] = field(default_factory=dict)

    @cached_property
    def entry(self) -> Operation:
        function: Operation = entry_of(self.module)
        return function

    @cached_property
    def body(self) -> Block:
        if len((region := self.entry.regions[0]).blocks) != 1:
            raise InputError("the program's function must have one block")
        return region.block

    def walk(self, admitted: Container[tuple[Hashable, int]] | None = None) -> Walker:
        walker = Walker(self.module, self.body, SymbolTable(self.preferred_names), self.outcomes, admitted)
        inputs = self._declare_inputs(walker)
        walker.awaited.update(enumerate(self.assumptions))
        walker.state_assumptions()
        walker.facts_after[None] = len(walker.scope.facts.log)
        walker.run_block(self.body, inputs)
        return walker

    def input_names(self) -> list[str]:
        return [name_of(value) or value.name_hint or f"arg{value.index}" for value in self.body.args]

    def _declare_inputs(self, walker: Walker) -> list[Type]:
        entry, names = self.entry, self.input_names()
        for name in self.overrides:
            if name not in names:
                raise InputError(f"the program has no input {name!r}{did_you_mean(name, names)}")
        declared, generated = self._declared_types(names)
        types = [self._input_type(name, given) for name, given in zip(names, declared, strict=True)]
        originals = entry.original_names if isinstance(entry, FuncOp) else {}
        made_up = set(entry.note("unnamed", ())) if isinstance(entry, FuncOp) else generated
        for given in types:
            for dim in given.all_dims():
                for symbol in symbols_of([dim]):
                    info = SymbolInfo("input", original=originals.get(symbol.name), made_up=symbol.name in made_up)
                    walker.symbols.declare(symbol, info)
        return [_admit_input(walker, name, given) for name, given in zip(names, types, strict=True)]

    def _declared_types(self, names: list[str]) -> tuple[list[Type], set[str]]:
        """Return the inputs' types, and the symbols that were made up for the dynamic dims of builtin ones."""
        if len(own := [value.type for value in self.body.args if isinstance(value.type, Type)]) == len(names):
            return own, set()
        from symshape.inference.dialects.declared import input_types

        return input_types(names, self.body.args)

    def _input_type(self, name: str, declared: Type) -> Type:
        if name not in self.overrides:
            return declared
        if not isinstance(declared, Tensor):
            raise InputError(f"the input {name!r} is a {declared}, which has no shape to replace")
        return declared.replace(dims=self.overrides[name])


def _admit_input(walker: Walker, name: str, given: Type) -> Type:
    if isinstance(given, Tensor) and given.layout != "dense" and given.nnz is None:
        given = given.replace(nnz=walker.symbols.fresh(f"{name}_nnz", SymbolInfo("input", made_up=True)))
    for number, dim in enumerate(given.all_dims()):
        fact = Fact(ge(dim, 0), "required", f"input '{name}'", number)
        walker.state_or_fail(fact, f"its size {show(dim)} cannot be negative")
    return given


def _infer_assumption(walker: Walker, op: AssumeOp, cx: RuleContext, _operands: list[Type]) -> Sequence[Type]:
    arguments = walker.frame.arguments
    read_expression(op.condition).check_symbols(walker.symbols if arguments is None else arguments)
    cx.assume(substitute(op.condition, arguments or {}), op.reason)
    return ()


HANDLERS.update(
    {IfOp.name: infer_branch, LoopOp.name: infer_sym_loop, CallOp.name: infer_call, AssumeOp.name: _infer_assumption}
)
