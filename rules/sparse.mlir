sym.func @main(%x: float32[R, C], %y: float32[C, N], %three: float32[3]) {
  %coo = sym.to_coo %x : float32[R, C] coo(2) nnz(K) coalesced
  %rows = sym.to_coo %x {sparse_dims = 1} : float32[R, C] coo(1) nnz(L) coalesced
  %csr = sym.to_csr %coo : float32[R, C] csr nnz(K) coalesced
  %dense = sym.to_dense %csr : float32[R, C]
  %values = sym.sparse_values %rows : float32[L, C]
  %indices = sym.sparse_indices %csr : int64[2, K]
  %product = sym.sparse_matmul %csr, %y : float32[R, N]
  %projected = sym.matmul %values, %y : float32[L, N]
  %renewed = sym.with_values %rows, %projected : float32[R, N] coo(1) nnz(L) coalesced

  %shape = sym.sizes {value = [2, 4]}
  %sites = sym.constant {value = array(int64[2, 3], [1, 0, 1, 3, 2, 3])}
  %listed = sym.sparse_coo %sites, %three, %shape : float32[2, 4] coo(2) nnz(3)
  %merged = sym.coalesce %listed : float32[2, 4] coo(2) nnz(M) coalesced
  %crows = sym.constant {value = array(int32[3], [0, 1, 3])}
  %cols = sym.constant {value = array(int32[3], [2, 0, 3])}
  %compressed = sym.sparse_csr %crows, %cols, %three, %shape : float32[2, 4] csr nnz(3)
  sym.return %dense, %indices, %product, %renewed, %merged, %compressed
}
