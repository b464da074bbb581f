sym.func @main(%x: float32[N, C], %y: float32[C]) {
  %z = sym.to_complex %x, %y : complex64[N, C]
  %mirrored = sym.conj %z : complex64[N, C]
  %real = sym.real %mirrored : float32[N, C]
  %imag = sym.imag %mirrored : float32[N, C]
  %zeros = sym.imag %y : float32[C]
  sym.return %real, %imag, %zeros
}
