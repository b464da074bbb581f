sym.func @main(%dense: float32[R, C], %other: float32[R, C]) {
  %x = sym.to_coo %dense : float32[R, C] coo(2) nnz(K) coalesced
  %y = sym.to_csr %other : float32[R, C] csr nnz(L) coalesced
  %turned = sym.sparse_transpose %y {perm = [1, 0]} : float32[C, R] csr nnz(L) coalesced
  %shape = sym.sizes {value = [dim(C*R)]}
  %flat = sym.sparse_reshape %x, %shape : float32[C*R] coo(1) nnz(K) coalesced
  %first = sym.sizes {value = [0]}
  %two = sym.sizes {value = [2]}
  %top = sym.sparse_slice %x, %first, %two, %first : float32[min(R, 2), C] coo(2) nnz(T) coalesced
  %sums = sym.sparse_sum %x {axis = 0} : float32[C] coo(1) nnz(S) coalesced
  %shares = sym.sparse_softmax %x : float32[R, C] coo(2) nnz(K) coalesced
  %both = sym.sparse_multiply %x, %y : float32[R, C] coo(2) nnz(M) coalesced
  %product = sym.sparse_sparse_matmul %y, %turned : float32[R, R] csr nnz(P) coalesced
  sym.return %flat, %top, %sums, %shares, %both, %product
}
