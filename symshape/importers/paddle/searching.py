"""Ops that search, count or group elements."""

from __future__ import annotations

from xdsl.ir import SSAValue

from symshape.importers.kit import Operand
from symshape.importers.paddle.node import Node, Outputs, translates


def owners(node: Node, counts: SSAValue, total: SSAValue) -> SSAValue:
    """Return each item's group, for groups that follow each other with these numbers of items."""
    ends = node.one("cumsum", node.one("cast", counts, to="int64"), 0)
    borders = node.one("slice", ends, [0], [-1])
    return node.one("searchsorted", borders, node.one("arange", 0, total, 1), right=True)


def tallied(node: Node, bins: SSAValue | int, places: SSAValue, weights: SSAValue | None = None) -> SSAValue:
    """Return the number of times that each bin is named, or the sum of the weights' rows that go with those."""
    weights = weights or node.filled_like(node.one("cast", places, to="int64"), 1)
    shape = node.one("concat", node.shape(bins), node.one("shape_of", weights, start=1))
    zeros = node.one("full", shape, node.constant_like(0, weights))
    return node.one("scatter_nd", zeros, node.one("unsqueeze", places, [-1]), weights, reduction="add")


def _bins_for(node: Node, places: SSAValue, at_least: Operand) -> SSAValue:
    return node.one("reduce_max", node.one("concat", node.one("add", places, 1), at_least))


@translates("searchsorted")
def _searchsorted(node: Node) -> Outputs:
    operands = [node.input(0), node.input(1)]
    if node.dtype_of(0) != node.dtype_of(1):
        operands = [node.one("cast", x, to="float64") for x in operands]
    places = node.one("searchsorted", *operands, right=node.flag("right"))
    return node.one("cast", places, to="int32") if node.flag("out_int32") else places


@translates("cummax", "cummin")
def _running_extreme(node: Node) -> Outputs:
    attributes = {"axis": node.integer("axis"), "largest": node.op_type == "cummax"}
    best, places = node.along_axis(lambda x: node.add("running_extreme", x, **attributes))
    return [best, node.one("cast", places, to=node.dtype() or "int64")]


@translates("repeat_interleave_with_tensor_index")
def _repeat_by_counts(node: Node) -> Outputs:
    axis = node.integer("axis")
    counts = node.one("cast", node.input(1), to="int64")
    node.demand_shape(counts, node.shape(node.size(node.input(0), axis)), "each slice must have a count")
    node.demand_elements(counts)
    given = node.integer("output_size", -1)
    total = node.constant(given) if given > 0 else node.one("reduce_sum", counts)
    return node.one("gather", node.input(0), owners(node, counts, total), axis=axis)


@translates("bincount")
def _bincount(node: Node) -> Outputs:
    places = node.one("cast", node.input(0), to="int64")
    weights = node.optional(1)
    if weights and node.dtype_of(1) != "float32":
        weights = node.one("cast", weights, to="float64")
    return tallied(node, _bins_for(node, places, node.vector(2)), places, weights)


@translates("histogram")
def _histogram(node: Node) -> Outputs:
    """Equal limits stand for the data's own, and those are moved apart by 2 if they are equal too."""
    x = node.one("cast", node.one("flatten", node.input(0)), to="float64")
    bins = node.integer("bins")
    low, high = (node.constant(node.number(name), "float64") for name in ("min", "max"))
    if node.number("min") == node.number("max"):
        low = node.one("reduce_min", x)
        high = node.one("reduce_max", x)
        margin = node.one("cast_like", node.one("equal", low, high), x)
        low = node.one("sub", low, margin)
        high = node.one("add", high, margin)
    width = node.one("div", node.one("sub", high, low), bins)
    inside = node.one("logical_and", node.one("greater_equal", x, low), node.one("less_equal", x, high))
    places = node.one("minimum", node.one("div", node.one("sub", x, low), width), bins - 1)
    places = node.one("cast", node.one("where", inside, places, 0), to="int64")
    weights = node.one("cast", inside, to="int64")
    if node.has(1):
        node.demand_shape(node.input(1), node.one("shape_of", node.input(0)), "each element must have a weight")
        weights = node.one("where", inside, node.one("cast", node.one("flatten", node.input(1)), to="float32"), 0)
    counts = tallied(node, bins, places, weights)
    if not node.flag("density"):
        return counts
    counts = node.one("cast", counts, to="float64")
    return node.one(
        "cast", node.one("div", counts, node.one("mul", node.one("reduce_sum", counts), width)), to="float32"
    )


@translates("segment_pool")
def _segment_pool(node: Node) -> Outputs:
    """A segment without rows gives zeros."""
    x = node.input(0)
    ids = node.one("reshape", node.one("cast", node.input(1), to="int64"), node.one("shape_of", x, end=1))
    node.demand_elements(ids)
    segments = _bins_for(node, ids, [0])
    sums = tallied(node, segments, ids, x)
    how = node.string("pooltype").lower()
    if how == "sum":
        return sums
    if how == "mean":
        return node.one("div", sums, node.one("maximum", tallied(node, segments, ids, node.filled_like(x, 1)), 1))
    rows = node.one("unsqueeze", ids, [-1])
    return node.one("scatter_nd", node.one("scatter_nd", sums, rows, x), rows, x, reduction=how)


@translates("unique_consecutive")
def _unique_consecutive(node: Node) -> Outputs:
    axes = node.integer_list("axis")
    x = node.input(0) if axes else node.one("flatten", node.input(0))
    axis = axes[0] if axes else 0
    node.demand_elements(x)
    slices = node.one("as_matrix", node.one("move_axis", x, source=axis, destination=0), axis=1)
    differs = node.one("reduce_any", node.one("not_equal", slices, node.one("roll", slices, [1], axes=[0])), [1])
    starts = node.one("logical_or", differs, node.one("equal", node.places(slices, 0), 0))
    distinct = node.one("compress", x, starts, axis=axis)
    runs = node.one("sub", node.one("cumsum", node.one("cast", starts, to="int64"), 0), 1)
    counts = tallied(node, node.size(distinct, axis), runs)
    return [distinct, *(node.one("cast", numbers, to=node.dtype() or "int64") for numbers in (runs, counts))]
