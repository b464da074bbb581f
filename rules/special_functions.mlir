sym.func @main(%x: float32[N, C], %y: float32[C]) {
  %logs = sym.lgamma %x : float32[N, C]
  %trigamma = sym.polygamma %x {order = 1} : float32[N, C]
  %bessel = sym.bessel_i0 %x : float32[N, C]
  %next = sym.nextafter %x, %y : float32[N, C]
  sym.return %logs, %trigamma, %bessel, %next
}
