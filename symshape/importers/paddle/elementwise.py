"""Arithmetic, comparisons and activations."""

from __future__ import annotations

import math
from functools import reduce

from xdsl.ir import SSAValue

from symshape.importers.paddle.node import Node, Outputs, plain, translates
from symshape.ir.dtypes import BOOL, INTEGERS

_UNARY = {
    name: name
    for name in (
        "acos", "acosh", "asin", "asinh", "atan", "atanh", "bitwise_not", "ceil", "cos", "cosh", "erf", "floor",
        "isinf", "isnan", "mish", "reciprocal", "relu", "rsqrt", "sigmoid", "sign", "silu", "sin", "sinh", "softsign",
        "sqrt", "square", "tan", "tanh",
    )
} | {"hardswish": "hard_swish", "swish": "silu"}  # fmt: skip
_BINARY = {
    name: name
    for name in (
        "bitwise_and", "bitwise_or", "bitwise_xor", "equal", "greater_equal", "less_equal", "maximum", "minimum",
        "not_equal",
    )
} | {
    "subtract": "sub", "divide": "div", "floor_divide": "floor_div", "remainder": "mod",
    "elementwise_pow": "pow", "greater_than": "greater", "less_than": "less", "bitwise_left_shift": "shift_left",
}  # fmt: skip
for _theirs, _ours in (_UNARY | _BINARY).items():
    plain(_theirs, _ours)
plain("cast", "cast", to="dtype")
plain("celu", "celu", "alpha")
plain("elu", "elu", "alpha")
plain("gelu", "gelu", "approximate")
plain("hardshrink", "shrink", "threshold")
plain("hardsigmoid", "hard_sigmoid", alpha="slope", beta="offset")
plain("leaky_relu", "leaky_relu", alpha="negative_slope")
plain("selu", "selu", "alpha", gamma="scale")
plain("softshrink", "shrink", "threshold", bias="threshold")
plain("where", "where")


@translates("assign", "assign_out", "share_data", "memcpy", "memcpy_d2h", "memcpy_h2d", "print", "npu_identity")
@translates("enable_check_model_nan_inf", "disable_check_model_nan_inf")
def _copy(node: Node) -> Outputs:
    return node.input(0)


@translates("add")
def _add(node: Node) -> Outputs:
    return node.one("logical_or" if node.has_dtype(0, BOOL) else "add", *node.padded(2))


@translates("multiply")
def _multiply(node: Node) -> Outputs:
    return node.one("logical_and" if node.has_dtype(0, BOOL) else "mul", *node.padded(2))


@translates("logical_and", "logical_or", "logical_xor", "logical_not")
def _logical(node: Node) -> Outputs:
    truths = [node.one("cast", x, to="bool") for x in node.tensors()]
    return node.one(node.op_type, *truths)


def _as_float(node: Node) -> SSAValue:
    """These ops' kernels take integers. For the other real functions, Paddle saves a cast."""
    return node.one("cast", node.input(0), to="float32") if node.has_dtype(0, INTEGERS) else node.input(0)


@translates("exp", "expm1", "log", "log1p")
def _exponential(node: Node) -> Outputs:
    return node.one(node.op_type, _as_float(node))


@translates("log2", "log10")
def _logarithm(node: Node) -> Outputs:
    base = int(node.op_type.removeprefix("log"))
    return node.one("div", node.one("log", _as_float(node)), math.log(base))


def scaled(node: Node, x: SSAValue, factor: SSAValue | float) -> SSAValue:
    """`x * factor + bias` or `(x + bias) * factor`, as the attributes say, in the dtype of `x`."""
    bias = node.number("bias", 0.0)
    steps = [("mul", factor, 1.0), ("add", bias, 0.0)]
    for name, operand, neutral in steps if node.flag("bias_after_scale", True) else reversed(steps):
        if operand != neutral:
            x = node.one(name, x, operand)
    return x


@translates("scale")
def _scale(node: Node) -> Outputs:
    x = node.input(0)
    if node.has_dtype(0, BOOL):  # the factor and the bias become booleans too
        factor = node.scalar(1, "bool")
        bias = node.constant(node.number("bias", 0.0), "bool")
        if node.flag("bias_after_scale", True):
            return node.one("logical_or", node.one("logical_and", x, factor), bias)
        return node.one("logical_and", node.one("logical_or", x, bias), factor)
    known = node.elements(1)
    return scaled(node, x, float(known[0]) if known else node.scalar(1, x))


@translates("increment")
def _increment(node: Node) -> Outputs:
    return node.one("add", node.input(0), node.number("value"))


@translates("pow")
def _pow(node: Node) -> Outputs:
    return node.one("pow", node.input(0), node.number("y"))


@translates("add_n")
def _add_n(node: Node) -> Outputs:
    return reduce(lambda total, term: node.one("add", total, term), node.input_list(0))


@translates("masked_fill")
def _masked_fill(node: Node) -> Outputs:
    return node.one("where", node.input(1), node.one("cast_like", node.input(2), node.input(0)), node.input(0))


@translates("clip")
def _clip(node: Node) -> Outputs:
    return node.one("clip", node.input(0), node.scalar(1, node.input(0)), node.scalar(2, node.input(0)))


@translates("lerp")
def _lerp(node: Node) -> Outputs:
    return node.one("add", node.input(0), node.one("mul", node.input(2), node.one("sub", node.input(1), node.input(0))))


@translates("fmax", "fmin")
def _extreme_without_nan(node: Node) -> Outputs:
    x = node.input(0)
    y = node.input(1)
    keeps_x = node.one("greater_equal" if node.op_type == "fmax" else "less_equal", x, y)
    return node.one("where", node.one("logical_or", keeps_x, node.one("isnan", y)), x, y)


@translates("atan2")
def _atan2(node: Node) -> Outputs:
    y = node.input(0)
    x = node.input(1)
    if node.has_dtype(0, INTEGERS):
        y = node.one("cast", y, to="float64")
        x = node.one("cast", x, to="float64")
    return angle_of(node, y, x)


def angle_of(node: Node, y: SSAValue, x: SSAValue) -> SSAValue:
    """Take the angle of (|x|, |y|), and mirror it by the signs, which zeros have too."""
    rise = node.one("abs", y)
    run = node.one("abs", x)
    slope = node.one("where", node.one("equal", rise, run), node.one("sign", rise), node.one("div", rise, run))
    angle = node.one("atan", slope)
    angle = node.one("where", has_minus_sign(node, x), node.one("sub", math.pi, angle), angle)
    return node.one("where", has_minus_sign(node, y), node.one("neg", angle), angle)


def has_minus_sign(node: Node, x: SSAValue) -> SSAValue:
    return node.one("less", node.one("add", x, node.one("reciprocal", x)), 0.0)


@translates("isfinite")
def _isfinite(node: Node) -> Outputs:
    x = node.input(0)
    return node.one("logical_not", node.one("logical_or", node.one("isnan", x), node.one("isinf", x)))


@translates("isclose", "allclose")
def _isclose(node: Node) -> Outputs:
    x = node.input(0)
    y = node.input(1)
    slack = node.one("add", node.scalar(3, x), node.one("mul", node.scalar(2, x), node.one("abs", y)))
    near = node.one("less_equal", node.one("abs", node.one("sub", x, y)), slack)
    close = node.one("where", node.one("isinf", y), node.one("equal", x, y), near)
    if node.flag("equal_nan"):
        close = node.one("where", node.one("isnan", y), node.one("isnan", x), close)
    return node.one("reduce_all", close) if node.op_type == "allclose" else close


@translates("bitwise_right_shift")
def _shift_right(node: Node) -> Outputs:
    if not node.flag("is_arithmetic"):
        node.unknown("with a logical shift")
    return node.one("shift_right", node.input(0), node.input(1))


@translates("heaviside")
def _heaviside(node: Node) -> Outputs:
    step = node.one("cast_like", node.one("greater", node.input(0), 0.0), node.input(0))
    return node.one("where", node.one("equal", node.input(0), 0.0), node.input(1), step)


@translates("logit")
def _logit(node: Node) -> Outputs:
    margin = node.number("eps")
    chance = node.one("clip", node.input(0), margin, 1 - margin) if margin else node.input(0)
    return node.one("log", node.one("div", chance, node.one("sub", 1.0, chance)))


@translates("swiglu")
def _swiglu(node: Node) -> Outputs:
    halves = (node.input(0), node.input(1)) if node.has(1) else node.add("split", node.input(0), parts=2, axis=-1)
    return node.one("swiglu", *halves)


@translates("round")
def _round(node: Node) -> Outputs:
    """Paddle leaves integers as they are, even when asked for tens."""
    decimals = node.integer("decimals", 0)
    if not decimals or node.dtype_of(0) in INTEGERS:
        return node.one("round", node.input(0))
    return node.one("div", node.one("round", node.one("mul", node.input(0), 10.0**decimals)), 10.0**decimals)


@translates("trunc")
def _trunc(node: Node) -> Outputs:
    return truncated(node, node.input(0))


def truncated(node: Node, x: SSAValue) -> SSAValue:
    return node.one("where", node.one("less", x, 0.0), node.one("ceil", x), node.one("floor", x))


@translates("relu6")
def _relu6(node: Node) -> Outputs:
    return node.one("clip", node.input(0), 0.0, 6.0)


@translates("hardtanh")
def _hardtanh(node: Node) -> Outputs:
    return node.one("clip", node.input(0), node.number("t_min"), node.number("t_max"))


@translates("thresholded_relu")
def _thresholded_relu(node: Node) -> Outputs:
    above = node.one("greater", node.input(0), node.number("threshold"))
    return node.one("where", above, node.input(0), node.number("value", 0.0))


@translates("softplus")
def _softplus(node: Node) -> Outputs:
    beta = node.number("beta")
    sharpened = node.one("mul", node.input(0), beta)
    linear = node.one("greater", sharpened, node.number("threshold"))
    return node.one("where", linear, node.input(0), node.one("div", node.one("softplus", sharpened), beta))


@translates("logsigmoid")
def _logsigmoid(node: Node) -> Outputs:
    return node.one("neg", node.one("softplus", node.one("neg", node.input(0))))


@translates("tanh_shrink")
def _tanh_shrink(node: Node) -> Outputs:
    return node.one("sub", node.input(0), node.one("tanh", node.input(0)))


@translates("stanh")
def _stanh(node: Node) -> Outputs:
    squashed = node.one("tanh", node.one("mul", node.input(0), node.number("scale_a")))
    return node.one("mul", squashed, node.number("scale_b"))


@translates("prelu")
def _prelu(node: Node) -> Outputs:
    slope = node.input(1)
    if node.string("mode") == "all":
        slope = node.one("reshape", slope, [])
    elif node.string("mode") == "channel":
        slope = node.one("flatten", slope)
        if not node.channels_last:
            later_axes = node.filled_like(node.one("shape_of", node.input(0), start=2), 1)
            slope = node.one("reshape", slope, node.one("concat", [-1], later_axes))
    return node.one("prelu", node.input(0), slope)


@translates("rrelu")
def _rrelu(node: Node) -> Outputs:
    if not node.flag("is_test"):
        node.unknown("with random slopes")
    return node.one("leaky_relu", node.input(0), alpha=(node.number("lower") + node.number("upper")) / 2)


@translates("dropout")
def _dropout(node: Node) -> Outputs:
    x = node.input(0)
    if not node.flag("is_test"):
        x = node.one("dropout", x, node.scalar(2, "float32"), node.constant(True, "bool"))
    if node.string("mode") == "upscale_in_train":
        return x
    return node.one("mul", x, node.one("sub", 1.0, node.scalar(2, x)))
