"""Products of vectors and matrices."""

from __future__ import annotations

from xdsl.ir import SSAValue

from symshape.importers.paddle.node import Node, Results, translates


def _factor(node: Node, position: int, attribute: str) -> SSAValue:
    if node.flag(attribute) and node.rank(position) > 1:
        return node.emit("move_axis", node[position], source=-1, destination=-2)
    return node[position]


@translates("matmul", "mv")
def _matmul(node: Node) -> Results:
    return node.emit("matmul", _factor(node, 0, "transpose_x"), _factor(node, 1, "transpose_y"))


@translates("bmm", "kron")
def _product(node: Node) -> Results:
    return node.emit(node.name, node[0], node[1])


@translates("det")
def _det(node: Node) -> Results:
    return node.emit("det", node[0])


@translates("kron_grad")
def _kron_grad(node: Node) -> Results:
    return node.emit_all("kron_grad", node[0], node[1], node[2])


@translates("linear_v2")
def _linear(node: Node) -> Results:
    return node.emit("add", node.emit("matmul", node[0], _factor(node, 1, "transpose_weight")), node[2])


@translates("dot")
def _dot(node: Node) -> Results:
    return node.emit("einsum", node[0], node[1], equation="...i,...i->...")


@translates("addmm")
def _addmm(node: Node) -> Results:
    alpha, beta = node.attribute("alpha", float), node.attribute("beta", float)
    return node.emit("gemm", node[1], node[2], node[0], alpha=alpha, beta=beta)


@translates("einsum")
def _einsum(node: Node) -> Results:
    return node.emit("einsum", *node.tensors(0), equation=node.attribute("equation", str))


@translates("bilinear")
def _bilinear(node: Node) -> Results:
    product = node.emit("einsum", node[0], node[2], node[1], equation="ni,oij,nj->no")
    return node.emit("add", product, node[3]) if node.has(3) else product
