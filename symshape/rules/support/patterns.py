"""Reading and combining what is known of all elements of a tensor: their progression, or their extremes."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from functools import partial, reduce

from symshape.dims import Dim, Expr, all_of, any_of, eq, ge, le, maximum, minimum, mul, negate, select, total
from symshape.dims.nodes import Maximum, Minimum
from symshape.ir import Context, Shape, Tensor, UnresolvedError
from symshape.ir.contents import Columns, Extremes, Pair, Pattern, Progression, progression_in
from symshape.ir.dtypes import BOOL, FLOATS, INTEGERS
from symshape.rules.support import elements, floats
from symshape.rules.support.tracking import as_array
from symshape.rules.support.trial import Trial

WHOLE = INTEGERS | BOOL

Choice = Callable[..., Dim]
Part = tuple[Extremes, Dim]
"""Some of a tensor's elements, with the condition that there are none of them."""


def listed(x: Tensor) -> list[Dim] | None:
    """Return the elements of a small tensor of integers or bools, if there are some and all are known."""
    if not x.contents or x.dtype not in WHOLE:
        return None
    known = [element for element in x.contents if isinstance(element, int | Expr)]
    return known if len(known) == len(x.contents) else None


def progression(x: Tensor, shape: Shape | None = None) -> Progression | None:
    """Return the progression that a tensor follows, after it is broadcast to `shape`."""
    found = progression_in(as_array(x)) if x.pattern is None and listed(x) else x.pattern
    if not isinstance(found, Progression):
        return None
    if shape is None:
        return found
    steps: list[Dim] = [0] * (len(shape) - x.rank)
    for step, size, wanted in zip(found.steps, x.shape, shape[len(steps) :], strict=True):
        if step != 0 and size not in (1, wanted):
            return None
        steps.append(0 if size == 1 else step)
    return found._replace(steps=tuple(steps))


def filling(x: Tensor) -> Dim | None:
    """Return the value that all elements are certain to have."""
    found = progression(x)
    return found.start if found and found.is_constant and found.exact_if == 1 else None


def element_at(terms: Progression, position: Iterable[Dim]) -> Dim:
    return terms.start + total(map(mul, terms.steps, position))


def positions_below(size: Dim) -> Extremes:
    """Return the range of positions on an axis, none of which is sure to occur."""
    return Extremes((0, size - 1))


def value_range(cx: Context, x: Tensor) -> Extremes | None:
    """Return the range of a tensor's elements, from whatever is known of them."""
    if known := listed(x):
        bounds = minimum(*known), maximum(*known)
        return Extremes(bounds, bounds, (known[0], known[-1]))
    if isinstance(x.pattern, Progression):
        return _range_of_progression(cx, x.pattern, x.shape)
    if isinstance(x.pattern, Columns):
        parts: list[Part] = [(column, 0) for column in x.pattern.ranges if column]
        return hull(Trial(cx, x.shape), parts) if len(parts) == len(x.pattern.ranges) else None
    return x.pattern


def _range_of_progression(cx: Context, terms: Progression, shape: Shape) -> Extremes:
    low = high = terms.start
    for step, size in zip(terms.steps, shape, strict=True):
        reach = step * (size - 1)
        if cx.prove(ge(step, 0)):
            high += reach
        elif cx.prove(le(step, 0)):
            low += reach
        else:
            low += minimum(reach, 0)
            high += maximum(reach, 0)
    last = element_at(terms, (size - 1 for size in shape))
    return Extremes((low, high), (low, high), (terms.start, last), terms.exact_if)


def broadcast_pattern(cx: Context, x: Tensor, shape: Shape | None) -> Pattern | None:
    if shape is None or x.dims is None:
        return None
    return progression(x, shape) or value_range(cx, x)


def fitted(cx: Context, x: Tensor) -> Tensor:
    """Make a pattern that was worked out on unbounded integers hold only if the tensor's dtype has room for it."""
    if not isinstance(x.pattern, Progression | Extremes) or x.dtype is None:
        return x
    # Known elements have wrapped already, so they always fit.
    known = _range_of_progression(cx, x.pattern, x.shape) if isinstance(x.pattern, Progression) else x.pattern
    trial = Trial(cx, x.shape)
    try:
        for bound in known.bounds:
            if x.dtype in FLOATS:
                trial.assume(floats.fits(bound, x.dtype), "exact-cast")
            else:
                elements.in_dtype(trial, bound, x.dtype)
    except UnresolvedError:
        return x.replace(pattern=None)
    return x.replace(pattern=x.pattern._replace(exact_if=all_of(known.exact_if, trial.exact_if)))


def _extreme(cx: Context, choose: Choice, *values: Dim) -> Dim:
    """Choose the minimum or the maximum, without the arms that the facts show to be pointless."""
    chosen = choose(*values)
    if not isinstance(chosen, Minimum if choose is minimum else Maximum):
        return chosen
    beats = le if choose is minimum else ge
    kept = list(chosen.operands)
    for arm in chosen.operands:
        if any(cx.prove(beats(other, arm)) for other in kept if other != arm):
            kept.remove(arm)
    return choose(*kept)


def span(cx: Context, values: Sequence[Dim]) -> Pair:
    """Return the least and the greatest value."""
    return _extreme(cx, minimum, *values), _extreme(cx, maximum, *values)


def emptiness(x: Tensor, beside: Shape) -> Dim:
    """Return the condition that `x` is empty, given that a tensor of the other shape is not."""
    return any_of(*(eq(size, 0) for size in x.shape if size not in beside))


def hull(cx: Context, parts: Sequence[Part]) -> Extremes:
    """Return the range of a tensor that is made of these parts."""
    return reduce(partial(_join, cx), parts)[0]._replace(ends=None)


def _join(cx: Context, first: Part, second: Part) -> Part:
    """The formulas of a part that is empty mean nothing, so they give way to the other part's."""
    a, a_is_empty = first
    b, b_is_empty = second

    def extreme(choose: Choice, of_a: Dim, of_b: Dim) -> Dim:
        chosen = _extreme(cx, choose, of_a, of_b)
        for is_empty, other_is_empty, other in ((a_is_empty, b_is_empty, of_b), (b_is_empty, a_is_empty, of_a)):
            if not cx.prove(any_of(negate(is_empty), other_is_empty, eq(chosen, other))):
                chosen = select(is_empty, other, chosen)
        return chosen

    def joined(of_a: Pair, of_b: Pair) -> Pair:
        return extreme(minimum, of_a[0], of_b[0]), extreme(maximum, of_a[1], of_b[1])

    if a.attained and b.attained:
        attained: Pair | None = joined(a.attained, b.attained)
    else:
        sure = (part.attained for part, is_empty in (first, second) if part.attained and cx.prove(negate(is_empty)))
        attained = next(sure, None)
    known = Extremes(joined(a.bounds, b.bounds), attained, None, all_of(a.exact_if, b.exact_if))
    return known, all_of(a_is_empty, b_is_empty)


def mixture(cx: Context, *sources: Tensor) -> Extremes | None:
    """Return the range of a tensor that has some elements of each of these."""
    if any(x.pattern is None and not listed(x) for x in sources):
        return None
    ranges = [value_range(cx, x) for x in sources]
    parts: list[Part] = [(known._replace(attained=None), 0) for known in ranges if known]
    return hull(cx, parts) if len(parts) == len(sources) else None
