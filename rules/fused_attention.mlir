sym.func @main(
    %q: float32[B, S, 16], %k: float32[B, S, 8], %past: float32[B, 2, P, 4], %shift: float32[16], %sinks: float32[4],
    %q4: float32[B, 2, S, 4], %k4: float32[B, 2, T, 4], %lengths: int32[B], %bias: float32[1, 2, S, P + T]) {
  %total = sym.sizes {value = dim(P + S)} : int64[]
  %last = sym.sizes {value = dim(P + S - 1)} : int64[]
  %each = sym.sizes {value = [dim(B)]} : int64[1]
  %lasts = sym.full %each, %last : int64[B]
  %cached, %key_cache, %value_cache = sym.cached_attention %q, %past, %past, %lasts, %total, %k, %k
      {heads = 4, key_heads = 2} : float32[B, S, 16], float32[B, 2, P + S, 4], float32[B, 2, P + S, 4]
  %sunk, %keys, %values = sym.cached_attention %q, %past, %past, %lasts, %total, %k, %k, _, _, _, _, %sinks
      {heads = 4, key_heads = 2, causal = false} : float32[B, S, 16], float32[B, 2, P + S, 4], float32[B, 2, P + S, 4]
  %split = sym.split_heads %q, %shift {heads = 4} : float32[B, 4, S, 4]
  %kept = sym.split_heads %q4 {heads = 2} : float32[B, 2, S, 4]
  %padded = sym.score_bias %q4, %k4, _, %lengths {causal = true} : float32[B, 1, S, T]
  %biased = sym.score_bias %q4, %k4, %past, _, %bias : float32[B, 2, S, P + T]
  sym.return %cached
}
