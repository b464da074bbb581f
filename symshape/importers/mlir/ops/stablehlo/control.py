"""Loops and branches, and the ops that only order, group or place values."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

from xdsl.ir import SSAValue

from symshape.dims import MAX_SIZE
from symshape.importers.mlir.node import Node, Outputs, translates


@translates("stablehlo.while")
def _while(node: Node) -> Outputs:
    def goes_on(carried: Sequence[SSAValue]) -> SSAValue:
        (condition,) = node.inline_unnamed(node.region(0), *carried)
        return condition

    def body(_index: SSAValue, *carried: SSAValue) -> Sequence[SSAValue]:
        following = node.inline(node.region(1), *carried)
        return [goes_on(following), *following]

    return node.emitter.loop(node.constant(MAX_SIZE), goes_on(node.inputs), node.inputs, body)


@translates("stablehlo.if")
def _if(node: Node) -> Outputs:
    return node.emitter.branch(node.input(0), *(partial(node.inline, node.region(number)) for number in (0, 1)))


@translates("stablehlo.case")
def _case(node: Node) -> Outputs:
    """An index out of range takes the last branch. Halving keeps the nesting shallow."""
    last = len(node.op.regions) - 1
    index = node.one("where", node.one("less", node.input(0), 0), last, node.input(0))

    def among(low: int, high: int) -> Sequence[SSAValue]:
        if low >= high:
            return node.inline(node.region(low))
        middle = (low + high) // 2
        is_early = node.one("less_equal", index, middle)
        return node.emitter.branch(is_early, partial(among, low, middle), partial(among, middle + 1, high))

    return among(0, last)


@translates("stablehlo.optimization_barrier", "sdy.sharding_constraint")
def unchanged(node: Node) -> Outputs:
    return node.inputs


@translates("stablehlo.create_token", "stablehlo.after_all")
def _token(node: Node) -> Outputs:
    """JAX passes a token as an empty array of bools."""
    return node.constant([], "bool")


@translates("stablehlo.partition_id", "stablehlo.replica_id")
def _device_number(node: Node) -> Outputs:
    return node.constant(0, "uint32")


@translates("stablehlo.tuple")
def _tuple(node: Node) -> Outputs:
    if len({node.dtype_of(position) for position in range(len(node.inputs))}) != 1:
        node.unknown("of several dtypes")
    return node.one("sequence_of", *node.inputs)


@translates("stablehlo.get_tuple_element")
def _get_tuple_element(node: Node) -> Outputs:
    maker = node.op.operands[0].maker
    if maker is None or maker.name != "stablehlo.tuple":
        node.unknown("of a tuple that was made elsewhere")
    return node.translation.values[maker.operands[node.integer("index")]]
