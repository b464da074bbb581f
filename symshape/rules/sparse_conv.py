"""Sparse 3-D convolution. A rulebook plans which sites each tap connects, and any number of layers apply it."""

from math import gcd
from typing import Literal, NamedTuple

from symshape.dims import Dim, ceildiv, eq, ge, product
from symshape.ir import Context, OpaqueType, Shape, Tensor, op
from symshape.ir.dtypes import NUMBERS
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
        kind, sizes = given.kind, given.dims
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
    grid, taps = x.shape[:4], cx.sizes(kernel)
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


@op(keeps_dtype=True, sparse=True)
def sparse_conv(cx: Context, x: Tensor, rulebook: OpaqueType, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    """Convolve with `weight[kD, kH, kW, C, M]`, by a rulebook for these sites. Only stored sites get the bias."""
    _check_cloud(cx, x)
    check_layout(cx, weight, "dense", what="the weight")
    dtype, plan = cx.dtype(x, weight, bias, among=NUMBERS), _Plan.of(cx, rulebook)
    *kernel, channels, filters = cx.shape(weight, 5, "the weight")
    grid = cx.same_shape(x.shape[:4], plan.in_grid, "grid sizes of the input and the rulebook")
    cx.same_shape(kernel, plan.kernel, "kernel sizes of the weight and the rulebook")
    cx.equal(x.shape[4], channels, "channel counts of the input and the weight")
    if bias is not None:
        check_layout(cx, bias, "dense", what="the bias")
        (biases,) = cx.shape(bias, 1, "the bias")
        filters = cx.equal(filters, biases, "numbers of filters and biases")
    keeps_nnz = plan.subm and x.coalesced
    nnz = cx.equal(stored(cx, x), plan.nnz, "site counts of the input and the rulebook") if keeps_nnz else plan.nnz
    return coo(dtype, (grid[0], *plan.out_sizes, filters), 4, nnz, coalesced=True)


@sparse_conv.macs
def _macs(_result: Tensor, x: Tensor, _rulebook: OpaqueType, weight: Tensor, *_bias: Tensor | None) -> Dim:
    """At most: each stored site meets each tap once."""
    return (product(x.shape[:4]) if x.nnz is None else x.nnz) * weight.count
