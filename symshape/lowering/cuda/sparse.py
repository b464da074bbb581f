"""What sparse tensors need of CUDA."""

import math
from collections.abc import Sequence
from typing import Any

import cupy
import numpy as np

from symshape.lowering.cuda.launch import launch_loop
from symshape.lowering.kernels.arrays import Array

_SUM_RUNS_LOOP = """
    const long long run = i / width, column = i % width;
    const long long stop = run + 1 < runs ? starts[run + 1] : rows;
    auto total = values[starts[run] * width + column];
    for (long long row = starts[run] + 1; row < stop; ++row) total = total + values[row * width + column];
    out[i] = total;
"""


def site_key_dtype(grid: Sequence[int]) -> np.dtype[Any]:
    if math.prod(size or 1 for size in grid) >= 2**62:
        raise ValueError(f"the sparse grid {tuple(grid)} has 2**62 sites or more, which only the NumPy target handles")
    return np.dtype(np.int64)


def _sum_runs(values: Array, starts: Array) -> Array:
    """CuPy's `add.reduceat` subtracts running totals, which loses digits and spreads a NaN to later runs."""
    out: Array = cupy.empty((len(starts), *values.shape[1:]), dtype=values.dtype)
    sizes = {"width": math.prod(values.shape[1:]), "runs": len(starts), "rows": len(values)}
    reads = {"values": values, "starts": starts}
    launch_loop("sum_runs", _SUM_RUNS_LOOP, out.size, reads=reads, writes={"out": out}, **sizes)
    return out
