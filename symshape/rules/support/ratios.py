"""Exact arithmetic on ratios: what the float operations would give if they never rounded."""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from symshape import dims
from symshape.dims import Dim, all_of, any_of, eq, ge, implies, le, ne
from symshape.dims.polynomial import content, exact_quotient, factors_of, power, terms_of
from symshape.ir import Context
from symshape.ir.contents import Element, Ratio

Division = Callable[[Context, Dim, Dim], Dim]
OnRatios = Callable[..., Ratio | None]

_MAX_EXPONENT = 8


class Operation(NamedTuple):
    on_floats: Callable[..., Any]
    on_ratios: OnRatios | None = None


def as_ratio(element: Element) -> Ratio | None:
    if isinstance(element, float):
        if not math.isfinite(element):
            return None
        numerator, denominator = element.as_integer_ratio()
        return Ratio(numerator, denominator, 1)
    return element if element is None or isinstance(element, Ratio) else Ratio(element, 1, 1)


def divide_toward_zero(cx: Context, a: Dim, b: Dim) -> Dim:
    a_sign, b_sign = (1 if cx.prove(ge(x, 0)) else -1 if cx.prove(le(x, 0)) else None for x in (a, b))
    if a_sign and b_sign:
        return a // b if a_sign == b_sign else -(-a // b)
    return cx.choose(ge(a * (b_sign or b), 0), a // b, -(-a // b))


def remainder_of(divide: Division) -> Division:
    def remainder(cx: Context, a: Dim, b: Dim) -> Dim:
        quotient = divide(cx, a, b)
        return a % b if quotient == a // b else a - b * quotient

    return remainder


def sign_of(size: Dim) -> Dim:
    return dims.maximum(dims.minimum(size, 1), -1)


def _divide_down(_cx: Context, a: Dim, b: Dim) -> Dim:
    return a // b


def _divide_to_even(_cx: Context, a: Dim, b: Dim) -> Dim:
    up = (2 * a + b) // (2 * b)
    return dims.select(eq((2 * a + b) % (2 * b), 0), up - up % 2, up)


def _reduced(numerator: Dim, denominator: Dim, *parts: Ratio) -> Ratio:
    """A symbolic denominator can be cancelled, as `exact_if` says that it is not 0."""
    if not isinstance(denominator, int):
        scale = content(denominator)
        if (quotient := exact_quotient(numerator * scale, denominator)) is not None:
            numerator = quotient
            denominator = scale
    common = content(numerator, denominator) or 1
    return Ratio(numerator // common, denominator // common, all_of(*(part.exact_if for part in parts)))


def _on_numerators(combine: Callable[[Dim, Dim], Dim]) -> Callable[[Context, Ratio, Ratio], Ratio]:
    """Lift an operation that commutes with scaling, such as `add` or `minimum`."""
    return lambda _cx, a, b: _reduced(
        combine(a.numerator * b.denominator, b.numerator * a.denominator), a.denominator * b.denominator, a, b
    )


def _on_numerator(change: Callable[[Dim], Dim]) -> OnRatios:
    return lambda _cx, a: Ratio(change(a.numerator), a.denominator, a.exact_if)


def _to_whole(divide: Division) -> OnRatios:
    return lambda cx, a: Ratio(divide(cx, a.numerator, a.denominator), 1, a.exact_if)


def _comparing(test: Callable[[Dim, Dim], Dim]) -> OnRatios:
    return lambda _cx, a, b: _reduced(test(a.numerator * b.denominator, b.numerator * a.denominator), 1, a, b)


def _multiply(_cx: Context, a: Ratio, b: Ratio) -> Ratio:
    return _reduced(a.numerator * b.numerator, a.denominator * b.denominator, a, b)


def _divide(cx: Context, a: Ratio, b: Ratio) -> Ratio | None:
    """A divisor that may be 0 gives an infinity or a NaN, which is no size: `exact_if` rules that out."""
    for sign in (1, -1):
        if b.numerator != 0 and cx.prove(ge(sign * b.numerator, 0)):
            nonzero = b._replace(exact_if=all_of(b.exact_if, ne(b.numerator, 0)))
            return _reduced(sign * a.numerator * b.denominator, sign * a.denominator * b.numerator, a, nonzero)
    return None


def _remainder(divide: Division) -> OnRatios:
    """A float may be divided by 0, so the divisor must be known not to be."""

    def remainder(cx: Context, a: Ratio, b: Ratio) -> Ratio | None:
        if not cx.prove(ne(b.numerator, 0)):
            return None
        return _on_numerators(partial(remainder_of(divide), cx))(cx, a, b)

    return remainder


def _square_root(cx: Context, ratio: Ratio) -> Ratio | None:
    """The root of a perfect square, which is how vision models find a grid's side from its area."""
    top = _exact_root(cx, ratio.numerator)
    bottom = _exact_root(cx, ratio.denominator)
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


def _power(cx: Context, base: Ratio, exponent: Ratio) -> Ratio | None:
    times = exponent.numerator
    if exponent == Ratio(1, 2, 1):
        return _square_root(cx, base)
    if not isinstance(times, int) or exponent != Ratio(times, 1, 1) or not 0 <= times <= _MAX_EXPONENT:
        return None
    return Ratio(power(base.numerator, times), power(base.denominator, times), base.exact_if)


def _choose(cx: Context, test: Ratio, a: Ratio, b: Ratio) -> Ratio:
    """Only the ratio that is chosen needs to be exact."""
    condition = ne(test.numerator, 0)
    if isinstance(a.denominator, int) and isinstance(b.denominator, int):
        chosen = _on_numerators(partial(cx.choose, condition))(cx, a, b)
    else:  # the other's denominator may be 0
        numerator = cx.choose(condition, a.numerator, b.numerator)
        chosen = Ratio(numerator, cx.choose(condition, a.denominator, b.denominator), 1)
    return chosen._replace(exact_if=all_of(implies(condition, a.exact_if), any_of(condition, b.exact_if)))


OPERATIONS = {
    "add": Operation(np.add, _on_numerators(dims.add)),
    "sub": Operation(np.subtract, _on_numerators(dims.sub)),
    "mul": Operation(np.multiply, _multiply),
    "div": Operation(np.divide, _divide),
    "floor_div": Operation(np.floor_divide),
    "mod": Operation(np.mod, _remainder(_divide_down)),
    "fmod": Operation(np.fmod, _remainder(divide_toward_zero)),
    "pow": Operation(np.power, _power),
    "minimum": Operation(np.minimum, _on_numerators(dims.minimum)),
    "maximum": Operation(np.maximum, _on_numerators(dims.maximum)),
    "where": Operation(np.where, _choose),
    "cast": Operation(np.positive, _on_numerator(lambda size: size)),
    "neg": Operation(np.negative, _on_numerator(lambda size: -size)),
    "abs": Operation(np.abs, _on_numerator(lambda size: dims.maximum(size, -size))),
    "relu": Operation(lambda x: np.maximum(x, 0), _on_numerator(lambda size: dims.maximum(size, 0))),
    "square": Operation(np.square, lambda cx, a: _multiply(cx, a, a)),
    "sqrt": Operation(np.sqrt, _square_root),
    "reciprocal": Operation(np.reciprocal, lambda cx, a: _divide(cx, Ratio(1, 1, 1), a)),
    "exp": Operation(np.exp),
    "log": Operation(np.log),
    "floor": Operation(np.floor, _to_whole(_divide_down)),
    "ceil": Operation(np.ceil, _to_whole(lambda _cx, a, b: dims.ceildiv(a, b))),
    "trunc": Operation(np.trunc, _to_whole(divide_toward_zero)),
    "round": Operation(np.rint, _to_whole(_divide_to_even)),
    "sign": Operation(np.sign, _to_whole(lambda _cx, a, _b: sign_of(a))),
    "equal": Operation(np.equal, _comparing(eq)),
    "not_equal": Operation(np.not_equal, _comparing(ne)),
    "less": Operation(np.less, _comparing(dims.lt)),
    "less_equal": Operation(np.less_equal, _comparing(le)),
    "greater": Operation(np.greater, _comparing(dims.gt)),
    "greater_equal": Operation(np.greater_equal, _comparing(ge)),
}
"""The float operations that are followed. One without `on_ratios` is followed only on constants."""
