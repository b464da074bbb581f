"""Products of vectors and matrices."""

from __future__ import annotations

from xdsl.ir import SSAValue

from symshape.importers.paddle.node import Node, Outputs, plain, translates

for _name in ("bmm", "det", "kron", "kron_grad"):
    plain(_name, _name)
plain("mv", "matmul")


def _factor(node: Node, position: int, attribute: str) -> SSAValue:
    if node.flag(attribute) and not node.has_rank(position, 1):
        return node.one("move_axis", node.input(position), source=-1, destination=-2)
    return node.input(position)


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


@translates("einsum")
def _einsum(node: Node) -> Outputs:
    return node.one("einsum", *node.input_list(0), equation=node.string("equation"))


@translates("bilinear")
def _bilinear(node: Node) -> Outputs:
    product = node.one("einsum", node.input(0), node.input(2), node.input(1), equation="ni,oij,nj->no")
    return node.one("add", product, node.input(3)) if node.has(3) else product
