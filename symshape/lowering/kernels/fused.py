"""Running a chain of elementwise steps on one cache-sized block after another."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from symshape.lowering.kernels.arrays import Array

FUSED_BLOCK_VALUES = 1 << 16


def run_fused(
    chain: Callable[..., None], operands: Sequence[Array], dtype: Any, scratch: Sequence[Any], out: Array | None = None
) -> Array:
    """Call `chain(*operands, out, *buffers)` on each block. `scratch` has the buffers' dtypes."""
    shape = np.broadcast_shapes(*(x.shape for x in operands))
    if out is None or out.shape != shape:
        out = np.empty(shape, dtype)
    if out.size <= FUSED_BLOCK_VALUES:
        chain(*operands, out, *(np.empty(shape, kind) for kind in scratch))
        return out
    axis = next(axis for axis in range(out.ndim) if math.prod(shape[axis + 1 :]) <= FUSED_BLOCK_VALUES)
    rows = FUSED_BLOCK_VALUES // math.prod(shape[axis + 1 :])
    buffers = [np.empty((rows, *shape[axis + 1 :]), kind) for kind in scratch]
    arrays = [*(np.broadcast_to(x, shape) for x in operands), out]
    for outer in np.ndindex(shape[:axis]):
        for start in range(0, shape[axis], rows):
            blocks = [array[(*outer, slice(start, start + rows))] for array in arrays]
            chain(*blocks, *(buffer[: len(blocks[0])] for buffer in buffers))
    return out
