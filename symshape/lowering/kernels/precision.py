"""The dtype in which kernels do their arithmetic."""

from __future__ import annotations

import numpy as np

from symshape.lowering.kernels.arrays import Array


def in_working_precision(x: Array) -> Array:
    """Floats narrower than float32 as float32, and anything else as it is."""
    is_narrow_float = x.dtype.itemsize < 4 and x.dtype.kind not in "biu"
    return x.astype(np.float32) if is_narrow_float else x
