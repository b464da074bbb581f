"""Ops on a block whose place may come from the data, and padding between elements."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from symshape.lowering.codegen.kernel_lookup import ANY_DTYPE, implements
from symshape.lowering.kernels.arrays import Array, xp
from symshape.lowering.kernels.checks import require


@implements("clamped_slice", host=["starts", "shape"], extra_dtypes=ANY_DTYPE)
def clamped_slice(x: Array, starts: Array, shape: Array) -> Array:
    taken: Array = x[_block_at(x, starts, shape.ravel().tolist())]
    return taken


@implements("clamped_update", host=["starts"], fresh=True, extra_dtypes=ANY_DTYPE)
def clamped_update(x: Array, block: Array, starts: Array) -> Array:
    out = x.copy()
    out[_block_at(x, starts, block.shape)] = block
    return out


def _block_at(x: Array, starts: Array, shape: Sequence[int]) -> tuple[Any, ...]:
    cuts = []
    for start, length, size in zip(starts.ravel().tolist(), shape, x.shape, strict=True):
        require(0 <= length <= size, f"a block of {list(shape)} does not fit into {list(x.shape)}")
        begin = min(max(start, 0), size - length)
        cuts.append(slice(begin, begin + length))
    return (*cuts, ...)


@implements("pad_between", host=["gaps"], fresh=True, extra_dtypes=ANY_DTYPE)
def pad_between(x: Array, gaps: Array, value: Array) -> Array:
    widths = gaps.ravel().tolist()
    require(min(widths, default=0) >= 0, f"the gaps {widths} cannot be negative")
    out = xp.empty([size + max(size - 1, 0) * width for size, width in zip(x.shape, widths, strict=True)], x.dtype)
    out[...] = value
    out[tuple(slice(None, None, width + 1) for width in widths)] = x
    return out
