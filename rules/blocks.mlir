sym.func @main(%x: float32[A, B], %rows: int64[N, 1], %columns: int64[M]) {
  %picked = sym.gather_at %x, %rows, %columns : float32[N, M]
  %offsets = sym.sizes {value = [0, 1]} : int64[2]
  %sizes = sym.sizes {value = [dim(A), dim(B // 2)]} : int64[2]
  %strides = sym.sizes {value = [1, 2]} : int64[2]
  %odd = sym.take_block %x, %offsets, %sizes, %strides : float32[A, B // 2]
  %written = sym.put_block %x, %odd, %offsets, %strides : float32[A, B]
  sym.return %picked, %odd, %written
}
