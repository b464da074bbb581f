"""Random sparse tensors, and the dense arrays that they stand for."""

import numpy as np

import symshape


def cloud(rng, shape, nnz, sparse_dims=None, index_dtype=np.int64):
    """A COO tuple that is unsorted, and likely to have duplicates."""
    grid = shape[:sparse_dims]
    indices = np.array([rng.integers(size, size=nnz) for size in grid], index_dtype)
    return indices, rng.normal(size=(nnz, *shape[len(grid) :])), shape


def densify(indices, values, shape):
    dense = np.zeros(shape, values.dtype)
    np.add.at(dense, tuple(indices), values)
    return dense


def mostly_zero(rng, shape):
    return rng.normal(size=shape) * (rng.random(shape) < 0.3)


def compiled(function, **inputs):
    """The function, with each result checked against its inferred type when it runs."""
    return symshape.compile(symshape.trace(function, **inputs), check_shapes=True)


def inferred(function, **inputs):
    return symshape.infer(symshape.trace(function, **inputs))


def result_of(analysis, position=0):
    return analysis.type(analysis.outputs[position])
