"""Checks on the operands whose shapes follow from the others', such as weights."""

from __future__ import annotations

from collections.abc import Sequence

from symshape.dims import Dim, eq
from symshape.ir import Context, Tensor


def expect_shape(cx: Context, x: Tensor | None, shape: Sequence[Dim], what: str) -> None:
    """Demand a shape of an operand, if it is there and its rank is known. `what` names it: "the bias"."""
    if x is not None and x.dims is not None:
        for axis, (size, wanted) in enumerate(zip(cx.shape(x, len(shape), what), shape, strict=True)):
            cx.agree(eq(size, wanted), f"axis {axis} of {what} has size {{}}, but must have {{}}", size, wanted)


def expect_list(cx: Context, x: Tensor | None, what: str) -> None:
    """Demand that an operand which lists sizes or axes is a vector. A scalar stands for a list of one."""
    if x is not None and x.dims is not None and x.rank > 1:
        cx.fail(f"{what} must have rank 1, not {x.rank}")


def expect_one_element(cx: Context, x: Tensor | None, what: str) -> None:
    if x is not None and x.dims is not None:
        cx.agree(eq(x.count, 1), f"{what} must have one element, not {{}}", x.count)
