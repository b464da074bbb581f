"""The range of a tensor's elements, derived from an op's traits.

An op that moves elements gives the hull of the moved operands' ranges. A monotone op is at its extremes in corners of
the box that its operands' ranges span, cut at 0, so its own rule is run on those corners. That gives bounds. The
corners are elements too where the operands vary along different axes. Otherwise only two elements are known: the first
and the last, which any elementwise op makes from its operands' first and last.

Floats have a range while its ends are whole numbers, so that a detour through them loses nothing.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from functools import cache
from itertools import product
from typing import Any

from symshape.dims import Dim, Expr, all_of, ge, le, maximum, minimum, negate
from symshape.dims.nodes import TooComplexError
from symshape.ir import Context, InvalidOpError, Op, Tensor, Type, UnresolvedError
from symshape.ir.contents import Element, Extremes, Pair, Pattern, Progression
from symshape.ir.dtypes import FLOATS
from symshape.rules.support import elements, floats
from symshape.rules.support.patterns import WHOLE, Part, emptiness, hull, mixture, span, value_range
from symshape.rules.support.trial import Trial

_MAX_FORMULA_SIZE = 100
"""A longer end of a range makes a demand that nobody can read, and the next op would double it."""

_FAILURES = (UnresolvedError, InvalidOpError, TooComplexError)


def with_ranges(
    cx: Context,
    declaration: Op[..., Any],
    operands: Sequence[Type | None],
    attributes: Mapping[str, Any],
    results: tuple[Type, ...],
) -> tuple[Type, ...]:
    """Add to a rule's results what the op's traits say of their elements' ranges."""
    if not (declaration.traits.moves or declaration.traits.monotone):
        return results
    completed = []
    for result in results:
        if isinstance(result, Tensor) and _may_gain_range(result, operands):
            with suppress(*_FAILURES):
                result = _with_range(result, _derive(cx, declaration, operands, attributes, result))
        completed.append(result)
    return tuple(completed)


def _may_gain_range(result: Tensor, operands: Sequence[Type | None]) -> bool:
    if result.contents is not None or result.pattern or result.dims is None or result.layout != "dense":
        return False
    if result.dtype in WHOLE:
        return any(isinstance(x, Tensor) and (x.pattern or x.contents) for x in operands)
    return any(isinstance(x, Tensor) and _has_sure_elements(x.pattern) for x in operands)


def _has_sure_elements(pattern: Pattern | None) -> bool:
    """Mere bounds make no demand, and are not worth following through floats."""
    return pattern is not None and not (isinstance(pattern, Extremes) and pattern.attained is None)


def _with_range(result: Tensor, known: Extremes | None) -> Tensor:
    if known is None:
        return result
    formulas = (*known.bounds, *(known.attained or ()), *(known.ends or ()))
    if any(isinstance(formula, Expr) and formula.size > _MAX_FORMULA_SIZE for formula in formulas):
        return result
    low, high = known.bounds
    return result.replace(pattern=Progression(low, (0,) * result.rank, known.exact_if) if low == high else known)


def _derive(
    cx: Context, declaration: Op[..., Any], operands: Sequence[Any], attributes: Mapping[str, Any], result: Tensor
) -> Extremes | None:
    traits = declaration.traits
    known = None
    if traits.moves:
        moved = [operands[position] for position in declaration.positions_of(traits.moves, len(operands))]
        known = _range_of_moved(cx, moved, result) if traits.moves_all else mixture(cx, *moved)
        if known is None or not traits.elementwise:
            return known
    unread = declaration.positions_of(traits.shape_only, len(operands))
    read = {position: x for position, x in enumerate(operands) if x is not None and position not in unread}
    if any(x.dims is None or not (x.pattern or x.contents) for x in read.values()):
        return known
    trial = Trial(cx, (size for x in read.values() for size in x.shape))

    @cache
    def apply(*values: Dim) -> Dim:
        scalars = list(operands)
        for (position, x), value in zip(read.items(), values, strict=True):
            scalars[position] = Tensor(x.dtype, (), [elements.convert(trial, value, x.dtype)])
        scalar: Tensor = declaration(trial, *scalars, **attributes)
        return _whole_number(trial, scalar.contents[0] if scalar.contents else None, scalar.dtype)

    with suppress(*_FAILURES):
        known = _range_of_elementwise(trial, apply, list(read.values()), known)
    return known


def _range_of_moved(cx: Context, moved: Sequence[Tensor], result: Tensor) -> Extremes | None:
    parts: list[Part] = []
    for x in moved:
        if 0 in x.shape:
            continue
        if (known := value_range(cx, x)) is None:
            return None
        parts.append((known, emptiness(x, result.shape)))
    return hull(Trial(cx, result.shape), parts) if parts else None


def _range_of_elementwise(
    trial: Trial, apply: Callable[..., Dim], operands: Sequence[Tensor], hull_of_moved: Extremes | None
) -> Extremes:
    """`apply` runs the op on one element of each operand. The op is monotone, unless it only moves elements."""
    ranges = [_range_of_operand(trial, x) for x in operands]

    def over(choices: Iterable[Iterable[Dim]]) -> list[Dim]:
        return [apply(*values) for values in product(*choices)]

    @cache
    def span_of(*values: Dim) -> Pair:
        return span(trial, values)

    if hull_of_moved is None:
        bounds = span_of(*over(_corners(trial, known.bounds) for known in ranges))
    else:
        bounds = hull_of_moved.bounds
    ends = None
    if all(known.ends for known in ranges):
        firsts, lasts = zip(*(known.ends or () for known in ranges), strict=True)
        ends = apply(*firsts), apply(*lasts)
    occurring = over(known.attained or () for known in ranges) if _vary_apart(operands, ranges) else []
    occurring = occurring or list(ends or ())
    attained = span_of(*occurring) if occurring else None
    return Extremes(bounds, attained, ends, all_of(trial.exact_if, *(known.exact_if for known in ranges)))


def _range_of_operand(trial: Trial, x: Tensor) -> Extremes:
    if x.dtype in FLOATS and x.contents:
        x = Tensor("int64", x.dims, [_whole_number(trial, element, x.dtype) for element in x.contents])
    if (known := value_range(trial, x)) is None:
        raise UnresolvedError("an operand has no range")
    return known


def _whole_number(trial: Trial, element: Element, dtype: str | None) -> Dim:
    if dtype in FLOATS:
        element = floats.as_whole(trial, element)
    if not isinstance(element, int | Expr):
        raise UnresolvedError("an element is not known")
    if dtype == "bool" and trial.prove(element):
        return 1
    if dtype == "bool" and trial.prove(negate(element)):
        return 0
    return trial.simplify(element)


def _corners(trial: Trial, bounds: Pair) -> Sequence[Dim]:
    low, high = bounds
    if low == high or trial.prove(ge(low, 0)) or trial.prove(le(high, 0)):
        return bounds
    return low, high, trial.simplify(minimum(maximum(low, 0), high))


def _vary_apart(operands: Sequence[Tensor], ranges: Sequence[Extremes]) -> bool:
    """Whether each element of one operand meets each of every other, as no two vary along one axis."""
    axes = []
    for x, known in zip(operands, ranges, strict=True):
        if known.bounds[0] == known.bounds[1]:
            continue
        steps = x.pattern.steps if isinstance(x.pattern, Progression) else (1,) * x.rank
        axes += [axis for axis in range(-x.rank, 0) if x.shape[axis] != 1 and steps[axis] != 0]
    return len(set(axes)) == len(axes)
