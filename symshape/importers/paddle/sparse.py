"""Paddle's sparse ops, whose names carry their operands' layouts: `relu_coo_sp`, `add_coo_dense_sp`."""

from __future__ import annotations

from collections.abc import Callable

from xdsl.ir import SSAValue

from symshape.dims import MAX_SIZE
from symshape.importers.kit.rulebooks import add_sparse_conv, source_of_sites
from symshape.importers.paddle.elementwise import scaled
from symshape.importers.paddle.layers import batch_normalized, padding_of
from symshape.importers.paddle.node import Node, Outputs, plain, translates
from symshape.importers.paddle.translation import ProgramNode, as_tensors
from symshape.ir import dtypes

_LAYOUTS = ("coo", "csr")
_BINARY = {"add": "add", "subtract": "sub", "multiply": "mul"}
_UNARY = (
    "abs", "asin", "asinh", "atan", "atanh", "expm1", "isnan", "log1p", "relu", "sin", "sinh", "sqrt", "square", "tan",
    "tanh",
)  # fmt: skip

for _layout in _LAYOUTS:
    for _name in _UNARY:
        plain(f"{_name}_{_layout}_sp", _name)
    plain(f"{_layout}_to_dense_sp", "to_dense")
    plain(f"matmul_{_layout}_dense_sp", "sparse_matmul")
    plain(f"values_{_layout}_sp", "sparse_values")
plain("coalesce_sp", "coalesce")
plain("coo_to_csr_sp", "to_csr")
plain("csr_to_coo_sp", "to_coo")
plain("dense_to_coo_sp", "to_coo", sparse_dims="sparse_dim")
plain("dense_to_csr_sp", "to_csr")

_ON_VALUES: dict[str, Callable[[Node, SSAValue], SSAValue]] = {
    "divide_scalar": lambda node, values: node.one("div", values, node.number("scalar")),
    "leaky_relu": lambda node, values: node.one("leaky_relu", values, alpha=node.number("alpha")),
    "pow": lambda node, values: node.one("pow", values, node.number("factor")),
    "relu6": lambda node, values: node.one("clip", values, 0.0, 6.0),
    "scale": lambda node, values: scaled(node, values, node.number("scale")),
}


def _with_values(node: Node, x: SSAValue, change: Callable[[SSAValue], SSAValue]) -> SSAValue:
    return node.one("with_values", x, change(node.one("sparse_values", x)))


@translates(*(f"{name}_{layout}_sp" for name in _ON_VALUES for layout in _LAYOUTS))
def _on_values(node: Node) -> Outputs:
    name, _layout, _suffix = node.op_type.rsplit("_", 2)
    return _with_values(node, node.input(0), lambda values: _ON_VALUES[name](node, values))


@translates("batch_norm_sp")
def _batch_norm(node: Node) -> Outputs:
    return _with_values(node, node.input(0), lambda values: batch_normalized(node, values))


@translates("cast_coo_sp", "cast_csr_sp")
def _cast(node: Node) -> Outputs:
    dtype = node.string("value_dtype")
    return node.one("cast", node.input(0), to=dtype) if dtype in dtypes.ALL else node.input(0)


@translates("indices_sp")
def _indices(node: ProgramNode) -> Outputs:
    """Neither our types nor the saved ones hold the width of the indices, so look for the op that chose it."""
    indices = node.one("sparse_indices", node.input(0))
    source = node.translation.producers.get(node.op.operands[0])
    while source is not None and source.name.removesuffix("_").endswith("_sp") and source.operands:
        if source.name == "sparse_coo_tensor_sp":
            (given,) = as_tensors([node.translation.lookup(source.operands[1])])
            return node.one("cast_like", indices, given)
        if (dtype := source.attributes.get("index_dtype")) in dtypes.INDICES:
            return node.one("cast", indices, to=dtype)
        if source.name.startswith("dense_to_"):
            break
        source = node.translation.producers.get(source.operands[0])
    return indices


@translates("sparse_coo_tensor_sp")
def _sparse_coo_tensor(node: Node) -> Outputs:
    return node.one("sparse_coo", node.input(1), node.input(0), node.integer_list("shape"))


@translates("add_coo_dense_sp")
def _add_bias(node: Node) -> Outputs:
    if node.rank_of(1) != 1:
        node.unknown("with a dense operand that is no bias")
    return _with_values(node, node.input(0), lambda values: node.one("add", values, node.input(1)))


@translates(*(f"{name}_{layout}_{layout}_sp" for name in _BINARY for layout in _LAYOUTS))
def _binary(node: Node) -> Outputs:
    name, layout, *_ = node.op_type.split("_")
    x = node.input(0)
    y = node.input(1)
    node.demand_shape(y, node.one("shape_of", x), "the operands must have one shape")
    if layout == "csr":
        return node.one("to_csr", _combined(node, _BINARY[name], node.one("to_coo", x), node.one("to_coo", y)))
    return _combined(node, _BINARY[name], x, y)


def _combined(node: Node, op: str, x: SSAValue, y: SSAValue) -> SSAValue:
    """Paddle stores the sites of both operands, in a product too.

    A residual connection keeps its sites, and so their number and their rulebooks.
    """
    if source_of_sites(x) is source_of_sites(y):
        others = node.one("sparse_values", node.one("coalesce", y))
        return _with_values(node, node.one("coalesce", x), lambda values: node.one(op, values, others))
    terms = [x, node.one("neg", y) if op == "sub" else y]
    if op == "mul":
        terms = [_with_values(node, term, lambda values: node.filled_like(values, 0)) for term in terms]
        terms.append(node.one("sparse_multiply", x, y))
    indices = node.one("concat", *(node.one("sparse_indices", term) for term in terms), axis=1)
    values = node.one("concat", *(node.one("sparse_values", term) for term in terms))
    return node.one("coalesce", node.one("sparse_coo", indices, values, node.one("shape_of", x)))


@translates("conv3d_sp")
def _conv3d(node: Node) -> Outputs:
    """Paddle's `key` is not needed: layers share a rulebook wherever they can."""
    if node.integer("groups") != 1:
        node.unknown("with groups")
    x = node.input(0)
    weight = node.input(1)
    stride = node.integer_list("strides")
    dilation = node.integer_list("dilations")
    padding = padding_of(node, len(stride))
    subm = node.flag("subm")
    is_planar = len(stride) == 2
    if is_planar:  # an image is a volume of depth 1
        indices = _with_depth(node, node.one("sparse_indices", x), 0)
        shape = _with_depth(node, node.one("shape_of", x), 1)
        x = node.one("sparse_coo", indices, node.one("sparse_values", x), shape)
        weight = node.one("unsqueeze", weight, [0])
        stride = [1, *stride]
        dilation = [1, *dilation]
        if not isinstance(padding, str):
            padding = [0, *padding[:2], 0, *padding[2:]]
    y = add_sparse_conv(node.emitter, x, weight, None, stride=stride, padding=padding, dilation=dilation, subm=subm)
    if not is_planar:
        return y
    indices = node.one("gather", node.one("sparse_indices", y), [0, 2, 3])
    shape = node.one("gather", node.one("shape_of", y), [0, 2, 3, 4])
    return node.one("sparse_coo", indices, node.one("sparse_values", y), shape)


def _with_depth(node: Node, rows: SSAValue, depth: int) -> SSAValue:
    """Insert a row of one number after the batch's."""
    batch = node.one("slice", rows, [0], [1])
    rest = node.one("slice", rows, [1], [MAX_SIZE])
    return node.one("concat", batch, node.filled_like(batch, depth), rest)
