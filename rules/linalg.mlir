sym.func @main(
    %x: float32[B, M, K], %y: float32[B, K, N], %rows: float32[N, K], %bias: float32[N], %vector: float32[K],
    %squares: float32[B, M, M]) {
  %batched = sym.bmm %x, %y : float32[B, M, N]
  %product = sym.matmul %rows, %y : float32[B, N, N]
  %applied = sym.matmul %x, %vector : float32[B, M]
  %linear = sym.gemm %x, %rows, %bias {alpha = 0.5, transpose_b = true} : float32[B, M, N]
  %contracted = sym.einsum %x, %y {equation = "...ik,...kj->j...i"} : float32[N, B, M]
  %traces = sym.einsum %squares {equation = "bii"} : float32[B]
  %determinants = sym.det %squares : float32[B]
  %turned = sym.transpose_matrices %x : float32[B, K, M]
  sym.return %batched
}
