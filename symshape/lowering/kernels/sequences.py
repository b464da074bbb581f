"""Kernels on sequences, which are lists of arrays."""

from __future__ import annotations

from itertools import accumulate, pairwise

import numpy as np

from symshape.lowering.codegen.kernel_lookup import ANY_DTYPE, implements
from symshape.lowering.kernels.arrays import Array, xp


@implements("sequence_of", extra_dtypes=ANY_DTYPE)
def sequence_of(*items: Array, dtype: str | None = None) -> list[Array]:
    return list(items)


@implements("sequence_length", extra_dtypes=ANY_DTYPE)
def sequence_length(sequence: list[Array]) -> Array:
    return xp.asarray(len(sequence), np.int64)


@implements("sequence_at", host=["position"], extra_dtypes=ANY_DTYPE)
def sequence_at(sequence: list[Array], position: Array) -> Array:
    return sequence[int(position.item())]


@implements("mapped_item", host=["position"], extra_dtypes=ANY_DTYPE)
def mapped_item(x: list[Array] | Array, position: Array, mapped: list[Array]) -> Array:
    if not isinstance(x, list):
        return x
    if len(x) != len(mapped):
        raise ValueError(f"cannot map over sequences of {len(mapped)} and {len(x)} items")
    return sequence_at(x, position)


@implements("sequence_insert", host=["position"], extra_dtypes=ANY_DTYPE)
def sequence_insert(sequence: list[Array], item: Array, position: Array | None = None) -> list[Array]:
    index = len(sequence) if position is None else position.item()
    if abs(index) > len(sequence):
        raise IndexError(f"position {index} does not lie in a sequence of {len(sequence)}")
    return [*sequence[:index], item, *sequence[index:]]


@implements("sequence_erase", host=["position"], extra_dtypes=ANY_DTYPE)
def sequence_erase(sequence: list[Array], position: Array | None = None) -> list[Array]:
    rest = list(sequence)
    del rest[-1 if position is None else position.item()]
    return rest


@implements("split_to_sequence", host=["sizes"], extra_dtypes=ANY_DTYPE)
def split_to_sequence(x: Array, sizes: Array | None = None, *, axis: int = 0, keep_axis: bool = True) -> list[Array]:
    whole = x.shape[axis]
    before = (slice(None),) * (axis % x.ndim)
    if sizes is None and not keep_axis:
        return [part.squeeze(axis) for part in split_to_sequence(x, axis=axis)]
    if sizes is None or sizes.ndim == 0:
        if (chunk := 1 if sizes is None else sizes.item()) < 1:
            raise ValueError(f"cannot cut chunks of size {chunk}")
        return [x[*before, start : start + chunk] for start in range(0, whole, chunk)]
    if sizes.sum() != whole or (sizes < 0).any():
        raise ValueError(f"cannot cut an axis of size {whole} into {sizes.tolist()}")
    return [x[*before, start:stop] for start, stop in pairwise(accumulate(sizes.tolist(), initial=0))]


@implements("concat_from_sequence", extra_dtypes=ANY_DTYPE)
def concat_from_sequence(sequence: list[Array], *, axis: int = 0, new_axis: bool = False) -> Array:
    return xp.stack(sequence, axis) if new_axis else xp.concatenate(sequence, axis)
