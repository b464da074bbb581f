"""Ops on the matching elements of tensors that broadcast."""

import operator
from collections.abc import Callable
from functools import partial
from typing import Any

from symshape import dims
from symshape.dims import Dim, Expr
from symshape.ir import Context, Op, Shape, Tensor, op
from symshape.ir.contents import Element, Extremes, Pair, Pattern, Progression
from symshape.ir.dtypes import ALL, BOOL, FLOATS, INTEGERS, NUMBERS, REALS
from symshape.rules.support import elements, floats
from symshape.rules.support.demands import require_elements, without_zero
from symshape.rules.support.patterns import broadcast_pattern, filling, fitted, progression, span, value_range
from symshape.rules.support.ratios import Division, remainder_of
from symshape.rules.support.tracking import is_small, spread
from symshape.rules.support.trial import Trial

OnSizes = Callable[[Context, Dim, Dim], Dim | None]
OnPatterns = Callable[[Context, Tensor, Tensor, Shape], Pattern | None]


_BINARY: dict[str, Any] = {"elementwise": True, "dtype_peers": [("x", "y")]}


def broadcast_shape(cx: Context, *operands: Tensor) -> Shape | None:
    """Return the operands' common shape, or None if a rank is unknown."""
    shapes = [x.dims for x in operands if x.dims is not None]
    common = cx.broadcast(*shapes) if shapes else None
    return common if len(shapes) == len(operands) else None


def _map_contents(fold: Callable[..., Element], shape: Shape | None, *operands: Tensor) -> list[Element] | None:
    if shape is None or any(x.contents is None for x in operands) or not is_small(shape):
        return None
    return list(map(fold, *(spread(x, shape) for x in operands)))


def _arithmetic(
    name: str,
    summary: str,
    among: frozenset[str],
    on_sizes: OnSizes,
    on_patterns: OnPatterns | None = None,
    *,
    divides: bool = False,
    monotone: bool = True,
    polynomial: Callable[[Dim, Dim], Dim] | None = None,
) -> Op[..., Tensor]:
    def fold(cx: Context, dtype: str, a: Element, b: Element) -> Element:
        if dtype in FLOATS:
            return floats.apply(cx, name, dtype, a, b)
        if not (isinstance(a, int | Expr) and isinstance(b, int | Expr)):
            return None
        result = on_sizes(cx, a, b)
        return None if result is None else elements.convert(cx, result, dtype)

    def rule(cx: Context, x: Tensor, y: Tensor) -> Tensor:
        dtype = cx.dtype(x, y, among=among)
        shape = broadcast_shape(cx, x, y)
        if dtype is None or shape is None:
            return Tensor(dtype, shape)
        contents = _map_contents(lambda a, b: fold(cx, dtype, a, b), shape, x, y)
        if dtype not in INTEGERS or (contents is not None and None not in contents):
            return Tensor(dtype, shape, contents)
        if divides:
            require_elements(cx, y, without_zero("the divisors"))
        pattern = on_patterns(cx, x, y, shape) if on_patterns and (divides or x.pattern or y.pattern) else None
        return fitted(cx, Tensor(dtype, shape, contents, pattern))

    rule.__doc__ = summary
    return op(name=name, keeps_dtype=True, monotone=monotone, polynomial=polynomial, **_BINARY)(rule)


def _remainder(name: str, summary: str, divide: Division) -> None:
    on_patterns = partial(_range_of_remainders, is_floored=divide is elements.floor_divide)
    _arithmetic(name, summary, REALS, remainder_of(divide), on_patterns, divides=True, monotone=False)


def _range_of_remainders(cx: Context, x: Tensor, y: Tensor, shape: Shape, *, is_floored: bool) -> Pattern | None:
    """By one positive divisor. Consecutive integers count up from the least one's remainder until they wrap."""
    trial = Trial(cx, shape)
    divisor = filling(y)
    if divisor is None or not trial.prove(dims.gt(divisor, 0)):
        return None
    known = value_range(cx, x)
    is_never_negative = known is not None and trial.prove(dims.ge(known.bounds[0], 0))
    if known is None or not (is_floored or is_never_negative):
        return Extremes((0 if is_floored else 1 - divisor, divisor - 1))
    low, high = known.bounds
    if is_never_negative and trial.prove(dims.lt(high, divisor)):
        return broadcast_pattern(cx, x, shape)
    first = low % divisor
    greatest = cx.simplify(dims.minimum(first + high - low, divisor - 1))
    attained = known.attained and span(trial, [cx.simplify(value % divisor) for value in known.attained])
    if isinstance(x.pattern, Progression) and all(step in (-1, 0, 1) for step in x.pattern.steps):
        attained = cx.choose(dims.lt(first + high - low, divisor), first, 0), greatest
        return Extremes(attained, attained, None, known.exact_if)
    return Extremes((0, greatest), attained, None, known.exact_if)


def _plain(function: Callable[[Dim, Dim], Dim]) -> OnSizes:
    return lambda _cx, a, b: function(a, b)


def _stepwise(combine: Callable[[Dim, Dim], Dim]) -> OnPatterns:
    def on_patterns(_cx: Context, x: Tensor, y: Tensor, shape: Shape) -> Progression | None:
        p = progression(x, shape)
        q = progression(y, shape)
        if p is None or q is None:
            return None
        steps = tuple(map(combine, p.steps, q.steps))
        return Progression(combine(p.start, q.start), steps, dims.all_of(p.exact_if, q.exact_if))

    return on_patterns


def _scale_progression(_cx: Context, x: Tensor, y: Tensor, shape: Shape) -> Progression | None:
    for varying, constant in ((x, y), (y, x)):
        if (factor := filling(constant)) is not None and (terms := progression(varying, shape)):
            return Progression(terms.start * factor, tuple(step * factor for step in terms.steps), terms.exact_if)
    return None


def _bitwise(function: Callable[[int, int], int], on_conditions: Callable[[Dim, Dim], Dim]) -> OnSizes:
    def on_sizes(_cx: Context, a: Dim, b: Dim) -> Dim | None:
        if isinstance(a, int) and isinstance(b, int):
            return function(a, b)
        for size, mask in ((a, b), (b, a)):
            if function is operator.and_ and isinstance(mask, int) and mask & (mask + 1) == 0 < mask:
                return size % (mask + 1)
            if function is operator.and_ and isinstance(mask, int) and mask < 0 == ~mask & -mask:
                return size - size % -mask
        return on_conditions(a, b) if all(0 <= end <= 1 for end in (*dims.bounds(a), *dims.bounds(b))) else None

    return on_sizes


def _shift(scale: Callable[[Dim, Dim], Dim]) -> OnSizes:
    return lambda _cx, a, bits: scale(a, 1 << bits) if isinstance(bits, int) and 0 <= bits < 32 else None


def _either(a: Dim, b: Dim) -> Dim:
    return dims.all_of(dims.any_of(a, b), dims.negate(dims.all_of(a, b)))


add = _arithmetic("add", "`x + y`.", NUMBERS, _plain(dims.add), _stepwise(dims.add), polynomial=dims.add)
sub = _arithmetic("sub", "`x - y`.", NUMBERS, _plain(dims.sub), _stepwise(dims.sub), polynomial=dims.sub)
mul = _arithmetic("mul", "`x * y`.", NUMBERS, _plain(dims.mul), _scale_progression, polynomial=dims.mul)
_arithmetic("div", "`x / y`. Integers round toward 0.", NUMBERS, elements.truncating_divide, divides=True)
_arithmetic("floor_div", "`x // y`.", REALS, elements.floor_divide, divides=True)
_remainder("mod", "The remainder, with the sign of `y`.", elements.floor_divide)
_remainder("fmod", "The remainder, with the sign of `x`.", elements.truncating_divide)
minimum = _arithmetic("minimum", "The lesser.", REALS, _plain(dims.minimum))
maximum = _arithmetic("maximum", "The greater.", REALS, _plain(dims.maximum))
_arithmetic("shift_left", "Shift bits to the left. Those past the dtype's width are lost.", INTEGERS, _shift(dims.mul))
_arithmetic("shift_right", "Shift bits to the right, keeping the sign.", INTEGERS, _shift(dims.floordiv))
for _word, _on_ints, _on_conditions in (
    ("and", operator.and_, dims.all_of),
    ("or", operator.or_, dims.any_of),
    ("xor", operator.xor, _either),
):
    _arithmetic(f"logical_{_word}", f"`{_word}` of truth values.", BOOL, _plain(_on_conditions))
    _on_bits = _bitwise(_on_ints, _on_conditions)
    _arithmetic(f"bitwise_{_word}", f"`{_word}` of each bit.", INTEGERS | BOOL, _on_bits, monotone=False)


def _comparison(name: str, sign: str, on_sizes: Callable[[Dim, Dim], Dim]) -> None:
    def fold(cx: Context, a: Element, b: Element) -> Element:
        if isinstance(a, int | Expr) and isinstance(b, int | Expr):
            return on_sizes(a, b)
        return floats.as_whole(cx, floats.apply(cx, name, "float64", a, b))

    def rule(cx: Context, x: Tensor, y: Tensor) -> Tensor:
        cx.dtype(x, y, among=ALL if sign in ("==", "!=") else REALS | BOOL)
        shape = broadcast_shape(cx, x, y)
        return Tensor("bool", shape, _map_contents(lambda a, b: fold(cx, a, b), shape, x, y))

    rule.__doc__ = f"`x {sign} y`."
    op(name=name, monotone=sign not in ("==", "!="), **_BINARY)(rule)


_comparison("equal", "==", dims.eq)
_comparison("not_equal", "!=", dims.ne)
_comparison("less", "<", dims.lt)
_comparison("less_equal", "<=", dims.le)
_comparison("greater", ">", dims.gt)
_comparison("greater_equal", ">=", dims.ge)


@op(name="pow", keeps_dtype=True, **_BINARY)
def power(cx: Context, x: Tensor, y: Tensor) -> Tensor:
    """`x ** y`, in the dtype of `x`."""
    dtype = cx.dtype(x, among=NUMBERS)
    shape = broadcast_shape(cx, x, y)
    cx.dtype(y, among=NUMBERS)

    def fold(base: Element, exponent: Element) -> Element:
        if dtype is None or not isinstance(exponent, int | float):
            return None
        if dtype in FLOATS:
            return floats.apply(cx, "pow", dtype, base, float(exponent))
        if not isinstance(base, int | Expr) or not float(exponent).is_integer():
            return None
        return elements.convert(cx, elements.integer_power(base, int(exponent)), dtype)

    return Tensor(dtype, shape, _map_contents(fold, shape, x, y))


def _chosen_range(cx: Context, condition: Dim, x: Tensor, y: Tensor) -> Extremes | None:
    """One condition picks all elements."""
    a = value_range(cx, x)
    b = value_range(cx, y)
    if a is None or b is None:
        return None

    def chosen(of_a: Pair, of_b: Pair) -> Pair:
        return cx.choose(condition, of_a[0], of_b[0]), cx.choose(condition, of_a[1], of_b[1])

    attained = a.attained and b.attained and chosen(a.attained, b.attained)
    return Extremes(chosen(a.bounds, b.bounds), attained, None, dims.all_of(a.exact_if, b.exact_if))


@op(elementwise=True, moves=["x", "y"], dtype_peers=[("x", "y")])
def where(cx: Context, condition: Tensor, x: Tensor, y: Tensor) -> Tensor:
    """`x` where the condition holds, and `y` elsewhere."""
    cx.dtype(condition, among=BOOL)
    dtype = cx.dtype(x, y)
    shape = broadcast_shape(cx, condition, x, y)
    if shape is None or condition.contents is None or not is_small(shape):
        always = filling(condition)
        if isinstance(always, int):
            return Tensor(dtype, shape, None, broadcast_pattern(cx, x if always else y, shape))
        return Tensor(dtype, shape, None, None if always is None or shape is None else _chosen_range(cx, always, x, y))

    def pick(test: Element, a: Element, b: Element) -> Element:
        if isinstance(test, int):
            return a if test else b
        if not isinstance(test, Expr):
            return None
        if isinstance(a, int | Expr) and isinstance(b, int | Expr):
            return cx.choose(test, a, b)
        return floats.apply(cx, "where", dtype or "", test, a, b)

    return Tensor(dtype, shape, map(pick, *(spread(operand, shape) for operand in (condition, x, y))))


@op(keeps_dtype=True, elementwise=True, monotone=True, dtype_peers=[("x", "low", "high")])
def clip(cx: Context, x: Tensor, low: Tensor | None = None, high: Tensor | None = None) -> Tensor:
    """`min(max(x, low), high)`."""
    for limit, keep in ((low, maximum), (high, minimum)):
        if limit is not None:
            x = keep(cx, x, limit if limit.dims is not None else limit.replace(dims=()))
    return x


@op(results=lambda operands, _attributes: operands, keeps_dtype=True, moves=["xs"], dtype_peers=[("xs",)])
def broadcast_tensors(cx: Context, *xs: Tensor) -> list[Tensor]:
    """Each operand, broadcast to the shape that all of them have in common."""
    cx.check(bool(xs), "there must be at least one tensor")
    dtype = cx.dtype(*xs)
    shape = broadcast_shape(cx, *xs)
    results = []
    for x in xs:
        contents = _map_contents(lambda element: element, shape, x)
        results.append(Tensor(dtype, shape, contents, None if contents else broadcast_pattern(cx, x, shape)))
    return results
