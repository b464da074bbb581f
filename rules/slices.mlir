sym.func @main(%x: float32[B + 1, N + 2, C], %starts: int32[B + 1, K], %corners: int64[K, 2], %patches: float32[K, 2, C]) {
  %pair = sym.sizes {value = [1, 2, dim(C)]}
  %rows = sym.gather_slices %x, %starts, %pair {index_map = [1], index_axis = 2, slice_axes = [1, 3], batch_axes = [0], index_batch_axes = [0]} : float32[B + 1, 2, K, C]
  %taken = sym.gather_slices %x, %corners, %pair {index_map = [0, 1], index_axis = 1, slice_axes = [1, 2], collapsed = [0]} : float32[K, 2, C]
  %added = sym.scatter_slices %x, %corners, %patches {index_map = [0, 1], index_axis = 1, slice_axes = [1, 2], collapsed = [0], reduction = "add"} : float32[B + 1, N + 2, C]
  sym.return %rows, %taken, %added
}
