"""Arithmetic, comparisons and activations."""

from __future__ import annotations

import math
from functools import reduce

from xdsl.ir import SSAValue

from symshape.importers.paddle.node import Node, Outputs, plain, translates

UNARY = {
    name: name
    for name in (
        "abs", "acos", "acosh", "asin", "asinh", "atan", "atanh", "bitwise_not", "ceil", "cos", "cosh", "erf", "exp",
        "expm1", "floor", "isinf", "isnan", "log", "log1p", "mish", "reciprocal", "relu", "rsqrt", "sigmoid", "sign",
        "silu", "sin", "sinh", "softsign", "sqrt", "square", "tan", "tanh",
    )
} | {"hardswish": "hard_swish", "swish": "silu"}  # fmt: skip
_BINARY = {
    name: name
    for name in (
        "add", "bitwise_and", "bitwise_or", "bitwise_xor", "equal", "greater_equal", "less_equal", "maximum", "minimum",
        "not_equal",
    )
} | {
    "subtract": "sub", "multiply": "mul", "divide": "div", "floor_divide": "floor_div", "remainder": "mod",
    "elementwise_pow": "pow", "greater_than": "greater", "less_than": "less", "bitwise_left_shift": "shift_left",
}  # fmt: skip
for _theirs, _ours in (UNARY | _BINARY).items():
    plain(_theirs, _ours)
plain("celu", "celu", "alpha")
plain("elu", "elu", "alpha")
plain("gelu", "gelu", "approximate")
plain("hardshrink", "shrink", "threshold")
plain("hardsigmoid", "hard_sigmoid", alpha="slope", beta="offset")
plain("leaky_relu", "leaky_relu", alpha="negative_slope")
plain("selu", "selu", "alpha", gamma="scale")
plain("softshrink", "shrink", "threshold", bias="threshold")
plain("where", "where")


@translates("assign", "assign_out", "share_data", "memcpy", "memcpy_d2h", "memcpy_h2d", "print")
def _copy(node: Node) -> Outputs:
    return node.input(0)


@translates("cast")
def _cast(node: Node) -> Outputs:
    return node.one("cast", node.input(0), to=node.string("dtype"))


@translates("logical_and", "logical_or", "logical_xor", "logical_not")
def _logical(node: Node) -> Outputs:
    return node.one(node.op_type, *(node.one("cast", node.input(at), to="bool") for at in range(len(node.inputs))))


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
    known = node.elements(1)
    return scaled(node, node.input(0), float(known[0]) if known else node.scalar(1, node.input(0)))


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
    x, y = node.input(0), node.input(1)
    keeps_x = node.one("greater_equal" if node.op_type == "fmax" else "less_equal", x, y)
    return node.one("where", node.one("logical_or", keeps_x, node.one("isnan", y)), x, y)


@translates("atan2")
def _atan2(node: Node) -> Outputs:
    y, x = node.input(0), node.input(1)
    half_turn = node.one("cast_like", node.constant(math.pi), y)
    turn = node.one("where", node.one("less", y, 0.0), node.one("neg", half_turn), half_turn)
    angle = node.one("atan", node.one("where", node.one("equal", y, 0.0), y, node.one("div", y, x)))
    return node.one("where", node.one("less", x, 0.0), node.one("add", angle, turn), angle)


@translates("isfinite")
def _isfinite(node: Node) -> Outputs:
    return node.one(
        "logical_not", node.one("logical_or", node.one("isnan", node.input(0)), node.one("isinf", node.input(0)))
    )


@translates("isclose", "allclose")
def _isclose(node: Node) -> Outputs:
    x, y = node.input(0), node.input(1)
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
    if not (decimals := node.integer("decimals", 0)):
        return node.one("round", node.input(0))
    return node.one("div", node.one("round", node.one("mul", node.input(0), 10.0**decimals)), 10.0**decimals)


@translates("trunc")
def _trunc(node: Node) -> Outputs:
    x = node.input(0)
    return node.one("where", node.one("less", x, 0.0), node.one("ceil", x), node.one("floor", x))


@translates("log2", "log10")
def _logarithm(node: Node) -> Outputs:
    return node.one("div", node.one("log", node.input(0)), math.log(int(node.op_type.removeprefix("log"))))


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
    inner, outer = node.number("scale_a"), node.number("scale_b")
    return node.one("mul", node.one("tanh", node.one("mul", node.input(0), inner)), outer)


@translates("prelu")
def _prelu(node: Node) -> Outputs:
    slope = node.input(1)
    if node.string("mode") == "all":
        slope = node.one("reshape", slope, [])
    elif node.string("mode") == "channel":
        slope = node.one("reshape", slope, [-1] + [1] * (0 if node.channels_last else node.rank_of(0) - 2))
    return node.one("prelu", node.input(0), slope)


@translates("rrelu")
def _rrelu(node: Node) -> Outputs:
    if not node.flag("is_test"):
        node.unknown("with random slopes")
    return node.one("leaky_relu", node.input(0), alpha=(node.number("lower") + node.number("upper")) / 2)


@translates("dropout")
def _dropout(node: Node) -> Outputs:
    x, upscales = node.input(0), node.string("mode") == "upscale_in_train"
    if not node.flag("is_test"):
        x = node.one("dropout", x, node.scalar(2, "float32"), node.constant(True, "bool"))
    return x if upscales else node.one("mul", x, node.one("sub", 1.0, node.scalar(2, x)))
