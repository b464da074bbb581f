"""Conversions, and ops on the bits of elements."""

from __future__ import annotations

import math

from xdsl.ir import SSAValue

from symshape.importers.mlir.node import Node, Outputs, translates
from symshape.ir.dtypes import COMPLEX, INEXACT, INTEGERS, REALS, bits_of, integer_range

_WIDTHS = (8, 16, 32, 64)
_MANTISSA_BITS = {"float16": 10, "bfloat16": 7, "float32": 23, "float64": 52}


def _width(node: Node, dtype: str) -> int:
    width = bits_of(dtype)
    if dtype not in REALS or width is None or width not in _WIDTHS:
        node.unknown(f"of {dtype}")
    return width


@translates("stablehlo.convert")
def _convert(node: Node) -> Outputs:
    x = node.input(0)
    dtype = node.result_dtype()
    if node.dtype_of(0) == dtype:
        return x
    if node.dtype_of(0) in COMPLEX and dtype not in COMPLEX:
        x = node.one("real", x)
    if node.dtype_of(0) in INEXACT and dtype in INTEGERS:
        return _saturated(node, node.one("cast", x, to="float64"), dtype)
    return node.one("cast", x, to=dtype, saturate=not dtype.startswith("float8"))


def _saturated(node: Node, x: SSAValue, dtype: str) -> SSAValue:
    """XLA takes a float beyond an integer dtype's range to its nearest end, and NaN to 0."""
    low, high = integer_range(dtype)
    inside = node.one("where", node.one("less", x, float(high + 1)), node.one("maximum", x, float(low)), 0)
    overflows = node.one("greater_equal", x, float(high + 1))
    return node.one("where", overflows, node.constant(high, dtype), node.one("cast", inside, to=dtype))


@translates("stablehlo.bitcast_convert")
def _bitcast_convert(node: Node) -> Outputs:
    """Where the widths differ, the last axis has the parts of each wide element, the lowest first."""
    x = node.input(0)
    dtype = node.result_dtype()
    if node.dtype_of(0) == dtype:
        return x
    source = _width(node, node.dtype_of(0))
    target = _width(node, dtype)
    if source != target:
        narrow, wide = sorted((source, target))
        shifts = node.constant(list(range(0, wide, narrow)), f"uint{wide}")
        x = node.one("bit_cast", x, dtype=f"uint{source}")
        if source == wide:
            x = node.one("cast", node.one("shift_right", node.one("unsqueeze", x, [-1]), shifts), to=f"uint{narrow}")
        else:
            node.add("expect_shapes", x, patterns=[f"operand: *_ {wide // narrow}"])
            parts = node.one("shift_left", node.one("cast", x, to=f"uint{wide}"), shifts)
            x = node.one("reduce_sum", parts, [-1], keepdims=False)
    return node.one("bit_cast", x, dtype=dtype)


@translates("stablehlo.shift_right_arithmetic", "stablehlo.shift_right_logical")
def _shift_right(node: Node) -> Outputs:
    dtype = node.dtype_of(0)
    signed = dtype.removeprefix("u")
    read_as = f"u{signed}" if node.op_type.endswith("logical") else signed
    if read_as == dtype:
        return node.one("shift_right", *node.alike())
    return node.one("cast", node.one("shift_right", *(node.one("cast", x, to=read_as) for x in node.alike())), to=dtype)


@translates("stablehlo.popcnt", "stablehlo.count_leading_zeros")
def _count_bits(node: Node) -> Outputs:
    dtype = node.dtype_of(0)
    width = _width(node, dtype)
    unsigned = f"uint{width}"
    x = node.one("cast", node.input(0), to=unsigned)
    spans = [1 << step for step in range(width.bit_length() - 1)]
    if node.op_type == "stablehlo.count_leading_zeros":
        for span in spans:
            x = node.one("bitwise_or", x, node.one("shift_right", x, span))
        x = node.one("bitwise_not", x)
    for span in spans:  # add up the counts in neighbouring fields of this width
        mask = node.constant((2**width - 1) // (2**span + 1), unsigned)
        upper = node.one("bitwise_and", node.one("shift_right", x, span), mask)
        x = node.one("add", node.one("bitwise_and", x, mask), upper)
    return node.one("cast", x, to=dtype)


@translates("stablehlo.reduce_precision")
def _reduce_precision(node: Node) -> Outputs:
    x = reduced = node.input(0)
    dtype = node.dtype_of(0)
    if dtype not in _MANTISSA_BITS:
        node.unknown(f"of {dtype}")
    if (dropped := _MANTISSA_BITS[dtype] - node.integer("mantissa_bits")) > 0:
        reduced = _without_last_bits(node, x, dtype, dropped)
    exponent_bits = node.integer("exponent_bits")
    if exponent_bits < _width(node, dtype) - _MANTISSA_BITS[dtype] - 1:
        bias = 2 ** (exponent_bits - 1) - 1
        magnitude = node.one("abs", reduced)
        overflows = node.one("greater_equal", magnitude, 2.0 ** (bias + 1))
        underflows = node.one("less", magnitude, 2.0 ** (1 - bias))
        factor = node.one("where", overflows, math.inf, node.one("cast", node.one("logical_not", underflows), to=dtype))
        reduced = node.one("mul", reduced, factor)
    return node.one("where", node.one("isnan", x), x, reduced)


def _without_last_bits(node: Node, x: SSAValue, dtype: str, count: int) -> SSAValue:
    """Round to the nearest, and halves to the even one."""
    bits = node.one("bit_cast", x, dtype=f"int{bits_of(dtype)}")
    is_odd = node.one("bitwise_and", node.one("shift_right", bits, count), 1)
    raised = node.one("add", bits, node.one("add", is_odd, 2 ** (count - 1) - 1))
    return node.one("bit_cast", node.one("bitwise_and", raised, -(2**count)), dtype=dtype)
