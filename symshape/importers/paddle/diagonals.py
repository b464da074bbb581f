"""Ops on the diagonals and triangles of matrices."""

from __future__ import annotations

from xdsl.ir import SSAValue

from symshape.dims import MAX_SIZE
from symshape.importers.paddle.node import Node, Outputs, translates


@translates("tril", "triu")
def _triangle(node: Node) -> Outputs:
    return node.one("trilu", node.input(0), node.integer("diagonal"), upper=node.op_type == "triu")


def _diagonal(node: Node, first: int, second: int) -> SSAValue:
    """Return the elements `offset` above the diagonal of two axes, on a last axis."""
    offset = node.integer("offset")
    rank = node.rank_of(0)
    axes = [first % rank, second % rank]
    x = node.one("slice", node.input(0), [max(-offset, 0), max(offset, 0)], [MAX_SIZE] * 2, axes)
    length = node.one("minimum", node.size(x, first), node.size(x, second))
    square = node.one("slice", x, [0, 0], node.one("stack", length, length), axes)
    moved = node.one("transpose", square, perm=[axis for axis in range(rank) if axis not in axes] + axes)
    return node.one("einsum", moved, equation="...ii->...i")


@translates("diagonal")
def _diagonal_of_axes(node: Node) -> Outputs:
    return _diagonal(node, node.integer("axis1"), node.integer("axis2"))


@translates("trace")
def _trace(node: Node) -> Outputs:
    return node.one("reduce_sum", _diagonal(node, node.integer("axis1"), node.integer("axis2")), [-1])


@translates("diag")
def _diag(node: Node) -> Outputs:
    """A matrix gives its diagonal, and a vector a matrix with that diagonal."""
    if node.rank_of(0) == 2:
        return _diagonal(node, 0, 1)
    return _with_diagonal(node, node.one("flatten", node.input(0)), node.number("padding_value", 0.0))


def _above_diagonal(node: Node, rows: SSAValue, columns: SSAValue) -> SSAValue:
    """Return how far above the main diagonal each element of a matrix lies, given the indices of its axes."""
    return node.one("sub", columns, node.one("unsqueeze", rows, [1]))


def _with_diagonal(node: Node, vectors: SSAValue, elsewhere: float) -> SSAValue:
    offset = node.integer("offset")
    columns = node.one("pad", vectors, [max(offset, 0), max(-offset, 0)], None, [-1])
    places = node.places(columns, -1)
    on_diagonal = node.one("equal", _above_diagonal(node, places, places), offset)
    return node.one("where", on_diagonal, node.one("unsqueeze", columns, [-2]), elsewhere)


def _matrices_to(node: Node, x: SSAValue, rank: int) -> SSAValue:
    """Move the last two axes to `dim1` and `dim2`."""
    sources = {node.integer("dim1") % rank: rank - 2, node.integer("dim2") % rank: rank - 1}
    perm = list(range(rank - 2))
    for axis, source in sorted(sources.items()):
        perm.insert(axis, source)
    return node.one("transpose", x, perm=perm)


@translates("diag_embed")
def _diag_embed(node: Node) -> Outputs:
    return _matrices_to(node, _with_diagonal(node, node.input(0), 0), node.rank_of(0) + 1)


@translates("fill_diagonal_tensor")
def _fill_diagonal_tensor(node: Node) -> Outputs:
    x = node.input(0)
    offset = node.integer("offset")
    first = node.integer("dim1")
    second = node.integer("dim2")
    shape = node.one("shape_of", _diagonal(node, first, second))
    node.demand_shape(node.input(1), shape, "the values must have the diagonal's shape")
    # Each column has at most one place on the diagonal, so the values are laid along the columns.
    padded = node.one("pad", node.input(1), node.shape(max(offset, 0), node.size(x, second)), None, [-1])
    by_column = node.one("slice", padded, [0], node.shape(node.size(x, second)), [-1])
    on_diagonal = node.one("equal", _above_diagonal(node, node.places(x, first), node.places(x, second)), offset)
    rank = node.rank_of(0)
    on_diagonal = _matrices_to(node, node.one("expand", on_diagonal, [1] * rank), rank)
    return node.one("where", on_diagonal, _matrices_to(node, node.one("unsqueeze", by_column, [-2]), rank), x)


@translates("fill_diagonal")
def _fill_diagonal(node: Node) -> Outputs:
    """With `wrap`, the diagonal of a tall matrix starts again after a row's gap."""
    x = node.input(0)
    rank = node.rank_of(0)
    rows = node.places(x, 0)
    width = node.size(x, 1)
    if rank > 2:
        node.demand_shape(x, width, "all sizes must be equal")
    if node.flag("wrap"):
        rows = node.one("mod", rows, node.one("add", width, 1))
    elif rank > 2:
        node.unknown("on more than two axes, without wrap")
    rows = node.one("unsqueeze", rows, range(1, rank))
    chosen = node.one("less", rows, width)
    for axis in range(1, rank):
        places = node.one("unsqueeze", node.places(x, axis), range(1, rank - axis))
        offset = node.integer("offset") * (axis == rank - 1)
        chosen = node.one("logical_and", chosen, node.one("equal", node.one("sub", places, rows), offset))
    return node.one("where", chosen, node.number("value"), x)


@translates("tril_indices", "triu_indices")
def _triangle_indices(node: Node) -> Outputs:
    """A stable sort brings the triangle's places to the front. `nonzero` would lose their number."""
    is_upper = node.op_type == "triu_indices"
    rows, columns = map(node.integer, ("row", "col") if is_upper else ("rows", "cols"))
    offset = node.integer("offset")
    count = _places_up_to(rows, columns, offset - is_upper)
    if is_upper:
        count = rows * columns - count
    triangle = node.one("trilu", node.one("full", [rows, columns], 1), offset, upper=is_upper)
    order = node.one("argsort", node.one("neg", node.one("flatten", triangle)))
    numbers = node.one("slice", order, [0], [count])
    places = node.one("stack", *(node.one(part, numbers, max(columns, 1)) for part in ("floor_div", "mod")))
    return node.one("cast", places, to=node.dtype() or "int64")


def _places_up_to(rows: int, columns: int, diagonal: int) -> int:
    """Count a matrix's places on and below a diagonal: an endless triangle, less what lies beyond each edge."""

    def triangle(side: int) -> int:
        return max(side, 0) * (side + 1) // 2

    side = rows + diagonal
    return triangle(side) - triangle(side - columns) - triangle(diagonal) + triangle(diagonal - columns)
