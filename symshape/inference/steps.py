"""Reading an analysis op by op: what each op gave and demanded at its place in the program."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from xdsl.ir import Block, Operation, SSAValue

from symshape.constraints import Fact
from symshape.dims import Dim, Symbol
from symshape.inference.walk.records import Trips
from symshape.inference.walk.state import Frame
from symshape.inference.walk.walker import Walker
from symshape.ir import Type
from symshape.ir.types import UNKNOWN


class Step(NamedTuple):
    """One op in one activation."""

    op: Operation
    results: tuple[Type, ...]
    """As its rule gave them, so that they rest on no later op's demand."""
    demands: tuple[Fact, ...]
    failure: str | None
    """Why it fails whenever it is reached, in a region that the program need not enter."""
    gave_up: bool
    """Whether inference left off in it, so that what its regions hold cannot be trusted."""
    callee: Activation | None
    trips: Trips | None
    """Of a loop."""


class Activation:
    """One inference of a function: the program's own, or a callee's for one call.

    An op of another dialect is a call of its translation, which in turn calls the op's regions.
    """

    def __init__(self, walker: Walker, frame: Frame) -> None:
        self._walker = walker
        self._frame = frame

    @property
    def body(self) -> Block:
        return self._frame.body

    @property
    def passed(self) -> Mapping[SSAValue, SSAValue]:
        """In a callee, the caller's value for each of its parameters, and for each that a region captures."""
        return self._frame.passed

    @property
    def symbol_values(self) -> Mapping[Symbol, Dim]:
        """In a callee, what the symbols of its signature stand for."""
        return self._frame.arguments or {}

    def steps(self) -> Iterator[Step]:
        """Yield the steps in the program's order, each before those in its regions."""
        for top in self.body.ops:
            yield from filter(None, map(self.step, top.walk()))

    def step(self, op: Operation) -> Step | None:
        """Return None for a terminator, and for an op in a region that is never entered."""
        if (outcome := self._frame.steps.get(op)) is None:
            return None
        demands = tuple(demand.of(op) for demand in outcome.facts)
        failures = self._walker.failures_if_reached if not outcome.is_cacheable else ()
        failure = next((found.problem for found in failures if found.source is op), None)
        callee = Activation(self._walker, self._frame.calls[op]) if op in self._frame.calls else None
        return Step(op, outcome.results, demands, failure, outcome.left_off, callee, outcome.trips)

    def entered_blocks(self, op: Operation) -> list[Block]:
        """Return those of an op's blocks that a run may enter."""
        scopes = self._frame.scopes
        blocks = (block for region in op.regions for block in region.blocks)
        return [block for block in blocks if block in scopes and not scopes[block].always_fails]

    def has_type(self, value: SSAValue) -> bool:
        """One in a region that is never entered has none."""
        return value in self._frame.types

    def given_type(self, value: SSAValue) -> Type:
        """Return a value's type as its rule gave it, or as it is declared for an input."""
        return self._frame.types.get(value, UNKNOWN)

    def type(self, value: SSAValue) -> Type:
        """Return a value's type in its simplest form, which holds wherever the whole program runs."""
        return self._walker.scope.simplified[self.given_type(value)]
