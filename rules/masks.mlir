sym.func @main(%x: float32[N, M], %labels: int64[N]) {
  %classes = sym.sizes {value = dim(M)}
  %values = sym.constant {value = array(float32[2], [0.0, 1.0])}
  %codes = sym.one_hot %labels, %classes, %values : float32[N, M]
  %lower = sym.trilu %x {upper = false} : float32[N, M]
  %eye = sym.eye_like %x {diagonal = 1, dtype = "int32"} : int32[N, M]
  sym.return %codes, %lower, %eye
}
