sym.func @main(%x: float32[N + 2, 3], %row: float32[1, 3], %cache: float32[B, L + S, 8], %update: float32[B, S, 8]) {
  %rows = sym.constant {value = array(int64[1, 3], [0, -1, 1])}
  %elements = sym.scatter_elements %x, %rows, %row {reduction = "add"} : float32[N + 2, 3]
  %last = sym.constant {value = array(int64[1, 1], [-1])}
  %slices = sym.scatter_nd %x, %last, %row : float32[N + 2, 3]
  %written = sym.tensor_scatter %cache, %update : float32[B, L + S, 8]
  sym.return %elements, %slices, %written
}
