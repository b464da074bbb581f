"""Products of vectors and matrices."""

from __future__ import annotations

from functools import reduce

from xdsl.ir import SSAValue

from symshape.importers.paddle.node import Node, Outputs, plain, translates

_NO_AXIS = 9

for _name in ("bmm", "det", "kron", "kron_grad"):
    plain(_name, _name)
plain("mv", "matmul")


def _factor(node: Node, position: int, attribute: str) -> SSAValue:
    return node.one("transpose_matrices", node.input(position)) if node.flag(attribute) else node.input(position)


@translates("matmul")
def _matmul(node: Node) -> Outputs:
    return node.one("matmul", _factor(node, 0, "transpose_x"), _factor(node, 1, "transpose_y"))


@translates("linear_v2")
def _linear(node: Node) -> Outputs:
    return node.one("add", node.one("matmul", node.input(0), _factor(node, 1, "transpose_weight")), node.input(2))


@translates("dot")
def _dot(node: Node) -> Outputs:
    return node.one("einsum", node.input(0), node.input(1), equation="...i,...i->...")


@translates("addmm")
def _addmm(node: Node) -> Outputs:
    alpha = node.number("alpha")
    beta = node.number("beta")
    return node.one("gemm", node.input(1), node.input(2), node.input(0), alpha=alpha, beta=beta)


@translates("baddbmm")
def _baddbmm(node: Node) -> Outputs:
    product = node.one("mul", node.one("bmm", node.input(1), node.input(2)), node.number("alpha"))
    addend = node.one("broadcast_to", node.input(0), node.one("shape_of", product))
    return node.one("add", product, node.one("mul", addend, node.number("beta")))


@translates("multi_dot")
def _multi_dot(node: Node) -> Outputs:
    """Paddle gives the product of a chain between two vectors one axis."""
    product = reduce(lambda left, right: node.one("matmul", left, right), node.input_list(0))
    return node.one("expand", product, [1])


@translates("matmul_with_flatten")
def _matmul_with_flatten(node: Node) -> Outputs:
    rows = node.one("flatten", node.input(0), start=node.integer("x_num_col_dims"))
    cut = node.integer("y_num_col_dims")
    product = node.one("matmul", rows, node.one("as_matrix", node.input(1), axis=cut))
    shape = node.one("concat", node.one("shape_of", rows, end=-1), node.one("shape_of", node.input(1), start=cut))
    return node.one("reshape", product, shape)


@translates("cross")
def _cross(node: Node) -> Outputs:
    """Without an axis, Paddle takes the first whose size is 3. We follow that only where the file fixes the sizes."""
    x = node.input(0)
    y = node.input(1)
    if (axis := node.integer("axis")) == _NO_AXIS:
        sizes = node.saved_type(0).dims
        axis = next((axis for axis, size in enumerate(sizes) if size in (3, -1)), -1)
        if sizes[axis] != 3 and {3, -1}.intersection(sizes[axis + 1 :]):
            node.unknown("without an axis, on dynamic sizes")
    node.demand_shape(y, node.one("shape_of", x), "the operands must have one shape")
    node.demand_equal(node.size(x, axis), 3, "the vectors must have 3 elements")

    def term(first: list[int], second: list[int]) -> SSAValue:
        return node.one("mul", node.one("gather", x, first, axis=axis), node.one("gather", y, second, axis=axis))

    return node.one("sub", term([1, 2, 0], [2, 0, 1]), term([2, 0, 1], [1, 2, 0]))


@translates("einsum")
def _einsum(node: Node) -> Outputs:
    return node.one("einsum", *node.input_list(0), equation=node.string("equation"))


@translates("bilinear")
def _bilinear(node: Node) -> Outputs:
    product = node.one("einsum", node.input(0), node.input(2), node.input(1), equation="ni,oij,nj->no")
    return node.one("add", product, node.input(3)) if node.has(3) else product
