"""Paddle's sparse ops, whose names carry their operands' layouts: `relu_coo_sp`, `add_coo_dense_sp`."""

from __future__ import annotations

from collections.abc import Callable

from xdsl.ir import SSAValue

from symshape.dims import MAX_SIZE
from symshape.importers.paddle.elementwise import UNARY, scaled
from symshape.importers.paddle.layers import batch_normalized, padding_of
from symshape.importers.paddle.node import Node, Results, UntranslatableError, translates
from symshape.ir import REGISTRY, dtypes
from symshape.ops.rulebooks import add_sparse_conv, source_of_sites

_DIRECT = {
    "coalesce_sp": "coalesce", "coo_to_csr_sp": "to_csr", "coo_to_dense_sp": "to_dense", "csr_to_coo_sp": "to_coo",
    "csr_to_dense_sp": "to_dense", "dense_to_csr_sp": "to_csr", "indices_sp": "sparse_indices",
    "values_coo_sp": "sparse_values", "values_csr_sp": "sparse_values",
} | {
    f"{theirs}_{layout}_sp": ours
    for theirs, ours in UNARY.items() for layout in ("coo", "csr") if REGISTRY[ours].sparse
}  # fmt: skip

_ON_VALUES: dict[str, Callable[[Node, SSAValue], SSAValue]] = {
    "batch_norm": batch_normalized,
    "divide_scalar": lambda node, values: node.emit("div", values, node.attribute("scalar", float)),
    "leaky_relu": lambda node, values: node.emit("leaky_relu", values, alpha=node.attribute("alpha", float)),
    "pow": lambda node, values: node.emit("pow", values, node.attribute("factor", float)),
    "relu6": lambda node, values: node.emit("clip", values, 0.0, 6.0),
    "scale": lambda node, values: scaled(node, values, node.attribute("scale", float)),
}


def _with_values(node: Node, x: SSAValue, change: Callable[[SSAValue], SSAValue]) -> SSAValue:
    return node.emit("with_values", x, change(node.emit("sparse_values", x)))


@translates(*_DIRECT)
def _direct(node: Node) -> Results:
    return node.emit(_DIRECT[node.name], node[0])


@translates(*(f"{name}{layout}_sp" for name in _ON_VALUES for layout in ("", "_coo", "_csr")))
def _on_values(node: Node) -> Results:
    change = _ON_VALUES[node.name.removesuffix("_sp").removesuffix("_coo").removesuffix("_csr")]
    return _with_values(node, node[0], lambda values: change(node, values))


@translates("cast_coo_sp", "cast_csr_sp")
def _cast(node: Node) -> Results:
    """The width of the indices is no part of our types."""
    dtype = node.attribute("value_dtype", str)
    return node.emit("cast", node[0], to=dtype) if dtype in dtypes.ALL else node[0]


@translates("dense_to_coo_sp")
def _dense_to_coo(node: Node) -> Results:
    return node.emit("to_coo", node[0], sparse_dims=node.attribute("sparse_dim", int))


@translates("sparse_coo_tensor_sp")
def _sparse_coo_tensor(node: Node) -> Results:
    return node.emit("sparse_coo", node[1], node[0], node.integers("shape"))


@translates("matmul_coo_dense_sp", "matmul_csr_dense_sp")
def _matmul(node: Node) -> Results:
    return node.emit("sparse_matmul", node[0], node[1])


@translates("add_coo_dense_sp")
def _add_bias(node: Node) -> Results:
    if node.rank(1) != 1:
        raise UntranslatableError("a dense operand that is no bias")
    return _with_values(node, node[0], lambda values: node.emit("add", values, node[1]))


@translates("add_coo_coo_sp", "subtract_coo_coo_sp")
def _add(node: Node) -> Results:
    """A residual connection keeps its sites, and so their number and their rulebooks."""
    x, y = node[0], node[1] if node.name.startswith("add") else node.emit("neg", node[1])
    if source_of_sites(x) is source_of_sites(y):
        others = node.emit("sparse_values", node.emit("coalesce", y))
        return _with_values(node, node.emit("coalesce", x), lambda values: node.emit("add", values, others))
    indices = node.emit("concat", node.emit("sparse_indices", x), node.emit("sparse_indices", y), axis=1)
    values = node.emit("concat", node.emit("sparse_values", x), node.emit("sparse_values", y))
    return node.emit("coalesce", node.emit("sparse_coo", indices, values, node.emit("shape_of", x)))


@translates("conv3d_sp")
def _conv3d(node: Node) -> Results:
    """Paddle's `key` is not needed: layers share a rulebook wherever they can."""
    if node.attribute("groups", int) != 1:
        raise UntranslatableError("groups")
    x, weight, stride, dilation = node[0], node[1], node.integers("strides"), node.integers("dilations")
    padding, subm, is_planar = padding_of(node, len(stride)), node.flag("subm"), len(stride) == 2
    if is_planar:  # an image is a volume of depth 1
        indices, shape = node.emit("sparse_indices", x), node.emit("shape_of", x)
        indices, shape = _with_depth(node, indices, 0), _with_depth(node, shape, 1)
        x = node.emit("sparse_coo", indices, node.emit("sparse_values", x), shape)
        weight, stride, dilation = node.emit("unsqueeze", weight, [0]), [1, *stride], [1, *dilation]
        padding = padding if isinstance(padding, str) else [0, *padding[:2], 0, *padding[2:]]
    y, *_ = add_sparse_conv(node.builder, x, weight, None, stride=stride, padding=padding, dilation=dilation, subm=subm)
    if not is_planar:
        return y
    indices = node.emit("gather", node.emit("sparse_indices", y), [0, 2, 3])
    shape = node.emit("gather", node.emit("shape_of", y), [0, 2, 3, 4])
    return node.emit("sparse_coo", indices, node.emit("sparse_values", y), shape)


def _with_depth(node: Node, rows: SSAValue, depth: int) -> SSAValue:
    """Insert a row of one number after the batch's."""
    batch, rest = node.emit("slice", rows, [0], [1]), node.emit("slice", rows, [1], [MAX_SIZE])
    return node.emit("concat", batch, node.filled_like(batch, depth), rest)
