"""Ops on each element of one tensor."""

from collections.abc import Callable
from typing import Any

from symshape import dims
from symshape.dims import Dim, Expr
from symshape.ir import Context, Op, Tensor, op
from symshape.ir.contents import Element, Extremes, Progression
from symshape.ir.dtypes import ALL, BOOL, FLOATS, INEXACT, INTEGERS, NUMBERS, REALS, SIGNED, integer_range
from symshape.rules.support import elements, floats
from symshape.rules.support.no_ops import keeps_dtype
from symshape.rules.support.patterns import fitted
from symshape.rules.support.ratios import sign_of


def declare_unary(
    name: str,
    summary: str,
    among: frozenset[str],
    *,
    on_sizes: Callable[[Dim], Dim] | None = None,
    keeps_zero: bool = False,
    is_polynomial: bool = False,
) -> Op[..., Tensor]:
    """Declare an op that keeps shape and dtype. `on_sizes` folds integers, and `keeps_zero` admits sparse operands."""

    def fold(cx: Context, element: Element, dtype: str) -> Element:
        if dtype in FLOATS:
            return floats.apply(cx, name, dtype, element)
        if not isinstance(element, int | Expr) or on_sizes is None:
            return None
        return on_sizes(element) if dtype == "bool" else elements.in_dtype(cx, on_sizes(element), dtype)

    def rule(cx: Context, x: Tensor) -> Tensor:
        dtype = cx.dtype(x, among=among)
        if x.contents is None or dtype is None:
            return x.like()
        return Tensor(dtype, x.dims, [fold(cx, element, dtype) for element in x.contents])

    rule.__doc__ = summary
    traits: dict[str, Any] = {"sparse": keeps_zero, "keeps_sites": keeps_zero, "monotone": on_sizes is not None}
    polynomial = on_sizes if is_polynomial else None
    return op(name=name, keeps_dtype=True, pure=True, elementwise=True, polynomial=polynomial, **traits)(rule)


for _name, _summary, _among, _on_sizes in (
    ("floor", "Round down.", REALS, lambda size: size),
    ("ceil", "Round up.", REALS, lambda size: size),
    ("round", "Round to the nearest integer, and halves to the even one.", REALS, lambda size: size),
    ("abs", "The magnitude of a real number.", REALS, lambda size: dims.maximum(size, -size)),
    ("relu", "`max(x, 0)`.", REALS, lambda size: dims.maximum(size, 0)),
    ("sign", "-1, 0 or 1.", REALS, sign_of),
):
    declare_unary(_name, _summary, _among, on_sizes=_on_sizes, keeps_zero=True)
declare_unary("neg", "Negate.", NUMBERS, on_sizes=lambda size: -size, keeps_zero=True, is_polynomial=True)
declare_unary("square", "`x * x`.", NUMBERS, on_sizes=lambda size: size * size, keeps_zero=True, is_polynomial=True)
declare_unary("sqrt", "The square root.", INEXACT, keeps_zero=True)
declare_unary("rsqrt", "`1 / sqrt(x)`.", INEXACT)
declare_unary("reciprocal", "`1 / x`.", INEXACT)
declare_unary("exp", "`e ** x`.", INEXACT)
declare_unary("log", "The natural logarithm.", INEXACT)
declare_unary("expm1", "`exp(x) - 1`.", INEXACT, keeps_zero=True)
declare_unary("log1p", "`log(1 + x)`.", INEXACT, keeps_zero=True)
declare_unary("erf", "The error function.", REALS)
declare_unary("sigmoid", "`1 / (1 + exp(-x))`.", FLOATS)
declare_unary("logical_not", "Negate truth values.", BOOL, on_sizes=dims.negate)
for _name in ("sin", "tan", "asin", "atan", "sinh", "tanh", "asinh", "atanh", "cos", "acos", "cosh", "acosh"):
    declare_unary(_name, f"`{_name}(x)`.", INEXACT, keeps_zero="cos" not in _name)


@op(keeps_dtype=True, elementwise=True, pure=True, monotone=True)
def bitwise_not(cx: Context, x: Tensor) -> Tensor:
    """Flip every bit of an integer, or negate a bool."""
    dtype = cx.dtype(x, among=INTEGERS | BOOL)

    def flip(element: Element) -> Element:
        if dtype is None or not isinstance(element, int | Expr):
            return None
        return dims.negate(element) if dtype == "bool" else elements.in_dtype(cx, -element - 1, dtype)

    return Tensor(dtype, x.dims, x.contents and map(flip, x.contents))


@op(sparse=True, keeps_sites=True, elementwise=True, pure=True)
def isnan(cx: Context, x: Tensor) -> Tensor:
    """Whether each element, or either part of a complex one, is NaN. A sparse result keeps every stored entry."""
    cx.dtype(x, among=NUMBERS)
    return x.like("bool")


@op(elementwise=True, pure=True)
def isinf(cx: Context, x: Tensor, *, negative: bool = True, positive: bool = True) -> Tensor:
    """Whether each element is an infinity of a sign that is asked for."""
    cx.dtype(x, among=REALS)
    return x.like("bool")


_CONVERTING: dict[str, Any] = {
    "elementwise": True,
    "monotone": True,
    "polynomial": lambda x: x,
    "no_op_if": keeps_dtype,
}


@op(sparse=True, keeps_sites=True, pure=True, **_CONVERTING)
def cast(cx: Context, x: Tensor, *, to: str, saturate: bool = True, rounding: str = "up") -> Tensor:
    """Convert to another dtype. `saturate` and `rounding` concern only 8-bit floats."""
    cx.check(to in ALL, f"there is no dtype {to!r}")
    if x.dtype == to or x.layout != "dense":
        return x if x.dtype == to else x.like(to)
    contents = x.contents and [elements.convert(cx, element, to) for element in x.contents]
    if to == "int64" and x.dtype in SIGNED:
        return Tensor(to, x.dims, contents, x.pattern)
    if isinstance(x.pattern, Progression) and to in REALS:
        return fitted(cx, Tensor(to, x.dims, contents, x.pattern))
    if x.dtype in BOOL and to in INTEGERS and not (contents or x.pattern or x.dims is None):
        return Tensor(to, x.dims, None, Extremes((0, 1)))
    return Tensor(to, x.dims, contents)


@op(shape_only=["like"], **_CONVERTING)
def cast_like(
    cx: Context, x: Tensor, like: Tensor, *, saturate: bool = True, rounding: str = "up", lossless: bool = False
) -> Tensor:
    """Convert to the dtype of another tensor. With `lossless`, a constant must fit an integer or bool dtype."""
    if lossless and like.dtype is not None and like.dtype in INTEGERS | BOOL:
        low, high = (0, 1) if like.dtype in BOOL else integer_range(like.dtype)
        for number in x.contents or ():
            if isinstance(number, int | float) and not (low <= number <= high and number % 1 == 0):
                cx.fail(f"{number} does not fit the dtype {like.dtype}; cast the tensor first")
    return Tensor(None, x.dims) if like.dtype is None else cast(cx, x, to=like.dtype)
