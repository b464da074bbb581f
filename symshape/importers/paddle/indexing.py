"""Ops that read or write elements by position or by mask."""

from __future__ import annotations

from xdsl.ir import SSAValue

from symshape.importers.paddle.creation import listed_values
from symshape.importers.paddle.node import Node, Outputs, plain, translates

_REDUCTIONS = {"assign": "none", "add": "add", "mul": "mul", "multiply": "mul", "amax": "max", "amin": "min"}

plain("gather_nd", "gather_nd")
plain("masked_select", "masked_select")
plain("take_along_axis", "gather_elements", "axis")


@translates("slice")
def _slice(node: Node) -> Outputs:
    """An axis that is dropped is indexed by its start, which demands that the element exists."""
    x = node.input(0)
    axes = node.integer_list("axes")
    dropped = node.integer_list("decrease_axis")
    starts = node.vector(1)
    if kept := [place for place, axis in enumerate(axes) if axis not in dropped]:
        bounds = [starts, node.vector(2)]
        if dropped:
            bounds = [node.one("gather", vector, kept) for vector in bounds]
        x = node.one("slice", x, *bounds, [axes[place] for place in kept])
    known = node.elements(1)
    places = {node.from_front(axis): axes.index(axis) for axis in dropped}
    for axis, place in sorted(places.items(), reverse=True):
        index = node.one("gather", starts, place) if known is None else int(known[place])
        x = node.one("gather", x, index, axis=axis)
    return x


def _strided_bounds(node: Node, first: int) -> tuple[SSAValue, SSAValue, SSAValue]:
    """Return the starts, ends and steps, which are the operands from `first` on.

    A backward slice that starts before the first element is empty in Paddle, where ours would take that element.
    """
    starts, ends, steps = (node.vector(first + offset) for offset in range(3))
    known_starts = node.elements(first)
    known_steps = node.elements(first + 2)
    if (known_starts and min(known_starts) >= -1) or (known_steps and min(known_steps) > 0):
        return starts, ends, steps
    sizes = node.one("gather", node.one("shape_of", node.input(0)), node.integer_list("axes"))
    is_empty = node.one("logical_and", node.one("less", steps, 0), node.one("less", starts, node.one("neg", sizes)))
    return starts, node.one("where", is_empty, 0, ends), steps


@translates("strided_slice")
def _strided_slice(node: Node) -> Outputs:
    starts, ends, steps = _strided_bounds(node, 1)
    return node.one("slice", node.input(0), starts, ends, node.integer_list("axes"), steps)


@translates("crop")
def _crop(node: Node) -> Outputs:
    """A size of -1 reaches to the end."""
    sizes = node.vector(1)
    starts = node.vector(2)
    to_the_end = node.one("equal", sizes, -1)
    ends = node.one("where", to_the_end, node.one("shape_of", node.input(0)), node.one("add", starts, sizes))
    return node.one("slice", node.input(0), starts, ends)


def _set_slice(node: Node, value: SSAValue, first_bound: int) -> SSAValue:
    if node.integer_list("none_axes"):
        node.unknown("with None among its indices")
    bounds = _strided_bounds(node, first_bound)
    axes = node.integer_list("axes")
    value = node.one("cast_like", value, node.input(0))
    return node.one("set_slice", node.input(0), value, *bounds, axes=axes, dropped=node.integer_list("decrease_axes"))


@translates("set_value")
def _set_value(node: Node) -> Outputs:
    return _set_slice(node, listed_values(node, node.dtype_of(0)), 1)


@translates("set_value_with_tensor")
def _set_value_with_tensor(node: Node) -> Outputs:
    return _set_slice(node, node.input(1), 2)


def _row_numbers(node: Node) -> SSAValue:
    """Return the second operand, which lists rows as a scalar, a vector or a column, without the column's axis."""
    return node.one("reshape", node.input(1), node.one("shape_of", node.input(1), end=1))


@translates("gather")
def _gather(node: Node) -> Outputs:
    return node.one("gather", node.input(0), _row_numbers(node), axis=node.axis(2))


@translates("index_select")
def _index_select(node: Node) -> Outputs:
    return node.one("gather", node.input(0), _row_numbers(node), axis=node.integer("axis"))


@translates("index_select_strided")
def _select(node: Node) -> Outputs:
    return node.one("gather", node.input(0), node.integer("index"), axis=node.integer("axis"))


@translates("multiplex")
def _multiplex(node: Node) -> Outputs:
    """Each row comes from the candidate that its index names."""
    candidates = node.one("stack", *node.input_list(0), axis=1)
    node.demand_shape(node.input(1), node.shape(node.size(candidates, 0), 1), "each row must have one index")
    return node.one("gather_nd", candidates, node.one("cast", node.input(1), to="int64"), batch_dims=1)


@translates("shard_index")
def _shard_index(node: Node) -> Outputs:
    ids = node.input(0)
    size = -(-node.integer("index_num") // node.integer("nshards"))
    node.demand_equal(node.size(ids, -1), 1, "the last axis must have size 1")
    is_own = node.one("equal", node.one("floor_div", ids, size), node.integer("shard_id"))
    return node.one("where", is_own, node.one("mod", ids, size), node.integer("ignore_value"))


@translates("embedding")
def _embedding(node: Node) -> Outputs:
    ids = node.input(0)
    padding = node.integer("padding_idx", -1)
    rows = node.one("gather", node.input(1), node.one("cast", ids, to="int64"))
    if padding == -1:
        return rows
    is_padding = node.one("unsqueeze", node.one("equal", ids, padding), [-1])
    return node.one("where", is_padding, 0, rows)


@translates("index_sample")
def _index_sample(node: Node) -> Outputs:
    return node.one("gather_elements", node.input(0), node.input(1), axis=1)


@translates("nonzero")
def _nonzero(node: Node) -> Outputs:
    return node.one("transpose", node.one("nonzero", node.input(0)))


@translates("scatter")
def _scatter(node: Node) -> Outputs:
    """Without `overwrite`, the rows that are reached start from 0 and add up their updates."""
    rows = node.one("unsqueeze", _row_numbers(node), [-1])
    updates = node.input(2)
    counts = node.one("shape_of", rows, end=-1)  # a scalar index has none, and there may be more updates than indices
    updates = node.one("slice", updates, node.filled_like(counts, 0), counts)
    if node.flag("overwrite"):
        return node.one("scatter_nd", node.input(0), rows, updates)
    cleared = node.one("scatter_nd", node.input(0), rows, node.filled_like(updates, 0))
    return node.one("scatter_nd", cleared, rows, updates, reduction="add")


@translates("scatter_nd_add")
def _scatter_nd_add(node: Node) -> Outputs:
    return node.one("scatter_nd", node.input(0), node.input(1), node.input(2), reduction="add")


@translates("index_add")
def _index_add(node: Node) -> Outputs:
    axis = node.integer("axis")
    x, updates = (node.one("move_axis", node.input(position), source=axis, destination=0) for position in (0, 2))
    summed = node.one("scatter_nd", x, node.one("unsqueeze", node.input(1), [-1]), updates, reduction="add")
    return node.one("move_axis", summed, source=0, destination=axis)


@translates("index_put")
def _index_put(node: Node) -> Outputs:
    x = node.input(0)
    indices = node.input_list(1)
    masks = []
    for index, saved in zip(indices, node.saved_type(1).items, strict=True):
        node.add("declared_as", index, dtype=saved.dtype)
        masks.append(saved.dtype == "bool")
    if masks == [True]:
        places = node.one("transpose", node.one("nonzero", indices[0]))
    elif any(masks):
        node.unknown("with a mask among several indices")
    else:
        columns = (node.one("cast", index, to="int64") for index in indices)
        places = node.one("stack", *node.add("broadcast_tensors", *columns), axis=-1)
    updates = node.one("broadcast_to", node.input(2), node.one("shape_of", node.one("gather_nd", x, places)))
    return node.one("scatter_nd", x, places, updates, reduction="add" if node.flag("accumulate") else "none")


@translates("put_along_axis")
def _put_along_axis(node: Node) -> Outputs:
    how = node.string("reduce")
    axis = node.integer("axis")
    if how not in _REDUCTIONS or (how != "assign" and not node.flag("include_self", True)):
        node.unknown("with a mean, or without include_self")
    shape = node.one("shape_of", node.input(1))
    updates = node.one("slice", node.input(2), node.filled_like(shape, 0), shape)
    return node.one("scatter_elements", node.input(0), node.input(1), updates, axis=axis, reduction=_REDUCTIONS[how])
