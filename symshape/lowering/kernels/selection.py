"""Kernels that pick or order elements by their values."""

from __future__ import annotations

import numpy as np

from symshape.lowering.codegen.kernel_lookup import ANY_DTYPE, Refusal, implements
from symshape.lowering.kernels.arrays import Array, xp
from symshape.lowering.kernels.precision import in_working_precision


@implements("nonzero", extra_dtypes=["object"])
def nonzero(x: Array) -> Array:
    positions = xp.stack(xp.nonzero(xp.atleast_1d(x)))
    return positions[: x.ndim].astype(np.int64, copy=False)


@implements("masked_select", extra_dtypes=ANY_DTYPE)
def masked_select(x: Array, mask: Array) -> Array:
    x, mask = xp.broadcast_arrays(xp.atleast_1d(x), mask)
    return x[mask]


@implements("compress", extra_dtypes=ANY_DTYPE)
def compress(x: Array, mask: Array, *, axis: int | None = None) -> Array:
    size = x.size if axis is None else x.shape[axis]
    return xp.take(x, xp.flatnonzero(mask[:size]), axis=axis)


@implements(
    "unique",
    extra_dtypes=["object"],
    refuses=[Refusal("an axis of strings", dtypes=["object"], when=lambda axis: axis is not None)],
)
def unique(x: Array, *, axis: int | None = None, ascending: bool = True) -> tuple[Array, Array, Array, Array]:
    keys = in_working_precision(x)
    if axis is None:
        _, first, inverse, counts = xp.unique(keys, return_index=True, return_inverse=True, return_counts=True)
    else:
        first, inverse, counts = _distinct_slices(keys, axis)
    if not ascending:
        order = xp.argsort(first)
        first = first[order]
        inverse = xp.argsort(order)[inverse.ravel()]
        counts = counts[order]
    return xp.take(x, first, axis=axis), first.astype(np.int64), inverse.astype(np.int64).ravel(), counts


def _distinct_slices(keys: Array, axis: int) -> tuple[Array, Array, Array]:
    """In ascending order: where each first occurs, which of them each slice is, and how often each occurs."""
    return xp.unique(keys, return_index=True, return_inverse=True, return_counts=True, axis=axis)[1:]


@implements("top_k", host=["k"])
def top_k(x: Array, k: Array, *, axis: int = -1, largest: bool = True) -> tuple[Array, Array]:
    if not 0 <= k.item() <= x.shape[axis]:
        raise ValueError(f"cannot take the top {k.item()} of {x.shape[axis]} elements")
    indices = xp.take(argsort(x, axis=axis, descending=largest), xp.arange(k.item()), axis=axis)
    return xp.take_along_axis(x, indices, axis), indices


@implements("sort")
def sort(x: Array, *, axis: int = -1, descending: bool = False) -> Array:
    ordered = xp.sort(in_working_precision(x), axis=axis).astype(x.dtype, copy=False)
    return xp.flip(ordered, axis) if descending else ordered


@implements("argsort")
def argsort(x: Array, *, axis: int = -1, descending: bool = False) -> Array:
    keys = in_working_precision(x)
    if not descending:
        return xp.argsort(keys, axis=axis, kind="stable").astype(np.int64, copy=False)
    # Sorting the reversed keys, and reversing the result, keeps ties in their order.
    from_the_end: Array = x.shape[axis] - 1 - argsort(xp.flip(keys, axis), axis=axis)
    return xp.flip(from_the_end, axis)


@implements("non_max_suppression", host=["boxes", "scores", "max_per_class", "iou_threshold", "score_threshold"])
def non_max_suppression(
    boxes: Array,
    scores: Array,
    max_per_class: Array | None = None,
    iou_threshold: Array | None = None,
    score_threshold: Array | None = None,
    *,
    centered: bool = False,
) -> Array:
    limit = 0 if max_per_class is None else max_per_class.item()
    most_overlap = 0 if iou_threshold is None else iou_threshold.item()
    first, second = np.split(in_working_precision(boxes), 2, axis=-1)
    if centered:
        first, second = first - second / 2, first + second / 2
    low = np.minimum(first, second)
    high = np.maximum(first, second)
    rows = []
    for batch, label in np.ndindex(scores.shape[:2]):
        ranked = np.argsort(-in_working_precision(scores[batch, label]), kind="stable")
        if score_threshold is not None:
            ranked = ranked[scores[batch, label, ranked] > score_threshold.item()]
        rows += [(batch, label, box) for box in _unsuppressed(low[batch], high[batch], ranked, limit, most_overlap)]
    return xp.asarray(np.array(rows, np.int64).reshape(-1, 3))


def _unsuppressed(low: Array, high: Array, ranked: Array, limit: int, most_overlap: float) -> list[int]:
    """Keep the best box, drop those that overlap it too much, and go on with the rest."""
    areas = (high - low).prod(axis=-1)
    kept: list[int] = []
    while ranked.size and len(kept) < limit:
        best = ranked[0]
        ranked = ranked[1:]
        kept.append(best)
        sides = np.minimum(high[best], high[ranked]) - np.maximum(low[best], low[ranked])
        shared = np.maximum(sides, 0).prod(axis=-1)
        union = areas[best] + areas[ranked] - shared
        ranked = ranked[~(shared / np.where(union > 0, union, 1) > most_overlap)]
    return kept
