"""The `math` and `complex` dialects."""

from __future__ import annotations

import math

from xdsl.ir import SSAValue

from symshape.importers.mlir.node import Node, Outputs
from symshape.importers.mlir.ops.upstream.elementwise import as_integer, elementwise, own_name, same_as, width

_SAME = """acos acosh asin asinh atan atanh ceil cos cosh erf exp expm1 floor isinf isnan log log1p rsqrt sin sinh sqrt
    tan tanh"""
_RENAMED = {"absf": "abs", "absi": "abs", "powf": "pow", "ipowi": "pow", "roundeven": "round"}
_COMPLEX = {"create": "to_complex", "re": "real", "im": "imag", "eq": "equal", "neq": "not_equal"}

same_as("math", {name: name for name in _SAME.split()} | _RENAMED)
same_as("complex", {name: name for name in ["add", "conj", "div", "exp", "log", "mul", "neg", "sub"]} | _COMPLEX)


@elementwise("complex.abs")
def _modulus(node: Node, x: SSAValue) -> Outputs:
    squares = [node.one("square", node.one("cast", node.one(part, x), to="float64")) for part in ("real", "imag")]
    return node.one("cast", node.one("sqrt", node.one("add", *squares)), to=node.result_dtype())


@elementwise("math.exp2")
def _exp2(node: Node, x: SSAValue) -> Outputs:
    return node.one("pow", node.constant_like(2.0, x), x)


@elementwise("math.log2", "math.log10")
def _logarithm(node: Node, x: SSAValue) -> Outputs:
    base = int(own_name(node).removeprefix("log"))
    wide = node.one("log", node.one("cast", x, to="float64"))
    return node.one("cast_like", node.one("div", wide, math.log(base)), x)


@elementwise("math.erfc")
def _erfc(node: Node, x: SSAValue) -> Outputs:
    wide = node.one("erf", node.one("cast", x, to="float64"))
    return node.one("cast_like", node.one("sub", 1.0, wide), x)


@elementwise("math.fpowi")
def _integer_power(node: Node, x: SSAValue, y: SSAValue) -> Outputs:
    return node.one("pow", x, node.one("cast_like", y, x))


@elementwise("math.fma")
def _fma(node: Node, x: SSAValue, y: SSAValue, z: SSAValue) -> Outputs:
    return node.one("add", node.one("mul", x, y), z)


@elementwise("math.sincos")
def _sincos(node: Node, x: SSAValue) -> Outputs:
    return node.one("sin", x), node.one("cos", x)


@elementwise("math.isfinite")
def _is_finite(node: Node, x: SSAValue) -> Outputs:
    return node.one("less", node.one("abs", x), math.inf)


def _has_sign(node: Node, x: SSAValue) -> SSAValue:
    """The reciprocal tells -0 from 0."""
    return node.one("less", node.one("add", x, node.one("reciprocal", x)), 0.0)


def _signed_like(node: Node, magnitude: SSAValue, x: SSAValue) -> SSAValue:
    return node.one("where", _has_sign(node, x), node.one("neg", magnitude), magnitude)


@elementwise("math.copysign")
def _copysign(node: Node, x: SSAValue, y: SSAValue) -> Outputs:
    return _signed_like(node, node.one("abs", x), y)


@elementwise("math.cbrt")
def _cube_root(node: Node, x: SSAValue) -> Outputs:
    return _signed_like(node, node.one("pow", node.one("abs", x), node.constant_like(1 / 3, x)), x)


@elementwise("math.trunc")
def _trunc(node: Node, x: SSAValue) -> SSAValue:
    return node.one("where", node.one("less", x, 0.0), node.one("ceil", x), node.one("floor", x))


@elementwise("math.round")
def _round_away(node: Node, x: SSAValue) -> Outputs:
    magnitude = node.one("abs", x)
    whole = node.one("floor", magnitude)
    carry = node.one("greater_equal", node.one("sub", magnitude, whole), 0.5)
    return _signed_like(node, node.one("add", whole, node.one("cast_like", carry, x)), x)


@elementwise("math.atan2")
def _atan2(node: Node, y: SSAValue, x: SSAValue) -> Outputs:
    height = node.one("abs", y)
    base = node.one("abs", x)
    on_diagonal = node.one("sign", height)  # where the quotient would be 0 / 0 or inf / inf
    slope = node.one("where", node.one("equal", height, base), on_diagonal, node.one("div", height, base))
    acute = node.one("atan", slope)
    return _signed_like(node, node.one("where", _has_sign(node, x), node.one("sub", math.pi, acute), acute), y)


@elementwise("math.ctlz", "math.cttz", "math.ctpop", "tosa.clz")
def _count_bits(node: Node, x: SSAValue) -> Outputs:
    """There are as many leading zeros as shifts to the right that leave nothing, and trailing ones likewise."""
    bits = node.one("unsqueeze", as_integer(node, 0, signed=False), [-1])
    shifts = node.constant_like(list(range(width(node.dtype_of(0)))), bits)
    shifted = node.one("shift_left" if own_name(node) == "cttz" else "shift_right", bits, shifts)
    marks = node.one("bitwise_and", shifted, 1) if own_name(node) == "ctpop" else node.one("equal", shifted, 0)
    count = node.one("reduce_sum", node.one("cast", marks, to="int32"), [-1], keepdims=False)
    return node.one("cast_like", count, x)
