"""Walking a whole program: its inputs, the user's facts, and then its ops."""

from __future__ import annotations

from collections.abc import Callable, Collection, Container, Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import Any

from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Block, Operation
from xdsl.traits import IsTerminator

import symshape.rules  # noqa: F401  (declares the ops)
from symshape.constraints import Fact, SymbolTable
from symshape.constraints.claims import Claim, read_expression
from symshape.dims import Dim, Symbol, substitute, symbols_of
from symshape.errors import InputError
from symshape.inference.control_flow.branches import infer_branch, infer_by_cases
from symshape.inference.control_flow.calls import infer_call
from symshape.inference.control_flow.loops import infer_loop
from symshape.inference.inputs import declare_inputs
from symshape.inference.revising import Reviser, RevisingWalker
from symshape.inference.walk.context import RuleContext
from symshape.inference.walk.records import Outcome
from symshape.inference.walk.state import FactKey, WalkOptions
from symshape.inference.walk.walker import HANDLERS, Fallbacks, Walker
from symshape.ir import Type
from symshape.ir.structure import AssumeOp, CallOp, IfOp, LoopOp, entry_of
from symshape.ir.xdsl_private import ops_of


@dataclass
class Request:
    """All that decides a walk's result."""

    module: ModuleOp
    assumptions: Sequence[Claim] = ()
    overrides: Mapping[str, Sequence[Dim]] = field(default_factory=dict)
    """Shapes that replace those of inputs, by name."""
    preferred_names: Mapping[str, str] = field(default_factory=dict)
    """The author's names for data symbols, by the names that they would get otherwise."""
    may_assume: Collection[Operation] | None = None
    """The ops that may make the engine's own assumptions, where not all may."""
    may_narrow: bool = True
    """Whether those may leave out sizes that people do use."""
    outcomes: dict[Hashable, Outcome] = field(default_factory=dict)
    expansions: dict[Hashable, Any] = field(default_factory=dict)

    @cached_property
    def body(self) -> Block:
        region = entry_of(self.module).regions[0]
        if len(region.blocks) != 1:
            raise InputError("the program's function must have one block")
        block: Block = region.block
        return block

    def walk(self, admitted: Container[FactKey] | None = None, withheld: list[Fact] | None = None) -> Walker:
        options = WalkOptions(self.outcomes, admitted, self._refuses, self._mentioned(), withheld)
        return self._run(Walker, options)

    def walk_revising(self, revise: Reviser) -> Walker:
        return self._run(partial(RevisingWalker, revise), WalkOptions({}, None, self._refuses, self._mentioned(), []))

    def _run(self, make_walker: Callable[..., Walker], options: WalkOptions) -> Walker:
        fallbacks = Fallbacks(self._infer_foreign, infer_by_cases)
        walker = make_walker(self.module, self.body, SymbolTable(self.preferred_names), options, fallbacks)
        inputs = declare_inputs(walker, self.overrides)
        walker.awaited.update(enumerate(self.assumptions))
        walker.state_assumptions()
        walker.facts_after[None] = len(walker.facts.log)
        walker.run_block(self.body, inputs)
        return walker

    def _infer_foreign(self, walker: Walker, op: Operation, cx: RuleContext, operands: list[Type]) -> Sequence[Type]:
        from symshape.inference.dialects import infer_foreign

        if op.has_trait(IsTerminator, value_if_unregistered=False):
            raise InputError("it must be the last op of its block")
        return infer_foreign(self.expansions, walker, op, cx, operands)

    def _refuses(self, op: Operation, is_narrow: bool) -> bool:
        return (is_narrow and not self.may_narrow) or (self.may_assume is not None and op not in self.may_assume)

    def _mentioned(self) -> set[Symbol]:
        written = symbols_of(op.condition for op in ops_of(self.body) if type(op) is AssumeOp)
        return {*written, *(symbol for claim in self.assumptions for symbol in claim.symbols)}


def _infer_assumption(walker: Walker, op: AssumeOp, cx: RuleContext, _operands: list[Type]) -> Sequence[Type]:
    arguments = walker.frame.arguments
    read_expression(op.condition).check_symbols(walker.symbols if arguments is None else arguments)
    cx.assume(substitute(op.condition, arguments or {}), op.reason)
    return ()


HANDLERS.update(
    {IfOp.name: infer_branch, LoopOp.name: infer_loop, CallOp.name: infer_call, AssumeOp.name: _infer_assumption}
)
