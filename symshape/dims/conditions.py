"""Comparisons and their connectives. A condition that is decided by its form alone is 1 or 0."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from math import gcd

from symshape.dims.bounds import bounds
from symshape.dims.nodes import (
    MAX_SIZE,
    AllOf,
    AnyOf,
    AtLeast,
    AtMost,
    Broadcast,
    Comparison,
    Condition,
    Dim,
    Equal,
    Expr,
    FloorDiv,
    Maximum,
    Minimum,
    Monomial,
    NotEqual,
    Remainder,
    Select,
    Symbol,
    memoised,
)
from symshape.dims.polynomial import common_factor, divide_out, factors_of, split_core, terms_of

_MAX_CASES = 3
"""A comparison is split into cases only while it stays easy to read."""


def ge(a: Dim, b: Dim) -> Dim:
    if type(a) is int and type(b) is int:
        return int(a >= b)
    if isinstance(b, int) and bounds(a)[0] >= b:  # most demands, such as a size not being negative, end here
        return 1
    if type(a) is Symbol and isinstance(b, int) and b <= MAX_SIZE:
        return AtLeast.of(a, b)
    return _is_nonnegative(a - b)


def gt(a: Dim, b: Dim) -> Dim:
    return ge(a, b + 1)


def le(a: Dim, b: Dim) -> Dim:
    return ge(b, a)


def lt(a: Dim, b: Dim) -> Dim:
    return gt(b, a)


def eq(a: Dim, b: Dim) -> Dim:
    if type(a) is int and type(b) is int:
        return int(a == b)
    return 1 if a is b else _is_zero(a - b)


def ne(a: Dim, b: Dim) -> Dim:
    return negate(eq(a, b))


def implies(premise: Dim, conclusion: Dim) -> Dim:
    return any_of(negate(premise), conclusion)


def truth(dim: Dim) -> Dim:
    """Return the condition that a dim is not 0."""
    if isinstance(dim, int):
        return int(dim != 0)
    return dim if isinstance(dim, Condition) else ne(dim, 0)


@memoised
def negate(condition: Dim) -> Dim:
    match condition:
        case AtLeast():
            return lt(condition.core, condition.limit)
        case AtMost():
            return gt(condition.core, condition.limit)
        case Equal():
            return _not_equal(condition.core, condition.limit)
        case NotEqual():
            return Equal.of(*condition.operands)
        case AllOf():
            return any_of(*map(negate, condition.operands))
        case AnyOf():
            return all_of(*map(negate, condition.operands))
    return eq(condition, 0)


def _not_equal(core: Expr, limit: int) -> Dim:
    return gt(core, limit) if limit == bounds(core)[0] else NotEqual.of(core, limit)


@memoised
def _is_nonnegative(dim: Dim) -> Dim:
    low, high = bounds(dim)
    if isinstance(dim, int) or low >= 0 or high < 0:
        return int(low >= 0)
    if (simpler := _unfold_inequality(dim)) is not None:
        return simpler
    scale, core, constant = split_core(dim)
    return AtLeast.of(core, -(constant // scale)) if scale > 0 else _at_most(core, constant // -scale)


def _at_most(core: Expr, limit: int) -> Dim:
    return (Equal if limit == bounds(core)[0] else AtMost).of(core, limit)


def _unfold_inequality(dim: Expr) -> Dim | None:
    """Restate `dim >= 0` without its division, choice or common factor."""
    scale, core, constant = split_core(dim)
    if type(core) is Symbol:
        return None
    if (cases := _by_cases(dim, _is_nonnegative)) is not None:
        return cases
    if type(core) is FloorDiv and isinstance(divisor := core.operands[1], int):
        if scale > 0:
            return ge(core.operands[0], -(constant // scale) * divisor)
        return lt(core.operands[0], (constant // -scale + 1) * divisor)
    if (choice := _lone_choice(dim, (Minimum, Maximum))) is not None:
        node, weight, rest = choice
        connect = all_of if (type(node) is Minimum) == (weight > 0) else any_of
        return connect(*(ge(weight * operand + rest, 0) for operand in node.operands))
    if -abs(scale) <= constant < abs(scale) and (factor := _nonnegative_factor(core)) is not None:
        rest = divide_out(core, factor) * (1 if scale > 0 else -1)
        return all_of(gt(factor, 0), gt(rest, 0)) if constant < 0 else any_of(le(factor, 0), ge(rest, 0))
    return None


@memoised
def _is_zero(dim: Dim) -> Dim:
    low, high = bounds(dim)
    if isinstance(dim, int) or not low <= 0 <= high:
        return int(dim == 0)
    scale, core, constant = split_core(dim)
    limit, remainder = divmod(-constant, scale)
    if remainder:
        return 0
    if (simpler := _unfold_equation(core, limit)) is not None:
        return simpler
    return Equal.of(core, limit)


def _unfold_equation(core: Expr, limit: int) -> Dim | None:
    """Restate `core == limit` without its division, choice, power or common factor."""
    if (cases := _by_cases(core - limit, _is_zero)) is not None:
        return cases
    if type(core) is FloorDiv and isinstance(divisor := core.operands[1], int):
        return all_of(ge(core.operands[0], limit * divisor), lt(core.operands[0], (limit + 1) * divisor))
    if type(core) is Remainder and isinstance(modulus := core.operands[1], int):
        top = core.operands[0]
        assert isinstance(top, Expr)
        scale, bare, offset = split_core(top)
        if (offset or len(terms_of(top)[0]) == 1) and bare is not top and gcd(scale, modulus) == 1:
            return eq(bare % modulus, (limit - offset) * pow(scale, -1, modulus) % modulus)
    if (choice := _lone_choice(core - limit, (Minimum, Maximum))) is not None and abs(choice[1]) == 1:
        node, target = choice[0], -choice[1] * choice[2]
        within = ge if type(node) is Minimum else le
        reached = any_of(*(eq(operand, target) for operand in node.operands))
        return all_of(reached, *(within(operand, target) for operand in node.operands))
    if limit == 0 and isinstance(factor := common_factor(core), Expr) and factor is not core:
        return any_of(eq(factor, 0), eq(divide_out(core, factor), 0))
    if type(core) is Monomial:
        factors = dict.fromkeys(factors_of(core))
        if limit == 0:
            return any_of(*(eq(factor, 0) for factor in factors))
        if all(bounds(factor)[0] >= 0 for factor in factors) and (limit == 1 or len(factors) == 1):
            root = _integer_root(limit, len(core.operands))
            return 0 if root is None else all_of(*(eq(factor, root) for factor in factors))
    return None


def _integer_root(value: int, degree: int) -> int | None:
    root = 0
    for bit in reversed(range(value.bit_length() // degree + 1)):
        if (root | 1 << bit) ** degree <= value:
            root |= 1 << bit
    return root if root**degree == value else None


def _nonnegative_factor(core: Expr) -> Expr | None:
    common = common_factor(core)
    if isinstance(common, int) or (common is core and type(core) is not Monomial):
        return None
    return next((factor for factor in factors_of(common) if bounds(factor)[0] >= 0), None)


def _lone_choice(dim: Dim, kinds: tuple[type[Expr], ...]) -> tuple[Expr, int, Dim] | None:
    """Split `dim` as `weight * node + rest`, if exactly one of its terms chooses among a few flat operands."""
    terms, _ = terms_of(dim)
    choices = [monomial for monomial in terms if isinstance(monomial, Minimum | Maximum | Broadcast | Select)]
    if len(choices) != 1 or type(node := choices[0]) not in kinds or len(node.operands) > _MAX_CASES or node.depth > 3:
        return None
    return node, terms[node], dim - terms[node] * node


def _by_cases(dim: Dim, test: Callable[[Dim], Dim]) -> Dim | None:
    """Apply `test` to both values of a dim that hangs on one condition."""
    assert isinstance(dim, Expr)
    scale, core, constant = split_core(dim)
    condition: Dim
    if isinstance(core, Condition):
        condition, then, otherwise = core, test(scale + constant), test(constant)
    elif (choice := _lone_choice(dim, (Select,))) is not None:
        node, weight, rest = choice
        condition, then, otherwise = node.operands[0], *(test(weight * arm + rest) for arm in node.operands[1:])
    else:
        return None
    if then == 1 or otherwise == 1:
        return any_of(condition, otherwise) if then == 1 else any_of(negate(condition), then)
    return any_of(all_of(condition, then), all_of(negate(condition), otherwise))


@memoised
def all_of(*conditions: Dim) -> Dim:
    return _connect(AllOf, conditions)


@memoised
def any_of(*conditions: Dim) -> Dim:
    return _connect(AnyOf, conditions)


def conjuncts(condition: Dim) -> tuple[Dim, ...]:
    return condition.operands if type(condition) is AllOf else () if condition == 1 else (condition,)


def _connect(kind: type[Condition], conditions: Iterable[Dim]) -> Dim:
    decisive = int(kind is AnyOf)
    by_core: dict[Expr, list[Comparison]] = {}
    parts: dict[Dim, None] = {}
    for condition in map(truth, conditions):
        for part in condition.operands if isinstance(condition, kind) else (condition,):
            if isinstance(part, Comparison):
                by_core.setdefault(part.core, []).append(part)
            else:
                parts[part] = None
    for core, comparisons in by_core.items():
        parts.update(dict.fromkeys(comparisons if len(comparisons) == 1 else _merge(kind, core, comparisons)))
    if decisive in parts:
        return decisive
    # Absorption: `a and (a or b)` is `a`.
    absorbed = {part for part in parts if isinstance(part, AllOf | AnyOf) and parts.keys() & part.operands}
    kept = [part for part in parts if isinstance(part, Expr) and part not in absorbed]
    kept.sort(key=lambda part: (part.is_partial, part.order))  # `n == 0 or m // n > 2` must be read in this order
    return kind.of(*kept) if len(kept) > 1 else kept[0] if kept else 1 - decisive


def _merge(kind: type[Condition], core: Expr, comparisons: list[Comparison]) -> list[Dim]:
    """Reduce comparisons of one core to the fewest. A disjunction is handled as the negation of a conjunction."""
    flip = kind is AnyOf
    least, greatest = low, high = bounds(core)
    holes = set()
    for comparison in comparisons:
        limit = comparison.limit
        if isinstance(comparison, Equal if flip else NotEqual):
            holes.add(limit)
        elif isinstance(comparison, Equal | NotEqual):
            low, high = max(low, limit), min(high, limit)
        elif isinstance(comparison, AtMost if flip else AtLeast):
            low = max(low, limit + flip)
        else:
            high = min(high, limit - flip)
    while low in holes:
        low += 1
    while high in holes:
        high -= 1
    if low > high:
        return [int(flip)]
    if low == high:
        return [_not_equal(core, low) if flip else Equal.of(core, low)]
    merged: list[Dim] = [(Equal if flip else NotEqual).of(core, hole) for hole in sorted(holes) if low < hole < high]
    if low > least:
        merged.append(_at_most(core, low - 1) if flip else AtLeast.of(core, low))
    if high < greatest:
        merged.append(AtLeast.of(core, high + 1) if flip else AtMost.of(core, high))
    return merged
