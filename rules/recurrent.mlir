sym.func @main(
    %x: float32[T, B, F], %w1: float32[1, 3, F], %r1: float32[1, 3, 3], %w3: float32[1, 9, F], %r3: float32[1, 9, 3],
    %w4: float32[2, 12, F], %r4: float32[2, 12, 3], %bias: float32[2, 24], %state: float32[2, B, 3]) {
  %plain, %plain_last = sym.rnn %x, %w1, %r1 : float32[T, 1, B, 3], float32[1, B, 3]
  %gated, %gated_last = sym.gru %x, %w3, %r3 {batch_first = true} : float32[T, B, 1, 3], float32[T, 1, 3]
  %y, %h, %c = sym.lstm %x, %w4, %r4, %bias, _, %state {direction = "bidirectional"}
      : float32[T, 2, B, 3], float32[2, B, 3], float32[2, B, 3]
  sym.return %y
}
