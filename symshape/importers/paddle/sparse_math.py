"""Paddle's ops that rearrange, reduce, pool and multiply sparse tensors."""

from __future__ import annotations

from xdsl.ir import SSAValue

from symshape.importers.kit.rulebooks import add_sparse_max_pool
from symshape.importers.paddle.layers import padding_of
from symshape.importers.paddle.node import Node, Outputs, plain, translates
from symshape.importers.paddle.translation import ProgramNode

for _layout in ("coo", "csr"):
    plain(f"matmul_{_layout}_{_layout}_sp", "sparse_sparse_matmul")
    plain(f"softmax_{_layout}_sp", "sparse_softmax", "axis")
    plain(f"transpose_{_layout}_sp", "sparse_transpose", "perm")


@translates("maxpool_sp")
def _max_pool(node: Node) -> Outputs:
    return add_sparse_max_pool(
        node.emitter,
        node.input(0),
        kernel=node.integer_list("kernel_sizes")[:3],
        stride=node.integer_list("strides"),
        padding=padding_of(node, 3),
        dilation=node.integer_list("dilations"),
    )


@translates("reshape_coo_sp", "reshape_csr_sp")
def _reshape(node: Node) -> Outputs:
    return node.one("sparse_reshape", node.input(0), node.vector(1), copy_zero=True)


@translates("slice_coo_sp", "slice_csr_sp")
def _slice(node: Node) -> Outputs:
    return node.one("sparse_slice", node.input(0), node.vector(1), node.vector(2), node.integer_list("axes"))


@translates("sum_coo_sp", "sum_csr_sp")
def _sum(node: ProgramNode) -> Outputs:
    """The sum of everything is one stored entry."""
    x = node.input(0)
    is_csr = node.op_type == "sum_csr_sp"
    if node.dtype() or node.dtype_of(0) in ("bool", "int32"):
        x = node.one("cast", x, to=node.dtype() or "int64")
    if axes := node.fixed(1, "axes"):
        (axis,) = axes
        if is_csr and not node.flag("keepdim"):
            node.unknown("without keepdim")
        return node.one("sparse_sum", x, axis=axis, keepdims=node.flag("keepdim"))
    if is_csr:
        node.unknown("over all axes")
    if not node.flag("keepdim") and node.translation.readers.get(node.op.results[0].id) != {"coo_to_dense_sp"}:
        node.unknown("over all axes, without keepdim")  # its values have no axis for the entries
    shape = node.filled_like(node.one("shape_of", x), 1) if node.flag("keepdim") else node.constant([1], "int64")
    total = node.one("reshape", node.one("reduce_sum", node.one("sparse_values", x)), [1])
    return node.one("sparse_coo", node.one("unsqueeze", node.filled_like(shape, 0), [1]), total, shape)


@translates("full_like_coo_sp", "full_like_csr_sp")
def _full_like(node: Node) -> Outputs:
    values = node.filled_like(node.one("sparse_values", node.input(0)), node.number("value"))
    return node.one("with_values", node.input(0), values)


def _at_sites(node: Node, x: SSAValue, mask: SSAValue) -> SSAValue:
    node.demand_shape(x, node.one("shape_of", mask), "the mask must have the tensor's shape")
    return node.one(
        "with_values", mask, node.one("gather_nd", x, node.one("transpose", node.one("sparse_indices", mask)))
    )


@translates("mask_as_coo_sp", "mask_as_csr_sp")
def _mask_as(node: Node) -> Outputs:
    return _at_sites(node, node.input(0), node.input(1))


@translates("masked_matmul_sp")
def _masked_matmul(node: Node) -> Outputs:
    return _at_sites(node, node.one("matmul", node.input(0), node.input(1)), node.input(2))


@translates("mv_coo_sp", "mv_csr_sp")
def _mv(node: Node) -> Outputs:
    return node.one("squeeze", node.one("sparse_matmul", node.input(0), node.one("unsqueeze", node.input(1), [1])), [1])


@translates("addmm_coo_dense_sp", "addmm_csr_dense_sp")
def _addmm(node: Node) -> Outputs:
    product = node.one("mul", node.one("sparse_matmul", node.input(1), node.input(2)), node.number("alpha"))
    node.demand_shape(node.input(0), node.one("shape_of", product), "the addend must have the product's shape")
    return node.one("add", product, node.one("mul", node.input(0), node.number("beta")))
