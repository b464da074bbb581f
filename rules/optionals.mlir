sym.func @main(%x: float32[N]) {
  %some = sym.optional_of %x : optional(float32[N])
  %there = sym.optional_has_element %some : bool[]
  %value = sym.optional_get_element %some : float32[N]
  sym.return %there, %value
}
