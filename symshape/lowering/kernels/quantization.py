"""Linear quantisation. Products of integers run in floats, where BLAS is fast, and wide enough to be exact."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from symshape.lowering.codegen.kernel_lookup import Refusal, implements
from symshape.lowering.kernels.arrays import Array, xp
from symshape.lowering.kernels.casts import cast
from symshape.lowering.kernels.convolution import conv
from symshape.lowering.kernels.linalg import matmul
from symshape.lowering.kernels.precision import in_working_precision

_EXACT_FLOAT32_TERMS = 256
"""A sum of so many products of bytes stays within 2**24, up to which float32 holds every integer."""


@implements(
    "quantize",
    fresh=True,
    extra_dtypes=["float", "int", "uint"],
    refuses=[
        Refusal(
            "a division in bfloat16 of operands that are wider",
            when=lambda x, scale, precision: precision == "bfloat16" and precision not in (x.dtype, scale.dtype),
        )
    ],
)
def quantize(
    x: Array,
    scale: Array,
    zero: Array | None = None,
    *,
    axis: int = 1,
    block_size: int = 0,
    to: str | None = None,
    precision: str | None = None,
    saturate: bool = True,
) -> Array:
    """The quotient is rounded to `precision`, which is the scale's dtype by default."""
    precision = precision or scale.dtype.name
    if precision not in ("float16", "bfloat16", "float64"):
        precision = "float64" if "int" in precision else "float32"
    divisor = _per_element(scale.astype(precision), x.shape, axis, block_size)
    steps = xp.asarray(x.astype(precision, copy=False) / divisor)
    offset = None if zero is None else _per_element(zero, x.shape, axis, block_size)
    return _round_to_grid(steps, offset, to or ("uint8" if zero is None else zero.dtype.name), saturate)


@implements("dequantize", fresh=True, extra_dtypes=["float", "int", "uint"])
def dequantize(
    x: Array, scale: Array, zero: Array | None = None, *, axis: int = 1, block_size: int = 0, to: str | None = None
) -> Array:
    dtype = np.dtype(to or scale.dtype)
    working = np.float64 if dtype == np.float64 else np.float32
    values: Array = x.astype(working)
    if zero is not None:
        values -= _per_element(zero.astype(working), x.shape, axis, block_size)
    values *= _per_element(scale.astype(working), x.shape, axis, block_size)
    return values.astype(dtype, copy=False)


@implements("dynamic_quantize", fresh=True)
def dynamic_quantize(x: Array) -> tuple[Array, Array, Array]:
    source = in_working_precision(x)
    low, high = (xp.minimum(source.min(), 0), xp.maximum(source.max(), 0)) if x.size else xp.zeros(2, source.dtype)
    scale = xp.where(high == low, 1, (high - low) / 255)
    zero = _round_to_grid(xp.asarray(-low / scale), None, "uint8")
    return _round_to_grid(xp.asarray(source / scale), zero, "uint8"), scale.astype(x.dtype), zero


@implements("matmul_integer", fresh=True)
def matmul_integer(x: Array, y: Array, x_zero: Array | None = None, y_zero: Array | None = None) -> Array:
    rows = _less_zero(x, _per_row(x_zero, x), np.float32)

    def partial_sums(start: int) -> Array:
        terms = slice(start, start + _EXACT_FLOAT32_TERMS)
        columns = y[terms] if y.ndim == 1 else y[..., terms, :]
        return matmul(rows[..., terms], _less_zero(columns, y_zero, np.float32)).astype(np.int32)

    sums = partial_sums(0)
    for start in range(_EXACT_FLOAT32_TERMS, x.shape[-1], _EXACT_FLOAT32_TERMS):
        sums += partial_sums(start)
    return sums


@implements("quantized_matmul", fresh=True)
def quantized_matmul(
    x: Array, x_scale: Array, x_zero: Array, y: Array, y_scale: Array, y_zero: Array, scale: Array, zero: Array
) -> Array:
    """The scales apply after the product, which so stays exact."""
    rows = _less_zero(x, _per_row(x_zero, x))
    columns = _less_zero(y, y_zero)
    sums = matmul(rows[None] if x.ndim == 1 else rows, columns[:, None] if y.ndim == 1 else columns)
    x_scale, y_scale, scale = map(
        in_working_precision, (x_scale.reshape(-1, 1) if x_scale.ndim == 1 else x_scale, y_scale, scale)
    )
    product = _round_to_grid(sums * (x_scale * y_scale / scale.reshape(())), zero.reshape(()), zero.dtype.name)
    return product.squeeze(tuple(axis for axis, operand in ((-2, x), (-1, y)) if operand.ndim == 1))


@implements("conv_integer", fresh=True)
def conv_integer(
    x: Array,
    weight: Array,
    x_zero: Array | None = None,
    weight_zero: Array | None = None,
    *,
    stride: Sequence[int] = (),
    padding: Sequence[int] | str = (),
    dilation: Sequence[int] = (),
    groups: int = 1,
) -> Array:
    signal = _less_zero(x, None if x_zero is None else x_zero.reshape(()))
    taps = _less_zero(weight, None if weight_zero is None else _per_element(weight_zero, weight.shape, 0))
    return _wrap_to_int32(conv(signal, taps, stride=stride, padding=padding, dilation=dilation, groups=groups))


@implements("quantized_conv", fresh=True)
def quantized_conv(
    x: Array,
    x_scale: Array,
    x_zero: Array,
    weight: Array,
    weight_scale: Array,
    weight_zero: Array,
    scale: Array,
    zero: Array,
    bias: Array | None = None,
    *,
    stride: Sequence[int] = (),
    padding: Sequence[int] | str = (),
    dilation: Sequence[int] = (),
    groups: int = 1,
) -> Array:
    sums = conv_integer(
        x, weight, x_zero, weight_zero, stride=stride, padding=padding, dilation=dilation, groups=groups
    )
    if bias is not None:
        sums = sums + _per_element(bias, sums.shape, 1)
    x_scale, weight_scale, scale = (
        _per_element(in_working_precision(v), sums.shape, 1) for v in (x_scale, weight_scale, scale)
    )
    return _round_to_grid(sums * (x_scale * weight_scale / scale), zero.reshape(()), zero.dtype.name)


@implements("matmul_packed", fresh=True)
def matmul_packed(
    x: Array,
    weight: Array,
    scales: Array,
    zeros: Array | None = None,
    *,
    inner: int,
    columns: int,
    bits: int = 4,
    block_size: int,
) -> Array:
    """Without `zeros`, the middle of the range stands for 0."""
    blocks = -(-inner // block_size)
    source = in_working_precision(x)
    matrix = _unpack_bytes(weight, bits).reshape(columns, blocks, block_size).astype(source.dtype)
    if zeros is not None and zeros.dtype == np.uint8:
        zeros = _unpack_bytes(zeros, bits).reshape(columns, -(-blocks * bits // 8) * 8 // bits)[:, :blocks]
    matrix -= 1 << bits - 1 if zeros is None else in_working_precision(zeros).reshape(columns, blocks, 1)
    matrix *= in_working_precision(scales).reshape(columns, blocks, 1)
    return matmul(source, matrix.reshape(columns, blocks * block_size)[:, :inner].T).astype(x.dtype, copy=False)


def _unpack_bytes(packed: Array, bits: int) -> Array:
    return (packed.reshape(-1, 1) >> xp.arange(0, 8, bits, dtype=np.uint8)) & ((1 << bits) - 1)


def _per_element(parameter: Array, shape: Sequence[int], axis: int, block_size: int = 0) -> Array:
    """A scale or a zero point in a form that broadcasts to the shape."""
    if parameter.size == 1:
        return parameter.reshape(())
    if block_size:
        return xp.take(parameter, xp.arange(shape[axis]) // block_size, axis=axis)
    return parameter.reshape(parameter.size, *(1,) * (len(shape[axis:]) - 1))


def _per_row(zero: Array | None, x: Array) -> Array | None:
    return zero[:, None] if zero is not None and zero.ndim == 1 and x.ndim > 1 else zero


def _less_zero(x: Array, zero: Array | None, dtype: type = np.float64) -> Array:
    values: Array = x.astype(dtype)
    if zero is not None:
        values -= (zero.reshape(()) if zero.size == 1 else zero).astype(dtype)
    return values


def _wrap_to_int32(sums: Array) -> Array:
    return sums.astype(np.int64).astype(np.int32)


def _round_to_grid(steps: Array, zero: Array | None, dtype: str, saturate: bool = True) -> Array:
    """`steps + zero` as the nearest value of the dtype. An integer's halves go to even before `zero` is added."""
    _, is_integer, bits = dtype.partition("int")
    steps = steps.astype(np.float64) if is_integer and int(bits) > 16 else in_working_precision(steps)
    if is_integer:
        steps = xp.rint(steps)
    if zero is not None:
        steps = steps + zero.astype(steps.dtype)
    if not is_integer:
        return cast(xp.asarray(steps), to=dtype, saturate=saturate)
    low = 0 if dtype.startswith("u") else -(1 << int(bits) - 1)
    return xp.asarray(xp.clip(steps, low, low + (1 << int(bits)) - 1)).astype(dtype)
