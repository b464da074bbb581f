sym.func @main(%keys: float32[T, 1, 4], %values: float32[T, 2, V], %gate: float32[T, 2], %captured: int32[2]) {
  %offsets = sym.sizes {value = [0, dim(T // 2), dim(T)]} : int64[3]
  %sequences, %steps = sym.locate_tokens %keys, %offsets : int64[T], int64[T]
  %y, %state, %record = sym.gated_delta_net %keys, %keys, %values, %offsets, %gate, %gate, _, _, _, %captured
      {capacity = 2} : float32[T, 2, V], float32[2, 2, V, 4], float32[2, 4*V + 12]
  sym.return %y
}
