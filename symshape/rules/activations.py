"""Activation functions beyond the plain ones of `unary`, and dropout."""

from symshape.ir import Context, Tensor, op
from symshape.ir.dtypes import BOOL, FLOATS, REALS
from symshape.rules.support.expectations import expect_one_element
from symshape.rules.unary import declare_unary

declare_unary("hard_swish", "`x * clip(x / 6 + 1 / 2, 0, 1)`.", FLOATS)
declare_unary("mish", "`x * tanh(softplus(x))`.", FLOATS)
declare_unary("softplus", "`log(1 + exp(x))`.", FLOATS)
declare_unary("softsign", "`x / (1 + abs(x))`.", FLOATS)


def _activated(cx: Context, x: Tensor) -> Tensor:
    return Tensor(cx.dtype(x, among=FLOATS), x.dims)


@op(keeps_dtype=True, elementwise=True, pure=True)
def gelu(cx: Context, x: Tensor, *, approximate: bool = False) -> Tensor:
    """`x` times the normal distribution function, or times its approximation by tanh."""
    return _activated(cx, x)


@op(keeps_dtype=True, elementwise=True, pure=True)
def silu(cx: Context, x: Tensor, *, alpha: float = 1.0) -> Tensor:
    """`x * sigmoid(alpha * x)`, also called swish."""
    return _activated(cx, x)


@op(keeps_dtype=True, elementwise=True, pure=True)
def leaky_relu(cx: Context, x: Tensor, *, alpha: float = 0.01) -> Tensor:
    """`alpha * x` below 0, and `x` elsewhere."""
    return _activated(cx, x)


@op(keeps_dtype=True, elementwise=True, pure=True)
def thresholded_relu(cx: Context, x: Tensor, *, alpha: float = 1.0) -> Tensor:
    """`x` above `alpha`, and 0 elsewhere."""
    return _activated(cx, x)


@op(keeps_dtype=True, elementwise=True, pure=True)
def elu(cx: Context, x: Tensor, *, alpha: float = 1.0) -> Tensor:
    """`alpha * (exp(x) - 1)` below 0, and `x` elsewhere."""
    return _activated(cx, x)


@op(keeps_dtype=True, elementwise=True, pure=True)
def selu(cx: Context, x: Tensor, *, alpha: float = 1.6732632423543772, gamma: float = 1.0507009873554805) -> Tensor:
    """`gamma * elu(x, alpha)`."""
    return _activated(cx, x)


@op(keeps_dtype=True, elementwise=True, pure=True)
def celu(cx: Context, x: Tensor, *, alpha: float = 1.0) -> Tensor:
    """`alpha * (exp(x / alpha) - 1)` below 0, and `x` elsewhere."""
    cx.check(alpha != 0, "alpha cannot be 0")
    return _activated(cx, x)


@op(keeps_dtype=True, elementwise=True, pure=True)
def hard_sigmoid(cx: Context, x: Tensor, *, alpha: float = 0.2, beta: float = 0.5) -> Tensor:
    """`clip(alpha * x + beta, 0, 1)`."""
    return _activated(cx, x)


@op(keeps_dtype=True, elementwise=True, pure=True)
def shrink(cx: Context, x: Tensor, *, threshold: float = 0.5, bias: float = 0.0) -> Tensor:
    """0 within `threshold` of 0, and elsewhere `x` moved toward 0 by `bias`."""
    return Tensor(cx.dtype(x, among=REALS), x.dims)


@op(keeps_dtype=True, elementwise=True, dtype_peers=[("x", "slope")])
def prelu(cx: Context, x: Tensor, slope: Tensor) -> Tensor:
    """`slope * x` below 0, and `x` elsewhere. The slope broadcasts to `x`."""
    if x.dims is not None and slope.dims is not None:
        cx.broadcast_to(slope.dims, x.dims)
    return Tensor(cx.dtype(x, slope, among=REALS), x.dims)


def _gated(cx: Context, gate: Tensor, x: Tensor) -> Tensor:
    dtype = cx.dtype(gate, x, among=FLOATS)
    if gate.dims is None or x.dims is None:
        return Tensor(dtype, x.dims if gate.dims is None else gate.dims)
    return Tensor(dtype, cx.same_shape(gate.dims, x.dims))


@op(keeps_dtype=True, dtype_peers=[("gate", "x")])
def geglu(cx: Context, gate: Tensor, x: Tensor, *, approximate: bool = False) -> Tensor:
    """`gelu(gate) * x`. Nothing broadcasts."""
    return _gated(cx, gate, x)


@op(keeps_dtype=True, dtype_peers=[("gate", "x")])
def swiglu(cx: Context, gate: Tensor, x: Tensor, *, alpha: float = 1.0) -> Tensor:
    """`silu(gate, alpha) * x`. Nothing broadcasts."""
    return _gated(cx, gate, x)


@op(random=True)
def dropout(
    cx: Context, x: Tensor, ratio: Tensor | None = None, training: Tensor | None = None
) -> tuple[Tensor, Tensor]:
    """In training, zero a random share of the elements and scale up the rest. Also gives the mask of those kept."""
    cx.dtype(ratio, among=FLOATS)
    cx.dtype(training, among=BOOL)
    expect_one_element(cx, ratio, "the ratio")
    expect_one_element(cx, training, "the training flag")
    return _activated(cx, x), x.like("bool")
