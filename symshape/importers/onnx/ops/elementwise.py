"""Arithmetic, comparisons, logic and casts."""

from functools import partial, reduce

import numpy as np
from xdsl.ir import SSAValue

from symshape.errors import InputError
from symshape.importers.onnx.node import Node, Outputs, plain, translates

for _op_type in (
    "Abs", "Acos", "Acosh", "Asin", "Asinh", "Atan", "Atanh", "Ceil", "Cos", "Cosh", "Erf", "Exp", "Floor", "IsNaN",
    "Log", "Neg", "Reciprocal", "Relu", "Round", "Sigmoid", "Sign", "Sin", "Sinh", "Sqrt", "Tan", "Tanh", "Where",
):  # fmt: skip
    plain(_op_type, _op_type.lower())
plain("Expm1", "expm1")
plain("Log1p", "log1p")
plain("Not", "logical_not")
plain("BitwiseNot", "bitwise_not")
plain("IsInf", "isinf", negative="detect_negative", positive="detect_positive")

_BINARY = {
    "Add": "add", "Sub": "sub", "Mul": "mul", "Div": "div", "Pow": "pow",
    "Equal": "equal", "Less": "less", "LessOrEqual": "less_equal", "Greater": "greater",
    "GreaterOrEqual": "greater_equal", "And": "logical_and", "Or": "logical_or", "Xor": "logical_xor",
    "BitwiseAnd": "bitwise_and", "BitwiseOr": "bitwise_or", "BitwiseXor": "bitwise_xor",
}  # fmt: skip
_FOLDS = {"Sum": "add", "Mean": "add", "Max": "maximum", "Min": "minimum"}
_LARGEST_FLOAT32 = float(np.finfo(np.float32).max)
_SHIFTS = {"LEFT": "shift_left", "RIGHT": "shift_right"}


@translates(*_BINARY, since=7)
def binary(node: Node) -> Outputs:
    return node.add(_BINARY[node.op_type], *node.inputs)


@translates(*_FOLDS)
def fold(node: Node) -> SSAValue:
    others = map(node.input, range(1, len(node.inputs)))
    result = reduce(partial(node.one, _FOLDS[node.op_type]), others, node.input(0))
    return node.one("div", result, len(node.inputs)) if node.op_type == "Mean" else result


@translates("Mod")
def mod(node: Node) -> SSAValue:
    return node.one("fmod" if node.flag("fmod") else "mod", *node.inputs)


@translates("BitShift")
def bit_shift(node: Node) -> SSAValue:
    if (direction := node.string("direction")) not in _SHIFTS:
        raise InputError(f"the direction must be LEFT or RIGHT, not {direction!r}")
    return node.one(_SHIFTS[direction], *node.inputs)


plain("Clip", "clip", since=11)


@translates("Clip")
def clip_by_attributes(node: Node) -> SSAValue:
    low, high = (None, None) if node.opset < 6 else (-_LARGEST_FLOAT32, _LARGEST_FLOAT32)
    return node.one("clip", node.input(0), node.number("min", low), node.number("max", high))


@translates("Cast", "CastLike", since=6)
def cast(node: Node) -> SSAValue:
    saturate = node.flag("saturate", True)
    rounding = node.string("round_mode", "up")
    if node.op_type == "CastLike":
        return node.one("cast_like", *node.inputs, saturate=saturate, rounding=rounding)
    return node.one("cast", *node.inputs, to=node.dtype("to"), saturate=saturate, rounding=rounding)
