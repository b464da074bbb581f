"""Following a short loop one iteration at a time, which resolves sizes that have no formula in the iteration."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial

from symshape.constraints import Fact
from symshape.dims import Dim
from symshape.inference.control_flow.induction import Body
from symshape.inference.control_flow.regions import Checkpoint, next_condition, visit
from symshape.inference.walk.records import Failure
from symshape.inference.walk.walker import Walker
from symshape.ir import Type

_MAX_TRIPS = 32
_MAX_REGIONS_ENTERED = 1_000
"""Past this much work on regions no loop is unrolled, as nested ones would multiply it."""


@dataclass
class Unrolled:
    carried: Sequence[Type | None]
    """The last carried types, with None for those that mean nothing outside the loop."""
    trips: int = 0
    facts: list[Fact] = field(default_factory=list)
    failures: list[Failure] = field(default_factory=list)
    unchecked: list[object] = field(default_factory=list)
    """The sources of the demands that mean nothing outside."""


def short_limit(walker: Walker, limit: Dim | None, condition: Dim | None) -> int | None:
    """Return the most trips of a loop, if they are few enough to follow and its first condition is decided."""
    most = limit if condition == 1 else None
    if condition == 0:
        most = 0
    if isinstance(most, int) and most <= _MAX_TRIPS and walker.regions_entered < _MAX_REGIONS_ENTERED:
        return most
    return None


def unroll(walker: Walker, limit: int, initial: Sequence[Type], body: Body) -> Unrolled | None:
    """Return None unless it is known after each iteration whether another follows.

    This leaves the body with the last iteration's types, so it must be inferred once more for all of them.
    """
    start = Checkpoint(walker)
    found = Unrolled(initial)
    carried = initial
    goes_on: Dim | None = 1
    while found.trips < limit and goes_on == 1 and not found.failures:
        inner = visit(walker, 1, partial(body, found.trips, carried), start.symbol_count)
        goes_on = next_condition(inner)
        carried = inner.results[1 : 1 + len(initial)]
        found.carried = [given if all(map(inner.is_outer, given.all_dims())) else None for given in carried]
        for fact in inner.facts:
            if inner.is_outer(fact.condition):
                found.facts.append(fact)
            elif fact.kind == "required":
                found.unchecked.append(fact.source)
        found.failures += inner.failures
        found.trips += 1
    start.restore()
    return found if found.trips >= limit or goes_on == 0 or found.failures else None
