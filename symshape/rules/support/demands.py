"""Demands on every element of an operand, such as that indices lie on an axis."""

from __future__ import annotations

from collections.abc import Callable

from symshape.dims import Dim, Expr, all_of, any_of, eq, ge, gt, implies, le, lt, ne
from symshape.dims.conditions import conjuncts
from symshape.ir import Context, Shape, Tensor
from symshape.ir.contents import Extremes
from symshape.rules.support.patterns import value_range
from symshape.rules.support.trial import Trial

Test = Callable[[Dim, Dim], Dim]
"""Given a least and a greatest value, returns the condition that all values between them are allowed."""


def require_elements(cx: Context, x: Tensor, allows: Test, what: str) -> None:
    """Demand a test of every element. `what` says what it is for, and has `{}` for the elements."""
    if x.contents is None:
        require_range(cx, x, value_range(cx, x), x.dims or (), allows, what)
        return
    for element in dict.fromkeys(x.contents):
        if not isinstance(element, int | Expr):
            _say_unchecked(cx, x, what)
        elif (allowed := allows(element, element)) != 1:
            cx.require(allowed, what.format(f" {element}"))


def require_range(cx: Context, x: Tensor, known: Extremes | None, shape: Shape, allows: Test, what: str) -> None:
    """Demand a test of some of the elements of `x`, which have this range and this shape.

    The elements that are sure to occur make the demand. It is the whole demand if the bounds then pass the test too.
    """
    if 0 in shape:
        return
    if known is None:
        _say_unchecked(cx, x, what)
        return
    trial = Trial(cx, shape)
    is_of_use = known.attained is not None or trial.prove(allows(*known.bounds))
    if not is_of_use or not cx.may_assume(known.exact_if, "exact-cast"):
        _say_unchecked(cx, x, what)
        return
    if known.attained is not None:
        low, high = known.attained
        parts = conjuncts(all_of(allows(low, low), allows(high, high)))
        allowed = all_of(*(part for part in parts if not trial.prove(part)))
        if allowed != 1:
            values = f" {low}" if low == high else f" {low} to {high}"
            cx.require(_unless_empty(cx, shape, allowed), what.format(values))
    if not trial.prove(allows(*known.bounds)):
        _say_unchecked(cx, x, what)


def _say_unchecked(cx: Context, x: Tensor, what: str) -> None:
    cx.unchecked(f"{what.format('')}, but not all elements are known", unless_data=x)


def _unless_empty(cx: Context, shape: Shape, condition: Dim) -> Dim:
    """A demand stands for an empty batch, but not for a tensor that is empty in another way."""
    lengths = [length for length in shape if length != 1]
    has_batch = len(lengths) > 1 and isinstance(shape[0], Expr)
    empties = [eq(length, 0) for length in lengths[has_batch:]]
    return any_of(condition, *(empty for empty in empties if not cx.prove(implies(empty, condition))))


def between(least: Dim, greatest: Dim) -> Test:
    return lambda low, high: all_of(ge(low, least), le(high, greatest))


def on_axis(size: Dim, *, from_end: bool = True) -> tuple[Test, str]:
    """Return the test of indices, and its words. With `from_end`, negative ones count from the end."""
    return between(-size if from_end else 0, size - 1), f"the indices{{}} must lie on an axis of size {size}"


def require_indices(cx: Context, indices: Tensor, size: Dim) -> None:
    require_elements(cx, indices, *on_axis(size))


def require_positions(cx: Context, positions: Tensor, size: Dim) -> None:
    """Like `require_indices`, but none may be negative."""
    require_elements(cx, positions, *on_axis(size, from_end=False))


def require_between(cx: Context, x: Tensor | None, least: Dim, greatest: Dim, what: str) -> None:
    """Demand a range of the elements of an operand, if it is there. `what` names them: "the lengths"."""
    if x is not None:
        require_elements(cx, x, between(least, greatest), f"{what}{{}} must lie between {least} and {greatest}")


def without_zero(low: Dim, high: Dim) -> Dim:
    return ne(low, 0) if low == high else any_of(gt(low, 0), lt(high, 0))
