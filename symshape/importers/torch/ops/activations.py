"""Activations, softmax and dropout."""

from symshape.importers.kit import Outputs
from symshape.importers.torch.node import Node, Number, Value
from symshape.importers.torch.schemas import aten

_PLAIN = {"silu": "silu", "mish": "mish", "selu": "selu", "hardswish": "hard_swish"}


@aten(*_PLAIN)
def _plain(node: Node, x: Value) -> Outputs:
    return node.one(_PLAIN[node.op_type.removesuffix(".default")], x)


@aten("hardsigmoid")
def _hardsigmoid(node: Node, x: Value) -> Outputs:
    return node.one("hard_sigmoid", x, alpha=1 / 6)


@aten("log_sigmoid")
def _log_sigmoid(node: Node, x: Value) -> Outputs:
    return node.one("neg", node.one("softplus", node.one("neg", x)))


@aten("gelu")
def _gelu(node: Node, x: Value, approximate: str = "none") -> Outputs:
    return node.one("gelu", x, approximate=approximate == "tanh")


@aten("leaky_relu")
def _leaky_relu(node: Node, x: Value, negative_slope: float = 0.01) -> Outputs:
    return node.one("leaky_relu", x, alpha=float(negative_slope))


@aten("elu")
def _elu(node: Node, x: Value, alpha: float = 1, scale: float = 1, input_scale: float = 1) -> Outputs:
    y = node.one("elu", node.scaled(x, input_scale), alpha=float(alpha))
    if input_scale != 1:
        y = node.one("where", node.one("greater", x, 0), x, y)
    return node.scaled(y, scale)


@aten("celu")
def _celu(node: Node, x: Value, alpha: float = 1) -> Outputs:
    return node.one("celu", x, alpha=float(alpha))


@aten("hardtanh")
def _hardtanh(node: Node, x: Value, min_val: Number = -1, max_val: Number = 1) -> Outputs:
    return node.one("clip", x, node.cast(min_val, node.dtype(x)), node.cast(max_val, node.dtype(x)))


@aten("relu6")
def _relu6(node: Node, x: Value) -> Outputs:
    return node.one("clip", x, 0, 6)


@aten("softplus")
def _softplus(node: Node, x: Value, beta: float = 1, threshold: float = 20) -> Outputs:
    scaled = node.scaled(x, beta)
    smooth = node.scaled(node.one("softplus", scaled), 1 / beta)
    return node.one("where", node.one("greater", scaled, threshold), x, smooth)


@aten("hardshrink", "softshrink")
def _shrink(node: Node, x: Value, lambd: float = 0.5) -> Outputs:
    return node.one("shrink", x, threshold=float(lambd), bias=float(lambd * (node.op_type == "softshrink.default")))


@aten("threshold")
def _threshold(node: Node, x: Value, threshold: Number, value: Number) -> Outputs:
    dtype = node.dtype(x)
    return node.one("where", node.one("less_equal", x, node.cast(threshold, dtype)), node.cast(value, dtype), x)


@aten("prelu")
def _prelu(node: Node, x: Value, weight: Value) -> Outputs:
    rank = node.rank(x)
    return node.one("prelu", x, node.one("reshape", weight, [-1] + [1] * (rank - 2) if rank > 1 else []))


@aten("glu")
def _glu(node: Node, x: Value, dim: int = -1) -> Outputs:
    value, gate = node.add("split", x, parts=2, axis=dim)
    return node.one("mul", value, node.one("sigmoid", gate))


@aten("softmax.int", "log_softmax.int")
def _softmax(node: Node, x: Value, axis: int, dtype: str | None = None) -> Outputs:
    op = "log_softmax" if "log" in node.op_type else "softmax"
    return node.along_axis(x, lambda y: [node.one(op, node.cast(y, dtype) if dtype else y, axis=axis)])


@aten("_softmax", "_log_softmax")
def _core_softmax(node: Node, x: Value, axis: int, half_to_float: bool) -> Outputs:
    return _softmax(node, x, axis, "float32" if half_to_float else None)


@aten("dropout", "feature_dropout", "alpha_dropout", "feature_alpha_dropout")
def _dropout(node: Node, x: Value, ratio: float, training: bool) -> Outputs:
    if not training or not ratio:
        node.viewed = x
        return x
    if node.op_type != "dropout.default":
        return node.uncomputed(node.shape(x), node.dtype(x))
    return drop(node, x, ratio)[0]


@aten("native_dropout")
def _native_dropout(node: Node, x: Value, ratio: float, training: bool | None) -> Outputs:
    return (x, node.full(node.shape(x), True, "bool")) if training is False else drop(node, x, ratio)


def drop(node: Node, x: Value, ratio: float) -> tuple[Value, Value]:
    """Return what dropout gives in training, and which elements it keeps."""
    is_kept = node.one("greater_equal", node.one("random_uniform_like", x, dtype="float32"), ratio)
    return node.one("where", is_kept, node.scaled(x, 1 / (1 - ratio) if ratio < 1 else 0), 0), is_kept
