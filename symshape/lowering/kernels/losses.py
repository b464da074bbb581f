"""Loss functions."""

from __future__ import annotations

import numpy as np

from symshape.lowering.codegen.kernel_lookup import implements
from symshape.lowering.kernels.arrays import Array, xp
from symshape.lowering.kernels.checks import checked_indices
from symshape.lowering.kernels.precision import in_working_precision


@implements("nll_loss", indices="target", fresh=True)
def nll_loss(
    x: Array, target: Array, weight: Array | None = None, *, reduction: str = "mean", ignore_index: int | None = None
) -> Array:
    """The mean is weighted: it divides by the total weight of the targets that count."""
    source = xp.moveaxis(in_working_precision(x), 1, -1)
    counted = xp.ones(target.shape, bool) if ignore_index is None else target != ignore_index
    places = xp.nonzero(counted)
    classes = checked_indices(target[counted], x.shape[1])
    weights = xp.ones(classes.shape, source.dtype) if weight is None else in_working_precision(weight)[classes]
    losses = xp.zeros(target.shape, source.dtype)
    losses[places] = -source[*places, classes] * weights
    if reduction == "none":
        return losses.astype(x.dtype, copy=False)
    with np.errstate(divide="ignore", invalid="ignore"):
        return xp.asarray(losses.sum() / (weights.sum() if reduction == "mean" else 1), dtype=x.dtype)
