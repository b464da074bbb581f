"""Activation functions beyond the plain ones, and dropout outside training."""

from __future__ import annotations

import numpy as np

from symshape.lowering.kernels.arrays import Array, Fresh, ReadOnly, refuses, xp
from symshape.lowering.kernels.precision import in_working_precision
from symshape.lowering.kernels.special import gelu


def silu(x: Array, *, alpha: float = 1.0) -> Fresh:
    source = in_working_precision(x)
    out = xp.asarray(source * -alpha)
    with np.errstate(over="ignore"):
        xp.exp(out, out=out)
    out += 1
    return xp.asarray(xp.divide(source, out, out=out), dtype=x.dtype)


def softplus(x: Array) -> Fresh:
    source = in_working_precision(x)
    return xp.asarray(xp.maximum(source, 0) + xp.log1p(xp.exp(-xp.abs(source))), dtype=x.dtype)


def softsign(x: Array) -> Fresh:
    source = in_working_precision(x)
    return xp.asarray(source / (1 + xp.abs(source)), dtype=x.dtype)


def mish(x: Array) -> Fresh:
    source = in_working_precision(x)
    return xp.asarray(source * xp.tanh(softplus(source)), dtype=x.dtype)


def hard_sigmoid(x: Array, *, alpha: float = 0.2, beta: float = 0.5) -> Fresh:
    return xp.asarray(xp.clip(alpha * in_working_precision(x) + beta, 0, 1), dtype=x.dtype)


def hard_swish(x: Array) -> Fresh:
    source = in_working_precision(x)
    return xp.asarray(source * hard_sigmoid(source, alpha=1 / 6), dtype=x.dtype)


def leaky_relu(x: Array, *, alpha: float = 0.01) -> Fresh:
    source = in_working_precision(x)
    # Choosing by a mask costs several times as much as taking a maximum.
    y = xp.maximum(source, alpha * source) if 0 < alpha <= 1 else xp.where(source < 0, alpha * source, source)
    return xp.asarray(y, dtype=x.dtype)


def prelu(x: Array, slope: Array) -> Fresh:
    return xp.asarray(xp.where(x < 0, slope * x, x), dtype=x.dtype)


def thresholded_relu(x: Array, *, alpha: float = 1.0) -> Fresh:
    source = in_working_precision(x)
    return xp.asarray(xp.where(source > alpha, source, 0), dtype=x.dtype)


def elu(x: Array, *, alpha: float = 1.0) -> Fresh:
    source = in_working_precision(x)
    return xp.asarray(xp.maximum(source, 0) + alpha * xp.expm1(xp.minimum(source, 0)), dtype=x.dtype)


def selu(x: Array, *, alpha: float = 1.6732632423543772, gamma: float = 1.0507009873554805) -> Fresh:
    return xp.asarray(gamma * elu(in_working_precision(x), alpha=alpha), dtype=x.dtype)


def celu(x: Array, *, alpha: float = 1.0) -> Fresh:
    source = in_working_precision(x)
    return xp.asarray(xp.maximum(source, 0) + alpha * xp.expm1(xp.minimum(source, 0) / alpha), dtype=x.dtype)


def shrink(x: Array, *, threshold: float = 0.5, bias: float = 0.0) -> Fresh:
    source = in_working_precision(x)
    y = xp.where(source < -threshold, source + float(bias), xp.where(source > threshold, source - float(bias), 0))
    return y.astype(x.dtype, copy=False)


def geglu(gate: Array, x: Array, *, approximate: bool = False) -> Fresh:
    opened = gelu(in_working_precision(gate), approximate=approximate)
    return xp.asarray(opened * in_working_precision(x), dtype=x.dtype)


def swiglu(gate: Array, x: Array, *, alpha: float = 1.0) -> Fresh:
    return xp.asarray(silu(in_working_precision(gate), alpha=alpha) * in_working_precision(x), dtype=x.dtype)


@refuses(
    "a training flag that may be set",
    when=lambda ratio, training: (
        not (training is None or training.contents == (0,) or (ratio and ratio.contents == (0,)))
    ),
)
def dropout(x: Array, ratio: Array | None = None, training: Array | None = None) -> tuple[Array, ReadOnly]:
    """Outside training, or at a ratio of 0, every element is kept."""
    return x, xp.broadcast_to(xp.ones((), bool), x.shape)
