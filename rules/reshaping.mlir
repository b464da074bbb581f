sym.func @main(%x: float32[N, M, 6], %column: float32[K, 1], %z: float32[L, 4], %line: float32[1, W]) {
  %split = sym.sizes {value = [dim(N), dim(M), 2, 3]} : int64[4]
  %heads = sym.reshape %x, %split : float32[N, M, 2, 3]
  %eights = sym.sizes {value = [-1, 8]} : int64[2]
  %pairs = sym.reshape %z, %eights : float32[L floordiv 2, 8]
  %keep = sym.sizes {value = [0, 0, 3, 2]} : int64[4]
  %copied = sym.reshape %x, %keep {copy_zero = true} : float32[N, M, 3, 2]
  %flat = sym.flatten %x {start = 1} : float32[N, 6*M]
  %matrix = sym.as_matrix %x {axis = 2} : float32[M*N, 6]
  %last = sym.sizes {value = [-1]} : int64[1]
  %vector = sym.squeeze %column, %last : float32[K]
  %lifted = sym.unsqueeze %x, %last : float32[N, M, 6, 1]
  %turned = sym.transpose %x {perm = [2, 0, 1]} : float32[6, N, M]
  %moved = sym.move_axis %x {source = 0, destination = -1} : float32[M, 6, N]
  %mirrored = sym.flip %x {axes = [1]} : float32[N, M, 6]
  %wide = sym.sizes {value = [2, 1, 5]} : int64[3]
  %expanded = sym.expand %column, %wide : float32[2, K, 5]
  %tiled = sym.tile %x, %wide : float32[2*N, M, 30]
  %kept = sym.sizes {value = [2, dim(N), -1]}
  %spread = sym.broadcast_to %line, %kept : float32[2, N, W]
  %dropped = sym.squeeze_ones %line {axes = [0]} : float32[W]
  %left = sym.squeeze_ones %x {axes = [2]} : float32[N, M, 6]
  sym.return %heads
}
