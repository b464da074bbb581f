"""A walk in which a client may give each op other operand types, after trying out what the op would demand of them.

No fact is kept, so no op's demand changes what a later one sees.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from xdsl.ir import Operation, SSAValue

from symshape.dims import Dim
from symshape.inference.walk.context import RuleContext
from symshape.inference.walk.declared_ops import call_rule
from symshape.inference.walk.walker import Walker
from symshape.ir import SymOp, Type

Attempt = Callable[[Sequence[Type]], list[Dim]]
"""Returns what the op demands of operands of these types: 0 if it fails on them."""
Reviser = Callable[[SymOp, list[Type], Attempt], Sequence[Type]]
"""Returns the types that an op of the program's own block is to take."""


class RevisingWalker(Walker):
    def __init__(self, revise: Reviser, *arguments: Any) -> None:
        super().__init__(*arguments)
        self._revise = revise

    def operand_types(self, user: Operation, values: Sequence[SSAValue]) -> list[Type]:
        operands = super().operand_types(user, values)
        if not isinstance(user, SymOp) or user.parent is not self._body:
            return operands
        return list(self._revise(user, operands, partial(self._attempt, user)))

    def _attempt(self, op: SymOp, operands: Sequence[Type]) -> list[Dim]:
        cx = RuleContext(self, op, operands)
        self.apply(call_rule, cx)
        return [0] if cx.failed else [fact.condition for fact in cx.facts if fact.kind == "required"]
