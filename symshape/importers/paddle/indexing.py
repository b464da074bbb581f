"""Ops that read or write elements by position or by mask."""

from __future__ import annotations

from xdsl.ir import SSAValue

from symshape.dims import MAX_SIZE
from symshape.importers.paddle.creation import listed_values
from symshape.importers.paddle.node import Node, Results, UntranslatableError, translates

_REDUCTIONS = {"assign": "none", "add": "add", "mul": "mul", "multiply": "mul", "amax": "max", "amin": "min"}


@translates("slice")
def _slice(node: Node) -> Results:
    """An axis that is dropped is indexed by its start, which demands that the element exists."""
    x, axes, dropped = node[0], node.integers("axes"), node.integers("decrease_axis")
    starts, known = node.vector(1), node.known(1)
    if kept := [place for place, axis in enumerate(axes) if axis not in dropped]:
        ends = (node.emit("gather", bounds, kept) if dropped else bounds for bounds in (starts, node.vector(2)))
        x = node.emit("slice", x, *ends, [axes[place] for place in kept])
    for axis in sorted(dropped, key=lambda axis: axis % node.rank(0), reverse=True):
        place = axes.index(axis)
        index = node.emit("gather", starts, place) if known is None else int(known[place])
        x = node.emit("gather", x, index, axis=axis % node.rank(0))
    return x


def _strided_bounds(node: Node, first: int) -> tuple[SSAValue, SSAValue, SSAValue]:
    """Return the starts, ends and steps, which are the operands from `first` on.

    A backward slice that starts before the first element is empty in Paddle, where ours would take that element.
    """
    starts, ends, steps = (node.vector(first + offset) for offset in range(3))
    known_starts, known_steps = node.known(first), node.known(first + 2)
    if (known_starts and min(known_starts) >= -1) or (known_steps and min(known_steps) > 0):
        return starts, ends, steps
    sizes = node.emit("gather", node.emit("shape_of", node[0]), node.integers("axes"))
    is_empty = node.emit("logical_and", node.emit("less", steps, 0), node.emit("less", starts, node.emit("neg", sizes)))
    return starts, node.emit("where", is_empty, 0, ends), steps


@translates("strided_slice")
def _strided_slice(node: Node) -> Results:
    starts, ends, steps = _strided_bounds(node, 1)
    return node.emit("slice", node[0], starts, ends, node.integers("axes"), steps)


@translates("crop")
def _crop(node: Node) -> Results:
    """A size of -1 reaches to the end."""
    sizes, starts = node.vector(1), node.vector(2)
    ends = node.emit(
        "where", node.emit("equal", sizes, -1), node.emit("shape_of", node[0]), node.emit("add", starts, sizes)
    )
    return node.emit("slice", node[0], starts, ends)


def _set_slice(node: Node, value: SSAValue, first_bound: int) -> SSAValue:
    if node.integers("none_axes"):
        raise UntranslatableError("None among its indices")
    bounds, axes = _strided_bounds(node, first_bound), node.integers("axes")
    value = node.emit("cast_like", value, node[0])
    return node.emit("set_slice", node[0], value, *bounds, axes=axes, dropped=node.integers("decrease_axes"))


@translates("set_value")
def _set_value(node: Node) -> Results:
    return _set_slice(node, listed_values(node, node.saved_type(0).dtype or "float64"), 1)


@translates("set_value_with_tensor")
def _set_value_with_tensor(node: Node) -> Results:
    return _set_slice(node, node[1], 2)


def _row_numbers(node: Node) -> SSAValue:
    """Return the second operand, which lists rows as a scalar, a vector or a column, without the column's axis."""
    return node.emit("squeeze", node[1], [1]) if node.rank(1) == 2 else node[1]


@translates("gather")
def _gather(node: Node) -> Results:
    return node.emit("gather", node[0], _row_numbers(node), axis=node.axis(2))


@translates("index_select")
def _index_select(node: Node) -> Results:
    return node.emit("gather", node[0], _row_numbers(node), axis=node.attribute("axis", int))


@translates("embedding")
def _embedding(node: Node) -> Results:
    ids, padding = node[0], node.attribute("padding_idx", int, -1)
    rows = node.emit("gather", node[1], node.emit("cast", ids, to="int64"))
    if padding == -1:
        return rows
    return node.emit("where", node.emit("unsqueeze", node.emit("equal", ids, float(padding)), [-1]), 0.0, rows)


@translates("gather_nd", "masked_select")
def _select(node: Node) -> Results:
    return node.emit(node.name, node[0], node[1])


@translates("take_along_axis", "index_sample")
def _take_along_axis(node: Node) -> Results:
    return node.emit("gather_elements", node[0], node[1], axis=node.attribute("axis", int, 1))


@translates("nonzero")
def _nonzero(node: Node) -> Results:
    return node.emit("transpose", node.emit("nonzero", node[0]))


@translates("tril", "triu")
def _triangle(node: Node) -> Results:
    return node.emit("trilu", node[0], node.attribute("diagonal", int), upper=node.name == "triu")


def _diagonal(node: Node, first: int, second: int) -> SSAValue:
    """Return the elements `offset` above the diagonal of two axes, on a last axis."""
    offset, rank = node.attribute("offset", int), node.rank(0)
    axes = [first % rank, second % rank]
    x = node.emit("slice", node[0], [max(-offset, 0), max(offset, 0)], [MAX_SIZE] * 2, axes)
    length = node.emit("minimum", node.size(x, first), node.size(x, second))
    square = node.emit("slice", x, [0, 0], node.emit("stack", length, length), axes)
    moved = node.emit("transpose", square, perm=[axis for axis in range(rank) if axis not in axes] + axes)
    return node.emit("einsum", moved, equation="...ii->...i")


@translates("diagonal")
def _diagonal_of_axes(node: Node) -> Results:
    return _diagonal(node, node.attribute("axis1", int), node.attribute("axis2", int))


@translates("trace")
def _trace(node: Node) -> Results:
    return node.emit("reduce_sum", _diagonal(node, node.attribute("axis1", int), node.attribute("axis2", int)), [-1])


@translates("diag")
def _diag(node: Node) -> Results:
    """A matrix gives its diagonal, and a vector a matrix with that diagonal."""
    if node.rank(0) == 2:
        return _diagonal(node, 0, 1)
    offset = node.attribute("offset", int)
    columns = node.emit("pad", node.emit("flatten", node[0]), [max(offset, 0), max(-offset, 0)])
    places = node.emit("arange", 0, node.size(columns, 0), 1)
    on_diagonal = node.emit("equal", node.emit("unsqueeze", node.emit("add", places, offset), [1]), places)
    return node.emit("where", on_diagonal, columns, node.attribute("padding_value", float, 0.0))


@translates("scatter")
def _scatter(node: Node) -> Results:
    """Without `overwrite`, the rows that are reached start from 0 and add up their updates."""
    rows, updates = node.emit("unsqueeze", _row_numbers(node), [-1]), node[2]
    if node.flag("overwrite"):
        return node.emit("scatter_nd", node[0], rows, updates)
    cleared = node.emit("scatter_nd", node[0], rows, node.filled_like(updates, 0))
    return node.emit("scatter_nd", cleared, rows, updates, reduction="add")


@translates("scatter_nd_add")
def _scatter_nd_add(node: Node) -> Results:
    return node.emit("scatter_nd", node[0], node[1], node[2], reduction="add")


@translates("index_add")
def _index_add(node: Node) -> Results:
    axis = node.attribute("axis", int)
    x, updates = (node.emit("move_axis", node[position], source=axis, destination=0) for position in (0, 2))
    summed = node.emit("scatter_nd", x, node.emit("unsqueeze", node[1], [-1]), updates, reduction="add")
    return node.emit("move_axis", summed, source=0, destination=axis)


@translates("index_put")
def _index_put(node: Node) -> Results:
    x, masks = node[0], [saved.dtype == "bool" for saved in node.saved_type(1).items]
    if masks == [True]:
        places = node.emit("transpose", node.emit("nonzero", node.tensors(1)[0]))
    elif any(masks):
        raise UntranslatableError("a mask among several indices")
    else:
        columns = (node.emit("cast", index, to="int64") for index in node.tensors(1))
        places = node.emit("stack", *node.emit_all("broadcast_tensors", *columns), axis=-1)
    updates = node.emit("broadcast_to", node[2], node.emit("shape_of", node.emit("gather_nd", x, places)))
    return node.emit("scatter_nd", x, places, updates, reduction="add" if node.flag("accumulate") else "none")


@translates("put_along_axis")
def _put_along_axis(node: Node) -> Results:
    how, axis = node.attribute("reduce", str), node.attribute("axis", int)
    if how not in _REDUCTIONS or (how != "assign" and not node.attribute("include_self", bool, True)):
        raise UntranslatableError("a mean, or without include_self")
    shape = node.emit("shape_of", node[1])
    updates = node.emit("slice", node[2], node.filled_like(shape, 0), shape)
    return node.emit("scatter_elements", node[0], node[1], updates, axis=axis, reduction=_REDUCTIONS[how])
