sym.func @main(%x: float32[N, M], %table: float32[8, M], %ids: int64[B, L], %pairs: int64[B, 1]) {
  %zero = sym.sizes {value = [0]} : int64[1]
  %back = sym.sizes {value = [-1]} : int64[1]
  %three = sym.sizes {value = [3]} : int64[1]
  %last_three = sym.sizes {value = [-3]} : int64[1]
  %end = sym.sizes {value = [9223372036854775807]} : int64[1]
  %start = sym.sizes {value = [-9223372036854775807]} : int64[1]
  %head = sym.slice %x, %zero, %three : float32[min(N, 3), M]
  %tail = sym.slice %x, %last_three, %end : float32[min(N, 3), M]
  %inner = sym.slice %x, %three, %back, %back : float32[N, max(M - 4, 0)]
  %thirds = sym.slice %x, %zero, %end, _, %three : float32[(N + 2) floordiv 3, M]
  %reversed = sym.slice %x, %back, %start, _, %back : float32[N, M]
  %rows = sym.gather %table, %ids : float32[B, L, M]
  %corners = sym.constant {value = array(int64[2, 1], [7, 0])} : int64[2, 1]
  %picked = sym.gather_elements %table, %corners : float32[2, 1]
  %slices = sym.gather_nd %table, %pairs : float32[B, M]
  sym.return %rows
}
