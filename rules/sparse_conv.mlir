sym.func @main(%grid: float32[N, D, H, W, 2], %w: float32[3, 3, 3, 2, M], %bias: float32[M], %up: float32[3, 3, 3, M, 5]) {
  %x = sym.to_coo %grid {sparse_dims = 4} : float32[N, D, H, W, 2] coo(4) nnz(K) coalesced
  %kernel = sym.sizes {value = [3, 3, 3]}
  %neighbours = sym.sparse_rulebook %x, %kernel {subm = true} : opaque(subm_rulebook[N, D, H, W, 3, 3, 3, D, H, W, K])
  %same = sym.sparse_conv %x, %neighbours, %w, %bias : float32[N, D, H, W, M] coo(4) nnz(K) coalesced
  %halving = sym.sparse_rulebook %x, %kernel {stride = [1, 2, 2], padding = "same"}
    : opaque(rulebook[N, D, H, W, 3, 3, 3, D, (H + 1) floordiv 2, (W + 1) floordiv 2, L])
  %half = sym.sparse_conv %x, %halving, %w : float32[N, D, (H + 1) floordiv 2, (W + 1) floordiv 2, M] coo(4) nnz(L) coalesced
  %pooled = sym.sparse_max_pool %x, %halving : float32[N, D, (H + 1) floordiv 2, (W + 1) floordiv 2, 2] coo(4) nnz(L) coalesced
  %back = sym.sparse_inverse_conv %half, %halving, %x, %up : float32[N, D, H, W, 5] coo(4) nnz(K) coalesced
  sym.return %same, %half, %pooled, %back
}
