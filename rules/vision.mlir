sym.func @main(%x: float32[N + 1, 4, H + 1, W + 1], %theta: float32[N + 1, 2, 3], %w: float32[6, 4, 2, 2],
               %offsets: float32[N + 1, 8, H, W], %file: uint8[L]) {
  %shape = sym.sizes {value = [dim(N + 1), 4, dim(2*H), 5]}
  %grid = sym.affine_grid %theta, %shape : float32[N + 1, 2*H, 5, 2]
  %warped = sym.grid_sample %x, %grid {mode = "cubic"} : float32[N + 1, 4, 2*H, 5]
  %regions = sym.constant {value = array(float32[1, 4], [0.0, 0.0, 2.0, 3.0])}
  %images = sym.sizes {value = [0]}
  %aligned = sym.roi_align %x, %regions, %images {size = [2, 3]} : float32[1, 4, 2, 3]
  %numbered = sym.constant {value = array(float32[1, 5], [0.0, 0.0, 0.0, 2.0, 3.0])}
  %pooled = sym.max_roi_pool %x, %numbered {size = [2, 2]} : float32[1, 4, 2, 2]
  %deformed = sym.deform_conv %x, %w, %offsets : float32[N + 1, 6, H, W]
  %image = sym.decode_image %file : uint8[image_height, image_width, 3]
  sym.return %warped, %aligned, %pooled, %deformed, %image
}
