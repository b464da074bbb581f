"""Sizes and indices as operands: lists of which a part is static, affine maps, and the counters of loop nests."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import partial, reduce

from xdsl.dialects.builtin import DYNAMIC_INDEX
from xdsl.ir import SSAValue
from xdsl.ir.affine import (
    AffineBinaryOpExpr,
    AffineBinaryOpKind,
    AffineConstantExpr,
    AffineDimExpr,
    AffineExpr,
    AffineSymExpr,
)

from symshape.errors import InputError
from symshape.importers.mlir.node import Node
from symshape.importers.mlir.ops.upstream.elementwise import POINTWISE, ceil_div
from symshape.importers.mlir.records import Block

Index = int | SSAValue

_AFFINE = {
    AffineBinaryOpKind.Add: "add",
    AffineBinaryOpKind.Mul: "mul",
    AffineBinaryOpKind.Mod: "mod",
    AffineBinaryOpKind.FloorDiv: "floor_div",
}


def merged(static: Sequence[int | None], dynamic: Iterator[SSAValue]) -> list[Index]:
    """Fill the gaps in a list of static numbers with operands."""
    entries: list[Index] = []
    for number in static:
        entry = next(dynamic, None) if number in (None, DYNAMIC_INDEX) else number
        if entry is None:
            raise InputError("it needs one operand for each dynamic size")
        entries.append(entry)
    return entries


def scalar(node: Node, entry: Index) -> SSAValue:
    return node.constant(entry) if isinstance(entry, int) else entry


def vector(node: Node, entries: Sequence[Index]) -> SSAValue:
    numbers = [entry for entry in entries if isinstance(entry, int)]
    if len(numbers) == len(entries):
        return node.constant(numbers, "int64")
    return node.one("stack", *(scalar(node, entry) for entry in entries))


def folded(node: Node, op: str, entries: Sequence[Index]) -> SSAValue:
    """Combine one or more scalars by a binary op."""
    return reduce(partial(node.one, op), [scalar(node, entry) for entry in entries])


def evaluated(node: Node, index: AffineExpr, dims: Sequence[SSAValue], symbols: Sequence[SSAValue] = ()) -> SSAValue:
    match index:
        case AffineConstantExpr():
            return node.constant(index.value)
        case AffineDimExpr():
            return dims[index.position]
        case AffineSymExpr():
            return symbols[index.position]
    assert isinstance(index, AffineBinaryOpExpr)
    left = evaluated(node, index.lhs, dims, symbols)
    right = evaluated(node, index.rhs, dims, symbols)
    return node.one(_AFFINE[index.kind], left, right) if index.kind in _AFFINE else ceil_div(node, left, right)


def counter(node: Node, size: Index, axis: int, rank: int) -> SSAValue:
    """Return the positions along one axis, shaped to broadcast with those along the others."""
    positions = node.one("arange", 0, size, 1)
    return node.one("unsqueeze", positions, [other for other in range(rank) if other != axis])


def is_pointwise(body: Block) -> bool:
    """Whether a region of scalars may be translated on whole tensors."""
    return all(op.name in POINTWISE for op in body.ops[:-1])
