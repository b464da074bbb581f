"""Gathers and scatters along one axis, and embeddings. Most of them take no negative index."""

import math

from symshape.importers.kit import Outputs
from symshape.importers.torch.node import Node, Number, Size, Value
from symshape.importers.torch.ops.elementwise import compute
from symshape.importers.torch.ops.joining import runs_of
from symshape.importers.torch.schemas import aten
from symshape.ir.dtypes import INDICES, INTEGERS, integer_range

_REDUCTIONS = {
    "add": "add",
    "sum": "add",
    "multiply": "mul",
    "prod": "mul",
    "amax": "max",
    "amin": "min",
    "mean": "add",
}
_BAG_MODES = ("sum", "mean", "amax")


def _as_vector(node: Node, x: Value) -> Value:
    """A scalar stands for a vector of one element."""
    return x if node.rank(x) else node.one("flatten", x)


def _must_be_empty(node: Node, x: Value, index: Value) -> bool:
    """ATen takes indices of any rank and dtype if there are none. That is demanded where they are unfit."""
    is_unfit = max(node.rank(x), 1) != max(node.rank(index), 1) or node.dtype(index) not in INDICES
    if is_unfit:
        node.require(node.one("element_count", index), "equal", 0, "indices of this rank or dtype must be empty")
    return is_unfit


def _gather(node: Node, op: str, x: Value, indices: Value, axis: int) -> Value:
    node.add("demand_indices", x, indices, axis=axis)
    return node.one(op, x, indices, axis=axis)


@aten("index_select", takes_complex=True)
def _index_select(node: Node, x: Value, axis: int, index: Value) -> Outputs:
    return node.along_axis(x, lambda y: [_gather(node, "gather", y, _as_vector(node, index), axis)])


@aten("gather", takes_complex=True)
def _gather_elements(node: Node, x: Value, axis: int, index: Value) -> Outputs:
    if _must_be_empty(node, x, index):
        return node.full(node.shape(index), 0, node.dtype(x))
    return node.along_axis(
        index, lambda indices: [_gather(node, "gather_elements", _as_vector(node, x), indices, axis)]
    )


@aten("take", takes_complex=True)
def _take(node: Node, x: Value, index: Value) -> Outputs:
    return node.one("gather", node.one("flatten", x), index)


@aten("take_along_dim", takes_complex=True)
def _take_along_dim(node: Node, x: Value, index: Value, dim: int | None = None) -> Outputs:
    if dim is None:
        return _gather(node, "gather", node.one("flatten", x), node.one("flatten", index), 0)
    axis = node.axis(x, dim)

    def spread(y: Value, other: Value) -> Value:
        return node.one("expand", y, node.joined(node.shape(other, 0, axis), [1], node.shape(other, axis + 1)))

    return node.one("gather_elements", spread(x, index), spread(index, x), axis=axis)


@aten("embedding")
def _embedding(node: Node, table: Value, indices: Value, padding_idx: Size = -1) -> Outputs:
    return _gather(node, "gather", table, indices, 0)


@aten("one_hot")
def _one_hot(node: Node, indices: Value, num_classes: Size = -1) -> Outputs:
    if num_classes == -1:
        node.require_filled(node.shape(indices), "without a number of classes, the indices")
        num_classes = node.one("add", node.one("reduce_max", indices), 1)
    codes = node.one("one_hot", indices, num_classes, [0, 1])
    node.add("demand_indices", codes, indices, axis=-1)
    return codes


def _neutral(reduce: str, dtype: str) -> float:
    extremes: tuple[float, float] = (-math.inf, math.inf)
    if dtype in INTEGERS:
        extremes = integer_range(dtype)
    elif dtype == "bool":
        extremes = (0, 1)
    low, high = extremes
    return {"prod": 1, "amax": low, "amin": high}.get(reduce, 0)


def _scattered(
    node: Node, x: Value, axis: int, indices: Value, updates: Value, dtype: str, reduce: str | None, include_self: bool
) -> Value:
    """The updates have the indices' shape."""

    def scatter(base: Value, values: Value, reduction: str = "none") -> Value:
        return node.one("scatter_elements", base, indices, values, axis=axis, reduction=reduction)

    if reduce is None:
        return scatter(x, updates)
    if not include_self:
        x = scatter(x, node.full(node.shape(indices), _neutral(reduce, dtype), dtype))
    y = scatter(x, updates, _REDUCTIONS[reduce])
    if reduce != "mean":
        return y
    counts = scatter(
        node.full(node.shape(x), int(include_self), dtype), node.full(node.shape(indices), 1, dtype), "add"
    )
    return node.one("floor_div" if dtype in INTEGERS else "div", y, node.one("maximum", counts, 1))


@aten("scatter.src|value|reduce|value_reduce", "scatter_add", "scatter_reduce.two")
def _scatter(
    node: Node, x: Value, axis: int, index: Value, source: Number, reduce: str | None = None, include_self: bool = True
) -> Outputs:
    if _must_be_empty(node, x, index):
        return x
    dtype = node.dtype(x)
    indices = _as_vector(node, index)
    if isinstance(source, Value) and not node.saved(source).is_number:
        updates = node.one("slice", _as_vector(node, source), [0] * max(node.rank(x), 1), node.shape(indices))
    else:
        updates = node.full(node.shape(indices), source, dtype)
    reduce = "add" if node.op_type == "scatter_add.default" else reduce

    def write(y: Value) -> list[Value]:
        node.add("demand_indices", y, indices, axis=axis)
        return [_scattered(node, y, axis, indices, updates, dtype, reduce, include_self)]

    return node.along_axis(x, write)


def _write_slices(node: Node, x: Value, axis: int, index: Value, updates: Value, reduction: str) -> Value:
    front, slices = (node.one("move_axis", y, source=axis, destination=0) for y in (x, updates))
    tuples = node.one("unsqueeze", _as_vector(node, index), [1])
    written = node.one("scatter_nd", front, tuples, slices, reduction=reduction)
    return node.one("move_axis", written, source=0, destination=axis)


@aten("index_add", "index_copy")
def _index_add(node: Node, x: Value, axis: int, index: Value, source: Value, alpha: Number = 1) -> Outputs:
    updates = _as_vector(node, source)
    if alpha != 1:
        updates = compute(node, "mul", node.dtype(x), updates, alpha)

    def write(y: Value) -> list[Value]:
        node.add("demand_indices", y, index, axis=axis)
        return [_write_slices(node, y, axis, index, updates, "add" if node.op_type == "index_add.default" else "none")]

    return node.along_axis(x, write)


@aten("index_fill.int_Scalar|int_Tensor")
def _index_fill(node: Node, x: Value, axis: int, index: Value, value: Number) -> Outputs:
    def write(y: Value) -> list[Value]:
        shape = node.shape(node.one("gather", y, _as_vector(node, index), axis=axis))
        return [_write_slices(node, y, axis, index, node.full(shape, value, node.dtype(x)), "none")]

    return node.along_axis(x, write)


@aten("embedding_bag.padding_idx", "_embedding_bag", "_embedding_bag_forward_only")
def _embedding_bag(
    node: Node,
    table: Value,
    indices: Value,
    offsets: Value,
    mode: int = 0,
    per_sample_weights: Value | None = None,
    include_last_offset: bool = False,
    padding_idx: int | None = None,
) -> Outputs:
    """The other results serve the gradient. Rows outside every bag, and padding, go to a bag that is then dropped."""
    dtype = node.dtype(table)
    rows = _gather(node, "gather", table, indices, 0)
    if per_sample_weights:
        node.require_shape(per_sample_weights, node.shape(indices), "there must be a weight for each index")
        rows = node.one("mul", rows, node.one("unsqueeze", per_sample_weights, [1]))
    bags = runs_of(node, node.cast(offsets, "int64"), node.size(indices, 0))
    if padding_idx is not None and (padding_idx >= 0 or node.op_type.startswith("embedding_bag")):
        padding = node.one("cast_like", node.one("mod", padding_idx, node.size(table, 0)), indices)
        bags = node.one("where", node.one("equal", indices, padding), 0, bags)
    zeros = node.full(node.vector([node.one("add", node.size(offsets, 0), 1), node.size(table, 1)]), 0, dtype)
    spread = node.one("broadcast_to", node.one("unsqueeze", bags, [1]), node.shape(rows))
    pooled = _scattered(node, zeros, 0, spread, rows, dtype, _BAG_MODES[mode], include_self=False)
    return node.cut(pooled, 0, 1, -1) if include_last_offset else node.cut(pooled, 0, 1)
