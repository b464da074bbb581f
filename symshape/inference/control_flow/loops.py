"""Inferring a loop.

Induction gives the carried types as formulas in the iteration's number, and the trip count turns those into results.
The body's demands come out for all iterations at once. A loop with a few fixed trips is also followed one iteration at
a time, where that may show more.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from xdsl.ir import SSAValue

from symshape.constraints import Fact, SymbolInfo
from symshape.dims import MAX_SIZE, Dim, Expr, all_of, eq, ge, implies, lt, substitute, symbols_of
from symshape.inference.control_flow.induction import Body, Induction
from symshape.inference.control_flow.joins import join
from symshape.inference.control_flow.regions import (
    Checkpoint,
    Visit,
    carry_out,
    condition_in,
    leave_unchecked,
    next_condition,
    rule_out,
    scalar,
)
from symshape.inference.control_flow.trip_counts import in_every_iteration, trip_count
from symshape.inference.control_flow.unrolling import Unrolled, short_limit, unroll
from symshape.inference.walk.context import RuleContext
from symshape.inference.walk.records import Trips
from symshape.inference.walk.walker import Walker
from symshape.ir import Tensor, Type
from symshape.ir.structure import LoopOp, yielded

_ONLY_AT_THE_ENDS = "its demand was followed only in the loop's first and last iteration"


class Header(NamedTuple):
    """What starts and stops a loop. A limit or a first condition that is not known is None."""

    limit: Dim | None
    condition: Dim | None
    steering: Sequence[SSAValue]
    """The values that hold these two, and the condition that the body yields."""


def infer_loop(walker: Walker, op: LoopOp, cx: RuleContext, operands: list[Type]) -> Sequence[Type]:
    """Return the last carried types, then the stacks."""
    given_limit, given_condition, *initial = operands
    block = op.body.block

    def body(index: Dim, carried: Sequence[Type]) -> Sequence[Type]:
        return walker.run_block(block, [Tensor("int64", (), [index]), *carried])

    limit = scalar(cx, given_limit, "the limit")
    for formula in cx.elements.formulas(op.limit)[:1] if limit is None else ():
        if isinstance(formula, int | Expr):
            limit = cx.at_least_zero(formula, [op.limit], "trips")
    header = Header(limit, condition_in(cx, given_condition), [op.limit, op.condition, *yielded(block)[:1]])

    cx.is_cacheable = False
    induction, inner, unrolled = _settle(walker, cx, header, initial, body)
    if induction.has_lost_a_rank:
        cx.give_up(None, "a carried value's rank changes, or is lost")
    loop = _SettledLoop(walker, cx, header, induction, inner)
    trips = loop.carry_out(unrolled)
    cx.trips = Trips(trips, induction.index)
    exact = [None] * len(initial) if unrolled is None else unrolled.carried
    last = [known or loop.at_the_end(guess, trips) for guess, known in zip(induction.guesses, exact, strict=True)]
    return last + [loop.stack(item, trips) for item in inner.results[1 + len(initial) :]]


def _settle(
    walker: Walker, cx: RuleContext, header: Header, initial: Sequence[Type], body: Body
) -> tuple[Induction, Visit, Unrolled | None]:
    first_symbol = len(walker.symbols)
    index = walker.symbols.fresh("iteration", SymbolInfo("data", cx.op, counts_iterations=True))
    given = 1 if header.condition is None else header.condition
    if header.limit is not None and header.limit != MAX_SIZE:
        given = all_of(given, lt(index, header.limit))
    start = Checkpoint(walker)
    induction = Induction(walker, cx, index, first_symbol, header.steering, initial)
    inner = induction.settle(given, body)

    # Knowing that `i < n` in the body may settle a dim that was given up, and so may following each iteration.
    # It may also show that a narrow counter fits its dtype.
    assumed = symbols_of(fact.condition for fact in inner.facts if fact.kind == "assumed")
    running = induction.previous_test(inner, header.condition) if induction.has_widened or index in assumed else 1
    few_trips = None
    if induction.may_gain_from_unrolling(inner, initial):
        few_trips = short_limit(walker, header.limit, header.condition)
    if running == 1 and few_trips is None:
        return induction, inner, None
    start.restore()
    unrolled = None if few_trips is None else unroll(walker, few_trips, initial, body)
    induction = Induction(walker, cx, index, first_symbol, header.steering, initial)
    return induction, induction.settle(all_of(given, running), body), unrolled


@dataclass
class _SettledLoop:
    walker: Walker
    cx: RuleContext
    header: Header
    induction: Induction
    inner: Visit

    def carry_out(self, unrolled: Unrolled | None) -> Dim:
        """State the loop's demands outside it, and return its trip count."""
        if self.inner.failures and self.induction.rounds == 1:
            rule_out(self.walker, self.cx, self.inner, self._entered())
            return 0
        if unrolled is not None:
            inner_bounds = [
                f for f in self.inner.facts if f.kind != "required" and not self.inner.is_outer(f.condition)
            ]
            carry_out(self.walker, self.cx, self.inner, 1, unrolled.facts + inner_bounds)
            for source in unrolled.unchecked:
                leave_unchecked(self.cx, source, "its demand is on a size that exists only inside a region")
            self.walker.failures += unrolled.failures
            return unrolled.trips
        self.walker.failures_if_reached += self.inner.failures
        for failure in self.inner.failures:
            leave_unchecked(self.cx, failure.source, "it fails in some iterations after the first")
        trips = self._trip_count()
        carry_out(self.walker, self.cx, self.inner, ge(trips, 1), list(self._over_all_iterations(trips)))
        return trips

    def _entered(self) -> Dim | None:
        limit, condition, _ = self.header
        if limit is None or condition is None:
            return None
        return self.cx.simplify(all_of(condition, ge(limit, 1)))

    def _trip_count(self) -> Dim:
        index = self.induction.index
        goes_on = next_condition(self.inner)
        if goes_on is not None and not self.inner.is_outer(goes_on, but_for=index):
            goes_on = None
        limit, condition, steering = self.header
        return trip_count(self.cx, index, limit, condition, goes_on, steering)

    def _over_all_iterations(self, trips: Dim) -> Iterator[Fact]:
        """The trip count may be a symbol that is younger than the body's, and yet it lives outside."""
        index = self.induction.index
        self.inner.also_outer = frozenset(symbols_of([trips]))
        for fact in self.inner.facts:
            varies = index in symbols_of([fact.condition]) and self.inner.is_outer(fact.condition, but_for=index)
            if fact.kind == "required" and varies:
                yield fact._replace(condition=self._throughout(fact.condition, trips, fact.source))
            else:
                yield fact

    def _throughout(self, condition: Dim, trips: Dim, source: object) -> Dim:
        demand, is_exact = in_every_iteration(self.walker.facts, condition, self.induction.index, trips)
        if not is_exact:
            leave_unchecked(self.cx, source, _ONLY_AT_THE_ENDS)
        return demand

    def at_the_end(self, guess: Type, trips: Dim) -> Type:
        index = self.induction.index

        def last_size(size: Dim, _same: Dim) -> Dim | None:
            if not self.inner.is_outer(size, but_for=index):
                return None
            return self.cx.simplify(substitute(size, {index: trips}))

        return join(guess, guess, last_size, self.cx.derived_from)

    def stack(self, item: Type, trips: Dim) -> Tensor:
        if not isinstance(item, Tensor):
            self.cx.fail(f"it cannot stack a {item}")
        if item.dims is None:
            self.cx.unchecked("the values that it stacks must have one shape, and their rank is unknown")
            return Tensor(item.dtype)
        return Tensor(item.dtype, [trips, *(self._stacked_size(size, trips) for size in item.dims)])

    def _stacked_size(self, size: Dim, trips: Dim) -> Dim:
        """Stacked items must agree, so the first iteration's size is everyone's."""
        index = self.induction.index
        if self.inner.is_outer(size):
            return size
        if not self.inner.is_outer(size, but_for=index):
            self.cx.unchecked("the values that it stacks must have one shape, which exists only inside it")
            return self.cx.derived_from(size)
        first = substitute(size, {index: 0})
        agreeing = self._throughout(eq(size, first), trips, self.cx.op)
        self.cx.agree(implies(ge(trips, 2), agreeing), "the stacked size {} must be the same in every iteration", size)
        return self.cx.simplify(first)
