"""Demands on every element of an operand, such as that indices lie on an axis."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from symshape.dims import Dim, Expr, all_of, any_of, eq, ge, gt, implies, le, lt, ne
from symshape.ir import Context, Shape, Tensor
from symshape.ir.contents import Extremes
from symshape.rules.support.patterns import value_range
from symshape.rules.support.trial import Trial


class Test(NamedTuple):
    """What an op asks of each element."""

    allows: Callable[[Dim, Dim], Dim]
    """Given a least and a greatest value, returns the condition that all values between them pass."""
    what: str
    """What it is for, with `{}` where the elements are named."""
    has_gaps: bool = False
    """Two values may pass though one between them does not."""


def between(least: Dim, greatest: Dim, what: str) -> Test:
    return Test(lambda low, high: all_of(ge(low, least), le(high, greatest)), what)


def on_axis(size: Dim, *, from_end: bool = True) -> Test:
    """Return the test of indices. With `from_end`, negative ones count from the end."""
    return between(-size if from_end else 0, size - 1, f"the indices{{}} must lie on an axis of size {size}")


def without_zero(what: str) -> Test:
    def allows(low: Dim, high: Dim) -> Dim:
        return ne(low, 0) if low == high else any_of(gt(low, 0), lt(high, 0))

    return Test(allows, f"{what}{{}} cannot be 0", has_gaps=True)


def require_elements(cx: Context, x: Tensor, test: Test) -> None:
    if x.contents is None:
        require_range(cx, x, value_range(cx, x), x.dims or (), test)
        return
    for element in dict.fromkeys(x.contents):
        if not isinstance(element, int | Expr):
            _say_unchecked(cx, x, test)
        elif (allowed := test.allows(element, element)) != 1:
            cx.require(allowed, test.what.format(f" {element}"))


def require_between(cx: Context, x: Tensor | None, least: Dim, greatest: Dim, what: str) -> None:
    """Demand a range of the elements of an operand, if it is there. `what` names them: "the lengths"."""
    if x is not None:
        require_elements(cx, x, between(least, greatest, f"{what}{{}} must lie between {least} and {greatest}"))


def require_range(cx: Context, x: Tensor, known: Extremes | None, shape: Shape, test: Test) -> None:
    """Demand a test of some of the elements of `x`, which have this range and this shape.

    The elements that are sure to occur make the demand. It is the whole demand if the bounds then pass the test too.
    """
    if 0 in shape:
        return
    is_of_use = known is not None and (known.attained or _bounds_pass(cx, known, shape, test))
    if known is None or not is_of_use or not cx.may_assume(known.exact_if, "exact-cast"):
        _say_unchecked(cx, x, test)
        return
    if known.attained is None:
        return
    low, high = known.attained
    allowed = all_of(test.allows(low, low), test.allows(high, high)) if test.has_gaps else test.allows(low, high)
    if allowed != 1:
        values = f" {low}" if low == high else f" {low} to {high}"
        cx.require(_unless_empty(cx, shape, allowed), test.what.format(values))
    if allowed != test.allows(*known.bounds) and not _bounds_pass(cx, known, shape, test):
        _say_unchecked(cx, x, test)


def _bounds_pass(cx: Context, known: Extremes, shape: Shape, test: Test) -> bool:
    return Trial(cx, shape).prove(test.allows(*known.bounds))


def _say_unchecked(cx: Context, x: Tensor, test: Test) -> None:
    cx.unchecked(f"{test.what.format('')}, but not all elements are known", unless_data=x)


def _unless_empty(cx: Context, shape: Shape, condition: Dim) -> Dim:
    """A demand stands for an empty batch, but not for a tensor that is empty in another way."""
    lengths = [length for length in shape if length != 1]
    has_batch = len(lengths) > 1 and isinstance(shape[0], Expr)
    empties = [eq(length, 0) for length in lengths[has_batch:]]
    return any_of(condition, *(empty for empty in empties if not cx.prove(implies(empty, condition))))
