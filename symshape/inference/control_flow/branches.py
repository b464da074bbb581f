"""Inferring a branch: a condition on sizes picks a side or gives conditional dims, and one on data joins the sides."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache, partial

from xdsl.ir import Operation, Region

from symshape.dims import Dim, any_of, eq, maximum, minimum, negate
from symshape.dims.nodes import is_total
from symshape.errors import InputError
from symshape.inference.control_flow.joins import join, loses_rank
from symshape.inference.control_flow.regions import Visit, carry_out, condition_in, required_in, rule_out, visit
from symshape.inference.walk.context import RuleContext
from symshape.inference.walk.state import Gap
from symshape.inference.walk.walker import Walker
from symshape.ir import Tensor, Type


def infer_branch(walker: Walker, op: Operation, cx: RuleContext, operands: list[Type]) -> Sequence[Type]:
    """Infer any op that has one condition and two regions. An empty region yields nothing."""
    (test,), (then, otherwise) = operands, op.regions
    condition = condition_in(cx, test)
    if isinstance(condition, int):
        return _run(walker, then if condition else otherwise)
    guards = (None, None) if condition is None else (condition, negate(condition))
    sides = [
        visit(walker, 1 if guard is None else guard, partial(_run, walker, region))
        for guard, region in zip(guards, (then, otherwise), strict=True)
    ]
    yes, no = sides
    if len(yes.results) != len(no.results):
        raise InputError(f"its branches yield {len(yes.results)} and {len(no.results)} values")
    if yes.failures and no.failures:
        walker.failures += yes.failures + no.failures
        return yes.results
    for side, other, guard in zip(sides, reversed(sides), guards, strict=True):
        if side.failures:
            rule_out(walker, cx, side, guard)
            other.first_symbol = len(walker.symbols)  # the other side always runs, so its symbols live on
            carry_out(walker, other, 1)
            return other.results
    for side, guard in zip(sides, guards, strict=True):
        carry_out(walker, side, guard)
    if condition is None:
        cx.require(any_of(required_in(yes), required_in(no)), "one of its branches must be able to run")
    return _join_sides(walker, op, cx, test, condition, yes, no)


def _run(walker: Walker, region: Region) -> Sequence[Type]:
    return walker.run_block(region.block) if region.blocks else ()


def _join_sides(
    walker: Walker, op: Operation, cx: RuleContext, test: Type, condition: Dim | None, yes: Visit, no: Visit
) -> list[Type]:
    def merge(a: Dim, b: Dim) -> Dim | None:
        if yes.is_outer(a) and no.is_outer(b):
            if a == b or (is_total(a) and no.scope.facts.holds(eq(a, b))):
                return a
            if is_total(b) and yes.scope.facts.holds(eq(a, b)):
                return b
            if condition is not None:
                return cx.choose(condition, a, b)
        return None

    @cache  # all results come from one side, so the same two sizes give the same one
    def widen(a: Dim, b: Dim) -> Dim:
        if yes.is_outer(a) and no.is_outer(b) and is_total(a) and is_total(b):
            assert isinstance(test, Tensor)
            size = cx.untracked(test, at_most=maximum(a, b))
            cx.bound(size >= minimum(a, b))
            return size
        return cx.derived_from(a, b)

    joined = [join(a, b, merge, widen) for a, b in zip(yes.results, no.results, strict=True)]
    if any(loses_rank(a, c) and loses_rank(b, c) for a, b, c in zip(yes.results, no.results, joined, strict=True)):
        walker.gaps.append(Gap(op, "its branches give different ranks"))
    return joined
