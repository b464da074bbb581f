sym.func @main(%x: float32[N, 3, H, W], %row: float32[1, W]) {
  %shape = sym.sizes {value = [2, dim(H), -1]}
  %spread = sym.broadcast_to %row, %shape : float32[2, H, W]
  %flat = sym.squeeze_ones %row {axes = [0]} : float32[W]
  %same = sym.squeeze_ones %x {axes = [1]} : float32[N, 3, H, W]
  %starts = sym.sizes {value = [-1, 1]}
  %ends = sym.sizes {value = [0, 5]}
  %steps = sym.sizes {value = [1, 2]}
  %edited = sym.set_slice %x, %row, %starts, %ends, %steps {axes = [1, 2], dropped = [1]} : float32[N, 3, H, W]
  %columns = sym.im2col %x {kernel = [1, 2], stride = [1, 2], padding = [0, 1, 1, 1]} : float32[N, 6, (H + 1)*(W floordiv 2 + 1)]
  sym.return %spread, %flat, %same, %edited, %columns
}
