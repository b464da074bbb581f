"""Products of matrices, and determinants."""

from symshape.importers.onnx.node import plain

plain("MatMul", "matmul")
plain("Gemm", "gemm", "alpha", "beta", transpose_a="transA", transpose_b="transB")
plain("Einsum", "einsum", "equation")
plain("Det", "det")
