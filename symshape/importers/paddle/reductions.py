"""Ops that fold, scan or order an axis."""

from __future__ import annotations

import math

from xdsl.ir import SSAValue

from symshape.importers.paddle.node import Node, Outputs, translates

_REDUCTIONS = {
    "all": "reduce_all", "amax": "reduce_max", "amin": "reduce_min", "any": "reduce_any", "max": "reduce_max",
    "logsumexp": "reduce_log_sum_exp", "mean": "reduce_mean", "mean_all": "reduce_mean", "min": "reduce_min",
    "frobenius_norm": "reduce_l2", "prod": "reduce_prod", "sum": "reduce_sum",
}  # fmt: skip


@translates(*_REDUCTIONS)
def _reduce(node: Node) -> Outputs:
    x = node.input(0)
    if node.op_type in ("all", "any"):
        x = node.one("cast", x, to="bool")
    elif node.op_type == "sum" and (node.dtype() or node.dtype_of(0) in ("bool", "int32")):
        x = node.one("cast", x, to=node.dtype() or "int64")
    axes = node.vector(1) if node.has(1) else node.integer_list("axis")
    everything = node.flag("reduce_all") or node.rank_of(0) == 0  # Paddle lets a scalar have the axes 0 and -1
    return node.one(_REDUCTIONS[node.op_type], x, None if everything else axes, keepdims=node.flag("keepdim"))


def _norm(node: Node, x: SSAValue, order: float, axes: list[int]) -> SSAValue:
    keepdims, magnitudes = node.flag("keepdim"), node.one("abs", x)
    if order in (1, 2):
        return node.one(f"reduce_l{order:.0f}", x, axes, keepdims=keepdims)
    if math.isinf(order):
        return node.one("reduce_max" if order > 0 else "reduce_min", magnitudes, axes, keepdims=keepdims)
    if order == 0:
        return node.one("reduce_sum", node.one("sign", magnitudes), axes, keepdims=keepdims)
    total = node.one("reduce_sum", node.one("pow", magnitudes, order), axes, keepdims=keepdims)
    return node.one("pow", total, 1 / order)


@translates("p_norm")
def _p_norm(node: Node) -> Outputs:
    axes = [] if node.flag("asvector") else [node.integer("axis")]
    return _norm(node, node.input(0), node.number("porder"), axes)


@translates("dist")
def _dist(node: Node) -> Outputs:
    return _norm(node, node.one("sub", node.input(0), node.input(1)), node.number("p"), [])


@translates("equal_all")
def _equal_all(node: Node) -> Outputs:
    x, y = node.input(0), node.input(1)
    if node.rank_of(0) != node.rank_of(1):
        return node.constant(False, "bool")

    def all_equal(a: SSAValue, b: SSAValue) -> SSAValue:
        return node.one("reduce_all", node.one("equal", a, b))

    same_shape = all_equal(node.one("shape_of", x), node.one("shape_of", y))
    return node.emitter.branch(same_shape, lambda: [all_equal(x, y)], lambda: [node.constant(False, "bool")])


@translates("argmax", "argmin")
def _arg_extreme(node: Node) -> Outputs:
    if node.flag("flatten") or node.rank_of(0) == 0:
        place = node.one(node.op_type, node.one("flatten", node.input(0)))
        place = node.one("reshape", place, [1] * node.rank_of(0)) if node.flag("keepdims") else place
    else:
        place = node.one(node.op_type, node.input(0), axis=node.axis(1), keepdims=node.flag("keepdims"))
    return node.one("cast", place, to="int32") if node.dtype() == "int32" else place


@translates("cumsum", "cumprod")
def _scan(node: Node) -> Outputs:
    x = node.one("flatten", node.input(0)) if node.flag("flatten") else node.input(0)
    axis = node.scalar(1, "int64") if node.has(1) else node.integer("dim")
    return node.one(node.op_type, x, axis, exclusive=node.flag("exclusive"), reverse=node.flag("reverse"))


@translates("logcumsumexp")
def _logcumsumexp(node: Node) -> Outputs:
    if node.flag("exclusive") or node.flag("reverse"):
        node.unknown("with exclusive or reverse")
    x = node.one("flatten", node.input(0)) if node.flag("flatten") else node.input(0)
    return node.one("logcumsumexp", x, axis=node.integer("axis"))


@translates("topk")
def _topk(node: Node) -> Outputs:
    return node.add("top_k", node.input(0), node.vector(1), axis=node.integer("axis"), largest=node.flag("largest"))


@translates("kthvalue")
def _kthvalue(node: Node) -> Outputs:
    axis, place = node.integer("axis"), node.integer("k") - 1
    smallest = node.add("top_k", node.input(0), [place + 1], axis=axis, largest=False)
    return [node.one("gather", part, [place] if node.flag("keepdim") else place, axis=axis) for part in smallest]


@translates("argsort")
def _argsort(node: Node) -> Outputs:
    axis, descending = node.integer("axis"), node.flag("descending")
    order = node.one("argsort", node.input(0), axis=axis, descending=descending)
    return [node.one("gather_elements", node.input(0), order, axis=axis), order]


@translates("unique")
def _unique(node: Node) -> Outputs:
    distinct, *places = node.add("unique", node.input(0), axis=next(iter(node.integer_list("axis")), None))
    return [distinct, *(node.one("cast", place, to=node.dtype() or "int64") for place in places)]
