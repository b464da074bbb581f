"""Settling a claim about sizes either way: by a proof, or by small sizes at which it is evaluated and fails."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from symshape.constraints import ClashError, Fact, Facts, SymbolTable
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
        self.symbols, self._conditions = symbols, list(dict.fromkeys(conditions))
        self._facts = _assuming(Facts(symbols), self._conditions)
        self._answers: dict[tuple[Dim, ...], Answer] = {}

    @property
    def is_empty(self) -> bool:
        return self._facts is None

    def settle(self, claim: Dim, about: Sequence[Dim] = ()) -> Answer:
        """Prove the claim, or find sizes that break it. Those include each symbol of the dims that it is about."""
        if (key := (claim, *about)) not in self._answers:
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
        if (facts := _assuming(Facts(self.symbols), conditions)) is None:
            return Answer(proved=True)
        for minimum in _PREFERRED_MINIMA:
            sizes = _choose_sizes(facts, symbols, minimum)
            if sizes is not None and all(evaluate(condition, sizes) for condition in conditions):
                return Answer(counterexample=sizes)
        return Answer()

    def _connected_to(self, dims: Sequence[Dim]) -> tuple[list[Symbol], list[Dim]]:
        reached = set(symbols_of(dims))
        while True:
            linked = [condition for condition in self._conditions if not reached.isdisjoint(symbols_of([condition]))]
            if reached.issuperset(found := symbols_of(linked)):
                return [symbol for symbol in self.symbols if symbol in reached], linked
            reached.update(found)


def describe_sizes(sizes: Sizes, about: Iterable[Dim]) -> str:
    """Write the sizes of the symbols in these dims, as `batch=1, seq=513`."""
    wanted = set(symbols_of(about))
    return ", ".join(f"{symbol.name}={size}" for symbol, size in sizes.items() if symbol in wanted)


def _assuming(facts: Facts, conditions: Iterable[Dim]) -> Facts | None:
    facts = facts.fork()
    try:
        for condition in conditions:
            facts.add(Fact(condition, "assumed", None))
    except ClashError:
        return None
    return facts


def _choose_sizes(facts: Facts, symbols: Sequence[Symbol], minimum: int) -> Sizes | None:
    """Fix one symbol after another, each at the least size that the prover cannot rule out."""
    for symbol in symbols:
        facts = _assuming(facts, [ge(symbol, minimum)]) or facts
    sizes = {}
    for symbol in symbols:
        for size in _candidates(facts, symbol):
            if (fixed := _assuming(facts, [eq(symbol, size)])) is not None:
                facts, sizes[symbol] = fixed, size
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
    low, stride = max(facts.bounds(symbol)[0], 0), 1
    while low + stride <= MAX_SIZE and facts.holds(gt(symbol, low + stride - 1)):
        low, stride = low + stride, 2 * stride
    while stride := stride // 2:
        if facts.holds(gt(symbol, low + stride - 1)):
            low += stride
    return low
