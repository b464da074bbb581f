"""More ops that JAX does not emit, or not in these forms."""

_IMAGES = "tensor<2x3x4xf32>"
_FEATURES = "tensor<3xf32>"
_MATRIX = "tensor<3x3xf32>"
_COMPLEX = "tensor<3x3xcomplex<f32>>"
_SCALAR = "tensor<f32>"
_NORM = "{epsilon = 0.01 : f32, feature_index = 1 : i64}"
_THREE = f"{_IMAGES}, {_FEATURES}, {_FEATURES}"

CONTRACTIONS = {
    "batch_norms": f"""
func.func @main(%x: {_IMAGES}, %g: {_IMAGES}, %scale: {_FEATURES}, %offset: {_FEATURES})
    -> ({_THREE}, {_IMAGES}, {_THREE}) {{
  %y, %mean, %var = "stablehlo.batch_norm_training"(%x, %scale, %offset) {_NORM} : ({_THREE}) -> ({_THREE})
  %other = stablehlo.negate %g : {_IMAGES}
  %z = "stablehlo.batch_norm_inference"(%other, %scale, %offset, %mean, %var) {_NORM}
    : ({_THREE}, {_FEATURES}, {_FEATURES}) -> {_IMAGES}
  %d:3 = "stablehlo.batch_norm_grad"(%x, %scale, %mean, %var, %g) {_NORM}
    : ({_THREE}, {_FEATURES}, {_IMAGES}) -> ({_THREE})
  return %y, %mean, %var, %z, %d#0, %d#1, %d#2 : {_THREE}, {_IMAGES}, {_THREE}
}}""",
    "older_products": f"""
func.func @main(%x: {_IMAGES}, %m: {_MATRIX}, %v: {_FEATURES}) -> ({_FEATURES}, {_IMAGES}, {_IMAGES}) {{
  %dot = stablehlo.dot %m, %v : ({_MATRIX}, {_FEATURES}) -> {_FEATURES}
  %sum = "stablehlo.einsum"(%x, %m) {{einsum_config = "bik,ij->bjk"}} : ({_IMAGES}, {_MATRIX}) -> {_IMAGES}
  %w = stablehlo.broadcast_in_dim %m, dims = [0, 2] : ({_MATRIX}) -> tensor<3x3x3xf32>
  %conv = stablehlo.convolution(%x, %w) dim_numbers = [b, f, 0]x[o, i, 0]->[b, f, 0],
    window = {{pad = [[2, 0]], reverse = [true]}} {{batch_group_count = 1 : i64, feature_group_count = 1 : i64}}
    : ({_IMAGES}, tensor<3x3x3xf32>) -> {_IMAGES}
  return %dot, %sum, %conv : {_FEATURES}, {_IMAGES}, {_IMAGES}
}}""",
    "map_and_comparator": f"""
func.func @main(%x: {_IMAGES}, %y: {_IMAGES}) -> ({_IMAGES}, {_IMAGES}) {{
  %mapped = "stablehlo.map"(%x, %y) ({{
  ^bb0(%a: {_SCALAR}, %b: {_SCALAR}):
    %c = stablehlo.subtract %a, %b : {_SCALAR}
    stablehlo.return %c : {_SCALAR}
  }}) {{dimensions = array<i64: 0, 1, 2>}} : ({_IMAGES}, {_IMAGES}) -> {_IMAGES}
  %sorted = "stablehlo.sort"(%x) ({{
  ^bb0(%a: {_SCALAR}, %b: {_SCALAR}):
    %no = stablehlo.compare LE, %a, %b : ({_SCALAR}, {_SCALAR}) -> tensor<i1>
    %yes = stablehlo.not %no : tensor<i1>
    stablehlo.return %yes : tensor<i1>
  }}) {{dimension = 1 : i64}} : ({_IMAGES}) -> {_IMAGES}
  return %mapped, %sorted : {_IMAGES}, {_IMAGES}
}}""",
    "complex_solvers": f"""
func.func @main(%x: {_MATRIX}, %y: {_MATRIX}) -> ({_COMPLEX}, {_COMPLEX}) {{
  %strict = stablehlo.constant dense<[[0.0, 0.3, 0.3], [0.0, 0.0, 0.3], [0.0, 0.0, 0.0]]> : {_MATRIX}
  %real = stablehlo.constant dense<[[4.0, 1.0, 0.5], [9.0, 5.0, 1.0], [9.0, 9.0, 6.0]]> : {_MATRIX}
  %imag = stablehlo.multiply %x, %strict : {_MATRIX}
  %a = stablehlo.complex %real, %imag : {_COMPLEX}
  %b = stablehlo.complex %y, %x : {_COMPLEX}
  %u = stablehlo.cholesky %a, lower = false : {_COMPLEX}
  %left = "stablehlo.triangular_solve"(%u, %b) {{left_side = true, lower = false, unit_diagonal = false,
    transpose_a = #stablehlo<transpose ADJOINT>}} : ({_COMPLEX}, {_COMPLEX}) -> {_COMPLEX}
  %right = "stablehlo.triangular_solve"(%u, %b) {{left_side = false, lower = false, unit_diagonal = true,
    transpose_a = #stablehlo<transpose ADJOINT>}} : ({_COMPLEX}, {_COMPLEX}) -> {_COMPLEX}
  return %left, %right : {_COMPLEX}, {_COMPLEX}
}}""",
}
