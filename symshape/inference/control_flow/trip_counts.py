"""How often a loop runs, and what it demands over all of its iterations."""

from __future__ import annotations

from collections.abc import Sequence

from xdsl.ir import SSAValue

from symshape.constraints import Fact, Facts
from symshape.constraints.integer_sets import for_all
from symshape.dims import MAX_SIZE, Dim, Symbol, all_of, eq, ge, lt, maximum, minimum, select, substitute, symbols_of
from symshape.dims.conditions import conjuncts
from symshape.dims.nodes import AtMost, Comparison, Equal, Maximum, NotEqual
from symshape.inference.walk.context import RuleContext

_MAX_LISTED_TRIPS = 64


def trip_count(
    cx: RuleContext,
    index: Symbol,
    limit: Dim | None,
    first: Dim | None,
    goes_on: Dim | None,
    steering: Sequence[SSAValue],
) -> Dim:
    """`first` is tested before the loop, and `goes_on` after each iteration. What is not known is None."""
    most = None if limit is None or limit == MAX_SIZE else cx.simplify(maximum(limit, 0))
    stops = [None] if goes_on is None else [_trips_allowed_by(cx, part, index) for part in conjuncts(goes_on)]
    caps = [cap for cap in (most, *stops) if cap is not None]
    if limit is None or first is None or None in stops or not caps:
        least = minimum(maximum(limit, 0), 1) if first == 1 and limit is not None else 0
        if most is not None and cx.prove(ge(least, most)):
            return least
        return cx.within(cx.symbol_for(steering, "trips"), least, most)
    trips = cx.choose(first, minimum(*caps), 0)
    # A loop that tests the same counter before and after its body needs no case for the first test.
    plain = maximum(minimum(*map(_without_floor_of_one, caps)), 0)
    return cx.simplify(plain) if cx.prove(eq(trips, plain)) else trips


def _without_floor_of_one(cap: Dim) -> Dim:
    return cap.operands[0] if type(cap) is Maximum and cap.operands[1:] == (1,) else cap


def _trips_allowed_by(cx: RuleContext, goes_on: Dim, index: Symbol) -> Dim | None:
    """Return the number of the first iteration after which `goes_on` is false, plus 1.

    The comparison is written as a margin `at_first - step*index`, which is tested against 0.
    """
    if index not in symbols_of([goes_on]):
        return select(goes_on, MAX_SIZE, 1)
    if not isinstance(goes_on, Comparison):
        return None
    margin = goes_on.core - goes_on.limit
    if isinstance(goes_on, AtMost):
        margin = -margin
    at_first = substitute(margin, {index: 0})
    step = at_first - substitute(margin, {index: 1})
    if margin != at_first - step * index:
        return None
    if isinstance(goes_on, Equal):
        return select(eq(at_first, 0), 2, 1) if isinstance(step, int) else None
    if isinstance(goes_on, NotEqual):
        reaches_zero = step in (1, -1) and cx.prove(ge(at_first * step, 0))
        return at_first * step + 1 if reaches_zero else None
    return maximum(at_first // step + 2, 1) if cx.prove(ge(step, 1)) else None


def in_every_iteration(facts: Facts, condition: Dim, index: Symbol, trips: Dim) -> tuple[Dim, bool]:
    """Return what a condition on the index comes to over a loop that is entered, and whether that says all.

    Mostly the first and the last iteration imply those between. If not, a few are listed, or isl removes the index.
    """
    ends = all_of(substitute(condition, {index: 0}), substitute(condition, {index: trips - 1}))
    with facts.scoped():
        if not facts.try_add(Fact(all_of(ends, lt(index, trips)), "bound", None)) or facts.holds(condition):
            return ends, True
    if isinstance(trips, int) and trips <= _MAX_LISTED_TRIPS:
        return all_of(*(substitute(condition, {index: number}) for number in range(trips))), True
    exact = for_all(index, trips, condition)
    return (ends, False) if exact is None else (exact, True)
