import numpy as np
import pytest
import scipy.sparse
from numpy.testing import assert_allclose, assert_array_equal

from symshape.lowering.kernels import sparse
from symshape.lowering.kernels.sparse import (
    Coo,
    Csr,
    as_sparse,
    coalesce,
    map_stored,
    sparse_indices,
    sparse_matmul,
    sparse_values,
    to_coo,
    to_csr,
    to_dense,
)
from tests.lowering.kernels.targets import on_every_target, run

MATRIX_SHAPES = [(5, 7), (3, 4, 6), (0, 3), (3, 0), (0, 2, 3), (2, 0, 3)]


def mostly_zero(shape):
    rng = np.random.default_rng(0)
    return rng.normal(size=shape) * (rng.random(shape) < 0.3)


def shuffled_with_duplicates(shape, sparse_dims, index_dtype=np.int64):
    """A COO tensor and its dense equal."""
    rng = np.random.default_rng(1)
    indices = np.array([rng.integers(size, size=30) for size in shape[:sparse_dims]], index_dtype)
    values, dense = rng.normal(size=(30, *shape[sparse_dims:])), np.zeros(shape)
    np.add.at(dense, tuple(indices), values)
    return Coo(indices, values, shape), dense


@on_every_target
@pytest.mark.parametrize("sparse_dims", [1, 2, 3])
def test_coo_stores_the_sites_with_any_value(target, sparse_dims):
    dense = mostly_zero((4, 5, 2))
    dense[0], dense[1, 0] = 0, (np.nan, 0)
    coo = run(target, to_coo, dense, sparse_dims=sparse_dims)
    assert_array_equal(coo.indices, np.unique(np.argwhere(dense).T[:sparse_dims], axis=1), strict=True)
    assert_array_equal(run(target, to_dense, coo), dense, strict=True)


@on_every_target
@pytest.mark.parametrize("shape", MATRIX_SHAPES)
def test_csr_round_trips(target, shape):
    dense = mostly_zero(shape)
    csr = run(target, as_sparse, tuple(run(target, to_csr, dense)), "csr")
    assert_array_equal(run(target, to_dense, csr), dense, strict=True)
    assert_array_equal(run(target, sparse_indices, csr), np.argwhere(dense).T)
    assert_array_equal(run(target, sparse_values, csr), dense[dense != 0])
    for sparse_dims in (1, len(shape)):
        coo = run(target, to_coo, csr, sparse_dims=sparse_dims)
        assert len(coo.indices) == sparse_dims
        assert_array_equal(to_dense(coo), dense)


@on_every_target
def test_each_matrix_of_a_batch_counts_its_rows_from_zero(target):
    csr = run(target, to_csr, np.array([[[0, 1], [2, 3]], [[0, 0], [4, 0]]]))
    assert [part.tolist() for part in csr[:3]] == [[0, 1, 3, 0, 0, 1], [1, 0, 1, 0], [1, 2, 3, 4]]


@on_every_target
@pytest.mark.parametrize("sparse_dims", [1, 2, 3])
def test_duplicates_add_up(target, sparse_dims):
    coo, dense = shuffled_with_duplicates((2, 3, 4), sparse_dims, np.int32)
    merged = run(target, coalesce, coo)
    assert_array_equal(merged.indices, np.unique(coo.indices, axis=1), strict=True)
    assert_allclose(merged.values, dense[tuple(merged.indices)])
    assert_allclose(run(target, to_dense, coo), dense)
    assert_allclose(to_dense(run(target, to_csr, coo)), dense)


@on_every_target
@pytest.mark.parametrize(
    ("values", "expected"),
    [([True, False, True, False], [True, False]), ([np.nan, 1.0, 1.0, 2.0], [np.nan, 3.0])],
)
def test_merging_is_or_for_bool_and_keeps_nan_to_its_site(target, values, expected):
    coo = Coo(np.array([[0, 1, 0, 1]]), np.array(values), (2,))
    assert_array_equal(run(target, to_dense, coo), np.array(expected), strict=True)


def test_coalesce_on_a_grid_beyond_int64():
    far = 2**62
    merged = coalesce(Coo(np.array([[far, 0, far], [1, far, 1]]), np.array([1, 2, 4]), (far + 1, far + 1)))
    assert merged.indices.tolist() == [[0, far], [far, 1]]
    assert merged.values.tolist() == [2, 5]


@pytest.mark.parametrize("convert", [to_csr, lambda dense: to_coo(dense, sparse_dims=2)])
def test_a_mapped_tensor_keeps_false_entries_stored(convert):
    dense = np.array([[np.nan, 0], [1, 2]])
    mask = map_stored(np.isnan, convert(dense))
    assert mask.values.tolist() == [True, False, False]
    assert_array_equal(to_dense(mask), np.isnan(dense), strict=True)


@on_every_target
@pytest.mark.parametrize("shape", MATRIX_SHAPES)
def test_csr_matmul(target, shape):
    dense = mostly_zero(shape)
    for batch in ((), shape[:-2]):
        y = np.random.default_rng(2).normal(size=(*batch, shape[-1], 3))
        assert_allclose(run(target, sparse_matmul, to_csr(dense), y), dense @ y, strict=True)


@on_every_target
@pytest.mark.parametrize("sparse_dims", [2, 3])
def test_coo_matmul_with_rows_that_span_blocks(target, sparse_dims, monkeypatch):
    monkeypatch.setattr(sparse, "_SPARSE_MATMUL_BLOCK", 10)
    coo, dense = shuffled_with_duplicates((2, 3, 4), sparse_dims)
    y = np.random.default_rng(2).normal(size=(2, 4, 5))
    assert_allclose(run(target, sparse_matmul, coo, y), dense @ y)


def test_matmul_checks_the_inner_size():
    with pytest.raises(ValueError, match="cannot multiply"):
        sparse_matmul(to_csr(np.eye(3)), np.ones((4, 2)))


@on_every_target
@pytest.mark.parametrize(("layout", "kind"), [("coo", Coo), ("csr", Csr)])
@pytest.mark.parametrize("make", [scipy.sparse.coo_array, scipy.sparse.csr_matrix, scipy.sparse.csc_array])
def test_scipy_arrays_are_accepted(target, layout, kind, make):
    dense = mostly_zero((5, 7))
    tensor = run(target, as_sparse, make(dense), layout)
    assert isinstance(tensor, kind)
    assert_array_equal(to_dense(tensor), dense)


def test_plain_lists_are_accepted_even_when_empty():
    assert to_dense(as_sparse(([[1], [0]], [5], [2, 1]), "coo")).tolist() == [[0], [5]]
    assert to_dense(as_sparse(([[], []], [], [2, 1]), "coo")).tolist() == [[0], [0]]


@on_every_target
@pytest.mark.parametrize(
    ("layout", "value", "message"),
    [
        ("coo", np.eye(3), r"a tuple \(indices, values, shape\)"),
        ("coo", ([[0], [3]], [1], (2, 3)), r"index 3 on axis 1 is outside the shape \(2, 3\)"),
        ("coo", ([[-1], [0]], [1], (2, 3)), "index -1 on axis 0"),
        ("coo", ([[0.5]], [1], (2,)), "must be integers"),
        ("coo", ([0, 1], [1, 2], (2,)), r"\[sparse dims, nnz\]"),
        ("coo", ([[0, 1]], [1, 2], (2, 3)), r"values must have shape \(2, 3\)"),
        ("coo", ([[]], [], (-2,)), "negative size"),
        ("coo", ([[0]], [1], (2.5,)), "sequence of integers"),
        ("csr", ([0, 1], [0], [1], (1,)), "rank 2 or 3"),
        ("csr", ([0, 1], [0], [1], (2, 2)), r"crows must have shape \(3,\)"),
        ("csr", ([0, 1], [0], [1, 2], (1, 2)), "one length"),
        ("csr", ([0, 2, 1], [0], [1], (2, 2)), "never decrease"),
        ("csr", ([0, 1, 2], [0], [1], (2, 2)), "count all 1"),
        ("csr", ([0, 1], [2], [1], (1, 2)), "index 2 on axis 1"),
    ],
)
def test_a_malformed_tensor_is_refused(target, layout, value, message):
    with pytest.raises(ValueError, match=message):
        run(target, as_sparse, value, layout)
