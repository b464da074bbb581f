sym.func @main(%x: float32[B, L + 4, 1]) {
  %spectrum = sym.dft %x {onesided = true} : float32[B, L floordiv 2 + 3, 2]
  %four = sym.sizes {value = 4}
  %two = sym.sizes {value = 2}
  %window = sym.cosine_window %four {weights = [0.5, -0.5]} : float32[4]
  %frames = sym.stft %x, %two, %window : float32[B, L floordiv 2 + 1, 3, 2]
  %length = sym.sizes {value = dim(2*L)}
  %rate = sym.sizes {value = 8000}
  %lowest = sym.constant {value = array(float32[], 0.0)}
  %highest = sym.constant {value = array(float32[], 4000.0)}
  %mel = sym.mel_weight_matrix %four, %length, %rate, %lowest, %highest : float32[L + 1, 4]
  sym.return %spectrum, %frames, %mel
}
