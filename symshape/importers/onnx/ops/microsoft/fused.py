"""Products and convolutions that are fused with biases, activations or changes of layout."""

from collections.abc import Callable, Sequence

from xdsl.ir import SSAValue

from symshape.errors import InputError
from symshape.importers.onnx.composing import as_standard, demand, expect, plus_residual, without_kernel
from symshape.importers.onnx.node import MICROSOFT, Node, Outputs, translates

_ACTIVATIONS = {
    "Relu": (), "Tanh": (), "Sigmoid": (), "Softplus": (), "Softsign": (), "HardSwish": (),
    "Elu": ("alpha",), "LeakyRelu": ("alpha",), "ThresholdedRelu": ("alpha",), "Clip": ("min", "max"),
    "HardSigmoid": ("alpha", "beta"), "ScaledTanh": ("alpha", "beta"), "ParametricSoftplus": ("alpha", "beta"),
    "Selu": ("alpha", "gamma"), "Celu": ("alpha",),
}  # fmt: skip
"""With their attributes, in the order of `activation_params`."""
_LAST_OPSET_WITH_CLIPS_ATTRIBUTES = 10

_in_float8 = without_kernel(f"{MICROSOFT}.GemmFloat8")


def activated(node: Node, x: SSAValue) -> SSAValue:
    if not (activation := node.string("activation", "")):
        return x
    if activation not in _ACTIVATIONS:
        node.unknown(f"with the activation {activation}")
    names = _ACTIVATIONS[activation]
    values = node.numbers("activation_params", ()) or [node.number(f"activation_{name}") for name in names]
    attributes = dict(zip(names, values, strict=False))
    return as_standard(node, activation, x, opset=_LAST_OPSET_WITH_CLIPS_ATTRIBUTES, **attributes)[0]


@translates("FusedMatMul", "TransposeMatMul", domain=MICROSOFT)
def fused_matmul(node: Node) -> SSAValue:
    if node.flag("transBatchA") or node.flag("transBatchB"):
        x, y = map(node.input, range(2))
        expect(node, {"first operand: *_ _ _ _": x})
        demand(
            node, node.count_axes(x), "equal", node.count_axes(y), "operands with a transposed batch must have one rank"
        )

    def operand(position: int, letter: str) -> SSAValue:
        x = node.input(position)
        if node.flag(f"transBatch{letter}"):
            x = node.one("move_axis", x, source=0, destination=-2)
        return node.one("transpose_matrices", x) if node.flag(f"trans{letter}") else x

    product = node.one("matmul", operand(0, "A"), operand(1, "B"))
    alpha = node.number("alpha", 1.0)
    return product if alpha == 1 else node.one("mul", product, alpha)


@translates("FusedMatMulActivation", domain=MICROSOFT)
def fused_matmul_activation(node: Node) -> Outputs:
    product = fused_matmul(node)
    if node.string("activation") == "Softmax":
        return node.one("softmax", product, axis=node.integer("activation_axis", -1))
    return activated(node, product)


@translates("FusedGemm", domain=MICROSOFT)
def fused_gemm(node: Node) -> Outputs:
    return activated(node, as_standard(node, "Gemm", *node.tensors())[0])


@translates("GemmFloat8", domain=MICROSOFT, lowers=False)
def gemm_float8(node: Node) -> Outputs:
    expect(node, {"first matrix: _ _": node.input(0)})
    operands = [x and node.one("cast", x, to="float32") for x in map(node.optional, range(3))]
    product = _in_float8(node, as_standard(node, "Gemm", *operands)[0])
    return node.one("cast", product, to=node.dtype("dtype", "float32"))


def channels_first(node: Node, x: SSAValue) -> SSAValue:
    return node.one("move_axis", x, source=-1, destination=1)


def in_layout(node: Node, x: SSAValue, is_last: bool, apply: Callable[[SSAValue], Sequence[SSAValue]]) -> SSAValue:
    """Apply what takes its channels on axis 1 to a tensor that may have them last."""
    if not is_last:
        return apply(x)[0]
    return node.one("move_axis", apply(channels_first(node, x))[0], source=1, destination=-1)


@translates("FusedConv", "NhwcFusedConv", "NhwcConv", domain=MICROSOFT)
def fused_conv(node: Node) -> Outputs:
    _, _, bias, residual = node.padded(4)
    weight = channels_first(node, node.input(1)) if node.op_type == "NhwcConv" else node.input(1)
    y = in_layout(
        node, node.input(0), node.op_type != "FusedConv", lambda x: as_standard(node, "Conv", x, weight, bias)
    )
    return activated(node, plus_residual(node, y, residual))


@translates("NhwcMaxPool", domain=MICROSOFT)
def nhwc_max_pool(node: Node) -> Outputs:
    return in_layout(node, node.input(0), True, lambda x: as_standard(node, "MaxPool", x))


@translates("UnfoldTensor", domain=MICROSOFT)
def unfold_tensor(node: Node) -> Outputs:
    x = node.input(0)
    axis = node.integer("dim", -1)
    size = node.integer("size")
    step = node.integer("step", 1)
    if size < 0 or step < 1:
        raise InputError(f"there are no slices of size {size} at a step of {step}")
    spare = node.one("sub", node.size(x, axis), size)
    node.add("demand", node.one("greater_equal", spare, 0), what=f"a slice of size {size} must fit the axis")
    starts = node.one("unsqueeze", node.one("arange", 0, node.one("add", spare, 1), step), [1])
    slices = node.one("gather", x, node.one("add", starts, node.one("arange", 0, size, 1)), axis=axis)
    return node.one("move_axis", slices, source=axis if axis < 0 else axis + 1, destination=-1)
