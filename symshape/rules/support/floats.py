"""Float arithmetic on sizes, which gives what the float type gives.

Constants are computed with NumPy. A float that is made from sizes is a ratio, and most are exact: sums, and products
with a scale such as 0.75. One division rounds, but never across a whole number, so its floor is exact again. Any other
ratio remembers how it was rounded, and once it decides a size, its formula is assumed only where it is shown to hold.
"""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from symshape.dims import Dim, all_of, any_of, eq, ge, implies, le, symbols_of
from symshape.dims.conditions import conjuncts
from symshape.ir import Context
from symshape.ir.contents import Element, Ratio, Rounding
from symshape.ir.dtypes import numpy_dtype
from symshape.rules.support.float_formulas import best_formula
from symshape.rules.support.ratios import OPERATIONS, as_ratio

EXACT_UP_TO = {"float64": 2**53, "float32": 2**24, "float16": 2**11, "bfloat16": 2**8}
"""The floats that are followed, each with the size up to which it holds every integer."""

_ROOMY_UP_TO = 2**20
"""A result counts as exact if it is so while no symbol is above this, so that `N + 1` assumes no more than `N` does."""
_MAX_ROUNDINGS = 32

_PICKING = frozenset({"neg", "abs", "relu", "minimum", "maximum", "where"})
_TO_WHOLE = frozenset({"floor", "ceil", "trunc", "sign"})
_COMPARING = frozenset({"equal", "not_equal", "less", "less_equal", "greater", "greater_equal"})


def fits(size: Dim, dtype: str) -> Dim:
    """Return the condition that a float of this dtype holds the size exactly."""
    if dtype not in EXACT_UP_TO:
        return 0
    return all_of(le(size, EXACT_UP_TO[dtype]), ge(size, -EXACT_UP_TO[dtype]))


def from_size(size: Dim, dtype: str) -> float | Ratio | None:
    if dtype not in EXACT_UP_TO:
        return None
    return _compute("cast", dtype, [size]) if isinstance(size, int) else Ratio(size, 1, fits(size, dtype))


def _compute(name: str, dtype: str, numbers: Sequence[float]) -> float:
    scalar = numpy_dtype(dtype).type
    with np.errstate(all="ignore"):
        return float(scalar(OPERATIONS[name].on_floats(*map(scalar, numbers))))


def apply(cx: Context, name: str, dtype: str, *operands: Element) -> float | Ratio | None:
    """Return what one of `OPERATIONS` gives in this dtype. A dim among the operands is taken as it is."""
    if name not in OPERATIONS or dtype not in EXACT_UP_TO:
        return None
    numbers = [operand for operand in operands if isinstance(operand, int | float)]
    if len(numbers) == len(operands):
        return _compute(name, dtype, numbers)
    ratios = [ratio for ratio in map(as_ratio, operands) if ratio]
    on_ratios = OPERATIONS[name].on_ratios
    if on_ratios is None or len(ratios) < len(operands) or (result := on_ratios(cx, *ratios)) is None:
        return None
    if _is_exact(cx, name, dtype, ratios, result):
        return result
    kept = tuple(given if isinstance(given, float) else ratio for given, ratio in zip(operands, ratios, strict=True))
    result = result._replace(rounding=Rounding(name, dtype, kept, _is_harmless(cx, name, dtype, ratios, result)))
    return result if _count_roundings(result) <= _MAX_ROUNDINGS else None


def _is_exact(cx: Context, name: str, dtype: str, operands: Sequence[Ratio], result: Ratio) -> bool:
    rounded = [operand for operand in operands if operand.rounding]
    if not rounded:
        if name in _PICKING | _TO_WHOLE | _COMPARING or name == "round" or _only_shifts(name, dtype, operands):
            return True
        return _is_power_of_two(result.denominator) and _has_room(cx, result, dtype)
    if not _are_harmless(rounded):
        return False
    if name == "round":
        return _has_room(cx, rounded[0], dtype, spare=4)
    return name in _TO_WHOLE or (name in _COMPARING and _meets_whole_number(operands))


def _is_harmless(cx: Context, name: str, dtype: str, operands: Sequence[Ratio], result: Ratio) -> bool:
    """A quotient `a / b` is whole or at least `1 / b` from it, and rounding moves it less than that while `a` fits."""
    rounded = [operand for operand in operands if operand.rounding]
    if not rounded:
        return name == "div" and _has_room(cx, result, dtype)
    if not _are_harmless(rounded):
        return False
    if name in _PICKING:
        return True
    rounds_once_more = name == "cast" or (name in ("add", "sub") and _meets_whole_number(operands))
    return rounds_once_more and all(_has_room(cx, ratio, dtype, spare=4) for ratio in (*rounded, result))


def _are_harmless(ratios: Sequence[Ratio]) -> bool:
    return all(ratio.rounding and ratio.rounding.is_harmless for ratio in ratios)


def _meets_whole_number(operands: Sequence[Ratio]) -> bool:
    return any(operand.rounding is None and operand.denominator == 1 for operand in operands)


def _is_power_of_two(number: Dim) -> bool:
    return isinstance(number, int) and abs(number).bit_count() == 1


def _only_shifts(name: str, dtype: str, operands: Sequence[Ratio]) -> bool:
    """Whether it scales by a power of two, in a float whose exponent has room for that."""
    scales = {"mul": operands, "div": operands[1:]}.get(name, ())
    is_shift = any(_is_power_of_two(scale.numerator) and _is_power_of_two(scale.denominator) for scale in scales)
    return is_shift and dtype != "float16"


def _has_room(cx: Context, ratio: Ratio, dtype: str, *, spare: int = 1) -> bool:
    are_roomy = (le(symbol, _ROOMY_UP_TO) for symbol in symbols_of([ratio.numerator]))
    return cx.prove(implies(all_of(ratio.exact_if, *are_roomy), fits(spare * ratio.numerator, dtype)))


def _count_roundings(element: Ratio | float) -> int:
    if not isinstance(element, Ratio) or element.rounding is None:
        return 0
    return 1 + sum(map(_count_roundings, element.rounding.operands))


def as_whole(cx: Context, element: Element) -> Dim | None:
    """Return a float that is a whole number as a dim, which may decide a shape."""
    element = as_ratio(element)
    if element is None or element.denominator != 1:
        return None
    formula = element.numerator
    if element.rounding is not None:
        formula, holds_if = _formula_of_rounded(cx, element)
        is_certain = cx.prove(implies(element.exact_if, holds_if))
        if not is_certain and not cx.may_assume(holds_if, "exact-cast", narrow=True):
            return None
    return cx.simplify(formula) if cx.may_assume(element.exact_if, "exact-cast") else None


def _formula_of_rounded(cx: Context, ratio: Ratio) -> tuple[Dim, Dim]:
    """Return a formula, and the condition on which it holds: in the box that was searched, or where nothing rounds."""
    parts = conjuncts(_never_rounds(ratio))
    unrounded = all_of(*(part for part in parts if not cx.prove(implies(ratio.exact_if, part))))
    if unrounded == 1 or (found := best_formula(ratio)) is None:
        return ratio.numerator, unrounded
    formula, box = found
    if formula != ratio.numerator or cx.prove(implies(unrounded, box)):
        return formula, box
    return formula, unrounded if cx.prove(implies(box, unrounded)) else any_of(box, unrounded)


def _never_rounds(element: Ratio | float) -> Dim:
    """Return a condition on which the float holds each step's result, as it does if `old` divides `new`."""
    if not isinstance(element, Ratio) or element.rounding is None:
        return 1
    steps = [*map(_never_rounds, element.rounding.operands), fits(element.numerator, element.rounding.dtype)]
    if isinstance(element.denominator, int):
        return all_of(*steps, int(_is_power_of_two(element.denominator)))
    return all_of(*steps, eq(element.numerator % element.denominator, 0))


def rounded(cx: Context, name: str, element: Element) -> Dim | None:
    """Round a float to a dim, by `floor`, `ceil` or `trunc`."""
    return as_whole(cx, apply(cx, name, "float64", element))
