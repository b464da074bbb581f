"""The product of two tensors over any of their axes."""

from typing import Any

from symshape.dims import Dim, product
from symshape.ir import Context, Shape, Tensor, op
from symshape.ir.dtypes import BOOL, NUMBERS
from symshape.rules.support.windows import Ints


def _grouped_sizes(cx: Context, x: Tensor, batch: Ints, summed: Ints) -> tuple[Shape, Shape, Shape]:
    """Return the sizes of the batch axes, of the summed ones, and of the rest."""
    named = cx.axes((*batch, *summed), x.rank)
    rest = tuple(size for axis, size in enumerate(x.shape) if axis not in named)
    return tuple(x.shape[axis] for axis in batch), tuple(x.shape[axis] for axis in summed), rest


@op(keeps_dtype=True)
def dot_general(
    cx: Context,
    x: Tensor,
    y: Tensor,
    *,
    x_summed: Ints = (),
    y_summed: Ints = (),
    x_batch: Ints = (),
    y_batch: Ints = (),
) -> Tensor:
    """Sum products over pairs of axes. The result has the batch, then the rest of `x` and `y`. Nothing broadcasts."""
    dtype = cx.dtype(x, y, among=NUMBERS | BOOL)
    cx.check(len(x_summed) == len(y_summed) and len(x_batch) == len(y_batch), "the axes must come in pairs")
    batch, inner, rows = _grouped_sizes(cx, x, x_batch, x_summed)
    other_batch, other_inner, columns = _grouped_sizes(cx, y, y_batch, y_summed)
    batch = cx.same_shape(batch, other_batch, "batch sizes")
    cx.same_shape(inner, other_inner, "inner sizes")
    return Tensor(dtype, (*batch, *rows, *columns))


@dot_general.macs
def _contraction_macs(result: Tensor, x: Tensor, _y: Tensor, *, x_summed: Ints = (), **_attributes: Any) -> Dim:
    return result.count * product(x.shape[axis] for axis in x_summed)
