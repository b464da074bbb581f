sym.func @main(
    %q: float32[B, S, 16], %kv: float32[B, T, 8], %past: float32[B, 2, P, 4], %mask: bool[S, T],
    %q4: float32[B, 4, S, 6], %k4: float32[B, 2, T, 6], %v4: float32[B, 2, T, V], %angles: float32[B, S, 2],
    %k: float32[B, S, 8], %v: float32[B, S, 6], %gate: float32[B, S, 2],
    %signal: float32[B, C, S], %taps: float32[C, 1, 3], %tokens: float32[S, 4], %experts: float32[3, 4, V]) {
  %y, %keys, %values, %scores = sym.attention %q, %kv, %kv, _, %past, %past {heads = 4, key_heads = 2, causal = true}
      : float32[B, S, 16], float32[B, 2, P + T, 4], float32[B, 2, P + T, 4], float32[B, 4, S, P + T]
  %y4, %keys4, %values4, %scores4 = sym.attention %q4, %k4, %v4, %mask {scores = "masked"}
      : float32[B, 4, S, V], float32[B, 2, T, 6], float32[B, 2, T, V], float32[B, 4, S, T]
  %rotated = sym.rotary_embedding %q, %angles, %angles {heads = 4} : float32[B, S, 16]
  %linear, %state, %states = sym.linear_attention %q, %k, %v, _, %gate, %gate
      {heads = 4, key_heads = 2, every_state = true} : float32[B, S, 12], float32[B, 2, 4, 3], float32[B, S, 2, 4, 3]
  %filtered, %history = sym.causal_conv %signal, %taps {dilation = 2} : float32[B, C, S], float32[B, C, 4]
  %two_each = sym.sizes {value = [dim(S), 2]} : int64[2]
  %expert = sym.sizes {value = 1} : int64[]
  %choices = sym.full %two_each, %expert : int64[S, 2]
  %routed = sym.grouped_matmul %tokens, %experts, %choices : float32[S, 2, V]
  sym.return %y
}
