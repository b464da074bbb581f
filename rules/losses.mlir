sym.func @main(%x: float32[N, 3, L], %weight: float32[3]) {
  %target = sym.argmax %x {axis = 1} : int64[N, L]
  %each = sym.nll_loss %x, %target {reduction = "none", ignore_index = 0} : float32[N, L]
  %mean = sym.nll_loss %x, %target, %weight : float32[]
  sym.return %mean
}
