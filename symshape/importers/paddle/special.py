"""Special functions, and the rarer kinds of arithmetic."""

from __future__ import annotations

from symshape.importers.paddle.elementwise import has_minus_sign, truncated
from symshape.importers.paddle.node import Node, Outputs, plain, shape_rule, translates
from symshape.ir import Context, Tensor
from symshape.ir.dtypes import FLOATS

plain("digamma", "polygamma")
plain("gammaln", "lgamma")
plain("i0", "bessel_i0")
plain("lgamma", "lgamma")
plain("nextafter", "nextafter")
plain("polygamma", "polygamma", order="n")
plain("rint", "round")


@shape_rule("erfinv", "i0e", "i1", "i1e")
def _of_each(cx: Context, x: Tensor) -> Tensor:
    return Tensor(cx.dtype(x, among=FLOATS), x.dims)


@shape_rule("gammaincc")
def _of_pairs(cx: Context, x: Tensor, y: Tensor) -> Tensor:
    return Tensor(cx.dtype(x, y, among=FLOATS), cx.broadcast(x.shape, y.shape))


@translates("copysign")
def _copysign(node: Node) -> Outputs:
    magnitude = node.one("abs", node.input(0))
    is_negative = has_minus_sign(node, node.one("cast", node.input(1), to="float64"))
    return node.one("where", is_negative, node.one("mul", magnitude, -1), magnitude)


@translates("trunc_divide")
def _trunc_divide(node: Node) -> Outputs:
    return truncated(node, node.one("div", node.input(0), node.input(1)))
