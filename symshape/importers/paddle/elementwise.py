"""Arithmetic, comparisons and activations."""

from __future__ import annotations

import math
from functools import reduce

from xdsl.ir import SSAValue

from symshape.importers.paddle.node import Node, Results, UntranslatableError, translates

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
_WITH_SETTINGS = {
    "celu": ("celu", {"alpha": "alpha"}),
    "elu": ("elu", {"alpha": "alpha"}),
    "hardshrink": ("shrink", {"threshold": "threshold"}),
    "hardsigmoid": ("hard_sigmoid", {"alpha": "slope", "beta": "offset"}),
    "leaky_relu": ("leaky_relu", {"alpha": "negative_slope"}),
    "selu": ("selu", {"alpha": "alpha", "gamma": "scale"}),
    "softshrink": ("shrink", {"threshold": "threshold", "bias": "threshold"}),
}
"""Our op, and the Paddle attribute behind each of its own."""


@translates(*UNARY)
def _unary(node: Node) -> Results:
    return node.emit(UNARY[node.name], node[0])


@translates(*_BINARY)
def _binary(node: Node) -> Results:
    return node.emit(_BINARY[node.name], node[0], node[1])


@translates(*_WITH_SETTINGS)
def _with_settings(node: Node) -> Results:
    name, sources = _WITH_SETTINGS[node.name]
    return node.emit(name, node[0], **{ours: node.attribute(theirs, float) for ours, theirs in sources.items()})


@translates("assign", "assign_out", "share_data", "memcpy", "memcpy_d2h", "memcpy_h2d", "print")
def _copy(node: Node) -> Results:
    return node[0]


@translates("cast")
def _cast(node: Node) -> Results:
    return node.emit("cast", node[0], to=node.attribute("dtype", str))


@translates("logical_and", "logical_or", "logical_xor", "logical_not")
def _logical(node: Node) -> Results:
    return node.emit(node.name, *(node.emit("cast", node[at], to="bool") for at in range(len(node.op.operands))))


def scaled(node: Node, x: SSAValue, factor: SSAValue | float) -> SSAValue:
    """`x * factor + bias` or `(x + bias) * factor`, as the attributes say, in the dtype of `x`."""
    bias = node.attribute("bias", float, 0.0)
    steps = [("mul", factor, 1.0), ("add", bias, 0.0)]
    for name, operand, neutral in steps if node.attribute("bias_after_scale", bool, True) else reversed(steps):
        if operand != neutral:
            x = node.emit(name, x, operand)
    return x


@translates("scale")
def _scale(node: Node) -> Results:
    known = node.known(1)
    return scaled(node, node[0], float(known[0]) if known else node.scalar(1, node[0]))


@translates("increment")
def _increment(node: Node) -> Results:
    return node.emit("add", node[0], node.attribute("value", float))


@translates("pow")
def _pow(node: Node) -> Results:
    return node.emit("pow", node[0], node.attribute("y", float))


@translates("add_n")
def _add_n(node: Node) -> Results:
    return reduce(lambda total, term: node.emit("add", total, term), node.tensors(0))


@translates("where")
def _where(node: Node) -> Results:
    return node.emit("where", node[0], node[1], node[2])


@translates("masked_fill")
def _masked_fill(node: Node) -> Results:
    return node.emit("where", node[1], node.emit("cast_like", node[2], node[0]), node[0])


@translates("clip")
def _clip(node: Node) -> Results:
    return node.emit("clip", node[0], node.scalar(1, node[0]), node.scalar(2, node[0]))


@translates("lerp")
def _lerp(node: Node) -> Results:
    return node.emit("add", node[0], node.emit("mul", node[2], node.emit("sub", node[1], node[0])))


@translates("fmax", "fmin")
def _extreme_without_nan(node: Node) -> Results:
    x, y = node[0], node[1]
    keeps_x = node.emit("greater_equal" if node.name == "fmax" else "less_equal", x, y)
    return node.emit("where", node.emit("logical_or", keeps_x, node.emit("isnan", y)), x, y)


@translates("atan2")
def _atan2(node: Node) -> Results:
    y, x = node[0], node[1]
    half_turn = node.emit("cast_like", node.number(math.pi), y)
    turn = node.emit("where", node.emit("less", y, 0.0), node.emit("neg", half_turn), half_turn)
    angle = node.emit("atan", node.emit("where", node.emit("equal", y, 0.0), y, node.emit("div", y, x)))
    return node.emit("where", node.emit("less", x, 0.0), node.emit("add", angle, turn), angle)


@translates("isfinite")
def _isfinite(node: Node) -> Results:
    return node.emit("logical_not", node.emit("logical_or", node.emit("isnan", node[0]), node.emit("isinf", node[0])))


@translates("isclose", "allclose")
def _isclose(node: Node) -> Results:
    x, y = node[0], node[1]
    slack = node.emit("add", node.scalar(3, x), node.emit("mul", node.scalar(2, x), node.emit("abs", y)))
    near = node.emit("less_equal", node.emit("abs", node.emit("sub", x, y)), slack)
    close = node.emit("where", node.emit("isinf", y), node.emit("equal", x, y), near)
    if node.flag("equal_nan"):
        close = node.emit("where", node.emit("isnan", y), node.emit("isnan", x), close)
    return node.emit("reduce_all", close) if node.name == "allclose" else close


@translates("bitwise_right_shift")
def _shift_right(node: Node) -> Results:
    if not node.flag("is_arithmetic"):
        raise UntranslatableError("a logical shift")
    return node.emit("shift_right", node[0], node[1])


@translates("heaviside")
def _heaviside(node: Node) -> Results:
    step = node.emit("cast_like", node.emit("greater", node[0], 0.0), node[0])
    return node.emit("where", node.emit("equal", node[0], 0.0), node[1], step)


@translates("logit")
def _logit(node: Node) -> Results:
    margin = node.attribute("eps", float)
    chance = node.emit("clip", node[0], margin, 1 - margin) if margin else node[0]
    return node.emit("log", node.emit("div", chance, node.emit("sub", 1.0, chance)))


@translates("swiglu")
def _swiglu(node: Node) -> Results:
    halves = (node[0], node[1]) if node.has(1) else node.emit_all("split", node[0], parts=2, axis=-1)
    return node.emit("swiglu", *halves)


@translates("round")
def _round(node: Node) -> Results:
    if not (decimals := node.attribute("decimals", int, 0)):
        return node.emit("round", node[0])
    return node.emit("div", node.emit("round", node.emit("mul", node[0], 10.0**decimals)), 10.0**decimals)


@translates("trunc")
def _trunc(node: Node) -> Results:
    x = node[0]
    return node.emit("where", node.emit("less", x, 0.0), node.emit("ceil", x), node.emit("floor", x))


@translates("log2", "log10")
def _logarithm(node: Node) -> Results:
    return node.emit("div", node.emit("log", node[0]), math.log(int(node.name.removeprefix("log"))))


@translates("gelu")
def _gelu(node: Node) -> Results:
    return node.emit("gelu", node[0], approximate=node.flag("approximate"))


@translates("relu6")
def _relu6(node: Node) -> Results:
    return node.emit("clip", node[0], 0.0, 6.0)


@translates("hardtanh")
def _hardtanh(node: Node) -> Results:
    return node.emit("clip", node[0], node.attribute("t_min", float), node.attribute("t_max", float))


@translates("thresholded_relu")
def _thresholded_relu(node: Node) -> Results:
    above = node.emit("greater", node[0], node.attribute("threshold", float))
    return node.emit("where", above, node[0], node.attribute("value", float, 0.0))


@translates("softplus")
def _softplus(node: Node) -> Results:
    beta = node.attribute("beta", float)
    sharpened = node.emit("mul", node[0], beta)
    linear = node.emit("greater", sharpened, node.attribute("threshold", float))
    return node.emit("where", linear, node[0], node.emit("div", node.emit("softplus", sharpened), beta))


@translates("logsigmoid")
def _logsigmoid(node: Node) -> Results:
    return node.emit("neg", node.emit("softplus", node.emit("neg", node[0])))


@translates("tanh_shrink")
def _tanh_shrink(node: Node) -> Results:
    return node.emit("sub", node[0], node.emit("tanh", node[0]))


@translates("stanh")
def _stanh(node: Node) -> Results:
    inner, outer = node.attribute("scale_a", float), node.attribute("scale_b", float)
    return node.emit("mul", node.emit("tanh", node.emit("mul", node[0], inner)), outer)


@translates("prelu")
def _prelu(node: Node) -> Results:
    slope = node[1]
    if node.attribute("mode", str) == "all":
        slope = node.emit("reshape", slope, [])
    elif node.attribute("mode", str) == "channel":
        slope = node.emit("reshape", slope, [-1] + [1] * (0 if node.channels_last else node.rank(0) - 2))
    return node.emit("prelu", node[0], slope)


@translates("rrelu")
def _rrelu(node: Node) -> Results:
    if not node.flag("is_test"):
        raise UntranslatableError("random slopes")
    return node.emit("leaky_relu", node[0], alpha=(node.attribute("lower", float) + node.attribute("upper", float)) / 2)


@translates("dropout")
def _dropout(node: Node) -> Results:
    x, upscales = node[0], node.attribute("mode", str) == "upscale_in_train"
    if not node.flag("is_test"):
        x = node.emit("dropout", x, node.scalar(2, "float32"), node.constant(True, "bool"))
    return x if upscales else node.emit("mul", x, node.emit("sub", 1.0, node.scalar(2, x)))
