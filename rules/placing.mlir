sym.func @main(%x: float32[B, S], %row: float32[1, T], %starts: int32[2]) {
  %shape = sym.shape_of %row : int64[2]
  %taken = sym.clamped_slice %x, %starts, %shape : float32[1, T]
  %put = sym.clamped_update %x, %row, %starts : float32[B, S]
  %gaps = sym.sizes {value = [0, 2]} : int64[2]
  %zero = sym.reduce_sum %row {keepdims = false} : float32[]
  %spaced = sym.pad_between %x, %gaps, %zero : float32[B, S + 2*max(S - 1, 0)]
  sym.return %taken, %put, %spaced
}
