sym.func @main(%x: float32[N + 2, 3], %row: float32[1, 3], %cache: float32[B, L + S, 8], %update: float32[B, S, 8], %images: float32[N, 3, H, W], %line: float32[1, W]) {
  %rows = sym.constant {value = array(int64[1, 3], [0, -1, 1])}
  %elements = sym.scatter_elements %x, %rows, %row {reduction = "add"} : float32[N + 2, 3]
  %last = sym.constant {value = array(int64[1, 1], [-1])}
  %slices = sym.scatter_nd %x, %last, %row : float32[N + 2, 3]
  %written = sym.tensor_scatter %cache, %update : float32[B, L + S, 8]
  %from = sym.sizes {value = [-1, 1]}
  %to = sym.sizes {value = [0, 5]}
  %steps = sym.sizes {value = [1, 2]}
  %edited = sym.set_slice %images, %line, %from, %to, %steps {axes = [1, 2], dropped = [1]} : float32[N, 3, H, W]
  sym.return %elements, %slices, %written, %edited
}
