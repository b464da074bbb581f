"""TOSA's elementwise ops, in the forms from before version 1.0 too."""

from __future__ import annotations

import math
from collections.abc import Callable

import numpy as np
from xdsl.ir import SSAValue

from symshape.importers.mlir.node import Node, Outputs, translates
from symshape.importers.mlir.ops.upstream.elementwise import (
    Formula,
    as_integer,
    has_dtypes,
    ignoring_nan,
    own_name,
    truncated,
    uncomputed,
    unsigned,
)
from symshape.ir.dtypes import FLOATS, integer_range

_UNARY = "abs bitwise_not ceil cos erf exp floor identity log logical_not reciprocal rsqrt sigmoid sin tanh"
_BINARY = """add sub pow bitwise_and bitwise_or bitwise_xor logical_and logical_or logical_xor equal greater
    greater_equal"""
_RENAMED = {"intdiv": "div", "int_div": "div", "logical_left_shift": "shift_left"}


def broadcasting(count: int, *names: str) -> Callable[[Formula], Formula]:
    """The first `count` operands have one rank, and broadcast. Any others are parameters."""

    def register(formula: Formula) -> Formula:
        @translates(*(f"tosa.{name}" for name in names))
        def translate(node: Node) -> Outputs:
            operands = [node.input(position) for position in range(count)]
            ranks = {len(sizes) for at in range(count) if (sizes := node.operand_type(at).sizes) is not None}
            if len(ranks) > 1:
                node.add("expect_shapes", *operands, patterns=[f"operand:{' _' * max(ranks)}"] * count)
            return (formula if has_dtypes(node) else uncomputed)(node, *operands)

        return formula

    return register


def parameter(node: Node, position: int, name: str, dtype: str) -> SSAValue | None:
    """Return a scalar such as a zero point, or None for 0. It is an operand, or once was an attribute."""
    if not node.has(position):
        value = node.attribute("quantization_info", node.attributes, dict).get(name)
        return node.constant(value, dtype) if value else None
    if node.elements(position) == [0]:
        return None
    return node.one("cast", node.one("reshape", node.input(position), []), to=dtype)


def centred(node: Node, position: int, zero: SSAValue | None, dtype: str) -> SSAValue:
    """Return an operand in this dtype, less its zero point."""
    x = node.input(position)
    if node.dtype_of(position) != dtype:
        x = node.one("cast", x, to=dtype)
    return x if zero is None else node.one("sub", x, zero)


def saturated(node: Node, x: SSAValue, zero: SSAValue | None = None) -> SSAValue:
    """Add a zero point to wide integers, and clip them to the result's dtype."""
    x = x if zero is None else node.one("add", x, zero)
    return node.one("cast", node.one("clip", x, *integer_range(node.result_dtype())), to=node.result_dtype())


def ignores_nan(node: Node) -> bool:
    return node.attributes.get("nan_mode") == "IGNORE" and node.dtype_of(0) in FLOATS


def without_nans(node: Node, extreme: str) -> SSAValue:
    """Return the input, in which NaN loses if the op asks for that."""
    x = node.input(0)
    return (
        node.one("where", node.one("isnan", x), math.inf if extreme == "min" else -math.inf, x)
        if ignores_nan(node)
        else x
    )


@broadcasting(1, *_UNARY.split())
def _unary(node: Node, x: SSAValue) -> Outputs:
    return node.one(own_name(node), x)


@broadcasting(2, *_BINARY.split(), *_RENAMED)
def _binary(node: Node, x: SSAValue, y: SSAValue) -> Outputs:
    return node.one(_RENAMED.get(own_name(node), own_name(node)), x, y)


@broadcasting(3, "select")
def _select(node: Node, condition: SSAValue, x: SSAValue, y: SSAValue) -> Outputs:
    return node.one("where", condition, x, y)


@broadcasting(2, "minimum", "maximum")
def _extreme(node: Node, x: SSAValue, y: SSAValue) -> Outputs:
    return ignoring_nan(node, own_name(node), x, y) if ignores_nan(node) else node.one(own_name(node), x, y)


@broadcasting(2, "logical_right_shift")
def _logical_shift(node: Node, _x: SSAValue, _y: SSAValue) -> Outputs:
    return truncated(node, node.one("shift_right", *(as_integer(node, at, signed=False) for at in (0, 1))))


def _rounded_shift(node: Node, x: SSAValue, bits: SSAValue) -> SSAValue:
    """Add the last bit that is shifted out."""
    last = node.one("shift_right", x, node.one("maximum", node.one("sub", bits, 1), 0))
    return node.one(
        "add", node.one("shift_right", x, bits), node.one("bitwise_and", last, node.one("minimum", bits, 1))
    )


@broadcasting(2, "arithmetic_right_shift")
def _arithmetic_shift(node: Node, x: SSAValue, y: SSAValue) -> Outputs:
    return _rounded_shift(node, x, y) if node.flag("round") else node.one("shift_right", x, y)


@broadcasting(2, "mul")
def _mul(node: Node, _x: SSAValue, _y: SSAValue) -> Outputs:
    dtype = node.result_dtype()
    if dtype in FLOATS or (shift := parameter(node, 2, "shift", "int64")) is None:
        return node.one("mul", centred(node, 0, None, dtype), centred(node, 1, None, dtype))
    product = node.one("mul", centred(node, 0, None, "int64"), centred(node, 1, None, "int64"))
    return truncated(node, _rounded_shift(node, product, shift))


@broadcasting(1, "negate")
def _negate(node: Node, x: SSAValue) -> Outputs:
    if node.dtype_of(0) in FLOATS:
        return node.one("neg", x)
    negated = node.one("neg", centred(node, 0, parameter(node, 1, "input_zp", "int64"), "int64"))
    return saturated(node, negated, parameter(node, 2, "output_zp", "int64"))


@broadcasting(1, "clamp")
def _clamp(node: Node, _x: SSAValue) -> Outputs:
    dtype = node.dtype_of(0)
    older = "fp" if dtype in FLOATS else "int"
    ends = [node.attribute(f"{end}_{'val' if 'min_val' in node.attributes else older}") for end in ("min", "max")]
    if dtype not in FLOATS:
        ends = np.clip(ends, *integer_range(dtype)).tolist()
    x = without_nans(node, "max")
    return node.one("clip", x, *(node.constant_like(end, x) for end in ends))


@broadcasting(1, "cast")
def _cast(node: Node, x: SSAValue) -> Outputs:
    dtype = node.result_dtype()
    if node.flag("input_unsigned"):
        x = as_integer(node, 0, signed=False)
    if node.dtype_of(0) not in FLOATS or dtype in FLOATS | {"bool"}:
        return node.one("cast", x, to=dtype, saturate=False)
    low, high = integer_range(dtype)
    whole = node.one("round", node.one("cast", x, to="float64"))
    return node.one("cast", node.one("clip", whole, float(low), float(min(high, 2**63 - 1024))), to=dtype)


@broadcasting(1, "table")
def _table(node: Node, _x: SSAValue) -> Outputs:
    """A 16-bit input is interpolated between 513 entries, by its last 7 bits."""
    table = node.input(1)
    position = node.one("sub", centred(node, 0, None, "int32"), integer_range(node.dtype_of(0))[0])
    if node.dtype_of(0) == "int8":
        return node.one("gather", table, position)
    table = node.one("cast", table, to="int32")
    entry = node.one("shift_right", position, 7)
    base = node.one("gather", table, entry)
    slope = node.one("sub", node.one("gather", table, node.one("add", entry, 1)), base)
    return node.one(
        "add", node.one("shift_left", base, 7), node.one("mul", slope, node.one("bitwise_and", position, 127))
    )


@broadcasting(1, "rescale")
def _rescale(node: Node, x: SSAValue) -> Outputs:
    """`(x - zero) * multiplier >> shift`, rounded, with a scale for all elements or for each of the last axis."""
    scales = node.inputs[1:3] or [node.constant(node.integers(name), "int64") for name in ("multiplier", "shift")]
    channels = "channels" if node.flag("per_channel") else "1"
    patterns = [f"input: *_ {channels.strip('1')}", f"multiplier: {channels}", f"shift: {channels}"]
    node.add("expect_shapes", x, *scales, patterns=patterns)
    shape = [-1] if node.flag("per_channel") else []
    multiplier, shift = (node.one("reshape", node.one("cast", scale, to="int64"), shape) for scale in scales)
    source = node.dtype_of(0)
    target = node.result_dtype()
    if node.flag("input_unsigned"):
        source = unsigned(source)
    if node.flag("output_unsigned"):
        target = unsigned(target)
    value = node.one("cast", node.one("cast", x, to=source), to="int64")
    if zero := parameter(node, 3, "input_zp", source):
        value = node.one("sub", value, node.one("cast", zero, to="int64"))
    product = node.one("mul", value, multiplier)
    if node.flag("double_round") or node.attributes.get("rounding_mode") == "DOUBLE_ROUND":
        nudge = node.one("where", node.one("less", value, 0), -(2**30), 2**30)
        product = node.one("add", product, node.one("where", node.one("greater", shift, 31), nudge, 0))
    scaled = _rounded_shift(node, product, shift)
    if zero := parameter(node, 4, "output_zp", target):
        scaled = node.one("add", scaled, node.one("cast", zero, to="int64"))
    return truncated(node, node.one("clip", scaled, *integer_range(target)))
