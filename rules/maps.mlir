sym.func @main(%scores: float32[N, 2]) {
  %maps = sym.rows_as_maps %scores {keys = ["cat", "dog"]} : opaque(maps[N, 2])
  sym.return %maps
}
