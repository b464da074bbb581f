"""Ops that look for places along an axis."""

from symshape.ir import Context, Tensor, op
from symshape.ir.dtypes import REALS
from symshape.rules.support.patterns import positions_below


@op(dtype_peers=[("ordered", "values")])
def searchsorted(cx: Context, ordered: Tensor, values: Tensor, *, right: bool = False) -> Tensor:
    """Where each value belongs on the last axis of `ordered`, which is one vector, or one for each row of values."""
    cx.dtype(ordered, values, among=REALS)
    cx.check(ordered.rank > 0, "a scalar cannot be searched")
    shape = values.shape
    if ordered.rank > 1:
        shape = cx.same_shape(ordered.shape[:-1], shape[:-1], "batch sizes") + shape[-1:]
    return Tensor("int64", shape, None, positions_below(ordered.shape[-1] + 1))


@op
def running_extreme(cx: Context, x: Tensor, *, axis: int = -1, largest: bool = True) -> tuple[Tensor, Tensor]:
    """The largest or least element so far, and the last place at which it occurs. NaN beats any number."""
    cx.axis(axis, x.rank)
    return Tensor(cx.dtype(x, among=REALS), x.shape), Tensor("int64", x.shape)
