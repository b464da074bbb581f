"""Known ranges and remainders: the part of the facts that is cheap to consult."""

from __future__ import annotations

from math import gcd, lcm

from symshape.constraints.trail import Trail
from symshape.dims import Dim, Expr, Symbol, bounds, eq
from symshape.dims.intervals import Interval, bounds_from_operands, intersect
from symshape.dims.nodes import AtLeast, AtMost, Comparison, Equal, FloorDiv, NotEqual, Remainder
from symshape.dims.polynomial import factors_of, from_terms, split_core, terms_of

Congruence = tuple[int, int]
"""A modulus and a remainder."""


class Ranges:
    def __init__(self, trail: Trail) -> None:
        self._trail = trail
        self._mentioned: dict[Symbol, None] = {}
        self.symbols = self._mentioned.keys()
        """Those of which anything is known here."""
        self.congruences: dict[Dim, Congruence] = {}
        self._known: dict[Expr, Interval] = {}
        self._memo: dict[Expr, Interval] = {}
        self.forget = self._memo.clear

    def learn(self, comparison: Comparison) -> Interval:
        """Narrow the range of the comparison's core, and return it."""
        core = comparison.core
        limit = comparison.limit
        low, high = self.bounds(core)
        if isinstance(comparison, NotEqual):
            low = low + (low == limit)
            high = high - (high == limit)
        if isinstance(comparison, AtLeast | Equal):
            low = max(low, limit)
        if isinstance(comparison, AtMost | Equal):
            high = min(high, limit)
        if low == high and type(core) is Remainder and isinstance(modulus := core.operands[1], int):
            self._learn_congruence(core.operands[0], modulus, low)
        for symbol in core.symbols:
            self._trail.set(self._mentioned, symbol, None)
        self._trail.set(self._known, core, (low, high))
        self.forget()
        return low, high

    def _learn_congruence(self, dim: Dim, modulus: int, remainder: int) -> None:
        assert isinstance(dim, Expr)
        scale, core, constant = split_core(dim)
        if gcd(scale, modulus) != 1:
            return
        remainder = (remainder - constant) * pow(scale, -1, modulus) % modulus
        old_modulus, old_remainder = self.congruences.get(core, (1, 0))
        common = gcd(modulus, old_modulus)
        if (remainder - old_remainder) % common == 0:  # otherwise the facts clash, which the prover will find
            steps = (remainder - old_remainder) // common * pow(old_modulus // common, -1, modulus // common)
            joint = lcm(modulus, old_modulus)
            self._trail.set(self.congruences, core, (joint, (old_remainder + steps * old_modulus) % joint))

    def bounds(self, dim: Dim) -> Interval:
        if isinstance(dim, int) or self.symbols.isdisjoint(dim.symbols):
            return bounds(dim)
        if (interval := self._memo.get(dim)) is None:
            interval = intersect(bounds(dim), bounds_from_operands(dim, self.bounds))
            scale, core, constant = split_core(dim)
            if core in self._known:
                low, high = sorted(scale * end + constant for end in self._known[core])
                interval = intersect(interval, (low, high))
            self._memo[dim] = interval
        return interval

    def residue(self, dim: Dim, modulus: int) -> int | None:
        """Return `dim % modulus`, if it is known."""
        if isinstance(dim, int):
            return dim % modulus
        scale, core, constant = split_core(dim)
        known_modulus, remainder = self.congruences.get(core, (1, 0))
        if scale * known_modulus % modulus == 0:
            return (scale * remainder + constant) % modulus
        for monomial, own in terms_of(dim)[0].items():
            step = 0
            value = own
            for factor in factors_of(monomial):
                factor_step, factor_value = self.congruences.get(factor, (1, 0))
                step = gcd(step * factor_step, step * factor_value, value * factor_step)
                value = value * factor_value
            if step % modulus:
                return None
            constant += value
        return constant % modulus

    def lifted(self, condition: Dim) -> Dim | None:
        """Restate a quotient's remainder as its dividend's: given `d % 2 == 0`, `d//2 % 2 == 0` is `d % 4 == 0`."""
        if not isinstance(condition, Equal) or type(condition.core) is not Remainder:
            return None
        top, modulus = condition.core.operands
        if isinstance(top, int) or not isinstance(modulus, int):
            return None
        scale, quotient, offset = split_core(top)
        if scale != 1 or type(quotient) is not FloorDiv:
            return None
        dividend, divisor = quotient.operands
        if not isinstance(divisor, int) or (left := self.residue(dividend, divisor)) is None:
            return None
        return eq((dividend - (condition.limit - offset) * divisor - left) % (divisor * modulus), 0)

    def fixed_quotient(self, top: Dim, divisor: int) -> Dim | None:
        """Return `top // divisor` without a division, if the fraction in it is too small to matter in this range."""
        terms, _ = terms_of(top)
        whole = from_terms({monomial: (own + divisor // 2) // divisor for monomial, own in terms.items()})
        low, high = self.bounds(top - divisor * whole)
        return whole + low // divisor if low // divisor == high // divisor else None
