"""The prover for users' questions. It adds reasoning about products, which is too slow for every rule's demands."""

from __future__ import annotations

from collections.abc import Callable
from functools import reduce
from math import prod

from symshape.constraints.facts import Facts
from symshape.constraints.polynomial_signs import Domain, is_never_negative
from symshape.dims import Dim, Expr, ge, le, negate
from symshape.dims.conditions import truth
from symshape.dims.intervals import Interval, intersect
from symshape.dims.nodes import AllOf, AnyOf, AtLeast, AtMost, Comparison, Equal, Monomial, TooComplexError
from symshape.dims.polynomial import factorise, factors_of, split_core, terms_of

_UNBOUNDED = 2**40
"""A bound past this only echoes the 2**63 that limits every size, as 2**58 does for `N // 32`."""


class ProductProver:
    """It answers for the facts as they are when it is made."""

    def __init__(self, facts: Facts) -> None:
        self._facts = facts
        self._ranges: dict[Expr, Interval] = {}
        self.simplify = facts.simplifier_with(self.holds)

    def holds(self, claim: Dim) -> bool:
        if self._facts.holds(claim):
            return True
        claim = self._facts.simplify(truth(claim))
        if isinstance(claim, AllOf):
            return all(map(self.holds, claim.operands))
        if isinstance(claim, AnyOf):
            return any(map(self.holds, claim.operands))
        if not isinstance(claim, Comparison) or self._facts.refutes(claim):
            return claim == 1
        excess = claim.core - claim.limit
        if isinstance(claim, AtLeast):
            return self._is_never_negative(excess)
        if isinstance(claim, AtMost):
            return self._is_never_negative(-excess)
        if isinstance(claim, Equal):
            return self._is_never_negative(excess) and self._is_never_negative(-excess)
        return self._is_never_negative(excess - 1) or self._is_never_negative(-excess - 1)

    def decide(self, claim: Dim) -> bool | None:
        if self.holds(claim):
            return True
        return False if self.holds(negate(claim)) else None

    def upper_bound(self, dim: Dim) -> int | None:
        """Return the least upper bound that can be proved, if there is one."""
        dim = self._facts.simplify(dim)
        low, high = self._range_by_factors(dim)
        if low < high > _UNBOUNDED and not self._has_bounded_atoms(dim):
            if not self.holds(le(dim, _UNBOUNDED)):
                return None
            high = _UNBOUNDED
        return _least(low, high, lambda limit: self.holds(le(dim, limit)))

    def _has_bounded_atoms(self, dim: Dim) -> bool:
        atoms = (atom for monomial in terms_of(dim)[0] for atom in factors_of(monomial))
        return all(max(map(abs, self._range_of(atom))) <= _UNBOUNDED for atom in atoms)

    def _is_never_negative(self, dim: Dim) -> bool:
        try:
            if self._range_by_factors(dim)[0] >= 0 or is_never_negative(dim, self._domain_of):
                return True
        except TooComplexError:
            return False
        # What ties two symbols, as `hits <= N` does, shows once the factor that both sides share is taken out.
        factors = factorise(dim)
        signs = [1 if self._facts.holds(ge(f, 0)) else -1 if self._facts.holds(le(f, 0)) else 0 for f in factors]
        return prod(signs) > 0

    def _domain_of(self, variable: Expr) -> Domain:
        return Domain(self._range_of(variable), *self._facts.congruence(variable))

    def _range_by_factors(self, dim: Dim) -> Interval:
        """Bound each factor on its own, so that a limit on `seq + past` counts in `seq*(seq + past)`."""
        if isinstance(dim, int):
            return dim, dim
        scale, core, constant = split_core(dim)
        ranges = [self._range_of(part) for factor in factorise(core) for part in _parts_of(factor)]
        low, high = reduce(_times, ranges, (scale, scale))
        return intersect((low + constant, high + constant), self._facts.bounds(dim))

    def _range_of(self, dim: Dim) -> Interval:
        """Intervals miss what relates two symbols, so tighten them with the linear prover."""
        if isinstance(dim, int):
            return dim, dim
        if any(type(monomial) is Monomial for monomial in terms_of(dim)[0]):
            return self._facts.bounds(dim)
        if dim not in self._ranges:
            self._ranges[dim] = -self._linear_upper_bound(-dim), self._linear_upper_bound(dim)
        return self._ranges[dim]

    def _linear_upper_bound(self, dim: Dim) -> int:
        low, high = self._facts.bounds(dim)
        trial = min(high - 1, _UNBOUNDED)
        if not self._facts.holds(le(dim, trial)):
            return high
        return _least(low, trial, lambda limit: self._facts.holds(le(dim, limit)))


def _parts_of(factor: Dim) -> tuple[Dim, ...]:
    return factors_of(factor) if isinstance(factor, Expr) else (factor,)


def _times(a: Interval, b: Interval) -> Interval:
    corners = [x * y for x in a for y in b]
    return min(corners), max(corners)


def _least(low: int, high: int, is_bound: Callable[[int], bool]) -> int:
    """Search, where `high` is known to be a bound. Most answers are small, so first gallop outward from 0."""
    probe = 0
    while low < high and abs(probe) < _UNBOUNDED:
        if probe >= high or (probe >= low and is_bound(probe)):
            high = min(high, probe)
            if probe > 0:
                break
            probe = 4 * probe - 1
        else:
            low = max(low, probe + 1)
            if probe < 0:
                break
            probe = 4 * probe + 1
    while low < high:
        middle = (low + high) // 2
        if is_bound(middle):
            high = middle
        else:
            low = middle + 1
    return high
