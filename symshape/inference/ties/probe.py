"""Finding which axes an op ties, from its rule alone.

Two axes may have one size by chance, as a square matrix's do. So the rule runs again with a new symbol, a *probe*, for
each axis of each operand. Its questions are answered for the real sizes, so it goes the way that it really went. The
probes then show which axes each result's size is made of, and which the rule demands to be equal. A second run does
the same for the elements of operands that hold sizes. Only what is really equal counts as tied.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Mapping, Sequence
from itertools import count
from typing import NamedTuple

from symshape.constraints import Facts
from symshape.dims import Dim, Expr, Symbol, negate, substitute, symbols_of
from symshape.dims.conditions import conjuncts
from symshape.dims.nodes import Broadcast, TooComplexError
from symshape.errors import SymshapeError
from symshape.inference.walk.user_rules import results_of
from symshape.ir import Context, InvalidOpError, SymOp, Tensor, Type, UnresolvedError

_FAILURES = (InvalidOpError, UnresolvedError, TooComplexError, SymshapeError)
_SLIPS = (ArithmeticError, LookupError, TypeError, ValueError)
"""A rule need not expect a symbol where it had a number."""


class Slot(NamedTuple):
    """An axis or an element of one of an op's values."""

    value: int
    """Counts the operands, and then the results."""
    position: int
    is_element: bool = False


def sizes_in(given: Type, value: int) -> Iterator[tuple[Slot, Dim]]:
    if isinstance(given, Tensor):
        for axis, size in enumerate(given.dims or ()):
            yield Slot(value, axis), size
        for position, element in enumerate(given.contents or ()):
            if isinstance(element, int | Expr):
                yield Slot(value, position, is_element=True), element


def ties_by_rule(facts: Facts, op: SymOp, types: Sequence[Type], probed: Sequence[Slot]) -> list[list[Slot]] | None:
    """Return groups of tied slots, or None if the rule cannot run on probes. `types` has the results' too."""
    real = dict(pair for value, given in enumerate(types) for pair in sizes_in(given, value))
    probes = {slot: Symbol(f"?{number}") for number, slot in enumerate(probed)}
    cx = _Probing(facts, {probe: real[slot] for slot, probe in probes.items()})
    operands = [_with_probes(types[value], value, probes) for value in range(len(op.operands))]
    try:
        returned = op.declaration(cx, *op.with_gaps(operands), **op.given_attributes)
        results = results_of(op.declaration.rule, returned)
    except (*_FAILURES, *_SLIPS):
        return None

    slots = {probe: slot for slot, probe in probes.items()}
    groups = [[slots[first], slots[second]] for first, second in cx.equated]
    for value, result in enumerate(results, len(operands)):
        for slot, formula in sizes_in(result, value):
            if slot in real:
                groups += [[slots[probe], slot] for probe in cx.passed_on_by(formula, real[slot])]
    return groups


def _with_probes(given: Type, value: int, probes: Mapping[Slot, Symbol]) -> Type:
    if not isinstance(given, Tensor) or given.dims is None:
        return given
    dims = [probes.get(Slot(value, axis), size) for axis, size in enumerate(given.dims)]
    elements = enumerate(given.contents or ())
    contents = given.contents and [probes.get(Slot(value, position, True), element) for position, element in elements]
    return given.replace(dims=dims, contents=contents, pattern=None, cases=None)


class _Probing(Context):
    def __init__(self, facts: Facts, real: Mapping[Symbol, Dim]) -> None:
        self._facts = facts
        self._real = real
        self._numbers = count()
        self.equated: list[tuple[Symbol, Symbol]] = []

    def passed_on_by(self, formula: Dim, size: Dim) -> list[Symbol]:
        """Return the probes whose size a result has. A number may match by chance, unless it is just handed on."""
        alike = [probe for probe in symbols_of([formula]) if self._real.get(probe) == size]
        if isinstance(size, Expr) or isinstance(formula, Broadcast):
            return alike
        return [probe for probe in alike if substitute(formula, {**self._real, probe: probe}) is probe]

    def require(self, condition: Dim, what: str = "") -> None:
        for part in conjuncts(condition):
            pair = list(symbols_of([part]))
            if len(pair) == 2 and self._are_equal(*pair) and _asks_for_equality(part, *pair):
                self.equated.append((pair[0], pair[1]))

    def _are_equal(self, a: Symbol, b: Symbol) -> bool:
        return a in self._real and self._real[a] == self._real.get(b)

    def agree(self, condition: Dim, problem: str, *sizes: Dim) -> bool:
        self.require(condition)
        return True

    def prove(self, condition: Dim) -> bool:
        real = substitute(condition, self._real)
        return all(symbol in self._facts.symbols for symbol in symbols_of([real])) and self._facts.holds(real)

    def choose(self, condition: Dim, then: Dim, otherwise: Dim) -> Dim:
        if self.prove(condition):
            return then
        return otherwise if self.prove(negate(condition)) else super().choose(condition, then, otherwise)

    def simplify(self, dim: Dim) -> Dim:
        return dim

    def may_assume(self, condition: Dim, reason: str, *, narrow: bool = False) -> bool:
        return self.prove(condition)

    def depends_on_data(self, dim: Dim) -> bool:
        return False

    def give_up(self, dtype: str | None, why: str) -> Tensor:
        return Tensor(dtype)

    def element_keys(self, x: Tensor) -> Sequence[Hashable]:
        return range(len(self.integers(x)))

    def _new_symbol(self, *_arguments: object, **_keywords: object) -> Dim:
        return Symbol(f"?new{next(self._numbers)}")

    def _ignore(self, *_arguments: object, **_keywords: object) -> None:
        pass

    fresh = unknown = untracked = held_size = distance = _new_symbol
    assume = bound = unchecked = warn = _ignore


def _asks_for_equality(condition: Dim, a: Symbol, b: Symbol) -> bool:
    """Whether it holds where the two are equal, and not for two other sizes in either order. Broadcasting counts."""
    unequal = [{a: 2, b: 3}, {a: 3, b: 2}]
    return substitute(condition, {a: b}) == 1 and all(substitute(condition, sizes) == 0 for sizes in unequal)
