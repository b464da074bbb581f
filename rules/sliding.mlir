sym.func @main(%x: float32[N + 1, W], %fill: float32[], %signals: float32[2*B, 3, W + 1], %weight: float32[4, 3, 2]) {
  %ones = sym.sizes {value = [1, 1]}
  %window = sym.sizes {value = [1, 3]}
  %stride = sym.sizes {value = [1, 2]}
  %none = sym.constant {value = array(int64[2, 2], [0, 0, 0, 0])}
  %pooled = sym.reduce_window %x, %window, %stride, %ones, %ones, %none {reduction = "max"} : float32[N + 1, max((W - 1) // 2, 0)]
  %around = sym.constant {value = array(int64[2, 2], [0, 0, 1, 1])}
  %taps = sym.unfold_windows %x, %fill, %window, %ones, %ones, %ones, %around : float32[3, N + 1, W]
  %shifted = sym.constant {value = array(int64[1, 2], [-1, 2])}
  %upsampled = sym.conv_general %signals, %weight, %shifted {spacing = [2], batch_groups = 2} : float32[B, 4, 2*W + 1]
  sym.return %pooled, %taps, %upsampled
}
