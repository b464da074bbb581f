"""The walk: one pass over a program that applies each op's rule."""

from __future__ import annotations

from collections.abc import Callable, Container, Hashable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Block, Operation, SSAValue
from xdsl.traits import IsTerminator

from symshape.constraints import ClashError, Fact, Facts, SymbolTable
from symshape.constraints.claims import USER, Claim, read_expression
from symshape.dims import Dim, Expr, substitute
from symshape.dims.nodes import TooComplexError
from symshape.errors import InputError, SymshapeError
from symshape.inference.walk.context import RuleContext
from symshape.inference.walk.data_dependence import is_fully_known
from symshape.inference.walk.state import Failure, Frame, Gap, Outcome, Scope
from symshape.inference.walk.user_rules import results_of
from symshape.ir import InvalidOpError, Op, SymOp, Tensor, Type, UnresolvedError
from symshape.ir.literals import fingerprint, has_dims, map_dims
from symshape.ir.provenance import describe
from symshape.ir.structure import yielded
from symshape.ir.types import UNKNOWN
from symshape.ir.xdsl_private import operands_of, ops_of
from symshape.rules.support.ranges import with_ranges
from symshape.wording import counted

Handler = Callable[["Walker", Any, RuleContext, list[Type]], Sequence[Type]]

HANDLERS: dict[str, Handler] = {}
"""How to infer the ops that `@op` did not declare, by name: those with regions, and those of other dialects."""


class Walker:
    def __init__(
        self,
        module: ModuleOp,
        body: Block,
        symbols: SymbolTable,
        outcomes: dict[Hashable, Outcome],
        admitted: Container[tuple[Hashable, int]] | None = None,
    ) -> None:
        """`admitted` limits the facts to those with these sources and numbers, to find out which of them matter."""
        self.module, self.symbols, self.admitted = module, symbols, admitted
        self._body, self.outcomes = body, outcomes
        """Those of rules that never asked the prover. They hold in every scope and every walk."""
        self.scope, self.frame = Scope(Facts(symbols)), Frame(body)
        self.steps: dict[Operation, Outcome] = self.frame.steps
        self.facts_after: dict[Operation | None, int] = {}
        """How many facts were known after each op, and under None before the first."""
        self.failures: list[Failure] = []
        self.failures_if_reached: list[Failure] = []
        """Contradictions in regions that only data can lead into. The program runs as long as it does not."""
        self.gaps: list[Gap] = []
        self.inner_bounds: list[Fact] = []
        """What is known of data symbols that exist only inside a region."""
        self.regions_entered = 0
        self.awaited: dict[int, Claim] = {}
        """The user's assumptions, by number, whose symbols have not all appeared yet."""
        self._located_error = InputError()

    def state(self, fact: Fact) -> None:
        if self.admitted is None or fact.condition == 0 or (fact.source, fact.number) in self.admitted:
            self.scope.add(fact)

    def state_or_fail(self, fact: Fact, problem: str) -> None:
        try:
            self.state(fact)
        except ClashError:
            self.failures.append(Failure(fact.source, problem, number=fact.number))

    def state_assumptions(self) -> None:
        for number, claim in list(self.awaited.items()):
            if all(symbol in self.symbols for symbol in claim.symbols):
                del self.awaited[number]
                fact = Fact(claim.value, "assumed", USER, number, "user")
                self.state_or_fail(fact, f"the assumption {claim.text} cannot hold")

    @contextmanager
    def inside(self, scope: Scope, frame: Frame) -> Iterator[None]:
        outer = self.scope, self.frame
        self.scope, self.frame = scope, frame
        try:
            yield
        finally:
            self.scope, self.frame = outer

    def type_of(self, value: SSAValue) -> Type:
        return self.scope.simplified[self.frame.types[value]]

    def run_block(self, block: Block, arguments: Sequence[Type] = ()) -> list[Type]:
        """Infer a block, and return the types that it yields."""
        if len(arguments) != len(block.args):
            raise InputError(f"a region takes {len(block.args)} arguments, but is given {len(arguments)}")
        results = yielded(block)
        self.frame.types.update(zip(block.args, arguments, strict=True))
        for op in ops_of(block)[:-1]:
            self.run_op(op)
        return self._operand_types(block.last_op, results)

    def run_op(self, op: Operation) -> None:
        operands = self._operand_types(op, operands_of(op))
        if hasattr(op, "declaration"):
            outcome = self._recall_or_apply(op, operands)  # type: ignore[arg-type]
        else:
            outcome = self._apply(op, operands, lambda cx: HANDLERS.get(op.name, _foreign)(self, op, cx, operands))[0]
        if self.awaited and outcome.local and op.parent is self._body:
            self.state_assumptions()
        self.steps[op], self.facts_after[op] = outcome, len(self.scope.facts.log)
        if self.frame.arguments is not None:
            self.frame.steps[op] = outcome
        if len(results := op.results) == 1:
            (result,) = results
            self.frame.types[result] = outcome.results[0]
        else:
            self.frame.types.update(zip(results, outcome.results, strict=True))

    def _operand_types(self, user: Operation | None, values: Sequence[SSAValue]) -> list[Type]:
        types, simplified = self.frame.types, self.scope.simplified
        try:
            return [simplified[types[value]] for value in values]
        except KeyError:
            assert user is not None
            raise InputError(f"{describe(user)}: an operand is used before it is defined") from None

    def _recall_or_apply(self, op: SymOp, operands: list[Type]) -> Outcome:
        key: tuple[Any, ...] = (op.__class__, len(op.results), *operands)
        if op.properties:
            key += (*op.properties, *map(fingerprint, op.properties.values()))
            if self.frame.arguments is not None and has_dims(key):
                key += tuple(self.frame.arguments.items())
        scope = self.scope
        outcome = self.outcomes.get(key) or scope.outcomes.get(key)
        if outcome is None and scope.numbered:
            outcome = scope.numbered.get((key, *_data_operands(op, operands)))
        if outcome is not None and (not outcome.demands or self._restate(op, outcome)):
            return outcome
        known = len(scope.facts.log)
        outcome, cx = self._apply(op, operands, lambda cx: self._call_rule(op, cx, operands))
        if cx.made_data and not (
            cx.failed or cx.gave_up or op.declaration.traits.random or self.frame.arguments is not None
        ):
            scope.numbered[(key, *_data_operands(op, operands))] = outcome
        elif not outcome.local and not cx.consulted:
            self.outcomes[key] = outcome
        elif not outcome.local and known == len(scope.facts.log):
            scope.outcomes[key] = outcome
        return outcome

    def _restate(self, op: Operation, outcome: Outcome) -> bool:
        """State a remembered outcome's demands for another op. On a clash the rule runs again, to word it."""
        stated = self.scope.stated
        try:
            for demand in outcome.demands:
                if demand.condition not in stated:
                    self.state(demand.of(op))
        except ClashError:
            return False
        return True

    def _apply(
        self, op: Operation, operands: list[Type], rule: Callable[[RuleContext], Sequence[Type]]
    ) -> tuple[Outcome, RuleContext]:
        cx = RuleContext(self, op, operands)
        results = None
        try:
            results = tuple(map(cx.without_vague_formulas, rule(cx)) if self.symbols.unknown_symbols else rule(cx))
        except InvalidOpError as error:
            cx.report(str(error))
        except (UnresolvedError, TooComplexError) as error:
            cx.give_up(None, str(error))
        except InputError as error:
            if error is not self._located_error:  # the ops around a region or a call have nothing to add
                self._located_error = type(error)(f"{describe(op)}: {error}")
            raise self._located_error from None
        if results is None:
            results = _unknown_results(op, operands)
        elif len(results) != len(op.results):
            raise InputError(f"{describe(op)}: it gives {counted(len(results), 'result')}, not {len(op.results)}")
        return Outcome(results, tuple(cx.demands), cx.made_data or cx.gave_up or cx.failed), cx

    def _call_rule(self, op: SymOp, cx: RuleContext, operands: list[Type]) -> Sequence[Type]:
        op.check()
        declaration, attributes, arguments = op.declaration, op.given_attributes, op.with_gaps(operands)
        for position, given in enumerate(arguments):
            if given is not None:
                _check_operand(declaration, position, given)
        for name, value in attributes.items():
            if has_dims(value):
                attributes[name] = map_dims(self._own_dim, value)
        try:
            results = declaration.rule(cx, *arguments, **attributes)
        except (ArithmeticError, LookupError, ValueError) as error:
            if isinstance(error, SymshapeError):
                raise
            if cx.failed:  # the rule went on after a contradiction, and tripped over it
                raise InvalidOpError(str(error)) from None
            raise InputError(f"its operands or attributes are malformed ({type(error).__name__}: {error})") from error
        return with_ranges(cx, declaration, arguments, attributes, results_of(declaration.rule, results))

    def _own_dim(self, dim: Expr) -> Dim:
        """Read a dim in an attribute as the current function's."""
        arguments: Mapping[Any, Any] | None = self.frame.arguments
        read_expression(dim).check_symbols(self.symbols if arguments is None else arguments)
        return self.scope.facts.simplify(substitute(dim, arguments or {}))


def _data_operands(op: Operation, operands: list[Type]) -> list[SSAValue]:
    """The operands whose types do not say all about them."""
    return [value for value, given in zip(op.operands, operands, strict=True) if not is_fully_known(given)]


def _unknown_results(op: Operation, operands: list[Type]) -> tuple[Type, ...]:
    if isinstance(op, SymOp) and op.declaration.traits.keeps_dtype and operands and isinstance(operands[0], Tensor):
        return (Tensor(operands[0].dtype),) * len(op.results)
    return (UNKNOWN,) * len(op.results)


def _check_operand(declaration: Op[..., Any], position: int, given: Type) -> None:
    parameter = declaration.parameter_at(position)
    if parameter is None or not parameter.accepts(given):
        if given is UNKNOWN:
            raise UnresolvedError("an operand's type is unknown")
        raise InvalidOpError(f"{declaration.name} does not take a {given} as operand {position + 1}")
    if isinstance(given, Tensor) and given.layout != "dense" and not declaration.traits.sparse:
        raise InvalidOpError(
            f"{declaration.name} does not take a {given.layout.upper()} tensor: convert it with to_dense"
        )


def _foreign(walker: Walker, op: Operation, cx: RuleContext, operands: list[Type]) -> Sequence[Type]:
    from symshape.inference.dialects import infer_foreign

    if op.has_trait(IsTerminator, value_if_unregistered=False):
        raise InputError("it must be the last op of its block")
    return infer_foreign(walker, op, cx, operands)
