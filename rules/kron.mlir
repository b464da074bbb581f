sym.func @main(%x: float32[A, B], %y: float32[C, D, E], %z: complex64[F], %g: float32[C, A*D, B*E]) {
  %product = sym.kron %x, %y : float32[C, A*D, B*E]
  %promoted = sym.kron %z, %x : complex64[A, B*F]
  %dx, %dy = sym.kron_grad %x, %y, %g : float32[A, B], float32[C, D, E]
  sym.return %product, %promoted, %dx, %dy
}
