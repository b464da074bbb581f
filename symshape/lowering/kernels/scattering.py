"""Kernels that write updates into a copy of a tensor."""

from __future__ import annotations

import numpy as np

from symshape.lowering.kernels.arrays import PLAIN_DTYPES, Array, Fresh, Host, also_takes, refuses, xp
from symshape.lowering.kernels.precision import in_working_precision

_WITHOUT_ATOMICS = PLAIN_DTYPES - {"float16", "bfloat16", "float32", "float64", "int32", "int64", "uint32", "uint64"}


@refuses("a product", when=lambda reduction: reduction == "mul", target="cupy")
@refuses(
    "a reduction of this dtype", dtypes=_WITHOUT_ATOMICS, when=lambda reduction: reduction != "none", target="cupy"
)
def scatter_elements(x: Array, indices: Array, updates: Array, *, axis: int = 0, reduction: str = "none") -> Fresh:
    where = list(xp.ix_(*(xp.arange(size) for size in indices.shape)))
    where[axis] = indices
    return _scattered(x, tuple(where), updates, reduction)


@refuses("a product", when=lambda reduction: reduction == "mul", target="cupy")
@refuses(
    "a reduction of this dtype", dtypes=_WITHOUT_ATOMICS, when=lambda reduction: reduction != "none", target="cupy"
)
def scatter_nd(x: Array, indices: Array, updates: Array, *, reduction: str = "none") -> Fresh:
    # An extra axis in front gives even a tuple of no indices something to point to.
    where = (xp.zeros(indices.shape[:-1], np.int64), *xp.moveaxis(indices, -1, 0))
    return _scattered(x[None], where, updates, reduction).reshape(x.shape)


def _scattered(x: Array, where: tuple[Array, ...], updates: Array, reduction: str) -> Array:
    if reduction == "mean":
        return _scattered_mean(x, where, updates).astype(x.dtype)
    if reduction == "none":
        result = x.copy()
        result[where] = updates
        return result
    combine = {"add": xp.add, "mul": xp.multiply, "max": xp.maximum, "min": xp.minimum}[reduction]
    result = in_working_precision(x).copy()
    combine.at(result, where, in_working_precision(updates))
    return result.astype(x.dtype, copy=False)


def _scattered_mean(x: Array, where: tuple[Array, ...], updates: Array) -> Array:
    """Each term is divided before it is added, so that no sum overflows."""
    wide = {"i": np.int64, "u": np.uint64}.get(x.dtype.kind, np.float64)
    x, updates = x.astype(wide), updates.astype(wide)
    counts = _scattered(xp.ones_like(x), where, xp.ones_like(updates), "add")
    if wide is np.float64:
        return _scattered(x / counts, where, updates / counts[where], "add")
    wholes = _scattered(x // counts, where, updates // counts[where], "add")
    wholes += _scattered(x % counts, where, updates % counts[where], "add") // counts
    return wholes


@also_takes("")
def tensor_scatter(
    cache: Array, update: Array, starts: Host | None = None, *, axis: int = -2, mode: str = "linear"
) -> Fresh:
    batch, room = cache.shape[0], cache.shape[axis]
    steps = (np.zeros(batch, np.int64) if starts is None else starts)[:, None] + np.arange(update.shape[axis])
    if mode == "circular":
        steps %= max(room, 1)
    if ((steps < 0) | (steps >= room)).any():
        raise ValueError(f"the update does not fit into a cache of {room} steps")
    result = cache.copy()
    xp.moveaxis(result, axis, 1)[xp.arange(batch)[:, None], xp.asarray(steps)] = xp.moveaxis(update, axis, 1)
    return result
