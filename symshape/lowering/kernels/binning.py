"""Max pooling into a given number of bins, one axis at a time."""

from __future__ import annotations

import itertools
from collections.abc import Sequence

import numpy as np

from symshape.lowering.codegen.kernel_lookup import Refusal, implements
from symshape.lowering.kernels.arrays import Array, xp


@implements("adaptive_max_pool_with_indices")
def adaptive_max_pool_with_indices(x: Array, *, size: Sequence[int]) -> tuple[Array, Array]:
    bins = [
        [slice(index * length // count, -(-(index + 1) * length // count)) for index in range(count)]
        for length, count in zip(x.shape[2:], size, strict=True)
    ]
    return _maxima_of_bins(x, bins)


@implements("fractional_max_pool", refuses=[Refusal("a random offset", when=lambda offset: offset is None)])
def fractional_max_pool(
    x: Array, *, size: Sequence[int], kernel: Sequence[int] = (), offset: float | None = None
) -> tuple[Array, Array]:
    axes = zip(x.shape[2:], size, kernel or [0] * len(size), strict=True)
    return _maxima_of_bins(x, [_fractional_bins(*axis, np.float32(offset)) for axis in axes])


def _fractional_bins(length: int, count: int, width: int, offset: np.float32) -> list[slice]:
    """The edges are rounded from float32, as in Paddle."""
    spacing = np.float32(length - width) / np.float32(max(count - 1, 1) if width else count)
    if not width:  # narrow the offset's range, so that the first and the last bin are as wide as some others
        least = length // count
        offset *= min((least + 2) / spacing - 1, (length + 1 - least) / spacing - (count - 1))
    edges = [int((index + offset) * spacing) - int(offset * spacing) for index in range(count + 1)]
    return [slice(start, start + width if width else stop) for start, stop in itertools.pairwise(edges)]


def _maxima_of_bins(x: Array, bins: Sequence[Sequence[slice]]) -> tuple[Array, Array]:
    """Going from the last axis to the first finds the first maximum in row-major order."""
    places = xp.zeros(x.shape, np.int64)
    stride = 1
    for axis in reversed(range(2, x.ndim)):
        lead = (slice(None),) * axis
        picks = xp.stack([x[*lead, span].argmax(axis=axis) + span.start for span in bins[axis - 2]], axis=axis)
        places = xp.take_along_axis(places, picks, axis) + picks * stride
        stride *= x.shape[axis]
        x = xp.take_along_axis(x, picks, axis)
    return x, places
