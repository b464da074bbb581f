"""Conditions on which an op gives back its first operand, for the trait `no_op_if`."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from symshape.dims import Dim, Expr, all_of, eq
from symshape.ir import Tensor


def keeps_shape(result: Tensor, x: Tensor, *_operands: Any, **_attributes: Any) -> Dim:
    if result.dims is None or x.dims is None or result.rank != x.rank:
        return 0
    return all_of(*map(eq, result.dims, x.dims))


def keeps_dtype(result: Tensor, x: Tensor, *_operands: Any, **_attributes: Any) -> Dim:
    """A cast to an 8-bit float may saturate, even from the same dtype."""
    return int(x.dtype is not None and x.dtype == result.dtype and not x.dtype.startswith("float8"))


def every_element(x: Tensor, test: Callable[[Dim], Dim]) -> Dim:
    if x.contents is None:
        return 0
    return all_of(*(test(element) if isinstance(element, int | Expr) else 0 for element in x.contents))
