sym.func @main(
    %line: float32[N, 2, L], %taps: float32[3, 2, K], %image: float32[N, 4, H, W], %w: float32[6, 2, 3, 3],
    %b: float32[6], %volume: float32[N, D, H, W, 2], %w3: float32[5, 2, 3, 1, 2], %up: float32[4, 3, 2, 2]) {
  %any_kernel = sym.conv %line, %taps : float32[N, 3, L - K + 1]
  %strided = sym.conv %image, %w, %b {stride = [2, 1], padding = [1, 2, 1, 2], dilation = [1, 2], groups = 2}
      : float32[N, 6, (H + 1) floordiv 2, W]
  %same = sym.conv %volume, %w3 {stride = [1, 2, 3], padding = "same_upper", channels_last = true}
      : float32[N, D, (H + 1) floordiv 2, (W + 2) floordiv 3, 5]
  %doubled = sym.conv_transpose %image, %up {stride = [2, 2]} : float32[N, 3, 2*H, 2*W]
  %grouped = sym.conv_transpose %image, %up, %b {stride = [3, 1], output_padding = [2, 0], groups = 2}
      : float32[N, 6, 3*H + 1, W + 1]
  sym.return %strided
}
