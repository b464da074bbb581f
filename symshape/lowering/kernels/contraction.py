"""The product over any axes, as one product of matrices."""

from __future__ import annotations

import math
from collections.abc import Sequence

from symshape.lowering.codegen.kernel_lookup import implements
from symshape.lowering.kernels.arrays import Array
from symshape.lowering.kernels.linalg import matmul


@implements("dot_general", fresh=True)
def dot_general(
    x: Array,
    y: Array,
    *,
    x_summed: Sequence[int] = (),
    y_summed: Sequence[int] = (),
    x_batch: Sequence[int] = (),
    y_batch: Sequence[int] = (),
) -> Array:
    left, rows = _as_matrices(x, x_batch, x_summed)
    right, columns = _as_matrices(y, y_batch, y_summed)
    if [x.shape[axis] for axis in (*x_batch, *x_summed)] != [y.shape[axis] for axis in (*y_batch, *y_summed)]:
        raise ValueError(f"the paired axes of {list(x.shape)} and {list(y.shape)} must have equal sizes")
    return matmul(left, right.swapaxes(-1, -2)).reshape((*left.shape[:-2], *rows, *columns))


def _as_matrices(x: Array, batch: Sequence[int], summed: Sequence[int]) -> tuple[Array, list[int]]:
    """Return `[batch..., rest, summed]`, and the sizes that the rest had."""
    named = {axis % x.ndim for axis in (*batch, *summed)}
    rest = [axis for axis in range(x.ndim) if axis not in named]
    sizes = [x.shape[axis] for axis in rest]
    ordered = x.transpose((*batch, *rest, *summed))
    depth = math.prod(x.shape[axis] for axis in summed)
    return ordered.reshape((*ordered.shape[: len(batch)], math.prod(sizes), depth)), sizes
