"""Reading an op as the call that would build it."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple

from xdsl.ir import Operation, SSAValue

from symshape.ir import SymOp
from symshape.ir.provenance import describe
from symshape.ir.structure import AssumeOp
from symshape.ir.traits import Traits
from symshape.ops.tracing import assume, traced_function


class Call(NamedTuple):
    """`function(*operands, **attributes)` builds an equal op."""

    op: Operation
    function: Callable[..., Any]
    operands: tuple[SSAValue | None, ...]
    """In the rule's order, with None for an optional one that is left out."""
    attributes: dict[str, Any]
    """As Python values, the defaults too."""
    traits: Traits

    def __str__(self) -> str:
        """As messages name the op."""
        return describe(self.op)


def read(op: Operation) -> Call | None:
    """Return None for a branch, a loop, a call, a terminator, and an op of another dialect."""
    if isinstance(op, AssumeOp):
        return Call(op, assume, (), {"condition": op.condition, "reason": op.reason}, Traits())
    if not isinstance(op, SymOp):
        return None
    declaration = op.declaration
    attributes = declaration.with_defaults(op.given_attributes)
    return Call(op, traced_function(declaration), tuple(op.arguments), attributes, declaration.traits)
