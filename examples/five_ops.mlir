// bmm, broadcast_tensors, conv3d, kron and isnan in one program. Try: symshape infer examples/five_ops.mlir --all
sym.func @main(%x: float32[B, M, K], %y: float32[B2, K2, N], %bias: float32[R, 1], %volume: float32[B, 2, D, H, W]) {
  %product = sym.bmm %x, %y
  %left, %right = sym.broadcast_tensors %product, %bias
  %block = sym.constant {value = array(float32[2, 2], [1.0, 0.0, 0.0, 1.0])}
  %blocks = sym.kron %left, %block
  %mask = sym.isnan %blocks

  %weight = sym.constant {value = array(float32[8, 2, 3, 3, 3], 0.1)}
  %half = sym.conv %volume, %weight {stride = [2, 2, 2], padding = [1, 1, 1, 1, 1, 1]}
  %features = sym.constant {value = array(float32[8, 8, 3, 3, 3], 0.1)}
  %quarter = sym.conv %half, %features {stride = [2, 2, 2], padding = [1, 1, 1, 1, 1, 1]}
  sym.return %mask, %quarter
}
