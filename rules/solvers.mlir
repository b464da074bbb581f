sym.func @main(%a: float64[B, N, N], %b: float32[B, 2, K], %v: float32[2], %x: float64[B, N, K]) {
  %definite = sym.constant {value = array(float32[2, 2], [2.0, 1.0, 1.0, 3.0])}
  %columns = sym.solve %definite, %b : float32[B, 2, K]
  %vectors = sym.solve %definite, %v : float32[2]
  %factor = sym.cholesky %definite : float32[2, 2]
  %sign, %log = sym.slogdet %a : float64[B], float64[B]
  %values, %basis = sym.eigh %a {upper = true} : float64[B, N], float64[B, N, N]
  %q, %r = sym.qr %x {complete = true} : float64[B, N, N], float64[B, N, K]
  %u, %s, %vh = sym.svd %x : float64[B, N, min(K, N)], float64[B, min(K, N)], float64[B, min(K, N), K]
  sym.return %columns, %vectors, %factor, %log, %values, %r, %s
}
