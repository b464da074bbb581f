"""Finding the distinct slices of a tensor."""

import math

import cupy
import numpy as np

from symshape.lowering.kernels.arrays import Array


def _distinct_slices(keys: Array, axis: int) -> tuple[Array, Array, Array]:
    """CuPy's `unique` orders slices by their differences, which overflow, and waits for the host at each."""
    slices = cupy.moveaxis(keys, axis, 0)
    rows = slices.reshape(len(slices), math.prod(slices.shape[1:]))
    order = cupy.lexsort(rows.T[::-1]) if rows.size else cupy.arange(len(rows))
    ordered = rows[order]
    is_first = cupy.ones(len(rows), bool)
    is_first[1:] = (ordered[1:] != ordered[:-1]).any(axis=1)
    inverse = cupy.empty(len(rows), np.int64)
    inverse[order] = cupy.cumsum(is_first) - 1
    starts = cupy.flatnonzero(is_first)
    counts = cupy.diff(cupy.concatenate([starts, cupy.full(1, len(rows), starts.dtype)]))
    return order[starts], inverse, counts
