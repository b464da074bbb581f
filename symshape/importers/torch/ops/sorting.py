"""Ops that order elements, or look them up among others."""

from collections.abc import Sequence

from symshape.importers.kit import Outputs
from symshape.importers.torch.node import Node, Number, Size, Value
from symshape.importers.torch.schemas import aten


@aten("sort.default|stable", "argsort.default|stable")
def _sort(node: Node, x: Value, dim: int = -1, descending: bool = False) -> Outputs:
    ops = ["argsort"] if node.op_type.startswith("argsort") else ["sort", "argsort"]
    return node.along_axis(x, lambda y: [node.one(op, y, axis=dim, descending=bool(descending)) for op in ops])


@aten("topk")
def _topk(node: Node, x: Value, k: Size, dim: int = -1, largest: bool = True) -> Outputs:
    return node.along_axis(x, lambda y: node.add("top_k", y, node.vector([k]), axis=dim, largest=bool(largest)))


@aten("kthvalue")
def _kthvalue(node: Node, x: Value, k: Size, dim: int = -1, keepdim: bool = False) -> Outputs:
    def pick(y: Value) -> Sequence[Value]:
        least = node.add("top_k", y, node.vector([k]), axis=dim, largest=False)
        return [node.one("gather", part, [-1] if keepdim else -1, axis=dim) for part in least]

    return node.along_axis(x, pick)


@aten("median.dim")
def _median(node: Node, x: Value, axis: int, keepdim: bool = False) -> Outputs:
    """The lower of two middle elements, or else the first NaN."""

    def pick(y: Value) -> Sequence[Value]:
        middle = node.one("floor_div", node.one("sub", node.size(y, axis), 1), 2)
        position = node.one("gather", node.one("argsort", y, axis=axis), node.vector([middle]), axis=axis)
        is_nan = node.one("not_equal", y, y)
        first_nan = node.one("argmax", is_nan, axis=axis, keepdims=True)
        position = node.one("where", node.one("reduce_any", is_nan, [axis], keepdims=True), first_nan, position)
        results = node.one("gather_elements", y, position, axis=axis), position
        return results if keepdim else [node.one("squeeze", result, [axis]) for result in results]

    return node.along_axis(x, pick)


@aten("cummax", "cummin", lowers=False)
def _running_extreme(node: Node, x: Value, _axis: int) -> Outputs:
    return node.uncomputed(node.shape(x), node.dtype(x)), node.uncomputed(node.shape(x), "int64")


@aten("_unique2", "unique_dim")
def _unique(
    node: Node, x: Value, dim: int | None = None, return_inverse: bool = False, return_counts: bool = False
) -> Outputs:
    values, _, inverse, counts = node.add("unique", x, axis=dim)
    if dim is not None:
        return values, inverse, counts
    nothing = node.vector([])
    inverse = node.one("reshape", inverse, node.shape(x))
    return values, inverse if return_inverse or return_counts else nothing, counts if return_counts else node.vector([])


@aten("unique_consecutive")
def _unique_consecutive(
    node: Node, x: Value, return_inverse: bool = False, return_counts: bool = False, dim: int | None = None
) -> Outputs:
    if dim is not None:
        node.unknown("along an axis")
    line = node.one("flatten", x)
    is_first = node.one("equal", node.count_up(node.size(line, 0)), 0)
    is_new = node.one("logical_or", is_first, node.one("not_equal", line, node.one("roll", line, [1])))
    starts = node.one("gather", node.one("nonzero", is_new), 0)
    inverse = node.one("reshape", node.one("sub", node.one("cumsum", node.cast(is_new, "int64"), 0), 1), node.shape(x))
    counts = node.one("sub", node.cut(node.one("pad", starts, [0, 1], node.size(line, 0)), 0, 1), starts)
    return node.one("gather", line, starts), inverse if return_inverse else None, counts if return_counts else None


@aten("isin.Tensor_Tensor|Tensor_Scalar")
def _isin(node: Node, x: Value, candidates: Number, invert: bool = False) -> Outputs:
    x, candidates = node.promote(x, candidates)
    matches = node.one("equal", node.one("unsqueeze", x, [-1]), node.one("flatten", candidates))
    found = node.one("reduce_any", matches, [-1])
    return node.one("logical_not", found) if invert else found


@aten("searchsorted.Tensor|Scalar")
def _searchsorted(
    node: Node,
    boundaries: Value,
    x: Number,
    out_int32: bool = False,
    right: bool = False,
    side: str | None = None,
    sorter: Value | None = None,
) -> Outputs:
    """Count the boundaries before each element, for which their order does not matter."""
    has_rows = node.rank(boundaries) > 1
    boundaries, x = node.promote(boundaries, x)
    if has_rows:
        node.require(
            node.shape(boundaries, 0, -1), "equal", node.shape(x, 0, -1), "there must be boundaries for each row"
        )
        boundaries = node.one("unsqueeze", boundaries, [-2])
    is_after = node.one(
        "greater" if right or side == "right" else "greater_equal", boundaries, node.one("unsqueeze", x, [-1])
    )
    return node.one("reduce_sum", node.cast(node.one("logical_not", is_after), "int32" if out_int32 else "int64"), [-1])


@aten("bucketize.Tensor")
def _bucketize(node: Node, x: Value, boundaries: Value, out_int32: bool = False, right: bool = False) -> Outputs:
    return _searchsorted(node, boundaries, x, out_int32, right)


@aten("bincount")
def _bincount(node: Node, x: Value, weights: Value | None = None, minlength: Size = 0) -> Outputs:
    dtype = "int64"
    if weights:
        dtype = "float32" if node.dtype(weights) == "float32" else "float64"
    indices = node.cast(x, "int64")
    greatest = node.one("reduce_max", node.one("pad", indices, [0, 1], node.one("sub", minlength, 1)))
    zeros = node.full(node.vector([node.one("add", greatest, 1)]), 0, dtype)
    node.add("demand_indices", zeros, indices)
    updates = node.cast(weights, dtype) if weights else node.full(node.shape(x), 1, dtype)
    return node.one("scatter_elements", zeros, indices, updates, reduction="add")
