"""Kernels of linear systems and decompositions."""

from __future__ import annotations

import numpy as np

from symshape.lowering.codegen.kernel_lookup import Refusal, implements
from symshape.lowering.kernels.arrays import Array, xp

_NARROW_MATRICES = [Refusal(dtypes=["float16", "bfloat16"])]


@implements("solve", fresh=True, refuses=_NARROW_MATRICES)
def solve(a: Array, b: Array) -> Array:
    """The batches are broadcast here, as libraries differ on whether a `b` of lower rank holds vectors."""
    columns = b[:, None] if b.ndim == 1 else b
    batch = np.broadcast_shapes(a.shape[:-2], columns.shape[:-2])
    x = xp.linalg.solve(xp.broadcast_to(a, batch + a.shape[-2:]), xp.broadcast_to(columns, batch + columns.shape[-2:]))
    return x[..., 0] if b.ndim == 1 else x


@implements("cholesky", fresh=True, refuses=_NARROW_MATRICES)
def cholesky(x: Array) -> Array:
    return xp.linalg.cholesky(x)


@implements("slogdet", fresh=True, refuses=_NARROW_MATRICES)
def slogdet(x: Array) -> list[Array]:
    return [xp.asarray(part) for part in xp.linalg.slogdet(x)]


@implements("eigh", fresh=True, refuses=_NARROW_MATRICES)
def eigh(x: Array, *, upper: bool = False) -> list[Array]:
    return list(xp.linalg.eigh(x, "U" if upper else "L"))


@implements("qr", fresh=True, refuses=_NARROW_MATRICES)
def qr(x: Array, *, complete: bool = False) -> list[Array]:
    return list(xp.linalg.qr(x, "complete" if complete else "reduced"))


@implements("svd", fresh=True, refuses=_NARROW_MATRICES)
def svd(x: Array, *, complete: bool = False) -> list[Array]:
    return list(xp.linalg.svd(x, full_matrices=complete))
