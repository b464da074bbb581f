"""Arithmetic, comparisons and selection. Nothing broadcasts but a scalar, where an op allows one."""

from __future__ import annotations

import math

from xdsl.ir import SSAValue

from symshape.importers.mlir.node import Node, Outputs, translates
from symshape.ir.dtypes import COMPLEX, FLOATS, INTEGERS, bits_of, integer_range

SYM_NAMES = {
    "add": "add", "subtract": "sub", "multiply": "mul", "power": "pow", "maximum": "maximum", "minimum": "minimum",
    "and": "bitwise_and", "or": "bitwise_or", "xor": "bitwise_xor", "not": "bitwise_not", "shift_left": "shift_left",
    "negate": "neg", "ceil": "ceil", "floor": "floor", "round_nearest_even": "round", "sqrt": "sqrt", "rsqrt": "rsqrt",
    "exponential": "exp", "exponential_minus_one": "expm1", "log": "log", "log_plus_one": "log1p", "sine": "sin",
    "cosine": "cos", "tan": "tan", "tanh": "tanh", "real": "real", "imag": "imag", "complex": "to_complex",
}  # fmt: skip
"""The ops that are one `sym` op."""
_ON_BOOLS = {
    "add": "logical_or", "maximum": "logical_or", "bitwise_or": "logical_or", "bitwise_xor": "logical_xor",
    "mul": "logical_and", "minimum": "logical_and", "bitwise_and": "logical_and", "bitwise_not": "logical_not",
}  # fmt: skip
_COMPARISONS = {
    "EQ": "equal", "NE": "not_equal", "LT": "less", "LE": "less_equal", "GT": "greater", "GE": "greater_equal",
}  # fmt: skip


@translates(*(f"stablehlo.{name}" for name in SYM_NAMES))
def _one_op(node: Node) -> Outputs:
    name = SYM_NAMES[node.op_type.removeprefix("stablehlo.")]
    dtype = node.dtype_of(0)
    if dtype in COMPLEX and name in ("maximum", "minimum"):
        node.unknown("of complex numbers")
    return node.one(_ON_BOOLS.get(name, name) if dtype == "bool" else name, *node.alike())


@translates("stablehlo.select")
def _select(node: Node) -> Outputs:
    return node.one("where", *node.alike())


@translates("stablehlo.clamp")
def _clamp(node: Node) -> Outputs:
    low, x, high = node.alike()
    if node.dtype_of(1) in COMPLEX:
        node.unknown("of complex numbers")
    if node.dtype_of(1) == "bool":
        return node.one("logical_and", node.one("logical_or", x, low), high)
    return node.one("clip", x, low, high)


@translates("stablehlo.compare")
def _compare(node: Node) -> Outputs:
    name = _COMPARISONS[node.string("comparison_direction")]
    operands = node.alike()
    dtype = node.dtype_of(0)
    if dtype in COMPLEX and name not in ("equal", "not_equal"):
        node.unknown("that orders complex numbers")
    if dtype in FLOATS and node.string("compare_type", "") == "TOTALORDER":
        operands = [in_total_order(node, x, dtype) for x in operands]
    return node.one(name, *operands)


def in_total_order(node: Node, x: SSAValue, dtype: str) -> SSAValue:
    """As integers, the bits of floats are in their order once the negative ones count the other way."""
    if bits_of(dtype) not in (8, 16, 32, 64):
        node.unknown(f"in the total order of {dtype}")
    signed = f"int{bits_of(dtype)}"
    bits = node.one("bit_cast", x, dtype=signed)
    return node.one("where", node.one("less", bits, 0), node.one("bitwise_xor", bits, integer_range(signed)[1]), bits)


@translates("stablehlo.abs")
def _abs(node: Node) -> Outputs:
    if node.dtype_of(0) in COMPLEX:
        return _modulus(node, node.input(0))
    return node.one("abs", node.input(0))


def _modulus(node: Node, z: SSAValue) -> SSAValue:
    """The greater part is factored out, so that no square overflows."""
    parts = [node.one("abs", node.one(part, z)) for part in ("real", "imag")]
    greater = node.one("maximum", *parts)
    ratio = _ratio(node, node.one("minimum", *parts), greater)
    return node.one("mul", greater, node.one("sqrt", node.one("add", node.one("square", ratio), 1)))


def _ratio(node: Node, a: SSAValue, b: SSAValue) -> SSAValue:
    """Divide magnitudes, with 0 for two zeros and 1 for two infinities."""
    return node.one("where", node.one("equal", a, b), node.one("sign", a), node.one("div", a, b))


@translates("stablehlo.sign")
def _sign(node: Node) -> Outputs:
    x = node.input(0)
    if node.dtype_of(0) in INTEGERS:
        return node.one("sign", x)
    if node.dtype_of(0) in COMPLEX:
        sign = node.one("div", x, node.one("cast_like", _modulus(node, x), x))
    else:
        sign = node.one("sign", x)
    return node.one("where", node.one("equal", x, 0), x, sign)  # a zero keeps its own


@translates("stablehlo.logistic")
def _logistic(node: Node) -> Outputs:
    if node.dtype_of(0) in COMPLEX:
        return node.one("reciprocal", node.one("add", node.one("exp", node.one("neg", node.input(0))), 1))
    return node.one("sigmoid", node.input(0))


@translates("stablehlo.atan2")
def _atan2(node: Node) -> Outputs:
    y, x = node.alike()
    if node.dtype_of(0) in COMPLEX:
        node.unknown("of complex numbers")
    acute = node.one("atan", _ratio(node, node.one("abs", y), node.one("abs", x)))
    angle = node.one("where", _has_sign_bit(node, x), node.one("sub", math.pi, acute), acute)
    return _with_sign_of(node, angle, y)


def _has_sign_bit(node: Node, x: SSAValue) -> SSAValue:
    """The reciprocal tells -0 from 0."""
    return node.one("less", node.one("add", x, node.one("reciprocal", x)), 0)


def _with_sign_of(node: Node, magnitude: SSAValue, x: SSAValue) -> SSAValue:
    return node.one("where", _has_sign_bit(node, x), node.one("neg", magnitude), magnitude)


@translates("stablehlo.cbrt")
def _cbrt(node: Node) -> Outputs:
    x = node.input(0)
    if node.dtype_of(0) in COMPLEX:
        return node.one("pow", x, 1 / 3)
    return _with_sign_of(node, node.one("pow", node.one("abs", x), 1 / 3), x)


@translates("stablehlo.round_nearest_afz")
def _round_away_from_zero(node: Node) -> Outputs:
    """Adding a half first would round the float just below it up."""
    magnitude = node.one("abs", node.input(0))
    whole = node.one("floor", magnitude)
    goes_up = node.one("greater_equal", node.one("sub", magnitude, whole), 0.5)
    return node.one(
        "mul", node.one("where", goes_up, node.one("add", whole, 1), whole), node.one("sign", node.input(0))
    )


@translates("stablehlo.is_finite")
def _is_finite(node: Node) -> Outputs:
    x = node.input(0)
    return node.one("logical_not", node.one("logical_or", node.one("isnan", x), node.one("isinf", x)))
