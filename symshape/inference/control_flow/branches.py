"""Inferring a branch.

Each side is inferred where its condition holds, and its demands come out as `not condition or demand`. A side that
fails rules its condition out. The sides' results are joined: into conditional dims where sizes decide the condition,
and into new symbols where data does. A result that no one type describes, as when the ranks differ, keeps both cases.
A later op on it is then inferred as if it stood in both sides.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cache, partial
from typing import NamedTuple

from xdsl.ir import SSAValue

from symshape.dims import Dim, Expr, any_of, eq, maximum, minimum, negate
from symshape.dims.nodes import is_total
from symshape.errors import InputError
from symshape.inference.control_flow.joins import join, loses_rank
from symshape.inference.control_flow.regions import Visit, carry_out, condition_in, required_in, rule_out, visit
from symshape.inference.walk.context import RuleContext
from symshape.inference.walk.data_dependence import DATA, is_fully_known
from symshape.inference.walk.declared_ops import call_rule
from symshape.inference.walk.records import Note
from symshape.inference.walk.walker import Walker
from symshape.ir import SymOp, Tensor, Type
from symshape.ir.structure import IfOp
from symshape.ir.types import Cases

RANKS_DIFFER = "its branches give different ranks"

_MAX_CASES = 8
_MAX_REGIONS_ENTERED = 4_000
"""Past this much work on regions no op is inferred by cases, as those may never be settled."""


class _Selector(NamedTuple):
    """What picks a side."""

    condition: Dim | None
    """None where the engine lost it."""
    values: Sequence[SSAValue] = ()
    """Those that hold it, where it is only a name for what their data says. No size is written with such a one."""


def infer_branch(walker: Walker, op: IfOp, cx: RuleContext, operands: list[Type]) -> Sequence[Type]:
    (tested,) = operands
    then, otherwise = (partial(walker.run_block, region.block) for region in op.regions)
    condition = condition_in(cx, tested)
    selector = _selector_of_data(cx, op.operands[0]) if condition is None else _Selector(condition)
    if isinstance(selector.condition, int):
        return then() if selector.condition else otherwise()
    return _infer_sides(walker, cx, selector, then, otherwise)


def _selector_of_data(cx: RuleContext, value: SSAValue) -> _Selector:
    formulas = cx.elements.formulas(value)
    formula = formulas[0] if formulas else cx.elements.truth_of(value)
    if not isinstance(formula, int | Expr):
        return _Selector(None, [value])
    condition = cx.elements.resolved(formula)
    if condition is None and DATA in cx.sources([value]):
        condition = cx.elements.condition(formula, partial(cx.data_symbol, "branch"))
    return _Selector(None if condition is None else cx.simplify(condition), [value])


def infer_by_cases(walker: Walker, op: SymOp, cx: RuleContext, operands: list[Type]) -> Sequence[Type]:
    """Infer an op for both cases of an operand."""
    cases = next((given.cases for given in operands if isinstance(given, Tensor) and given.cases), None)
    if cases is None or walker.regions_entered > _MAX_REGIONS_ENTERED:
        cx.operands = [given.without_cases() if isinstance(given, Tensor) else given for given in operands]
        return call_rule(walker, op, cx, cx.operands)

    def run(holds: bool) -> Sequence[Type]:
        chosen = [walker.scope.simplified[cases.applied_to(given, holds)] for given in operands]
        failures_before = len(walker.failures)
        outcome = walker.apply(infer_by_cases, RuleContext(walker, op, chosen))
        if len(walker.failures) == failures_before:
            cx.notes += outcome.notes
        return [walker.scope.simplified[result] for result in outcome.results]

    cx.is_cacheable = False
    is_on_sizes = walker.symbols.are_inputs(cases.condition)
    selector = _Selector(cases.condition, () if is_on_sizes else op.operands)
    return _infer_sides(walker, cx, selector, partial(run, True), partial(run, False))


def _infer_sides(
    walker: Walker, cx: RuleContext, selector: _Selector, *runs: Callable[[], Sequence[Type]]
) -> Sequence[Type]:
    guards = [None, None] if selector.condition is None else [selector.condition, negate(selector.condition)]
    yes, no = (visit(walker, 1 if guard is None else guard, run) for guard, run in zip(guards, runs, strict=True))
    if len(yes.results) != len(no.results):
        raise InputError(f"its branches yield {len(yes.results)} and {len(no.results)} values")
    if yes.failures and no.failures:
        walker.failures += yes.failures + no.failures
        return yes.results
    if yes.failures:
        return _only_side(walker, cx, no, yes, guards[0])
    if no.failures:
        return _only_side(walker, cx, yes, no, guards[1])
    if selector.values:  # what the inputs' sizes must meet, whatever the data
        cx.require(any_of(required_in(yes), required_in(no)), "one of its branches must be able to run")
    carry_out(walker, cx, yes, guards[0])
    carry_out(walker, cx, no, guards[1])
    return _join_sides(cx, selector, yes, no)


def _only_side(walker: Walker, cx: RuleContext, side: Visit, failing: Visit, its_guard: Dim | None) -> Sequence[Type]:
    rule_out(walker, cx, failing, its_guard)
    side.first_symbol = len(walker.symbols)  # it always runs, so its symbols live on
    carry_out(walker, cx, side, 1)
    return side.results


def _join_sides(cx: RuleContext, selector: _Selector, yes: Visit, no: Visit) -> list[Type]:
    @cache
    def merge(a: Dim, b: Dim) -> Dim | None:
        if not (yes.is_outer(a) and no.is_outer(b)):
            return None
        if a == b or (is_total(a) and no.holds(eq(a, b))):
            return a
        if is_total(b) and yes.holds(eq(a, b)):
            return b
        return None if selector.condition is None or selector.values else cx.choose(selector.condition, a, b)

    @cache  # all results come from one side, so the same two sizes give the same one
    def widen(a: Dim, b: Dim) -> Dim:
        deciding = [] if selector.condition is None else [selector.condition]
        if not (yes.is_outer(a) and no.is_outer(b) and is_total(a) and is_total(b)):
            return cx.derived_from(a, b, *deciding, steering=selector.values)
        size = cx.derived_from(*deciding) if deciding else cx.symbol_for(selector.values)
        return cx.within(size, minimum(a, b), maximum(a, b))

    joined = []
    for a, b in zip(yes.results, no.results, strict=True):
        common = join(a, b, merge, widen)
        if loses_rank(a, common) and loses_rank(b, common):
            cx.notes.append(Note("gave up", RANKS_DIFFER))
        is_outer = all(map(yes.is_outer, a.all_dims())) and all(map(no.is_outer, b.all_dims()))
        joined.append(_with_cases(selector, a, b, common) if is_outer else common)
    return joined


def _with_cases(selector: _Selector, a: Type, b: Type, common: Type) -> Type:
    """Keep both cases beside their join, if that lost a rank, or elements that the sizes decide."""
    if selector.condition is None or not (
        isinstance(a, Tensor) and isinstance(b, Tensor) and isinstance(common, Tensor)
    ):
        return common
    if common.dims is None:
        is_lost = any(side.dims is not None or side.cases for side in (a, b))
    else:
        is_lost = not selector.values and is_fully_known(a) and is_fully_known(b) and not is_fully_known(common)
    if not is_lost or _case_count(a) + _case_count(b) > _MAX_CASES:
        return common
    return common.replace(cases=Cases(selector.condition, a, b))


def _case_count(given: Tensor) -> int:
    return _case_count(given.cases.then) + _case_count(given.cases.otherwise) if given.cases else 1
