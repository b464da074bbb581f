sym.func @main(
    %q: float32[B, S, 16], %k: float32[B, S, 8], %past: float32[B, 2, P, 4], %sinks: float32[4],
    %codes: uint8[B, 2, P, 2], %scales: float32[2, 4]) {
  %total = sym.sizes {value = dim(P + S)} : int64[]
  %last = sym.sizes {value = dim(P + S - 1)} : int64[]
  %each = sym.sizes {value = [dim(B)]} : int64[1]
  %lasts = sym.full %each, %last : int64[B]
  %cached, %key_cache, %value_cache = sym.cached_attention %q, %past, %past, %lasts, %total, %k, %k
      {heads = 4, key_heads = 2} : float32[B, S, 16], float32[B, 2, P + S, 4], float32[B, 2, P + S, 4]
  %sunk, %keys, %values = sym.cached_attention %q, %past, %past, %lasts, %total, %k, %k, _, _, _, _, %sinks
      {heads = 4, key_heads = 2, causal = false} : float32[B, S, 16], float32[B, 2, P + S, 4], float32[B, 2, P + S, 4]
  %y, %key_codes, %value_codes, %scores = sym.cached_attention %q, %codes, %codes, %lasts, %total, %k, %k, _, _, _, _, _,
      %scales, %scales {heads = 4, key_heads = 2, bits = 4, scores = "softmax"}
      : float32[B, S, 16], uint8[B, 2, P + S, 2], uint8[B, 2, P + S, 2], float32[B, 4, S, P + S]
  sym.return %cached
}
