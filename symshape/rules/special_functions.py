"""The gamma function's kin, and other functions of floats that arithmetic does not make."""

from symshape.ir import Context, Tensor, op
from symshape.ir.dtypes import FLOATS


@op(keeps_dtype=True, pure=True, elementwise=True)
def lgamma(cx: Context, x: Tensor) -> Tensor:
    """The logarithm of the gamma function's magnitude."""
    return Tensor(cx.dtype(x, among=FLOATS), x.dims)


@op(keeps_dtype=True, elementwise=True)
def polygamma(cx: Context, x: Tensor, *, order: int = 0) -> Tensor:
    """A derivative of the digamma function, which is the one of order 0."""
    cx.check(0 <= order <= 100, f"the order must be from 0 to 100, not {order}")
    return Tensor(cx.dtype(x, among=FLOATS), x.dims)


@op(keeps_dtype=True, pure=True, elementwise=True)
def bessel_i0(cx: Context, x: Tensor) -> Tensor:
    """The modified Bessel function of the first kind and order 0."""
    return Tensor(cx.dtype(x, among=FLOATS), x.dims)


@op(keeps_dtype=True, elementwise=True, dtype_peers=[("x", "toward")])
def nextafter(cx: Context, x: Tensor, toward: Tensor) -> Tensor:
    """The next float after `x` in the direction of `toward`."""
    return Tensor(cx.dtype(x, toward, among=FLOATS), cx.broadcast(x.shape, toward.shape))
