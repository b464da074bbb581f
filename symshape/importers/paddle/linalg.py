"""Products of vectors and matrices."""

from __future__ import annotations

from collections.abc import Sequence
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
    node.demand_elements(node.input(0))
    product = node.one("mul", node.one("bmm", node.input(1), node.input(2)), node.number("alpha"))
    addend = node.one("broadcast_to", node.input(0), node.one("shape_of", product))
    return node.one("add", product, node.one("mul", addend, node.number("beta")))


@translates("multi_dot")
def _multi_dot(node: Node) -> Outputs:
    return reduce(lambda left, right: node.one("matmul", left, right), node.input_list(0))


@translates("matmul_with_flatten")
def _matmul_with_flatten(node: Node) -> Outputs:
    rows = node.one("flatten", node.input(0), start=node.integer("x_num_col_dims"))
    cut = node.integer("y_num_col_dims")
    product = node.one("matmul", rows, node.one("as_matrix", node.input(1), axis=cut))
    shape = node.one("concat", node.one("shape_of", rows, end=-1), node.one("shape_of", node.input(1), start=cut))
    return node.one("reshape", product, shape)


@translates("cross")
def _cross(node: Node) -> Outputs:
    """Without an axis, Paddle takes the first whose size is 3."""
    x = node.input(0)
    y = node.input(1)
    node.demand_shape(y, node.one("shape_of", x), "the operands must have one shape")

    def along(axis: int) -> list[SSAValue]:
        node.demand_equal(node.size(x, axis), 3, "the vectors must have 3 elements")
        rolled = [[node.one("roll", factor, [shift], axes=[axis]) for shift in (-1, 1)] for factor in (x, y)]
        (x_next, x_last), (y_next, y_last) = rolled
        return [node.one("sub", node.one("mul", x_next, y_last), node.one("mul", x_last, y_next))]

    def along_first(axes: range) -> Sequence[SSAValue]:
        if len(axes) == 1:
            return along(axes[0])
        fits = node.one("equal", node.size(x, axes[0]), 3)
        return node.emitter.branch(fits, lambda: along(axes[0]), lambda: along_first(axes[1:]))

    axis = node.integer("axis")
    return along_first(range(node.rank_of(0))) if axis == _NO_AXIS else along(axis)


@translates("einsum")
def _einsum(node: Node) -> Outputs:
    return node.one("einsum", *node.input_list(0), equation=node.string("equation"))


@translates("bilinear")
def _bilinear(node: Node) -> Outputs:
    product = node.one("einsum", node.input(0), node.input(2), node.input(1), equation="ni,oij,nj->no")
    return node.one("add", product, node.input(3)) if node.has(3) else product
