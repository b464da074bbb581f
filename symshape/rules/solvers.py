"""Linear systems and decompositions, of a matrix or a batch of them."""

from symshape.dims import Dim, minimum
from symshape.ir import Context, Shape, Tensor, op
from symshape.ir.dtypes import INEXACT
from symshape.rules.complex_numbers import real


def matrices(cx: Context, x: Tensor) -> tuple[Shape, Dim, Dim]:
    """Return the batch's shape, and the numbers of rows and columns."""
    cx.dtype(x, among=INEXACT)
    cx.check(x.rank >= 2, f"a matrix must have rank 2 or more, not {x.rank}")
    return x.shape[:-2], x.shape[-2], x.shape[-1]


def square_matrices(cx: Context, x: Tensor) -> tuple[Shape, Dim]:
    batch, rows, columns = matrices(cx, x)
    return batch, cx.equal(rows, columns, "numbers of rows and columns")


@op(keeps_dtype=True)
def solve(cx: Context, a: Tensor, b: Tensor) -> Tensor:
    """The `x` with `a @ x == b`. Batches broadcast, and a `b` of rank 1 is a vector."""
    dtype = cx.dtype(a, b)
    batch, size = square_matrices(cx, a)
    if b.rank == 1:
        return Tensor(dtype, (*batch, cx.equal(size, b.shape[0], "numbers of equations")))
    b_batch, rows, columns = matrices(cx, b)
    return Tensor(dtype, (*cx.broadcast(batch, b_batch), cx.equal(size, rows, "numbers of equations"), columns))


@op(keeps_dtype=True)
def cholesky(cx: Context, x: Tensor) -> Tensor:
    """The lower triangular factor of a positive definite matrix, of which only the lower triangle is read."""
    batch, size = square_matrices(cx, x)
    return Tensor(x.dtype, (*batch, size, size))


@op
def slogdet(cx: Context, x: Tensor) -> tuple[Tensor, Tensor]:
    """The determinant's sign, and the logarithm of its magnitude."""
    batch, _ = square_matrices(cx, x)
    signs = Tensor(x.dtype, batch)
    return signs, real(cx, signs)


@op
def eigh(cx: Context, x: Tensor, *, upper: bool = False) -> tuple[Tensor, Tensor]:
    """The rising eigenvalues and the eigenvectors of a Hermitian matrix, of which one triangle is read."""
    batch, size = square_matrices(cx, x)
    return real(cx, Tensor(x.dtype, (*batch, size))), Tensor(x.dtype, (*batch, size, size))


@op(keeps_dtype=True)
def qr(cx: Context, x: Tensor, *, complete: bool = False) -> tuple[Tensor, Tensor]:
    """An orthonormal factor, which is square if `complete`, and an upper triangular one."""
    batch, rows, columns = matrices(cx, x)
    inner = rows if complete else minimum(rows, columns)
    return Tensor(x.dtype, (*batch, rows, inner)), Tensor(x.dtype, (*batch, inner, columns))


@op
def svd(cx: Context, x: Tensor, *, complete: bool = False) -> tuple[Tensor, Tensor, Tensor]:
    """`u`, the falling singular values, and `vh`. With `complete`, `u` and `vh` are square."""
    batch, rows, columns = matrices(cx, x)
    inner = minimum(rows, columns)
    u = Tensor(x.dtype, (*batch, rows, rows if complete else inner))
    vh = Tensor(x.dtype, (*batch, columns if complete else inner, columns))
    return u, real(cx, Tensor(x.dtype, (*batch, inner))), vh
