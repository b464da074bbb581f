"""When each value is alive, if the source's nodes run in the file's order.

An input lives from the start, a result from its node, and each to its last reader, an output to the end. A node's
operands and results are alive together. The ops of a region or a callee come just before the op that has them, and
what they read from outside lives until that op. Literals, and what an importer adds inside a node, are left out.
"""

from __future__ import annotations

from collections import ChainMap
from collections.abc import MutableMapping
from dataclasses import dataclass

from xdsl.ir import Block, Operation, SSAValue

from symshape.inference import Activation, Analysis
from symshape.inference.steps import Step
from symshape.ir import SymOp, Type
from symshape.ir.provenance import describe, name_of, origin_of
from symshape.ir.structure import yielded
from symshape.ir.xdsl_private import operands_of, ops_of
from symshape.rules.patterns import conform


@dataclass(slots=True)
class Lifetime:
    value: SSAValue
    type: Type
    first: int
    last: int
    """The steps from which and up to which it is alive."""


_Lifetimes = MutableMapping[SSAValue, Lifetime]


class Timeline:
    def __init__(self, analysis: Analysis) -> None:
        self.steps: list[str] = []
        """What each node is called."""
        self.lifetimes: list[Lifetime] = []
        main = analysis.main
        alive: dict[SSAValue, Lifetime] = {}
        for argument in main.body.args:
            self._define(main, alive, argument, 0)
        self._add_block(main, main.body, alive)

    def _define(self, function: Activation, alive: _Lifetimes, value: SSAValue, step: int) -> None:
        alive[value] = Lifetime(value, function.type(value), step, step)
        self.lifetimes.append(alive[value])

    def _read(self, alive: _Lifetimes, values: tuple[SSAValue, ...] | list[SSAValue]) -> None:
        now = len(self.steps) - 1
        for value in values:
            if (lifetime := alive.get(value)) is not None and lifetime.last < now:
                lifetime.last = now

    def _add_block(self, function: Activation, block: Block, alive: _Lifetimes) -> None:
        node = None
        outputs = set(yielded(block))
        for op in ops_of(block)[:-1]:
            if not op.results or (isinstance(op, SymOp) and op.declaration.traits.literal):
                continue
            origin = origin_of(op)
            is_compound = not isinstance(op, SymOp) and self._add_inner(function, op, alive)
            if origin is None or origin != node or is_compound:
                self.steps.append(origin or describe(op))
            node = origin
            if is_compound:
                self._read(alive, [operand for inner in op.walk() for operand in inner.operands])
            self._read(alive, list(operands_of(op)))
            for result in op.results:
                if origin is None or result in outputs or name_of(result) is not None:
                    self._define(function, alive, result, len(self.steps) - 1)
                elif isinstance(op, SymOp) and op.declaration is conform and op.operands[0] in alive:
                    alive[result] = alive[op.operands[0]]  # a region reads its arguments through their declared types
        self._read(alive, list(outputs))

    def _add_inner(self, function: Activation, op: Operation, alive: _Lifetimes) -> bool:
        """Add the ops of its regions or its callee, and return whether there are any."""
        step: Step | None = function.step(op)
        if step is not None and step.callee is not None:
            self._add_block(step.callee, step.callee.body, {})
            return True
        for block in function.entered_blocks(op):
            inner: _Lifetimes = ChainMap({}, alive)
            for argument in block.args:
                self._define(function, inner, argument, len(self.steps))
            self._add_block(function, block, inner)
        return bool(op.regions)
