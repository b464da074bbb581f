"""Sparse 3-D convolution, regular and submanifold: a rulebook of row pairs per tap, then gather, GEMM and scatter.

Sites are handled as sorted integer keys, so time and memory follow the number of sites and never the grid.
"""

import itertools
import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from symshape.lowering.codegen.kernel_lookup import implements
from symshape.lowering.kernels.arrays import Array, xp
from symshape.lowering.kernels.sparse import Coo, check_sites, coalesce, run_starts, site_key_dtype, site_keys

_SPARSE_CONV_BLOCK_BYTES = 1 << 19  # of output, which stays in cache while every tap adds to it


class TapRows(NamedTuple):
    """One tap carries input row `inputs[i]` to output row `outputs[i]`. Both are strictly increasing."""

    inputs: Array
    outputs: Array


class Rulebook(NamedTuple):
    """Which rows each tap connects. It serves every tensor on the same set of sites, sorted and merged or not."""

    in_sites: Array
    out_sites: Array
    out_grid: tuple[int, ...]
    kernel: tuple[int, ...]
    taps: list[TapRows | None]  # None for a submanifold's centre, which carries each row to itself


class SparseConvAxis(NamedTuple):
    """Along one axis, tap `t` carries input `i` to output `o` where `o*stride == i + before - t*dilation`."""

    kernel: int
    stride: int
    dilation: int
    before: int
    padded_size: int
    out_size: int


@implements("sparse_rulebook", host=["kernel"])
def sparse_rulebook(
    x: Coo,
    kernel: Array,
    *,
    stride: Sequence[int] = (1, 1, 1),
    padding: Sequence[int] | str = (0, 0, 0, 0, 0, 0),
    dilation: Sequence[int] = (1, 1, 1),
    subm: bool = False,
) -> Rulebook:
    """Plan a convolution over the sites of the NDHWC tensor `x`.

    `padding` is "same", or the three befores and then the three afters. `subm` ignores stride and padding.
    """
    if len(x.shape) != 5 or len(x.indices) != 4:
        raise ValueError(f"sparse conv3d takes rank 5 with 4 sparse dims, not {x.shape} with {len(x.indices)}")
    window = tuple(map(int, kernel))
    if subm and any(size % 2 == 0 for size in window):
        raise ValueError(f"a submanifold kernel must be odd on every axis, not {window}")
    check_sites(x.indices, x.shape)
    if subm:
        stride = (1, 1, 1)
        padding = "same"
    axes = _sparse_conv_axes(x.shape[1:4], window, stride, padding, dilation)
    out_grid = (x.shape[0], *(axis.out_size for axis in axes))
    padded_grid = (x.shape[0], *(axis.padded_size for axis in axes))
    sites = coalesce(x._replace(values=x.values[:, :0])).indices
    if subm:
        # In the padded grid a neighbour's key is at a fixed offset, and never wraps into another row.
        taps = _submanifold_taps(site_keys(sites, padded_grid), axes)
        return Rulebook(sites, sites, out_grid, window, taps)
    out_keys, taps = _regular_taps(sites.astype(site_key_dtype(padded_grid), copy=False), axes)
    return Rulebook(sites, sites_of_keys(out_keys, out_grid, sites.dtype), out_grid, window, taps)


def _sparse_conv_axes(
    sizes: Sequence[int],
    kernel: Sequence[int],
    stride: Sequence[int],
    padding: Sequence[int] | str,
    dilation: Sequence[int],
) -> list[SparseConvAxis]:
    axes = []
    for axis, size in enumerate(sizes):
        span = dilation[axis] * (kernel[axis] - 1) + 1
        if isinstance(padding, str):
            out_size = -(-size // stride[axis])
            padded_size = max(size, (out_size - 1) * stride[axis] + span)
            before = (padded_size - size) // 2
        else:
            before = padding[axis]
            padded_size = padding[axis] + size + padding[axis + 3]
            if padded_size < span:
                raise ValueError(f"the kernel spans {span} on axis {axis + 1}, but the padded input only {padded_size}")
            out_size = (padded_size - span) // stride[axis] + 1
        axes.append(SparseConvAxis(kernel[axis], stride[axis], dilation[axis], before, padded_size, out_size))
    return axes


def tap_shifts(axes: Sequence[SparseConvAxis]) -> list[tuple[int, ...]]:
    """Per tap, in the weight's order: where its input lies relative to the output's position, on each axis."""
    shifts = ([tap * axis.dilation - axis.before for tap in range(axis.kernel)] for axis in axes)
    return list(itertools.product(*shifts))


def tap_key_offsets(axes: Sequence[SparseConvAxis]) -> list[int]:
    """`tap_shifts` as differences between keys of the padded grid."""
    return [(d * axes[1].padded_size + h) * axes[2].padded_size + w for d, h, w in tap_shifts(axes)]


def _submanifold_taps(keys: Array, axes: Sequence[SparseConvAxis]) -> list[TapRows | None]:
    """Search for the taps after the centre only: each of the others is one of these, reversed."""
    offsets = tap_key_offsets(axes)
    # `found` is where each wanted key is or would be, beginning with the centre, which finds itself.
    found = np.arange(len(keys))
    hit = np.ones(len(keys), dtype=np.bool_)
    later = []
    for previous, offset in itertools.pairwise(offsets[len(offsets) // 2 :]):
        wanted = keys + offset
        if offset == previous + 1:
            found += hit
        else:
            found = np.searchsorted(keys, wanted)
        hit = keys.take(found, mode="clip") == wanted
        outputs = np.flatnonzero(hit)
        later.append(TapRows(found.take(outputs), outputs))
    return [*(TapRows(tap.outputs, tap.inputs) for tap in reversed(later)), None, *later]


def _regular_taps(sites: Array, axes: Sequence[SparseConvAxis]) -> tuple[Array, list[TapRows | None]]:
    """The sorted keys of the output sites that are reached, and each tap's rows."""
    base = sites[0]  # the key that tap 0 would reach, with every division rounded down
    choices = []  # per axis and tap: which sites it carries, and how far below the base they land
    for coordinates, axis in zip(sites[1:], axes, strict=True):
        shifted = coordinates + axis.before
        quotient = shifted // axis.stride
        remainder = shifted - quotient * axis.stride
        base = base * axis.out_size + quotient
        steps = (divmod(tap * axis.dilation, axis.stride) for tap in range(axis.kernel))
        choices.append([((remainder == r) & (quotient >= q) & (quotient < q + axis.out_size), q) for q, r in steps])

    inputs = []
    reached = []
    for (in_depth, d), (in_height, h), (in_width, w) in itertools.product(*choices):
        inputs.append(np.flatnonzero(in_depth & in_height & in_width))
        reached.append(base.take(inputs[-1]) - ((d * axes[1].out_size + h) * axes[2].out_size + w))
    out_keys, ranks = _rank_sorted_runs(np.concatenate(reached))
    outputs = np.split(ranks, np.cumsum([len(rows) for rows in inputs[:-1]], dtype=np.intp))
    return out_keys, [TapRows(*rows) for rows in zip(inputs, outputs, strict=True)]


def _rank_sorted_runs(keys: Array) -> tuple[Array, Array]:
    """`unique` with its inverse, by the stable sort, which merges runs that are in order already."""
    order = np.argsort(keys, kind="stable")
    ordered = keys.take(order)
    first = run_starts(ordered)
    ranks = np.empty_like(order)
    ranks[order] = np.cumsum(first) - 1
    return ordered.compress(first), ranks


def sites_of_keys(keys: Array, grid: Sequence[int], dtype: np.dtype[np.signedinteger]) -> Array:
    sites = xp.empty((len(grid), len(keys)), dtype=np.int64)
    for axis in reversed(range(len(grid))):
        outer = keys // grid[axis]
        sites[axis] = keys - outer * grid[axis]
        keys = outer
    limit = np.iinfo(dtype).max
    if max(grid) > limit and (sites > limit).any():
        raise ValueError(f"a sparse result's index does not fit in {dtype}: use int64 indices")
    return sites.astype(dtype, copy=False)


def on_planned_sites(x: Coo, rulebook: Rulebook) -> Coo:
    if x.indices is not rulebook.in_sites:
        x = coalesce(x)
    if x.indices.shape != rulebook.in_sites.shape:
        raise ValueError(f"the rulebook is for {rulebook.in_sites.shape[1]} sites, not {x.indices.shape[1]}")
    return x


@implements("sparse_conv")
def sparse_conv(x: Coo, rulebook: Rulebook, weight: Array, bias: Array | None = None) -> Coo:
    """Convolve with `weight[kD, kH, kW, C, M]`. Output sites are sorted and unique, and only they get the bias."""
    if weight.shape[:-1] != (*rulebook.kernel, x.shape[-1]):
        raise ValueError(f"weight {weight.shape} does not suit kernel {rulebook.kernel} and {x.shape[-1]} channels")
    x = on_planned_sites(x, rulebook)
    dtype = np.result_type(x.values.dtype, weight.dtype)
    filters = weight.shape[-1]
    matrices = xp.ascontiguousarray(weight, dtype=dtype).reshape(math.prod(rulebook.kernel), x.shape[-1], filters)
    out = xp.zeros((rulebook.out_sites.shape[1], filters), dtype=dtype)
    if out.size:
        _add_taps(xp.ascontiguousarray(x.values, dtype=dtype), rulebook.taps, matrices, out)
    if bias is not None:
        out += bias
    return Coo(rulebook.out_sites, out, (*rulebook.out_grid, filters))


def _add_taps(values: Array, taps: Sequence[TapRows | None], matrices: Array, out: Array) -> None:
    """Add each tap's products to `out`, one block of output rows at a time."""
    row_bytes = out.shape[1] * out.itemsize
    block = min(len(out), max(1024, _SPARSE_CONV_BLOCK_BYTES // row_bytes))
    edges = [*range(0, len(out), block), len(out)]
    cuts = [edges if tap is None else np.searchsorted(tap.outputs, edges).tolist() for tap in taps]
    gathered = np.empty((block, values.shape[1]), dtype=out.dtype)
    products, sums = np.empty((2, block, out.shape[1]), dtype=out.dtype)
    # Seen as one opaque item, a row is scattered by a single copy.
    out_rows, sum_rows = (array.view(f"V{row_bytes}").reshape(-1) for array in (out, sums))

    for index in range(len(edges) - 1):
        for tap, cut, matrix in zip(taps, cuts, matrices, strict=True):
            start = cut[index]
            stop = cut[index + 1]
            count = stop - start
            if tap is None:
                out[start:stop] += np.matmul(values[start:stop], matrix, out=products[:count])
            elif count:
                outputs = tap.outputs[start:stop]
                # No index is out of range; "clip" only spares `take` a second buffer.
                values.take(tap.inputs[start:stop], axis=0, out=gathered[:count], mode="clip")
                total = out.take(outputs, axis=0, out=sums[:count], mode="clip")
                total += np.matmul(gathered[:count], matrix, out=products[:count])
                out_rows.put(outputs, sum_rows[:count])
