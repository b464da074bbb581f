"""CHLO: special functions, and arithmetic that broadcasts as NumPy's does."""

from __future__ import annotations

import math
from dataclasses import replace

from xdsl.ir import SSAValue

from symshape.importers.mlir.node import TRANSLATORS, Node, Outputs, plain, shape_rule, translates
from symshape.ir import Context, Tensor

_BROADCASTING = (
    "add", "and", "atan2", "compare", "complex", "divide", "maximum", "minimum", "multiply", "or", "power", "remainder",
    "select", "shift_left", "shift_right_arithmetic", "shift_right_logical", "subtract", "xor",
)  # fmt: skip
_WINITZKI = 0.147
_NEWTON_STEPS = 4

for _name in (
    "acos",
    "acosh",
    "asin",
    "asinh",
    "atan",
    "atanh",
    "conj",
    "cosh",
    "erf",
    "lgamma",
    "sinh",
    "square",
    "tan",
):
    plain(f"chlo.{_name}", _name)
plain("chlo.digamma", "polygamma")


@translates("chlo.next_after")
def _next_after(node: Node) -> Outputs:
    return node.one("nextafter", *node.alike())


@translates("chlo.is_inf", "chlo.is_neg_inf", "chlo.is_pos_inf")
def _is_inf(node: Node) -> Outputs:
    return node.one("isinf", node.input(0), negative="pos" not in node.op_type, positive="neg" not in node.op_type)


@translates("chlo.constant_like")
def _constant_like(node: Node) -> Outputs:
    value = node.constant(node.attribute("value"), node.result_dtype())
    return node.one("expand", value, node.one("shape_of", node.input(0)))


@translates("chlo.erfc")
def _erfc(node: Node) -> Outputs:
    """From 4 on, where `1 - erf(x)` has lost its digits, a continued fraction has converged."""
    x = node.one("cast", node.input(0), to="float64")
    fraction = x
    for k in range(16, 0, -1):
        fraction = node.one("add", x, node.one("div", k / 2, fraction))
    tail = node.one("div", _bell(node, x), node.one("mul", fraction, 2))
    both = node.one("where", node.one("greater", x, 4), tail, node.one("sub", 1, node.one("erf", x)))
    return node.one("cast", both, to=node.result_dtype())


def _bell(node: Node, x: SSAValue) -> SSAValue:
    """The derivative of `erf`."""
    return node.one("mul", node.one("exp", node.one("neg", node.one("square", x))), 2 / math.sqrt(math.pi))


@translates("chlo.erf_inv")
def _erf_inv(node: Node) -> Outputs:
    """Newton's method, from Winitzki's approximation."""
    y = node.one("cast", node.input(0), to="float64")
    logarithm = node.one("log1p", node.one("neg", node.one("square", y)))
    middle = node.one("add", node.one("div", logarithm, 2), 2 / (math.pi * _WINITZKI))
    root = node.one("sqrt", node.one("sub", node.one("square", middle), node.one("div", logarithm, _WINITZKI)))
    x = guess = node.one("mul", node.one("sqrt", node.one("sub", root, middle)), node.one("sign", y))
    for _ in range(_NEWTON_STEPS):
        x = node.one("sub", x, node.one("div", node.one("sub", node.one("erf", x), y), _bell(node, x)))
    return node.one("cast", node.one("where", node.one("isinf", guess), guess, x), to=node.result_dtype())


@shape_rule("chlo.bessel_i1e", "chlo.polygamma", "chlo.zeta")
def _special_function(cx: Context, x: Tensor, y: Tensor | None = None) -> Tensor:
    return Tensor(cx.dtype(x, y), x.shape if y is None else cx.same_shape(x.shape, y.shape))


@translates(*(f"chlo.broadcast_{name}" for name in _BROADCASTING))
def _broadcasting(node: Node) -> Outputs:
    ranks = [node.rank_of(position) for position in range(len(node.inputs))]
    trailing = tuple(range(max(ranks) - min(ranks), max(ranks)))
    if node.integers("broadcast_dimensions", ()) not in ((), trailing):
        node.unknown("along other axes than the last")
    # Operands that are declared as scalars are not held to one shape, and `sym` ops broadcast.
    scalars = [replace(operand, type=operand.type._replace(sizes=())) for operand in node.op.operands]
    op = replace(node.op, name=node.op_type.replace("chlo.broadcast_", "stablehlo."), operands=scalars)
    translator = TRANSLATORS.find(op.name) or node.unknown()
    return translator(Node(node.translation, op, node.inputs))
