"""Two questions for isl whose answer is a formula: "for all" and "which sizes"."""

from __future__ import annotations

from typing import Any

from symshape.constraints.isl_space import Space, solved
from symshape.dims import Dim, Symbol, all_of, any_of, eq, ge, le, negate
from symshape.dims.nodes import memoised


@memoised
def for_all(index: Symbol, count: Dim, condition: Dim) -> Dim | None:
    """Return a condition without `index` that says that `condition` holds for each index below `count`."""
    counterexample = all_of(le(index, count - 1), negate(condition))

    def solve(space: Space) -> Dim:
        failing = space.set_of(counterexample) & space.possible
        return negate(space.condition_of(space.without_subject(failing)))

    return solved([index], counterexample, solve)


@memoised
def plainest(symbol: Symbol, condition: Dim, given: Dim) -> Dim | None:
    """Restate a condition on one symbol where `given` holds: as a range and a step, or else as a few such pieces."""
    both = all_of(condition, given)

    def solve(space: Space) -> Dim:
        sizes = (space.set_of(both) & space.possible).coalesce()
        progression = _progression_through(space, symbol, sizes)
        if (space.set_of(progression) & space.possible).is_equal(sizes):
            return progression
        return space.condition_of(sizes, given)

    return solved([symbol], both, solve)


def _progression_through(space: Space, symbol: Symbol, sizes: Any) -> Dim:
    """Return the range from the least size to the greatest, in steps from the first size to the second."""
    if sizes.is_empty():
        return 0
    first = sizes.dim_min_val(0).to_python()
    others = sizes & space.set_of(ge(symbol, first + 1))
    if others.is_empty():
        return eq(symbol, first)
    step = others.dim_min_val(0).to_python() - first
    last = sizes.dim_max_val(0)
    if last.is_int() and last.to_python() == first + step and step > 1:  # `n == 3 or n == 7` is clearer as it is
        return any_of(eq(symbol, first), eq(symbol, first + step))
    starts = ge(symbol, first) if first >= step else 1
    ends = le(symbol, last.to_python()) if last.is_int() else 1
    return all_of(eq(symbol % step, first % step), starts, ends)
