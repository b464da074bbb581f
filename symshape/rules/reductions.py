"""Ops that fold axes away, or accumulate along one."""

from collections.abc import Callable, Collection, Sequence
from functools import reduce
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from symshape.dims import Dim, ge, gt
from symshape.ir import BUILT_IN, Context, Shape, Tensor, op
from symshape.ir.contents import Element, Extremes, Pattern, Progression
from symshape.ir.dtypes import BOOL, FLOATS, INDICES, INTEGERS, NUMBERS, REALS
from symshape.ir.types import UNKNOWN_RANK
from symshape.rules import binary
from symshape.rules.support import elements
from symshape.rules.support.demands import require_between
from symshape.rules.support.expectations import expect_list, expect_one_element
from symshape.rules.support.patterns import WHOLE, fitted, mixture, positions_below, span, value_range
from symshape.rules.support.tracking import as_array, is_small
from symshape.rules.support.trial import Trial


class _Fold(NamedTuple):
    """How known elements combine: by which op, by which for bools, and what no elements give."""

    on_numbers: Callable[[Context, Tensor, Tensor], Tensor]
    on_bools: str = ""
    neutral: int | None = None

    def combiner(self, cx: Context, dtype: str) -> Callable[[Element, Element], Element]:
        rule = BUILT_IN[self.on_bools] if dtype == "bool" else self.on_numbers

        def combine(a: Element, b: Element) -> Element:
            return (rule(cx, Tensor(dtype, (), [a]), Tensor(dtype, (), [b])).contents or [None])[0]

        return combine


_SUM = _Fold(binary.add, neutral=0)
_PRODUCT = _Fold(binary.mul, neutral=1)
_MAXIMUM = _Fold(binary.maximum, "logical_or")
_MINIMUM = _Fold(binary.minimum, "logical_and")


def _declare_reduction(name: str, summary: str, among: frozenset[str], fold: _Fold | None = None) -> None:
    def rule(
        cx: Context, x: Tensor, axes: Tensor | None = None, *, keepdims: bool = False, empty_is_noop: bool = False
    ) -> Tensor:
        expect_list(cx, axes, "the axes")
        dtype = cx.dtype(x, among=among)
        given = [] if axes is None else cx.integers(axes)
        if not given and not empty_is_noop and not keepdims and x.dims is None:
            return Tensor(dtype, ())
        known = [axis for axis in given if isinstance(axis, int)]
        if axes is not None and len(known) < len(given):
            return Tensor(dtype, _shape_after_unknown_axes(cx, x, axes, len(given), keepdims))
        reduced = {cx.axis(axis, x.rank) for axis in known} if known or empty_is_noop else set(range(x.rank))
        shape = _shape_after(x, reduced, keepdims)
        contents = _folded(cx, x, sorted(reduced), fold) if fold and is_small(shape) else None
        picks = fold in (_MINIMUM, _MAXIMUM) and x.pattern is not None
        if picks and all(cx.prove(gt(x.shape[axis], 0)) for axis in reduced):
            return Tensor(dtype, shape, contents, mixture(cx, x))
        return Tensor(dtype, shape, contents)

    rule.__doc__ = f"{summary} No axes mean all of them, or none with `empty_is_noop`."
    op(name=f"reduce_{name}", keeps_dtype=True)(rule)


def _shape_after(x: Tensor, reduced: Collection[int], keepdims: bool) -> Shape:
    return tuple(1 if axis in reduced else size for axis, size in enumerate(x.shape) if keepdims or axis not in reduced)


def _shape_after_unknown_axes(cx: Context, x: Tensor, axes: Tensor, count: int, keepdims: bool) -> Sequence[Dim]:
    cx.check(count <= x.rank, f"{count} axes are too many for rank {x.rank}")
    if keepdims:
        return [1 if size == 1 or count == x.rank else cx.untracked(axes) for size in x.shape]
    # A position of the result takes one of the `count + 1` sizes that can slide into it.
    choices = (set(x.shape[axis : axis + count + 1]) for axis in range(x.rank - count))
    return [sizes.pop() if len(sizes) == 1 else cx.untracked(axes) for sizes in choices]


def _folded(cx: Context, x: Tensor, axes: list[int], fold: _Fold) -> list[Element] | None:
    """Return the contents of a small result, from the operand's contents or its pattern."""
    if x.dtype is None:
        return None
    if x.contents is None:
        return [_folded_pattern(cx, x, fold)] if x.pattern and len(axes) == x.rank else None
    lanes = np.moveaxis(as_array(x), axes, range(-len(axes), 0))
    combine = fold.combiner(cx, x.dtype)
    neutral = elements.convert(cx, fold.neutral, x.dtype)
    rows = (lanes[(*index, ...)].ravel().tolist() for index in np.ndindex(lanes.shape[: x.rank - len(axes)]))
    return [reduce(combine, row) if row else neutral for row in rows]


def _folded_pattern(cx: Context, x: Tensor, fold: _Fold) -> Element:
    known = value_range(cx, x)
    if known is None or known.attained is None or x.dtype not in WHOLE:
        return None
    is_greatest = fold.on_numbers is binary.maximum
    if fold is _SUM and x.dtype == "int64" and isinstance(x.pattern, Progression):
        folded = (known.bounds[0] + known.bounds[1]) * x.count // 2
    elif not fold.on_bools or known.attained[is_greatest] != known.bounds[is_greatest]:
        return None
    elif fold.neutral is not None:
        folded = cx.choose(gt(x.count, 0), known.bounds[is_greatest], fold.neutral)
    elif cx.prove(gt(x.count, 0)):
        folded = known.bounds[is_greatest]
    else:
        return None
    return folded if cx.may_assume(known.exact_if, "exact-cast") else None


_declare_reduction("sum", "The sum.", NUMBERS, _SUM)
_declare_reduction("prod", "The product.", NUMBERS, _PRODUCT)
_declare_reduction("max", "The greatest element, or the dtype's least if there is none.", REALS | BOOL, _MAXIMUM)
_declare_reduction("min", "The least element, or the dtype's greatest if there is none.", REALS | BOOL, _MINIMUM)
_declare_reduction("any", "Whether any element is true.", BOOL, _MAXIMUM._replace(neutral=0))
_declare_reduction("all", "Whether every element is true.", BOOL, _MINIMUM._replace(neutral=1))
_declare_reduction("mean", "The mean.", NUMBERS)
_declare_reduction("l1", "The sum of magnitudes.", REALS)
_declare_reduction("l2", "The root of the sum of squares.", REALS)
_declare_reduction("sum_square", "The sum of squares.", REALS)
_declare_reduction("log_sum", "The logarithm of the sum.", REALS)
_declare_reduction("log_sum_exp", "The logarithm of the sum of exponentials.", REALS)


def _position_of_extreme(cx: Context, x: Tensor, axis: int, keepdims: bool) -> Tensor:
    cx.dtype(x, among=REALS | BOOL)
    if x.dims is None:
        return cx.give_up("int64", UNKNOWN_RANK)
    axis = cx.axis(axis, x.rank)
    cx.require(ge(x.dims[axis], 1), "the axis cannot be empty")
    return Tensor("int64", _shape_after(x, [axis], keepdims), None, positions_below(x.dims[axis]))


@op
def argmax(cx: Context, x: Tensor, *, axis: int = 0, keepdims: bool = False, last: bool = False) -> Tensor:
    """Where along the axis the greatest element first occurs, or where it `last` does."""
    return _position_of_extreme(cx, x, axis, keepdims)


@op
def argmin(cx: Context, x: Tensor, *, axis: int = 0, keepdims: bool = False, last: bool = False) -> Tensor:
    """Where along the axis the least element first occurs, or where it `last` does."""
    return _position_of_extreme(cx, x, axis, keepdims)


def _accumulated(cx: Context, x: Tensor, axis: Tensor, fold: _Fold, exclusive: bool, reverse: bool) -> Tensor:
    dtype = cx.dtype(x, among=NUMBERS)
    cx.dtype(axis, among=INDICES)
    expect_one_element(cx, axis, "the axis")
    if dtype is None or x.dims is None:
        return x.like()
    if not axis.contents or not isinstance(given := axis.contents[0], int):
        require_between(cx, axis, -x.rank, x.rank - 1, "the axis")
        return x.like()
    along = cx.axis(given, x.rank)
    if x.contents is None:
        pattern = _running_total(cx, x, along, exclusive, reverse) if fold is _SUM else None
        return fitted(cx, Tensor(dtype, x.dims, None, pattern))
    array = as_array(x)
    combine = fold.combiner(cx, dtype)
    lanes = np.moveaxis(array, along, -1)[..., :: -1 if reverse else 1]
    for index in np.ndindex(lanes.shape[:-1]):
        totals = list(accumulate([elements.convert(cx, fold.neutral, dtype), *lanes[index].tolist()], combine))
        for position, total in enumerate(totals[:-1] if exclusive else totals[1:]):
            lanes[(*index, position)] = total
    return Tensor(dtype, x.dims, array.ravel().tolist())


def _running_total(cx: Context, x: Tensor, axis: int, exclusive: bool, reverse: bool) -> Pattern | None:
    """Summing a constant gives a progression, which is how positions are made from a mask of ones."""
    if x.dtype not in INTEGERS or (known := value_range(cx, x)) is None:
        return None
    low, high = known.bounds
    fewest = 1 - int(exclusive)
    most = x.shape[axis] - int(exclusive)
    if low != high:
        bounds = span(Trial(cx, x.shape), [count * term for count in (fewest, most) for term in (low, high)])
        return Extremes(bounds, exact_if=known.exact_if)
    step = -low if reverse else low
    steps = tuple(step if other == axis else 0 for other in range(x.rank))
    return Progression(low * (most if reverse else fewest), steps, known.exact_if)


@op(keeps_dtype=True)
def cumsum(cx: Context, x: Tensor, axis: Tensor, *, exclusive: bool = False, reverse: bool = False) -> Tensor:
    """The running sum along an axis. If `exclusive`, each element is left out of its own."""
    return _accumulated(cx, x, axis, _SUM, exclusive, reverse)


@op(keeps_dtype=True)
def cumprod(cx: Context, x: Tensor, axis: Tensor, *, exclusive: bool = False, reverse: bool = False) -> Tensor:
    """The running product along an axis. If `exclusive`, each element is left out of its own."""
    return _accumulated(cx, x, axis, _PRODUCT, exclusive, reverse)


@op(keeps_dtype=True)
def logcumsumexp(cx: Context, x: Tensor, *, axis: int = 0) -> Tensor:
    """The logarithm of the running sum of exponentials along an axis."""
    if x.dims is not None:
        cx.axis(axis, x.rank)
    return Tensor(cx.dtype(x, among=FLOATS), x.dims)
