"""Kernels of complex numbers and their parts."""

from __future__ import annotations

import numpy as np

from symshape.lowering.codegen.kernel_lookup import implements
from symshape.lowering.kernels.arrays import Array, xp


@implements("real")
def real(x: Array) -> Array:
    return x.real


@implements("imag")
def imag(x: Array) -> Array:
    return x.imag if x.dtype.kind == "c" else xp.zeros_like(x)


@implements("conj")
def conj(x: Array) -> Array:
    return xp.asarray(xp.conjugate(x)) if x.dtype.kind == "c" else x


@implements("to_complex", fresh=True)
def to_complex(real: Array, imag: Array) -> Array:
    """Multiplying by 1j would turn an infinite part into NaN."""
    pairs = xp.ascontiguousarray(xp.stack(xp.broadcast_arrays(real, imag), axis=-1))
    return pairs.view(np.result_type(real.dtype, np.complex64))[..., 0]
