"""Ops on tensors of indices: a demand on their range, and a barrier for those that are computed in floats."""

from symshape.dims import any_of, eq, ge
from symshape.ir import Context, Tensor, op
from symshape.ir.contents import Ratio
from symshape.ir.dtypes import INDICES
from symshape.rules.support.demands import on_axis, require_elements


@op(shape_only=["x"])
def demand_indices(cx: Context, x: Tensor, indices: Tensor, *, axis: int = 0) -> None:
    """Fail unless every index lies on the axis of `x`, and none is negative."""
    cx.dtype(indices, among=INDICES)
    size = x.shape[cx.axis(axis, x.rank)]
    require_elements(cx, indices, on_axis(size, from_end=False))
    if indices.dims is not None:
        cx.require(any_of(ge(size, 1), *(eq(count, 0) for count in indices.dims)), "no index lies on an empty axis")


@op(keeps_dtype=True, pure=True, moves=["x"], moves_all=True, view=True)
def forget_rounded(cx: Context, x: Tensor) -> Tensor:
    """Its operand, without the elements that float rounding decides, so that no assumption is made for their sake."""
    if x.contents is None or not any(isinstance(element, Ratio) and element.rounding for element in x.contents):
        return x
    return Tensor(x.dtype, x.dims, None, x.pattern)
