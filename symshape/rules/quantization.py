"""Linear quantisation, where a stored `q` stands for `(q - zero) * scale`, and products of quantised tensors."""

from math import prod
from typing import Any, Literal

from symshape.dims import Dim, any_of, ceildiv, eq
from symshape.ir import Context, Tensor, op
from symshape.ir.dtypes import FLOATS, INTEGERS, REALS
from symshape.ir.types import UNKNOWN_RANK
from symshape.rules.convolution import conv, conv_macs
from symshape.rules.joining import replaced
from symshape.rules.linalg import matmul, product_macs
from symshape.rules.support.expectations import expect_one_element, expect_shape
from symshape.rules.support.windows import Ints, Padding

_BYTES = frozenset({"int8", "uint8"})


def _expect_one_or(cx: Context, parameter: Tensor | None, size: Dim, what: str) -> None:
    """Demand one value for the whole tensor, or a vector with one for each position on an axis."""
    if parameter is not None and parameter.dims:
        cx.check(parameter.rank == 1 or parameter.count == 1, f"{what} must be a scalar or a vector")
        count = parameter.count
        cx.agree(any_of(eq(count, 1), eq(count, size)), f"{what} has {{}} values, but must have 1 or {{}}", count, size)


def _check_granularity(cx: Context, x: Tensor, scale: Tensor, zero: Tensor | None, axis: int, block_size: int) -> None:
    cx.check(block_size >= 0, f"block_size cannot be {block_size}")
    cx.dtype(scale, among=REALS)
    for parameter, what in ((scale, "the scale"), (zero, "the zero point")):
        if parameter is None or parameter.dims is None or x.dims is None or parameter.count == 1:
            continue
        if block_size:
            along = cx.axis(axis, x.rank)
            expect_shape(cx, parameter, replaced(x.dims, along, ceildiv(x.dims[along], block_size)), what)
        elif -x.rank <= axis < x.rank:
            _expect_one_or(cx, parameter, x.dims[axis], what)
        else:
            expect_one_element(cx, parameter, f"as there is no axis {axis}, {what}")


@op(dtype_peers=[("x", "scale")])
def quantize(
    cx: Context,
    x: Tensor,
    scale: Tensor,
    zero: Tensor | None = None,
    *,
    axis: int = 1,
    block_size: int = 0,
    to: str | None = None,
    precision: str | None = None,
    saturate: bool = True,
) -> Tensor:
    """`x / scale + zero`, rounded to the zero point's dtype. The scale is per tensor, along `axis`, or per block."""
    cx.dtype(x, among=REALS)
    cx.check(precision is None or precision in REALS, f"it cannot divide in {precision}")
    _check_granularity(cx, x, scale, zero, axis, block_size)
    wanted = Tensor(to or ("uint8" if zero is None else None))
    return Tensor(cx.dtype(wanted, zero, among=REALS), x.dims)


@op(dtype_peers=[("x", "zero")])
def dequantize(
    cx: Context,
    x: Tensor,
    scale: Tensor,
    zero: Tensor | None = None,
    *,
    axis: int = 1,
    block_size: int = 0,
    to: str | None = None,
) -> Tensor:
    """`(x - zero) * scale`, by default in the scale's dtype. The scale is per tensor, along `axis`, or per block."""
    cx.dtype(x, zero, among=REALS)
    _check_granularity(cx, x, scale, zero, axis, block_size)
    return Tensor(cx.dtype(Tensor(to or scale.dtype), among=FLOATS), x.dims)


@op
def dynamic_quantize(cx: Context, x: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """Quantise to uint8 over the range of `x` and 0. Also gives the scale and the zero point."""
    return x.like("uint8"), Tensor(cx.dtype(x, among=FLOATS), ()), Tensor("uint8", ())


@op
def dequantize_packed(
    cx: Context, x: Tensor, *, shape: Ints, encoding: str, block_size: int, block_bytes: int, to: str = "float32"
) -> Tensor:
    """Decode a vector of bytes in which each block of the last axis is packed by the named encoding."""
    cx.dtype(x, among=frozenset({"uint8"}))
    cx.check(bool(shape) and min(shape) >= 0, f"there is no packed tensor of shape {list(shape)}")
    cx.check(block_size > 0 and shape[-1] % block_size == 0, f"{shape[-1]} must divide into blocks of {block_size}")
    expect_shape(cx, x, (prod(shape) // block_size * block_bytes,), "the bytes")
    return Tensor(cx.dtype(Tensor(to), among=FLOATS), shape)


def _widened(x: Tensor) -> Tensor:
    return x.like("int32")


def _expect_per_line(cx: Context, parameter: Tensor | None, x: Tensor, inner_axis: int, what: str) -> None:
    """Demand one value for a whole matrix operand, or one for each of its rows or columns."""
    if parameter is None or parameter.dims is None or x.dims is None:
        return
    if x.rank == 1:
        expect_one_element(cx, parameter, what)
    elif parameter.rank <= 1:
        _expect_one_or(cx, parameter, x.dims[-2 if inner_axis == -1 else -1], what)
    else:
        cx.broadcast_to(parameter.dims, replaced(x.dims, x.rank + inner_axis, 1))


def _matrix_product(cx: Context, dtype: str | None, x: Tensor, y: Tensor) -> Tensor:
    if x.dims is None or y.dims is None:
        return cx.give_up(dtype, UNKNOWN_RANK)
    return Tensor(dtype, matmul(cx, _widened(x), _widened(y)).dims)


@op(dtype_peers=[("x", "x_zero"), ("y", "y_zero")])
def matmul_integer(
    cx: Context, x: Tensor, y: Tensor, x_zero: Tensor | None = None, y_zero: Tensor | None = None
) -> Tensor:
    """`(x - x_zero) @ (y - y_zero)` in int32. `x_zero` may vary by row, and `y_zero` by column."""
    product = _matrix_product(cx, "int32", x, y)
    for operand, zero, inner_axis in ((x, x_zero, -1), (y, y_zero, -2)):
        cx.dtype(operand, zero, among=_BYTES)
        _expect_per_line(cx, zero, operand, inner_axis, "a zero point")
    return product


@op(dtype_peers=[("x", "x_zero"), ("y", "y_zero"), ("x_scale", "y_scale", "scale")])
def quantized_matmul(
    cx: Context,
    x: Tensor,
    x_scale: Tensor,
    x_zero: Tensor,
    y: Tensor,
    y_scale: Tensor,
    y_zero: Tensor,
    scale: Tensor,
    zero: Tensor,
) -> Tensor:
    """Multiply quantised matrices, and quantise the product by `scale` and `zero`."""
    cx.dtype(x_scale, y_scale, scale, among=FLOATS)
    expect_one_element(cx, scale, "the scale")
    expect_one_element(cx, zero, "the zero point")
    product = _matrix_product(cx, cx.dtype(zero, among=REALS), x, y)
    for operand, its_scale, its_zero, inner_axis in ((x, x_scale, x_zero, -1), (y, y_scale, y_zero, -2)):
        cx.dtype(operand, its_zero, among=REALS)
        _expect_per_line(cx, its_scale, operand, inner_axis, "a scale")
        _expect_per_line(cx, its_zero, operand, inner_axis, "a zero point")
    return product


@op(dtype_peers=[("x", "x_zero"), ("weight", "weight_zero")])
def conv_integer(
    cx: Context,
    x: Tensor,
    weight: Tensor,
    x_zero: Tensor | None = None,
    weight_zero: Tensor | None = None,
    *,
    stride: Ints = (),
    padding: Padding = (),
    dilation: Ints = (),
    groups: int = 1,
) -> Tensor:
    """`conv(x - x_zero, weight - weight_zero)` in int32. `weight_zero` may vary by filter."""
    cx.dtype(x, x_zero, among=_BYTES)
    cx.dtype(weight, weight_zero, among=_BYTES)
    result = conv(cx, _widened(x), _widened(weight), stride=stride, padding=padding, dilation=dilation, groups=groups)
    expect_one_element(cx, x_zero, "the input's zero point")
    _expect_one_or(cx, weight_zero, result.shape[1], "the weight's zero point")
    return result


@op(dtype_peers=[("x", "x_zero"), ("weight", "weight_zero"), ("x_scale", "weight_scale", "scale")])
def quantized_conv(
    cx: Context,
    x: Tensor,
    x_scale: Tensor,
    x_zero: Tensor,
    weight: Tensor,
    weight_scale: Tensor,
    weight_zero: Tensor,
    scale: Tensor,
    zero: Tensor,
    bias: Tensor | None = None,
    *,
    stride: Ints = (),
    padding: Padding = (),
    dilation: Ints = (),
    groups: int = 1,
) -> Tensor:
    """Convolve quantised tensors, add an integer bias, and quantise the result by `scale` and `zero`."""
    cx.dtype(x_scale, weight_scale, scale, among=FLOATS)
    cx.dtype(bias, among=INTEGERS)
    shape = conv_integer(
        cx, x, weight, x_zero, weight_zero, stride=stride, padding=padding, dilation=dilation, groups=groups
    ).shape
    _expect_one_or(cx, weight_scale, shape[1], "the weight's scale")
    expect_shape(cx, bias, shape[1:2], "the bias")
    for parameter, what in ((x_scale, "the input's scale"), (scale, "the scale"), (zero, "the zero point")):
        expect_one_element(cx, parameter, what)
    return Tensor(cx.dtype(zero, among=_BYTES), shape)


@op(keeps_dtype=True)
def matmul_packed(
    cx: Context,
    x: Tensor,
    weight: Tensor,
    scales: Tensor,
    zeros: Tensor | None = None,
    *,
    inner: int,
    columns: int,
    bits: Literal[2, 4, 8] = 4,
    block_size: int,
) -> Tensor:
    """Multiply by a matrix whose columns are quantised in blocks, and packed into bytes from the low bits up."""
    dtype = cx.dtype(x, scales, among=FLOATS)
    cx.dtype(weight, among=frozenset({"uint8"}))
    cx.check(inner >= 0 and columns >= 0, f"there is no matrix of {inner} by {columns}")
    cx.check(block_size > 0 and block_size * bits % 8 == 0, f"a block of {block_size} does not fill whole bytes")
    blocks = ceildiv(inner, block_size)
    zeros_per_column = ceildiv(blocks * bits, 8) if zeros is not None and zeros.dtype == "uint8" else blocks
    for operand, per_column, what in (
        (weight, blocks * block_size * bits // 8, "bytes of weights"),
        (scales, blocks, "scales"),
        (zeros, zeros_per_column, "zero points"),
    ):
        if operand is not None and operand.dims is not None and operand.dtype is not None:
            cx.equal(operand.count, columns * per_column, f"given and needed numbers of {what}")
    cx.check(x.rank > 0, "a scalar is not a matrix")
    cx.equal(x.shape[-1], inner, "inner sizes")
    return Tensor(dtype, (*x.shape[:-1], columns))


@quantized_conv.macs
def _quantized_conv_macs(result: Tensor, *operands: Tensor, **_attributes: Any) -> Dim:
    x, _, _, weight = operands[:4]
    return conv_macs(result, x, weight)


conv_integer.macs(conv_macs)
for _product in (matmul_integer, quantized_matmul, matmul_packed):
    _product.macs(product_macs)
