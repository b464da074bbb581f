sym.func @main(%query: float32[B, T, H, D], %key: float32[B, S, H, D], %row: float32[N]) {
  %scores = sym.dot_general %query, %key {x_summed = [3], y_summed = [3], x_batch = [0, 2], y_batch = [0, 2]} : float32[B, H, T, S]
  %outer = sym.dot_general %row, %row : float32[N, N]
  %inner = sym.dot_general %row, %row {x_summed = [0], y_summed = [0]} : float32[]
  sym.return %scores, %outer, %inner
}
