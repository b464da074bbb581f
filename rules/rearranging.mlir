sym.func @main(%x: float32[N, 8, 2*H, 2*W], %steps: float32[T + 1, 2], %columns: float32[N, 12, H*W], %picture: float32[N, 3, A, B]) {
  %shifts = sym.sizes {value = [1, -2]}
  %rolled = sym.roll %x, %shifts {axes = [2, 3]} : float32[N, 8, 2*H, 2*W]
  %lengths = sym.sizes {value = [1, dim(T)]}
  %reversed = sym.reverse_sequence %steps, %lengths : float32[T + 1, 2]
  %wide = sym.depth_to_space %x {block = 2} : float32[N, 2, 4*H, 4*W]
  %deep = sym.space_to_depth %x {block = 2, order = "CRD"} : float32[N, 32, H, W]
  %size = sym.sizes {value = [dim(H + 1), dim(W + 1)]}
  %centre = sym.center_crop_pad %x, %size {axes = [-2, -1]} : float32[N, 8, H + 1, W + 1]
  %block = sym.sizes {value = [2, 2]}
  %image = sym.col2im %columns, %size, %block : float32[N, 3, H + 1, W + 1]
  %blocks = sym.im2col %picture {kernel = [1, 2], stride = [1, 2], padding = [0, 1, 1, 1]} : float32[N, 6, (A + 1)*(B floordiv 2 + 1)]
  sym.return %rolled, %reversed, %wide, %deep, %centre, %image, %blocks
}
