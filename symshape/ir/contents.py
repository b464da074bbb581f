"""What can be known of a tensor's elements."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from symshape.dims import Dim, Expr

DimMap = Callable[[Dim], Dim]
Pair: TypeAlias = tuple[Dim, Dim]


class Ratio(NamedTuple):
    """A float that was computed from sizes, as exact arithmetic gives it. The denominator is positive."""

    numerator: Dim
    denominator: Dim
    exact_if: Dim
    """That the sizes fitted the float. It is assumed only once the ratio decides a size."""
    rounding: Rounding | None = None
    """How the float came about, if it may differ from the fraction."""


class Rounding(NamedTuple):
    """A float operation that may have rounded, or whose operands may have."""

    operation: str
    dtype: str
    operands: tuple[Ratio | float, ...]
    is_harmless: bool = False
    """The float and the fraction are the same whole number, or lie between the same two."""


Element: TypeAlias = Dim | float | Ratio | None
"""A bool is a condition, and None is an element that is not known."""


class Progression(NamedTuple):
    """Integers that follow `start + sum(step * index)`, with a step for each axis, as `arange` and its kin do."""

    start: Dim
    steps: tuple[Dim, ...]
    exact_if: Dim = 1
    """That they fitted each dtype on their way. It is assumed only once the pattern decides something."""

    @property
    def is_constant(self) -> bool:
        return all(step == 0 for step in self.steps)


class Extremes(NamedTuple):
    """The range of a tensor's elements. It says nothing where the tensor is empty."""

    bounds: Pair
    """No element lies below the first, or above the second."""
    attained: Pair | None = None
    """The least and the greatest of the elements that are sure to occur."""
    ends: Pair | None = None
    """The first element and the last."""
    exact_if: Dim = 1


class Columns(NamedTuple):
    """A range for each position along the last axis, as tuples of indices need."""

    ranges: tuple[Extremes | None, ...]


Pattern: TypeAlias = Progression | Extremes | Columns


def progression_in(array: NDArray[Any]) -> Progression | None:
    """Return the progression that an array of integers or dims follows. It must not be empty."""
    steps = []
    for axis in range(array.ndim):
        along = array.swapaxes(0, axis)
        differences = (along[1:] - along[:-1]).ravel()
        if (differences != differences[:1]).any():
            return None
        steps.append(differences.item(0) if differences.size else 0)
    return Progression(array.item(0), tuple(steps))


def pattern_in(array: NDArray[Any]) -> Pattern:
    """Return the pattern of an array of integers that is not empty."""
    bounds = int(array.min()), int(array.max())
    differences_fit = bounds[1] - bounds[0] <= np.iinfo(array.dtype).max
    found = progression_in(array) if differences_fit else None
    return found or Extremes(bounds, bounds, (array.item(0), array.item(-1)))


def map_element(element: Element, change: DimMap) -> Element:
    if isinstance(element, Ratio):
        return _map_ratio(element, change)
    return change(element) if isinstance(element, Expr) else element


def _map_ratio(ratio: Ratio, change: DimMap) -> Ratio:
    rounding = ratio.rounding
    if rounding is not None:
        operands = (_map_ratio(x, change) if isinstance(x, Ratio) else x for x in rounding.operands)
        rounding = rounding._replace(operands=tuple(operands))
    return Ratio(change(ratio.numerator), change(ratio.denominator), change(ratio.exact_if), rounding)


def map_pattern(pattern: Pattern, change: DimMap) -> Pattern:
    def pair(of: Pair) -> Pair:
        return change(of[0]), change(of[1])

    def extremes(of: Extremes) -> Extremes:
        attained = of.attained and pair(of.attained)
        return Extremes(pair(of.bounds), attained, of.ends and pair(of.ends), change(of.exact_if))

    if isinstance(pattern, Progression):
        return Progression(change(pattern.start), tuple(map(change, pattern.steps)), change(pattern.exact_if))
    if isinstance(pattern, Columns):
        return Columns(tuple(column and extremes(column) for column in pattern.ranges))
    return extremes(pattern)
