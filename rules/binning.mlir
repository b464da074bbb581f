sym.func @main(%x: float32[N, C, H, W]) {
  %maxima, %places = sym.adaptive_max_pool_with_indices %x {size = [2, 3]} : float32[N, C, 2, 3], int64[N, C, 2, 3]
  %uneven, %where = sym.fractional_max_pool %x {size = [2, 1], offset = 0.25} : float32[N, C, 2, 1], int64[N, C, 2, 1]
  sym.return %maxima, %places, %uneven, %where
}
