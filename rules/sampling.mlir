sym.func @main(%x: float32[N, 5]) {
  %shape = sym.sizes {value = [2, dim(N)]}
  %normal = sym.random_normal %shape {scale = 2.0} : float32[2, N]
  %uniform = sym.random_uniform %shape {dtype = "float64"} : float64[2, N]
  %noise = sym.random_normal_like %x : float32[N, 5]
  %jitter = sym.random_uniform_like %x {low = -1.0} : float32[N, 5]
  %coins = sym.bernoulli %x {dtype = "bool"} : bool[N, 5]
  %classes = sym.multinomial %x {samples = 3} : int32[N, 3]
  sym.return %normal, %uniform, %noise, %jitter, %coins, %classes
}
