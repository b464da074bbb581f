"""What can be known of a tensor's elements."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple, TypeAlias

from symshape.dims import Dim, Expr

DimMap = Callable[[Dim], Dim]


class Ratio(NamedTuple):
    """A float that was computed from sizes, held exactly. The denominator is positive."""

    numerator: Dim
    denominator: Dim
    exact_if: Dim
    """That the sizes fitted the float. It is assumed only once the ratio decides a size."""


Element: TypeAlias = Dim | float | Ratio | None
"""A bool is a condition, and None is an element that is not known."""


class Progression(NamedTuple):
    """Integers that follow `start + sum(step * index)`, with a step for each axis, as `arange` and its kin do."""

    start: Dim
    steps: tuple[Dim, ...]


class Extremes(NamedTuple):
    """The least and greatest integer, both of which occur unless the tensor is empty.

    There is one pair for the whole tensor, or one for each position along its last axis.
    """

    columns: tuple[tuple[Dim, Dim] | None, ...]


Pattern: TypeAlias = Progression | Extremes


def map_element(element: Element, change: DimMap) -> Element:
    if isinstance(element, Ratio):
        return Ratio(*map(change, element))
    return change(element) if isinstance(element, Expr) else element


def map_pattern(pattern: Pattern, change: DimMap) -> Pattern:
    if isinstance(pattern, Progression):
        return Progression(change(pattern.start), tuple(map(change, pattern.steps)))
    return Extremes(tuple(column and (change(column[0]), change(column[1])) for column in pattern.columns))
