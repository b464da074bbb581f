"""Ops that fold axes away, or accumulate along one."""

import math
from collections.abc import Sequence
from typing import TypeAlias

from symshape.importers.kit import Outputs
from symshape.importers.torch.node import Node, Value
from symshape.importers.torch.promotion import accumulator
from symshape.importers.torch.schemas import aten

Dims: TypeAlias = int | Sequence[int] | None
"""None and an empty list mean every axis."""


def _axes(node: Node, x: Value, dim: Dims) -> list[int]:
    given = [dim] if isinstance(dim, int) else dim
    if not given or node.rank(x) == 0:
        return list(range(node.rank(x)))
    return [node.axis(x, axis) for axis in given]


def _reduce(node: Node, op: str, x: Value, axes: Sequence[int], keepdim: bool) -> Value:
    return node.one(f"reduce_{op}", x, axes, keepdims=bool(keepdim), empty_is_noop=True)


def _require_elements(node: Node, x: Value, axes: Sequence[int]) -> None:
    node.require_filled(node.one("gather", node.shape(x), axes), "an axis that is reduced to its extreme")


@aten("sum.default|dim_IntList", "prod.default|dim_int", "mean.default|dim", takes_complex=True)
def _sum(node: Node, x: Value, dim: Dims = None, keepdim: bool = False, dtype: str | None = None) -> Outputs:
    op = node.op_type.partition(".")[0]
    dtype = dtype or accumulator(node.dtype(x))
    if dtype == "bool":
        op = "any" if op == "sum" else "all"
    return _reduce(node, op, node.cast(x, dtype), _axes(node, x, dim), keepdim)


@aten("any.default|dim|dims", "all.default|dim|dims")
def _any(node: Node, x: Value, dim: Dims = None, keepdim: bool = False) -> Outputs:
    axes = [] if dim == [] else _axes(node, x, dim)
    result = _reduce(node, node.op_type[:3], node.cast(x, "bool"), axes, keepdim)
    return node.cast(result, "uint8") if node.dtype(x) == "uint8" else result


@aten("count_nonzero.default|dim_IntList")
def _count_nonzero(node: Node, x: Value, dim: Dims = None) -> Outputs:
    return _reduce(node, "sum", node.cast(node.cast(x, "bool"), "int64"), _axes(node, x, dim), False)


@aten("amax", "amin", "max", "min", "aminmax")
def _extreme(node: Node, x: Value, dim: Dims = None, keepdim: bool = False) -> list[Value]:
    axes = _axes(node, x, dim)
    _require_elements(node, x, axes)
    return [_reduce(node, op, x, axes, keepdim) for op in ("min", "max") if op in node.op_type]


@aten("argmax", "argmin")
def _position_of_extreme(node: Node, x: Value, dim: int | None = None, keepdim: bool = False) -> Value:
    op = "argmax" if "max" in node.op_type else "argmin"
    if dim is not None and node.rank(x):
        return node.one(op, x, axis=dim, keepdims=bool(keepdim))
    return node.one("reshape", node.one(op, node.one("flatten", x)), [1] * node.rank(x) if keepdim else [])


@aten("max.dim", "min.dim")
def _extreme_and_position(node: Node, x: Value, axis: int, keepdim: bool = False) -> Outputs:
    return *_extreme(node, x, axis, keepdim), _position_of_extreme(node, x, axis, keepdim)


@aten("logsumexp")
def _logsumexp(node: Node, x: Value, dim: Dims, keepdim: bool = False) -> Outputs:
    return _reduce(node, "log_sum_exp", node.promote(x, inexact=True)[0], _axes(node, x, dim), keepdim)


def moments(node: Node, x: Value, axes: Sequence[int], keepdim: bool, correction: float = 0) -> tuple[Value, Value]:
    """Return the variance and the mean."""
    deviations = node.one("sub", x, _reduce(node, "mean", x, axes, True))
    variance = _reduce(node, "mean", node.one("square", deviations), axes, keepdim)
    if correction:
        count = node.cast(node.one("reduce_prod", node.one("gather", node.shape(x), axes)), "float64")
        freedom = node.one("relu", node.one("sub", count, correction))
        variance = node.scaled(variance, node.one("div", count, freedom))
    return variance, _reduce(node, "mean", x, axes, keepdim)


@aten(*(f"{op}.default|dim|correction" for op in ("var", "std", "var_mean", "std_mean")))
def _variance(
    node: Node,
    x: Value,
    dim: Dims = None,
    unbiased: bool = True,
    correction: float | None = None,
    keepdim: bool = False,
) -> Outputs:
    variance, mean = moments(node, x, _axes(node, x, dim), keepdim, int(unbiased) if correction is None else correction)
    return node.one("sqrt", variance) if node.op_type.startswith("std") else variance, mean


def norm(node: Node, x: Value, order: float, axes: Sequence[int], keepdim: bool = False) -> Value:
    if order in (1, 2):
        return _reduce(node, f"l{order:.0f}", x, axes, keepdim)
    if order == 0:
        return _reduce(node, "sum", node.one("cast_like", node.one("not_equal", x, 0), x), axes, keepdim)
    if order < 0 or order == math.inf:
        _require_elements(node, x, axes)
    magnitudes = node.one("abs", x)
    if math.isinf(order):
        return _reduce(node, "max" if order > 0 else "min", magnitudes, axes, keepdim)
    return node.one("pow", _reduce(node, "sum", node.one("pow", magnitudes, order), axes, keepdim), 1 / order)


@aten("linalg_vector_norm", "linalg_norm")
def _vector_norm(
    node: Node, x: Value, ord: float | None = None, dim: Dims = None, keepdim: bool = False, dtype: str | None = None
) -> Outputs:
    axes = _axes(node, x, dim)
    if node.op_type == "linalg_norm.default" and ord is not None and len(axes) == 2:
        node.unknown("of a matrix")
    return norm(node, node.cast(x, dtype or node.dtype(x)), 2 if ord is None else ord, axes, keepdim)


@aten("cumsum", "cumprod")
def _accumulate(node: Node, x: Value, axis: int, dtype: str | None = None) -> Outputs:
    op = node.op_type.removesuffix(".default")
    return node.along_axis(x, lambda y: [node.one(op, node.cast(y, dtype or accumulator(node.dtype(x))), axis)])


@aten("logcumsumexp")
def _logcumsumexp(node: Node, x: Value, axis: int) -> Outputs:
    return node.along_axis(x, lambda y: [node.one("logcumsumexp", y, axis=axis)])
