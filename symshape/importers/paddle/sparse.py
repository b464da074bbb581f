"""Paddle's sparse ops, whose names carry their operands' layouts: `relu_coo_sp`, `add_coo_dense_sp`."""

from __future__ import annotations

from collections.abc import Callable

from xdsl.ir import SSAValue

from symshape.dims import MAX_SIZE
from symshape.importers.kit.rulebooks import add_sparse_conv, source_of_sites
from symshape.importers.paddle.elementwise import UNARY, scaled
from symshape.importers.paddle.layers import batch_normalized, padding_of
from symshape.importers.paddle.node import Node, Outputs, translates
from symshape.ir import BUILT_IN, dtypes

_DIRECT = {
    "coalesce_sp": "coalesce", "coo_to_csr_sp": "to_csr", "coo_to_dense_sp": "to_dense", "csr_to_coo_sp": "to_coo",
    "csr_to_dense_sp": "to_dense", "dense_to_csr_sp": "to_csr", "indices_sp": "sparse_indices",
    "values_coo_sp": "sparse_values", "values_csr_sp": "sparse_values",
} | {
    f"{theirs}_{layout}_sp": ours
    for theirs, ours in UNARY.items() for layout in ("coo", "csr") if BUILT_IN[ours].traits.sparse
}  # fmt: skip

_ON_VALUES: dict[str, Callable[[Node, SSAValue], SSAValue]] = {
    "batch_norm": batch_normalized,
    "divide_scalar": lambda node, values: node.one("div", values, node.number("scalar")),
    "leaky_relu": lambda node, values: node.one("leaky_relu", values, alpha=node.number("alpha")),
    "pow": lambda node, values: node.one("pow", values, node.number("factor")),
    "relu6": lambda node, values: node.one("clip", values, 0.0, 6.0),
    "scale": lambda node, values: scaled(node, values, node.number("scale")),
}


def _with_values(node: Node, x: SSAValue, change: Callable[[SSAValue], SSAValue]) -> SSAValue:
    return node.one("with_values", x, change(node.one("sparse_values", x)))


@translates(*_DIRECT)
def _direct(node: Node) -> Outputs:
    return node.one(_DIRECT[node.op_type], node.input(0))


@translates(*(f"{name}{layout}_sp" for name in _ON_VALUES for layout in ("", "_coo", "_csr")))
def _on_values(node: Node) -> Outputs:
    change = _ON_VALUES[node.op_type.removesuffix("_sp").removesuffix("_coo").removesuffix("_csr")]
    return _with_values(node, node.input(0), lambda values: change(node, values))


@translates("cast_coo_sp", "cast_csr_sp")
def _cast(node: Node) -> Outputs:
    """The width of the indices is no part of our types."""
    dtype = node.string("value_dtype")
    return node.one("cast", node.input(0), to=dtype) if dtype in dtypes.ALL else node.input(0)


@translates("dense_to_coo_sp")
def _dense_to_coo(node: Node) -> Outputs:
    return node.one("to_coo", node.input(0), sparse_dims=node.integer("sparse_dim"))


@translates("sparse_coo_tensor_sp")
def _sparse_coo_tensor(node: Node) -> Outputs:
    return node.one("sparse_coo", node.input(1), node.input(0), node.integer_list("shape"))


@translates("matmul_coo_dense_sp", "matmul_csr_dense_sp")
def _matmul(node: Node) -> Outputs:
    return node.one("sparse_matmul", node.input(0), node.input(1))


@translates("add_coo_dense_sp")
def _add_bias(node: Node) -> Outputs:
    if node.rank_of(1) != 1:
        node.unknown("with a dense operand that is no bias")
    return _with_values(node, node.input(0), lambda values: node.one("add", values, node.input(1)))


@translates("add_coo_coo_sp", "subtract_coo_coo_sp")
def _add(node: Node) -> Outputs:
    """A residual connection keeps its sites, and so their number and their rulebooks."""
    x, y = node.input(0), node.input(1) if node.op_type.startswith("add") else node.one("neg", node.input(1))
    if source_of_sites(x) is source_of_sites(y):
        others = node.one("sparse_values", node.one("coalesce", y))
        return _with_values(node, node.one("coalesce", x), lambda values: node.one("add", values, others))
    indices = node.one("concat", node.one("sparse_indices", x), node.one("sparse_indices", y), axis=1)
    values = node.one("concat", node.one("sparse_values", x), node.one("sparse_values", y))
    return node.one("coalesce", node.one("sparse_coo", indices, values, node.one("shape_of", x)))


@translates("conv3d_sp")
def _conv3d(node: Node) -> Outputs:
    """Paddle's `key` is not needed: layers share a rulebook wherever they can."""
    if node.integer("groups") != 1:
        node.unknown("with groups")
    x, weight, stride, dilation = (
        node.input(0),
        node.input(1),
        node.integer_list("strides"),
        node.integer_list("dilations"),
    )
    padding, subm, is_planar = padding_of(node, len(stride)), node.flag("subm"), len(stride) == 2
    if is_planar:  # an image is a volume of depth 1
        indices, shape = node.one("sparse_indices", x), node.one("shape_of", x)
        indices, shape = _with_depth(node, indices, 0), _with_depth(node, shape, 1)
        x = node.one("sparse_coo", indices, node.one("sparse_values", x), shape)
        weight, stride, dilation = node.one("unsqueeze", weight, [0]), [1, *stride], [1, *dilation]
        padding = padding if isinstance(padding, str) else [0, *padding[:2], 0, *padding[2:]]
    y = add_sparse_conv(node.emitter, x, weight, None, stride=stride, padding=padding, dilation=dilation, subm=subm)
    if not is_planar:
        return y
    indices = node.one("gather", node.one("sparse_indices", y), [0, 2, 3])
    shape = node.one("gather", node.one("shape_of", y), [0, 2, 3, 4])
    return node.one("sparse_coo", indices, node.one("sparse_values", y), shape)


def _with_depth(node: Node, rows: SSAValue, depth: int) -> SSAValue:
    """Insert a row of one number after the batch's."""
    batch, rest = node.one("slice", rows, [0], [1]), node.one("slice", rows, [1], [MAX_SIZE])
    return node.one("concat", batch, node.filled_like(batch, depth), rest)
