"""Kernels that rearrange, reduce and multiply sparse tensors. None of them makes a grid dense."""

import math
from collections.abc import Sequence

import numpy as np

from symshape.lowering.codegen.kernel_lookup import implements
from symshape.lowering.kernels.arrays import Array, xp
from symshape.lowering.kernels.precision import in_working_precision
from symshape.lowering.kernels.scattering import combine_at
from symshape.lowering.kernels.sparse import Coo, Csr, coalesce, csr_as_coo, scalar_entries, site_keys, to_csr
from symshape.lowering.kernels.sparse_conv import sites_of_keys


def _coo_entries(x: Coo | Csr) -> Coo:
    return coalesce(csr_as_coo(x)) if isinstance(x, Csr) else x


def _in_layout_of(x: Coo | Csr, result: Coo) -> Coo | Csr:
    return to_csr(result) if isinstance(x, Csr) else result


@implements("sparse_transpose")
def sparse_transpose(x: Coo | Csr, *, perm: Sequence[int]) -> Coo | Csr:
    indices, values, shape = _coo_entries(x)
    axes = [axis % len(shape) for axis in perm]
    sites = xp.stack([indices[axis] for axis in axes[: len(indices)]])
    values = values.transpose(0, *(axis - len(indices) + 1 for axis in axes[len(indices) :]))
    return _in_layout_of(x, Coo(sites, values, tuple(shape[axis] for axis in axes)))


@implements("sparse_reshape", host=["shape"])
def sparse_reshape(x: Coo | Csr, shape: Array, *, copy_zero: bool = False) -> Coo | Csr:
    indices, values, _ = _coo_entries(x)
    sizes = [x.shape[axis] if copy_zero and size == 0 else size for axis, size in enumerate(shape.ravel().tolist())]
    if -1 in sizes:
        sizes[sizes.index(-1)] = math.prod(x.shape) // max(-math.prod(sizes), 1)
    grid = sizes[: len(sizes) - values.ndim + 1]
    if tuple(sizes[len(grid) :]) != values.shape[1:] or math.prod(grid) != math.prod(x.shape[: len(indices)]):
        raise ValueError(f"a sparse tensor of shape {x.shape} cannot take the shape {tuple(sizes)}")
    sites = sites_of_keys(site_keys(indices, x.shape[: len(indices)]), grid, indices.dtype)
    return _in_layout_of(x, Coo(sites, values, tuple(sizes)))


@implements("sparse_slice", host=["starts", "ends", "axes"])
def sparse_slice(x: Coo | Csr, starts: Array, ends: Array, axes: Array) -> Coo | Csr:
    indices, values, shape = _coo_entries(x)
    spans = [range(size) for size in shape]
    for axis, start, end in zip(axes.ravel().tolist(), starts.ravel().tolist(), ends.ravel().tolist(), strict=True):
        spans[axis] = spans[axis][start:end]
    bounds = xp.asarray([[span.start, span.stop] for span in spans[: len(indices)]], dtype=np.int64)
    kept = xp.flatnonzero(((indices >= bounds[:, :1]) & (indices < bounds[:, 1:])).all(axis=0))
    sites = (indices.take(kept, axis=1) - bounds[:, :1]).astype(indices.dtype)
    values = values.take(kept, axis=0)[:, *(slice(span.start, span.stop) for span in spans[len(indices) :])]
    return _in_layout_of(x, Coo(sites, values, tuple(map(len, spans))))


@implements("sparse_sum")
def sparse_sum(x: Coo | Csr, *, axis: int, keepdims: bool = False) -> Coo | Csr:
    indices, values, shape = _coo_entries(x)
    axis %= len(shape)
    shape = shape[:axis] + (1,) * keepdims + shape[axis + 1 :]
    if axis >= len(indices):
        return Coo(indices, values.sum(axis=axis - len(indices) + 1, keepdims=keepdims, dtype=values.dtype), shape)
    sites = xp.concatenate([indices[:axis], indices[axis : axis + keepdims] * 0, indices[axis + 1 :]])
    if not len(sites):
        raise ValueError("a sparse sum must leave a sparse dim")
    return _in_layout_of(x, coalesce(Coo(sites, values, shape)))


@implements("sparse_softmax")
def sparse_softmax(x: Coo | Csr, *, axis: int = -1) -> Coo | Csr:
    indices, stored, shape = coalesce(_coo_entries(x))
    values = in_working_precision(stored)
    axis %= len(shape)
    if not values.size:
        return _in_layout_of(x, Coo(indices, stored, shape))
    if axis >= len(indices):
        powers = xp.exp(values - values.max(axis=axis - len(indices) + 1, keepdims=True))
        totals = powers.sum(axis=axis - len(indices) + 1, keepdims=True)
    else:
        lines = indices.copy()
        lines[axis] = 0
        distinct, line = xp.unique(site_keys(lines, shape[: len(indices)]), return_inverse=True)
        peaks = xp.full((len(distinct), *values.shape[1:]), -math.inf, dtype=values.dtype)
        combine_at(xp.maximum, peaks, (line,), values)
        powers = xp.exp(values - peaks[line])
        totals = coalesce(Coo(lines, powers, shape)).values[line]
    return _in_layout_of(x, Coo(indices, (powers / totals).astype(stored.dtype, copy=False), shape))


def _matching_rows(keys: Array, ordered: Array) -> tuple[Array, Array]:
    """Every pair of a row of `keys` and a row of `ordered` that hold the same key."""
    starts = xp.searchsorted(ordered, keys)
    stops = xp.searchsorted(ordered, keys, side="right")
    pairs_so_far = xp.cumsum(stops - starts)
    pairs = xp.arange(int((stops - starts).sum()))
    rows = xp.searchsorted(pairs_so_far, pairs, side="right")
    return rows, pairs + (stops - pairs_so_far)[rows]


@implements("sparse_multiply")
def sparse_multiply(x: Coo | Csr, y: Coo | Csr) -> Coo | Csr:
    left = coalesce(_coo_entries(x))
    right = coalesce(_coo_entries(y))
    grid = x.shape[: len(left.indices)]
    rows, others = _matching_rows(site_keys(left.indices, grid), site_keys(right.indices, grid))
    return _in_layout_of(x, Coo(left.indices.take(rows, axis=1), left.values[rows] * right.values[others], x.shape))


@implements("sparse_sparse_matmul")
def sparse_sparse_matmul(x: Coo | Csr, y: Coo | Csr) -> Coo | Csr:
    left = scalar_entries(x)
    right = coalesce(scalar_entries(y))
    inner = site_keys(xp.concatenate([left.indices[:-2], left.indices[-1:]]), y.shape[:-1])
    rows, others = _matching_rows(inner, site_keys(right.indices[:-1], y.shape[:-1]))
    sites = xp.concatenate([left.indices[:-1].take(rows, axis=1), right.indices[-1:].take(others, axis=1)])
    products = Coo(sites, left.values[rows] * right.values[others], (*x.shape[:-1], y.shape[-1]))
    return _in_layout_of(x, coalesce(products))
