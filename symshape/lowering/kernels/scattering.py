"""Kernels that write updates into a copy of a tensor."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from symshape.lowering.codegen.kernel_lookup import ANY_DTYPE, Refusal, implements
from symshape.lowering.kernels.arrays import Array, xp
from symshape.lowering.kernels.checks import checked_indices
from symshape.lowering.kernels.precision import in_working_precision
from symshape.lowering.targets import PLAIN_DTYPES

_WITHOUT_ATOMICS = PLAIN_DTYPES - {"float16", "bfloat16", "float32", "float64", "int32", "int64", "uint32", "uint64"}
_CUPY_LIMITS = [
    Refusal("a reduction of this dtype", _WITHOUT_ATOMICS, when=lambda reduction: reduction != "none", target="cupy"),
    Refusal("a product", when=lambda reduction: reduction == "mul", target="cupy"),
]


@implements("scatter_elements", indices="indices", fresh=True, refuses=_CUPY_LIMITS)
def scatter_elements(x: Array, indices: Array, updates: Array, *, axis: int = 0, reduction: str = "none") -> Array:
    where = list(xp.ix_(*(xp.arange(size) for size in indices.shape)))
    where[axis] = indices
    return _scattered(x, tuple(where), updates, reduction)


@implements("scatter_nd", indices="indices", fresh=True, refuses=_CUPY_LIMITS)
def scatter_nd(x: Array, indices: Array, updates: Array, *, reduction: str = "none") -> Array:
    # An extra axis in front gives even a tuple of no indices something to point to.
    where = (xp.zeros(indices.shape[:-1], np.int64), *xp.moveaxis(indices, -1, 0))
    return _scattered(x[None], where, updates, reduction).reshape(x.shape)


def _scattered(x: Array, where: tuple[Array, ...], updates: Array, reduction: str) -> Array:
    where = tuple(map(checked_indices, where, x.shape))
    if reduction == "mean":
        return _scattered_mean(x, where, updates).astype(x.dtype)
    if reduction == "none":
        result = x.copy()
        store_at(result, where, updates)
        return result
    combine = {"add": xp.add, "mul": xp.multiply, "max": xp.maximum, "min": xp.minimum}[reduction]
    result = in_working_precision(x).copy()
    combine_at(combine, result, where, in_working_precision(updates))
    return result.astype(x.dtype, copy=False)


def store_at(x: Array, where: tuple[Array, ...], updates: Array) -> None:
    """Update `x` in place. Of several updates to one place, the last stays."""
    x[where] = updates


def combine_at(combine: Any, x: Array, where: tuple[Array, ...], updates: Array) -> None:
    """Update `x` in place, by a ufunc."""
    combine.at(x, where, updates)


def _scattered_mean(x: Array, where: tuple[Array, ...], updates: Array) -> Array:
    """Each term is divided before it is added, so that no sum overflows."""
    wide = {"i": np.int64, "u": np.uint64}.get(x.dtype.kind, np.float64)
    x = x.astype(wide)
    updates = updates.astype(wide)
    counts = _scattered(xp.ones_like(x), where, xp.ones_like(updates), "add")
    if wide is np.float64:
        return _scattered(x / counts, where, updates / counts[where], "add")
    wholes = _scattered(x // counts, where, updates // counts[where], "add")
    wholes += _scattered(x % counts, where, updates % counts[where], "add") // counts
    return wholes


@implements("tensor_scatter", host=["starts"], fresh=True, extra_dtypes=ANY_DTYPE)
def tensor_scatter(
    cache: Array, update: Array, starts: Array | None = None, *, axis: int = -2, mode: str = "linear"
) -> Array:
    batch = cache.shape[0]
    room = cache.shape[axis]
    steps = (np.zeros(batch, np.int64) if starts is None else starts)[:, None] + np.arange(update.shape[axis])
    if mode == "circular":
        steps %= max(room, 1)
    if ((steps < 0) | (steps >= room)).any():
        raise ValueError(f"the update does not fit into a cache of {room} steps")
    result = cache.copy()
    xp.moveaxis(result, axis, 1)[xp.arange(batch)[:, None], xp.asarray(steps)] = xp.moveaxis(update, axis, 1)
    return result


@implements("set_slice", host=["starts", "ends", "steps"], fresh=True)
def set_slice(
    x: Array,
    value: Array,
    starts: Array,
    ends: Array,
    steps: Array,
    *,
    axes: Sequence[int],
    dropped: Sequence[int] = (),
) -> Array:
    indexed = {axis % x.ndim for axis in dropped}
    region: list[slice | int] = [slice(None)] * x.ndim
    for axis, start, end, step in zip(axes, starts.tolist(), ends.tolist(), steps.tolist(), strict=True):
        if step < 0:
            start = max(start, -x.shape[axis])  # as in `slice`, a start before the first element is that element
        region[axis] = start if axis % x.ndim in indexed else slice(start, end, step)
    out = x.copy()
    out[*region, ...] = value
    return out
