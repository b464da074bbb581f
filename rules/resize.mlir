sym.func @main(%x: float32[N, 2, H, W]) {
  sym.assume(H >= 1)
  sym.assume(W >= 1)
  %scales = sym.constant {value = array(float32[4], [1.0, 1.0, 2.0, 0.75])} : float32[4]
  %scaled = sym.resize %x, _, %scales : float32[N, 2, 2*H, 3*W floordiv 4]
  %sizes = sym.sizes {value = [dim(W), 8]} : int64[2]
  %sized = sym.resize %x, _, _, %sizes {axes = [2, 3], mode = "linear"} : float32[N, 2, W, 8]
  %box = sym.sizes {value = [8, 8]} : int64[2]
  %fitted = sym.resize %x, _, _, %box {axes = [2, 3], aspect = "not_larger"}
      : float32[N, 2, min(8, (16*H + W) floordiv (2*W)), min(8, (H + 16*W) floordiv (2*H))]
  sym.return %scaled
}
