sym.func @main(%x: float32[N, 4, L], %half: float16[N, L], %scale: float32[L], %c: float32[4]) {
  %soft = sym.softmax %x : float32[N, 4, L]
  %log_soft = sym.log_softmax %x {axis = 1} : float32[N, 4, L]
  %hard = sym.hardmax %x {axis = 0} : float32[N, 4, L]
  %unit = sym.lp_norm %x {p = 1} : float32[N, 4, L]
  %y, %mean, %inverse = sym.layer_norm %half, %scale : float16[N, L], float32[N, 1], float32[N, 1]
  %rms = sym.rms_norm %x, %scale : float32[N, 4, L]
  %variance = sym.square %c : float32[4]
  %batch = sym.batch_norm %x, %c, %c, %c, %variance : float32[N, 4, L]
  %trained, %new_mean, %new_variance = sym.batch_norm_training %x, %c, %c, %c, %variance
      : float32[N, 4, L], float32[4], float32[4]
  %instance = sym.instance_norm %x, %c, %c : float32[N, 4, L]
  %group = sym.group_norm %x, %c {groups = 2} : float32[N, 4, L]
  %local = sym.local_response_norm %x {size = 3} : float32[N, 4, L]
  %standard = sym.standardize %x {axes = [0, 2]} : float32[N, 4, L]
  sym.return %soft
}
