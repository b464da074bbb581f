"""Products of matrices."""

from symshape.ir import Context, Tensor, op
from symshape.ir.dtypes import NUMBERS


@op(keeps_dtype=True)
def bmm(cx: Context, x: Tensor, y: Tensor) -> Tensor:
    """Multiply two batches of matrices. Nothing broadcasts."""
    (batch, rows, inner), (y_batch, y_inner, columns) = cx.shape(x, 3, "x"), cx.shape(y, 3, "y")
    dtype = cx.dtype(x, y, among=NUMBERS)
    batch = cx.equal(batch, y_batch, "batch sizes")
    cx.equal(inner, y_inner, "inner sizes")
    return Tensor(dtype, (batch, rows, columns))


@op(keeps_dtype=True)
def matmul(cx: Context, x: Tensor, y: Tensor) -> Tensor:
    """Multiply as `numpy.matmul` does."""
    dtype = cx.dtype(x, y, among=NUMBERS)
    cx.check(x.rank > 0 and y.rank > 0, "a scalar is not a matrix")
    cx.equal(x.shape[-1], y.shape[-2:][0], "inner sizes")
    columns = y.shape[-1:] if y.rank > 1 else ()
    return Tensor(dtype, cx.broadcast(x.shape[:-2], y.shape[:-2]) + x.shape[-2:-1] + columns)
