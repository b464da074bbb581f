"""The walk that turns an inferred program into statements.

Code rests only on the types that the rules gave at the time, and each op's demands are checked before it runs. So
nothing is folded from a fact until that fact is known to hold.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial

from xdsl.ir import Block, Operation, SSAValue

from symshape.constraints import Fact, Facts
from symshape.dims import substitute
from symshape.inference import Activation, Analysis, Step
from symshape.ir import SymOp, Tensor, Type
from symshape.ir.contents import Ratio
from symshape.ir.literals import map_dims
from symshape.ir.provenance import describe, name_of
from symshape.ir.structure import AssumeOp, IfOp, LoopOp, yielded
from symshape.ir.types import UNKNOWN
from symshape.lowering.codegen import control_flow
from symshape.lowering.codegen.calls import Call, UserKernels
from symshape.lowering.codegen.constants import Constants, known_integers
from symshape.lowering.codegen.entry import check_fact, demand_text
from symshape.lowering.codegen.pointwise import FORMS
from symshape.lowering.codegen.sizes import Scope, measurements_of
from symshape.lowering.codegen.spelling import dtype_code, quoted, tuple_of
from symshape.lowering.codegen.statements import Application, Line, Value
from symshape.lowering.targets import Target


@dataclass
class Translator:
    """Writes into one scope, for one activation of a function."""

    analysis: Analysis
    target: Target
    check_shapes: bool
    on_entry: Facts
    """The facts that the function has checked on entry."""
    assumptions: Sequence[Fact]
    """Those of the user that it must check as soon as a result shows their sizes."""
    constants: Constants
    scope: Scope
    frame: Activation
    user_kernels: UserKernels = field(default_factory=dict)
    values: dict[SSAValue, Value] = field(default_factory=dict)
    loops: int = 0

    def block(self, block: Block, arguments: Sequence[Value] = ()) -> list[Value]:
        self.values.update(zip(block.args, arguments, strict=True))
        for op in list(block.ops)[:-1]:
            self._translate(op)
        return [self.values[value] for value in yielded(block)]

    def step(self, op: Operation) -> Step:
        step = self.frame.step(op)
        assert step is not None
        return step

    def new_results(self, op: Operation) -> list[Value]:
        return [
            Value(self.scope.names.new(_name_hint(result)), given, self.frame.type(result))
            for result, given in zip(op.results, self.step(op).results, strict=True)
        ]

    def _translate(self, op: Operation) -> None:
        outcome = self.step(op)
        if outcome.failure is not None:
            self.scope.check(f"require(False, {quoted(f'{describe(op)}: {outcome.failure}')})")
        waiting = self._check(op, [demand for demand in outcome.demands if demand.kind != "bound"])
        results = self._results(op, trusts_types=not waiting and not self.check_shapes)
        last = self.scope.statements[-1:]
        self.values.update(zip(op.results, results, strict=True))
        for result, given in zip(results, outcome.results, strict=True):
            self.scope.measure(list(measurements_of(result.code, given)))
        for fact in self.assumptions:
            if self.scope.is_computable(fact.condition):
                check_fact(self.scope, fact)
        if self._check(op, waiting) and last and isinstance(last[0], Line):
            last[0].needed = True  # only running the op can tell whether it fails
        if (self.check_shapes and op.name != "sym.constant") or self._rounds_a_size(op) or self._unpacks(op):
            for result, given in zip(results, outcome.results, strict=True):
                self._assert_type(op, result, given)

    def _check(self, op: Operation, demands: Sequence[Fact]) -> list[Fact]:
        """Check the demands whose sizes are known, and return the others."""
        waiting = []
        for demand in demands:
            if not self.scope.is_computable(demand.condition):
                waiting.append(demand)
            elif demand.condition not in self.scope.checked and not self.on_entry.holds(demand.condition):
                self.scope.require(demand.condition, demand_text(describe(op), demand.kind, demand.condition))
        return waiting

    def _results(self, op: Operation, *, trusts_types: bool) -> list[Value]:
        operands, types = [self.values[operand] for operand in op.operands], self.step(op).results
        if isinstance(op, IfOp) and control_flow.was_inferred(self, op):
            return control_flow.translate_branch(self, op, operands)
        if isinstance(op, LoopOp) and control_flow.was_inferred(self, op):
            return control_flow.translate_loop(self, op, operands)
        if self.step(op).callee:
            return control_flow.translate_call(self, op, operands)
        if op.name == "sym.constant" and isinstance(op, SymOp):
            return [self.constants.stored(self.scope, op.given_attributes["value"], _name_hint(op.results[0]))]
        if isinstance(op, AssumeOp) or (trusts_types and op.name == "sym.demand" and operands[0].elements is not None):
            return []
        if trusts_types and types and all(known_integers(self.scope, given) is not None for given in types):
            return [
                self.constants.folded(self.scope, *pair)
                for pair in zip(types, map(_name_hint, op.results), strict=True)
            ]
        if trusts_types and _changes_nothing(op, operands, types):
            return [replace(operands[0], type=types[0])]
        if isinstance(op, SymOp):
            return self._call(op, operands, trusts_types)
        results = self.new_results(op)
        targets, code = tuple(result.code for result in results), tuple_of(operand.code for operand in operands)
        self.scope.statements.append(Line(targets, code, needed=not targets, refusals=(op.name,)))
        return results

    def _call(self, op: SymOp, operands: list[Value], trusts_types: bool) -> list[Value]:
        declaration, results = op.declaration, self.new_results(op)
        bind = partial(substitute, replacements=self.frame.symbol_values)
        attributes = {
            name: map_dims(bind, value) for name, value in declaration.with_defaults(op.given_attributes).items()
        }
        for result in results:
            result.origin = Application(declaration.name, operands)
        call = Call(self.scope, self.target, self.constants, declaration, op.with_gaps(operands), attributes, results)
        line = call.line(self.user_kernels, trusts_types=trusts_types)
        line.needed = not results
        if trusts_types and results and not declaration.traits.random and not line.refusals:
            if (earlier := self.scope.computed.get(line.code)) and len(earlier) == len(results):
                return earlier
            self.scope.computed[line.code] = results
        self.scope.statements.append(line)
        return results

    def _rounds_a_size(self, op: Operation) -> bool:
        """Whether floats made from sizes decide the op's shape. Inference computes them exactly, and kernels do not."""
        if op.name.removeprefix("sym.") in FORMS:
            return False
        results = [given for given in self.step(op).results if isinstance(given, Tensor)]
        operands = [given for operand in op.operands if isinstance(given := self.values[operand].type, Tensor)]
        if all(result.contents or any(result.dims == x.dims for x in operands) for result in results):
            return False
        return any(isinstance(element, Ratio) for x in operands for element in x.contents or ())

    def _unpacks(self, op: Operation) -> bool:
        """Whether it may take a tensor out of an argument, whose sizes the entry could not all check."""
        frame = self.analysis.main
        if all(isinstance(self.values[operand].type, Tensor) for operand in op.operands):
            return False
        return not all(isinstance(frame.given_type(argument), Tensor) for argument in frame.body.args)

    def _assert_type(self, op: Operation, result: Value, given: Type) -> None:
        if isinstance(given, Tensor) and given is not UNKNOWN:
            shape = "None" if given.dims is None else self.scope.shape(given.dims)
            arguments = [result.code, dtype_code(given.dtype), shape, quoted(describe(op))]
            if (elements := known_integers(self.scope, given)) is not None:
                arguments.append(f"elements={self.scope.shape(elements)}")
            self.scope.check(f"assert_inferred({', '.join(arguments)})")


def _name_hint(value: SSAValue) -> str:
    owner = value.owner
    return name_of(value) or value.name_hint or (owner.name.partition(".")[2] if isinstance(owner, Operation) else "")


def _changes_nothing(op: Operation, operands: Sequence[Value], types: Sequence[Type]) -> bool:
    if op.name in ("sym.cast", "sym.cast_like") and isinstance(types[0], Tensor):
        return operands[0].dtype is not None and operands[0].dtype == types[0].dtype
    return op.name == "sym.identity"
