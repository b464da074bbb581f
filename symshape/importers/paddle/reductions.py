"""Ops that fold, scan or order an axis."""

from __future__ import annotations

import math

from xdsl.ir import SSAValue

from symshape.importers.paddle.node import Node, Results, UntranslatableError, translates

_REDUCTIONS = {
    "all": "reduce_all", "amax": "reduce_max", "amin": "reduce_min", "any": "reduce_any", "max": "reduce_max",
    "logsumexp": "reduce_log_sum_exp", "mean": "reduce_mean", "mean_all": "reduce_mean", "min": "reduce_min",
    "frobenius_norm": "reduce_l2", "prod": "reduce_prod", "sum": "reduce_sum",
}  # fmt: skip


@translates(*_REDUCTIONS)
def _reduce(node: Node) -> Results:
    x = node[0]
    if node.name in ("all", "any"):
        x = node.emit("cast", x, to="bool")
    elif node.name == "sum" and (node.dtype or node.saved_type(0).dtype in ("bool", "int32")):
        x = node.emit("cast", x, to=node.dtype or "int64")
    axes = node.vector(1) if node.has(1) else node.integers("axis")
    everything = node.flag("reduce_all") or node.rank(0) == 0  # Paddle lets a scalar have the axes 0 and -1
    return node.emit(_REDUCTIONS[node.name], x, None if everything else axes, keepdims=node.flag("keepdim"))


def _norm(node: Node, x: SSAValue, order: float, axes: list[int]) -> SSAValue:
    keepdims, magnitudes = node.flag("keepdim"), node.emit("abs", x)
    if order in (1, 2):
        return node.emit(f"reduce_l{order:.0f}", x, axes, keepdims=keepdims)
    if math.isinf(order):
        return node.emit("reduce_max" if order > 0 else "reduce_min", magnitudes, axes, keepdims=keepdims)
    if order == 0:
        return node.emit("reduce_sum", node.emit("sign", magnitudes), axes, keepdims=keepdims)
    total = node.emit("reduce_sum", node.emit("pow", magnitudes, order), axes, keepdims=keepdims)
    return node.emit("pow", total, 1 / order)


@translates("p_norm")
def _p_norm(node: Node) -> Results:
    axes = [] if node.flag("asvector") else [node.attribute("axis", int)]
    return _norm(node, node[0], node.attribute("porder", float), axes)


@translates("dist")
def _dist(node: Node) -> Results:
    return _norm(node, node.emit("sub", node[0], node[1]), node.attribute("p", float), [])


@translates("equal_all")
def _equal_all(node: Node) -> Results:
    x, y = node[0], node[1]
    if node.rank(0) != node.rank(1):
        return node.constant(False, "bool")

    def all_equal(a: SSAValue, b: SSAValue) -> SSAValue:
        return node.emit("reduce_all", node.emit("equal", a, b))

    same_shape = all_equal(node.emit("shape_of", x), node.emit("shape_of", y))
    return node.builder.branch(same_shape, lambda: [all_equal(x, y)], lambda: [node.constant(False, "bool")])


@translates("argmax", "argmin")
def _arg_extreme(node: Node) -> Results:
    if node.flag("flatten") or node.rank(0) == 0:
        place = node.emit(node.name, node.emit("flatten", node[0]))
        place = node.emit("reshape", place, [1] * node.rank(0)) if node.flag("keepdims") else place
    else:
        place = node.emit(node.name, node[0], axis=node.axis(1), keepdims=node.flag("keepdims"))
    return node.emit("cast", place, to="int32") if node.dtype == "int32" else place


@translates("cumsum", "cumprod")
def _scan(node: Node) -> Results:
    x = node.emit("flatten", node[0]) if node.flag("flatten") else node[0]
    axis = node.scalar(1, "int64") if node.has(1) else node.attribute("dim", int)
    return node.emit(node.name, x, axis, exclusive=node.flag("exclusive"), reverse=node.flag("reverse"))


@translates("logcumsumexp")
def _logcumsumexp(node: Node) -> Results:
    if node.flag("exclusive") or node.flag("reverse"):
        raise UntranslatableError("exclusive or reverse")
    x = node.emit("flatten", node[0]) if node.flag("flatten") else node[0]
    return node.emit("logcumsumexp", x, axis=node.attribute("axis", int))


@translates("topk")
def _topk(node: Node) -> Results:
    return node.emit_all(
        "top_k", node[0], node.vector(1), axis=node.attribute("axis", int), largest=node.flag("largest")
    )


@translates("kthvalue")
def _kthvalue(node: Node) -> Results:
    axis, place = node.attribute("axis", int), node.attribute("k", int) - 1
    smallest = node.emit_all("top_k", node[0], [place + 1], axis=axis, largest=False)
    return [node.emit("gather", part, [place] if node.flag("keepdim") else place, axis=axis) for part in smallest]


@translates("argsort")
def _argsort(node: Node) -> Results:
    axis, descending = node.attribute("axis", int), node.flag("descending")
    order = node.emit("argsort", node[0], axis=axis, descending=descending)
    return [node.emit("gather_elements", node[0], order, axis=axis), order]


@translates("unique")
def _unique(node: Node) -> Results:
    distinct, *places = node.emit_all("unique", node[0], axis=next(iter(node.integers("axis")), None))
    return [distinct, *(node.emit("cast", place, to=node.dtype or "int64") for place in places)]
