sym.func @main(%table: float32[rows, width], %ids: int64[batch, seq]) {
  sym.demand_indices %table, %ids
  %found = sym.gather %table, %ids : float32[batch, seq, width]
  %same = sym.forget_rounded %found : float32[batch, seq, width]
  sym.return %same
}
