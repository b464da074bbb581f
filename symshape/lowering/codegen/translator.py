"""The walk that turns an inferred program into statements.

Code rests only on the types that the rules gave at the time, and each op's demands are checked before it runs. So
nothing is folded from a fact until that fact is known to hold. Where a demand is on a size that only the op's result
shows, the op's kernel runs without relying on any type, and the check follows.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from xdsl.ir import Block, Operation

from symshape.constraints import Fact
from symshape.dims import substitute
from symshape.inference import Step
from symshape.ir import SymOp, Tensor, Type
from symshape.ir.contents import Ratio
from symshape.ir.literals import map_dims
from symshape.ir.provenance import describe
from symshape.ir.structure import AssumeOp, IfOp, LoopOp, yielded
from symshape.ir.types import UNKNOWN
from symshape.lowering.codegen.calls import Call
from symshape.lowering.codegen.code import tuple_of
from symshape.lowering.codegen.constants import known_integers
from symshape.lowering.codegen.control_flow import translate_branch, translate_loop, was_inferred
from symshape.lowering.codegen.kernel_lookup import library_kernel
from symshape.lowering.codegen.sizes import measurements_of
from symshape.lowering.codegen.spelling import dtype_code, quoted
from symshape.lowering.codegen.statements import Line
from symshape.lowering.codegen.translation import Translation, name_hint
from symshape.lowering.codegen.values import Application, Value
from symshape.rules.constants import constant


def translate_block(at: Translation, block: Block, arguments: Sequence[Value]) -> list[Value]:
    at.values.update(zip(block.args, arguments, strict=True))
    for op in list(block.ops)[:-1]:
        _translate(at, at.step(op))
    return [at.values[value] for value in yielded(block)]


def _translate(at: Translation, step: Step) -> None:
    op = step.op
    if step.failure is not None:
        at.writer.check("require", "False", quoted(f"{describe(op)}: {step.failure}"))
    waiting = _check(at, op, [demand for demand in step.demands if demand.kind != "bound"])
    results = _results(at, step, trusts_types=not waiting and not at.check_shapes)
    last = at.writer.statements[-1] if at.writer.statements else None
    at.values.update(zip(op.results, results, strict=True))
    for result, given in zip(results, step.results, strict=True):
        if not at.writer.sizes.is_computable(*given.all_dims()):  # few results show a new size
            at.writer.sizes.measure(list(measurements_of(result.code, given)))
    for fact in at.assumptions:
        if at.writer.sizes.is_computable(fact.condition):
            at.writer.require(fact)
    if _check(at, op, waiting) and isinstance(last, Line):
        last.needed = True  # only running the op can tell whether it fails
    if (at.check_shapes and not isinstance(op, constant.op_class)) or _rounds_a_size(at, step) or _unpacks(at, op):
        for result, given in zip(results, step.results, strict=True):
            _assert_type(at, op, result, given)


def _check(at: Translation, op: Operation, demands: Sequence[Fact]) -> list[Fact]:
    """Check the demands whose sizes are known, and return the others."""
    waiting = []
    for demand in demands:
        if not at.writer.sizes.is_computable(demand.condition):
            waiting.append(demand)
        elif demand.condition not in at.writer.checked and not at.on_entry.holds(demand.condition):
            at.writer.require(demand, describe(op))
    return waiting


def _results(at: Translation, step: Step, *, trusts_types: bool) -> list[Value]:
    op = step.op
    if isinstance(op, AssumeOp):
        return []
    if isinstance(op, IfOp) and was_inferred(at, op):
        return translate_branch(at, op, translate_block)
    if isinstance(op, LoopOp) and was_inferred(at, op):
        return translate_loop(at, op, translate_block)
    if step.callee:  # inlined, as each call has types of its own
        values = {own: at.values[given] for own, given in step.callee.passed.items()}
        arguments = [values[argument] for argument in step.callee.body.args]
        return translate_block(replace(at, activation=step.callee, values=values), step.callee.body, arguments)
    if isinstance(op, constant.op_class):
        return [at.constants.stored(at.writer, op.given_attributes["value"], name_hint(op.results[0]))]
    are_known = (known_integers(at.writer.sizes, given) is not None for given in step.results)
    if trusts_types and step.results and all(are_known):
        named = zip(step.results, map(name_hint, op.results), strict=True)
        return [at.constants.folded(at.writer, given, name) for given, name in named]
    if isinstance(op, SymOp):
        return _apply(at, op, step, trusts_types)
    results = at.new_results(op)
    code = tuple_of(operand.code for operand in at.operands(op))
    at.writer.add(Line(tuple(result.name for result in results), code, needed=not results, refusals=(op.name,)))
    return results


def _apply(at: Translation, op: SymOp, step: Step, trusts_types: bool) -> list[Value]:
    declaration = op.declaration
    operands = at.operands(op)
    bind = partial(substitute, replacements=at.activation.symbol_values)
    attributes = {name: map_dims(bind, value) for name, value in declaration.with_defaults(op.given_attributes).items()}
    if trusts_types and step.failure is None:
        if _changes_nothing(op, step.results, operands, attributes):
            return [replace(operands[0], type=step.results[0])]
        kernel = library_kernel(declaration)
        if kernel and kernel.needless_if and kernel.needless_if(*operands, **attributes):
            return []
    results = at.new_results(op)
    for result in results:
        result.origin = Application(declaration, operands)
    line = Call(at, declaration, op.with_gaps(operands), attributes, results).line(trusts_types=trusts_types)
    if trusts_types and results and not declaration.traits.random and not line.refusals:
        earlier = at.writer.computed.get(line.code, [])
        if len(earlier) == len(results):
            return earlier
        at.writer.computed[line.code] = results
    at.writer.add(line)
    return results


def _changes_nothing(op: SymOp, results: Sequence[Type], operands: Sequence[Value], attributes: dict[str, Any]) -> bool:
    """Only an elementwise op is left out. Another's kernel may have to check the elements of a shape."""
    traits = op.declaration.traits
    if not traits.elementwise or traits.no_op_if is None or len(results) != 1:
        return False
    return traits.no_op_if(*results, *op.with_gaps([x.type for x in operands]), **attributes) == 1


def _rounds_a_size(at: Translation, step: Step) -> bool:
    """Whether floats made from sizes decide the op's shape. Inference computes them exactly, and kernels do not."""
    if isinstance(step.op, SymOp) and step.op.declaration.traits.elementwise:
        return False
    results = [given for given in step.results if isinstance(given, Tensor)]
    operands = [x.type for x in at.operands(step.op) if isinstance(x.type, Tensor)]
    if all(result.contents or any(result.dims == x.dims for x in operands) for result in results):
        return False
    return any(isinstance(element, Ratio) for x in operands for element in x.contents or ())


def _unpacks(at: Translation, op: Operation) -> bool:
    """Whether it may take a tensor out of an argument, whose sizes the entry could not all check."""
    if all(isinstance(x.type, Tensor) for x in at.operands(op)):
        return False
    main = at.analysis.main
    return not all(isinstance(main.given_type(argument), Tensor) for argument in main.body.args)


def _assert_type(at: Translation, op: Operation, result: Value, given: Type) -> None:
    if not isinstance(given, Tensor) or given is UNKNOWN:
        return
    sizes = at.writer.sizes
    shape = "None" if given.dims is None else sizes.shape(given.dims)
    elements = known_integers(sizes, given)
    keywords = {} if elements is None else {"elements": sizes.shape(elements)}
    at.writer.check("assert_inferred", result.code, dtype_code(given.dtype), shape, quoted(describe(op)), **keywords)
