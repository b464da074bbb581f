sym.func @main(%x: float32[N + 2, 1, C]) {
  %rows = sym.squeeze_as_exported %x {axes = [0, 1], dropped = 1} : float32[N + 2, C]
  sym.return %rows
}
