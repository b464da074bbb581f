"""Products and convolutions that are fused with biases, activations or changes of layout."""

from collections.abc import Callable, Sequence

from xdsl.ir import SSAValue

from symshape.errors import InputError
from symshape.importers.onnx.composing import as_standard, expect, plus, without_kernel
from symshape.importers.onnx.node import MICROSOFT, Node, Outputs, plain, translates

plain("Gelu", "gelu", domain=MICROSOFT)

_ACTIVATIONS = {
    "Relu": (), "Tanh": (), "Sigmoid": (), "Softplus": (), "Softsign": (), "HardSwish": (),
    "Elu": ("alpha",), "LeakyRelu": ("alpha",), "ThresholdedRelu": ("alpha",), "Clip": ("min", "max"),
    "HardSigmoid": ("alpha", "beta"), "ScaledTanh": ("alpha", "beta"), "ParametricSoftplus": ("alpha", "beta"),
    "Selu": ("alpha", "gamma"),
}  # fmt: skip
"""With their attributes, in the order of `activation_params`."""
_LAST_OPSET_WITH_CLIPS_ATTRIBUTES = 10

_in_float8 = without_kernel(f"{MICROSOFT}.GemmFloat8")


def _biased(node: Node, x: SSAValue, bias: SSAValue | None) -> SSAValue:
    if bias is not None:
        expect(node, {"input: *_ features": x, "bias: features": bias})
    return plus(node, x, bias)


@translates("BiasGelu", "FastGelu", domain=MICROSOFT)
def biased_gelu(node: Node) -> Outputs:
    return node.one("gelu", _biased(node, node.input(0), node.optional(1)), approximate=node.op_type == "FastGelu")


@translates("GemmFastGelu", domain=MICROSOFT)
def gemm_fast_gelu(node: Node) -> Outputs:
    product = node.one("matmul", node.input(0), node.input(1))
    return node.one("gelu", _biased(node, product, node.optional(2)), approximate=True)


@translates("QuickGelu", domain=MICROSOFT)
def quick_gelu(node: Node) -> Outputs:
    return node.one("silu", *node.inputs, alpha=node.number("alpha", 1.702))


@translates("BiasSplitGelu", domain=MICROSOFT)
def bias_split_gelu(node: Node) -> Outputs:
    x, bias = map(node.input, range(2))
    expect(node, {"input: _ _ features": x, "bias: features": bias})
    left, right = node.add("split", node.one("add", x, bias), parts=2, axis=-1)
    return node.one("geglu", right, left)


@translates("BiasAdd", domain=MICROSOFT)
def bias_add(node: Node) -> Outputs:
    x, bias, skip = map(node.input, range(3))
    expect(node, {"input: batch steps features": x, "bias: features": bias, "skip: batch steps features": skip})
    return node.one("add", node.one("add", x, bias), skip)


@translates("ScaledSiLU", domain=MICROSOFT)
def scaled_silu(node: Node) -> Outputs:
    x = node.input(0)
    scale = node.one("reshape", node.input(1), []) if node.has(1) else node.constant(node.number("alpha", 1.0))
    return node.one("silu", node.one("mul", x, node.one("cast_like", scale, x)))


@translates("GatedAdd", domain=MICROSOFT)
def gated_add(node: Node) -> Outputs:
    x, y, gate = map(node.input, range(3))
    if weight := node.optional(3):
        expect(node, {"gate's weight: _ 1": weight})
        gate = node.one("sigmoid", node.one("matmul", gate, weight))
    expect(node, {"input: *rows features": x, "gated input: *rows features": y, "gate: *rows 1": gate})
    return node.one("add", x, node.one("mul", y, gate))


def _activated(node: Node, x: SSAValue) -> SSAValue:
    if not (activation := node.string("activation", "")):
        return x
    if activation not in _ACTIVATIONS:
        node.unknown(f"with the activation {activation}")
    names = _ACTIVATIONS[activation]
    values = node.numbers("activation_params", ()) or [node.number(f"activation_{name}") for name in names]
    attributes = dict(zip(names, values, strict=False))
    return as_standard(node, activation, x, opset=_LAST_OPSET_WITH_CLIPS_ATTRIBUTES, **attributes)[0]


@translates("FusedMatMul", "TransposeMatMul", domain=MICROSOFT)
def fused_matmul(node: Node) -> Outputs:
    def operand(position: int, letter: str) -> SSAValue:
        x = node.input(position)
        if node.flag(f"transBatch{letter}"):
            x = node.one("move_axis", x, source=0, destination=-2)
        return node.one("transpose_matrices", x) if node.flag(f"trans{letter}") else x

    product = node.one("matmul", operand(0, "A"), operand(1, "B"))
    alpha = node.number("alpha", 1.0)
    return product if alpha == 1 else node.one("mul", product, alpha)


@translates("FusedGemm", domain=MICROSOFT)
def fused_gemm(node: Node) -> Outputs:
    return _activated(node, as_standard(node, "Gemm", *node.tensors())[0])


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
    if residual is not None:
        expect(node, {"result: *all": y, "residual: *all": residual})
    return _activated(node, plus(node, y, residual))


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
