"""Sparse tensors in COO and CSR layout: entry checks, conversions, and the product with a dense matrix."""

import math
import operator
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from symshape.lowering.codegen.kernel_lookup import implements
from symshape.lowering.kernels.arrays import Array, xp

_SPARSE_MATMUL_BLOCK = 1 << 22  # products held at once


class Coo(NamedTuple):
    """`values[i]` is stored at the site `indices[:, i]`. Sites may be unsorted, and duplicates add up."""

    indices: Array
    values: Array
    shape: tuple[int, ...]


class Csr(NamedTuple):
    """A matrix or a batch of them. In a batch the arrays are concatenated, and each matrix's `crows` start at 0."""

    crows: Array
    cols: Array
    values: Array
    shape: tuple[int, ...]


def as_sparse(value: Any, layout: str) -> Coo | Csr:
    """Check a caller's tuple or `scipy.sparse` array, and return it in `layout`: "coo" or "csr"."""
    fields = Coo._fields if layout == "coo" else Csr._fields
    if hasattr(value, "tocoo"):
        value = _scipy_fields(value, layout)
    if not isinstance(value, tuple | list) or len(value) != len(fields):
        raise ValueError(f"a {layout.upper()} tensor is a tuple ({', '.join(fields)}) or a scipy.sparse array")
    *positions, values, sizes = value
    try:
        shape = tuple(operator.index(size) for size in sizes)
    except TypeError:
        raise ValueError(f"a sparse tensor's shape must be a sequence of integers, not {sizes!r}") from None
    if any(size < 0 for size in shape):
        raise ValueError(f"a sparse tensor's shape cannot have a negative size: {shape}")
    if layout == "coo":
        return _checked_coo(Coo(_as_index_array(positions[0]), xp.asarray(values), shape))
    return _checked_csr(Csr(_as_index_array(positions[0]), _as_index_array(positions[1]), xp.asarray(values), shape))


def _scipy_fields(matrix: Any, layout: str) -> tuple[Any, ...]:
    if layout == "csr":
        csr = matrix.tocsr()
        return csr.indptr, csr.indices, csr.data, csr.shape
    coo = matrix.tocoo()
    coordinates = coo.coords if hasattr(coo, "coords") else (coo.row, coo.col)
    return xp.stack([xp.asarray(axis) for axis in coordinates]), coo.data, coo.shape


def _as_index_array(value: Any) -> Array:
    array = xp.asarray(value)
    if array.dtype.kind not in "iu" and array.size:
        raise ValueError(f"sparse indices must be integers, not {array.dtype}")
    return array if array.dtype in (np.int32, np.int64) else array.astype(np.int64)


def _checked_coo(x: Coo) -> Coo:
    if x.indices.ndim != 2 or not 1 <= len(x.indices) <= len(x.shape):
        raise ValueError(f"COO indices must be [sparse dims, nnz], not {x.indices.shape}, for shape {x.shape}")
    sparse_dims, nnz = x.indices.shape
    expected = (nnz, *x.shape[sparse_dims:])
    if x.values.shape != expected:
        raise ValueError(f"COO values must have shape {expected}, not {x.values.shape}")
    check_sites(x.indices, x.shape)
    return x


def _checked_csr(x: Csr) -> Csr:
    if len(x.shape) not in (2, 3):
        raise ValueError(f"a CSR tensor has rank 2 or 3, not shape {x.shape}")
    batches = math.prod(x.shape[:-2])
    rows = x.shape[-2]
    if x.crows.shape != (batches * (rows + 1),):
        raise ValueError(f"CSR crows must have shape ({batches * (rows + 1)},), not {x.crows.shape}")
    if x.cols.ndim != 1 or x.values.shape != x.cols.shape:
        raise ValueError(f"CSR cols and values must be vectors of one length, not {x.cols.shape} and {x.values.shape}")
    crows = x.crows.reshape(batches, rows + 1)
    if crows[:, 0].any() or (crows[:, 1:] < crows[:, :-1]).any() or int(crows[:, -1].sum()) != len(x.cols):
        raise ValueError(f"CSR crows must start at 0, never decrease, and count all {len(x.cols)} stored values")
    check_sites(csr_as_coo(x).indices, x.shape)
    return x


def check_sites(indices: Array, shape: tuple[int, ...]) -> None:
    """Raise ValueError if an index lies outside `shape`."""
    if not indices.size:
        return
    extremes = xp.stack([indices.min(axis=1), indices.max(axis=1)], axis=1).tolist()
    for axis, (low, high) in enumerate(extremes):
        if low < 0 or high >= shape[axis]:
            raise ValueError(f"sparse index {low if low < 0 else high} on axis {axis} is outside the shape {shape}")


def site_key_dtype(grid: Sequence[int]) -> np.dtype[Any]:
    """A dtype that numbers the sites of `grid` with room for an offset; Python's integers where int64 is too small."""
    return np.dtype(np.int64 if math.prod(size or 1 for size in grid) < 2**62 else object)


def site_keys(indices: Array, grid: Sequence[int]) -> Array:
    """Each site's position in the flattened `grid`, so that keys sort as their sites do."""
    keys: Array = indices[0].astype(site_key_dtype(grid))
    for coordinates, size in zip(indices[1:], grid[1:], strict=True):
        keys *= size
        keys += coordinates
    return keys


def run_starts(ordered: Array) -> Array:
    """Flag the first of each run of equal items."""
    first = xp.ones(len(ordered), dtype=np.bool_)
    first[1:] = ordered[1:] != ordered[:-1]
    return first


def _sum_runs(values: Array, starts: Array) -> Array:
    """Add up the rows from each of `starts` to the next; for bool, that is or."""
    return np.add.reduceat(values, starts, axis=0, dtype=values.dtype)


@implements("coalesce")
def coalesce(x: Coo) -> Coo:
    """Sort the sites and add up duplicates. A tensor that needs neither is returned as it is."""
    keys = site_keys(x.indices, x.shape[: len(x.indices)])
    if (keys[1:] > keys[:-1]).all():
        return x
    order = xp.argsort(keys)
    values = x.values.take(order, axis=0)
    starts = xp.flatnonzero(run_starts(keys.take(order)))
    if len(starts) < len(order):
        order = order.take(starts)
        values = _sum_runs(values, starts)
    return Coo(x.indices.take(order, axis=1), values, x.shape)


def csr_as_coo(x: Csr) -> Coo:
    rows = x.shape[-2]
    row_ends = xp.cumsum(xp.diff(x.crows.reshape(-1, rows + 1), axis=1))
    flat_rows = xp.searchsorted(row_ends, xp.arange(len(x.cols)), side="right")
    leading = [flat_rows] if len(x.shape) == 2 else [flat_rows // rows, flat_rows % rows]
    return Coo(xp.stack([*leading, x.cols]).astype(x.cols.dtype), x.values, x.shape)


def scalar_entries(x: Coo | Csr) -> Coo:
    """The stored values as COO without dense dims."""
    if isinstance(x, Csr):
        return csr_as_coo(x)
    nnz, *dense_shape = x.values.shape
    if not dense_shape:
        return x
    block = math.prod(dense_shape)
    inner = xp.indices(tuple(dense_shape), dtype=x.indices.dtype).reshape(len(dense_shape), block)
    indices = xp.concatenate([xp.repeat(x.indices, block, axis=1), xp.tile(inner, (1, nnz))])
    return Coo(indices, x.values.reshape(-1), x.shape)


@implements("sparse_coo", host=["shape"])
def sparse_coo(indices: Array, values: Array, shape: Array) -> Coo:
    return _checked_coo(Coo(indices, values, tuple(shape.tolist())))


@implements("sparse_csr", host=["shape"])
def sparse_csr(crows: Array, cols: Array, values: Array, shape: Array) -> Csr:
    return _checked_csr(Csr(crows, cols, values, tuple(shape.tolist())))


@implements("to_coo")
def to_coo(x: Array | Csr, *, sparse_dims: int | None = None) -> Coo:
    """From dense, a site is stored if any of its values is not zero. From CSR, the stored entries carry over."""
    sparse_dims = sparse_dims or len(x.shape)
    if isinstance(x, Csr):
        return csr_as_coo(x) if sparse_dims == len(x.shape) else to_coo(to_dense(x), sparse_dims=sparse_dims)
    sites = xp.nonzero((x != 0).any(axis=tuple(range(sparse_dims, x.ndim))))
    return Coo(xp.stack(sites).astype(np.int64, copy=False), x[sites], x.shape)


@implements("to_csr")
def to_csr(x: Array | Coo) -> Csr:
    """Columns come out sorted, and duplicates merged."""
    indices, values, shape = coalesce(scalar_entries(x)) if isinstance(x, Coo) else to_coo(x)
    batches = math.prod(shape[:-2])
    rows = shape[-2]
    boundaries = xp.arange(batches)[:, None] * rows + xp.arange(rows + 1)
    crows = xp.searchsorted(site_keys(indices[:-1], shape[:-1]), boundaries)
    return Csr((crows - crows[:, :1]).reshape(-1).astype(indices.dtype), indices[-1], values, shape)


@implements("to_dense", fresh=True)
def to_dense(x: Coo | Csr) -> Array:
    indices, values, shape = coalesce(csr_as_coo(x) if isinstance(x, Csr) else x)
    dense = xp.zeros(shape, dtype=values.dtype)
    dense[tuple(indices)] = values
    return dense


@implements("sparse_values")
def sparse_values(x: Coo | Csr) -> Array:
    return x.values


@implements("with_values")
def with_values(x: Coo | Csr, values: Array) -> Coo | Csr:
    if len(values) != len(x.values):
        raise ValueError(f"a tensor with {len(x.values)} stored entries cannot take {len(values)} values")
    shape = x.shape[: len(x.indices)] + values.shape[1:] if isinstance(x, Coo) else x.shape
    return x._replace(values=values, shape=shape)


@implements("sparse_indices")
def sparse_indices(x: Coo | Csr) -> Array:
    """A tensor's type does not say how wide its indices are, so these are always int64."""
    return (csr_as_coo(x) if isinstance(x, Csr) else x).indices.astype(np.int64, copy=False)


def map_stored(function: Callable[..., Array], x: Coo | Csr, /, **attributes: Any) -> Coo | Csr:
    """Apply an elementwise kernel to each stored value alone; the indices are shared, not copied."""
    return x._replace(values=function(x.values, **attributes))


@implements("sparse_matmul", fresh=True)
def sparse_matmul(x: Coo | Csr, y: Array) -> Array:
    """`[..., M, K] @ [..., K, N]` with a dense result; a matrix `y` serves the whole batch."""
    if y.shape[:-1] not in ((x.shape[-1],), (*x.shape[:-2], x.shape[-1])):
        raise ValueError(f"cannot multiply a sparse tensor of shape {x.shape} by a dense one of shape {y.shape}")
    indices, values, shape = coalesce(scalar_entries(x))
    width = y.shape[-1]
    out = xp.zeros((math.prod(shape[:-1]), width), dtype=np.result_type(values.dtype, y.dtype))
    out_rows = site_keys(indices[:-1], shape[:-1])
    y_rows = (indices[-1],) if y.ndim == 2 else (*indices[:-2], indices[-1])
    step = max(1, _SPARSE_MATMUL_BLOCK // max(1, width))
    for start in range(0, len(values), step):
        block = slice(start, start + step)
        products = values[block, None] * y[tuple(axis[block] for axis in y_rows)]
        starts = xp.flatnonzero(run_starts(out_rows[block]))
        out[out_rows[block][starts]] += _sum_runs(products, starts)
    return out.reshape(*shape[:-1], width)
