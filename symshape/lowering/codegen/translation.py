"""Where the translation of a program stands."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

from xdsl.ir import Operation, SSAValue

from symshape.constraints import Fact, Facts
from symshape.inference import Activation, Analysis, Step
from symshape.ir.provenance import name_of
from symshape.lowering.codegen.code import Code, variable
from symshape.lowering.codegen.constants import Constants
from symshape.lowering.codegen.values import Value
from symshape.lowering.codegen.writer import BlockWriter
from symshape.lowering.targets import Target


@dataclass
class Translation:
    """Writes into one block, for one activation. A copy for a region or a callee shares the fields before `writer`."""

    analysis: Analysis
    target: Target
    check_shapes: bool
    on_entry: Facts
    """The facts that the function has checked on entry."""
    assumptions: Sequence[Fact]
    """Those of the user that it must check as soon as a result shows their sizes."""
    constants: Constants
    user_kernels: dict[Callable[..., Any], str] = field(default_factory=dict)
    """The kernels of users' ops, with their names in the module."""
    generators: dict[str, Code] = field(default_factory=dict)
    """The module's variables that hold the generator of a seeded op, with the code that starts each."""
    writer: BlockWriter = field(kw_only=True)
    activation: Activation = field(kw_only=True)
    values: dict[SSAValue, Value] = field(default_factory=dict)
    loop_depth: int = 0

    def step(self, op: Operation) -> Step:
        step = self.activation.step(op)
        assert step is not None
        return step

    def operands(self, op: Operation) -> list[Value]:
        return [self.values[operand] for operand in op.operands]

    def new_results(self, op: Operation) -> list[Value]:
        return [
            Value(variable(self.writer.new_name(name_hint(result))), given, self.activation.type(result))
            for result, given in zip(op.results, self.step(op).results, strict=True)
        ]


def name_hint(value: SSAValue) -> str:
    """A value without a name is called after its op."""
    op_name = value.owner.name if isinstance(value.owner, Operation) else ""
    return name_of(value) or value.name_hint or op_name.partition(".")[2]
