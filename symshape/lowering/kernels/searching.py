"""Kernels that look for places along an axis. Each takes a logarithmic number of steps on whole arrays."""

from __future__ import annotations

import numpy as np

from symshape.lowering.codegen.kernel_lookup import implements
from symshape.lowering.kernels.arrays import Array, xp


@implements("searchsorted", fresh=True)
def searchsorted(ordered: Array, values: Array, *, right: bool = False) -> Array:
    if ordered.ndim == 1:
        return xp.asarray(xp.searchsorted(ordered, values, side="right" if right else "left"), dtype=np.int64)
    length = ordered.shape[-1]
    places = xp.zeros(values.shape, np.int64)
    for bit in reversed(range(length.bit_length())):
        further = xp.minimum(places + (1 << bit), length)
        passed = xp.take_along_axis(ordered, further - 1, axis=-1)
        is_before = passed <= values if right else passed < values
        places = xp.where(is_before | xp.isnan(values), further, places)
    return places


@implements("running_extreme", fresh=True)
def running_extreme(x: Array, *, axis: int = -1, largest: bool = True) -> tuple[Array, Array]:
    best = xp.moveaxis(x, axis, -1).copy()
    places = xp.broadcast_to(xp.arange(x.shape[axis], dtype=np.int64), best.shape).copy()
    for bit in range(x.shape[axis].bit_length()):
        earlier = (..., slice(-(1 << bit)))
        later = (..., slice(1 << bit, None))
        stays = best[later] >= best[earlier] if largest else best[later] <= best[earlier]
        stays |= xp.isnan(best[later])
        for array in (best, places):
            array[later] = xp.where(stays, array[later], array[earlier])
    return xp.moveaxis(best, -1, axis), xp.moveaxis(places, -1, axis)
