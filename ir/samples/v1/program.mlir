// Format 1 of the IR's text. This file is frozen: every later release must read it, and infer the same.
sym.func @main(%x: float32[batch, seq, 8], %w: float32[K, 8],
               %points: float32[R, C] coo(2) nnz(stored), %table: float32[R, C] csr,
               %items: sequence(float32[?, 3], L), %extra: optional(int64[2])) with {renamed = [["batch", "batch size"]]} {
  sym.assume(seq <= 512)
  %h = sym.call @project(%x, %w) : float32[batch, seq, 8]
  %bias = sym.constant {value = array(float32[8], [0.0, 0.5, -1.0, 1.5e3, inf, -inf, 2.0, 3.0])}
  %ones = sym.constant {value = array(float32[8], 1.0)}
  %packed = sym.constant {value = array(int32[2], "AQAAAAIAAAA=")}
  %scaled = sym.mul %h, %ones
  %shifted = sym.add %scaled, %bias : float32[batch, seq, 8] as "layer/add:0" loc("Add 'node_4'")
  %shape = sym.sizes {value = [dim(batch), -1, 16]}
  %pairs = sym.reshape %shifted, %shape
  %long = sym.sizes {value = dim(seq > 64), dtype = "bool"}
  %chosen = sym.if %long {
    sym.yield %pairs
  } else {
    %twice = sym.concat %pairs, %pairs {axis = 1}
    sym.yield %twice
  }
  %three = sym.sizes {value = 3}
  %go = sym.constant {value = array(bool[], true)}
  %grown, %stack = sym.loop %three, %go, %h (%i, %now) {
    %next = sym.concat %now, %h {axis = 1}
    sym.yield %go, %next, %packed
  }
  %hits = sym.nonzero %h
  %dense = sym.to_dense %points : float32[R, C]
  %rows = sym.to_dense %table
  sym.return %shifted, %chosen, %grown, %stack, %hits, %dense, %rows, %points, %items, %extra
}

sym.func @project(%v: float32[N, T, D], %m) {
  %product = sym.matmul %v, %m
  sym.return %product
}
