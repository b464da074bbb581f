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
    """The sizes in a rulebook's type."""

    in_grid: Shape
    kernel: Shape
    out_sizes: Shape
    nnz: Dim

    def as_type(self) -> OpaqueType:
        return OpaqueType("rulebook", (*self.in_grid, *self.kernel, *self.out_sizes, self.nnz))

    @classmethod
    def of(cls, cx: Context, given: OpaqueType) -> "_Plan":
        cx.check(given.kind == "rulebook" and len(given.dims) == 11, f"expected a rulebook, not a {given}")
        return cls(given.dims[:4], given.dims[4:7], given.dims[7:10], given.dims[10])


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
    *,
    kernel: tuple[Dim, Dim, Dim],
    stride: Triple = (1, 1, 1),
    padding: Padding = (0, 0, 0, 0, 0, 0),
    dilation: Triple = (1, 1, 1),
    subm: bool = False,
) -> OpaqueType:
    """Plan a convolution over the sites of `x`. With `subm` the sites stay, and stride and padding are ignored."""
    _check_cloud(cx, x)
    cx.check(min(*stride, *dilation) >= 1, "strides and dilations must be 1 or more")
    cx.check(padding == "same" or min(padding) >= 0, "padding cannot be negative")
    for size in kernel:
        cx.require(ge(size, 1), "the kernel cannot be empty")
    grid = x.shape[:4]
    if subm:
        for size in kernel:
            cx.require(eq(size % 2, 1), f"a submanifold kernel's size {size} must be odd")
        return _Plan(grid, kernel, grid[1:], distinct_sites(cx, x)).as_type()
    spans = [step * (size - 1) + 1 for size, step in zip(kernel, dilation, strict=True)]
    out_sizes = _out_sizes(cx, grid[1:], spans, stride, padding)
    reach = product(map(_taps_per_site, kernel, stride, dilation))
    nnz = fresh_nnz(cx, stored(cx, x) * reach, grid[0] * product(out_sizes))
    return _Plan(grid, kernel, out_sizes, nnz).as_type()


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
    return coo(dtype, (grid[0], *plan.out_sizes, filters), 4, plan.nnz, coalesced=True)
