"""Users' claims and assumptions about sizes."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping
from typing import Any, NamedTuple

import numpy as np

from symshape.constraints.facts import Fact, Facts
from symshape.constraints.minimal import minimal_subset
from symshape.constraints.products import ProductProver
from symshape.constraints.symbols import SymbolInfo, SymbolTable
from symshape.dims import MAX_SIZE, Dim, Symbol, all_of, as_dim, eq, substitute, symbols_of
from symshape.dims.nodes import Condition, Equal
from symshape.dims.parser import DimParser
from symshape.errors import InputError, ShapeError
from symshape.findings import Constraint, Contradiction
from symshape.wording import did_you_mean

USER = "the user"


class Claim(NamedTuple):
    text: str
    value: Dim
    symbols: list[Symbol]
    proviso: Dim
    """What must hold for it to have a value at all, such as a divisor not being 0."""

    def check_symbols(self, table: Collection[Symbol]) -> Claim:
        for symbol in self.symbols:
            if symbol not in table:
                names = [known.name for known in table]
                hint = did_you_mean(symbol.name, names) or f"; it has {', '.join(names[:12]) or 'none'}"
                raise InputError(f"in {self.text!r}: the program has no symbol {symbol.name!r}{hint}")
        return self

    @property
    def binding(self) -> tuple[Symbol, int] | None:
        """The symbol and its size, if that is what it says."""
        if isinstance(self.value, Equal) and isinstance(self.value.core, Symbol):
            return self.value.core, self.value.limit
        return None

    def at(self, sizes: Mapping[Symbol, int]) -> Claim:
        return read_expression(substitute(self.value, sizes))

    def decide(self, prover: ProductProver) -> bool | None:
        return prover.decide(self.value) if prover.holds(self.proviso) else None


def read_expression(given: Any) -> Claim:
    """Read a dim that is given as text, or as a sympy expression."""
    if not isinstance(given, str):
        value = as_dim(given)
        return Claim(str(given), value, symbols_of([value]), 1)
    parser = DimParser(given)
    value = parser.whole()
    return Claim(given, value, parser.symbols, all_of(*parser.provisos))


def read_claim(given: Any) -> Claim:
    if isinstance(given, bool | np.bool_):
        raise InputError(
            f"the claim is Python's {given}, as == and != on dims only compare how they are written; "
            'write dims.eq(a, b), dims.ne(a, b), or text such as "a == b"'
        )
    claim = read_expression(given)
    if not isinstance(claim.value, Condition) and claim.value not in (0, 1):
        raise InputError(f"{claim.text!r} is a size, not a condition such as '{claim.text} >= 1'")
    return claim


def read_claims(given: Any) -> list[Claim]:
    """Read one claim, several or None."""
    if given is None:
        return []
    is_one = isinstance(given, str) or not isinstance(given, Iterable)
    return [read_claim(claim) for claim in ([given] if is_one else given)]


def read_binding(name: str, size: Any) -> Claim:
    if not isinstance(value := as_dim(size), int) or not 0 <= value <= MAX_SIZE:
        raise InputError(f"{name} must be bound to a whole number from 0 to 2**63 - 1, not to {size!r}")
    return Claim(f"{name} == {value}", eq(Symbol(name), value), [Symbol(name)], 1)


def prove(claim: Claim, assumptions: list[Claim]) -> bool | None:
    """Decide a claim that stands alone, with no program."""
    table = SymbolTable()
    for symbol in (symbol for given in (*assumptions, claim) for symbol in given.symbols):
        table.declare(symbol, SymbolInfo("input"))
    facts = Facts(table)
    add_assumptions(facts, assumptions)
    return claim.decide(ProductProver(facts))


def add_assumptions(facts: Facts, assumptions: list[Claim]) -> None:
    """Add the user's assumptions, or raise a ShapeError with those that clash."""

    def clash(subset: list[Claim]) -> bool:
        return not facts.admits(*(claim.value for claim in subset))

    if not clash(assumptions):
        for claim in assumptions:
            facts.add(Fact(claim.value, "assumed", USER, reason="user"))
        return
    *others, last = minimal_subset(assumptions, clash, attempts=1000)
    causes = tuple(Constraint(other.text, "assumed", USER, "user") for other in others)
    raise ShapeError([Contradiction(USER, f"the assumption {last.text} cannot hold", causes=causes)])
