"""Settling a claim about sizes either way: by a proof, or by small sizes at which it is evaluated and fails.

To refute a claim, its negation is added to the conditions that share symbols with it. One symbol after another is then
fixed at the least size that the prover cannot rule out. The prover is incomplete, so the sizes count only once every
condition has been evaluated at them.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from symshape.constraints.facts import Fact, Facts
from symshape.constraints.symbols import SymbolTable
from symshape.dims import MAX_SIZE, Dim, Symbol, eq, evaluate, ge, gt, negate, symbols_of

Sizes = Mapping[Symbol, int]

_PREFERRED_MINIMA = (1, 2, 0, 3, 7)
"""One search for each. Sizes are kept to at least this where they can be: an empty tensor makes a poor example."""
_NEIGHBOURS = 64


class Answer(NamedTuple):
    """Neither field is set where the claim is undecided."""

    proved: bool = False
    counterexample: Sizes | None = None


class Domain:
    """The sizes at which some conditions hold."""

    def __init__(self, symbols: SymbolTable, conditions: Iterable[Dim]) -> None:
        self.symbols = symbols
        self._conditions = list(dict.fromkeys(conditions))
        self._facts = _facts_of(symbols, self._conditions)
        self._answers: dict[tuple[Dim, ...], Answer] = {}

    @property
    def is_empty(self) -> bool:
        return self._facts is None

    def where(self, condition: Dim) -> Domain:
        return Domain(self.symbols, [*self._conditions, condition])

    def settle(self, claim: Dim, about: Sequence[Dim] = ()) -> Answer:
        """Prove the claim, or find sizes that break it. Those include each symbol of the dims that it is about."""
        key = claim, *about
        if key not in self._answers:
            if self._facts is None or self._facts.holds(claim):
                self._answers[key] = Answer(proved=True)
            else:
                self._answers[key] = self._refute(claim, about)
        return self._answers[key]

    def example(self, about: Sequence[Dim]) -> Sizes | None:
        return self.settle(0, about).counterexample

    def _refute(self, claim: Dim, about: Sequence[Dim]) -> Answer:
        symbols, conditions = self._connected_to([claim, *about])
        conditions.append(negate(claim))
        facts = _facts_of(self.symbols, conditions)
        if facts is None:
            return Answer(proved=True)
        for minimum in _PREFERRED_MINIMA:
            with facts.scoped():
                sizes = _choose_sizes(facts, symbols, minimum)
            if sizes is not None and all(evaluate(condition, sizes) for condition in conditions):
                return Answer(counterexample=sizes)
        return Answer()

    def _connected_to(self, dims: Sequence[Dim]) -> tuple[list[Symbol], list[Dim]]:
        reached = set(symbols_of(dims))
        while True:
            linked = [condition for condition in self._conditions if not reached.isdisjoint(symbols_of([condition]))]
            found = symbols_of(linked)
            if reached.issuperset(found):
                return [symbol for symbol in self.symbols if symbol in reached], linked
            reached.update(found)


def describe_sizes(sizes: Sizes, about: Iterable[Dim]) -> str:
    """Write the sizes of the symbols in these dims, as `batch=1, seq=513`."""
    wanted = set(symbols_of(about))
    return ", ".join(f"{symbol.name}={size}" for symbol, size in sizes.items() if symbol in wanted)


def _assume(facts: Facts, condition: Dim) -> bool:
    return facts.try_add(Fact(condition, "assumed", None))


def _facts_of(symbols: SymbolTable, conditions: Iterable[Dim]) -> Facts | None:
    """Return None if the conditions clash."""
    facts = Facts(symbols)
    return facts if all(_assume(facts, condition) for condition in conditions) else None


def _choose_sizes(facts: Facts, symbols: Sequence[Symbol], minimum: int) -> Sizes | None:
    for symbol in symbols:
        _assume(facts, ge(symbol, minimum))
    sizes = {}
    for symbol in symbols:
        for size in _candidates(facts, symbol):
            if _assume(facts, eq(symbol, size)):
                sizes[symbol] = size
                break
        else:
            return None
    return sizes


def _candidates(facts: Facts, symbol: Symbol) -> Iterator[int]:
    """The prover may miss that a product rules a size out, so the least size is followed by others."""
    least = _least_size(facts, symbol)
    steps = [*range(_NEIGHBOURS), *(_NEIGHBOURS << doublings for doublings in range(MAX_SIZE.bit_length()))]
    return (least + step for step in steps if least + step <= MAX_SIZE)


def _least_size(facts: Facts, symbol: Symbol) -> int:
    """Double a stride while the prover rules out all the sizes that it passes, and then halve it."""
    low = max(facts.bounds(symbol)[0], 0)
    stride = 1
    while low + stride <= MAX_SIZE and facts.holds(gt(symbol, low + stride - 1)):
        low += stride
        stride *= 2
    while stride > 1:
        stride //= 2
        if facts.holds(gt(symbol, low + stride - 1)):
            low += stride
    return low
