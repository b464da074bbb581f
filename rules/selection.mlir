// Sizes that depend on data get symbols of their own.
sym.func @main(%x: float32[N, M], %mask: bool[N, M], %rows: bool[N], %boxes: float32[B, K, 4], %scores: float32[B, 3, K]) {
  %where = sym.nonzero %mask : int64[2, hits]
  %picked = sym.masked_select %x, %mask : float32[selected]
  %some = sym.compress %x, %rows {axis = 0} : float32[selected_1, M]
  %values, %first, %inverse, %counts = sym.unique %x : float32[distinct], int64[distinct], int64[M*N], int64[distinct]
  %k = sym.sizes {value = [dim(min(M, 3))]}
  %best, %at = sym.top_k %x, %k : float32[N, min(M, 3)], int64[N, min(M, 3)]
  %sorted = sym.sort %x {descending = true} : float32[N, M]
  %order = sym.argsort %x {axis = 0} : int64[N, M]
  %two = sym.sizes {value = 2}
  %kept = sym.non_max_suppression %boxes, %scores, %two : int64[kept, 3]
  sym.return %where, %picked, %some, %values, %first, %inverse, %counts, %best, %at, %sorted, %order, %kept
}
