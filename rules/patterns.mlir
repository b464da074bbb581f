sym.func @main(%x: float32[B, S, 8], %skip: float32[1, T, 8], %gain: float32[H]) {
  sym.expect_shapes %x, %skip, %gain
      {patterns = ["input: *batch steps hidden", "skip: *batch|1 steps _", "gain: hidden"]}
  %y = sym.mul %skip, %gain : float32[1, S, 8]
  %z = sym.conform %x {sizes = [none, none, 8]} : float32[B, S, 8]
  sym.same_shapes %z, %x
  sym.return %y
}
