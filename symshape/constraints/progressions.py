"""A symbol's valid sizes as a progression, such as the multiples of 32 from 32 to 1024.

Where they are none, take the progression within them that has the most sizes, or the least step if it never ends. Its
step divides the period with which the conditions repeat, and it starts after the last size of its class that fails.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from math import lcm
from typing import Any, NamedTuple

from symshape.constraints.isl_space import Space, solved
from symshape.dims import Dim, Expr, Symbol, all_of, eq, ge, le, symbols_of
from symshape.dims.nodes import FloorDiv, Remainder

_MAX_STEP = 4096
_SIZES_SAMPLED = 8


class Progression(NamedTuple):
    least: int
    greatest: int | None
    step: int
    is_complete: bool = True
    """Whether no other size is valid."""

    def condition_on(self, symbol: Symbol) -> Dim:
        ends = 1 if self.greatest is None else le(symbol, self.greatest)
        return all_of(ge(symbol, self.least), ends, eq(symbol % self.step, self.least % self.step))

    def at_most(self, size: int) -> int:
        """Return the greatest member up to a size, or else the least of all."""
        size = size if self.greatest is None else min(size, self.greatest)
        return self.least + max(size - self.least, 0) // self.step * self.step


def periods_in(dim: Dim) -> Iterator[int]:
    """Yield the periods with which a dim's parts repeat."""
    if isinstance(dim, Expr):
        inner = [period for operand in dim.operands for period in periods_in(operand)]
        if isinstance(dim, FloorDiv | Remainder) and isinstance(divisor := dim.operands[1], int):
            yield divisor * lcm(*inner)
        else:
            yield from inner


def progression_of(symbol: Symbol, conditions: Sequence[Dim]) -> Progression | None:
    """Return sizes for which the other symbols can meet the conditions. None if those are not linear, or never hold."""
    condition = all_of(*conditions)
    others = [other for other in symbols_of([condition]) if other is not symbol]

    def solve(space: Space) -> Progression | None:
        sizes = space.of_first_subject(space.set_of(condition) & space.possible)
        return None if sizes.is_empty() else _best_within(space, symbol, sizes, lcm(*periods_in(condition)))

    return solved([symbol, *others], condition, solve)


def _best_within(space: Space, symbol: Symbol, sizes: Any, period: int) -> Progression:
    def members(progression: Progression) -> Any:
        return space.set_of(progression.condition_on(symbol)) & space.possible

    first = list(_first_sizes(space, symbol, sizes))
    last = _greatest(sizes)
    whole = Progression(first[0], last, first[1] - first[0] if len(first) > 1 else 1)
    if members(whole).is_equal(sizes):
        return whole

    steps = {step for step in range(1, min(period, _MAX_STEP) + 1) if period % step == 0} | {period, whole.step}
    candidates = [Progression(first[-1] if last is None else last, first[-1] if last is None else last, 1, False)]
    for step in sorted(steps):
        for remainder in dict.fromkeys([0, *(size % step for size in first)]):
            within = members(Progression(remainder, None, step)) & sizes
            if within.is_empty():
                continue
            top = _greatest(within)
            failing = members(Progression(remainder, top, step)) - sizes
            last_failing = remainder - step if failing.is_empty() else _greatest(failing)
            if last_failing is not None:
                candidates.append(Progression(last_failing + step, top, step, False))
    return max(candidates, key=_usefulness)


def _usefulness(progression: Progression) -> tuple[bool, int, bool]:
    least, greatest, step, _ = progression
    return greatest is None, -step if greatest is None else (greatest - least) // step, least % step == 0


def _first_sizes(space: Space, symbol: Symbol, sizes: Any) -> Iterator[int]:
    for _ in range(_SIZES_SAMPLED):
        if sizes.is_empty():
            return
        least = sizes.dim_min_val(0).to_python()
        yield least
        sizes &= space.set_of(ge(symbol, least + 1))


def _greatest(sizes: Any) -> int | None:
    greatest = sizes.dim_max_val(0)
    return greatest.to_python() if greatest.is_int() else None
