"""Arithmetic on single elements of small tensors, which is how computed shapes are followed."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable
from functools import partial

import numpy as np

from symshape import dims
from symshape.dims import Dim, Expr, all_of, eq, ge, le
from symshape.dims.polynomial import content, factors_of, terms_of
from symshape.ir import Context
from symshape.ir.contents import Element, Ratio
from symshape.ir.dtypes import FLOATS, INTEGERS, integer_range, numpy_dtype
from symshape.rules.support.trial import Trial

Division = Callable[[Context, Dim, Dim], Dim]

_EXACT_UP_TO = {"float64": 2**53, "float32": 2**24, "float16": 2**11, "bfloat16": 2**8}
"""The floats that are followed, each with the size up to which it holds every integer."""


def as_ratio(element: Element) -> Ratio | None:
    if isinstance(element, float):
        if not math.isfinite(element):
            return None
        numerator, denominator = element.as_integer_ratio()
        return Ratio(numerator, denominator, 1)
    return element if element is None or isinstance(element, Ratio) else Ratio(element, 1, 1)


def _ratio(numerator: Dim, denominator: Dim, *parts: Ratio) -> Ratio:
    common = content(numerator, denominator) or 1
    return Ratio(numerator // common, denominator // common, all_of(*(part.exact_if for part in parts)))


def add_ratios(_cx: Context, a: Ratio, b: Ratio) -> Ratio:
    return _ratio(a.numerator * b.denominator + b.numerator * a.denominator, a.denominator * b.denominator, a, b)


def subtract_ratios(cx: Context, a: Ratio, b: Ratio) -> Ratio:
    return add_ratios(cx, a, b._replace(numerator=-b.numerator))


def multiply_ratios(_cx: Context, a: Ratio, b: Ratio) -> Ratio:
    return _ratio(a.numerator * b.numerator, a.denominator * b.denominator, a, b)


def divide_ratios(cx: Context, a: Ratio, b: Ratio) -> Ratio | None:
    """A divisor that may be 0 gives an infinity or a NaN, which is no size: `exact_if` rules that out."""
    for sign in (1, -1):
        if b.numerator != 0 and cx.prove(ge(sign * b.numerator, 0)):
            nonzero = b._replace(exact_if=all_of(b.exact_if, dims.ne(b.numerator, 0)))
            return _ratio(sign * a.numerator * b.denominator, sign * a.denominator * b.numerator, a, nonzero)
    return None


def ratio_remainder(divide: Division) -> Callable[[Context, Ratio, Ratio], Ratio | None]:
    """Lift a remainder to ratios. A float may be divided by 0, so the divisor must be known not to be."""

    def remainder(cx: Context, a: Ratio, b: Ratio) -> Ratio | None:
        if not cx.prove(dims.ne(b.numerator, 0)):
            return None
        rest = remainder_of(divide)(cx, a.numerator * b.denominator, b.numerator * a.denominator)
        return _ratio(rest, a.denominator * b.denominator, a, b)

    return remainder


def square_root(cx: Context, ratio: Ratio) -> Ratio | None:
    """The root of a perfect square, which is how vision models find a grid's side from its area."""
    top, bottom = _exact_root(cx, ratio.numerator), _exact_root(cx, ratio.denominator)
    return None if top is None or bottom is None else Ratio(top, bottom, ratio.exact_if)


def _exact_root(cx: Context, square: Dim) -> Dim | None:
    """Guess the root from the terms that are squares, as `n**2` and `4` are in `(n - 2)**2`, and check it."""
    terms, constant = terms_of(square)
    symbolic: Dim = 0
    for monomial, coefficient in terms.items():
        half = dims.product(factors_of(monomial)[::2])
        if coefficient > 0 and half * half == monomial:
            symbolic += math.isqrt(coefficient) * half
    for root in (symbolic + sign * math.isqrt(abs(constant)) for sign in (1, -1)):
        if root * root == square:
            return cx.simplify(dims.maximum(root, -root))
    return None


def choose_ratio(cx: Context, condition: Dim, a: Ratio, b: Ratio) -> Ratio:
    """Only the ratio that is chosen needs to be exact."""
    chosen = on_numerators(partial(cx.choose, condition))(cx, a, b)
    return chosen._replace(exact_if=all_of(dims.implies(condition, a.exact_if), dims.any_of(condition, b.exact_if)))


def on_numerators(choose: Callable[[Dim, Dim], Dim]) -> Callable[[Context, Ratio, Ratio], Ratio]:
    """Lift an operation that commutes with scaling, such as `minimum`, to ratios."""
    return lambda _cx, a, b: _ratio(
        choose(a.numerator * b.denominator, b.numerator * a.denominator), a.denominator * b.denominator, a, b
    )


def rounded(ratio: Ratio, divide: Callable[[Dim, Dim], Dim]) -> Ratio:
    return Ratio(divide(ratio.numerator, ratio.denominator), 1, ratio.exact_if)


def divide_to_even(a: Dim, b: Dim) -> Dim:
    up = (2 * a + b) // (2 * b)
    return dims.select(eq((2 * a + b) % (2 * b), 0), up - up % 2, up)


def as_size(cx: Context, ratio: Ratio, divide: Callable[[Dim, Dim], Dim]) -> Dim:
    """Round a float to an integer that may decide a shape."""
    cx.assume(ratio.exact_if, "exact-cast")
    return cx.simplify(divide(ratio.numerator, ratio.denominator))


def fits(size: Dim, dtype: str) -> Dim:
    """Return the condition that a float of this dtype holds the size exactly."""
    if dtype not in _EXACT_UP_TO:
        return 0
    return all_of(le(size, _EXACT_UP_TO[dtype]), ge(size, -_EXACT_UP_TO[dtype]))


def whole_number(cx: Context, element: Element, dtype: str) -> Dim | None:
    """Return a float as an integer, if it is one."""
    ratio = as_ratio(element)
    if ratio is None or ratio.denominator != 1:
        return None
    exact_if = all_of(ratio.exact_if, fits(ratio.numerator, dtype)) if isinstance(element, Ratio) else 1
    return ratio.numerator if cx.may_assume(exact_if, "exact-cast") else None


def floor_divide(cx: Context, a: Dim, b: Dim) -> Dim:
    cx.require(dims.ne(b, 0), "a divisor cannot be 0")
    return a // b


def truncating_divide(cx: Context, a: Dim, b: Dim) -> Dim:
    floor = floor_divide(cx, a, b)
    a_sign, b_sign = (1 if cx.prove(ge(x, 0)) else -1 if cx.prove(le(x, 0)) else None for x in (a, b))
    if a_sign and b_sign:
        return floor if a_sign == b_sign else -(-a // b)
    return cx.choose(ge(a * (b_sign or b), 0), floor, -(-a // b))


def remainder_of(divide: Division) -> Division:
    def remainder(cx: Context, a: Dim, b: Dim) -> Dim:
        quotient = divide(cx, a, b)
        return a % b if quotient == a // b else a - b * quotient

    return remainder


def integer_power(_cx: Context, a: Dim, b: Dim) -> Dim | None:
    return dims.polynomial.power(a, b) if isinstance(b, int) and 0 <= b <= (63 if isinstance(a, int) else 8) else None


def in_dtype(cx: Context, value: Dim, dtype: str) -> Dim:
    """Return an integer as this dtype holds it. A size is assumed to fit 32 bits, and wraps in fewer."""
    low, high = integer_range(dtype)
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


def compute(function: Callable[..., object], dtype: str, *numbers: float) -> float | None:
    """Fold constants with NumPy, in the precision that a runtime would use."""
    if dtype not in _EXACT_UP_TO:
        return None
    scalar = numpy_dtype(dtype).type
    with np.errstate(all="ignore"):
        return float(scalar(function(*map(scalar, numbers))))


def convert(cx: Context, element: Element, dtype: str) -> Element:
    """Return an element as a cast to this dtype leaves it."""
    if isinstance(element, int | float) and dtype in FLOATS:
        return compute(operator.pos, dtype, element) if abs(element) != math.inf or dtype in _EXACT_UP_TO else None
    if isinstance(element, int | Expr):
        if dtype in INTEGERS:
            return in_dtype(cx, element, dtype)
        if dtype in _EXACT_UP_TO:
            return Ratio(element, 1, fits(element, dtype))
        return dims.conditions.truth(element) if dtype == "bool" else None
    if (ratio := as_ratio(element)) is None:
        return None
    if dtype == "bool":
        return as_size(cx, ratio, lambda numerator, _: dims.ne(numerator, 0))
    if dtype in INTEGERS:
        cx.assume(ratio.exact_if, "exact-cast")
        whole = truncating_divide(cx, ratio.numerator, ratio.denominator)
        low, high = integer_range(dtype)
        if isinstance(whole, int) and not low <= whole <= high:
            return None
        return in_dtype(cx, cx.simplify(whole), dtype)
    if dtype in ("float32", "float64"):
        return ratio
    is_whole = dtype in _EXACT_UP_TO and ratio.denominator == 1
    return ratio._replace(exact_if=all_of(ratio.exact_if, fits(ratio.numerator, dtype))) if is_whole else None
