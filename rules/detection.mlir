sym.func @main(%boxes: float32[N, M, 4], %scores: float32[N, C, M], %objectness: float32[N, M], %usable: bool[N, M]) {
  %hard, %places, %counts = sym.multiclass_nms %boxes, %scores {per_image = 3} : float32[K, 6], int32[K, 1], int32[N]
  %soft, %soft_places, %soft_counts = sym.matrix_nms %boxes, %scores {sigma = 2.0} : float32[L, 6], int32[L, 1], int32[N]
  %regions, %chances, %shares = sym.box_proposals %boxes, %objectness, %usable {max_overlap = 0.5, per_image = 2}
    : float32[R, 4], float32[R, 1], int32[N]
  sym.return %hard, %soft, %regions
}
