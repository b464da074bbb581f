"""The walk: one pass over a program that applies each op's rule, or recalls what the rule gave for the same types."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from functools import cached_property
from typing import Any, NamedTuple

from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Block, Operation, SSAValue

from symshape.constraints import ClashError, SymbolTable
from symshape.dims.nodes import TooComplexError
from symshape.errors import InputError
from symshape.inference.walk.context import RuleContext
from symshape.inference.walk.data_dependence import is_fully_known
from symshape.inference.walk.declared_ops import call_rule
from symshape.inference.walk.records import Outcome
from symshape.inference.walk.state import WalkOptions, WalkState
from symshape.ir import InvalidOpError, SymOp, Tensor, Type, UnresolvedError
from symshape.ir.literals import Payload, fingerprint, has_dims
from symshape.ir.provenance import describe
from symshape.ir.structure import functions_of, yielded
from symshape.ir.types import UNKNOWN
from symshape.ir.xdsl_private import operands_of, ops_of
from symshape.limits import MAX_RANK
from symshape.rules.constants import constant, payload_type
from symshape.wording import counted

Handler = Callable[["Walker", Any, RuleContext, list[Type]], Sequence[Type]]

HANDLERS: dict[str, Handler] = {}
"""How to infer the ops that `@op` did not declare, by name: those with regions, and those with a user's rule."""


class Fallbacks(NamedTuple):
    foreign: Handler
    """For an op that has no handler yet."""
    by_cases: Handler
    """For a declared op with an operand whose type hangs on a condition."""


class Walker(WalkState):
    def __init__(
        self, module: ModuleOp, body: Block, symbols: SymbolTable, options: WalkOptions, fallbacks: Fallbacks
    ) -> None:
        super().__init__(body, symbols, options)
        self.module = module
        self.facts_after: dict[Operation | None, int] = {}
        """How many facts were known after each op, and under None before the first."""
        self.has_checked_calls = False
        self._body = body
        self._fallbacks = fallbacks
        self._located_error = InputError()

    @cached_property
    def functions(self) -> dict[str, Operation]:
        return functions_of(self.module)

    def run_block(self, block: Block, arguments: Sequence[Type] = ()) -> list[Type]:
        """Infer a block, and return the types that it yields."""
        if len(arguments) != len(block.args):
            raise InputError(f"a region takes {len(block.args)} arguments, but is given {len(arguments)}")
        results = yielded(block)
        self.frame.types.update(zip(block.args, arguments, strict=True))
        self.frame.scopes[block] = self.scope
        *ops, terminator = ops_of(block)
        for op in ops:
            self.run_op(op)
        return self.operand_types(terminator, results)

    def run_op(self, op: Operation) -> None:
        values = operands_of(op)
        operands = self.operand_types(op, values) if values else []
        if type(op) is constant.op_class and not values:
            outcome = self._of_constant(op)
        elif hasattr(op, "declaration"):
            outcome = self._recall_or_apply(op, operands)  # type: ignore[arg-type]
        else:
            outcome = self.apply(HANDLERS.get(op.name, self._fallbacks.foreign), RuleContext(self, op, operands))
        if self.awaited and not outcome.is_cacheable and op.parent is self._body:
            self.state_assumptions()
        frame = self.frame
        frame.steps[op] = outcome
        self.facts_after[op] = len(self.facts.log)
        if len(results := op.results) == 1:
            (result,) = results
            frame.types[result] = outcome.results[0]
        else:
            frame.types.update(zip(results, outcome.results, strict=True))

    def operand_types(self, user: Operation, values: Sequence[SSAValue]) -> list[Type]:
        types = self.frame.types
        simplified = self.scope.simplified
        found = []
        try:
            for value in values:
                found.append(simplified[types[value]])
        except KeyError:
            raise InputError(f"{describe(user)}: an operand is used before it is defined") from None
        return found

    def _of_constant(self, op: SymOp) -> Outcome:
        """A third of a model's ops are constants. A well-formed one needs no context, as it demands nothing."""
        properties = op.properties
        payload = getattr(properties.get("value"), "data", None)
        if type(payload) is not Payload or len(payload.shape) > MAX_RANK or not len(properties) == len(op.results) == 1:
            return self._recall_or_apply(op, [])
        lasting = self.options.lasting
        if (outcome := lasting.get(key := payload.likeness)) is None:
            outcome = lasting[key] = Outcome((payload_type(payload),))
        return outcome

    def _recall_or_apply(self, op: SymOp, operands: list[Type]) -> Outcome:
        key: tuple[Any, ...] = (op.__class__, len(op.results), *operands)
        if properties := op.properties:
            key += (*properties, *map(fingerprint, properties.values()))
            if self.frame.arguments is not None and has_dims(key):
                key += tuple(self.frame.arguments.items())
        memo = self.scope.memo
        outcome = memo.lasting.get(key) or memo.until_next_fact.get(key)
        if outcome is None and key in memo.keys_with_values:
            outcome = memo.recall_for(key, self._deciding_values(op, operands))
        if outcome is not None and (not outcome.facts or self._restate(op, outcome)):
            return outcome

        known = len(self.facts.log)
        cx = RuleContext(self, op, operands)
        has_cases = [given for given in operands if type(given) is Tensor and given.cases]
        outcome = self.apply(self._fallbacks.by_cases if has_cases else call_rule, cx)
        if outcome.is_cacheable:
            if not cx.asked_prover or known == len(self.facts.log):
                memo.remember(key, outcome, asked_prover=cx.asked_prover)
        elif not (cx.failed or op.declaration.traits.random or op.declaration.traits.opaque or self.frame.caller):
            memo.remember_for(key, self._deciding_values(op, operands), outcome)
        return outcome

    def _deciding_values(self, op: SymOp, operands: list[Type]) -> Hashable:
        """The operands of which something may decide a size that their types do not say."""
        arguments = op.arguments
        moved = op.declaration.positions_of(op.declaration.traits.moves, len(arguments))
        deciding = []
        for position, given in enumerate(op.with_gaps(operands)):
            has_shape = isinstance(given, Tensor) and given.dims is not None
            if given is not None and not (has_shape if position in moved else is_fully_known(given)):
                deciding.append(arguments[position])
        return tuple(deciding)

    def _restate(self, op: Operation, outcome: Outcome) -> bool:
        """State a remembered outcome's facts for another op. On a clash the rule runs again, to word it."""
        stated = self.scope.stated
        try:
            for fact in outcome.facts:
                if fact.condition in stated:
                    continue
                if fact.kind == "assumed":  # each op has to ask for itself
                    return False
                self.state(fact.of(op))
        except ClashError:
            return False
        return True

    def apply(self, handler: Handler, cx: RuleContext) -> Outcome:
        """Run a rule or a handler. If it fails or gives up, the op's results are unknown."""
        op = cx.op
        try:
            results = tuple(handler(self, op, cx, list(cx.operands)))
        except InvalidOpError as error:
            cx.report(str(error))
            return cx.outcome(_unknown_results(op, cx.operands), left_off=True)
        except (UnresolvedError, TooComplexError) as error:
            cx.give_up(None, str(error))
            if not (isinstance(op, SymOp) and op.declaration.traits.pure):
                cx.unchecked(str(error))
            return cx.outcome(_unknown_results(op, cx.operands), left_off=True)
        except InputError as error:
            if error is not self._located_error:  # the ops around a region or a call have nothing to add
                self._located_error = type(error)(f"{describe(op)}: {error}")
            raise self._located_error from None
        if len(results) != len(op.results):
            raise InputError(f"{describe(op)}: it gives {counted(len(results), 'result')}, not {len(op.results)}")
        if self.symbols.unknown_symbols:
            results = tuple(map(cx.without_vague_formulas, results))
        return cx.outcome(results)


def _unknown_results(op: Operation, operands: Sequence[Type]) -> tuple[Type, ...]:
    if isinstance(op, SymOp) and op.declaration.traits.keeps_dtype and operands and isinstance(operands[0], Tensor):
        return (Tensor(operands[0].dtype),) * len(op.results)
    return (UNKNOWN,) * len(op.results)
