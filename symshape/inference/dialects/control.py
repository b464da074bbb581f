"""The `func` and `scf` dialects."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import Any

from xdsl.ir import Operation

from symshape.dims import MAX_SIZE, Dim, ceildiv, gt, maximum
from symshape.inference.control_flow.branches import infer_branch
from symshape.inference.control_flow.calls import infer_call
from symshape.inference.control_flow.joins import join
from symshape.inference.control_flow.loops import Header, infer_loop
from symshape.inference.control_flow.regions import condition_in, scalar
from symshape.inference.dialects.registry import handles
from symshape.inference.walk.context import RuleContext
from symshape.inference.walk.walker import Walker
from symshape.ir import Tensor, Type, UnresolvedError
from symshape.ir.provenance import values_defined_by
from symshape.ir.structure import yielded

_TRUE = Tensor("bool", (), [1])

handles("func", "call")(infer_call)
handles("scf", "if")(infer_branch)


@handles("scf", "execute_region")
def _execute_region(walker: Walker, op: Operation, _cx: RuleContext, _operands: list[Type]) -> Sequence[Type]:
    if len(op.regions[0].blocks) != 1:
        raise UnresolvedError("its region has several blocks")
    return walker.run_block(op.regions[0].block)


@handles("scf", "for")
def _for(walker: Walker, op: Operation, cx: RuleContext, operands: list[Any]) -> Sequence[Type]:
    counter = operands[0]
    start, stop, step = (scalar(cx, operand, "a bound") for operand in operands[:3])
    if op.get_attr_or_prop("unsignedCmp") is not None:
        start = stop = step = None
    if step is not None:
        cx.require(gt(step, 0), "the step must be positive")
    trips = None if start is None or stop is None or step is None else maximum(ceildiv(stop - start, step), 0)

    def body(index: Dim, carried: Sequence[Type]) -> Sequence[Type]:
        position = None if start is None or step is None else start + index * step
        return [_TRUE, *walker.run_block(op.regions[0].block, [Tensor(counter.dtype, (), [position]), *carried])]

    return infer_loop(walker, cx, Header(trips, 1, op.operands[:3]), operands[3:], body)


@handles("scf", "while")
def _while(walker: Walker, op: Operation, cx: RuleContext, operands: list[Type]) -> Sequence[Type]:
    """Infer `test; while c: body; test`, in which the loop carries what the test passes on."""
    test, body = (region.block for region in op.regions)
    memo = walker.scope.memo
    walker.scope.memo = memo.inner()  # later tests run the same ops on other data
    condition, *initial = walker.run_block(test, operands)
    walker.scope.memo = memo
    memo.until_next_fact.clear()
    walker.frame.atoms.clear()
    types = walker.frame.types
    values = [*test.args, *(value for inner in test.walk() for value in values_defined_by(inner))]
    first_test = {value: types[value] for value in values if value in types}

    def iterate(_index: Dim, carried: Sequence[Type]) -> Sequence[Type]:
        return walker.run_block(test, walker.run_block(body, carried))

    header = Header(MAX_SIZE, condition_in(cx, condition), yielded(test)[:1])
    results = infer_loop(walker, cx, header, initial, iterate)
    # A value in the test has one type for the first time that it runs and for the others.
    for value, first in first_test.items():
        types[value] = join(first, types[value], _if_same, partial(cx.derived_from, steering=header.steering))
    walker.frame.scopes[test] = walker.scope
    for inner in test.walk():
        walker.frame.calls.pop(inner, None)
        walker.frame.scopes.update({block: walker.scope for region in inner.regions for block in region.blocks})
    return results


def _if_same(a: Dim, b: Dim) -> Dim | None:
    return a if a == b else None
