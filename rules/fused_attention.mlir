sym.func @main(
    %q: float32[B, S, 16], %past: float32[B, 2, P, 4], %shift: float32[16],
    %q4: float32[B, 2, S, 4], %k4: float32[B, 2, T, 4], %lengths: int32[B], %bias: float32[1, 2, S, P + T]) {
  %split = sym.split_heads %q, %shift {heads = 4} : float32[B, 4, S, 4]
  %kept = sym.split_heads %q4 {heads = 2} : float32[B, 2, S, 4]
  %padded = sym.score_bias %q4, %k4, _, %lengths {causal = true} : float32[B, 1, S, T]
  %biased = sym.score_bias %q4, %k4, %past, _, %bias : float32[B, 2, S, P + T]
  sym.return %split
}
