"""Sparse tensors: building them, converting between layouts, and the product with a dense matrix."""

from symshape.dims import Dim, le, product
from symshape.ir import Context, Shape, Tensor, UnresolvedError, op
from symshape.ir.dtypes import BOOL, INDICES, NUMBERS
from symshape.rules.support.demands import on_axis, require_between, require_elements, require_range
from symshape.rules.support.patterns import mixture, value_range
from symshape.rules.support.tracking import as_array

_STORABLE = NUMBERS | BOOL
_LAYOUT_NAMES = {"dense": "dense", "coo": "COO", "csr": "CSR"}


def coo(dtype: str | None, shape: Shape, sparse_dims: int, nnz: Dim, *, coalesced: bool) -> Tensor:
    return Tensor(dtype, shape, layout="coo", sparse_dims=sparse_dims, nnz=nnz, coalesced=coalesced)


def check_layout(cx: Context, x: Tensor, *layouts: str, what: str = "the operand") -> None:
    if x.layout in layouts:
        return
    if x.dims is None:
        raise UnresolvedError("an operand's layout is unknown")
    wanted = " or ".join(_LAYOUT_NAMES[layout] for layout in layouts)
    cx.fail(f"{what} must be a {wanted} tensor, not a {_LAYOUT_NAMES[x.layout]} one")


def stored(cx: Context, x: Tensor) -> Dim:
    """Return the number of a sparse tensor's stored entries."""
    check_layout(cx, x, "coo", "csr")
    return cx.unknown("an operand's nnz is unknown") if x.nnz is None else x.nnz


def fresh_nnz(cx: Context, *limits: Dim) -> Dim:
    """Return a data symbol for a number of entries. Each limit is a bound of its own, which reads better."""
    nnz = cx.fresh("nnz", at_most=limits[0])
    for limit in limits[1:]:
        cx.bound(le(nnz, limit))
    return nnz


def distinct_sites(cx: Context, x: Tensor) -> Dim:
    """Return the number of entries that a COO tensor has once its duplicates are merged."""
    nnz = stored(cx, x)
    return nnz if x.coalesced else fresh_nnz(cx, nnz, product(x.shape[: x.sparse_dims]))


def _check_sparse_dims(cx: Context, sparse_dims: int, rank: int) -> None:
    cx.check(1 <= sparse_dims <= rank, f"a COO tensor has from 1 to all of its {rank} dims sparse, not {sparse_dims}")


def check_csr_rank(cx: Context, rank: int) -> None:
    cx.check(rank in (2, 3), f"a CSR tensor has 2 dims, or 3 with a batch, not {rank}")


@op
def sparse_coo(cx: Context, indices: Tensor, values: Tensor, shape: Tensor) -> Tensor:
    """A COO tensor with `values[i]` at the site `indices[:, i]`. Nothing is sorted or merged."""
    cx.dtype(indices, among=INDICES)
    dtype = cx.dtype(values, among=_STORABLE)
    sizes = cx.sizes(shape)
    cx.check(values.rank > 0, "the values need an axis that lists the entries")
    sparse_dims = len(sizes) - (values.rank - 1)
    _check_sparse_dims(cx, sparse_dims, len(sizes))
    depth, count = cx.shape(indices, 2, "the indices")
    cx.equal(depth, sparse_dims, "numbers of index rows and sparse dims")
    dense_dims = cx.same_shape(values.shape[1:], sizes[sparse_dims:], "dense sizes")
    nnz = cx.equal(count, values.shape[0], "numbers of sites and values")
    for axis, size in enumerate(sizes[:sparse_dims]):
        if indices.contents:
            known = value_range(cx, Tensor(indices.dtype, [count], as_array(indices)[axis].tolist()))
        else:
            known = mixture(cx, indices)
        require_range(cx, indices, known, (nnz,), on_axis(size, from_end=False))
    return coo(dtype, sizes[:sparse_dims] + dense_dims, sparse_dims, nnz, coalesced=False)


@op
def sparse_csr(cx: Context, crows: Tensor, cols: Tensor, values: Tensor, shape: Tensor) -> Tensor:
    """A CSR matrix, or a batch of them whose arrays are concatenated."""
    cx.dtype(crows, among=INDICES)
    cx.dtype(cols, among=INDICES)
    dtype = cx.dtype(values, among=_STORABLE)
    sizes = cx.sizes(shape)
    check_csr_rank(cx, len(sizes))
    cx.equal(cx.shape(crows, 1, "crows")[0], product(sizes[:-2]) * (sizes[-2] + 1), "numbers of row offsets")
    (columns,) = cx.shape(cols, 1, "cols")
    (count,) = cx.shape(values, 1, "the values")
    nnz = cx.equal(columns, count, "numbers of columns and values")
    require_between(cx, crows, 0, nnz, "the row offsets")
    require_elements(cx, cols, on_axis(sizes[-1], from_end=False))
    return Tensor(dtype, sizes, layout="csr", nnz=nnz)


@op(keeps_dtype=True, sparse=True)
def to_coo(cx: Context, x: Tensor, *, sparse_dims: int | None = None) -> Tensor:
    """Store the sites that have a value other than 0. From CSR with every dim sparse, the entries carry over."""
    check_layout(cx, x, "dense", "csr")
    dtype = cx.dtype(x, among=_STORABLE)
    sparse_dims = x.rank if sparse_dims is None else sparse_dims
    _check_sparse_dims(cx, sparse_dims, x.rank)
    if x.layout == "csr" and sparse_dims == x.rank:
        return coo(dtype, x.shape, sparse_dims, stored(cx, x), coalesced=x.coalesced)
    limits = [product(x.shape[:sparse_dims]), *([stored(cx, x)] if x.layout == "csr" else [])]
    return coo(dtype, x.shape, sparse_dims, fresh_nnz(cx, *limits), coalesced=True)


@op(keeps_dtype=True, sparse=True)
def to_csr(cx: Context, x: Tensor) -> Tensor:
    """Store the values other than 0. From COO, store every value of each distinct site."""
    check_layout(cx, x, "dense", "coo")
    check_csr_rank(cx, x.rank)
    dtype = cx.dtype(x, among=_STORABLE)
    nnz = fresh_nnz(cx, x.count) if x.layout == "dense" else distinct_sites(cx, x) * product(x.shape[x.sparse_dims :])
    return Tensor(dtype, x.shape, layout="csr", nnz=nnz, coalesced=True)


@op(keeps_dtype=True, sparse=True)
def to_dense(cx: Context, x: Tensor) -> Tensor:
    """Fill in the zeros. Duplicates add up, and for bool that is `or`."""
    check_layout(cx, x, "coo", "csr")
    return Tensor(x.dtype, x.dims)


@op(keeps_dtype=True, sparse=True, keeps_sites=True)
def coalesce(cx: Context, x: Tensor) -> Tensor:
    """Sort a COO tensor's sites, and add up its duplicates."""
    check_layout(cx, x, "coo")
    return x.replace(nnz=distinct_sites(cx, x), coalesced=True)


@op(keeps_dtype=True, sparse=True)
def sparse_values(cx: Context, x: Tensor) -> Tensor:
    """The stored values, as `[nnz, dense dims...]`."""
    return Tensor(x.dtype, (stored(cx, x), *(x.shape[x.sparse_dims :] if x.layout == "coo" else ())))


@op(sparse=True, keeps_sites=True)
def with_values(cx: Context, x: Tensor, values: Tensor) -> Tensor:
    """The sites of `x` with other stored values, whose dense dims may differ."""
    nnz = stored(cx, x)
    dtype = cx.dtype(values, among=_STORABLE)
    check_layout(cx, values, "dense", what="the values")
    cx.check(values.rank > 0, "the values need an axis that lists the entries")
    cx.check(x.layout == "coo" or values.rank == 1, f"a CSR tensor's values must have rank 1, not {values.rank}")
    shape = x.shape[: x.sparse_dims] + values.shape[1:] if x.layout == "coo" else x.shape
    return x.replace(dtype=dtype, dims=shape, nnz=cx.equal(nnz, values.shape[0], "numbers of sites and values"))


@op(sparse=True)
def sparse_indices(cx: Context, x: Tensor) -> Tensor:
    """The stored sites, as int64 `[sparse dims, nnz]`."""
    nnz = stored(cx, x)
    return Tensor("int64", (x.sparse_dims if x.layout == "coo" else x.rank, nnz))


@op(keeps_dtype=True, sparse=True)
def sparse_matmul(cx: Context, x: Tensor, y: Tensor) -> Tensor:
    """Multiply sparse `[..., M, K]` by dense `[..., K, N]` or `[K, N]`. The result is dense."""
    check_layout(cx, x, "coo", "csr", what="x")
    check_layout(cx, y, "dense", what="y")
    dtype = cx.dtype(x, y, among=NUMBERS)
    cx.check(x.rank >= 2, f"x must have rank 2 or more, not {x.rank}")
    cx.check(y.rank in (2, x.rank), f"y must be a matrix, or have x's rank {x.rank}, not rank {y.rank}")
    batch = x.shape[:-2] if y.rank == 2 else cx.same_shape(x.shape[:-2], y.shape[:-2], "batch sizes")
    cx.equal(x.shape[-1], y.shape[-2], "inner sizes")
    return Tensor(dtype, (*batch, x.shape[-2], y.shape[-1]))


@sparse_matmul.macs
def _macs(_result: Tensor, x: Tensor, y: Tensor) -> Dim:
    return x.stored_count * y.shape[-1]
