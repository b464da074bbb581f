"""What a walk records of each op."""

from __future__ import annotations

from collections.abc import Hashable
from typing import Literal, NamedTuple

from xdsl.ir import Operation

from symshape.constraints import Fact
from symshape.dims import Dim, Symbol
from symshape.ir import Type


class RuleFact(NamedTuple):
    """A fact that a rule states, apart from the op that it is stated for."""

    condition: Dim
    kind: str
    number: int
    reason: str | None

    def of(self, source: Hashable) -> Fact:
        return Fact(self.condition, self.kind, source, self.number, self.reason)


class Note(NamedTuple):
    """What the report is to say of an op: that the engine gave up there, that it left a demand, or a warning."""

    kind: Literal["gave up", "unchecked", "warning", "refusal"]
    text: str
    unless_data: tuple[int, ...] = ()
    """It does not apply if the operands at these positions hold the caller's data."""
    about: Operation | None = None
    """The op that it is about, where that lies in a region of the one that notes it."""


class Trips(NamedTuple):
    """How often a loop's body runs."""

    total: Dim
    index: Symbol
    """The iteration's number, in which the body's sizes are written."""


class Outcome(NamedTuple):
    """What a rule gave for some operand types and attributes."""

    results: tuple[Type, ...]
    facts: tuple[RuleFact, ...] = ()
    notes: tuple[Note, ...] = ()
    is_cacheable: bool = True
    """Whether the types alone decide it: the rule made no symbol, did not fail, and did not look past its operands."""
    left_off: bool = False
    """Whether the rule stopped short of its results."""
    trips: Trips | None = None


class Failure(NamedTuple):
    source: Hashable
    problem: str
    operands: tuple[Type, ...] = ()
    number: int | None = None
    """Which of the source's facts it is, where the source is not an op."""
    symbols_before: int = 0
    """How many symbols there were before it. Later unknown ones may be made up for what it left behind."""
