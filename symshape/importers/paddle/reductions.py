"""Ops that fold, scan or order an axis."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence

from xdsl.ir import SSAValue

from symshape.importers.paddle.node import Node, Outputs, translates
from symshape.ir.dtypes import BOOL, FLOATS

_REDUCTIONS = {
    "all": "reduce_all", "amax": "reduce_max", "amin": "reduce_min", "any": "reduce_any", "max": "reduce_max",
    "logsumexp": "reduce_log_sum_exp", "mean": "reduce_mean", "mean_all": "reduce_mean", "min": "reduce_min",
    "frobenius_norm": "reduce_l2", "nansum": "reduce_sum", "prod": "reduce_prod", "sum": "reduce_sum",
}  # fmt: skip


@translates(*_REDUCTIONS)
def _reduce(node: Node) -> Outputs:
    op = _REDUCTIONS[node.op_type]
    if op == "reduce_mean" and node.has_dtype(0, BOOL):  # the sum and the quotient are booleans too
        op = "reduce_any"
    keepdims = node.flag("keep_dim" if node.op_type == "frobenius_norm" else "keepdim")
    x = _in_result_dtype(node)
    axes = node.vector(1) if node.has(1) else node.integer_list("axis")
    has_no_axes = node.elements(1) == [] if node.has(1) else not axes
    if node.flag("reduce_all") or has_no_axes:
        return node.one(op, x, keepdims=keepdims)
    return node.along_axis(lambda x: node.add(op, x, axes, keepdims=keepdims), x)


def _in_result_dtype(node: Node) -> SSAValue:
    x = node.input(0)
    if node.op_type in ("all", "any"):
        return node.one("cast", x, to="bool")
    if node.op_type == "nansum" and node.has_dtype(0, FLOATS):
        x = node.one("where", node.one("isnan", x), 0, x)
    if node.op_type in ("sum", "nansum") and (node.dtype() or node.dtype_of(0) in ("bool", "int32")):
        return node.one("cast", x, to=node.dtype() or "int64")
    return x


def norm(node: Node, x: SSAValue, order: float, axes: list[int], keepdims: bool = False) -> SSAValue:
    if order in (1, 2):
        return node.one(f"reduce_l{order:.0f}", x, axes, keepdims=keepdims)
    magnitudes = node.one("abs", x)
    if math.isinf(order):
        return node.one("reduce_max" if order > 0 else "reduce_min", magnitudes, axes, keepdims=keepdims)
    if order == 0:
        return node.one("reduce_sum", node.one("sign", magnitudes), axes, keepdims=keepdims)
    total = node.one("reduce_sum", node.one("pow", magnitudes, order), axes, keepdims=keepdims)
    return node.one("pow", total, 1 / order)


@translates("p_norm")
def _p_norm(node: Node) -> Outputs:
    axes = [] if node.flag("asvector") else [node.integer("axis")]
    return node.along_axis(lambda x: [norm(node, x, node.number("porder"), axes, node.flag("keepdim"))])


@translates("dist")
def _dist(node: Node) -> Outputs:
    return norm(node, node.one("sub", node.input(0), node.input(1)), node.number("p"), [])


@translates("equal_all")
def _equal_all(node: Node) -> Outputs:
    x = node.input(0)
    y = node.input(1)
    if node.rank_of(0) != node.rank_of(1):
        return node.constant(False, "bool")

    def all_equal(a: SSAValue, b: SSAValue) -> SSAValue:
        return node.one("reduce_all", node.one("equal", a, b))

    same_shape = all_equal(node.one("shape_of", x), node.one("shape_of", y))
    return node.emitter.branch(same_shape, lambda: [all_equal(x, y)], lambda: [node.constant(False, "bool")])


@translates("argmax", "argmin")
def _arg_extreme(node: Node) -> Outputs:
    keepdims = node.flag("keepdims")
    if node.flag("flatten"):
        place = node.one(node.op_type, node.one("flatten", node.input(0)))
        if keepdims:
            place = node.one("reshape", place, node.filled_like(node.one("shape_of", node.input(0)), 1))
    else:
        (place,) = node.along_axis(lambda x: node.add(node.op_type, x, axis=node.axis(1), keepdims=keepdims))
    return node.one("cast", place, to="int32") if node.dtype() == "int32" else place


def _scanned(node: Node, scan: Callable[[SSAValue], Sequence[SSAValue]]) -> Outputs:
    if node.flag("flatten"):
        return scan(node.one("flatten", node.input(0)))
    return node.along_axis(scan)


@translates("cumsum", "cumprod")
def _scan(node: Node) -> Outputs:
    axis = node.scalar(1, "int64") if node.has(1) else node.integer("dim")
    options = {name: node.flag(name) for name in ("exclusive", "reverse")}
    return _scanned(node, lambda x: node.add(node.op_type, x, axis, **options))


@translates("logcumsumexp")
def _logcumsumexp(node: Node) -> Outputs:
    if node.flag("exclusive") or node.flag("reverse"):
        node.unknown("with exclusive or reverse")
    return _scanned(node, lambda x: node.add("logcumsumexp", x, axis=node.integer("axis")))


@translates("topk")
def _topk(node: Node) -> Outputs:
    axis = node.integer("axis")
    return node.along_axis(lambda x: node.add("top_k", x, node.vector(1), axis=axis, largest=node.flag("largest")))


@translates("kthvalue")
def _kthvalue(node: Node) -> Outputs:
    axis = node.integer("axis")
    k = node.integer("k")
    last = [k - 1] if node.flag("keepdim") else k - 1

    def kth(x: SSAValue) -> list[SSAValue]:
        smallest = node.add("top_k", x, [k], axis=axis, largest=False)
        return [node.one("gather", part, last, axis=axis) for part in smallest]

    return node.along_axis(kth)


@translates("argsort")
def _argsort(node: Node) -> Outputs:
    axis = node.integer("axis")

    def sort(x: SSAValue) -> list[SSAValue]:
        order = node.one("argsort", x, axis=axis, descending=node.flag("descending"))
        return [node.one("gather_elements", x, order, axis=axis), order]

    return node.along_axis(sort)


@translates("unique")
def _unique(node: Node) -> Outputs:
    axes = node.integer_list("axis")
    distinct, *places = node.add("unique", node.input(0), axis=axes[0] if axes else None)
    return [distinct, *(node.one("cast", place, to=node.dtype() or "int64") for place in places)]
