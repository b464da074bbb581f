"""Scatters that give NumPy's results, in whatever order the threads run. Both rest on atomic extremes of integers."""

from typing import Any

import cupy
import numpy as np

from symshape.lowering.kernels.arrays import Array

_SIGN_BIT = np.uint64(1 << 63)


def store_at(x: Array, where: tuple[Array, ...], updates: Array) -> None:
    """Each place first learns the number of its last update, which all of its writers then store."""
    numbers = cupy.arange(updates.size, dtype=np.uint64).reshape(updates.shape)
    last = cupy.zeros(x.shape, np.uint64)
    cupy.maximum.at(last, where, numbers)
    x[where] = updates.ravel()[last[where].astype(np.int64)]


def combine_at(combine: Any, x: Array, where: tuple[Array, ...], updates: Array) -> None:
    """CuPy's own atomic extremes compare doubles as floats, and pass over a NaN."""
    if x.dtype.kind != "f" or combine not in (cupy.maximum, cupy.minimum):
        combine.at(x, where, updates)
        return
    nan_key = ~np.uint64(0) if combine is cupy.maximum else np.uint64(0)
    keys = _ordered_bits(x, nan_key)
    combine.at(keys, where, _ordered_bits(updates, nan_key))
    x[...] = cupy.where(keys >= _SIGN_BIT, keys ^ _SIGN_BIT, ~keys).view(np.float64)


def _ordered_bits(x: Array, nan_key: np.uint64) -> Array:
    """Unsigned integers in the order of the floats. The least and the greatest both stand for a NaN."""
    bits = x.astype(np.float64).view(np.uint64)
    keys = cupy.where(bits >= _SIGN_BIT, ~bits, bits | _SIGN_BIT)
    with_nans: Array = cupy.where(cupy.isnan(x), nan_key, keys)
    return with_nans
