"""Ops that show a tensor's memory in another shape or order, or a part of it."""

from collections.abc import Sequence
from itertools import pairwise

from symshape.dims import MAX_SIZE
from symshape.importers.kit import Outputs
from symshape.importers.torch.node import Node, Size, Value
from symshape.importers.torch.schemas import aten
from symshape.ir.dtypes import numpy_dtype

_CONTIGUOUS_FORMAT = 1


@aten("alias", "detach", "resolve_conj", "resolve_neg", view=True)
def _alias(node: Node, x: Value) -> Outputs:
    return x


@aten("contiguous", view=True)
def _contiguous(node: Node, x: Value) -> Outputs:
    if node.attributes.get("memory_format", _CONTIGUOUS_FORMAT) != _CONTIGUOUS_FORMAT or not node.is_contiguous(x):
        node.may_alias()
    return x


@aten("view", "_unsafe_view", "reshape", view=True)
def _reshape(node: Node, x: Value, sizes: Sequence[Size]) -> Outputs:
    if node.op_type == "reshape.default" and not node.is_contiguous(x):
        node.may_alias()
    return node.one("reshape", x, node.vector(sizes))


@aten("view_as", "reshape_as", view=True)
def _reshape_as(node: Node, x: Value, other: Value) -> Outputs:
    if node.op_type == "reshape_as.default" and not node.is_contiguous(x):
        node.may_alias()
    return node.one("reshape", x, node.shape(other))


@aten("view.dtype")
def _view_as_dtype(node: Node, x: Value, dtype: str) -> Outputs:
    if numpy_dtype(dtype).itemsize != numpy_dtype(node.dtype(x)).itemsize or "bool" in (dtype, node.dtype(x)):
        node.unknown("between dtypes of other widths")
    node.may_alias()
    return node.one("bit_cast", x, dtype=dtype)


@aten("flatten.using_ints", "ravel", view=True)
def _flatten(node: Node, x: Value, start_dim: int = 0, end_dim: int = -1) -> Outputs:
    if not node.is_contiguous(x):
        node.may_alias()
    return node.one("flatten", x, start=start_dim, end=end_dim)


@aten("unflatten.int", view=True)
def _unflatten(node: Node, x: Value, dim: int, sizes: Sequence[Size]) -> Outputs:
    """The axis alone is unflattened first, since a -1 is resolved even where another axis is empty."""
    axis = node.axis(x, dim)
    line = node.one("broadcast_to", node.constant(False), node.shape(x, axis, axis + 1))
    parts = node.shape(node.one("reshape", line, node.vector(sizes)))
    return node.one("reshape", x, node.joined(node.shape(x, 0, axis), parts, node.shape(x, axis + 1)))


@aten("squeeze.default|dim|dims", view=True)
def _squeeze(node: Node, x: Value, dim: int | Sequence[int] | None = None) -> Outputs:
    if dim is None:
        dim = range(node.rank(x))
    axes = [dim] if isinstance(dim, int) else dim
    return node.one("squeeze_as_exported", x, axes=axes, dropped=node.rank(x) - len(node.result_types[0].sizes))


@aten("unsqueeze", view=True)
def _unsqueeze(node: Node, x: Value, axis: int) -> Outputs:
    return node.one("unsqueeze", x, [axis])


@aten("atleast_1d", "atleast_2d", "atleast_3d", view=True)
def _at_least(node: Node, x: Value) -> Outputs:
    wanted = int(node.op_type.removeprefix("atleast_")[0])
    added = [0, 2][node.rank(x) - 1 : wanted - 1] if node.rank(x) else list(range(wanted))
    return node.one("unsqueeze", x, added) if added else x


@aten("expand", "broadcast_to", view=True)
def _expand(node: Node, x: Value, sizes: Sequence[Size]) -> Outputs:
    return node.one("broadcast_to", x, node.vector(sizes))


@aten("expand_as", view=True)
def _expand_as(node: Node, x: Value, other: Value) -> Outputs:
    return node.one("broadcast_to", x, node.shape(other))


@aten("permute", view=True)
def _permute(node: Node, x: Value, order: Sequence[int]) -> Outputs:
    return node.one("transpose", x, perm=[axis + len(order) if axis < 0 else axis for axis in order])


@aten("t", "numpy_T", view=True)
def _reverse_axes(node: Node, x: Value) -> Outputs:
    return _permute(node, x, range(node.rank(x))[::-1])


@aten("transpose.int", "swapaxes", "swapdims", view=True)
def _transpose(node: Node, x: Value, first: int, second: int) -> Outputs:
    exchanged = {node.axis(x, first): second, node.axis(x, second): first}
    return _permute(node, x, [exchanged.get(axis, axis) for axis in range(node.rank(x))])


@aten("mT", view=True)
def _transpose_matrices(node: Node, x: Value) -> Outputs:
    return _transpose(node, x, -1, -2)


@aten("movedim.int|intlist", "moveaxis.int|intlist", view=True)
def _movedim(node: Node, x: Value, source: int | Sequence[int], destination: int | Sequence[int]) -> Outputs:
    sources, destinations = ([given] if isinstance(given, int) else given for given in (source, destination))
    placed = {node.axis(x, new): node.axis(x, old) for old, new in zip(sources, destinations, strict=True)}
    others = [axis for axis in range(node.rank(x)) if axis not in placed.values()]
    return _permute(node, x, [placed[axis] if axis in placed else others.pop(0) for axis in range(node.rank(x))])


@aten("select.int", view=True)
def _select(node: Node, x: Value, axis: int, index: Size) -> Outputs:
    return node.one("gather", x, index, axis=axis)


@aten("slice.Tensor", view=True)
def slice_axis(
    node: Node, x: Value, dim: int = 0, start: Size | None = None, end: Size | None = None, step: Size = 1
) -> Value:
    if not isinstance(step, int):
        node.require(step, "greater", 0, "a slice's step must be positive")
    return node.cut(x, dim, start or 0, MAX_SIZE if end is None else end, step)


@aten("narrow", view=True)
def _narrow(node: Node, x: Value, axis: int, start: Size, length: Size) -> Outputs:
    size = node.size(x, axis)
    first = node.one("where", node.one("less", start, 0), node.one("add", size, start), start)
    rest = node.one("sub", node.one("sub", size, first), length)
    return node.add("split", x, node.vector([first, length, rest]), parts=3, axis=axis)[1]


@aten("split_with_sizes", "split.sizes", view=True)
def _split_with_sizes(node: Node, x: Value, sizes: Sequence[Size], dim: int = 0) -> Outputs:
    return node.add("split", x, node.vector(sizes), parts=len(sizes), axis=dim)


@aten("split.Tensor", view=True)
def _split(node: Node, x: Value, length: Size, dim: int = 0) -> Outputs:
    """The program has a fixed number of parts. Those after the last that it uses may be missing."""
    count = len(node.outputs)
    bounds = [node.one("mul", length, number) for number in range(count + 1)]
    size = node.size(x, dim)
    what = f"the axis must split into {count} parts"
    node.require(size, "less_equal", bounds[-1], what)
    if last := max(filter(node.wants, range(count)), default=0):
        # An empty axis has as many parts of length 0 as there are chunks.
        node.require(node.one("maximum", size, 1), "greater", bounds[last], what)
    return [node.cut(x, dim, start, end) for start, end in pairwise(bounds)]


@aten("chunk", view=True)
def _chunk(node: Node, x: Value, chunks: int, dim: int = 0) -> Outputs:
    return _split(node, x, node.one("floor_div", node.one("add", node.size(x, dim), chunks - 1), chunks), dim)


@aten("tensor_split.sections|indices", view=True)
def _tensor_split(node: Node, x: Value, cuts: int | Sequence[Size], dim: int = 0) -> Outputs:
    if isinstance(cuts, int):
        size = node.size(x, dim)
        length = node.one("floor_div", size, cuts)
        longer = node.one("mod", size, cuts)
        numbers = range(1, min(cuts, len(node.outputs)))
        cuts = [node.one("add", node.one("mul", length, at), node.one("minimum", longer, at)) for at in numbers]
    return [slice_axis(node, x, dim, start, end) for start, end in pairwise([0, *cuts, None])]


@aten("unbind.int", view=True)
def _unbind(node: Node, x: Value, dim: int = 0) -> Outputs:
    count = len(node.outputs)
    node.require(node.size(x, dim), "equal", count, f"the axis must unbind into {count} tensors")
    return [node.one("gather", x, index, axis=dim) for index in range(count)]


def windows(node: Node, x: Value, axis: int, width: Size, step: Size) -> Value:
    """Return the windows along an axis, with their elements on a new last one."""
    slack = node.one("sub", node.size(x, axis), width)
    node.require(slack, "greater_equal", 0, "a window must fit its axis")
    starts = node.one("arange", node.constant(0), node.one("add", slack, 1), step)
    positions = node.one("add", node.one("unsqueeze", starts, [1]), node.count_up(width))
    return node.one("move_axis", node.one("gather", x, positions, axis=axis), source=axis + 1, destination=-1)


@aten("unfold", view=True)
def _unfold(node: Node, x: Value, dim: int, width: Size, step: Size) -> Outputs:
    if node.rank(x) == 0:
        return node.cut(node.one("flatten", x), 0, 0, width)
    return windows(node, x, node.axis(x, dim), width, step)


@aten("as_strided", view=True)
def _as_strided(
    node: Node, x: Value, sizes: Sequence[Size], strides: Sequence[Size], storage_offset: Size | None = None
) -> Outputs:
    if not node.is_contiguous(x):
        return node.uncomputed(node.vector(sizes), node.dtype(x))
    positions = node.as_value(storage_offset or 0)
    for size, stride in zip(sizes, strides, strict=True):
        positions = node.one(
            "add", node.one("unsqueeze", positions, [-1]), node.one("mul", node.count_up(size), stride)
        )
    return node.one("gather", node.one("flatten", x), positions)


@aten("resize_", view=True)
def _resize(node: Node, x: Value, sizes: Sequence[Size]) -> Outputs:
    shape = node.vector(sizes)
    if not node.is_contiguous(x):
        return node.uncomputed(shape, node.dtype(x))
    added = node.one("sub", node.one("reduce_prod", shape), node.one("element_count", x))
    return node.one("reshape", node.one("pad", node.one("flatten", x), node.vector([0, added])), shape)
