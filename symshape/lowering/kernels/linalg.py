"""Matrix products and determinants."""

from __future__ import annotations

import math

from symshape.lowering.codegen.kernel_lookup import implements
from symshape.lowering.kernels.arrays import Array, xp
from symshape.lowering.kernels.precision import in_working_precision


@implements("matmul", fresh=True)
def matmul(x: Array, y: Array) -> Array:
    left = _blas_operand(x)
    right = _blas_operand(y)
    if x.ndim > 2 and y.ndim == 2:
        # One tall product packs `y` once, where a batch of them would pack it for every matrix.
        rows = left.reshape(math.prod(x.shape[:-1]), x.shape[-1])
        product = xp.matmul(rows, right).reshape(*x.shape[:-1], y.shape[1])
    else:
        product = xp.matmul(left, right)
    return xp.asarray(product, dtype=x.dtype)


@implements("bmm", fresh=True)
def bmm(x: Array, y: Array) -> Array:
    """`[B, M, K] x [B, K, N]`, where B does not broadcast."""
    if x.ndim != 3 or y.ndim != 3 or x.shape[0] != y.shape[0] or x.shape[2] != y.shape[1]:
        raise ValueError(f"bmm needs shapes [B, M, K] and [B, K, N], not {list(x.shape)} and {list(y.shape)}")
    return matmul(x, y)


@implements("gemm", fresh=True)
def gemm(
    a: Array,
    b: Array,
    c: Array | None = None,
    *,
    alpha: float = 1.0,
    beta: float = 1.0,
    transpose_a: bool = False,
    transpose_b: bool = False,
    any_rank: bool = True,
) -> Array:
    """`alpha * a @ b + beta * c`, for an `a` of any rank. As in BLAS, `c` is not read when `beta` is 0."""
    left = in_working_precision(a)
    right = in_working_precision(b)
    product = matmul(transpose_matrices(left) if transpose_a else left, right.T if transpose_b else right)
    if alpha != 1:
        product = alpha * product
    if c is not None and beta != 0:
        addend = in_working_precision(c)
        product = product + (addend if beta == 1 else beta * addend)
    return xp.asarray(product, dtype=a.dtype)


@implements("einsum", fresh=True)
def einsum(*xs: Array, equation: str) -> Array:
    operands = [in_working_precision(x) for x in xs]
    result = xp.einsum(equation.replace(" ", ""), *operands, optimize=len(xs) > 1)
    # A transpose or a diagonal of a lone operand would otherwise be a view of it.
    return xp.asarray(result).astype(xs[0].dtype, copy=len(xs) == 1)


@implements("det", fresh=True)
def det(x: Array) -> Array:
    return xp.asarray(xp.linalg.det(in_working_precision(x)), dtype=x.dtype)


@implements("transpose_matrices")
def transpose_matrices(x: Array) -> Array:
    return x.swapaxes(-1, -2) if x.ndim > 1 else x


def _blas_operand(x: Array) -> Array:
    """BLAS reads transposed and sliced matrices in place, so long as their rows or their columns are dense."""
    x = in_working_precision(x)
    return x if x.itemsize in x.strides[-2:] else xp.ascontiguousarray(x)
