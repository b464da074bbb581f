sym.func @main(%x: float32[N, M], %n: int64[], %flag: bool[]) {
  %half = sym.constant {value = array(float32[], 0.5)} : float32[]
  %one = sym.sizes {value = 1} : int64[]
  %three = sym.sizes {value = 3} : int64[]
  %rows = sym.sizes {value = dim(N)} : int64[]
  %same = sym.identity %x : float32[N, M]
  %shape = sym.shape_of %x : int64[2]
  %last = sym.shape_of %x {start = -1} : int64[1]
  %count = sym.element_count %x : int64[]
  %filled = sym.full %shape, %half : float32[N, M]
  %thirds = sym.arange %one, %rows, %three : int64[(N + 1) floordiv 3]
  %fits = sym.sizes {value = dim(M <= 512), dtype = "bool"} : bool[]
  sym.demand %fits {what = "a row has 512 values at most"}
  sym.runtime_needs %fits {refused = "a longer row"}
  %other = sym.unknown_op %x {kind = "vendor.Op", types = [type(float32[])]} : float32[*]
  sym.declared_as %x {dtype = "float32", rank = 2}
  sym.warn {text = "the file leaves a size in doubt"}
  sym.return %filled, %thirds
}
