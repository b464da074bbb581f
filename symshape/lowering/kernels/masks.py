"""Kernels that mark or keep elements by their position."""

from __future__ import annotations

import numpy as np

from symshape.lowering.codegen.kernel_lookup import implements
from symshape.lowering.kernels.arrays import Array, xp
from symshape.lowering.kernels.binary import where


@implements("one_hot", host=["depth"], extra_dtypes=["object"])
def one_hot(
    indices: Array, depth: Array, values: Array, *, axis: int = -1, wrap: bool = True, onnxruntime: bool = False
) -> Array:
    classes = int(depth.item())
    hot = indices.astype(np.int64)
    if wrap:
        hot = xp.where(hot < 0, hot + classes, hot)
    is_on = hot[..., None] == xp.arange(classes)
    codes: Array = xp.take(values, is_on.astype(np.uint8))
    return xp.moveaxis(codes, -1, axis)


@implements("trilu", host=["diagonal"], fresh=True)
def trilu(x: Array, diagonal: Array | None = None, *, upper: bool = True) -> Array:
    rows, columns = x.shape[-2:]
    offsets = xp.arange(columns) - xp.arange(rows)[:, None]
    edge = 0 if diagonal is None else diagonal.item()
    return where(offsets >= edge if upper else offsets <= edge, x, xp.zeros((), x.dtype))


@implements("eye_like", fresh=True)
def eye_like(x: Array, *, diagonal: int = 0, dtype: str | None = None) -> Array:
    return xp.eye(x.shape[0], x.shape[1], diagonal, dtype or x.dtype)
