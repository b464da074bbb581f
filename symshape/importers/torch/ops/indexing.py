"""Reading and writing by tensors of indices, as NumPy does, and diagonals."""

from collections.abc import Sequence
from typing import NamedTuple

from symshape.dims import MAX_SIZE
from symshape.importers.kit import Outputs
from symshape.importers.torch.node import Node, Size, Value
from symshape.importers.torch.ops.views import slice_axis
from symshape.importers.torch.promotion import accumulator
from symshape.importers.torch.schemas import aten

_MASKS = ("bool", "uint8")


class _Selection(NamedTuple):
    """Indices on some axes, which `gather_nd` and `scatter_nd` need in front."""

    order: list[int]
    """The indexed axes, then the others."""
    tuples: Value
    layout: list[int]
    """Takes the indices' axes to where the indexed ones were, unless a slice parts those."""


def _by_axis(node: Node, x: Value, indices: Sequence[Value | None]) -> tuple[dict[int, Value], int]:
    """Return the integer indices on each axis, and the rank that they broadcast to."""
    found = {}
    axis = rank = 0
    for index in indices:
        if index is None or node.dtype(index) not in _MASKS:
            if index is not None:
                found[axis] = node.cast(index, "int64")
                rank = max(rank, node.rank(index))
            axis += 1
            continue
        count = node.rank(index)
        if not count:
            node.unknown("with a mask of rank 0")
        node.require_shape(index, node.shape(x, axis, axis + count), "a mask must have the shape of the axes it covers")
        positions = node.one("nonzero", index)
        found |= {axis + row: node.one("gather", positions, row) for row in range(count)}
        rank = max(rank, 1)
        axis += count
    return found, rank


def _select(node: Node, rank: int, indices: dict[int, Value], index_rank: int) -> _Selection:
    others = [axis for axis in range(rank) if axis not in indices]
    tuples = node.one("stack", *node.add("broadcast_tensors", *indices.values()), axis=-1)
    are_adjacent = max(indices) - min(indices) < len(indices)
    split = index_rank + (min(indices) if are_adjacent else 0)
    layout = [*range(index_rank, split), *range(index_rank), *range(split, index_rank + len(others))]
    return _Selection([*indices, *others], tuples, layout)


def _inverse(order: list[int]) -> list[int]:
    return sorted(range(len(order)), key=order.__getitem__)


def _take(node: Node, x: Value, selection: _Selection) -> Value:
    taken = node.one("gather_nd", node.one("transpose", x, perm=selection.order), selection.tuples)
    return node.one("transpose", taken, perm=selection.layout)


def _put(node: Node, x: Value, selection: _Selection, values: Value, reduction: str = "none") -> Value:
    spread = node.one("broadcast_to", values, node.shape(_take(node, x, selection)))
    updates = node.one("transpose", spread, perm=_inverse(selection.layout))
    front = node.one("transpose", x, perm=selection.order)
    written = node.one("scatter_nd", front, selection.tuples, updates, reduction=reduction)
    return node.one("transpose", written, perm=_inverse(selection.order))


@aten("index.Tensor", "_unsafe_index.Tensor", takes_complex=True)
def _index(node: Node, x: Value, indices: Sequence[Value | None]) -> Outputs:
    found, rank = _by_axis(node, x, indices)
    if len(found) == 1:
        ((axis, index),) = found.items()
        return node.one("gather", x, index, axis=axis)
    return _take(node, x, _select(node, node.rank(x), found, rank))


@aten("index_put", takes_complex=True)
def _index_put(
    node: Node, x: Value, indices: Sequence[Value | None], values: Value, accumulate: bool = False
) -> Outputs:
    updates = node.cast(values, node.dtype(x))
    match indices:
        case [Value() as mask] if node.dtype(mask) == "bool" and node.rank(values) == 0 and not accumulate:
            count = node.rank(mask)
            node.require_shape(mask, node.shape(x, 0, count), "a mask must have the shape of the axes it covers")
            return node.one("where", node.one("unsqueeze", mask, range(count, node.rank(x))), updates, x)
    selection = _select(node, node.rank(x), *_by_axis(node, x, indices))
    return _put(node, x, selection, updates, "add" if accumulate else "none")


@aten("slice_scatter", takes_complex=True)
def _slice_scatter(
    node: Node,
    x: Value,
    source: Value,
    dim: int = 0,
    start: Size | None = None,
    end: Size | None = None,
    step: Size = 1,
) -> Outputs:
    node.require_shape(source, node.shape(slice_axis(node, x, dim, start, end, step)), "the source must fill the slice")
    bounds = (node.vector([given]) for given in (start or 0, MAX_SIZE if end is None else end, step))
    return node.one("set_slice", x, node.cast(source, node.dtype(x)), *bounds, axes=[dim])


@aten("select_scatter", takes_complex=True)
def _select_scatter(node: Node, x: Value, source: Value, axis: int, index: Size) -> Outputs:
    node.require_shape(source, node.shape(node.one("gather", x, index, axis=axis)), "the source must fill the slice")
    start = node.vector([index])
    return node.one("set_slice", x, node.cast(source, node.dtype(x)), start, start, [1], axes=[axis], dropped=[axis])


def _on_diagonal(node: Node, x: Value, rank: int, offset: int, first: int, second: int) -> _Selection:
    starts = {first % rank: max(-offset, 0), second % rank: max(offset, 0)}
    rooms = (node.one("sub", node.size(x, axis), start) for axis, start in starts.items())
    steps = node.count_up(node.one("minimum", *rooms))
    indices = {axis: node.one("add", steps, start) for axis, start in starts.items()}
    return _select(node, rank, indices, 1)._replace(layout=[*range(1, rank - 1), 0])


@aten("diagonal", view=True)
def _diagonal(node: Node, x: Value, offset: int = 0, dim1: int = 0, dim2: int = 1) -> Value:
    return _take(node, x, _on_diagonal(node, x, node.rank(x), offset, dim1, dim2))


@aten("diagonal_scatter")
def _diagonal_scatter(node: Node, x: Value, source: Value, offset: int = 0, dim1: int = 0, dim2: int = 1) -> Outputs:
    selection = _on_diagonal(node, x, node.rank(x), offset, dim1, dim2)
    node.require_shape(source, node.shape(_take(node, x, selection)), "the source must fill the diagonal")
    return _put(node, x, selection, node.cast(source, node.dtype(x)))


@aten("diag_embed")
def _diag_embed(node: Node, x: Value, offset: int = 0, dim1: int = -2, dim2: int = -1) -> Outputs:
    rank = node.rank(x) + 1
    side = node.one("add", node.size(x, -1), abs(offset))
    others = (node.size(x, axis) for axis in range(rank - 2))
    shape = [side if axis in (dim1 % rank, dim2 % rank) else next(others, side) for axis in range(rank)]
    zeros = node.full(node.vector(shape), 0, node.dtype(x))
    return _put(node, zeros, _on_diagonal(node, zeros, rank, offset, dim1, dim2), x)


@aten("diag")
def _diag(node: Node, x: Value, diagonal: int = 0) -> Outputs:
    return _diag_embed(node, x, diagonal) if node.rank(x) == 1 else _diagonal(node, x, diagonal)


@aten("trace")
def _trace(node: Node, x: Value) -> Outputs:
    return node.one("reduce_sum", node.cast(_diagonal(node, x), accumulator(node.dtype(x))))


@aten("masked_select", takes_complex=True)
def _masked_select(node: Node, x: Value, mask: Value) -> Outputs:
    return node.one("masked_select", x, mask)


@aten("masked_scatter")
def _masked_scatter(node: Node, x: Value, mask: Value, source: Value) -> Outputs:
    """Each true element takes the source's next. The others take one that is put in front of those."""
    mask = node.one("expand", mask, node.shape(x))
    flags = node.cast(node.one("flatten", mask), "int64")
    positions = node.one("mul", node.one("cumsum", flags, 0), flags)
    taken = node.one("gather", node.one("pad", node.one("flatten", source), [1, 0]), positions)
    return node.one("where", mask, node.one("reshape", taken, node.shape(mask)), x)


@aten("nonzero", "argwhere")
def _nonzero(node: Node, x: Value) -> Outputs:
    return node.one("transpose", node.one("nonzero", x), perm=(1, 0))


@aten("where", "nonzero_numpy")
def _nonzero_by_axis(node: Node, x: Value) -> Outputs:
    positions = node.one("nonzero", x if node.rank(x) else node.one("flatten", x))
    return [node.one("gather", positions, row) for row in range(len(node.outputs))]
