"""Products of matrices, and determinants."""

from symshape.importers.onnx.node import Node, Outputs, plain, translates

plain("MatMul", "matmul")
plain("Gemm", "gemm", "alpha", "beta", since=29, transpose_a="transA", transpose_b="transB")
plain("Einsum", "einsum", "equation")
plain("Det", "det")


@translates("Gemm")
def gemm_of_matrices(node: Node) -> Outputs:
    return node.one(
        "gemm",
        *node.inputs,
        alpha=node.number("alpha", 1.0),
        beta=node.number("beta", 1.0),
        transpose_a=node.flag("transA"),
        transpose_b=node.flag("transB"),
        any_rank=False,
    )
