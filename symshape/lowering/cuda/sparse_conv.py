"""Sparse convolution on CUDA. Building a rulebook waits for its sizes; applying one waits for nothing."""

import itertools
from collections.abc import Sequence

import cupy
import numpy as np

from symshape.lowering.cuda.launch import launch_loop
from symshape.lowering.kernels.arrays import Array
from symshape.lowering.kernels.sparse_conv import SparseConvAxis, TapRows, tap_key_offsets, tap_shifts

# Each of these two fills a [taps, sites] table, with -1 where the tap leads nowhere.
_FIND_NEIGHBOURS_LOOP = """
    const long long wanted = keys[i % nnz] + offsets[i / nnz];
    long long low = 0, high = nnz;
    while (low < high) {
        const long long middle = low + (high - low) / 2;
        if (keys[middle] < wanted) low = middle + 1; else high = middle;
    }
    table[i] = low < nnz && keys[low] == wanted ? low : -1;
"""
_REACH_OUTPUTS_LOOP = """
    const long long tap = i / nnz, row = i % nnz;
    long long key = sites[row];
    for (int axis = 0; axis < 3 && key >= 0; ++axis) {
        const long long scaled = sites[(axis + 1) * nnz + row] - shifts[tap * 3 + axis];
        const long long position = scaled / strides[axis];
        const bool reached = scaled >= 0 && position * strides[axis] == scaled && position < out_sizes[axis];
        key = reached ? key * out_sizes[axis] + position : -1;
    }
    table[i] = key;
"""
_GATHER_ROWS_LOOP = "out[i] = values[rows[i / width] * width + i % width];"
# A tap reaches each output row at most once, so this needs no atomics, and sums come out the same on every run.
_SCATTER_ROWS_LOOP = "out[rows[i / width] * width + i % width] += values[i];"


def _compact_tap_table(table: Array) -> tuple[Array, Array, list[slice]]:
    """The columns and contents of a table's filled cells, and the slice of those that belongs to each tap."""
    taps, nnz = table.shape
    cells = cupy.flatnonzero(table >= 0)
    edges = cupy.searchsorted(cells, cupy.arange(taps + 1) * nnz).tolist()
    return cells % nnz, table.take(cells), [slice(*ends) for ends in itertools.pairwise(edges)]


def _submanifold_taps(keys: Array, axes: Sequence[SparseConvAxis]) -> list[TapRows | None]:
    """Search for the taps after the centre only: each of the others is one of these, reversed."""
    offsets = tap_key_offsets(axes)
    reads = {"keys": keys, "offsets": cupy.asarray(offsets[len(offsets) // 2 + 1 :], dtype=np.int64)}
    table = cupy.empty((len(reads["offsets"]), len(keys)), dtype=np.int64)
    launch_loop(
        "find_neighbours", _FIND_NEIGHBOURS_LOOP, table.size, reads=reads, writes={"table": table}, nnz=len(keys)
    )
    outputs, inputs, taps = _compact_tap_table(table)
    earlier = [TapRows(outputs[tap], inputs[tap]) for tap in reversed(taps)]
    return [*earlier, None, *(TapRows(inputs[tap], outputs[tap]) for tap in taps)]


def _regular_taps(sites: Array, axes: Sequence[SparseConvAxis]) -> tuple[Array, list[TapRows | None]]:
    reads = {
        "sites": sites,
        "shifts": cupy.asarray(tap_shifts(axes), dtype=np.int64),
        "strides": cupy.asarray([axis.stride for axis in axes], dtype=np.int64),
        "out_sizes": cupy.asarray([axis.out_size for axis in axes], dtype=np.int64),
    }
    nnz = sites.shape[1]
    table = cupy.empty((len(reads["shifts"]), nnz), dtype=np.int64)
    launch_loop("reach_outputs", _REACH_OUTPUTS_LOOP, table.size, reads=reads, writes={"table": table}, nnz=nnz)
    inputs, reached, taps = _compact_tap_table(table)
    out_keys, outputs = cupy.unique(reached, return_inverse=True) if len(reached) else (reached, reached)
    return out_keys, [TapRows(inputs[tap], outputs[tap]) for tap in taps]


def _add_taps(values: Array, taps: Sequence[TapRows | None], matrices: Array, out: Array) -> None:
    channels, filters = matrices.shape[1:]
    for tap, matrix in zip(taps, matrices, strict=True):
        if tap is None:
            out += cupy.matmul(values, matrix)
        elif len(tap.inputs):
            gathered = cupy.empty((len(tap.inputs), channels), dtype=values.dtype)
            reads = {"values": values, "rows": tap.inputs}
            launch_loop(
                "gather_rows", _GATHER_ROWS_LOOP, gathered.size, reads=reads, writes={"out": gathered}, width=channels
            )
            products = cupy.matmul(gathered, matrix)
            reads = {"values": products, "rows": tap.outputs}
            launch_loop(
                "scatter_rows", _SCATTER_ROWS_LOOP, products.size, reads=reads, writes={"out": out}, width=filters
            )
