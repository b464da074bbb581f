"""The `linalg` dialect. An op's indexing maps say all that it demands, so one rule serves `generic` and named ops."""

from __future__ import annotations

import operator
from collections.abc import Callable, Mapping

from xdsl.dialects.linalg.abstract_ops import LinalgStructuredOperation
from xdsl.ir import Operation
from xdsl.ir.affine import AffineBinaryOpExpr, AffineBinaryOpKind, AffineConstantExpr, AffineDimExpr, AffineExpr

from symshape.dims import Dim, any_of, ceildiv, eq, lt
from symshape.inference.dialects.declared import attribute_of
from symshape.inference.dialects.registry import infers
from symshape.ir import Context, Shape, Tensor, UnresolvedError
from symshape.ir.provenance import full_name

_AFFINE: Mapping[AffineBinaryOpKind, Callable[[Dim, Dim], Dim]] = {
    AffineBinaryOpKind.Add: operator.add,
    AffineBinaryOpKind.Mul: operator.mul,
    AffineBinaryOpKind.Mod: operator.mod,
    AffineBinaryOpKind.FloorDiv: operator.floordiv,
    AffineBinaryOpKind.CeilDiv: ceildiv,
}


@infers("linalg", "*")
def _structured(cx: Context, op: Operation, *operands: Tensor) -> list[Tensor]:
    if not isinstance(op, LinalgStructuredOperation):
        raise UnresolvedError(f"there is no rule for {full_name(op)}")
    maps = [attribute.data for attribute in op.get_indexing_maps()]
    accesses = [
        access
        for indexing, x in zip(maps, operands, strict=True)
        for access in zip(indexing.results, cx.shape(x, len(indexing.results)), strict=True)
    ]
    ranges: dict[int, Dim] = {}
    for index, size in accesses:
        if isinstance(index, AffineDimExpr):
            ranges[index.position] = cx.equal(ranges.get(index.position, size), size, "sizes along one loop")
    for index, size in accesses:
        if not isinstance(index, AffineDimExpr):  # such as a convolution's `row * stride + tap`
            loops = [ranges[loop] for loop in sorted(index.used_dims())]
            last = _evaluate(index, {loop: length - 1 for loop, length in ranges.items()})
            cx.require(any_of(lt(last, size), *(eq(length, 0) for length in loops)), f"the index {last} must be there")
    return [output.like() for output in operands[len(operands) - len(op.results) :]]


def _evaluate(index: AffineExpr, loops: Mapping[int, Dim]) -> Dim:
    match index:
        case AffineConstantExpr():
            return index.value
        case AffineDimExpr():
            return loops[index.position]
        case AffineBinaryOpExpr():
            return _AFFINE[index.kind](_evaluate(index.lhs, loops), _evaluate(index.rhs, loops))
    raise UnresolvedError("an indexing map has symbols")


def _other_sizes(op: Operation, x: Tensor) -> Shape:
    return tuple(size for axis, size in enumerate(x.shape) if axis not in attribute_of(op, "dimensions"))


@infers("linalg", "broadcast")
def _broadcast(cx: Context, op: Operation, x: Tensor, output: Tensor) -> list[Tensor]:
    cx.same_shape(x.shape, _other_sizes(op, output), "kept sizes")
    return [output.like()] * len(op.results)


@infers("linalg", "reduce")
def _reduce(cx: Context, op: Operation, x: Tensor, output: Tensor) -> list[Tensor]:
    cx.same_shape(_other_sizes(op, x), output.shape, "kept sizes")
    return [output.like()] * len(op.results)
