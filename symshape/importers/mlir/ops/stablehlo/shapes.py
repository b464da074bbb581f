"""Constants, and ops that give elements another shape. A dynamic form takes as an operand what a type would say."""

from __future__ import annotations

from collections.abc import Sequence

from xdsl.ir import SSAValue

from symshape.errors import InputError
from symshape.importers.kit import Operand
from symshape.importers.mlir.node import Node, Outputs, plain, translates

plain("stablehlo.concatenate", "concat", axis="dimension")


@translates("stablehlo.constant", "chlo.constant", "sdy.constant")
def _constant(node: Node) -> Outputs:
    node.result_dtype()
    return node.constant(node.tensor("value"))


@translates("stablehlo.get_dimension_size")
def _get_dimension_size(node: Node) -> Outputs:
    return node.one("cast", node.size(node.input(0), node.integer("dimension")), to=node.result_dtype())


@translates("stablehlo.transpose")
def _transpose(node: Node) -> Outputs:
    return node.one("transpose", node.input(0), perm=node.integers("permutation"))


@translates("stablehlo.reverse")
def _reverse(node: Node) -> Outputs:
    return node.one("flip", node.input(0), axes=node.integers("dimensions"))


def static_shape(node: Node, position: int = 0) -> list[int]:
    sizes = node.result_sizes(position)
    static = [size for size in sizes if size is not None]
    return static if len(static) == len(sizes) else node.unknown("with a result of dynamic shape")


def _checked_shape(node: Node, position: int) -> SSAValue:
    """To `sym` ops, a size of -1 has a meaning."""
    shape = node.input(position)
    node.add("demand", node.one("greater_equal", shape, 0), what="a size cannot be negative")
    return shape


@translates("stablehlo.reshape")
def _reshape(node: Node) -> Outputs:
    shape = static_shape(node)
    if node.operand_type(0).sizes == tuple(shape):
        return node.input(0)
    return node.one("reshape", node.input(0), shape)


@translates("stablehlo.dynamic_reshape")
def _dynamic_reshape(node: Node) -> Outputs:
    return node.one("reshape", node.input(0), _checked_shape(node, 1))


@translates("stablehlo.broadcast")
def _broadcast(node: Node) -> Outputs:
    return node.one("expand", node.input(0), [*node.integers("broadcast_sizes"), *[1] * node.rank_of(0)])


@translates("stablehlo.broadcast_in_dim", "stablehlo.dynamic_broadcast_in_dim")
def _broadcast_in_dim(node: Node) -> Outputs:
    x = node.input(0)
    axes = node.integers("broadcast_dimensions")
    rank = len(node.result_sizes())
    if not len(axes) == len(set(axes) & set(range(rank))) == node.rank_of(0):
        raise InputError(f"{list(axes)} cannot place an operand of rank {node.rank_of(0)} in a result of rank {rank}")
    if rank == 0:
        return x
    if set(node.operand_type(0).sizes or ()) <= {1}:
        return node.one("expand", x, node.optional(1) or static_shape(node))
    if list(axes) != sorted(axes):
        x = node.one("transpose", x, perm=sorted(range(len(axes)), key=axes.__getitem__))
    shape = _checked_shape(node, 1) if node.has(1) else static_shape(node)
    return node.one("broadcast_to", _placed(node, x, axes, rank), shape)


def _placed(node: Node, x: SSAValue, axes: Sequence[int], rank: int) -> SSAValue:
    """Insert the axes of size 1 with which `x` broadcasts along these."""
    first = min(axes)
    added = [axis - first for axis in range(first, rank) if axis not in axes]
    return node.one("unsqueeze", x, added) if added else x


@translates("stablehlo.iota", "stablehlo.dynamic_iota")
def _iota(node: Node) -> Outputs:
    axis = node.integer("iota_dimension")
    rank = len(node.result_sizes())
    if not 0 <= axis < rank:
        raise InputError(f"axis {axis} is out of range for rank {rank}")
    shape: Operand = node.optional(0) or static_shape(node)
    steps = node.one("arange", 0, node.one("cast", node.one("gather", shape, axis), to="int64"), 1)
    return node.one("expand", _placed(node, node.one("cast", steps, to=node.result_dtype()), [axis], rank), shape)
