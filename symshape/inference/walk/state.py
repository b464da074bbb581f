"""What a walk keeps: scopes of facts, frames of types, and the outcomes of rules."""

from __future__ import annotations

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from xdsl.ir import Block, Operation, SSAValue

from symshape.constraints import Fact, Facts
from symshape.dims import Dim, Symbol
from symshape.dims.nodes import TooComplexError
from symshape.ir import Type


class Demand(NamedTuple):
    """A fact that a rule states, apart from the op that it is stated for."""

    condition: Dim
    kind: str
    number: int
    reason: str | None

    def of(self, source: Hashable) -> Fact:
        return Fact(self.condition, self.kind, source, self.number, self.reason)


class Outcome(NamedTuple):
    """What a rule gave for some operand types and attributes."""

    results: tuple[Type, ...]
    demands: tuple[Demand, ...] = ()
    local: bool = False
    """Whether it holds for this op alone, as it made a symbol, gave up or failed."""


class Failure(NamedTuple):
    source: Hashable
    problem: str
    operands: tuple[Type, ...] = ()
    number: int | None = None
    """Which of the source's facts it is, where the source is not an op."""


class Gap(NamedTuple):
    """A place where the engine gave up."""

    op: Operation
    why: str


class SimplifiedTypes(dict[Type, Type]):
    """Each type, simplified by the facts so far. Types are resolved on read, so an equality rewrites nothing."""

    def __init__(self, facts: Facts) -> None:
        self._facts = facts

    def __missing__(self, given: Type) -> Type:
        simple, simplify, sizes = given, self._facts.simplify, given.all_dims()
        try:
            if sizes != list(map(simplify, sizes)):
                simple = given.map_dims(simplify)
        except TooComplexError:
            pass
        self[given] = simple
        return simple


class Scope:
    """The facts that hold in a region, and the results that rest on them."""

    def __init__(self, facts: Facts) -> None:
        self.facts = facts
        self.simplified = SimplifiedTypes(facts)
        self.outcomes: dict[Hashable, Outcome] = {}
        """Those of rules that asked the prover. The next fact may change the answers, and ends them."""
        self.numbered: dict[Hashable, Outcome] = {}
        """Those that made data symbols, by operand values: the same op on the same data gives the same size."""
        self.stated: set[Dim] = set()
        """Conditions that are among the facts, or follow from them."""

    def add(self, fact: Fact) -> None:
        if fact.condition not in self.stated:
            known = len(self.facts.log)
            self.facts.add(fact)
            self.stated.add(fact.condition)
            if len(self.facts.log) > known:
                self.simplified.clear()
                self.outcomes.clear()

    def fork(self) -> Scope:
        inner = Scope(self.facts.fork())
        inner.numbered = dict(self.numbered)
        return inner


@dataclass
class Frame:
    """The types in one activation of a function."""

    body: Block
    types: dict[SSAValue, Type] = field(default_factory=dict)
    calls: dict[Operation, Frame] = field(default_factory=dict)
    arguments: Mapping[Symbol, Dim] | None = None
    """In a callee, the values of the symbols in its signature."""
    steps: dict[Operation, Outcome] = field(default_factory=dict)
    """What each op's rule gave and demanded in this activation."""
    in_order: bool = True
    """Whether `types` lists the values in the program's order."""
