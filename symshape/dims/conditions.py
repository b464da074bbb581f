"""Comparisons and their connectives. A condition that is decided by its form alone is 1 or 0.

A comparison is brought to the form `core RELATION limit`, where the core has no constant, no common divisor and a
positive first term. Before that it is unfolded wherever this leaves plainer ones: `n // 4 >= 2` is `n >= 8`, and
`min(a, b) >= 1` is `a >= 1 and b >= 1`. Under a connective, the comparisons of one core merge into a range with holes.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from math import gcd
from typing import NamedTuple

from symshape.dims.intervals import bounds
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
    return truth(conclusion) if premise == 1 else any_of(negate(premise), conclusion)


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
    if scale > 0:
        return AtLeast.of(core, -(constant // scale))
    return _at_most(core, constant // -scale)


def _at_most(core: Expr, limit: int) -> Dim:
    return Equal.of(core, limit) if limit == bounds(core)[0] else AtMost.of(core, limit)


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
        each = [ge(weight * operand + rest, 0) for operand in node.operands]
        is_least = (type(node) is Minimum) == (weight > 0)
        return all_of(*each) if is_least else any_of(*each)
    if -abs(scale) <= constant < abs(scale) and (factor := _nonnegative_factor(core)) is not None:
        rest = divide_out(core, factor) * (scale // abs(scale))
        if constant < 0:  # factor*rest >= 1
            return all_of(gt(factor, 0), gt(rest, 0))
        return any_of(le(factor, 0), ge(rest, 0))  # factor*rest >= 0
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
    if type(core) is Remainder and (bare := _bare_congruence(core, limit)) is not None:
        return bare
    if (reached := _extremum_reached(core - limit)) is not None:
        return reached
    if limit == 0 and isinstance(factor := common_factor(core), Expr) and factor is not core:
        return any_of(eq(factor, 0), eq(divide_out(core, factor), 0))
    return _product_equals(core, limit) if type(core) is Monomial else None


def _bare_congruence(core: Remainder, limit: int) -> Dim | None:
    """`(3*n + 1) % 4 == 0` is `n % 4 == 1`."""
    top, modulus = core.operands
    if not isinstance(top, Expr) or not isinstance(modulus, int):
        return None
    scale, bare, offset = split_core(top)
    is_plainer = bare is not top and (offset != 0 or len(terms_of(top)[0]) == 1)
    if not is_plainer or gcd(scale, modulus) != 1:
        return None
    return eq(bare % modulus, (limit - offset) * pow(scale, -1, modulus) % modulus)


def _extremum_reached(difference: Dim) -> Dim | None:
    """`min(a, b) == t` is: one of them is `t`, and neither is less."""
    if (choice := _lone_choice(difference, (Minimum, Maximum))) is None:
        return None
    node, weight, rest = choice
    if abs(weight) != 1:
        return None
    target = -weight * rest
    within = ge if type(node) is Minimum else le
    reached = any_of(*(eq(operand, target) for operand in node.operands))
    return all_of(reached, *(within(operand, target) for operand in node.operands))


def _product_equals(core: Monomial, limit: int) -> Dim | None:
    """A product is 0 if a factor is. One of sizes is 1 if all are, and a power has one root."""
    factors = dict.fromkeys(factors_of(core))
    if limit == 0:
        return any_of(*(eq(factor, 0) for factor in factors))
    if any(bounds(factor)[0] < 0 for factor in factors) or (limit != 1 and len(factors) > 1):
        return None
    root = _integer_root(limit, len(core.operands))
    return 0 if root is None else all_of(*(eq(factor, root) for factor in factors))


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
    if len(choices) != 1:
        return None
    (node,) = choices
    if type(node) not in kinds or len(node.operands) > _MAX_CASES or node.depth > 3:
        return None
    return node, terms[node], dim - terms[node] * node


def _by_cases(dim: Dim, test: Callable[[Dim], Dim]) -> Dim | None:
    """Apply `test` to both values of a dim that hangs on one condition."""
    assert isinstance(dim, Expr)
    scale, core, constant = split_core(dim)
    condition: Dim
    if isinstance(core, Condition):
        condition = core
        then = test(scale + constant)
        otherwise = test(constant)
    elif (choice := _lone_choice(dim, (Select,))) is not None:
        node, weight, rest = choice
        condition, *arms = node.operands
        then, otherwise = (test(weight * arm + rest) for arm in arms)
    else:
        return None
    if then == 1:
        return any_of(condition, otherwise)
    if otherwise == 1:
        return any_of(negate(condition), then)
    return any_of(all_of(condition, then), all_of(negate(condition), otherwise))


@memoised
def all_of(*conditions: Dim) -> Dim:
    return _connect(AllOf, conditions)


@memoised
def any_of(*conditions: Dim) -> Dim:
    return _connect(AnyOf, conditions)


def conjuncts(condition: Dim) -> tuple[Dim, ...]:
    if type(condition) is AllOf:
        return condition.operands
    return () if condition == 1 else (condition,)


def _connect(kind: type[Condition], conditions: Iterable[Dim]) -> Dim:
    decisive = int(kind is AnyOf)  # the constant that settles it alone
    by_core: dict[Expr, list[Comparison]] = {}
    parts: dict[Dim, None] = {}
    for condition in map(truth, conditions):
        for part in condition.operands if isinstance(condition, kind) else (condition,):
            if isinstance(part, Comparison):
                by_core.setdefault(part.core, []).append(part)
            else:
                parts[part] = None
    for core, comparisons in by_core.items():
        merged = comparisons if len(comparisons) == 1 else _merge(kind, core, comparisons)
        parts.update(dict.fromkeys(merged))
    if decisive in parts:
        return decisive
    # Absorption: `a and (a or b)` is `a`.
    absorbed = {part for part in parts if isinstance(part, AllOf | AnyOf) and parts.keys() & part.operands}
    kept = [part for part in parts if isinstance(part, Expr) and part not in absorbed]
    kept.sort(key=lambda part: (part.is_partial, part.order))  # `n == 0 or m // n > 2` must be read in this order
    if len(kept) > 1:
        return kind.of(*kept)
    return kept[0] if kept else 1 - decisive


def _merge(kind: type[Condition], core: Expr, comparisons: list[Comparison]) -> list[Dim]:
    """Reduce comparisons of one core to the fewest. A disjunction is handled as the negation of a conjunction."""
    is_negated = kind is AnyOf
    stated = [_Bound(type(comparison), comparison.limit) for comparison in comparisons]
    if is_negated:
        stated = [bound.negated() for bound in stated]
    if (fewest := _fewest_bounds(core, stated)) is None:
        return [int(is_negated)]
    if not is_negated:
        return [bound.kind.of(core, bound.limit) for bound in fewest]
    return [bound.negated().on(core) for bound in fewest]


class _Bound(NamedTuple):
    """A comparison without its core."""

    kind: type[Comparison]
    limit: int

    def negated(self) -> _Bound:
        if self.kind is AtLeast:
            return _Bound(AtMost, self.limit - 1)
        if self.kind is AtMost:
            return _Bound(AtLeast, self.limit + 1)
        return _Bound(NotEqual if self.kind is Equal else Equal, self.limit)

    def on(self, core: Expr) -> Dim:
        if self.kind is AtMost:
            return _at_most(core, self.limit)
        return _not_equal(core, self.limit) if self.kind is NotEqual else self.kind.of(core, self.limit)


def _fewest_bounds(core: Expr, stated: list[_Bound]) -> list[_Bound] | None:
    """Return a range with holes that says the same as all of these, or None if they cannot hold together."""
    least, greatest = bounds(core)
    low = max([least, *(bound.limit for bound in stated if bound.kind in (AtLeast, Equal))])
    high = min([greatest, *(bound.limit for bound in stated if bound.kind in (AtMost, Equal))])
    holes = {bound.limit for bound in stated if bound.kind is NotEqual}
    while low in holes:
        low += 1
    while high in holes:
        high -= 1
    if low >= high:
        return [_Bound(Equal, low)] if low == high else None
    fewest = [_Bound(NotEqual, hole) for hole in sorted(holes) if low < hole < high]
    if low > least:
        fewest.append(_Bound(AtLeast, low))
    if high < greatest:
        fewest.append(_Bound(AtMost, high))
    return fewest
