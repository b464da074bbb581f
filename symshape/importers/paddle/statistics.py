"""Spreads, middles and norms."""

from __future__ import annotations

from xdsl.ir import SSAValue

from symshape.importers.paddle.node import Node, Outputs, shape_rule, translates
from symshape.importers.paddle.reductions import norm
from symshape.ir import Context, Tensor


@translates("var", "std", "variance")
def _variance(node: Node) -> Outputs:
    x = node.input(0)
    axes = node.integer_list("axis")
    deviations = node.one("sub", x, node.one("reduce_mean", x, axes, keepdims=True))
    total = node.one("reduce_sum_square", deviations, axes, keepdims=node.flag("keepdim"))
    sizes = node.one("shape_of", x)
    count = node.one("cast_like", node.one("reduce_prod", node.one("gather", sizes, axes) if axes else sizes), x)
    variance = node.one("div", total, node.one("relu", node.one("sub", count, node.number("correction", 0.0))))
    return node.one("sqrt", variance) if node.op_type == "std" else variance


@translates("nanmedian")
def _nanmedian(node: Node) -> Outputs:
    """Sorting puts the NaNs last."""
    x = node.input(0)
    axes = sorted(map(node.from_front, node.integer_list("axis")))
    lines = x
    for axis in reversed(axes):
        lines = node.one("move_axis", lines, source=axis, destination=-1)
    lines = node.one("sort", node.one("flatten", lines, start=-len(axes)), axis=-1)
    is_number = node.one("cast", node.one("equal", lines, lines), to="int64")
    count = node.one("reduce_sum", is_number, [-1], keepdims=True)
    lines = node.one("pad", lines, [0, 1], float("nan"), [-1])  # for an empty line

    def middle(count: SSAValue) -> SSAValue:
        return node.one("squeeze", node.one("gather_elements", lines, node.one("floor_div", count, 2), axis=-1), [-1])

    median = middle(node.one("sub", count, 1))
    if node.string("mode") == "avg":
        median = node.one("div", node.one("add", median, middle(count)), 2)
    if not node.flag("keepdim"):
        return median
    if axes:
        return node.one("unsqueeze", median, axes)
    return node.one("reshape", median, node.filled_like(node.one("shape_of", x), 1))


@translates("mode")
def _mode(node: Node) -> Outputs:
    """Of the commonest values Paddle takes the least, at its last place."""
    axis = node.integer("axis")

    def commonest(x: SSAValue) -> list[SSAValue]:
        lines = node.one("move_axis", x, source=axis, destination=-1)
        ordered = node.one("sort", lines, axis=-1)
        counts = node.one("sub", *(node.one("searchsorted", ordered, ordered, right=side) for side in (True, False)))
        ordered, counts = (node.one("pad", part, [0, 1], None, [-1]) for part in (ordered, counts))  # for an empty line
        value = node.one("gather_elements", ordered, node.one("argmax", counts, axis=-1, keepdims=True), axis=-1)
        matches = node.one("pad", node.one("cast", node.one("equal", lines, value), to="int32"), [0, 1], None, [-1])
        results = [value, node.one("argmax", matches, axis=-1, keepdims=True, last=True)]
        if node.flag("keepdim"):
            return [node.one("move_axis", result, source=-1, destination=axis) for result in results]
        return [node.one("squeeze", result, [-1]) for result in results]

    return node.along_axis(commonest)


@translates("reduce_as")
def _reduce_as(node: Node) -> Outputs:
    """Sizes decide which axes are summed, so each element is added to the one that broadcasts to it."""
    x = node.input(0)
    if node.dtype_of(0) in ("bool", "int32"):
        x = node.one("cast", x, to="int64")
    shape = node.one("shape_of", node.input(1))
    numbers = node.one("arange", 0, node.one("element_count", node.input(1)), 1)
    places = node.one("broadcast_to", node.one("reshape", numbers, shape), node.one("shape_of", x))
    zeros = node.one("cast_like", node.filled_like(numbers, 0), x)
    sums = node.one("scatter_nd", zeros, node.one("unsqueeze", places, [-1]), x, reduction="add")
    return node.one("reshape", sums, shape)


@translates("partial_sum")
def _partial_sum(node: Node) -> Outputs:
    stacked = node.one("stack", *node.input_list(0))
    start = node.integer("start_index")
    length = node.integer("length")
    end = node.size(stacked, 2) if length < 0 else node.constant(start + length)
    return node.one("reduce_sum", node.one("gather", stacked, node.one("arange", start, end, 1), axis=2), [0])


@translates("l1_norm")
def _l1_norm(node: Node) -> Outputs:
    return node.one("reduce_l1", node.input(0))


@translates("squared_l2_norm")
def _squared_l2_norm(node: Node) -> Outputs:
    return node.one("reshape", node.one("reduce_sum_square", node.input(0)), [1])


@translates("norm")
def _normalize(node: Node) -> Outputs:
    squares = node.one("reduce_sum_square", node.input(0), [node.integer("axis")], keepdims=True)
    length = node.one("sqrt", node.one("add", squares, node.number("epsilon")))
    return [node.one("div", node.input(0), length), None if node.flag("is_test") else length]


def _limited(node: Node, x: SSAValue, length: SSAValue) -> SSAValue:
    limit = node.number("max_norm")
    return node.one("where", node.one("greater", length, limit), node.one("mul", x, node.one("div", limit, length)), x)


@translates("clip_by_norm")
def _clip_by_norm(node: Node) -> Outputs:
    return _limited(node, node.input(0), node.one("reduce_l2", node.input(0)))


@translates("renorm")
def _renorm(node: Node) -> Outputs:
    axis = node.integer("axis")
    x = node.one("move_axis", node.input(0), source=axis, destination=-1)
    lengths = norm(node, node.one("as_matrix", x, axis=-1), node.number("p"), [0])
    return node.one("move_axis", _limited(node, x, lengths), source=-1, destination=axis)


@shape_rule("check_numerics")
def _check_numerics(cx: Context, x: Tensor) -> tuple[Tensor, Tensor]:
    """The numbers of NaNs, infinities and zeros, and the maximum, minimum and mean."""
    return Tensor("int64", (3,)), Tensor("float32", (3,))
