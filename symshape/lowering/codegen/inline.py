"""What a kernel's inline spelling works from. Some ops read better as a plain array expression than as a call."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from symshape.dims import Dim
from symshape.ir import Tensor
from symshape.lowering.codegen.code import Code, listed
from symshape.lowering.codegen.sizes import Sizes
from symshape.lowering.codegen.values import Value


class Use(NamedTuple):
    """An op on dense tensors of known rank, whose demands have been checked."""

    sizes: Sizes
    xp: str
    operands: Sequence[Value | None]
    attributes: Mapping[str, Any]
    result: Tensor

    @property
    def x(self) -> Value:
        assert self.operands[0] is not None
        return self.operands[0]

    @property
    def has_known_sizes(self) -> bool:
        """Whether the operands that list sizes, axes or positions are known, and so is the result's shape."""
        are_known = all(operand is None or operand.elements is not None for operand in self.operands[1:])
        return are_known and self.sizes.is_computable(*self.result.shape)

    @property
    def listed_operands(self) -> Code:
        return listed(operand.code for operand in self.operands if operand is not None)

    def elements_at(self, position: int) -> tuple[Dim, ...]:
        """Return an operand's known integers. One that is left out has none."""
        operand = self.operands[position] if position < len(self.operands) else None
        return (operand and operand.elements) or ()


Spelling = Callable[[Use], Code | None]
"""Gives None to leave a use to the kernel."""
