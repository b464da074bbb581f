// No input can run this: one product needs K == 3 and the other K == 4. Try: symshape infer examples/contradiction.mlir
sym.func @main(%x: float32[B, M, K], %narrow: float32[B, 3, 8], %wide: float32[B, 4, 8]) {
  %near = sym.bmm %x, %narrow
  %hidden = sym.relu %x
  %far = sym.bmm %hidden, %wide
  sym.return %near, %far
}
