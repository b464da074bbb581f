"""Sparse 3-D convolution and pooling. A rulebook plans which sites each tap connects, for any number of layers."""

from math import gcd
from typing import Literal, NamedTuple

from symshape.dims import Dim, ceildiv, eq, ge, product
from symshape.ir import Context, OpaqueType, Shape, Tensor, op
from symshape.ir.dtypes import NUMBERS, REALS
from symshape.rules.sparse import check_layout, coo, distinct_sites, fresh_nnz, stored

Triple = tuple[int, int, int]
Padding = tuple[int, int, int, int, int, int] | Literal["same"]
"""The three amounts before, then the three after."""


class _Plan(NamedTuple):
    """What a rulebook's type holds."""

    in_grid: Shape
    kernel: Shape
    out_sizes: Shape
    nnz: Dim
    subm: bool

    def as_type(self) -> OpaqueType:
        kind = "subm_rulebook" if self.subm else "rulebook"
        return OpaqueType(kind, (*self.in_grid, *self.kernel, *self.out_sizes, self.nnz))

    @classmethod
    def of(cls, cx: Context, given: OpaqueType) -> "_Plan":
        kind = given.kind
        sizes = given.dims
        cx.check(kind in ("rulebook", "subm_rulebook") and len(sizes) == 11, f"expected a rulebook, not a {given}")
        return cls(sizes[:4], sizes[4:7], sizes[7:10], sizes[10], subm=kind == "subm_rulebook")


def _check_cloud(cx: Context, x: Tensor) -> None:
    check_layout(cx, x, "coo", what="the input")
    cx.check(x.rank == 5 and x.sparse_dims == 4, "the input must be [N, D, H, W, C], with its first 4 dims sparse")


def _out_sizes(cx: Context, sizes: Shape, spans: list[Dim], stride: Triple, padding: Padding) -> Shape:
    if padding == "same":
        return tuple(map(ceildiv, sizes, stride))
    out_sizes = []
    for size, span, step, before, after in zip(sizes, spans, stride, padding[:3], padding[3:], strict=True):
        cx.require(ge(size + before + after, span), "the kernel must fit the padded input")
        out_sizes.append((size + before + after - span) // step + 1)
    return tuple(out_sizes)


def _taps_per_site(kernel: Dim, stride: int, dilation: int) -> Dim:
    """Along one axis, the most taps that carry a site to an output: the others land between two strides."""
    return ceildiv(kernel, stride // gcd(stride, dilation))


@op(sparse=True)
def sparse_rulebook(
    cx: Context,
    x: Tensor,
    kernel: Tensor,
    *,
    stride: Triple = (1, 1, 1),
    padding: Padding = (0, 0, 0, 0, 0, 0),
    dilation: Triple = (1, 1, 1),
    subm: bool = False,
) -> OpaqueType:
    """Plan a convolution over the sites of `x`, for a kernel of three sizes. `subm` ignores stride and padding."""
    _check_cloud(cx, x)
    cx.check(min(*stride, *dilation) >= 1, "strides and dilations must be 1 or more")
    cx.check(padding == "same" or min(padding) >= 0, "padding cannot be negative")
    grid = x.shape[:4]
    taps = cx.sizes(kernel)
    cx.check(len(taps) == 3, f"the kernel must have 3 sizes, not {len(taps)}")
    for size in taps:
        cx.require(ge(size, 1), "the kernel cannot be empty")
    if subm:
        for size in taps:
            cx.require(eq(size % 2, 1), f"a submanifold kernel's size {size} must be odd")
        return _Plan(grid, taps, grid[1:], distinct_sites(cx, x), subm=True).as_type()
    spans = [step * (size - 1) + 1 for size, step in zip(taps, dilation, strict=True)]
    out_sizes = _out_sizes(cx, grid[1:], spans, stride, padding)
    reach = product(map(_taps_per_site, taps, stride, dilation))
    nnz = fresh_nnz(cx, stored(cx, x) * reach, grid[0] * product(out_sizes))
    return _Plan(grid, taps, out_sizes, nnz, subm=False).as_type()


def _filters(cx: Context, x: Tensor, plan: _Plan, weight: Tensor, bias: Tensor | None) -> Dim:
    """Check a layer's weight and bias, and return its number of filters."""
    check_layout(cx, weight, "dense", what="the weight")
    *kernel, channels, filters = cx.shape(weight, 5, "the weight")
    cx.same_shape(kernel, plan.kernel, "kernel sizes of the weight and the rulebook")
    cx.equal(x.shape[4], channels, "channel counts of the input and the weight")
    if bias is None:
        return filters
    check_layout(cx, bias, "dense", what="the bias")
    (biases,) = cx.shape(bias, 1, "the bias")
    return cx.equal(filters, biases, "numbers of filters and biases")


def _applied(cx: Context, x: Tensor, plan: _Plan) -> Tensor:
    """Return `x` on the sites that a rulebook leads to."""
    _check_cloud(cx, x)
    grid = cx.same_shape(x.shape[:4], plan.in_grid, "grid sizes of the input and the rulebook")
    keeps_nnz = plan.subm and x.coalesced
    nnz = cx.equal(stored(cx, x), plan.nnz, "site counts of the input and the rulebook") if keeps_nnz else plan.nnz
    return coo(x.dtype, (grid[0], *plan.out_sizes, x.shape[4]), 4, nnz, coalesced=True)


@op(keeps_dtype=True, sparse=True)
def sparse_conv(cx: Context, x: Tensor, rulebook: OpaqueType, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    """Convolve with `weight[kD, kH, kW, C, M]`, by a rulebook for these sites. Only stored sites get the bias."""
    plan = _Plan.of(cx, rulebook)
    result = _applied(cx, x, plan)
    filters = _filters(cx, x, plan, weight, bias)
    return result.replace(dtype=cx.dtype(x, weight, bias, among=NUMBERS), dims=(*result.shape[:4], filters))


@op(keeps_dtype=True, sparse=True)
def sparse_inverse_conv(
    cx: Context, x: Tensor, rulebook: OpaqueType, origin: Tensor, weight: Tensor, bias: Tensor | None = None
) -> Tensor:
    """Convolve by a rulebook's pairs in reverse, back onto the sites of `origin`, for which it was planned."""
    plan = _Plan.of(cx, rulebook)
    _check_cloud(cx, x)
    _check_cloud(cx, origin)
    grid = cx.same_shape(origin.shape[:4], plan.in_grid, "grid sizes of the origin and the rulebook")
    cx.same_shape(x.shape[:4], (grid[0], *plan.out_sizes), "grid sizes of the input and the rulebook's result")
    if x.coalesced:
        cx.equal(stored(cx, x), plan.nnz, "site counts of the input and the rulebook's result")
    shape = (*grid, _filters(cx, x, plan, weight, bias))
    return coo(cx.dtype(x, weight, bias, among=NUMBERS), shape, 4, distinct_sites(cx, origin), coalesced=True)


@op(keeps_dtype=True, sparse=True)
def sparse_max_pool(cx: Context, x: Tensor, rulebook: OpaqueType) -> Tensor:
    """The largest stored value in each window of a rulebook. Sites that are not stored do not count as 0."""
    cx.dtype(x, among=REALS)
    return _applied(cx, x, _Plan.of(cx, rulebook))


@sparse_conv.macs
def _macs(_result: Tensor, x: Tensor, _rulebook: OpaqueType, weight: Tensor, *_bias: Tensor | None) -> Dim:
    """At most: each stored site meets each tap once."""
    return (product(x.shape[:4]) if x.nnz is None else x.nnz) * weight.count


@sparse_inverse_conv.macs
def _inverse_macs(
    result: Tensor, x: Tensor, rulebook: OpaqueType, _origin: Tensor, weight: Tensor, *_bias: Tensor | None
) -> Dim:
    return _macs(result, x, rulebook, weight)
