"""Rearranging, reducing and multiplying sparse tensors. A result has its first operand's layout.

A CSR operand is taken as the coalesced COO tensor that it stands for.
"""

from symshape.dims import Dim, product
from symshape.ir import Context, Shape, Tensor, UnresolvedError, op
from symshape.ir.dtypes import FLOATS, NUMBERS
from symshape.rules import indexing, reshaping
from symshape.rules.joining import replaced
from symshape.rules.sparse import check_csr_rank, coo, distinct_sites, fresh_nnz, stored


def _as_coo(cx: Context, x: Tensor) -> Tensor:
    nnz = stored(cx, x)
    if x.layout == "coo":
        return x
    listed = coo(x.dtype, x.shape, x.rank, nnz, coalesced=x.coalesced)
    return listed.replace(nnz=distinct_sites(cx, listed), coalesced=True)


def _like(cx: Context, x: Tensor, shape: Shape, sparse_dims: int, nnz: Dim, *, coalesced: bool = True) -> Tensor:
    if x.layout == "coo":
        return coo(x.dtype, shape, sparse_dims, nnz, coalesced=coalesced)
    check_csr_rank(cx, len(shape))
    return Tensor(x.dtype, shape, layout="csr", nnz=nnz, coalesced=True)


@op(keeps_dtype=True, sparse=True)
def sparse_transpose(cx: Context, x: Tensor, *, perm: tuple[int, ...]) -> Tensor:
    """Permute the sparse dims among themselves, and likewise the dense ones. COO entries keep their order."""
    entries = _as_coo(cx, x)
    cx.check(len(perm) == x.rank, f"the permutation must have {x.rank} axes, not {len(perm)}")
    axes = cx.axes(perm, x.rank)
    sparse_axes = axes[: entries.sparse_dims]
    cx.check(max(sparse_axes) < entries.sparse_dims, "a sparse dim cannot change places with a dense one")
    shape = tuple(x.shape[axis] for axis in axes)
    stays_sorted = x.coalesced and sparse_axes == sorted(sparse_axes)
    return _like(cx, x, shape, entries.sparse_dims, stored(cx, entries), coalesced=stays_sorted)


@op(keeps_dtype=True, sparse=True)
def sparse_reshape(cx: Context, x: Tensor, shape: Tensor, *, copy_zero: bool = False) -> Tensor:
    """Reshape the sparse dims, as `reshape` does. The shape ends in the dense dims, which stay."""
    entries = _as_coo(cx, x)
    sizes = reshaping.reshape(cx, Tensor(x.dtype, x.shape), shape, copy_zero=copy_zero).shape
    sparse_dims = len(sizes) - (x.rank - entries.sparse_dims)
    cx.check(sparse_dims > 0, "the shape must keep a sparse dim")
    dense = cx.same_shape(sizes[sparse_dims:], x.shape[entries.sparse_dims :], "dense sizes")
    cx.equal(product(sizes[:sparse_dims]), product(x.shape[: entries.sparse_dims]), "numbers of sites")
    return _like(cx, x, sizes[:sparse_dims] + dense, sparse_dims, stored(cx, entries), coalesced=x.coalesced)


@op(keeps_dtype=True, sparse=True)
def sparse_slice(cx: Context, x: Tensor, starts: Tensor, ends: Tensor, axes: Tensor) -> Tensor:
    """The entries within bounds, which clamp as in Python."""
    entries = _as_coo(cx, x)
    shape = indexing.strided_slice(cx, Tensor(x.dtype, x.shape), starts, ends, axes).shape
    grid = shape[: entries.sparse_dims]
    nnz = stored(cx, entries)
    if grid != x.shape[: entries.sparse_dims]:
        nnz = fresh_nnz(cx, nnz, product(grid)) if entries.coalesced else fresh_nnz(cx, nnz)
    return _like(cx, x, shape, entries.sparse_dims, nnz, coalesced=x.coalesced)


@op(keeps_dtype=True, sparse=True)
def sparse_sum(cx: Context, x: Tensor, *, axis: int, keepdims: bool = False) -> Tensor:
    """Sum along an axis. Sites that differ only on it merge."""
    cx.dtype(x, among=NUMBERS)
    entries = _as_coo(cx, x)
    axis = cx.axis(axis, x.rank)
    shape = replaced(x.shape, axis, 1) if keepdims else x.shape[:axis] + x.shape[axis + 1 :]
    if axis >= entries.sparse_dims:
        return _like(cx, x, shape, entries.sparse_dims, stored(cx, entries), coalesced=x.coalesced)
    sparse_dims = entries.sparse_dims - (not keepdims)
    if not sparse_dims:
        raise UnresolvedError("the sum leaves no sparse dim")
    return _like(cx, x, shape, sparse_dims, fresh_nnz(cx, stored(cx, entries), product(shape[:sparse_dims])))


@op(keeps_dtype=True, sparse=True, keeps_sites=True)
def sparse_softmax(cx: Context, x: Tensor, *, axis: int = -1) -> Tensor:
    """Softmax over the stored entries along an axis, as if the others were minus infinity."""
    cx.dtype(x, among=FLOATS)
    entries = _as_coo(cx, x)
    cx.axis(axis, x.rank)
    return _like(cx, x, x.shape, entries.sparse_dims, distinct_sites(cx, entries))


@op(keeps_dtype=True, sparse=True)
def sparse_multiply(cx: Context, x: Tensor, y: Tensor) -> Tensor:
    """Multiply the elements of two sparse tensors, at the sites that both store."""
    cx.dtype(x, y, among=NUMBERS)
    left = _as_coo(cx, x)
    right = _as_coo(cx, y)
    cx.check(left.sparse_dims == right.sparse_dims, "the operands must have as many sparse dims")
    shape = cx.same_shape(x.shape, y.shape)
    nnz = fresh_nnz(cx, stored(cx, left), stored(cx, right), product(shape[: left.sparse_dims]))
    return _like(cx, x, shape, left.sparse_dims, nnz)


@op(keeps_dtype=True, sparse=True)
def sparse_sparse_matmul(cx: Context, x: Tensor, y: Tensor) -> Tensor:
    """Multiply sparse `[..., M, K]` by sparse `[..., K, N]`. A site is stored if some pair of entries reaches it."""
    cx.dtype(x, y, among=NUMBERS)
    counts = [
        stored(cx, entries) * product(entries.shape[entries.sparse_dims :])
        for entries in (_as_coo(cx, x), _as_coo(cx, y))
    ]
    cx.check(min(x.rank, y.rank) >= 2, "a matrix must have rank 2 or more")
    cx.equal(x.shape[-1], y.shape[-2], "inner sizes")
    shape = (*cx.same_shape(x.shape[:-2], y.shape[:-2], "batch sizes"), x.shape[-2], y.shape[-1])
    return _like(cx, x, shape, x.rank, fresh_nnz(cx, product(counts), product(shape)))


@sparse_sparse_matmul.macs
def _macs(_result: Tensor, x: Tensor, y: Tensor) -> Dim:
    """At most: each entry of `x` meets a full row of `y`."""
    return x.stored_count * y.shape[-1]
