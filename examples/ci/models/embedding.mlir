// Adds a learned position to each token. The table has 1024 rows, so longer sequences cannot run.
sym.func @main(%tokens: float32[batch, seq, 64]) {
  %table = sym.constant {value = array(float32[1024, 64], 0.0)}
  %zero = sym.sizes {value = 0}
  %one = sym.sizes {value = 1}
  %length = sym.sizes {value = dim(seq)}
  %positions = sym.arange %zero, %length, %one
  %rows = sym.gather %table, %positions
  %embedded = sym.add %tokens, %rows
  sym.return %embedded
}
