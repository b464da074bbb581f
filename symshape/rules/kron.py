"""The Kronecker product and its gradient."""

from itertools import zip_longest

import numpy as np

from symshape.ir import Context, Tensor, op
from symshape.ir.dtypes import COMPLEX, NUMBERS

_PROMOTABLE = COMPLEX | {"float32", "float64"}


def _product_dtype(cx: Context, x: Tensor, y: Tensor) -> str | None:
    """A complex operand promotes the other one. Real dtypes must be the same."""
    if x.dtype is None or y.dtype is None:
        return None
    given = {x.dtype, y.dtype}
    if given <= _PROMOTABLE and given & COMPLEX:
        return np.result_type(*given).name
    return cx.dtype(x, y, among=NUMBERS)


@op(dtype_peers=[("x", "y")])
def kron(cx: Context, x: Tensor, y: Tensor) -> Tensor:
    """The Kronecker product, as `numpy.kron` computes it."""
    dtype = _product_dtype(cx, x, y)
    if x.dims is None or y.dims is None:
        return cx.give_up(dtype, "an operand's rank is unknown")
    pairs = zip_longest(reversed(x.dims), reversed(y.dims), fillvalue=1)
    return Tensor(dtype, [a * b for a, b in pairs][::-1])


@op
def kron_grad(cx: Context, x: Tensor, y: Tensor, out_grad: Tensor) -> tuple[Tensor, Tensor]:
    """The gradients of `kron(x, y)` for `x` and for `y`."""
    forward = kron(cx, x, y)
    cx.dtype(forward, out_grad)
    if forward.dims is not None:
        given = cx.shape(out_grad, forward.rank, "the gradient")
        cx.same_shape(given, forward.dims, "sizes of the gradient and the product")
    return x.like(), y.like()
