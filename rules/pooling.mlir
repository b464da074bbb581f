sym.func @main(%x: float32[N, C, H, W], %line: float32[N, C, L], %short: float32[N, C, S]) {
  %halved = sym.max_pool %x {kernel = [2, 2], stride = [2, 2]} : float32[N, C, H floordiv 2, W floordiv 2]
  // A window that would start in the padding after the axis is dropped.
  %ceiled = sym.max_pool %line {kernel = [2], stride = [2], padding = [1, 1], ceil_mode = true}
      : float32[N, C, L floordiv 2 + 1]
  // onnxruntime gives 1 where S is 1, so the formula comes with the assumption S >= 2.
  %from_onnx = sym.max_pool %short {kernel = [2], stride = [2], onnxruntime = true} : float32[N, C, S floordiv 2]
  %peaks, %places = sym.max_pool_with_indices %line {kernel = [2], stride = [2]}
      : float32[N, C, L floordiv 2], int64[N, C, L floordiv 2]
  %whole = sym.shape_of %line : int64[3]
  %restored = sym.max_unpool %peaks, %places, %whole {kernel = [2], stride = [2]}
      : float32[N, C, L]
  %same = sym.average_pool %x {kernel = [3, 3], stride = [1, 2], padding = "same_lower"}
      : float32[N, C, H, (W + 1) floordiv 2]
  %norms = sym.lp_pool %line {kernel = [2], dilation = [2], padding = [1, 1], p = 3} : float32[N, C, L]
  %mean_bins = sym.adaptive_average_pool %x {size = [2, 3]} : float32[N, C, 2, 3]
  %max_bins = sym.adaptive_max_pool %x {size = [1, 2]} : float32[N, C, 1, 2]
  %mean = sym.global_average_pool %x : float32[N, C, 1, 1]
  %peak = sym.global_max_pool %line : float32[N, C, 1]
  %norm = sym.global_lp_pool %line {p = 1} : float32[N, C, 1]
  sym.return %halved
}
