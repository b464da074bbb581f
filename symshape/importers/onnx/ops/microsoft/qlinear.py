"""Ops from quantised tensors to a quantised tensor. Each is dequantised, computed in floats, and quantised again."""

from xdsl.ir import SSAValue

from symshape.errors import InputError
from symshape.importers.onnx.composing import as_standard, demand, expect, plus, without_kernel
from symshape.importers.onnx.node import MICROSOFT, Node, Outputs, translates
from symshape.importers.onnx.ops.microsoft.fused import in_layout

_in_cublas_order = without_kernel(f"{MICROSOFT}.QOrdered ops", "the sizes must suit cuBLAS's layouts")


@translates("QuantizeLinear", "DequantizeLinear", domain=MICROSOFT)
def conversion(node: Node) -> Outputs:
    scale = node.input(1)
    demand(node, node.count_axes(scale), "less_equal", 1, "the scale must be a scalar or a vector")
    if zero := node.optional(2):
        count = node.one("element_count", zero)
        demand(node, count, "equal", node.one("element_count", scale), "each scale must have one zero point")
    return node.one(node.op_type.removesuffix("Linear").lower(), *node.inputs, axis=node.integer("axis", 1))


def scalar(node: Node, x: SSAValue) -> SSAValue:
    return node.one("reshape", x, [])


def dequantized(node: Node, x: SSAValue, scale: SSAValue, zero: SSAValue | None = None) -> SSAValue:
    return node.one("dequantize", x, scalar(node, scale), zero and scalar(node, zero))


def _operand(node: Node, position: int) -> SSAValue:
    """Dequantise an input by the two that follow it."""
    return dequantized(node, node.input(position), node.input(position + 1), node.optional(position + 2))


def _result(node: Node, y: SSAValue, position: int) -> SSAValue:
    """Quantise by an input and the one that follows it. Without that zero point, the dtype is the first input's."""
    zero = scalar(node, node.input(position + 1)) if node.has(position + 1) else node.constant_like(0, node.input(0))
    return node.one("quantize", y, scalar(node, node.input(position)), zero)


@translates("QLinearAdd", "QLinearMul", domain=MICROSOFT)
def binary(node: Node) -> Outputs:
    op = node.op_type.removeprefix("QLinear").lower()
    return _result(node, node.one(op, _operand(node, 0), _operand(node, 3)), 6)


@translates("QLinearSigmoid", "QLinearLeakyRelu", "QLinearReduceMean", domain=MICROSOFT)
def unary(node: Node) -> Outputs:
    return _result(node, as_standard(node, node.op_type.removeprefix("QLinear"), _operand(node, 0))[0], 3)


@translates("QLinearSoftmax", domain=MICROSOFT)
def softmax(node: Node) -> Outputs:
    opset = node.integer("opset")
    axis = node.integer("axis", -1)
    return _result(node, as_standard(node, "Softmax", _operand(node, 0), opset=opset, axis=axis)[0], 3)


@translates("QLinearAveragePool", "QLinearGlobalAveragePool", domain=MICROSOFT)
def pool(node: Node) -> Outputs:
    op_type = node.op_type.removeprefix("QLinear")
    y = in_layout(node, _operand(node, 0), node.flag("channels_last"), lambda x: as_standard(node, op_type, x))
    return _result(node, y, 3)


@translates("QLinearWhere", domain=MICROSOFT)
def where(node: Node) -> Outputs:
    return _result(node, node.one("where", node.input(0), _operand(node, 1), _operand(node, 4)), 7)


@translates("QLinearConcat", domain=MICROSOFT)
def concat(node: Node) -> Outputs:
    if len(node.inputs) % 3 != 2:
        raise InputError("each tensor must come with a scale and a zero point")
    parts = [_operand(node, position) for position in range(2, len(node.inputs), 3)]
    return _result(node, node.one("concat", *parts, axis=node.integer("axis")), 0)


@translates("QLinearConv", domain=MICROSOFT)
def conv(node: Node) -> Outputs:
    others = node.tensors()[1:]
    is_last = node.flag("channels_last")
    return in_layout(node, node.input(0), is_last, lambda x: as_standard(node, "QLinearConv", x, *others))


@translates("QGemm", domain=MICROSOFT)
def gemm(node: Node) -> Outputs:
    def matrix(position: int, flag: str) -> SSAValue:
        return node.one("transpose", node.input(position), perm=(1, 0) if node.flag(flag) else (0, 1))

    sums = node.one("matmul_integer", matrix(0, "transA"), matrix(3, "transB"), node.input(2), node.optional(5))
    expect(node, {"product: *all": sums, "bias: *all|1": node.optional(6)})
    scale = node.one("mul", node.one("mul", scalar(node, node.input(1)), node.number("alpha", 1.0)), node.input(4))
    y = node.one("dequantize", plus(node, sums, node.optional(6)), scale)
    return _result(node, y, 7) if node.has(7) else y


@translates("QOrderedGelu", domain=MICROSOFT, lowers=False)
def ordered_gelu(node: Node) -> Outputs:
    return _in_cublas_order(node, node.input(0))


@translates("QOrderedLayerNormalization", domain=MICROSOFT, lowers=False)
def ordered_layer_normalization(node: Node) -> Outputs:
    expect(node, {"input: _ _ hidden": node.input(0), "scale: hidden": node.input(2), "bias: hidden": node.optional(3)})
    return _in_cublas_order(node, node.input(0))


@translates("QOrderedMatMul", domain=MICROSOFT, lowers=False)
def ordered_matmul(node: Node) -> Outputs:
    y = node.one("cast", node.one("matmul_integer", node.input(0), node.input(2)), to="int8")
    addends = {"bias: columns": node.optional(5), "addend: *batch|1 rows columns": node.optional(6)}
    expect(node, {"product: *batch rows columns": y, **addends})
    return _in_cublas_order(node, y)
