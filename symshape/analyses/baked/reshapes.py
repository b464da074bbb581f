"""What a reshape's constant target stood for.

Lay the operand's axes and the result's side by side, each as the span of element counts that lie before its start and
its end. A symbolic factor of an operand's axis belongs to a result axis whose span meets that axis's, and whose size it
divides. A factor that was frozen at 1 has an empty span, so it may also have merged into either neighbour. And since
moving an axis of size 1 moves no element, an optimiser may have dropped a transpose before the reshape.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import accumulate, islice, product
from math import prod
from operator import mul
from typing import NamedTuple

from symshape import dims
from symshape.analyses.baked.freezing import Freezing
from symshape.dims import Dim, Expr
from symshape.dims.polynomial import exact_quotient, factorise, factors_of, split_core
from symshape.ir import Shape

_MAX_READINGS = 6


class Reshaped(NamedTuple):
    result: Shape
    order: tuple[int, ...] | None = None
    """The transpose that comes first."""


def readings_of_target(freezing: Freezing, old: Shape, new: Sequence[int]) -> list[Reshaped]:
    """Return what a reshape to the frozen shape `new` may stand for, the likeliest first."""
    plain = [Reshaped(result) for result in _results(freezing, old, new)]
    for axis, size in enumerate(old):
        if plain and freezing.varies(size) and freezing.value(size) == 1 and size not in plain[0].result:
            moved = list(_with_axis_moved(freezing, old, axis, new))
            on_its_own = [reading for reading in moved if size in reading.result]
            is_among_features = len(new) > 1 and exact_quotient(plain[0].result[-1], size) is not None
            to_front = [reading for reading in moved if reading.order and reading.order[0] == axis]
            likelier = on_its_own[:1] or (to_front if is_among_features else [])
            return list(dict.fromkeys([*likelier, *plain, *to_front]))
    return plain


def _with_axis_moved(freezing: Freezing, old: Shape, axis: int, new: Sequence[int]) -> Iterator[Reshaped]:
    others = [other for other in range(len(old)) if other != axis]
    for place in others:
        order = (*others[:place], axis, *others[place:])
        for result in _results(freezing, tuple(old[source] for source in order), new)[:1]:
            yield Reshaped(result, order)


def _results(freezing: Freezing, old: Shape, new: Sequence[int]) -> list[Shape]:
    frozen = [freezing.value(size) or 0 for size in old]
    if 0 in frozen or 0 in new:
        return []
    old_ends = [1, *accumulate(frozen, mul)]
    new_ends = [1, *accumulate(new, mul)]
    factors: list[tuple[Expr, int]] = []
    places = []
    for axis, size in enumerate(old):
        for factor in _symbolic_factors(size):
            value = freezing.value(factor) or 0
            factors.append((factor, value))
            places.append(_places(value, axis, old_ends, new, new_ends))
    readings = (_placed(new, factors, chosen) for chosen in islice(product(*places), 256))
    return list(islice(dict.fromkeys(reading for reading in readings if reading is not None), _MAX_READINGS))


def _symbolic_factors(size: Dim) -> Iterator[Expr]:
    for factor in factorise(size):
        if isinstance(factor, Expr):
            _, core, constant = split_core(factor)
            yield from [factor] if constant else factors_of(core)


def _places(value: int, axis: int, old_ends: list[int], new: Sequence[int], new_ends: list[int]) -> list[int]:
    start, end = old_ends[axis : axis + 2]

    def meets(other: int) -> bool:
        overlap = min(end, new_ends[other + 1]) - max(start, new_ends[other])
        return overlap > 0 or (overlap == 0 and value == 1)

    # Among several axes of size 1 in a row, keep the place in the row.
    usual = next((other for other in range(len(new)) if new_ends[other] == start), 0) + axis - old_ends.index(start)

    def unlikeliness(other: int) -> tuple[bool, bool, bool, int]:
        is_features = other == len(new) - 1 and other > 0
        return new[other] != value, is_features, new_ends[other] < start, abs(other - usual)

    return sorted((other for other, size in enumerate(new) if size % value == 0 and meets(other)), key=unlikeliness)


def _placed(new: Sequence[int], factors: Sequence[tuple[Expr, int]], places: Sequence[int]) -> Shape | None:
    sizes: list[Dim] = []
    for axis, size in enumerate(new):
        own = [factor for factor, place in zip(factors, places, strict=True) if place == axis]
        rest, remainder = divmod(size, prod(value for _, value in own))
        if remainder:
            return None
        sizes.append(rest * dims.product(factor for factor, _ in own))
    return tuple(sizes)
