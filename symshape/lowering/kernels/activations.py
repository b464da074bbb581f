"""Activation functions beyond the plain ones, and dropout outside training."""

from __future__ import annotations

import numpy as np

from symshape.lowering.codegen.kernel_lookup import Refusal, implements
from symshape.lowering.kernels.arrays import Array, xp
from symshape.lowering.kernels.precision import in_working_precision
from symshape.lowering.kernels.special import gelu


@implements("silu", fresh=True)
def silu(x: Array, *, alpha: float = 1.0) -> Array:
    source = in_working_precision(x)
    out = xp.asarray(source * -alpha)
    with np.errstate(over="ignore"):
        xp.exp(out, out=out)
    out += 1
    return xp.asarray(xp.divide(source, out, out=out), dtype=x.dtype)


@implements("softplus", fresh=True)
def softplus(x: Array) -> Array:
    source = in_working_precision(x)
    return xp.asarray(xp.maximum(source, 0) + xp.log1p(xp.exp(-xp.abs(source))), dtype=x.dtype)


@implements("softsign", fresh=True)
def softsign(x: Array) -> Array:
    source = in_working_precision(x)
    return xp.asarray(source / (1 + xp.abs(source)), dtype=x.dtype)


@implements("mish", fresh=True)
def mish(x: Array) -> Array:
    source = in_working_precision(x)
    return xp.asarray(source * xp.tanh(softplus(source)), dtype=x.dtype)


@implements("hard_sigmoid", fresh=True)
def hard_sigmoid(x: Array, *, alpha: float = 0.2, beta: float = 0.5) -> Array:
    return xp.asarray(xp.clip(alpha * in_working_precision(x) + beta, 0, 1), dtype=x.dtype)


@implements("hard_swish", fresh=True)
def hard_swish(x: Array) -> Array:
    source = in_working_precision(x)
    return xp.asarray(source * hard_sigmoid(source, alpha=1 / 6), dtype=x.dtype)


@implements("leaky_relu", fresh=True)
def leaky_relu(x: Array, *, alpha: float = 0.01) -> Array:
    source = in_working_precision(x)
    # Choosing by a mask costs several times as much as taking a maximum.
    y = xp.maximum(source, alpha * source) if 0 < alpha <= 1 else xp.where(source < 0, alpha * source, source)
    return xp.asarray(y, dtype=x.dtype)


@implements("prelu", fresh=True)
def prelu(x: Array, slope: Array) -> Array:
    return xp.asarray(xp.where(x < 0, slope * x, x), dtype=x.dtype)


@implements("thresholded_relu", fresh=True)
def thresholded_relu(x: Array, *, alpha: float = 1.0) -> Array:
    source = in_working_precision(x)
    return xp.asarray(xp.where(source > alpha, source, 0), dtype=x.dtype)


@implements("elu", fresh=True)
def elu(x: Array, *, alpha: float = 1.0) -> Array:
    source = in_working_precision(x)
    return xp.asarray(xp.maximum(source, 0) + alpha * xp.expm1(xp.minimum(source, 0)), dtype=x.dtype)


@implements("selu", fresh=True)
def selu(x: Array, *, alpha: float = 1.6732632423543772, gamma: float = 1.0507009873554805) -> Array:
    return xp.asarray(gamma * elu(in_working_precision(x), alpha=alpha), dtype=x.dtype)


@implements("celu", fresh=True)
def celu(x: Array, *, alpha: float = 1.0) -> Array:
    source = in_working_precision(x)
    return xp.asarray(xp.maximum(source, 0) + alpha * xp.expm1(xp.minimum(source, 0) / alpha), dtype=x.dtype)


@implements("shrink", fresh=True)
def shrink(x: Array, *, threshold: float = 0.5, bias: float = 0.0) -> Array:
    source = in_working_precision(x)
    y = xp.where(source < -threshold, source + float(bias), xp.where(source > threshold, source - float(bias), 0))
    return y.astype(x.dtype, copy=False)


@implements("geglu", fresh=True)
def geglu(gate: Array, x: Array, *, approximate: bool = False) -> Array:
    opened = gelu(in_working_precision(gate), approximate=approximate)
    return xp.asarray(opened * in_working_precision(x), dtype=x.dtype)


@implements("swiglu", fresh=True)
def swiglu(gate: Array, x: Array, *, alpha: float = 1.0) -> Array:
    return xp.asarray(silu(in_working_precision(gate), alpha=alpha) * in_working_precision(x), dtype=x.dtype)


@implements(
    "dropout",
    read_only=True,
    refuses=[
        Refusal(
            "a training flag that may be set",
            when=lambda ratio, training: (
                not (training is None or training.contents == (0,) or (ratio and ratio.contents == (0,)))
            ),
        )
    ],
)
def dropout(x: Array, ratio: Array | None = None, training: Array | None = None) -> tuple[Array, Array]:
    """Outside training, or at a ratio of 0, every element is kept."""
    return x, xp.broadcast_to(xp.ones((), bool), x.shape)
