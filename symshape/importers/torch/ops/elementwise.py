"""Arithmetic, comparisons and logic, on operands that are promoted first."""

import math
from collections.abc import Callable
from functools import partial

import numpy as np

from symshape.importers.kit import Outputs
from symshape.importers.torch.node import Node, Number, Value
from symshape.importers.torch.ops.spectral import as_pairs
from symshape.importers.torch.promotion import REAL_PARTS
from symshape.importers.torch.schemas import aten
from symshape.ir import BUILT_IN
from symshape.ir.dtypes import INEXACT

_GREATEST_BFLOAT16 = 2.0**128 - 2.0**120

pointwise = partial(aten, pointwise=True)


def compute(node: Node, op: str, dtype: str, *operands: Number) -> Value:
    """Apply an arithmetic op in a dtype. ATen takes bools too, as 0 and 1."""
    if dtype != "bool":
        return node.one(op, *(node.cast(operand, dtype) for operand in operands))
    return node.one("cast", compute(node, op, "int8", *operands), to="bool")


def _declare(names: str, op: str, choose_dtype: Callable[..., str], *, takes_complex: bool = False) -> None:
    """Translate ops of one or two operands to a `sym` op, in the dtype that `choose_dtype(node, *operands)` gives."""
    register = pointwise(*names.split(), takes_complex=takes_complex)

    def apply(node: Node, *operands: Number) -> Value:
        dtype = choose_dtype(node, *operands)
        if op in _ON_BOOLS:
            return node.one(op, *(node.cast(operand, dtype) for operand in operands))
        return compute(node, op, dtype, *operands)

    def unary(node: Node, x: Value) -> Outputs:
        return apply(node, x)

    def binary(node: Node, x: Number, y: Number) -> Outputs:
        return apply(node, x, y)

    register(unary if len(BUILT_IN[op].operands) == 1 else binary)


_COMPARISONS = {
    "eq": "equal", "ne": "not_equal", "lt": "less", "le": "less_equal", "gt": "greater", "ge": "greater_equal",
}  # fmt: skip
_LOGIC = ("and", "or", "xor", "not")
_ON_BOOLS = {*_COMPARISONS.values(), *(f"{kind}_{word}" for kind in ("logical", "bitwise") for word in _LOGIC)}
_common = Node.common_dtype
_inexact = partial(Node.common_dtype, inexact=True)

for _name in ("expm1", "log1p", "rsqrt"):
    _declare(_name, _name, _inexact)
for _name in ("acos", "acosh", "asin", "asinh", "atan", "atanh"):
    _declare(f"{_name} arc{_name[1:]}", _name, _inexact)
for _name in ("cos", "cosh", "exp", "log", "reciprocal", "sin", "sinh", "sqrt", "tan", "tanh"):
    _declare(_name, _name, _inexact, takes_complex=True)
for _name in ("bitwise_not", "ceil", "floor", "maximum", "minimum", "relu", "round", "sign"):
    _declare(_name, _name, _common)
for _name, _op in _COMPARISONS.items():
    _declare(f"{_name}.Tensor|Scalar" if _op == "equal" else f"{_name}.Tensor|Scalar {_op}.Tensor|Scalar", _op, _common)
for _word in _LOGIC:
    _declare(f"logical_{_word}", f"logical_{_word}", lambda *_: "bool")
for _word in _LOGIC[:3]:
    _declare(f"bitwise_{_word}.Tensor|Scalar __{_word}__.Tensor|Scalar", f"bitwise_{_word}", _common)
_declare("erf special_erf", "erf", _inexact)
_declare("sigmoid special_expit", "sigmoid", _inexact)
_declare("sgn", "sign", _common)
_declare("neg negative", "neg", _common, takes_complex=True)
_declare("mul.Tensor|Scalar multiply.Tensor", "mul", _common, takes_complex=True)
_declare("div.Tensor|Scalar divide.Tensor true_divide.Tensor", "div", _inexact, takes_complex=True)
_declare("floor_divide", "floor_div", _common)
_declare("remainder.Tensor|Scalar", "mod", _common)
_declare("fmod.Tensor|Scalar", "fmod", _common)
_declare("pow.Tensor_Tensor|Tensor_Scalar|Scalar", "pow", _common)
_declare("max.other clamp_min.default|Tensor", "maximum", _common)
_declare("min.other clamp_max.default|Tensor", "minimum", _common)
_declare("bitwise_left_shift.Tensor __lshift__.Tensor|Scalar", "shift_left", _common)
_declare("bitwise_right_shift.Tensor __rshift__.Tensor|Scalar", "shift_right", _common)
_declare("square", "square", lambda node, x: node.common_dtype(x, 2))

_FORMULAS: dict[str, Callable[[Node, Value], Value]] = {
    "log2": lambda node, x: node.one("div", node.one("log", x), math.log(2)),
    "log10": lambda node, x: node.one("div", node.one("log", x), math.log(10)),
    "exp2": lambda node, x: node.one("pow", 2, x),
    "erfc": lambda node, x: node.one("sub", 1, node.one("erf", x)),
    "deg2rad": lambda node, x: node.one("mul", x, math.pi / 180),
    "rad2deg": lambda node, x: node.one("mul", x, 180 / math.pi),
    "frac": lambda node, x: node.one("sub", x, _truncated(node, x)),
    "isnan": lambda node, x: node.one("isnan", x),
    "isinf": lambda node, x: node.one("isinf", x),
    "isposinf": lambda node, x: node.one("isinf", x, negative=False),
    "isneginf": lambda node, x: node.one("isinf", x, positive=False),
    "isfinite": lambda node, x: node.one("less", node.one("abs", x), math.inf),
}
"""Functions of a float."""


@aten(*_FORMULAS)
def _formula(node: Node, x: Value) -> Outputs:
    return _FORMULAS[node.op_type.removesuffix(".default")](node, *node.promote(x, inexact=True))


@aten("erfinv", "lgamma", "digamma", "sinc", "i0", lowers=False)
def _special(node: Node, x: Value) -> Outputs:
    return node.uncomputed(node.shape(x), node.common_dtype(x, inexact=True))


@aten("abs", "absolute", takes_complex=True)
def _abs(node: Node, x: Value) -> Outputs:
    if node.dtype(x) in REAL_PARTS:
        return node.one("reduce_l2", as_pairs(node, x, node.dtype(x)), [-1])
    return node.one("abs", x)


def _truncated(node: Node, x: Value) -> Value:
    return node.one("where", node.one("less", x, 0), node.one("ceil", x), node.one("floor", x))


@aten("trunc")
def _trunc(node: Node, x: Value) -> Outputs:
    return _truncated(node, x)


@aten("round.decimals")
def _round_decimals(node: Node, x: Value, decimals: int) -> Outputs:
    scale, unscale = ("mul", "div") if decimals >= 0 else ("div", "mul")
    factor = 10.0 ** abs(decimals)
    return node.one(unscale, node.one("round", node.one(scale, x, factor)), factor)


@pointwise("add.Tensor|Scalar", "sub.Tensor|Scalar", "subtract.Tensor", "rsub.Tensor|Scalar", takes_complex=True)
def _add(node: Node, x: Number, y: Number, alpha: Number = 1) -> Outputs:
    dtype = node.common_dtype(x, y)
    if node.op_type.startswith("rsub"):
        x, y = y, x
    if alpha != 1:
        y = compute(node, "mul", dtype, y, alpha)
    return compute(node, "add" if node.op_type.startswith("add") else "sub", dtype, x, y)


@pointwise("div.Tensor_mode|Scalar_mode")
def _divide(node: Node, x: Number, y: Number, mode: str | None) -> Outputs:
    dtype = node.common_dtype(x, y, inexact=mode is None)
    quotient = compute(node, "floor_div" if mode == "floor" else "div", dtype, x, y)
    return _truncated(node, quotient) if mode == "trunc" and dtype in INEXACT else quotient


@pointwise("addcmul", "addcdiv")
def _add_product(node: Node, x: Value, a: Value, b: Value, value: Number = 1) -> Outputs:
    x, a, b = node.promote(x, a, b)
    return node.one("add", x, node.one(node.op_type[4:7], node.scaled(a, value), b))


@pointwise("lerp.Tensor|Scalar")
def _lerp(node: Node, start: Value, end: Value, weight: Number) -> Outputs:
    start, end, weight = node.promote(start, end, weight)
    return node.one("add", start, node.one("mul", weight, node.one("sub", end, start)))


@pointwise("atan2")
def _atan2(node: Node, y: Value, x: Value) -> Outputs:
    y, x = node.promote(y, x, inexact=True)

    def sign_of(z: Value) -> Value:
        """The reciprocal tells -0.0 from 0.0."""
        return node.one("sign", node.one("add", z, node.one("reciprocal", z)))

    # 0/0 and inf/inf have the angles of 0 and of 1.
    rise = node.one("abs", y)
    run = node.one("abs", x)
    slope = node.one("where", node.one("equal", rise, run), node.one("sign", rise), node.one("div", rise, run))
    angle = node.one("atan", slope)
    angle = node.one("where", node.one("less", sign_of(x), 0), node.one("sub", math.pi, angle), angle)
    return node.one("mul", angle, sign_of(y))


@pointwise("hypot")
def _hypot(node: Node, x: Value, y: Value) -> Outputs:
    return node.one("reduce_l2", node.one("stack", *node.add("broadcast_tensors", *node.promote(x, y))), [0])


@pointwise("logaddexp")
def _logaddexp(node: Node, x: Value, y: Value) -> Outputs:
    return node.one("reduce_log_sum_exp", node.one("stack", *node.add("broadcast_tensors", *node.promote(x, y))), [0])


@aten("logit")
def _logit(node: Node, x: Value, eps: float | None = None) -> Outputs:
    (x,) = node.promote(x, inexact=True)
    if eps is not None:
        x = node.one("clip", x, eps, 1 - eps)
    return node.one("log", node.one("div", x, node.one("sub", 1, x)))


@pointwise("clamp.default|Tensor", "clip.default|Tensor")
def _clamp(node: Node, x: Value, min: Number | None = None, max: Number | None = None) -> Outputs:
    dtype = node.common_dtype(x, min, max)
    for op, limit in (("maximum", min), ("minimum", max)):
        if limit is not None:
            x = compute(node, op, dtype, x, limit)
    return x


@aten("nan_to_num")
def _nan_to_num(
    node: Node, x: Value, nan: float | None = None, posinf: float | None = None, neginf: float | None = None
) -> Outputs:
    if (dtype := node.dtype(x)) not in INEXACT:
        return x
    greatest = _GREATEST_BFLOAT16 if dtype == "bfloat16" else float(np.finfo(dtype).max)
    y = node.one("where", node.one("isnan", x), nan or 0, x)
    y = node.one("where", node.one("isinf", x, negative=False), greatest if posinf is None else posinf, y)
    return node.one("where", node.one("isinf", x, positive=False), -greatest if neginf is None else neginf, y)


@aten("isclose")
def _isclose(
    node: Node, x: Value, y: Value, rtol: float = 1e-5, atol: float = 1e-8, equal_nan: bool = False
) -> Outputs:
    x, y = node.promote(x, y, inexact=True)
    error = node.one("abs", node.one("sub", x, y))
    allowed = node.one("add", node.one("mul", node.one("abs", y), rtol), atol)
    is_near = node.one("logical_and", node.one("less_equal", error, allowed), node.one("less", error, math.inf))
    is_close = node.one("logical_or", is_near, node.one("equal", x, y))
    if equal_nan:
        return node.one("logical_or", is_close, node.one("logical_and", node.one("isnan", x), node.one("isnan", y)))
    return is_close


@aten("where.self|Scalar|ScalarSelf|ScalarOther", takes_complex=True)
def _where(node: Node, condition: Value, x: Number, y: Number) -> Outputs:
    return node.one("where", node.cast(condition, "bool"), *node.promote(x, y))


@pointwise("masked_fill.Scalar|Tensor", takes_complex=True)
def _masked_fill(node: Node, x: Value, mask: Value, value: Number) -> Outputs:
    return node.one("where", mask, node.cast(value, node.dtype(x)), x)
