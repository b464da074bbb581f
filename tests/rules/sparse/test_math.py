"""Rearranging, reducing and multiplying sparse tensors, against dense computations."""

import contextlib

import numpy as np
import pytest
from numpy.testing import assert_allclose

import symshape
from symshape import ShapeError, ops
from tests.lowering.cuda.devices import cupy_on
from tests.lowering.kernels.targets import on_every_target
from tests.rules.sparse.dense import cloud, densify, inferred, result_of

SHAPE = (3, 4, 4)
MATRIX = "float64[R, C] coo(2) nnz(K) coalesced"


def stored_softmax(x, axis):
    powers = np.exp(x) * (x != 0)
    return powers / np.maximum(powers.sum(axis, keepdims=True), 1e-300)


CASES = {
    "transpose": (lambda x, _: ops.sparse_transpose(x, perm=[1, 0, -1]), lambda x, _: x.transpose(1, 0, 2)),
    "reshape": (lambda x, _: ops.sparse_reshape(x, [-1, 6, 0], copy_zero=True), lambda x, _: x.reshape(2, 6, 4)),
    "slice": (lambda x, _: ops.sparse_slice(x, [-3, 1], [9, -1], [1, -1]), lambda x, _: x[:, -3:9, 1:-1]),
    "empty slice": (lambda x, _: ops.sparse_slice(x, [3], [1], [1]), lambda x, _: x[:, 3:1]),
    "sum": (lambda x, _: ops.sparse_sum(x, axis=0), lambda x, _: x.sum(0)),
    "last sum": (lambda x, _: ops.sparse_sum(x, axis=-1, keepdims=True), lambda x, _: x.sum(-1, keepdims=True)),
    "softmax": (lambda x, _: ops.sparse_softmax(x, axis=1), lambda x, _: stored_softmax(x, 1)),
    "last softmax": (lambda x, _: ops.sparse_softmax(x), lambda x, _: stored_softmax(x, -1)),
    "multiply": (ops.sparse_multiply, np.multiply),
    "matmul": (lambda x, y: ops.sparse_sparse_matmul(x, y), np.matmul),
}


@on_every_target
@pytest.mark.parametrize(("sparse_dims", "convert"), [(2, ops.identity), (3, ops.identity), (3, ops.to_csr)])
@pytest.mark.parametrize("name", CASES)
def test_it_equals_the_dense_computation(target, sparse_dims, convert, name):
    sparse, dense = CASES[name]
    given = f"float64[3, 4, 4] coo({sparse_dims})"
    program = symshape.trace(lambda x, y: ops.to_dense(sparse(convert(x), convert(y))), x=given, y=given)
    lowered = symshape.compile(program, "numpy" if target == "numpy" else "cupy", check_shapes=True)
    rng = np.random.default_rng(0)
    for nnz in (0, 1, 20):
        operands = [cloud(rng, SHAPE, nnz, sparse_dims, np.int32) for _ in range(2)]
        with contextlib.nullcontext() if target == "numpy" else cupy_on(target):
            (result,) = lowered(*operands)
        expected = dense(*(densify(*operand) for operand in operands))
        assert_allclose(result if target == "numpy" else result.get(), expected, atol=1e-12, strict=True)


@pytest.mark.parametrize(
    ("function", "claim", "too_much"),
    [
        (lambda x, _: ops.sparse_slice(x, [0], [1], [0]), "nnz <= K and nnz <= C", "nnz == K"),
        (lambda x, _: ops.sparse_sum(x, axis=1), "nnz <= K and nnz <= R", "nnz <= C"),
        (ops.sparse_multiply, "nnz <= K and nnz <= L", "nnz == K"),
        (ops.sparse_sparse_matmul, "nnz <= K*L and nnz <= R*C", "nnz <= K"),
    ],
)
def test_nnz_is_bounded(function, claim, too_much):
    analysis = inferred(lambda x, y: function(x, y), x=MATRIX, y="float64[R, C] csr nnz(L) coalesced")
    assert analysis.prove(claim)
    assert analysis.prove(too_much) is None


def test_a_transpose_keeps_nnz_but_not_the_order():
    analysis = inferred(lambda x: ops.sparse_transpose(x, perm=[1, 0]), x=MATRIX)
    assert str(result_of(analysis)) == "float64[C, R] coo(2) nnz(K)"


def test_dense_dims_stay_dense():
    with pytest.raises(ShapeError, match="cannot change places"):
        inferred(lambda x: ops.sparse_transpose(x, perm=[1, 0]), x="float64[R, C] coo(1)")
    with pytest.raises(ShapeError, match="dense sizes"):
        inferred(lambda x: ops.sparse_reshape(x, [3, 2]), x="float64[2, 3] coo(1)")
