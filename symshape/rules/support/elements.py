"""Arithmetic on single elements of small tensors, which is how computed shapes are followed."""

from __future__ import annotations

from symshape import dims
from symshape.dims import Dim, Expr, all_of, ge, le
from symshape.dims.polynomial import terms_of
from symshape.ir import Context
from symshape.ir.contents import Element
from symshape.ir.dtypes import FLOATS, INTEGERS, integer_range
from symshape.rules.support import floats
from symshape.rules.support.ratios import divide_toward_zero
from symshape.rules.support.trial import Trial


def floor_divide(cx: Context, a: Dim, b: Dim) -> Dim:
    cx.require(dims.ne(b, 0), "a divisor cannot be 0")
    return a // b


def truncating_divide(cx: Context, a: Dim, b: Dim) -> Dim:
    cx.require(dims.ne(b, 0), "a divisor cannot be 0")
    return divide_toward_zero(cx, a, b)


def integer_power(a: Dim, b: int) -> Dim | None:
    return dims.polynomial.power(a, b) if 0 <= b <= (63 if isinstance(a, int) else 8) else None


def in_dtype(cx: Context, value: Dim, dtype: str) -> Dim:
    """Return an integer as this dtype holds it. A size is assumed to fit 32 bits, and wraps in fewer."""
    low, high = integer_range(dtype)
    if isinstance(value, int) and low <= value <= high:
        return value
    if isinstance(value, Expr) and high >= 2**31 - 1 and (low < 0 or cx.prove(ge(value, 0))):
        # No real size overflows 64 bits, unless it is added to a constant that stands for "endless".
        if high >= dims.MAX_SIZE and abs(terms_of(value)[1]) < dims.MAX_SIZE // 2:
            return value
        if cx.prove(inside := all_of(le(value, high), ge(value, low))):
            return value
        if high < dims.MAX_SIZE and not cx.prove(dims.negate(inside)) and cx.may_assume(inside, "exact-cast"):
            return value
    if isinstance(cx, Trial):  # the ends of a range would no longer bound what lies between them
        cx.require(all_of(le(value, high), ge(value, low)))
        return value
    return (value - low) % (high - low + 1) + low


def convert(cx: Context, element: Element, dtype: str) -> Element:
    """Return an element as a cast to this dtype leaves it."""
    if isinstance(element, int | Expr):
        if dtype in INTEGERS:
            return in_dtype(cx, element, dtype)
        return dims.conditions.truth(element) if dtype == "bool" else floats.from_size(element, dtype)
    if dtype in FLOATS:
        return floats.apply(cx, "cast", dtype, element)
    if dtype == "bool":
        return floats.as_whole(cx, floats.apply(cx, "not_equal", "float64", element, 0.0))
    if dtype not in INTEGERS or (whole := floats.rounded(cx, "trunc", element)) is None:
        return None
    low, high = integer_range(dtype)
    if isinstance(whole, int) and not low <= whole <= high:
        return None
    return in_dtype(cx, whole, dtype)
