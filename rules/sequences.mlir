sym.func @main(%x: float32[N, 3], %y: float32[M, 3]) {
  %pair = sym.sequence_of %x, %y : sequence(float32[?, 3], 2)
  %length = sym.sequence_length %pair : int64[]
  %last = sym.sizes {value = -1}
  %item = sym.sequence_at %pair, %last : float32[M, 3]
  %same = sym.mapped_item %x, %last, %pair : float32[N, 3]
  %longer = sym.sequence_insert %pair, %x : sequence(float32[?, 3], 3)
  %shorter = sym.sequence_erase %pair : sequence(float32[N, 3], 1)
  %rows = sym.split_to_sequence %x {keep_axis = false} : sequence(float32[3], N)
  %joined = sym.concat_from_sequence %longer : float32[M + 2*N, 3]
  sym.return %length, %item, %same, %shorter, %rows, %joined
}
