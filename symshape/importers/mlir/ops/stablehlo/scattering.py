"""`gather`, its dynamic form, and `scatter`."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from xdsl.ir import SSAValue

from symshape.errors import InputError
from symshape.importers.mlir.node import Node, Outputs, translates
from symshape.importers.mlir.ops.stablehlo import bodies
from symshape.importers.mlir.ops.stablehlo.bodies import Values
from symshape.importers.mlir.records import Block
from symshape.ir.dtypes import integer_range

_GATHER_FIELDS = {
    "index_map": "start_index_map",
    "slice_axes": "offset_dims",
    "collapsed": "collapsed_slice_dims",
    "batch_axes": "operand_batching_dims",
    "index_batch_axes": "start_indices_batching_dims",
}
_SCATTER_FIELDS = {
    "index_map": "scatter_dims_to_operand_dims",
    "slice_axes": "update_window_dims",
    "collapsed": "inserted_window_dims",
    "batch_axes": "input_batching_dims",
    "index_batch_axes": "scatter_indices_batching_dims",
}
ALONG_VECTOR = {"index_map": (0,), "collapsed": (0,), "index_axis": 1}
_, _NEVER = integer_range("int64")


def _layout(node: Node, attribute: str, fields: Mapping[str, str]) -> dict[str, Any]:
    numbers = node.attribute(attribute, kind=dict)
    lists = {ours: numbers.get(theirs, ()) for ours, theirs in fields.items()}
    return lists | {"index_axis": numbers.get("index_vector_dim", 0)}


@translates("stablehlo.gather", "stablehlo.dynamic_gather")
def _gather(node: Node) -> Outputs:
    sizes = node.integers("slice_sizes") if node.op_type == "stablehlo.gather" else node.input(2)
    layout = _layout(node, "dimension_numbers", _GATHER_FIELDS)
    return node.one("gather_slices", node.input(0), node.input(1), sizes, **layout)


@translates("stablehlo.scatter")
def _scatter(node: Node) -> Outputs:
    count = len(node.op.results)
    if not count or len(node.inputs) != 2 * count + 1:
        raise InputError("it takes the indices, and an input and its updates for each result")
    body = bodies.checked(node.region(), 2 * count, count)
    node.alike(*range(count))
    node.alike(*range(count + 1, 2 * count + 1))
    xs = bodies.promoted(node, body, 0)
    updates = bodies.promoted(node, body, count + 1)
    layout = _layout(node, "scatter_dimension_numbers", _SCATTER_FIELDS)
    return scattered(node, body, xs, node.input(count), updates, layout)


def scattered(
    node: Node, body: Block, xs: Values, indices: SSAValue, updates: Values, layout: Mapping[str, Any]
) -> Values:
    """A body that is not recognised is applied in rounds. In each, every element takes its first pending update."""
    if reduction := bodies.combination_of(body):
        return [node.one("scatter_slices", xs[0], indices, updates[0], reduction=reduction, **layout)]
    never = node.constant(_NEVER)
    shape = node.one("shape_of", xs[0])
    untouched = node.one("full", shape, never)
    # A spare element gives those that no update reaches something to take.
    supplies = [node.one("pad", node.one("flatten", update), [0, 1]) for update in updates]

    def next_round(_index: SSAValue, pending: SSAValue, *olds: SSAValue) -> Values:
        numbered = node.one("reshape", pending, node.one("shape_of", updates[0]))
        first = node.one("scatter_slices", untouched, indices, numbered, reduction="min", **layout)
        is_hit = node.one("not_equal", first, never)
        first = node.one("flatten", first)
        taken = [node.one("gather_slices", supply, first, [1], **ALONG_VECTOR) for supply in supplies]
        news = bodies.applied(node, body, *olds, *(node.one("reshape", update, shape) for update in taken))
        news = [node.one("where", is_hit, new, old) for new, old in zip(news, olds, strict=True)]
        pending = node.one("scatter_slices", pending, first, node.one("flatten", untouched), **ALONG_VECTOR)
        return [node.one("reduce_any", is_hit), pending, *news]

    numbers = node.one("flatten", bodies.positions_in(node, updates[0]))
    return node.emitter.loop(never, node.constant(True), [numbers, *xs], next_round)[1:]
