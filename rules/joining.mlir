sym.func @main(%x: float32[N, K], %y: float32[M, K], %z: float32[L, 6]) {
  %joined = sym.concat %x, %y : float32[M + N, K]
  %stacked = sym.stack %x, %x {axis = -1} : float32[N, K, 2]
  %left, %right = sym.split %z {parts = 2, axis = 1} : float32[L, 3], float32[L, 3]
  %most, %rest = sym.split %z {parts = 2, uneven = true} : float32[(L + 1) floordiv 2, 6], float32[L floordiv 2, 6]
  %cut = sym.sizes {value = [1, 5]} : int64[2]
  %head, %tail = sym.split %z, %cut {parts = 2, axis = 1} : float32[L, 1], float32[L, 5]
  %to_window = sym.sizes {value = [0, 0, dim(-N mod 7), 0]} : int64[4]
  %padded = sym.pad %x, %to_window : float32[7*((N + 6) floordiv 7), K]
  %crop = sym.sizes {value = [2, -1]} : int64[2]
  %columns = sym.sizes {value = [1]} : int64[1]
  %shifted = sym.pad %z, %crop, _, %columns {mode = "reflect"} : float32[L, 7]
  sym.return %joined
}
