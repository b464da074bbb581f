"""The ops that JAX does not emit, in programs that `record_stablehlo.py` has XLA run."""

_BROADCAST_ON_FLOATS = ("add", "atan2", "divide", "maximum", "minimum", "multiply", "power", "remainder", "subtract")
_BROADCAST_ON_INTEGERS = ("and", "or", "xor", "shift_left", "shift_right_arithmetic", "shift_right_logical")


def _broadcasting(names, element):
    matrix = f"tensor<2x3x{element}>"
    row = f"tensor<3x{element}>"
    lines = [f"%{name} = chlo.broadcast_{name} %x, %y : ({matrix}, {row}) -> {matrix}" for name in names]
    types = ", ".join([matrix] * len(names))
    lines.append(f"return {', '.join(f'%{name}' for name in names)} : {types}")
    return f"func.func @main(%x: {matrix}, %y: {row}) -> ({types}) {{\n" + "\n".join(lines) + "\n}"


OTHERS = {
    "broadcast_floats": _broadcasting(_BROADCAST_ON_FLOATS, "f32"),
    "broadcast_integers": _broadcasting(_BROADCAST_ON_INTEGERS, "i32"),
    "broadcast_others": """
func.func @main(%x: tensor<2x3xf32>, %y: tensor<3xf32>) -> (tensor<2x3xf32>, tensor<2x3xcomplex<f32>>) {
  %less = chlo.broadcast_compare %x, %y {comparison_direction = #chlo<comparison_direction LT>}
      : (tensor<2x3xf32>, tensor<3xf32>) -> tensor<2x3xi1>
  %least = chlo.broadcast_select %less, %x, %y : (tensor<2x3xi1>, tensor<2x3xf32>, tensor<3xf32>) -> tensor<2x3xf32>
  %z = chlo.broadcast_complex %x, %y : (tensor<2x3xf32>, tensor<3xf32>) -> tensor<2x3xcomplex<f32>>
  %conjugate = chlo.conj %z : tensor<2x3xcomplex<f32>> -> tensor<2x3xcomplex<f32>>
  return %least, %conjugate : tensor<2x3xf32>, tensor<2x3xcomplex<f32>>
}""",
    "infinities": """
!bools = tensor<4xi1>
func.func @main(%x: tensor<4xf32>) -> (!bools, !bools, !bools, !bools, tensor<4xf32>, tensor<4xf32>) {
  %factors = chlo.constant dense<[0x7F800000, 0xFF800000, -0.0, 0.0]> : tensor<4xf32>
  %corners = stablehlo.multiply %factors, %x : tensor<4xf32>
  %zeros = "chlo.constant_like"(%x) {value = 0.0 : f32} : (tensor<4xf32>) -> tensor<4xf32>
  %0 = chlo.is_inf %corners : tensor<4xf32> -> !bools
  %1 = chlo.is_pos_inf %corners : tensor<4xf32> -> !bools
  %2 = chlo.is_neg_inf %corners : tensor<4xf32> -> !bools
  %3 = stablehlo.compare GE, %corners, %zeros, TOTALORDER : (tensor<4xf32>, tensor<4xf32>) -> !bools
  %4 = chlo.tan %x : tensor<4xf32> -> tensor<4xf32>
  %5 = stablehlo.logistic %x : tensor<4xf32>
  return %0, %1, %2, %3, %4, %5 : !bools, !bools, !bools, !bools, tensor<4xf32>, tensor<4xf32>
}""",
    "structure": """
func.func @main(%x: tensor<3xf32>, %i: tensor<i32>) -> (tensor<2x3xf32>, tensor<i32>, tensor<ui32>) {
  %token = stablehlo.create_token : !stablehlo.token
  %joined = stablehlo.after_all %token, %token : !stablehlo.token
  %zero = sdy.constant dense<0> : tensor<i32>
  %is_positive = stablehlo.compare GT, %i, %zero : (tensor<i32>, tensor<i32>) -> tensor<i1>
  %y = "stablehlo.if"(%is_positive) ({
    stablehlo.return %x : tensor<3xf32>
  }, {
    %negated = stablehlo.negate %x : tensor<3xf32>
    stablehlo.return %negated : tensor<3xf32>
  }) : (tensor<i1>) -> tensor<3xf32>
  %rows = stablehlo.broadcast %y, sizes = [2] : (tensor<3xf32>) -> tensor<2x3xf32>
  %pair = stablehlo.tuple %x, %rows : tuple<tensor<3xf32>, tensor<2x3xf32>>
  %second = stablehlo.get_tuple_element %pair[1] : (tuple<tensor<3xf32>, tensor<2x3xf32>>) -> tensor<2x3xf32>
  %below = stablehlo.constant dense<-1> : tensor<i32>
  %last = "stablehlo.case"(%below) ({
    stablehlo.return %zero : tensor<i32>
  }, {
    stablehlo.return %i : tensor<i32>
  }) : (tensor<i32>) -> tensor<i32>
  %replica = stablehlo.replica_id : tensor<ui32>
  %partition = stablehlo.partition_id : tensor<ui32>
  %device = stablehlo.add %replica, %partition : tensor<ui32>
  return %second, %last, %device : tensor<2x3xf32>, tensor<i32>, tensor<ui32>
}""",
}
