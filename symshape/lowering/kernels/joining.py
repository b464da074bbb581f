"""Ops that join tensors, split them or pad them."""

import itertools
from typing import Any

import numpy as np

from symshape.lowering.codegen.code import Code, fill
from symshape.lowering.codegen.inline import Use
from symshape.lowering.codegen.kernel_lookup import ANY_DTYPE, implements
from symshape.lowering.kernels.arrays import Array, xp
from symshape.lowering.kernels.checks import require


def _inline_concat(use: Use) -> Code:
    return fill("{}.concatenate([{}], axis={})", use.xp, use.listed_operands, str(int(use.attributes["axis"])))


@implements("concat", fresh=True, extra_dtypes=ANY_DTYPE, inline_copy=_inline_concat)
def concat(*xs: Array, axis: int = 0) -> Array:
    return xp.concatenate(xs, axis=axis)


@implements("stack", fresh=True, extra_dtypes=ANY_DTYPE)
def stack(*xs: Array, axis: int = 0) -> Array:
    return xp.stack(xs, axis=axis)


@implements("split", host=["sizes"], extra_dtypes=ANY_DTYPE)
def split(x: Array, sizes: Array | None = None, *, parts: int, axis: int = 0, uneven: bool = False) -> list[Array]:
    whole = x.shape[axis]
    each = -(-whole // parts)
    lengths = [each] * (parts - 1) + [whole - each * (parts - 1) if uneven else each]
    lengths = lengths if sizes is None else sizes.ravel().tolist()
    require(sum(lengths) == whole and min(lengths) >= 0, f"a size of {whole} cannot be split into {lengths}")
    before = (slice(None),) * (axis % x.ndim)
    return [x[(*before, slice(*ends))] for ends in itertools.pairwise(itertools.accumulate(lengths, initial=0))]


@implements("pad", host=["pads", "axes"], extra_dtypes=ANY_DTYPE)
def pad(
    x: Array,
    pads: Array,
    value: Array | None = None,
    axes: Array | None = None,
    *,
    mode: str = "constant",
    onnxruntime: bool = False,
) -> Array:
    padded = range(x.ndim) if axes is None else axes.ravel().tolist()
    amounts = pads.ravel().tolist()
    require(len(amounts) == 2 * len(padded), f"{len(padded)} axes cannot be padded by {amounts}")
    margins = [(0, 0)] * x.ndim
    for axis, before, after in zip(padded, amounts, amounts[len(padded) :], strict=False):
        require(x.shape[axis] + before + after >= 0, f"a size of {x.shape[axis]} cannot be padded by {before, after}")
        margins[axis] = before, after
    if mode == "constant":
        return _pad_with_constant(x, margins, value)
    for axis, (before, after) in enumerate(margins):
        if before or after:
            x = x.take(xp.asarray(_pad_sources(x.shape[axis], before, after, mode)), axis=axis)
    return x


def _pad_with_constant(x: Array, margins: list[tuple[int, int]], value: Array | None) -> Array:
    out = xp.zeros([size + sum(margin) for size, margin in zip(x.shape, margins, strict=True)], x.dtype)
    if value is not None or x.dtype == object:
        out[...] = "" if value is None else value.reshape(())
    source: list[Any] = []
    destination: list[Any] = []
    for size, (before, after) in zip(x.shape, margins, strict=True):
        kept = max(size + min(before, 0) + min(after, 0), 0)
        source.append(slice(max(-before, 0), max(-before, 0) + kept))
        destination.append(slice(max(before, 0), max(before, 0) + kept))
    out[(*destination, ...)] = x[(*source, ...)]
    return out


def _pad_sources(size: int, before: int, after: int, mode: str) -> Array:
    """The position along an axis that each element of the result comes from. Cropping comes first."""
    if size + before + after == 0:
        return np.zeros(0, np.int64)
    first = max(-before, 0)
    kept = size + min(before, 0) + min(after, 0)
    require(kept > 0, f"{mode} padding needs an element to repeat")
    positions: Array = np.arange(-max(before, 0), kept + max(after, 0))
    if mode == "edge" or kept == 1:
        positions = positions.clip(0, kept - 1)
    elif mode == "wrap":
        positions %= kept
    else:
        positions = kept - 1 - np.abs(positions % (2 * kept - 2) - (kept - 1))
    positions += first
    return positions
