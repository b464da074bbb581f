"""Linear systems and decompositions."""

from __future__ import annotations

import numpy as np
from xdsl.ir import SSAValue

from symshape.dims import gt, minimum, ne, product
from symshape.importers.paddle.node import Node, Outputs, plain, shape_rule, translates
from symshape.ir import Context, Tensor, UnresolvedError
from symshape.rules.complex_numbers import COMPLEX_DTYPES
from symshape.rules.solvers import matrices, square_matrices
from symshape.rules.support.expectations import expect_shape

plain("slogdet_v2", "slogdet")
plain("solve", "solve")
plain("svd", "svd", complete="full_matrices")


def _adjoint(node: Node, x: SSAValue) -> SSAValue:
    return node.one("conj", node.one("transpose_matrices", x))


def _identity(node: Node, x: SSAValue) -> SSAValue:
    node.demand_equal(node.size(x, -2), node.size(x, -1), "the matrix must be square")
    return node.one("eye_like", node.one("full", node.one("shape_of", x, start=-2), node.constant_like(0, x)))


def _inverted(node: Node, x: SSAValue) -> SSAValue:
    return node.one("solve", x, _identity(node, x))


@translates("inverse")
def _inverse(node: Node) -> Outputs:
    return _inverted(node, node.input(0))


@translates("matrix_power")
def _matrix_power(node: Node) -> Outputs:
    power = node.integer("n")
    x = _inverted(node, node.input(0)) if power < 0 else node.input(0)
    result = node.one("broadcast_to", _identity(node, x), node.one("shape_of", x))
    for bit in f"{abs(power):b}":
        result = node.one("matmul", result, result)
        if bit == "1":
            result = node.one("matmul", result, x)
    return result


@translates("triangular_solve")
def _triangular_solve(node: Node) -> Outputs:
    upper = node.flag("upper")
    if node.flag("unitriangular"):
        strict = node.one("trilu", node.input(0), 1 if upper else -1, upper=upper)
        matrix = node.one("add", strict, _identity(node, strict))
    else:
        matrix = node.one("trilu", node.input(0), upper=upper)
    return node.one(
        "solve", node.one("transpose_matrices", matrix) if node.flag("transpose") else matrix, node.input(1)
    )


@translates("cholesky")
def _cholesky(node: Node) -> Outputs:
    if node.flag("upper"):
        return _adjoint(node, node.one("cholesky", _adjoint(node, node.input(0))))
    return node.one("cholesky", node.input(0))


@translates("cholesky_solve")
def _cholesky_solve(node: Node) -> Outputs:
    lower = node.one("trilu", _adjoint(node, node.input(1)) if node.flag("upper") else node.input(1), upper=False)
    return node.one("solve", _adjoint(node, lower), node.one("solve", lower, node.input(0)))


@translates("slogdet")
def _slogdet(node: Node) -> Outputs:
    sign, logarithm = node.add("slogdet", node.input(0))
    return node.one("stack", sign, node.one("cast_like", logarithm, sign))


@translates("eigh", "eigvalsh")
def _eigh(node: Node) -> Outputs:
    return node.add("eigh", node.input(0), upper=node.string("UPLO" if node.op_type == "eigh" else "uplo") == "U")


@translates("qr")
def _qr(node: Node) -> Outputs:
    q, r = node.add("qr", node.input(0), complete=node.string("mode") == "complete")
    return [None if node.string("mode") == "r" else q, r]


@translates("svdvals")
def _svdvals(node: Node) -> Outputs:
    return node.add("svd", node.input(0))[1]


@translates("matrix_rank", "matrix_rank_tol")
def _matrix_rank(node: Node) -> Outputs:
    x = node.input(0)
    values = node.one("abs", node.one("eigh", x)) if node.flag("hermitian") else node.add("svd", x)[1]
    if node.flag("use_default_tol"):
        side = node.one("cast_like", node.one("maximum", node.size(x, -2), node.size(x, -1)), values)
        share = node.one("mul", side, float(np.finfo(node.dtype_of(0)).eps))
        tolerance = node.one("mul", node.one("reduce_max", values, [-1], keepdims=True), share)
    elif node.has(1):
        tolerance = node.one("unsqueeze", node.one("cast_like", node.input(1), values), [-1])
    else:
        tolerance = node.constant_like(node.number("tol"), values)
    return node.one("reduce_sum", node.one("cast", node.one("greater", values, tolerance), to="int64"), [-1])


@shape_rule("eig")
def _eig(cx: Context, x: Tensor) -> tuple[Tensor, Tensor]:
    batch, size = square_matrices(cx, x)
    dtype = x.dtype and COMPLEX_DTYPES.get(x.dtype, x.dtype)
    return Tensor(dtype, (*batch, size)), Tensor(dtype, (*batch, size, size))


@shape_rule("eigvals")
def _eigvals(cx: Context, x: Tensor) -> Tensor:
    return _eig(cx, x)[0]


@shape_rule("lu")
def _lu(cx: Context, x: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    batch, rows, columns = matrices(cx, x)
    return Tensor(x.dtype, x.shape), Tensor("int32", (*batch, minimum(rows, columns))), Tensor("int32", batch)


@shape_rule("lu_unpack")
def _lu_unpack(cx: Context, x: Tensor, pivots: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    batch, rows, columns = matrices(cx, x)
    inner = minimum(rows, columns)
    expect_shape(cx, pivots, (*batch, inner), "the pivots")
    permutation, lower, upper = (
        Tensor(x.dtype, batch + sizes) for sizes in ((rows, rows), (rows, inner), (inner, columns))
    )
    return permutation, lower, upper


@shape_rule("lu_solve")
def _lu_solve(cx: Context, b: Tensor, factors: Tensor, pivots: Tensor) -> Tensor:
    expect_shape(cx, pivots, factors.shape[:-1], "the pivots")
    batch, size = square_matrices(cx, factors)
    expect_shape(cx, b, (*batch, size, matrices(cx, b)[2]), "the right-hand side")
    cx.require(gt(b.count, 0), "the right-hand side cannot be empty")
    return Tensor(cx.dtype(b, factors), b.shape)


@shape_rule("lstsq")
def _lstsq(cx: Context, a: Tensor, b: Tensor) -> Tensor:
    """Only the solution: the shapes of the other results hang on the driver, the device and the matrix's rank."""
    batch, rows, unknowns = matrices(cx, a)
    columns = matrices(cx, b)[2]
    expect_shape(cx, b, (*batch, rows, columns), "the right-hand side")
    if batch and not cx.prove(ne(product(batch), 1)):
        raise UnresolvedError("Paddle drops the batch axes if they hold one matrix")
    return Tensor(cx.dtype(a, b), (*batch, unknowns, columns))
