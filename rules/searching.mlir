sym.func @main(%edges: float32[E], %rows: float32[N, E], %x: float32[N, C]) {
  %shared = sym.searchsorted %edges, %x : int64[N, C]
  %own = sym.searchsorted %rows, %x {right = true} : int64[N, C]
  %least, %places = sym.running_extreme %x {axis = 0, largest = false} : float32[N, C], int64[N, C]
  sym.return %shared, %own, %least, %places
}
